package opt

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// A value is alive if it must stay, or if a live value uses it. A store into a new object is alive only if the object
// is, so an object that is only written to is never allocated.

func (o *Optimizer) removeDead() {
	o.uses = cleared(o.uses, o.f.Arena().NumValues())
	var initializers []*ir.Value
	for _, b := range o.f.Blocks {
		for _, v := range b.Values {
			v.ResolveArgs()
			if v.Op == ir.OpStore && v.Args[0].Op == ir.OpAlloc {
				initializers = append(initializers, v)
			} else if v.MustStay() {
				o.keepAlive(v)
			}
		}
	}
	for changed := true; changed; {
		changed = false
		for _, store := range slices.Backward(initializers) {
			if o.uses[store.ID] == 0 && o.uses[store.Args[0].ID] > 0 {
				o.keepAlive(store)
				changed = true
			}
		}
	}
	for _, b := range o.f.Blocks {
		for _, v := range b.Values {
			if o.uses[v.ID] == 0 && v.Op != ir.OpAlias {
				v.Remove()
			}
		}
	}
}

func (o *Optimizer) keepAlive(v *ir.Value) {
	if o.uses[v.ID] == 0 {
		o.uses[v.ID] = 1
		for _, arg := range v.Args {
			o.keepAlive(arg.Resolved())
		}
	}
}

// removeBarriers drops the write barrier where the slot is outside the heap, or the stored value is, or the slot's object
// is so new that no collection can have made it old.
func (o *Optimizer) removeBarriers() {
	for _, b := range o.f.Blocks {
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
