package opt

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// A write barrier goes where the slot is outside the heap, or the stored value is a constant, or the slot's object is so new that
// no collection can have made it old.

// A write barrier goes where the slot is outside the heap, or the stored value is a constant, or the slot's object is so new that
// no collection can have made it old.
func removeBarriers(u *unit) {
	order := u.f.Prune()
	newestAtEnd := make([]*ir.Value, len(order))
	for _, b := range order {
		var newest *ir.Value
		if len(b.Preds) > 0 {
			newest = newestAtEnd[b.Preds[0].Order]
		}
		if slices.ContainsFunc(b.Preds, func(pred *ir.Block) bool { return newestAtEnd[pred.Order] != newest }) {
			newest = nil
		}
		for _, v := range b.Values[:len(b.Values)-1] {
			switch {
			case isNewborn(v):
				newest = v
			case v.Op == ir.OpStore || v.Op == ir.OpCopy:
				if root := v.Args[0].Root(); root == newest || kindOf(v) <= inStatic || v.Op == ir.OpStore && v.Args[1].Op == ir.OpConst {
					v.Flags &^= ir.Barrier
				}
			case mayCollect(v):
				newest = nil
			}
		}
		newestAtEnd[b.Order] = newest
	}
}

func isBornYoung(array *ir.Value) bool {
	length := array.Args[0]
	return length.Op == ir.OpConst && uint64(length.Int) < abi.BornOldSize && length.Int*array.Int < abi.BornOldSize/2
}

// mayCollect reports whether a collection can happen during a value, and the code then go on.
func mayCollect(v *ir.Value) bool { return v.Op >= ir.OpCheckCast || v.Op == ir.OpStackAlloc }
