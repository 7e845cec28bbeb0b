package vm

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/typesys/types"
)

// ended is what a thread panics with to leave a runtime that has ended.
type ended struct{}

// Exit ends the runtime, and does not return.
func (t *Thread) Exit(outcome Outcome) {
	outcome.Thread = t
	t.Runtime.End(outcome)
	panic(ended{})
}

// LeaveIfEnded is for Go code that works long with no poll. Unlike one, it lets no collection in.
func (t *Thread) LeaveIfEnded() {
	if t.Runtime.IsEnded() {
		panic(ended{})
	}
}

// EndOnPanic takes what recover returned at the bottom of a thread, and ends the runtime if that is a fault.
func (t *Thread) EndOnPanic(failure any) { t.Runtime.endOnFailure(t, failure) }

// endOnFailure takes nil for the thread if the collector has failed, as it does on a heap that a wild store has broken.
func (rt *Runtime) endOnFailure(t *Thread, failure any) {
	if fault, ok := mem.AsOutsideFault(failure); ok {
		failure = fault
	}
	switch failure.(type) {
	case nil, ended:
	case LongJump:
		rt.Report("Fatal error.\nNative code called longjmp for a setjmp whose caller had returned.\n")
		rt.End(Outcome{Status: StatusAborted, Err: ErrFault, Thread: t})
	case mem.Fault:
		if t == nil {
			rt.Report("Fatal error.\nThe collector met a broken object. \"vitro check\" finds the stores that break them.\n")
		}
		rt.End(Outcome{Status: StatusAborted, Err: ErrFault, Thread: t})
	default:
		rt.End(Outcome{Status: StatusFailed, Err: FatalError(failure), Thread: t})
	}
}

// Crash ends the runtime with StatusAborted, and does not return. It prints the managed stack, except for an unhandled
// exception, which has been reported with its own.
func (t *Thread) Crash(reason error) {
	stack := t.StackText()
	inC, isInC := errors.AsType[*nativeCrash](reason)
	switch {
	case isInC:
		t.Runtime.Report("Fatal error.\n" + inC.text + ".\n" + stack)
	case errors.Is(reason, ErrUnhandled):
		t.Exit(Outcome{Status: StatusAborted, Err: cmp.Or(t.Exceptions.unhandled, reason)})
	case errors.Is(reason, ErrStackOverflow):
		t.Runtime.Report("Stack overflow.\n" + stack)
	case errors.Is(reason, ErrOutOfMemory):
		t.Runtime.Report("Out of memory.\n" + stack)
	case errors.Is(reason, ErrFault):
		t.Runtime.Report("Fatal error.\nSystem.AccessViolationException: Attempted to read or write protected memory. " +
			"This is often an indication that other memory is corrupt.\n" + stack)
	}
	t.Exit(Outcome{Status: StatusAborted, Err: fmt.Errorf("%w\n%s", reason, strings.TrimRight(stack, "\n"))})
}

// CrashOnNoFunction is for a call through a pointer that has lost its function, or never had one.
func (t *Thread) CrashOnNoFunction(pointer mem.Addr) {
	t.Runtime.Checker.CallDead(t, pointer, nil)
	t.Runtime.Report("A call was made through " + pointer.String() + ", which points to no function.\n")
	t.Crash(ErrFault)
}

// StackText lists the thread's frames without running managed code. A run of one method is listed once.
func (t *Thread) StackText() string {
	const maxRuns = 200
	var text strings.Builder
	var last *types.Method
	runs, repeats := 0, 0
	for frame := range t.Frames() {
		if frame.Method != last {
			text.WriteString(runText(last, repeats))
			last, repeats = frame.Method, 0
			runs++
		}
		if runs > maxRuns {
			return text.String() + "   ...\n"
		}
		repeats++
	}
	return text.String() + runText(last, repeats)
}

func runText(m *types.Method, repeats int) string {
	if m == nil {
		return ""
	}
	line := "   at " + strings.Replace(m.String(), "::", ".", 1) + "\n"
	if repeats == 1 {
		return line
	}
	const rule = "--------------------------------\n"
	return fmt.Sprintf("Repeated %d times:\n%s%s%s", repeats, rule, line, rule)
}
