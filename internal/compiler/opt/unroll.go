package opt

import (
	"fmt"
	"slices"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// Unrolling runs a loop's counters on constants until one of its tests ends it. If that is soon, it peels as many turns,
// and simplification finds that the loop itself is never reached. No turn is copied with a value worked into it, so each
// sees what it would have seen.

const (
	mostUnrolledTurns = 16
	mostUnrolledSize  = 160
)

func unroll(u *unit) {
	graph := shapeLoops(u.f)
	graph.Weigh(1)
	turns := map[*ir.Loop]int{}
	loops := hottest(innermost(graph))
	for _, loop := range loops {
		switch {
		case loop.Header.Rare:
			u.log.refuse("unroll", loopPos(loop), refusal{format: "it seldom runs"})
		case preheader(loop) == nil || len(loop.Header.Preds) != 2:
			u.log.refuse("unroll", loopPos(loop), refusal{format: "it has more than one way in, or round"})
		default:
			limit := min(mostUnrolledTurns, mostUnrolledSize/max(costOf(loop.Blocks), 1))
			turns[loop] = countTurns(u.f, loop, limit)
			if u.log.decisions != nil {
				explainUnrolling(u, loop, turns[loop], limit)
			}
		}
	}
	for _, loop := range loops {
		if turns[loop] > 0 {
			seal(u.f, loop.Blocks)
			u.hasChanged = true
		}
		for range turns[loop] {
			peel(u.f, loop)
		}
	}
}

func explainUnrolling(u *unit, loop *ir.Loop, turns, limit int) {
	const mostCounted = 1000
	switch actual := countTurns(u.f, loop, mostCounted); {
	case turns > 0:
		u.log.did("unroll", loopPos(loop), fmt.Sprintf("loop unrolled: it has at most %d turns", turns), nil)
	case actual > 0:
		u.log.refuse("unroll", loopPos(loop), refusal{"it has up to %d turns, and the limit for a loop of its size is %d", actual, limit})
	default:
		u.log.refuse("unroll", loopPos(loop), refusal{format: "its number of turns is not a small constant"})
	}
}

// countTurns returns how often a loop's header runs at most, or 0 if that may be more often than a limit.
func countTurns(f *ir.Func, loop *ir.Loop, limit int) int {
	const deepest = 5
	header := loop.Header
	entry := loop.Header.PredIndex(preheader(loop))
	phis := header.Arrivals()
	latch := header.Preds[1-entry]
	current := make([]*ir.Value, len(phis))
	given := func(phi *ir.Value) *ir.Value {
		if index := slices.Index(phis, phi); index >= 0 {
			return current[index]
		}
		return nil
	}
	for turn, edge := 1, entry; turn <= limit; turn, edge = turn+1, 1-entry {
		next := make([]*ir.Value, len(phis))
		for i, phi := range phis {
			next[i] = evaluate(f, phi.Args[edge], given, deepest)
		}
		current = next
		if !slices.ContainsFunc(current, func(v *ir.Value) bool { return v != nil }) {
			return 0
		}
		for b := latch; loop.Contains(b); b = b.Idom {
			if end := b.Terminator(); end.Op == ir.OpIf {
				if succ := branchTarget(b, evaluate(f, end.Args[0], given, deepest)); succ != nil && !loop.Contains(succ) {
					return turn
				}
			}
		}
	}
	return 0
}

func peel(f *ir.Func, loop *ir.Loop) {
	entry := loop.Header.Preds[slices.IndexFunc(loop.Header.Preds, func(pred *ir.Block) bool { return !loop.Contains(pred) })]
	turn := duplicateRegion(f, loop.Blocks, false)
	turn.take(entry)
	for _, b := range turn.region {
		b.Loop = loop.Outer
		b.Values = slices.DeleteFunc(b.Values, func(v *ir.Value) bool { return v.Op == ir.OpPoll })
	}
}
