package opt

import (
	"cmp"
	"slices"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// Layout follows the likeliest edges, so that the usual path falls through. It finishes a loop before it leaves it, and
// puts rare blocks last.

func layOut(u *unit) {
	graph := u.f.Analyze()
	graph.Weigh(1)
	isPlaced := make([]bool, len(graph.Order))
	isWaiting := func(b *ir.Block) bool { return !isPlaced[b.Order] && !b.Rare }
	whole := ir.Loop{Blocks: graph.Order}
	layout := make([]*ir.Block, 0, len(graph.Order))
	for b := u.f.Entry(); b != nil; {
		layout = append(layout, b)
		isPlaced[b.Order] = true
		b = following(b, &whole, isWaiting)
	}
	for _, b := range graph.Order {
		if !isPlaced[b.Order] {
			layout = append(layout, b)
		}
	}
	u.f.Blocks = layout
}

// following returns the block to place after one, or nil if only rare ones are left.
func following(b *ir.Block, whole *ir.Loop, isWaiting func(*ir.Block) bool) (best *ir.Block) {
	loop := b.Loop
	for loop != nil && firstOf(loop, isWaiting) == nil {
		loop = loop.Outer
	}
	for _, succ := range slices.Backward(b.Succs) {
		mayFollow := isWaiting(succ) && (loop == nil || loop.Contains(succ)) && isMainWayInto(b, succ, isWaiting)
		if mayFollow && (best == nil || b.Chance(succ) > b.Chance(best)) {
			best = succ
		}
	}
	if best != nil {
		return best
	}
	return firstOf(cmp.Or(loop, whole), isWaiting)
}

// firstOf drops the blocks before the one that it returns, so that no search is made twice.
func firstOf(loop *ir.Loop, isWaiting func(*ir.Block) bool) *ir.Block {
	for ; len(loop.Blocks) > 0; loop.Blocks = loop.Blocks[1:] {
		if isWaiting(loop.Blocks[0]) {
			return loop.Blocks[0]
		}
	}
	return nil
}

// isMainWayInto reports whether an edge carries so much that the other ways into a block need not be placed before it.
func isMainWayInto(from, to *ir.Block, isWaiting func(*ir.Block) bool) bool {
	const lead, mostWays = 3, 256
	if len(to.Preds) > mostWays {
		return false
	}
	others := 0.0
	for _, pred := range to.Preds {
		if isWaiting(pred) && pred.Order < to.Order {
			others += pred.Flow(to)
		}
	}
	return from.Flow(to) >= lead*others
}
