package layout

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/backend/mir"
)

// A jump to a short block is replaced by that block's instructions. At the end of a loop that saves a jump in each turn. At the end
// of each case of an interpreter's switch it also gives the processor a branch of its own to predict.

func (ar *Arranger) copyTails() {
	// The copies together may make a function so much longer.
	const always, share = 32, 4
	const mostInARow = 3
	blocks := ar.f.Blocks
	budget := always
	for _, b := range blocks {
		budget += len(b.Instrs)
	}
	budget = always + budget/share
	for _, b := range blocks {
		for range mostInARow {
			if b.Last().Op != mir.Jump || !isWorthCopying(b, b.Succs[0]) || len(b.Succs[0].Instrs) > budget {
				break
			}
			tail := b.Succs[0]
			budget -= len(tail.Instrs)
			b.Instrs = slices.Concat(b.Instrs[:len(b.Instrs)-1], tail.Instrs)
			b.Succs = append(b.Succs[:0], tail.Succs...)
		}
	}
}

func isWorthCopying(b, tail *mir.Block) bool {
	const (
		// longest is for the blocks of a loop that run in at least a share of its turns, and longestReturn for the others.
		longest, longestReturn = 10, 3
		commonShare            = 0.02
		hot                    = 2
		mostSuccs              = 512
	)
	switch {
	case b.IsRare || tail == b || tail.Index == b.Index+1 || len(tail.Succs) > mostSuccs:
		return false
	case slices.ContainsFunc(tail.Instrs, func(in *mir.Instr) bool { return in.Traits.Has(mir.Calls) }):
		return false
	case tail.Last().Traits.Has(mir.Returns):
		return len(tail.Instrs) <= longestReturn
	}
	return len(tail.Instrs) <= longest && b.Weight >= hot && b.Weight >= commonShare*tail.Weight
}
