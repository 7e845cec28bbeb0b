package gc

import (
	"fmt"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
)

// poison fills freed memory under stress, so that a stale reference faults instead of seeming to work.
const poison = 0xDB

// A CorruptionError reports a reference that leads to no object, most often because it was stored with no write barrier.
type CorruptionError struct {
	Object mem.Addr
	Offset mem.Offset
	Target mem.Addr
}

func (e *CorruptionError) Error() string {
	return fmt.Sprintf("the heap is corrupt: offset %d of object %v refers to %v, which is no object", e.Offset, e.Object, e.Target)
}

// verify checks, right after a collection, that every reference in the heap leads to the start of an object.
func (h *Heap) verify() (err error) {
	check := func(object mem.Addr) {
		eachSlot(object, 0, ^mem.Addr(0), func(slot mem.Addr) {
			if target := slot.LoadAddr(); h.space.Contains(target) && !h.space.isMarked(target) && err == nil {
				err = &CorruptionError{Object: object, Offset: mem.Offset(slot - object), Target: target}
			}
		})
	}
	for b := range h.top {
		switch start := h.space.startOf(b); h.space.states[b] {
		case old, large:
			h.space.eachMarked(start, start+blockSize, check)
		case free:
			if bytes := start.Bytes(blockSize); h.space.blocks[b].dirty && bytes[abi.HeaderSize] != poison {
				for i := range bytes {
					bytes[i] = poison
				}
			}
		}
	}
	return err
}
