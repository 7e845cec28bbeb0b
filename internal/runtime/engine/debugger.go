package engine

import (
	"iter"
	"sync/atomic"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/importer"
	"github.com/vitro/vitro/internal/runtime/engine/link"
	"github.com/vitro/vitro/internal/runtime/engine/unwind"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A Debugger is all that an engine knows of one. The methods that take a thread are called on it, and may block it or run managed code.
type Debugger interface {
	unwind.Watcher
	// Claims reports whether a method is the debugger's concern. Such a one is not inlined, optimized or stored.
	Claims(m *types.Method) bool
	// Stops returns the IL offsets at which a method that is claimed may stop, in ascending order.
	Stops(m *types.Method) []int
	// Reached is told of a stop whose flag is zero.
	Reached(t *vm.Thread, stop Stop)
	// Polled comes after a poll that has failed. If it returns an exception, the innermost activation ends with that, and runs no handler.
	Polled(t *vm.Thread) vm.Object
	// Forget is as in [vm.Engine].
	Forget(isFreed func(mem.Addr) bool)
}

// A Stop is a place that code of the debug tier has come to.
type Stop struct {
	Method *types.Method
	// Index is its place among the method's stops.
	Index int
	// Top is the frame's pointer.
	Top mem.Addr
	// Flag is a byte. While it is not zero, the code passes the stop by.
	Flag mem.Addr
}

// A debuggerSlot is empty until a debugger comes, and then keeps it.
type debuggerSlot struct {
	debugger atomic.Pointer[Debugger]
	watcher  unwind.WatcherSlot
}

func (s *debuggerSlot) get() Debugger {
	if d := s.debugger.Load(); d != nil {
		return *d
	}
	return nil
}

func (s *debuggerSlot) set(d Debugger) {
	s.debugger.Store(&d)
	s.watcher.Store(new(unwind.Watcher(d)))
}

func (s *debuggerSlot) claims(m *types.Method) bool {
	d := s.get()
	return d != nil && d.Claims(m)
}

// debugOptions takes those of a first call. The checker's stay, since its guards need the optimizer.
func debugOptions(usual importer.Options, stops []int) importer.Options {
	if usual.IsUserCode == nil {
		return importer.Options{Stops: stops}
	}
	usual.Stops = stops
	return usual
}

// mayStore reports whether a job's code may come from the store, and go there. Stored code that is optimized may have inlined
// what a debugger claims.
func (b *builder) mayStore(j job) bool {
	return j.IsDebugged == nil || !j.Optimize && !j.IsDebugged(calltarget.MethodOf(j.target))
}

func (s *server) reportStop(flag mem.Addr, index int) {
	f := s.innermost()
	s.debugger.get().Reached(s.thread, Stop{Method: f.Method(), Index: index, Top: f.Pointer, Flag: flag})
}

func (s *server) poll(helper abi.Helper, args arguments) abi.Continuation {
	t := s.thread
	runHelper(t, helper, args)
	if d := s.debugger.get(); d != nil {
		if exception := d.Polled(t); exception != 0 {
			t.Activation().Escaped = exception
			return abi.Abandon
		}
	}
	t.Context.Result = 0
	return s.resumption
}

// A DebugFrame is a running method, as a debugger sees it.
type DebugFrame struct {
	vm.Frame
	Code *link.Code
	// Compilation is nil unless the frame is of the debug tier.
	Compilation *Compilation
}

// DebugFrames yields those of the calling thread, or of one that stands still, innermost first.
func (e *Engine) DebugFrames(t *vm.Thread) iter.Seq[DebugFrame] {
	return func(yield func(DebugFrame) bool) {
		for f := range unwind.AllFrames(&e.linker.Map, t) {
			compilation := e.builder.compilationOf(f.Code)
			for m, offset := range f.Calls {
				frame := DebugFrame{Code: f.Code}
				frame.Frame = vm.Frame{Method: m, Offset: offset, CodeOffset: int(f.Site.PC - f.Code.Start()), Top: f.Pointer}
				if compilation != nil && compilation.IsDebuggable && compilation.Method == m {
					frame.Compilation = compilation
				}
				if m.HasBody() && !yield(frame) {
					return
				}
			}
		}
	}
}

// Variables returns the addresses of the arguments and then of the locals, in a frame of the debug tier.
func (f DebugFrame) Variables() (all []mem.Addr) {
	for _, offset := range f.Code.Tables().Frame().Locals {
		all = append(all, f.Top.Add(mem.Offset(offset)))
	}
	return all
}
