package unwind

import (
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/code"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/runtime/engine/link"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// An exception takes two passes over the chain of frame pointers. The first runs filters, and finds the handler that will catch
// it. The second enters each finally block on the way there; the block ends by asking to go on. An exception that no frame of an
// activation catches is given to the Go code that made the call. One that would reach C ends the runtime, as on .NET.

// A Machine runs handlers.
type Machine interface {
	Run(c *abi.Context, entry mem.Addr, argument mem.Word, framePointer mem.Addr, server *abi.Server) mem.Word
	Unwind(c *abi.Context, pad, framePointer mem.Addr, exception, token mem.Word) abi.Continuation
}

// An Unwinder handles the exceptions of one thread. Its methods return where the thread's code goes on.
type Unwinder struct {
	Thread  *vm.Thread
	Code    *link.CodeMap
	Machine Machine
	// Server answers the requests of filters.
	Server *abi.Server
	// Watcher may be nil.
	Watcher *WatcherSlot
}

// A Token names the handler that will catch an exception, by its frame pointer and its index. A finally block carries it along.
type Token uint64

const (
	tokenShift = 16
	// toGo is the token of an exception that leaves the activation.
	toGo Token = 0
)

// handlers yields those that cover the frame's place, innermost first.
func (f Frame) handlers(yield func(Token, *link.Handler) bool) {
	for i := range f.Site.Handlers {
		h := &f.Site.Handlers[i]
		if !yield(Token(f.Pointer)<<tokenShift|Token(h.Index), h) {
			return
		}
	}
}

func (f Frame) handling(h *link.Handler) vm.Handling {
	return vm.Handling{Top: f.Pointer, Offset: int(f.ownPlace().Offset), IsCleanup: h.Kind == ir.HandlerCleanup}
}

// Throw throws an exception from the innermost frame.
func (u *Unwinder) Throw(e *vm.Exception) abi.Continuation {
	exceptions := &u.Thread.Exceptions
	if !e.IsFresh {
		return u.search(e.Object, exceptions.Trace(e.Object), 0)
	}
	trace := exceptions.BeginThrow(e)
	if exceptions.HasListeners() {
		u.announce(e.Object, trace)
	}
	return u.search(e.Object, trace, 0)
}

// announce shows the listeners a trace that goes as far as the throw.
func (u *Unwinder) announce(exception vm.Object, before []vm.TraceEntry) {
	for first := range Methods(u.Code, u.Thread) {
		u.Thread.Exceptions.SetTrace(exception, append(slices.Clip(before), first.TraceEntry()))
		break
	}
	u.Thread.Exceptions.Announce(exception)
}

// Rethrow leaves its own frame out of the trace, which has it from when it caught the exception.
func (u *Unwinder) Rethrow(exception vm.Object) abi.Continuation {
	u.Thread.Exceptions.Announce(exception)
	return u.search(exception, u.Thread.Exceptions.Trace(exception), 1)
}

// Resume goes on with the second pass, after a finally block.
func (u *Unwinder) Resume(exception vm.Object, catcher Token) abi.Continuation {
	u.Thread.Exceptions.EndCleanup()
	return u.unwind(exception, catcher)
}

// search is the first pass. It adds the methods that it passes to a trace, but for some at the start.
func (u *Unwinder) search(exception vm.Object, before []vm.TraceEntry, skipped int) abi.Continuation {
	const usualDepth = 16
	t := u.Thread
	trace := append(make([]vm.TraceEntry, 0, usualDepth), before...)
	isUnhandled := t.Activation().IsRoot
	var last mem.Addr
	for f := range Frames(u.Code, t.Activation()) {
		last = f.Pointer
		for method := range f.methods {
			skipped--
			if skipped < 0 {
				trace = append(trace, method.TraceEntry())
			}
		}
		for token, h := range f.handlers {
			if h.Kind == ir.HandlerCleanup {
				continue
			}
			seen := t.Exceptions.AsSeenBy(f.Method(), exception)
			if h.Kind == ir.HandlerCatch && !t.Handles.TypeOf(seen).CastsTo(f.Code.CaughtBy(f.universe, h)) {
				continue
			}
			t.Exceptions.SetTrace(exception, trace)
			if h.Kind == ir.HandlerCatch || u.runFilter(f, h, exception) {
				u.tell(exception, Fate{Top: last, IsCaught: true, IsOutermost: h.Next == code.NoHandler})
				return u.unwind(exception, token)
			}
			// The filter may have thrown the same object, which changes its trace.
			if stored := t.Exceptions.Trace(exception); stored != nil {
				trace = append(trace[:0], stored...)
			}
		}
		if f.Code.IsCalledByC {
			isUnhandled = true
			break
		}
	}
	t.Exceptions.SetTrace(exception, trace)
	u.tell(exception, Fate{Top: last, IsUnhandled: isUnhandled})
	if isUnhandled {
		t.Exceptions.ReportUnhandled(exception)
	}
	return u.unwind(exception, toGo)
}

// runFilter reports whether a filter accepts an exception. One that throws declines.
func (u *Unwinder) runFilter(f Frame, h *link.Handler, exception vm.Object) bool {
	t := u.Thread
	t.Exceptions.BeginHandling(f.handling(h), exception)
	exception = t.Exceptions.AsSeenBy(f.Method(), exception)
	t.Activations = append(t.Activations, vm.Activation{Filter: f.Pointer})
	verdict := u.Machine.Run(t.Context, f.Code.At(h.Filter), exception.Word(), f.Pointer, u.Server)
	thrown := t.Activation().Escaped
	t.Activations = t.Activations[:len(t.Activations)-1]
	return thrown == 0 && int32(verdict) == 1
}

// unwind is the second pass, as far as the next finally block or the handler that catches.
func (u *Unwinder) unwind(exception vm.Object, catcher Token) abi.Continuation {
	t := u.Thread
	for f := range Frames(u.Code, t.Activation()) {
		for token, h := range f.handlers {
			if token != catcher && h.Kind != ir.HandlerCleanup {
				continue
			}
			t.Exceptions.BeginHandling(f.handling(h), exception)
			if token == catcher {
				exception = t.Exceptions.AsSeenBy(f.Method(), exception)
			}
			return u.Machine.Unwind(t.Context, f.Code.At(h.Pad), f.Pointer, exception.Word(), mem.Word(catcher))
		}
		if f.Code.IsCalledByC {
			t.Crash(vm.ErrUnhandled)
		}
	}
	if t.Activation().IsRoot {
		t.Crash(vm.ErrUnhandled)
	}
	t.Activation().Escaped = exception
	return abi.Abandon
}
