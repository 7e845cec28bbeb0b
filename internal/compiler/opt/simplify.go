package opt

import (
	"math"
	"slices"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// Simplification propagates constants and applies local rewrites in reverse postorder, and then tidies the graph. Each
// can enable the other, so it goes round while the graph changes.

func simplify(u *unit) {
	const mostRounds = 4
	for range mostRounds {
		changed := false
		for _, b := range u.f.Prune() {
			// In a loop that has just lost its way in, a value could come to be defined by itself.
			if len(b.Preds) > 0 && !slices.ContainsFunc(b.Preds, func(pred *ir.Block) bool { return pred.Order < b.Order }) {
				b.Order = math.MaxInt32
				continue
			}
			for _, v := range b.Values {
				simplifyValue(u, v)
			}
			changed = foldBranch(b) || changed
		}
		u.f.Prune()
		removeTrivialPhis(u.f)
		removeDead(u)
		u.f.Compact()
		changed = u.tidier.tidy(u.f) || changed
		if !changed {
			break
		}
	}
	markCold(u.f)
}

// branchTarget returns where an OpIf goes for a condition, or nil if that is no constant.
func branchTarget(b *ir.Block, condition *ir.Value) *ir.Block {
	switch {
	case condition == nil || condition.Op != ir.OpConst:
		return nil
	case condition.Int == 0:
		return b.Succs[1]
	}
	return b.Succs[0]
}

func foldBranch(b *ir.Block) bool {
	end := b.Terminator()
	if end.Op != ir.OpIf && end.Op != ir.OpSwitch {
		return false
	}
	switch operand := end.Args[0].Resolved(); {
	case operand.Op != ir.OpConst:
		return false
	case end.Op == ir.OpIf && operand.Int == 0:
		b.KeepOnly(b.Succs[1])
	case end.Op == ir.OpSwitch && operand.Uint() < uint64(len(b.Cases)):
		b.KeepOnly(b.Succs[b.Cases[operand.Int]])
	default:
		b.KeepOnly(b.Succs[0])
	}
	return true
}

// markCold spreads coldness to the blocks that can only lead to cold ones, or only be reached from them.
func markCold(f *ir.Func) {
	order := f.Prune()
	isWarm := func(b *ir.Block) bool { return !b.Cold }
	for _, b := range slices.Backward(order) {
		b.Cold = b.Cold || len(b.Succs) > 0 && !slices.ContainsFunc(b.Succs, isWarm)
	}
	// A function that always ends by throwing may well loop for long first.
	for b := f.Entry(); b.Cold; b = b.Succs[0] {
		b.Cold = false
		if len(b.Succs) != 1 {
			break
		}
	}
	for _, b := range order {
		b.Cold = b.Cold || len(b.Preds) > 0 && !slices.ContainsFunc(b.Preds, isWarm)
	}
}
