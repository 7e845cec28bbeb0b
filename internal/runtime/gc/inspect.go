package gc

import (
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
)

// A Mirror keeps something for each byte of the heap. Several threads may call it at once.
type Mirror interface {
	Clear(r mem.Region)
	Copy(to, from mem.Addr, size mem.Size)
}

// SetMirror must come before the first allocation.
func (h *Heap) SetMirror(m Mirror) { h.mirror = m }

// ObjectAt returns the object that an address points into or just past, or 0. It may be one that has died since the last
// collection. No collection may be under way.
func (h *Heap) ObjectAt(at mem.Addr) mem.Addr {
	if !h.space.Contains(at) {
		return 0
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.space.objectAt(at, 0)
}

// EachOld shows a function the objects that have survived a collection, while the heap stands still.
func (h *Heap) EachOld(show func(mem.Region)) {
	for b := range h.top {
		h.space.eachOld(b, func(object mem.Addr) { show(mem.Region{Base: object, Size: SizeOf(object) - abi.HeaderSize}) })
	}
}

// IsSlot reports whether an object keeps a reference at an address inside it.
func IsSlot(object, at mem.Addr) bool {
	methodTable := object.LoadAddr()
	flags := flagsOf(methodTable)
	offset := at - object
	if flags&abi.ContainsReferences == 0 {
		return false
	}
	if flags&abi.HasComponentSize != 0 {
		firstElement := mem.Addr(mem.Load[uint32](methodTable.Add(abi.MTBaseSize))) - abi.HeaderSize
		offset = (offset - firstElement) % mem.Addr(flags&abi.ComponentSizeMask)
	}
	_, is := slices.BinarySearch(refOffsets(methodTable), uint32(offset))
	return is
}

// NoteCopy tells the mirror of a copy that Go code has made between two of the program's places.
func (h *Heap) NoteCopy(to, from mem.Addr, size mem.Size) {
	if h.mirror != nil {
		h.mirror.Copy(to, from, size)
	}
}
