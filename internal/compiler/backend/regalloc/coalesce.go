package regalloc

import (
	"cmp"
	"slices"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// coalescePhis lets each phi share a place with its operands where it can, the phis that run most often first.
func (a *Allocator[R]) coalescePhis() {
	slices.SortStableFunc(a.phis, func(x, y *ir.Value) int { return cmp.Compare(a.live.weightOf(y.Block), a.live.weightOf(x.Block)) })
	for _, phi := range a.phis {
		// Back edges come last among the predecessors, and matter most.
		for i, arg := range slices.Backward(phi.Args) {
			if arg.Block != nil {
				a.join(phi, arg, a.live.weightOf(phi.Block.Preds[i]))
			}
		}
	}
}

// join merges the intervals of a phi and its operand. If they overlap, it only asks for them to be placed alike.
func (a *Allocator[R]) join(phi, arg *ir.Value, edgeWeight float32) {
	// Each merge reads both lists of spans, so there must be a limit.
	const mostMerged = 256
	into := a.IntervalOf(phi)
	from := a.IntervalOf(arg)
	switch {
	case into == from:
	case into.merged+from.merged >= mostMerged || a.spans.overlap(into.first, from.first):
		into.weight += edgeWeight
		from.weight += edgeWeight
		into.like, from.like = arg, phi
	default:
		into.first = a.spans.merge(into.first, from.first)
		into.merged += from.merged + 1
		into.weight += from.weight
		from.parent = a.live.values[phi.ID].interval
		if !into.hasHint {
			into.hint, into.hasHint = from.hint, from.hasHint
		}
	}
}
