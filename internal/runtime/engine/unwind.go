package engine

import (
	"iter"
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/code"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/types"
)

// An exception takes two passes over the chain of frame pointers. The first runs filters, and finds the handler that
// will catch it. The second enters each finally block on the way there; the block ends by asking to go on.
// An activation's edge catches everything, and gives it to the Go code that made the call.

// A frame is one function's, whatever was inlined into it.
type frame struct {
	code        *linked
	site        code.Site
	pc, pointer mem.Addr
}

func (e *Engine) physicalFrames(a *vm.Activation) iter.Seq[frame] {
	return func(yield func(frame) bool) {
		if a.Exit == 0 {
			return
		}
		exit := mem.Load[abi.ExitFrame](a.Exit)
		pc, pointer := exit.ReturnAddress, exit.FramePointer
		if e.linked.find(pc) == nil {
			pc = exit.Caller
		}
		for pointer != 0 {
			if l := e.linked.find(pc); l != nil && !yield(frame{l, l.siteOf(pc), pc, pointer}) || pointer == a.Filter {
				return
			}
			pc = (pointer + mem.WordSize).Word()
			pointer = pointer.Word()
		}
	}
}

// methods yields the methods that run in a frame, innermost first. Those that have no IL are left out.
func (f frame) methods(yield func(vm.Frame) bool) {
	for pos := f.site.Pos; pos.Origin != nil; pos = pos.Origin.Caller {
		m, ok := pos.Origin.Method.(*types.Method)
		if ok && m.HasBody() && !yield(vm.Frame{Method: m, Offset: int(pos.Offset), CodeOffset: int(f.pc - f.code.start), Top: f.pointer}) {
			return
		}
	}
}

// ownPos returns the place in the method whose handlers the frame has.
func (f frame) ownPos() ir.Pos {
	pos := f.site.Pos
	for pos.Origin.Caller.Origin != nil {
		pos = pos.Origin.Caller
	}
	return pos
}

func (f frame) method() *types.Method { return f.ownPos().Origin.Method.(*types.Method) }

func (f frame) handling(h *code.Handler) vm.Handling {
	return vm.Handling{Top: f.pointer, Offset: int(f.ownPos().Offset), IsCleanup: h.Kind == ir.HandlerCleanup}
}

func (f frame) handlers(yield func(token, *code.Handler) bool) {
	for index := f.site.Handler; index != code.NoHandler; index = f.code.Handlers[index].Next {
		if !yield(token(f.pointer)<<tokenShift|token(index), &f.code.Handlers[index]) {
			return
		}
	}
}

// Frames implements [vm.Engine].
func (e *Engine) Frames(t *vm.Thread) iter.Seq[vm.Frame] {
	return func(yield func(vm.Frame) bool) {
		for i := range slices.Backward(t.Activations) {
			for f := range e.physicalFrames(&t.Activations[i]) {
				for method := range f.methods {
					if !yield(method) {
						return
					}
				}
			}
		}
	}
}

// A token names the handler that will catch an exception: its frame pointer, and its index.
type token uint64

const (
	tokenShift = 16
	// toEdge is the token of the activation's edge.
	toEdge token = 0
)

func (s *server) throw(e *vm.Exception) abi.Continuation {
	if !e.IsFresh {
		return s.search(e.Object, s.t.Exceptions.Trace(e.Object), 0)
	}
	trace := s.t.Exceptions.BeginThrow(e)
	if s.t.Exceptions.HasListeners() {
		s.announce(e.Object, trace)
	}
	return s.search(e.Object, trace, 0)
}

// announce shows the listeners a trace that goes as far as the throw.
func (s *server) announce(exception vm.Object, before []vm.TraceEntry) {
	for first := range s.Frames(s.t) {
		s.t.Exceptions.SetTrace(exception, append(slices.Clip(before), first.TraceEntry()))
		break
	}
	s.t.Exceptions.Announce(exception)
}

// rethrow leaves its own frame out of the trace, which has it from when it caught the exception.
func (s *server) rethrow(exception vm.Object) abi.Continuation {
	s.t.Exceptions.Announce(exception)
	return s.search(exception, s.t.Exceptions.Trace(exception), 1)
}

func (s *server) search(exception vm.Object, before []vm.TraceEntry, skipped int) abi.Continuation {
	const usualDepth = 16
	t := s.t
	trace := append(make([]vm.TraceEntry, 0, usualDepth), before...)
	for f := range s.physicalFrames(s.activation()) {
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
			seen := t.Exceptions.AsSeenBy(f.method(), exception)
			if h.Kind == ir.HandlerCatch && !t.Handles.TypeOf(seen).CastsTo(h.Type.(*types.Type)) {
				continue
			}
			t.Exceptions.SetTrace(exception, trace)
			if h.Kind == ir.HandlerCatch || s.accepts(f, h, exception) {
				return s.unwind(exception, token)
			}
			// The filter may have thrown the same object, which changes its trace.
			if stored := t.Exceptions.Trace(exception); stored != nil {
				trace = append(trace[:0], stored...)
			}
		}
	}
	t.Exceptions.SetTrace(exception, trace)
	if s.activation().IsRoot {
		t.Exceptions.ReportUnhandled(exception)
	}
	return s.unwind(exception, toEdge)
}

// accepts runs a filter. One that throws declines.
func (s *server) accepts(f frame, h *code.Handler, exception vm.Object) bool {
	t := s.t
	t.Exceptions.BeginHandling(f.handling(h), exception)
	exception = t.Exceptions.AsSeenBy(f.method(), exception)
	t.Activations = append(t.Activations, vm.Activation{Filter: f.pointer})
	verdict := s.machine.Run(t.Context, f.code.start.Add(int(h.Filter)), exception.Addr(), f.pointer, &s.Server)
	thrown := s.activation().Escaped
	t.Activations = t.Activations[:len(t.Activations)-1]
	return thrown == 0 && int32(verdict) == 1
}

func (s *server) unwind(exception vm.Object, catcher token) abi.Continuation {
	for f := range s.physicalFrames(s.activation()) {
		for token, h := range f.handlers {
			if token != catcher && h.Kind != ir.HandlerCleanup {
				continue
			}
			s.t.Exceptions.BeginHandling(f.handling(h), exception)
			if token == catcher {
				exception = s.t.Exceptions.AsSeenBy(f.method(), exception)
			}
			return s.machine.Unwind(s.t.Context, f.code.start.Add(int(h.Pad)), f.pointer, exception.Addr(), mem.Addr(catcher))
		}
	}
	if s.activation().IsRoot {
		s.t.Crash(vm.ErrUnhandled)
	}
	s.activation().Escaped = exception
	return abi.Abandon
}
