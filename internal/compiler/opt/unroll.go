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

func (o *Optimizer) unroll() {
	graph := o.shapeLoops()
	graph.Weigh(1)
	turns := map[*ir.Loop]int{}
	loops := hottest(innermost(graph))
	for _, loop := range loops {
		switch {
		case loop.Header.Rare:
			o.refuse("unroll", loopPos(loop), refusal{format: "it seldom runs"})
		case preheader(loop) == nil || len(loop.Header.Preds) != 2:
			o.refuse("unroll", loopPos(loop), refusal{format: "it has more than one way in, or round"})
		default:
			limit := min(mostUnrolledTurns, mostUnrolledSize/max(costOf(loop.Blocks), 1))
			turns[loop] = o.countTurns(loop, limit)
			if o.Decisions != nil {
				o.explainUnrolling(loop, turns[loop], limit)
			}
		}
	}
	for _, loop := range loops {
		if turns[loop] > 0 {
			o.seal(loop.Blocks)
			o.hasChanged = true
		}
		for range turns[loop] {
			o.peel(loop)
		}
	}
}

func (o *Optimizer) explainUnrolling(loop *ir.Loop, turns, limit int) {
	const mostCounted = 1000
	switch actual := o.countTurns(loop, mostCounted); {
	case turns > 0:
		o.did("unroll", loopPos(loop), fmt.Sprintf("loop unrolled: it has at most %d turns", turns), nil)
	case actual > 0:
		o.refuse("unroll", loopPos(loop), refusal{"it has up to %d turns, and the limit for a loop of its size is %d", actual, limit})
	default:
		o.refuse("unroll", loopPos(loop), refusal{format: "its number of turns is not a small constant"})
	}
}

// costOf takes a call as several instructions, which unrolling does nothing for.
func costOf(r region) int {
	const callCost = 8
	cost := r.size()
	for _, b := range r {
		for _, v := range b.Values {
			if v.Op == ir.OpCall || v.Op == ir.OpCallIndirect {
				cost += callCost
			}
		}
	}
	return cost
}

func innermost(graph ir.Graph) []*ir.Loop {
	return slices.DeleteFunc(slices.Clone(graph.Loops), func(loop *ir.Loop) bool {
		return slices.ContainsFunc(loop.Blocks, func(b *ir.Block) bool { return b.Loop != loop })
	})
}

// countTurns returns how often a loop's header runs at most, or 0 if that may be more often than a limit.
func (o *Optimizer) countTurns(loop *ir.Loop, limit int) int {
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
			next[i] = o.evaluate(phi.Args[edge], given, deepest)
		}
		current = next
		if !slices.ContainsFunc(current, func(v *ir.Value) bool { return v != nil }) {
			return 0
		}
		for b := latch; loop.Contains(b); b = b.Idom {
			if end := b.Terminator(); end.Op == ir.OpIf {
				if succ := branchTarget(b, o.evaluate(end.Args[0], given, deepest)); succ != nil && !loop.Contains(succ) {
					return turn
				}
			}
		}
	}
	return 0
}

func (o *Optimizer) peel(loop *ir.Loop) {
	entry := loop.Header.Preds[slices.IndexFunc(loop.Header.Preds, func(pred *ir.Block) bool { return !loop.Contains(pred) })]
	turn := o.duplicate(loop.Blocks, false)
	turn.take(entry)
	for _, b := range turn.region {
		b.Loop, b.Values = loop.Outer, slices.DeleteFunc(b.Values, func(v *ir.Value) bool { return v.Op == ir.OpPoll })
	}
}
