package opt

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// Layout follows the likeliest edges, so that the usual path falls through. It finishes a loop before it leaves it, and
// puts rare blocks last.

func (o *Optimizer) layOut() {
	graph := o.f.Analyze()
	graph.Weigh(1)
	isPlaced := make([]bool, len(graph.Order))
	isWaiting := func(b *ir.Block) bool { return !isPlaced[b.Order] && !b.Rare }
	layout := make([]*ir.Block, 0, len(graph.Order))
	for b := o.f.Entry(); b != nil; {
		layout, isPlaced[b.Order] = append(layout, b), true
		b = following(b, graph, isWaiting)
	}
	for _, b := range graph.Order {
		if !isPlaced[b.Order] {
			layout = append(layout, b)
		}
	}
	o.f.Blocks = layout
}

// following returns the block to place after one, or nil if only rare ones are left.
func following(b *ir.Block, graph ir.Graph, isWaiting func(*ir.Block) bool) (best *ir.Block) {
	loop := b.Loop
	for loop != nil && !slices.ContainsFunc(loop.Blocks, isWaiting) {
		loop = loop.Outer
	}
	for _, succ := range slices.Backward(b.Succs) {
		if isWaiting(succ) && (loop == nil || loop.Contains(succ)) && isMainWayInto(b, succ, isWaiting) && (best == nil || b.Chance(succ) > b.Chance(best)) {
			best = succ
		}
	}
	if best != nil {
		return best
	}
	rest := graph.Order
	if loop != nil {
		rest = loop.Blocks
	}
	if index := slices.IndexFunc(rest, isWaiting); index >= 0 {
		return rest[index]
	}
	return nil
}

// isMainWayInto reports whether an edge carries so much that the other ways into a block need not be placed before it.
func isMainWayInto(from, to *ir.Block, isWaiting func(*ir.Block) bool) bool {
	const lead = 3
	others := 0.0
	for _, pred := range to.Preds {
		if isWaiting(pred) && pred.Order < to.Order {
			others += pred.Flow(to)
		}
	}
	return from.Flow(to) >= lead*others
}
