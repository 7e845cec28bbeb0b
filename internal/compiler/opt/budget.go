package opt

import (
	"cmp"
	"slices"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// Generators write methods with thousands of locals, loops and cases. So that the time for one grows no faster than its
// size, each function has a budget of work and one of live ranges, blocks stay short, and what copies code or looks far
// has a limit. Written code comes near none of them. No limit depends on the clock, so the result is always the same.

const (
	// A function may have so many visits of a value by a pass, and so many more for each value that it starts with.
	workAlways, workPerValue = 2_000_000, 16
	// Its promoted locals may live along so many edges between them, not counting those that live along few.
	rangeAlways, rangePerValue = 50_000, 2
	shortRange                 = 32

	// longestBlock bounds what it costs to insert a value or to split a block.
	longestBlock = 512
	// mostCopiedLoops is how many loops one pass unrolls or clones.
	mostCopiedLoops = 64
	// farthestReuse is how many blocks back an equal value is looked for. It would hold a register or a slot all the way.
	farthestReuse = 512
	// mostWriters is how many stores and calls a loop may have for its loads to be held against each.
	mostWriters = 512
)

type budget struct {
	workLeft, rangeLeft int
	// firstSize is how many values the function came with.
	firstSize int
}

func newBudget(f *ir.Func) budget {
	size := f.Arena().NumValues()
	return budget{workLeft: workAlways + workPerValue*size, rangeLeft: rangeAlways + rangePerValue*size, firstSize: size}
}

// spendSweep charges one visit of each value, and reports whether the budget had that much.
func (o *Optimizer) spendSweep() bool {
	for _, b := range o.f.Blocks {
		o.workLeft -= len(b.Values)
	}
	return o.workLeft >= 0
}

// shortenBlocks cuts those that are too long.
func (o *Optimizer) shortenBlocks() {
	if !slices.ContainsFunc(o.f.Blocks, func(b *ir.Block) bool { return len(b.Values) > longestBlock }) {
		return
	}
	var all []*ir.Block
	for _, b := range o.f.Blocks {
		all = append(all, b)
		first := len(all)
		// Cutting from the end moves each value once.
		for len(b.Values) > longestBlock {
			cut := len(b.Values) - longestBlock/2
			for b.Values[cut].Op <= ir.OpResult {
				cut++
			}
			if cut == len(b.Values)-1 {
				break
			}
			rest := o.f.SplitBlock(b, cut)
			o.jump(b, rest)
			all = append(all, rest)
		}
		slices.Reverse(all[first:])
	}
	o.f.Blocks = all
}

// hottest keeps as many loops as may be copied, and their order if that is all.
func hottest(loops []*ir.Loop) []*ir.Loop {
	if len(loops) <= mostCopiedLoops {
		return loops
	}
	slices.SortStableFunc(loops, func(a, b *ir.Loop) int { return cmp.Compare(b.Header.Weight, a.Header.Weight) })
	return loops[:mostCopiedLoops]
}

// affordable returns those of some loads whose pieces are to be promoted across blocks, the most used first. The other
// pieces stay in memory.
func (o *Optimizer) affordable(exposed []access) []access {
	if len(o.pieces)*len(o.f.Blocks) <= rangeAlways {
		return exposed
	}
	loads := make([][]access, len(o.pieces))
	weights := make([]float64, len(o.pieces))
	var order []int32
	for _, a := range exposed {
		if loads[a.piece] == nil {
			order = append(order, a.piece)
		}
		loads[a.piece] = append(loads[a.piece], a)
		weights[a.piece] += a.value.Block.Weight
	}
	slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(weights[b], weights[a]) })
	visited := make([]int32, o.f.Arena().NumBlocks())
	exposed = exposed[:0]
	for _, index := range order {
		limit := shortRange*len(loads[index]) + max(o.rangeLeft, 0)
		length := o.liveRange(loads[index], visited, limit)
		o.rangeLeft -= max(length-shortRange*len(loads[index]), 0)
		if length > limit {
			o.pieces[index].keepsStores = true
		} else {
			exposed = append(exposed, loads[index]...)
		}
	}
	return exposed
}

// liveRange counts the edges along which a piece lives on the way to its loads, and stops once they are past a limit.
func (o *Optimizer) liveRange(loads []access, visited []int32, limit int) (length int) {
	index := loads[0].piece
	work := o.unvisited[:0]
	visit := func(b *ir.Block) {
		if visited[b.ID] != index+1 {
			visited[b.ID] = index + 1
			work = append(work, b)
		}
	}
	for _, load := range loads {
		visit(load.value.Block)
	}
	for len(work) > 0 && length <= limit {
		b := work[len(work)-1]
		work = work[:len(work)-1]
		length += len(b.Preds)
		for i := 0; i < len(b.Preds) && length <= limit; i++ {
			if o.atEnd[pieceInBlock{index, b.Preds[i].ID}] == nil {
				visit(b.Preds[i])
			}
		}
	}
	o.unvisited = work
	return length
}
