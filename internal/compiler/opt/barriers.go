package opt

import "github.com/vitro/vitro/internal/compiler/ir"

// A write barrier goes where the slot is outside the heap, or the stored value is, or the slot's object is so new that
// no collection can have made it old.

func removeBarriers(u *unit) {
	for _, b := range u.f.Blocks {
		var newest *ir.Value
		for _, v := range b.Values {
			switch {
			case v.Op == ir.OpAlloc || v.Op == ir.OpAllocArray:
				newest = v
			case v.Op == ir.OpStore || v.Op == ir.OpCopy:
				if root := v.Args[0].Root(); root == newest || kindOf(v) <= inStatic || v.Op == ir.OpStore && isOutsideHeap(v.Args[1]) {
					v.Flags &^= ir.Barrier
				}
			case mayCollect(v):
				newest = nil
			}
		}
	}
}

func isOutsideHeap(v *ir.Value) bool {
	return v.Op == ir.OpConst || v.Op == ir.OpSymbol && v.Sym.Kind == ir.SymTypeObject
}

// mayCollect reports whether a collection can happen during a value, and the code then go on.
func mayCollect(v *ir.Value) bool { return v.Op >= ir.OpCheckCast || v.Op == ir.OpStackAlloc }
