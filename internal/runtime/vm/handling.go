package vm

import (
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/format/il"
)

// An ExceptionCode is the number by which Windows tells what raised an exception. .NET reports it on every system.
type ExceptionCode uint32

const (
	codeManaged         ExceptionCode = 0xE0434352
	codeAccessViolation ExceptionCode = 0xC0000005
	codeDivideByZero    ExceptionCode = 0xC0000094
	codeIntegerOverflow ExceptionCode = 0xC0000095
)

// A Handling says that an exception was given to a handler. Nothing reports a catch block's end, so it may be over.
type Handling struct {
	// Top is the handler's frame, and Offset the place in the IL of the frame's own method where the exception arrived.
	Top    mem.Addr
	Offset int
	// IsCleanup is set for a finally or fault block.
	IsCleanup bool

	code ExceptionCode
}

// BeginHandling notes that a filter or a handler is about to run. Those of deeper frames cannot matter any more.
func (x *Exceptions) BeginHandling(h Handling, exception Object) {
	h.code = mem.Load[ExceptionCode](exception.At(x.shared.codeField))
	for len(x.handlings) > 0 && x.handlings[len(x.handlings)-1].Top < h.Top {
		x.handlings = x.handlings[:len(x.handlings)-1]
	}
	for i := len(x.handlings) - 1; i >= 0 && x.handlings[i].Top == h.Top; i-- {
		if x.handlings[i].Offset == h.Offset {
			x.handlings = slices.Delete(x.handlings, i, i+1)
		}
	}
	x.handlings = append(x.handlings, h)
}

// EndCleanup notes that the latest finally or fault block has ended, and with it whatever was caught inside it.
func (x *Exceptions) EndCleanup() {
	for i, h := range slices.Backward(x.handlings) {
		if h.IsCleanup {
			x.handlings = x.handlings[:i]
			return
		}
	}
}

// HandledCode returns the code of the exception whose handler is the innermost that runs, or 0 if none does.
func (x *Exceptions) HandledCode() ExceptionCode {
	for frame := range x.thread.Frames() {
		for _, h := range slices.Backward(x.handlings) {
			isRunning := func(clause il.Clause) bool { return h.runs(clause, frame.Offset) }
			if h.Top == frame.Top && slices.ContainsFunc(frame.Method.IL().Clauses, isRunning) {
				return h.code
			}
		}
	}
	return 0
}

// runs reports whether code at an offset belongs to a clause's handler, and that was entered for this exception.
func (h Handling) runs(clause il.Clause, offset int) bool {
	code := clause.Handler
	if clause.Kind == il.ClauseFilter {
		code.Start = clause.FilterStart
	}
	isCleanup := clause.Kind == il.ClauseFinally || clause.Kind == il.ClauseFault
	// A finally block may be an inlined method's, whose offsets are others.
	return isCleanup == h.IsCleanup && code.Contains(offset) && (isCleanup || clause.Try.Contains(h.Offset))
}
