package opt

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// A store, or the clearing of a local, goes if later ones in its block cover it, and nothing in between reads it or can leave the block.

func removeStores(u *unit) {
	var later []*ir.Value
	for _, b := range u.f.Blocks {
		later = later[:0]
		for _, v := range slices.Backward(b.Values) {
			isPlain := !v.MayThrow() && !v.Flags.Has(ir.Volatile)
			switch {
			case v.Op == ir.OpStore && isPlain && slices.ContainsFunc(later, func(store *ir.Value) bool { return covers(store, v) }):
				v.Remove()
			case v.Op == ir.OpZero && isPlain && isOverwritten(v, later):
				v.Remove()
			case v.Op == ir.OpStore && isPlain, v.Op == ir.OpZero && isPlain && kindOf(v) == inLocal:
				later = remember(later, v)
			case v.Op == ir.OpLoad && isPlain:
				later = slices.DeleteFunc(later, func(store *ir.Value) bool { return mayChange(store, v) })
			case !v.IsSpeculable():
				later = later[:0]
			}
		}
	}
}

func covers(store, earlier *ir.Value) bool {
	isSamePlace := store.Op == ir.OpStore && isSame(store.Args[0], earlier.Args[0]) && store.Int == earlier.Int
	return isSamePlace && store.Mem.Size() == earlier.Mem.Size()
}

// isOverwritten reports whether some later stores and clearings cover all that is cleared of a local.
func isOverwritten(zero *ir.Value, later []*ir.Value) bool {
	local, covered := frameAddress(zero.Args[0])
	end := covered + zero.Int
	for hasGrown := local != nil; hasGrown && covered < end; {
		hasGrown = false
		for _, v := range later {
			other, start := frameAddress(v.Args[0])
			if v.Op == ir.OpStore {
				start += v.Int
			}
			if other == local && start <= covered && covered < start+sizeOf(v) {
				covered = start + sizeOf(v)
				hasGrown = true
			}
		}
	}
	return local != nil && covered >= end
}
