package gc

import (
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
)

// A Handle is the address of a slot that holds a reference, which the collector keeps up to date.
type Handle mem.Addr

// Target returns the object of a handle, or null.
func (h Handle) Target() mem.Addr { return mem.Addr(h).LoadAddr() }

// Dependent returns the object that a dependent handle keeps alive while its target lives.
func (h Handle) Dependent() mem.Addr { return h.extra().LoadAddr() }

// SetCount gives a counted handle its count, which lies outside the heap.
func (h Handle) SetCount(count mem.Ptr[uint32]) { h.extra().StoreAddr(mem.Addr(count)) }

func (h Handle) isCounted() bool {
	count := h.extra().LoadAddr()
	return count != 0 && mem.Load[uint32](count) != 0
}

// extra returns the address of the second word, whose meaning depends on the kind.
func (h Handle) extra() mem.Addr { return mem.Addr(h) + word }

// A HandleKind says how a handle treats its object. The first four are numbered as GCHandleType.
type HandleKind int32

// The kinds of handles.
const (
	WeakHandle     HandleKind = iota // cleared before the object is finalized
	TrackingHandle                   // cleared only when the object is gone
	StrongHandle
	PinnedHandle
	DependentHandle
	CountedHandle     // strong while its count is not zero, and otherwise tracking
	finalizableHandle // of an object that has a finalizer; it becomes a strong one when that is queued
	freeHandle
)

const (
	handleSize = 2 * word
	maxHandles = 1 << 27
	// handleCost is the size of a handle with its state.
	handleCost = handleSize + mem.Size(unsafe.Sizeof(handleState{}))
	// listsCost is what the lists of handles may take for each.
	listsCost = 3 * word
)

type handleIndex int32

// A handleState says what a handle is, and on which lists.
type handleState struct {
	kind                   uint8
	isChanged, isUndecided bool
}

// Handles is a heap's table of handles.
type Handles struct {
	heap  *Heap
	slots mem.Region

	mu sync.Mutex
	// states has one for each handle that was ever made, outside Go's heap.
	states []handleState
	free   []handleIndex
	// changed lists those that the next minor collection must look at. All others refer to old objects.
	changed []handleIndex
	review  handleReview
	// isRoundOwed says that much has been marked since the last round of the review began.
	isRoundOwed atomic.Bool

	// examined lists, by their kind, those that the collection under way looks at.
	examined [freeHandle]addrStack
}

// place lays the table out in zeroed memory.
func (s *Handles) place(h *Heap, table mem.Region) {
	count := table.Size / handleCost
	s.heap = h
	for kind := range s.examined {
		s.examined[kind].budget = h.config.Budget
	}
	s.slots = table.Sub(0, count*handleSize)
	s.states = mem.Slice[handleState](s.slots.End(), int(count))[:0]
}

// New returns a handle, or 0 if the table is full.
func (s *Handles) New(kind HandleKind, object mem.Addr) Handle {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.newLocked(kind, object, 0)
}

func (s *Handles) newLocked(kind HandleKind, object, extra mem.Addr) Handle {
	index, ok := s.take(kind)
	if !ok {
		return 0
	}
	handle := s.at(index)
	mem.Addr(handle).StoreAddr(object)
	handle.extra().StoreAddr(extra)
	if s.heap.space.isWatched(object) {
		s.noteChangeLocked(index)
	}
	return handle
}

// take needs the lock.
func (s *Handles) take(kind HandleKind) (index handleIndex, ok bool) {
	index = handleIndex(len(s.states))
	switch last := len(s.free) - 1; {
	case last >= 0:
		index = s.free[last]
		s.free = s.free[:last]
	case !s.grow(kind):
		return 0, false
	}
	s.states[index].kind = uint8(kind)
	return index, true
}

// Stock fills a thread's spares, as far as there is room.
func (s *Handles) Stock(kind HandleKind, spares *abi.SpareHandles) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for spares.Count < len(spares.Handles) {
		index, ok := s.take(kind)
		if !ok {
			return
		}
		s.noteChangeLocked(index)
		spares.Handles[spares.Count] = mem.Addr(s.at(index))
		spares.Count++
	}
}

// TakeBack frees a thread's spares. That must come before each collection, which forgets that they have changed.
func (s *Handles) TakeBack(spares *abi.SpareHandles) {
	for _, spare := range spares.Handles[:spares.Count] {
		s.Free(Handle(spare))
	}
	spares.Count = 0
}

// grow adds a handle to the table. One for a finalizer may overdraw the budget, so that an allocation is refused instead, after
// a collection has been tried.
func (s *Handles) grow(kind HandleKind) bool {
	budget := s.heap.config.Budget
	switch {
	case len(s.states) == cap(s.states):
		return false
	case kind == finalizableHandle:
		budget.Overdraw(handleCost + listsCost)
	case !budget.Take(handleCost + listsCost):
		return false
	}
	s.states = s.states[:len(s.states)+1]
	return true
}

// SetTarget changes the object of a handle.
func (s *Handles) SetTarget(h Handle, object mem.Addr) {
	mem.Addr(h).StoreAddr(object)
	s.barrier(h, object)
}

// SetDependent changes the object that a dependent handle keeps alive.
func (s *Handles) SetDependent(h Handle, object mem.Addr) {
	h.extra().StoreAddr(object)
	s.barrier(h, object)
}

// CompareExchange changes the object of a handle if it is the one expected, and returns the one that it had.
func (s *Handles) CompareExchange(h Handle, object, expected mem.Addr) mem.Addr {
	s.barrier(h, object)
	for target := mem.Addr(h).Atomic(); ; {
		old := target.Load()
		if old != uintptr(expected) || target.CompareAndSwap(old, uintptr(object)) {
			return mem.Addr(old)
		}
	}
}

// barrier is the write barrier of handles.
func (s *Handles) barrier(h Handle, object mem.Addr) {
	if s.heap.space.isWatched(object) {
		s.noteChange(s.indexOf(h))
	}
}

func (s *Handles) noteChange(index handleIndex) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.noteChangeLocked(index)
}

func (s *Handles) noteChangeLocked(index handleIndex) {
	if s.has(index) && !s.states[index].isChanged {
		s.states[index].isChanged = true
		s.changed = append(s.changed, index)
	}
}

// Free ends a handle. One that is already free, or never was a handle, is left alone.
func (s *Handles) Free(h Handle) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.freeLocked(h)
}

func (s *Handles) freeLocked(h Handle) {
	index := s.indexOf(h)
	if !s.has(index) || s.kindOf(index) == freeHandle {
		return
	}
	mem.Clear(mem.Addr(s.at(index)), handleSize)
	s.states[index].kind = uint8(freeHandle)
	s.free = append(s.free, index)
}

// Count returns how many the program has in use.
func (s *Handles) Count() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.states) - len(s.free) - s.heap.Finalizers.handles
}

func (s *Handles) at(index handleIndex) Handle {
	return Handle(s.slots.Base + mem.Addr(index)*handleSize)
}

// indexOf returns one that the table does not have for an address outside it.
func (s *Handles) indexOf(h Handle) handleIndex {
	if !s.slots.Contains(mem.Addr(h)) {
		return -1
	}
	return handleIndex((mem.Addr(h) - s.slots.Base) / handleSize)
}

func (s *Handles) has(index handleIndex) bool { return index >= 0 && int(index) < len(s.states) }

func (s *Handles) kindOf(index handleIndex) HandleKind { return HandleKind(s.states[index].kind) }
