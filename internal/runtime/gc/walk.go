package gc

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
)

// EachObject shows a function all objects that have not been found dead, while no thread runs. What they refer to is among them,
// or outside the heap. The function must not use the heap's other methods.
func (h *Heap) EachObject(visit func(object mem.Addr)) {
	h.mu.Lock()
	defer h.mu.Unlock()
	s := &h.space
	for b := range h.top {
		switch s.states[b] {
		case free:
		case evacuating:
			eachNew(s.regionOf(b), visit)
		case pinned:
			s.eachOld(b, visit)
			for rest := s.regionOf(b); rest.Size > 0; {
				eachNew(s.takeHole(&rest), visit)
			}
		default:
			s.eachOld(b, visit)
		}
	}
	for _, young := range h.large.young {
		visit(young.object)
	}
}

// eachNew reads a thread's buffer up to its zeros.
func eachNew(buffer mem.Region, visit func(object mem.Addr)) {
	for object := buffer.Base + abi.HeaderSize; object < buffer.End() && object.LoadAddr() != 0; object = object.After(SizeOf(object)) {
		visit(object)
	}
}

// Slots are the places in one object that hold references or null.
type Slots struct {
	// first is the object or its first element, and stride is zero unless it is an array.
	first, stride mem.Addr
	offsets       []uint32
	Count         int
}

// SlotsOf returns those of an object.
func SlotsOf(object mem.Addr) Slots {
	methodTable := object.LoadAddr()
	flags := flagsOf(methodTable)
	if flags&abi.ContainsReferences == 0 {
		return Slots{}
	}
	offsets := refOffsets(methodTable)
	if flags&abi.HasComponentSize == 0 {
		return Slots{first: object, offsets: offsets, Count: len(offsets)}
	}
	first := object.Add(mem.Offset(mem.Load[uint32](methodTable.Add(abi.MTBaseSize))) - abi.HeaderSize)
	return Slots{first, mem.Addr(flags & abi.ComponentSizeMask), offsets, len(offsets) * int(lengthOf(object))}
}

// At returns the address of one.
func (s *Slots) At(index int) mem.Addr {
	switch {
	case s.stride == 0:
		return s.first + mem.Addr(s.offsets[index])
	case len(s.offsets) == 1:
		return s.first + mem.Addr(index)*s.stride + mem.Addr(s.offsets[0])
	}
	return s.first + mem.Addr(index/len(s.offsets))*s.stride + mem.Addr(s.offsets[index%len(s.offsets)])
}

// EachKeeping shows a function the handles that keep an object alive, while no thread runs. It must not use the table.
func (s *Handles) EachKeeping(visit func(HandleKind, Handle)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for index := range handleIndex(len(s.states)) {
		kind := s.kindOf(index)
		handle := s.at(index)
		if kind == StrongHandle || kind == PinnedHandle || kind == DependentHandle || kind == CountedHandle && handle.isCounted() {
			visit(kind, handle)
		}
	}
}
