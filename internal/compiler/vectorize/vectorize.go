// Package vectorize runs many turns of a loop at once, one in each lane of a vector.
//
// It leaves the loop as it is, and puts a vector loop before it. That runs only turns which are sure to run to their end, and then
// enters the scalar loop with the variables as those turns would have left them, unless none is left (ending.go). So the scalar loop
// takes every early exit and raises every exception, and does all the work if a test before the vector loop fails. Each lane computes
// what its turn would have, bit for bit.
//
// After a quick look (survey.go), the scanner goes through the loop once (scan.go, branches.go, streams.go), and describes each value
// by a node (node.go). A steady value is the same in each turn, and a linear one moves by a constant: both are computed before the
// loop, for its first turn (translate.go). Other nodes are operations on lanes, simplified as they are made (arithmetic.go,
// conditions.go, divide.go). Branches become selections (paths.go). The result is a body (body.go).
//
// A bounds check or an exit that depends only on linear values limits the number of turns (limits.go). Any other ends the vector loop
// before the step in which it would be taken. A step makes all its loads, then tests those exits, and then stores, so overlap.go tests
// before the loop that no turn reads what a close one writes. A variable that one turn leaves to the next must be a reduction
// (reductions.go, extremes.go), keep what was last or best (choices.go), or only hand a value on (recurrences.go).
//
// step.go writes the operations for a node, in the narrowest lanes that give the same result. accesses.go and records.go write loads
// and stores, and loop.go the blocks around them, all through builder.go.
//
// An address in the vector loop is that of the first turn plus an offset, so a pointer into each object stays live at its poll.
package vectorize

import (
	"fmt"
	"slices"

	"github.com/vitro/vitro/internal/compiler/ir"
)

const (
	vectorType = ir.V256
	vectorSize = 32

	// A larger loop is not looked at.
	mostBlocks, mostValues, mostCases = 48, 400, 32
)

// A Loop is an innermost loop, with what the optimizer knows of it. Its function's analysis must be current.
type Loop struct {
	*ir.Loop
	// Preheader is the only way in, and leads nowhere else.
	Preheader *ir.Block
	// Pos is given to the new values.
	Pos ir.Pos
	// MayChange reports whether a store may change what an access reaches, of which one has the same address in each turn.
	MayChange func(store, access *ir.Value) bool
}

// A Refusal says why a loop is left alone.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// refuse abandons the plan.
func refuse(format string, args ...any) { panic(Refusal(fmt.Sprintf(format, args...))) }

// A Plan is a vector loop that is not yet part of its function.
type Plan struct {
	Loop Loop
	// Lanes is how many turns a step runs.
	Lanes int
	// IsFirstTurnOdd says that a branch spares the first turn some accesses, as in "i > 0 ? a[i - 1] : 0". A step makes them in all
	// turns, so the vector loop would not start unless that turn is peeled off.
	IsFirstTurnOdd bool

	f      *ir.Func
	blocks []*ir.Block
	// last has a phi for each of the scalar loop's.
	last *ir.Block
	exit exit
}

// An exit is an edge to the block after the scalar loop, with the operands for its phis. The zero value is none.
type exit struct {
	from, to *ir.Block
	values   []*ir.Value
}

// New writes a vector loop, or returns a [Refusal]. The loop must still have all its bounds checks: they show what may be read ahead.
// It may give the block after the loop more phis, so a function's loops must be planned in the order in which they run.
func New(f *ir.Func, loop Loop) (plan *Plan, err error) {
	defer func() {
		switch failure := recover().(type) {
		case nil:
		case Refusal:
			plan, err = nil, failure
		default:
			panic(failure)
		}
	}()
	plan = &Plan{f: f, Loop: loop}
	body := scan(plan)
	plan.Lanes = body.lanes()
	plan.IsFirstTurnOdd = body.isFirstTurnOdd
	plan.last = writeLoops(plan, body)
	return plan, nil
}

// Attach puts the vector loop between the scalar loop and its preheader. The function must then be analyzed again.
func (p *Plan) Attach() {
	header, preheader := p.Loop.Header, p.Loop.Preheader
	entry := header.PredIndex(preheader)
	for i, phi := range header.Arrivals() {
		phi.Args[entry] = p.last.Values[i]
	}
	header.Preds[entry] = p.last
	p.last.Succs = append(p.last.Succs, header)
	if p.exit.to != nil {
		p.exit.from.AddEdge(p.exit.to)
		for i, phi := range p.exit.to.Arrivals() {
			phi.Args = append(phi.Args, p.exit.values[i])
		}
	}
	preheader.Succs = preheader.Succs[:0]
	preheader.AddEdge(p.blocks[0])
	p.f.Blocks = slices.Insert(p.f.Blocks, slices.Index(p.f.Blocks, preheader)+1, p.blocks...)
}

func (p *Plan) newBlock() *ir.Block {
	b := p.f.DetachedBlock(p.Loop.Preheader)
	p.blocks = append(p.blocks, b)
	return b
}
