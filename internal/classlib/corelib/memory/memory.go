// Package memory is CoreLib's view of the collector: GC, GCSettings, GCHandle and DependentHandle.
//
// gc.go starts collections and finalizers, info.go reports on them, limits.go has the limits on memory, settings.go the latency
// modes, notifications.go the warnings of full collections, and handles.go the handles.
package memory

import (
	"sync/atomic"

	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/corelib/qcall"
	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// Settings holds what a program may set and read back. SetMemory must be called before a thread starts.
type Settings struct {
	latency atomic.Pointer[latencyMode]
	region  atomic.Pointer[noGCRegion]
	memory  atomic.Pointer[platform.Memory]
	load    atomic.Pointer[loadSample]
	names   qcall.Names

	notifications notifications
}

// SetMemory says what the heap's limit was derived from.
func (s *Settings) SetMemory(m platform.Memory) { s.memory.Store(&m) }

// A call is what each function is given.
type call struct {
	thread   *vm.Thread
	objects  *vm.Objects
	heap     *gc.Heap
	settings *Settings
}

func (s *Settings) on(t *vm.Thread) call { return call{t, &t.Objects, t.Runtime.Heap, s} }

type table = binding.Table[call]

var functions = binding.Lazy[call]{Tables: []func() table{
	gcFunctions, handleFunctions, gcInfoFunctions, limitFunctions, gcSettingFunctions, notificationFunctions,
}}

// Functions returns those that CoreLib calls.
func (s *Settings) Functions() binding.Set { return functions.With(s.on) }
