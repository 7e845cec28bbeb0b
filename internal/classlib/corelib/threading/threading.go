// Package threading has what Thread and Monitor ask of the runtime.
//
// thread.go joins threads with their managed objects, reuse.go cleans a borrowed one between calls, and context.go lets a
// SynchronizationContext carry out a wait.
package threading

import (
	"sync"
	"sync/atomic"

	"github.com/vitro/vitro/internal/base/mem"

	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/corelib/waithandle"
	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// A threadHandle is a thread's managed id, which its object holds in place of a pointer.
type threadHandle int64

// Threads lists each thread from when it gets a managed object until that is finalized. A thread's handle to its object is weak until it
// starts, so that one that never does can be collected.
type Threads struct {
	process     *platform.Process
	waitHandles *waithandle.Handles

	mu  sync.Mutex
	all map[threadHandle]*vm.Thread
	// fields is set with the first of them.
	fields threadFields
	// hasMainReturned says that the main thread only waits for the others.
	hasMainReturned atomic.Bool
}

// threadFields holds the offsets of those that are read at each wait, or after each call from Go.
type threadFields struct{ executionContext, synchronizationContext, mayNeedReset mem.Offset }

// New returns an empty list. A thread that ends abandons its mutexes among the wait handles.
func New(process *platform.Process, waitHandles *waithandle.Handles) *Threads {
	return &Threads{process: process, waitHandles: waitHandles}
}

// NoteMainReturned makes the main thread's state say that it has stopped.
func (s *Threads) NoteMainReturned() { s.hasMainReturned.Store(true) }

func (s *Threads) find(h threadHandle) *vm.Thread {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.all[h]
}

// A call is what each function is given.
type call struct {
	thread   *vm.Thread
	objects  *vm.Objects
	monitors *vm.Monitors
	threads  *Threads
}

func (s *Threads) on(t *vm.Thread) call { return call{t, &t.Objects, &t.Runtime.Monitors, s} }

type table = binding.Table[call]

var functions = binding.Lazy[call]{Tables: []func() table{threadFunctions, monitorFunctions}}

// Functions returns those that CoreLib calls.
func (s *Threads) Functions() binding.Set { return functions.With(s.on) }
