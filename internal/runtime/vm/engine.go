package vm

import (
	"iter"
	"time"

	"github.com/vitro/vitro/internal/base/linux/glibc"
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/types"
)

// An Engine runs managed code.
type Engine interface {
	// Attach prepares a thread's context.
	Attach(t *Thread) Runner
	// EntryStub returns the way into a method from Go, which lasts as long as the method does.
	EntryStub(t *Thread, m *types.Method) EntryStub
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
	// DeadWords calls a function with the words that keep nothing alive, in some of the innermost frames of a thread that is blocked.
	DeadWords(t *Thread, frames int, found func(mem.Addr))
	// Work returns what has been done so far to give methods their code.
	Work() CompilerWork

	// PrepareC comes before the first call to C.
	PrepareC(library *glibc.Library) error
	// CallsC reports whether generated code calls C itself, where nothing needs converting.
	CallsC() bool
	// PointerForC returns the function pointer by which C calls a method. TargetOf knows it too.
	PointerForC(m *types.Method) mem.Addr
	// Space returns where the runtime's code and data lie. IsOurs reports whether a pointer leads there or to a gate, and so not to C.
	Space() mem.Region
	IsOurs(pointer mem.Addr) bool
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

// An EntryStub is code that calls one method with the arguments in a frame.
type EntryStub mem.Addr

// A Runner is an engine's side of one thread.
type Runner interface {
	// Run makes a call as the thread's last activation.
	Run(stub EntryStub, frame mem.Addr)
	// CallC does the same with the call that an [abi.CFrame] describes.
	CallC(frame mem.Addr)
	// CodeForC returns what takes the CFrame of a call through a gate, or zero if the gate has no method.
	CodeForC(gate *abi.Gate) EntryStub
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

// A Host supplies what assemblies leave to the runtime.
type Host interface {
	// Native returns the function that stands for a method, or nil if it runs as IL.
	Native(m *types.Method) Native
	// WriteBody gives its IL to a method that has none and no Native. It may call managed code.
	WriteBody(t *Thread, m *types.Method)
	// Linker returns a method that calls a native function of some signature, and converts its arguments.
	Linker(rt *Runtime, home *types.Assembly, sig *types.Signature) *types.Method
	// ResolveAssembly runs the managed callbacks that can mend an error which is not final. It throws if they do not.
	ResolveAssembly(t *Thread, request *types.Error)
	// AwaitInContext is [Thread.AwaitInContext] for a thread that has a managed object.
	AwaitInContext(t *Thread, signal <-chan struct{}, timeout time.Duration) bool
	// AnnounceLoads raises the AssemblyLoad event for the assemblies that it has not been raised for.
	AnnounceLoads(t *Thread)
	// EndThread is the last step of a thread that ends before its runtime does.
	EndThread(t *Thread)
	// Forget drops what is kept about the contexts that have ended. No thread is running.
	Forget(isFreed func(mem.Addr) bool)
}
