// Package vm is the running state of one runtime: threads, objects, statics, type initializers, monitors and
// exceptions. It leaves running code to an [Engine], and what the class library calls to a [Host].
//
// # Go code on a managed thread
//
// While a [Thread] runs Go code, no collection happens unless that code allocates, calls managed code or enters
// [Thread.Block]. Every object that this package hands to Go is pinned until the bound function returns.
//
// Functions throw by panicking: with an [*Exception] that managed code threw, a [*Failure] or a [*types.Error]. The
// engine turns those into managed exceptions, and [Thread.Try] into errors.
//
// Go code must not allocate or call managed code while it holds a mutex: a thread that waits for that mutex would never
// let the collector stop it.
package vm

import (
	"context"
	"io"
	"iter"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/types"
)

// An Engine runs managed code. A target is a [*types.Method] or an [calltarget.Thunk].
type Engine interface {
	// Attach prepares a thread's context.
	Attach(t *Thread) Runner
	// Entrance returns the way into a method from Go, which lasts as long as the method does.
	Entrance(t *Thread, m *types.Method) Entrance
	// Prepare makes a method ready to run, as its first call would.
	Prepare(t *Thread, m *types.Method)
	// FunctionPointer returns the address that calls a target, and TargetOf is its inverse.
	FunctionPointer(target calltarget.Target) mem.Addr
	TargetOf(pointer mem.Addr) (calltarget.Target, bool)
	// EmptySlot returns what a slot of a virtual table holds until it is first called.
	EmptySlot(slot int) mem.Addr
	// Forget drops all that names the memory of contexts that are being unloaded. No thread is running.
	Forget(isFreed func(mem.Addr) bool)
	// Frames yields the managed frames of the calling thread, innermost first.
	Frames(t *Thread) iter.Seq[Frame]
	// Work returns what has been done so far to give methods their code.
	Work() CompilerWork
}

// CompilerWork counts the times that a method was given code, whether that was compiled anew or had been stored.
type CompilerWork struct {
	Methods, ILBytes int
	Time             time.Duration
}

// Add counts some more.
func (w *CompilerWork) Add(more CompilerWork) {
	w.Methods += more.Methods
	w.ILBytes += more.ILBytes
	w.Time += more.Time
}

// An Entrance is an engine's way to call one method with the arguments in a frame.
type Entrance mem.Addr

// A Runner is an engine's side of one thread.
type Runner interface {
	// Run makes a call as the thread's last activation.
	Run(e Entrance, frame mem.Addr)
}

// A Frame is a method that is running.
type Frame struct {
	Method *types.Method
	// Offset is that of the IL instruction.
	Offset int
	// CodeOffset is how far the frame's code has run from its start.
	CodeOffset int
	// Top is an address above all of the frame's locals, and below its caller's.
	Top mem.Addr
}

// A Native is a Go function that stands for a method. See package binding for its frame.
type Native func(t *Thread, frame mem.Addr)

// A Host supplies what assemblies leave to the runtime.
type Host interface {
	// Native returns the function that stands for a method, or nil if it runs as IL.
	Native(m *types.Method) Native
	// WriteBody gives its IL to a method that has none and no Native. It may call managed code.
	WriteBody(t *Thread, m *types.Method)
	// Linker is that of [importer.Env].
	Linker(rt *Runtime, home *types.Assembly, sig *types.Signature) *types.Method
	// ResolveAssembly runs the managed callbacks that can mend an error which is not final. It throws if they do not.
	ResolveAssembly(t *Thread, request *types.Error)
	// AwaitInContext is [Thread.AwaitInContext] for a thread that has a managed object.
	AwaitInContext(t *Thread, signal <-chan struct{}, timeout time.Duration) bool
	// AnnounceLoads raises the AssemblyLoad event for the assemblies that it has not been raised for.
	AnnounceLoads(t *Thread)
	// Forget drops what is kept about the contexts that have ended. No thread is running.
	Forget(isFreed func(mem.Addr) bool)
}

// Config is what a runtime is made from.
type Config struct {
	Universe *types.Universe
	Heap     gc.Config
	// MaxThreads, if not zero, bounds the threads that the program starts.
	MaxThreads int
	// Near is zeroed memory within reach of the engine's code.
	Near mem.Region
	// Stderr receives the reports of crashes.
	Stderr io.Writer
}

// Runtime is one isolated instance of .NET.
type Runtime struct {
	*types.Universe
	Heap *gc.Heap
	// Blocks is the memory that programs allocate and free themselves.
	Blocks mem.Pool
	// Engine and Host must be set before a thread starts.
	Engine Engine
	Host   Host
	// Watcher, if not nil, must be set as early.
	Watcher Watcher
	// KeepsEmittedCode, which must be set as early, is for tools that show that code afterwards.
	KeepsEmittedCode bool
	Stderr           io.Writer
	// Budget is that of the heap's configuration, and counts stacks, code and Blocks too.
	Budget *mem.Budget
	// StackSizes must be set before a thread starts.
	StackSizes StackSizes
	// DescribeUnhandled, if not nil, makes the error for an exception that ends the runtime.
	DescribeUnhandled func(*Thread, Object) error

	near    *mem.Arena
	types   types.SideTable[types.TypeID, typeState]
	methods types.SideTable[types.MethodID, methodState]
	fields  types.SideTable[types.FieldID, fieldState]
	// emptyCache is the table of every type cache that has no entry yet.
	emptyCache mem.Addr

	statics         statics
	literals        literals
	initLock        sync.Mutex
	monitors        monitors
	world           world
	lenders         lenders
	finalizers      finalizerThread
	known           knownFields
	allCompilations compilationCounter
	observer        atomic.Pointer[Observer]

	stringTable once
	firstChance once // the address of the event's static field
	outOfMemory gc.Handle
	throwCount  atomic.Uint32

	ending
}

// New returns a runtime with no threads.
func New(config Config) (*Runtime, error) {
	h, err := gc.New(config.Heap)
	if err != nil {
		return nil, err
	}
	rt := &Runtime{Universe: config.Universe, Heap: h, Stderr: config.Stderr, Budget: config.Heap.Budget}
	rt.near = mem.NewArena(config.Near, rt.Budget)
	rt.Blocks.Budget = rt.Budget
	rt.world.mostThreads = config.MaxThreads
	rt.lifetime, rt.endLifetime = context.WithCancel(context.Background())
	rt.users.gone = make(chan struct{})
	rt.emptyCache = rt.AllocNear(4 * mem.WordSize)
	rt.literals.transient = map[types.Literal]*domain{}
	rt.literals.cells = map[types.Literal]mem.Addr{}
	rt.statics.byContext = map[*types.Context]*domain{}
	rt.statics.data = chunkPool{arena: rt.near, budget: rt.Budget, wipe: mem.Region.Wipe}
	rt.monitors.queues = map[Object]*monitorQueues{}
	rt.world.nextThreadID = finalizerThreadID + 1
	rt.findKnownFields()
	return rt, nil
}

const nearAlignment = 2 * mem.WordSize

// AllocNear returns zeroed memory that generated code can name, and that lives as long as the runtime.
func (rt *Runtime) AllocNear(size int) mem.Addr {
	address, err := rt.near.Alloc(size, nearAlignment)
	if err != nil {
		panic(err)
	}
	return address
}
