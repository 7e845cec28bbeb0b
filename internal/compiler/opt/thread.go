package opt

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// Threading gives a small block that ends in a branch a copy for the predecessors that decide the branch: by what they
// bring to its phis, or by having branched on the same condition.

const (
	largestThreaded = 10
	mostThreaded    = 40
)

type shortcut struct {
	through, to *ir.Block
	preds       []*ir.Block
}

func thread(u *unit) {
	var all []shortcut
	for _, b := range u.f.Analyze().Order {
		isHeader := slices.ContainsFunc(b.Preds, func(pred *ir.Block) bool { return pred.Order >= b.Order })
		if len(b.Preds) < 2 || isHeader || b.Cold || b.Terminator().Op != ir.OpIf || costOf(region{b}) > largestThreaded {
			continue
		}
		// Two copies of an allocation would meet in a phi, which keeps the object on the heap.
		if slices.ContainsFunc(b.Values, isAllocation) {
			continue
		}
		ways := [...]shortcut{{through: b, to: b.Succs[0]}, {through: b, to: b.Succs[1]}}
		for i, pred := range b.Preds {
			if way := slices.Index(b.Succs, decide(u.f, b, i)); way >= 0 {
				ways[way].preds = append(ways[way].preds, pred)
			}
		}
		all = append(all, slices.DeleteFunc(ways[:], func(s shortcut) bool { return s.preds == nil })...)
	}
	for _, s := range all[:min(len(all), mostThreaded)] {
		isAffordable := u.budget.spendSweep(u.f)
		if !isAffordable {
			break
		}
		seal(u.f, region{s.through})
		d := duplicateRegion(u.f, region{s.through}, false)
		d.region[0].KeepOnly(s.to)
		for _, pred := range s.preds {
			d.take(pred)
		}
		u.hasChanged = true
	}
	u.f.Prune()
}

// decide returns where a block's branch goes when control came from one predecessor, or nil.
func decide(f *ir.Func, b *ir.Block, predIndex int) *ir.Block {
	const deepest = 3
	condition := b.Terminator().Args[0]
	if condition.Block == b {
		return branchTarget(b, evaluate(f, condition, func(phi *ir.Value) *ir.Value {
			if phi.Block == b {
				return phi.Args[predIndex]
			}
			return nil
		}, deepest))
	}
	for from, to := range (spot{b.Preds[predIndex], b}).edges {
		if earlier, isTrue := branchInto(from, to); earlier == condition {
			return branchTarget(b, f.BoolConst(isTrue))
		}
	}
	return nil
}
