package gc

import (
	"fmt"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
)

// poison fills freed memory under stress, so that a stale reference faults instead of seeming to work.
const poison = 0xDB

// verify checks, right after a collection, that every reference in the heap leads to the start of an object.
func (h *Heap) verify() (err error) {
	check := func(object mem.Addr) {
		eachSlot(object, 0, ^mem.Addr(0), func(slot mem.Addr) {
			if target := slot.LoadAddr(); h.space.Contains(target) && !h.isMarked(target) && err == nil {
				err = fmt.Errorf("the heap is corrupt: %v in object %v refers to %v, which is no object", slot, object, target)
			}
		})
	}
	for b := range h.top {
		switch start := h.startOf(b); h.states[b] {
		case old, large:
			h.eachMarked(start, start+blockSize, check)
		case free:
			if bytes := start.Bytes(blockSize); h.blocks[b].dirty && bytes[abi.HeaderSize] != poison {
				for i := range bytes {
					bytes[i] = poison
				}
			}
		}
	}
	return err
}
