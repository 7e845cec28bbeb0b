package gc

import (
	"sync"

	"github.com/vitro/vitro/internal/base/mem"
)

// A Handle is the address of a slot that holds a reference, which the collector keeps up to date.
type Handle mem.Addr

// Target returns the object of a handle, or null.
func (h Handle) Target() mem.Addr { return mem.Addr(h).LoadAddr() }

// SetTarget changes the object of a handle.
func (h Handle) SetTarget(object mem.Addr) {
	*h.groupChanged() = true
	mem.Addr(h).StoreAddr(object)
}

// CompareExchange changes the object of a handle if it is the one expected, and returns the one that it had.
func (h Handle) CompareExchange(object, expected mem.Addr) mem.Addr {
	*h.groupChanged() = true
	for target := mem.Addr(h).Atomic(); ; {
		old := target.Load()
		if old != uintptr(expected) || target.CompareAndSwap(old, uintptr(object)) {
			return mem.Addr(old)
		}
	}
}

// Dependent returns the object that a dependent handle keeps alive while its target lives.
func (h Handle) Dependent() mem.Addr { return h.dependentSlot().LoadAddr() }

// SetDependent changes that.
func (h Handle) SetDependent(object mem.Addr) {
	*h.groupChanged() = true
	h.dependentSlot().StoreAddr(object)
}

// SetCount gives a counted handle its count, which lies outside the heap.
func (h Handle) SetCount(count mem.Ptr[uint32]) { h.dependentSlot().StoreAddr(mem.Addr(count)) }

func (h Handle) isCounted() bool {
	count := h.dependentSlot().LoadAddr()
	return count != 0 && mem.Load[uint32](count) != 0
}

func (h Handle) dependentSlot() mem.Addr { return mem.Addr(h) + word }

// groupChanged returns the flag that takes the first place in a group of handles. A collection leaves only old objects,
// so the next minor one can skip a group that has not changed.
func (h Handle) groupChanged() *bool { return mem.At[bool](mem.Addr(h) &^ (groupSize*handleSize - 1)) }

// A HandleKind says how a handle treats its object. The first four are numbered as GCHandleType.
type HandleKind int32

// The kinds of handles.
const (
	WeakHandle     HandleKind = iota // cleared before the object is finalized
	TrackingHandle                   // cleared only when the object is gone
	StrongHandle
	PinnedHandle
	DependentHandle
	CountedHandle // strong while its count is not zero, and otherwise tracking
	freeHandle
)

const (
	handleSize = 2 * word
	groupSize  = 64
	maxHandles = 16 << 20
)

// Handles is a heap's table of handles.
type Handles struct {
	budget *mem.Budget
	mu     sync.Mutex
	slots  mem.Region
	kinds  []HandleKind
	free   []int32
	// examined lists the first index of each group that the collection under way looks at.
	examined []int
}

// New returns a handle, or 0 if the table is full.
func (s *Handles) New(kind HandleKind, object mem.Addr) Handle {
	s.mu.Lock()
	defer s.mu.Unlock()
	index := len(s.kinds)
	switch last := len(s.free) - 1; {
	case last >= 0:
		index, s.free = int(s.free[last]), s.free[:last]
		s.kinds[index] = kind
	case index == int(s.slots.Size/handleSize) || !s.budget.Take(handleSize):
		return 0
	case index%groupSize == 0:
		s.kinds = append(s.kinds, freeHandle, kind)
		index++
	default:
		s.kinds = append(s.kinds, kind)
	}
	s.at(index).SetTarget(object)
	return s.at(index)
}

// Free ends a handle. One that is already free, or never was a handle, is left alone.
func (s *Handles) Free(h Handle) {
	s.mu.Lock()
	defer s.mu.Unlock()
	index := uint(mem.Addr(h)-s.slots.Base) / handleSize
	if index >= uint(len(s.kinds)) || s.kinds[index] == freeHandle {
		return
	}
	mem.Clear(mem.Addr(s.at(int(index))), handleSize)
	s.kinds[index] = freeHandle
	s.free = append(s.free, int32(index))
}

// Count returns how many are in use.
func (s *Handles) Count() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	groups := mem.AlignUp(len(s.kinds), groupSize) / groupSize
	return len(s.kinds) - groups - len(s.free)
}

func (s *Handles) at(index int) Handle {
	return Handle(s.slots.Base.Add(mem.Offset(index * handleSize)))
}

// beginCollection picks the groups that may refer to what the collection moves or frees.
func (s *Handles) beginCollection(isFull bool) {
	s.examined = s.examined[:0]
	for first := 0; first < len(s.kinds); first += groupSize {
		if changed := s.at(first).groupChanged(); *changed || isFull {
			*changed = false
			s.examined = append(s.examined, first)
		}
	}
}

func (s *Handles) each(kind HandleKind, visit func(Handle)) {
	for _, first := range s.examined {
		for i := first; i < min(first+groupSize, len(s.kinds)); i++ {
			if s.kinds[i] == kind {
				visit(s.at(i))
			}
		}
	}
}

func (s *Handles) eachPinned(visit func(object mem.Addr)) {
	s.each(PinnedHandle, func(h Handle) { visit(h.Target()) })
}

func (s *Handles) traceStrong(t *tracer) {
	s.each(StrongHandle, func(h Handle) { t.visit(mem.Addr(h)) })
	s.each(CountedHandle, func(h Handle) {
		if h.isCounted() {
			t.visit(mem.Addr(h))
		}
	})
}

// traceDependents finishes tracing. A dependent can bring another handle's target to life, so it goes round until
// nothing new is found.
func (s *Handles) traceDependents(t *tracer) {
	for before := mem.Size(-1); before != t.survivors; {
		t.drain()
		before = t.survivors
		s.each(DependentHandle, func(h Handle) {
			if t.survivor(h.Target()) != 0 {
				t.visit(h.dependentSlot())
				t.drain()
			}
		})
		if t.outside != nil && t.outside.Follow(Visitor{t}) {
			before = -1
		}
	}
}

func (s *Handles) clearWeak(t *tracer, kind HandleKind) {
	s.each(kind, func(h Handle) {
		mem.Addr(h).StoreAddr(t.survivor(h.Target()))
		if h.Target() == 0 {
			h.dependentSlot().StoreAddr(0)
		}
	})
}
