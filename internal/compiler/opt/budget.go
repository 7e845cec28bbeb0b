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
func (bu *budget) spendSweep(f *ir.Func) bool {
	for _, b := range f.Blocks {
		bu.workLeft -= len(b.Values)
	}
	return !bu.isSpent()
}

func (bu *budget) isSpent() bool { return bu.workLeft < 0 }

// shortenBlocks cuts those that are too long.
func shortenBlocks(f *ir.Func) {
	if !slices.ContainsFunc(f.Blocks, func(b *ir.Block) bool { return len(b.Values) > longestBlock }) {
		return
	}
	var all []*ir.Block
	for _, b := range f.Blocks {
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
			rest := f.SplitBlock(b, cut)
			jump(f, b, rest)
			all = append(all, rest)
		}
		slices.Reverse(all[first:])
	}
	f.Blocks = all
}

// hottest keeps as many loops as may be copied, and their order if that is all.
func hottest(loops []*ir.Loop) []*ir.Loop {
	if len(loops) <= mostCopiedLoops {
		return loops
	}
	slices.SortStableFunc(loops, func(a, b *ir.Loop) int { return cmp.Compare(b.Header.Weight, a.Header.Weight) })
	return loops[:mostCopiedLoops]
}
