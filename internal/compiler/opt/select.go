package opt

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// A branch whose arms only compute a few integers becomes a selection among them. That trades a wrong prediction for a
// longer chain of dependences, so in a loop it is done only where the profile shows that both ways are common.

func selectValues(u *unit) {
	for _, b := range slices.Backward(u.f.Analyze().Order) {
		if b.Terminator().Op != ir.OpIf || b.Cold {
			continue
		}
		yes, join := armOf(b, b.Succs[0])
		if no, other := armOf(b, b.Succs[1]); join == other && isWorthSelecting(b, yes, no, join) {
			flatten(u.f, b, yes, no, join)
		}
	}
	u.f.Prune()
}

// armOf returns the last block on the way from a branch to where its arms may meet, and that place.
func armOf(b, succ *ir.Block) (last, join *ir.Block) {
	const longest = 3
	work := succ.Values[:len(succ.Values)-1]
	if len(succ.Preds) > 1 || succ.Terminator().Op != ir.OpJump || len(work) > longest ||
		slices.ContainsFunc(work, func(v *ir.Value) bool { return !v.IsSpeculable() || !v.Type.IsInteger() }) {
		return b, succ
	}
	return succ, succ.Succs[0]
}

func isWorthSelecting(b, yes, no, join *ir.Block) bool {
	const mostSelections, common = 2, 0.15
	count, isTruth := 0, true
	for _, phi := range join.Arrivals() {
		x := phi.Args[join.PredIndex(yes)]
		y := phi.Args[join.PredIndex(no)]
		if !isSame(x, y) {
			count++
			if !phi.Type.IsInteger() {
				return false
			}
			isTruth = isTruth && phi.Type == ir.I32 && x.Op == ir.OpConst && y.Op == ir.OpConst && x.Int|y.Int == 1
		}
	}
	switch chance := b.Chance(b.Succs[0]); {
	case count > mostSelections:
		return false
	case isTruth:
		return true
	case b.Terminator().HasChance():
		return common < chance && chance < 1-common
	}
	return b.Loop == nil
}

func flatten(f *ir.Func, b, yes, no, join *ir.Block) {
	for _, arm := range [...]*ir.Block{yes, no} {
		for arm != b && len(arm.Values) > 1 {
			b.InsertLast(arm.Values[0])
			arm.Values = arm.Values[1:]
		}
	}
	in := inserter{f, b.Terminator()}
	kept := join.PredIndex(yes)
	for _, phi := range join.Arrivals() {
		x := phi.Args[kept]
		y := phi.Args[join.PredIndex(no)]
		if !isSame(x, y) {
			phi.Args[kept] = in.op(ir.OpSelect, phi.Type, 0, in.before.Args[0], x, y)
		}
	}
	b.KeepOnly(b.Succs[0])
}
