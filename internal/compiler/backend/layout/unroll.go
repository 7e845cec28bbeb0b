package layout

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/backend/mir"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// In a loop of a few instructions, the poll and the jump back take much of each turn. So its one block is followed by copies that do
// not poll, and that fall into each other. Each keeps its test, so the number of turns need not be known.

func (ar *Arranger) unrollLoops() {
	const mostUnrolled = 32
	order := ar.spare[:0]
	unrolled := 0
	for _, b := range ar.f.Blocks {
		order = append(order, b)
		if count := copiesOf(b); count > 0 && unrolled < mostUnrolled {
			order = ar.appendCopies(order, b, count)
			unrolled++
		}
	}
	ar.setOrder(order)
}

func isPoll(in *mir.Instr) bool { return in.Source != nil && in.Source.Op == ir.OpPoll }

// copiesOf returns how many copies should follow a block.
func copiesOf(b *mir.Block) int {
	const (
		hot, fewestTurns = 8, 12
		// budget is how many instructions the whole loop may come to.
		budget, most = 40, 3
	)
	if len(b.Succs) != 2 || !leadsTo(b, b) || b.Succs[0] == b.Succs[1] || b.IsRare || b.Weight < hot {
		return 0
	}
	calls := func(in *mir.Instr) bool { return in.Traits.Has(mir.Calls) }
	if b.Source == nil || b.Source.Loop == nil || b.Source.Loop.Turns < fewestTurns || slices.ContainsFunc(b.Instrs, calls) {
		return 0
	}
	return min(budget/len(b.Instrs)-1, most)
}

func (ar *Arranger) appendCopies(order []*mir.Block, b *mir.Block, count int) []*mir.Block {
	back := slices.Index(b.Succs, b)
	instrs := slices.DeleteFunc(slices.Clone(b.Instrs), isPoll)
	previous := b
	for range count {
		next := ar.f.NewBlock(b.Weight)
		next.Instrs, next.IsFrameless = instrs, b.IsFrameless
		next.Succs = append(next.Succs, previous.Succs...)
		previous.Succs[back] = next
		order = append(order, next)
		previous = next
	}
	return order
}
