package gc

import (
	"cmp"
	"slices"
	"sync"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
)

// Finalization says what happens when an object is found unreachable.
type Finalization uint8

// The kinds of finalization.
const (
	// Ordinary queues the object for its finalizer.
	Ordinary Finalization = iota
	// Critical queues it behind the ordinary ones.
	Critical
	// FreeHandle frees the handle in the object's first field. The finalizer of a WeakReference leaves that to us.
	FreeHandle

	finalizationKinds = 4
)

// Finalizers knows the objects that have finalizers, and queues those that a collection finds unreachable. Each has a handle,
// whose second word holds its place in the order of registration, and its kind of finalization.
type Finalizers struct {
	table *Handles
	// registrations counts all so far, and handles those that have theirs still. The table's lock guards them.
	registrations, handles int

	mu    sync.Mutex
	ready [Critical + 1][]Handle
}

// Register asks that an object be finalized. It fails if there is no room for a handle.
func (f *Finalizers) Register(object mem.Addr, kind Finalization) bool {
	f.table.mu.Lock()
	defer f.table.mu.Unlock()
	f.registrations++
	extra := mem.Addr(f.registrations)*finalizationKinds + mem.Addr(kind)
	if f.table.newLocked(finalizableHandle, object, extra) == 0 {
		return false
	}
	f.handles++
	return true
}

func (f *Finalizers) free(h Handle) {
	f.table.mu.Lock()
	defer f.table.mu.Unlock()
	f.handles--
	f.table.freeLocked(h)
}

// Next takes an object from the queue, or returns 0 if it is empty.
func (f *Finalizers) Next() mem.Addr {
	f.mu.Lock()
	defer f.mu.Unlock()
	for kind := range f.ready {
		for len(f.ready[kind]) > 0 {
			h := f.ready[kind][0]
			f.ready[kind] = f.ready[kind][1:]
			object := h.Target()
			f.free(h)
			before := abi.Header(Header(object).And(^uint32(abi.HeaderNoFinalize)))
			if before&abi.HeaderNoFinalize == 0 {
				return object
			}
		}
		f.ready[kind] = nil
	}
	return 0
}

// HasQueued reports whether any object is queued for its finalizer.
func (f *Finalizers) HasQueued() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return len(f.ready[Ordinary])+len(f.ready[Critical]) > 0
}

// queueDead queues the examined objects that nothing has reached, keeps them alive, and returns how many they are.
func (f *Finalizers) queueDead(w walk) int {
	dead := f.findDead(w)
	slices.SortFunc(dead, func(a, b Handle) int { return cmp.Compare(a.extra().LoadAddr(), b.extra().LoadAddr()) })
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, h := range dead {
		kind := finalizationOf(h)
		f.ready[kind] = append(f.ready[kind], h)
		w.visit(mem.Addr(h))
	}
	return len(dead)
}

// findDead returns the handles of those whose finalizers must run, which it makes strong. It frees those of the other dead ones.
func (f *Finalizers) findDead(w walk) (dead []Handle) {
	table := f.table
	table.mu.Lock()
	defer table.mu.Unlock()
	for h := range table.each(finalizableHandle) {
		object := h.Target()
		header := headerOf(object)
		switch now := w.survivor(object); {
		case now != 0:
			mem.Addr(h).StoreAddr(now)
			continue
		case finalizationOf(h) == FreeHandle:
			table.freeLocked(takeHandleOf(object))
		case *header&abi.HeaderNoFinalize != 0:
			*header &^= abi.HeaderNoFinalize
		default:
			table.states[table.indexOf(h)].kind = uint8(StrongHandle)
			dead = append(dead, h)
			continue
		}
		table.freeLocked(h)
		f.handles--
	}
	return dead
}

func finalizationOf(h Handle) Finalization {
	return Finalization(h.extra().LoadAddr() % finalizationKinds)
}

// takeHandleOf takes the handle out of a WeakReference. The low bits of its field are tags, of which the first stays.
func takeHandleOf(weakReference mem.Addr) Handle {
	const tags = 3
	field := weakReference.Add(abi.FieldsOffset)
	tagged := field.LoadAddr()
	field.StoreAddr(tagged & 1)
	return Handle(tagged &^ tags)
}
