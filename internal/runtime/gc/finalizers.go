package gc

import (
	"sync"

	"golang.org/x/sys/cpu"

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
)

type finalizable struct {
	object mem.Addr
	kind   Finalization
}

// Finalizers lists the objects that have finalizers, and queues those that a collection finds unreachable.
type Finalizers struct {
	mu sync.Mutex
	// registered lists the objects that have a finalizer. The first survived of them are old.
	registered []finalizable
	survived   int
	_          cpu.CacheLinePad

	// readyMu is a lock of its own, so that running finalizers does not hold up making objects.
	readyMu sync.Mutex
	ready   [Critical + 1][]mem.Addr
}

// Register asks that an object be finalized.
func (f *Finalizers) Register(object mem.Addr, kind Finalization) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.registered = append(f.registered, finalizable{object, kind})
}

// Next takes an object from the queue, or returns 0 if it is empty.
func (f *Finalizers) Next() mem.Addr {
	f.readyMu.Lock()
	defer f.readyMu.Unlock()
	for kind := range f.ready {
		for len(f.ready[kind]) > 0 {
			object := f.ready[kind][0]
			f.ready[kind] = f.ready[kind][1:]
			before := abi.Header(Header(object).And(^uint32(abi.HeaderNoFinalize)))
			if before&abi.HeaderNoFinalize == 0 {
				return object
			}
		}
	}
	return 0
}

func (f *Finalizers) traceReady(t *tracer) {
	for _, queue := range f.ready {
		for i, object := range queue {
			queue[i] = t.trace(object)
		}
	}
}

// resurrect queues the registered objects that nothing has reached, and returns how many it queued.
func (f *Finalizers) resurrect(t *tracer, handles *Handles) (queued int) {
	f.readyMu.Lock()
	defer f.readyMu.Unlock()
	if t.full {
		f.survived = 0
	}
	kept := f.registered[:f.survived]
	for _, w := range f.registered[f.survived:] {
		now := t.survivor(w.object)
		header := headerOf(w.object)
		switch {
		case now != 0:
			kept = append(kept, finalizable{now, w.kind})
		case w.kind == FreeHandle:
			const tags = 3
			field := w.object.Add(abi.FieldsOffset)
			handles.Free(Handle(field.LoadAddr() &^ tags))
			field.StoreAddr(field.LoadAddr() & 1)
		case *header&abi.HeaderNoFinalize != 0:
			*header &^= abi.HeaderNoFinalize
		default:
			f.ready[w.kind] = append(f.ready[w.kind], w.object)
			queued++
		}
	}
	f.registered = kept
	f.survived = len(kept)
	if queued > 0 {
		f.traceReady(t)
	}
	return queued
}

// HasQueued reports whether any object is queued for its finalizer.
func (f *Finalizers) HasQueued() bool {
	f.readyMu.Lock()
	defer f.readyMu.Unlock()
	return len(f.ready[Ordinary])+len(f.ready[Critical]) > 0
}
