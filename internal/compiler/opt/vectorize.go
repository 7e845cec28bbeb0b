package opt

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/compiler/vectorize"
)

// Vectorizing puts a vector loop before each innermost loop that package vectorize can write one for. It runs before any bounds check
// is removed, since those show how far ahead a loop may read.

// fewestVectorTurns is how many turns the profile must show, if there is one.
// With fewer, the tests before the vector loop cost more than it saves.
const fewestVectorTurns = 11

// vectorizeLoops sets hasChanged if it has only peeled turns off, and is to run again after cleaning up.
func vectorizeLoops(u *unit) {
	graph := shapeLoops(u.f)
	graph.Weigh(1)
	var plans []*vectorize.Plan
	loops := hottest(innermost(graph))
	slices.SortFunc(loops, func(a, b *ir.Loop) int { return cmp.Compare(a.Header.Order, b.Header.Order) })
	for _, loop := range loops {
		if plan, err := planVectors(u, loop); err != nil {
			u.log.refuse("vectorize", loopPos(loop), refusal{format: err.Error()})
		} else {
			plans = append(plans, plan)
		}
	}
	for _, plan := range plans {
		if plan.IsFirstTurnOdd && !u.hasPeeled {
			seal(u.f, plan.Loop.Blocks)
			peel(u.f, plan.Loop.Loop)
			u.hasChanged = true
		}
	}
	if u.hasChanged {
		u.hasPeeled = true
		return
	}
	// What is known of a counter's first value is lost once the scalar loop starts where the vector loop ends.
	for _, plan := range plans {
		if u.provesBounds {
			removeBoundsChecksIn(u, plan.Loop.Blocks)
		}
	}
	for _, plan := range plans {
		plan.Attach()
		if u.log.decisions != nil {
			u.log.did("vectorize", plan.Loop.Pos, fmt.Sprintf("loop vectorized: %d turns at a time", plan.Lanes), nil)
		}
	}
	u.f.Prune()
}

func planVectors(u *unit, loop *ir.Loop) (*vectorize.Plan, error) {
	switch {
	case !u.hasVectors:
		return nil, vectorize.Refusal("vector instructions are missing or switched off")
	case loop.Header.Rare:
		return nil, vectorize.Refusal("it seldom runs")
	case preheader(loop) == nil:
		return nil, vectorize.Refusal("it has more than one way in")
	case loop.Turns < fewestVectorTurns && slices.ContainsFunc(loop.Blocks, hasProfiledExit):
		return nil, vectorize.Refusal("the profile shows that it has few turns")
	}
	return vectorize.New(u.f, vectorize.Loop{Loop: loop, Preheader: preheader(loop), Pos: loopPos(loop), MayChange: mayChange})
}

func hasProfiledExit(b *ir.Block) bool {
	isExit := func(succ *ir.Block) bool { return !b.Loop.Contains(succ) && !succ.Cold }
	return b.Terminator().Op == ir.OpIf && b.Terminator().HasChance() && slices.ContainsFunc(b.Succs, isExit)
}
