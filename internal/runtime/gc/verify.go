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
	// Object is 0 if the reference is a root.
	Object mem.Addr
	Offset mem.Offset
	Target mem.Addr
}

func (e *CorruptionError) Error() string {
	if e.Object == 0 {
		return fmt.Sprintf("the heap is corrupt: a root refers to %v, which is no object", e.Target)
	}
	return fmt.Sprintf("the heap is corrupt: offset %d of object %v refers to %v, which is no object", e.Offset, e.Object, e.Target)
}

// isDangling is for right after a collection, when all objects are old.
func (s *space) isDangling(target mem.Addr) bool {
	return s.Contains(target) && (!s.starts.has(target) || s.isDead(target))
}

// verify checks, right after a collection, that every reference in the heap leads to an object that is not taken for dead.
func (h *Heap) verify() (err error) {
	s := &h.space
	var slots []mem.Addr
	check := func(object mem.Addr) {
		slots = appendSlots(slots[:0], object, 0, ^mem.Addr(0))
		for _, slot := range slots {
			if target := slot.LoadAddr(); err == nil && s.isDangling(target) {
				err = &CorruptionError{Object: object, Offset: mem.Offset(slot - object), Target: target}
			}
		}
	}
	for b := range h.top {
		if s.states[b] != free {
			s.eachOld(b, check)
		} else if s.blocks[b].dirty && mem.Load[byte](s.startOf(b)+abi.HeaderSize) != poison {
			fillWithPoison(s.regionOf(b))
		}
	}
	return err
}

// verifyRoots checks that a marking which has just ended has missed nothing that the roots or handles refer to.
func (h *Heap) verifyRoots(roots Roots) (err error) {
	s := &h.space
	check := func(target mem.Addr) {
		if err == nil && s.isDangling(target) {
			err = &CorruptionError{Target: target}
		}
	}
	roots.Exact(AllThreads, func(slot mem.Addr) { check(slot.LoadAddr()) })
	h.Handles.mu.Lock()
	defer h.Handles.mu.Unlock()
	for index := range handleIndex(len(h.Handles.states)) {
		check(h.Handles.at(index).Target())
		if h.Handles.kindOf(index) == DependentHandle {
			check(h.Handles.at(index).Dependent())
		}
	}
	return err
}

func (h *Heap) poisonFreeLines(b blockIndex) {
	for rest := h.space.regionOf(b); rest.Size > 0; {
		fillWithPoison(h.space.takeHole(&rest))
	}
}

func fillWithPoison(r mem.Region) {
	words := mem.Slice[uint64](r.Base, int(r.Size/word))
	for i := range words {
		words[i] = poison * 0x0101010101010101
	}
}
