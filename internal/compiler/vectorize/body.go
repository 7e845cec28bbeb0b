package vectorize

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// A body is what each turn of a loop does.
type body struct {
	g *graph
	// before is where the values of the first turn go, and the tests on them.
	before *builder
	limits limits
	memory memory
	// exit is the mask of the turns that may not go round, though the limits allow them.
	exit *node
	// ending is nil if only the scalar loop may leave. directUses are those after it that take a value from the loop by no phi.
	ending     *ending
	directUses []use
	// isFirstTurnOdd is as in [Plan].
	isFirstTurnOdd bool
	// phis has the node for each of the header's.
	phis       []*node
	variables  []*variable
	reductions []*reduction
	choices    []*choice
	// recurrences are not among the variables.
	recurrences []*variable
}

// laneSize returns the size of the narrowest lanes, of which one vector has a lane for each turn of a step.
func (b *body) laneSize() int {
	size := 4
	for _, st := range b.memory.streams {
		if st.step != 0 {
			size = min(size, st.mem.Size())
		}
	}
	return size
}

func (b *body) lanes() int { return vectorSize / b.laneSize() }

// A variable is a phi of the header or a place in memory, that is neither steady nor linear.
type variable struct {
	// node is its value when a turn begins, next that when it ends, and first that before the loop.
	node, next *node
	first      *ir.Value
	// original is another variable that it always equals, or nil.
	original *variable
}

const changingReference Refusal = "a reference changes from turn to turn"

func (b *body) newVariable(t ir.Type, first *ir.Value) *variable {
	const mostVariables = 8
	if isReference(t) {
		panic(changingReference)
	}
	if len(b.variables) == mostVariables {
		refuse("too many variables change from turn to turn")
	}
	v := &variable{node: b.g.intern(form{kind: carried, t: t, variable: 1 << len(b.variables)}, intervalOf(t)), first: first}
	b.variables = append(b.variables, v)
	return v
}

func (b *body) variableOf(n *node) *variable {
	return b.variables[slices.IndexFunc(b.variables, func(v *variable) bool { return v.node == n })]
}
