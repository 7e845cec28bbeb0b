package vm

import (
	"errors"
	"io"
	"sync/atomic"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/runtime/loaderheap"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// Config is what a runtime is made from.
type Config struct {
	Types *types.Universe
	Heap  gc.Config
	// MaxThreads, if not zero, bounds the threads that the program starts.
	MaxThreads int
	// Near is zeroed memory within reach of the engine's code.
	Near mem.Region
	// Stderr receives the reports of crashes.
	Stderr io.Writer
}

// Runtime is one isolated instance of .NET.
type Runtime struct {
	Types      *types.Universe
	Heap       *gc.Heap
	LoaderHeap *loaderheap.Heap
	// Budget is that of the heap's configuration, and counts stacks, code, types and native blocks too.
	Budget *mem.Budget

	Handles      Handles
	Statics      Statics
	Natives      Natives
	Initializers Initializers
	Monitors     Monitors
	Threads      Threads
	Workers      Workers
	Collector    Collector
	Finalizer    Finalizer
	Blocks       Blocks
	C            CLibrary
	// IsHalted says that a debugger holds the program.
	IsHalted atomic.Bool

	// The fields from here to DescribeUnhandled may be set only before a thread starts. Engine and Host must be.
	Engine  Engine
	Host    Host
	Checker Checker
	// KeepsEmittedCode is for tools that show that code afterwards.
	KeepsEmittedCode bool
	// IsSampled says that a profiler takes samples.
	IsSampled  bool
	StackSizes StackSizes
	// BeforeEnd, if not nil, is called as the runtime ends, while its threads still have their stacks.
	BeforeEnd func()
	// DescribeUnhandled, if not nil, makes the error for an exception that ends the runtime.
	DescribeUnhandled func(*Thread, Object) error

	stderr       io.Writer
	exceptions   sharedExceptions
	compilations compilationCounter
	observer     atomic.Pointer[Observer]
	ending       ending
}

// New returns a runtime with no threads.
func New(config Config) (_ *Runtime, err error) {
	heap, err := gc.New(config.Heap)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, heap.Close())
		}
	}()
	defer contract.Catch(&err)
	rt := &Runtime{Types: config.Types, Heap: heap, Budget: config.Heap.Budget, Checker: Unchecked{}, stderr: config.Stderr}
	rt.LoaderHeap = loaderheap.New(config.Near, rt.Budget, heap)
	rt.Blocks = Blocks{c: &rt.C, pool: &mem.Pool{Budget: rt.Budget}}
	rt.C.rt = rt
	rt.Handles.init(rt)
	rt.Statics.rt = rt
	rt.Natives.rt = rt
	rt.Initializers.rt = rt
	rt.Monitors.queues = map[Object]*monitorQueues{}
	rt.Threads.init(rt, config.MaxThreads)
	rt.Collector.init(rt)
	rt.Finalizer.rt = rt
	rt.exceptions.init(rt.Types)
	rt.ending.init()
	return rt, nil
}

// MethodAt returns the method that a function pointer calls, or nil.
func (rt *Runtime) MethodAt(pointer mem.Addr) *types.Method {
	target, ok := rt.Engine.TargetOf(pointer)
	if !ok {
		return nil
	}
	return calltarget.MethodOf(target)
}

// Report writes to the runtime's standard error. There is nobody to tell if that fails.
func (rt *Runtime) Report(text string) { _, _ = io.WriteString(rt.stderr, text) }

// Close frees the memory of a runtime that is drained.
func (rt *Runtime) Close() error {
	rt.Collector.background.close()
	rt.C.close()
	return errors.Join(rt.Heap.Close(), rt.Blocks.close())
}
