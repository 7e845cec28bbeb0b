package vm

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A TraceEntry is a frame that an exception has passed. The exception holds an array of them, which is never changed.
type TraceEntry struct {
	Method types.MethodID
	// Offset is the IL offset, and has EndsForeignTrace set on the last frame before the exception was thrown again.
	Offset     uint32
	CodeOffset uint32
}

// traceEntryWords is how many 32-bit numbers an entry is stored as.
const traceEntryWords = int(unsafe.Sizeof(TraceEntry{}) / 4)

// TraceEntry returns what a trace holds of a frame.
func (f Frame) TraceEntry() TraceEntry {
	return TraceEntry{Method: f.Method.ID(), Offset: uint32(f.Offset), CodeOffset: uint32(f.CodeOffset)}
}

// EndsForeignTrace is the flag in TraceEntry.Offset.
const EndsForeignTrace = 1 << 31

// Trace returns the frames that an exception has passed so far, until the next collection.
func (t *Thread) Trace(exception Object) []TraceEntry {
	return t.StoredTrace(Object(exception.At(t.known.stackTrace).Word()))
}

// StoredTrace reads what SetTrace leaves in an exception: the entries, or an array of them and of what they keep alive.
func (t *Thread) StoredTrace(stored Object) []TraceEntry {
	if stored == 0 {
		return nil
	}
	if t.TypeOf(stored).Elem() == t.Core.Object {
		stored = Elements[Object](stored)[0]
	}
	return mem.Slice[TraceEntry](stored.At(abi.ArrayDataOffset), stored.Len()/traceEntryWords)
}

// BeginThrow notes that an exception is being thrown anew, and returns the trace to add its frames to.
func (t *Thread) BeginThrow(e *Exception) (trace []TraceEntry) {
	exception := e.Object
	mem.Store(exception.At(t.known.exceptionCode), cmp.Or(e.code, codeManaged))
	t.throwCount.Add(1)
	if t.IsForeignThrow {
		trace = append(trace, t.Trace(exception)...)
	}
	if len(trace) > 0 {
		trace[len(trace)-1].Offset |= EndsForeignTrace
	}
	t.IsForeignThrow = false
	exception.At(t.known.stackTraceString).SetWord(0)
	return trace
}

// SetTrace replaces an exception's trace, if there is memory for it.
func (t *Thread) SetTrace(exception Object, trace []TraceEntry) {
	stored := t.tryVector(t.Core.Int32, len(trace)*traceEntryWords)
	copy(t.StoredTrace(stored), trace)
	if keepers := t.keepersOf(trace); stored != 0 && len(keepers) > 0 {
		parts := append([]Object{stored}, keepers...)
		stored = t.tryVector(t.Core.Object, len(parts))
		for i := range Elements[Object](stored) {
			t.Store(stored.At(abi.ArrayDataOffset+i*mem.WordSize), parts[i])
		}
	}
	t.Store(exception.At(t.known.stackTrace), stored)
}

// tryVector returns null if there is no memory.
func (t *Thread) tryVector(element *types.Type, length int) Object {
	vector := t.Pin(Object(t.Heap.Alloc(&t.mutator, mem.Addr(t.HandleOf(element.Vector())), length, gc.WithinLimit)))
	if vector != 0 && t.Allocating != nil {
		t.Allocating(vector)
	}
	return vector
}

// keepersOf returns the objects that keep a trace's methods from being freed.
func (t *Thread) keepersOf(trace []TraceEntry) (keepers []Object) {
	for _, entry := range trace {
		m := t.MethodByID(entry.Method)
		if m == nil || !m.Context().IsCollectible() {
			continue
		}
		if keeper := t.Anchor(m.Context()); !slices.Contains(keepers, keeper) {
			keepers = append(keepers, keeper)
		}
	}
	return keepers
}

// HasThrowListeners reports whether AnnounceThrow has anything to do.
func (t *Thread) HasThrowListeners() bool {
	return t.firstChance.get(t.findFirstChance).Word() != 0 || t.currentObserver() != nil
}

// AnnounceThrow raises AppDomain.FirstChanceException, if anything listens.
func (t *Thread) AnnounceThrow(exception Object) {
	if observer := t.currentObserver(); observer != nil {
		observer.Thrown(t, exception)
	}
	listeners := t.Load(t.firstChance.get(t.findFirstChance))
	if listeners == 0 {
		return
	}
	// As on .NET, what a listener throws is lost.
	_ = t.Try(func() {
		event := t.Construct(t.CoreMethod("System.Runtime.ExceptionServices.FirstChanceExceptionEventArgs", ".ctor", 1), exception.Addr())
		t.Call(calltarget.InvokeMethod(t.TypeOf(listeners)), listeners.Addr(), t.Call(t.CoreMethod("System.AppDomain", "get_CurrentDomain", 0)), event.Addr())
	})
}

func (rt *Runtime) findFirstChance() mem.Addr {
	return rt.StaticCell(rt.CoreType("System.AppContext").FieldNamed("FirstChanceException"))
}

// ReportUnhandled raises AppDomain.UnhandledException, and prints the exception as .NET does.
func (t *Thread) ReportUnhandled(exception Object) {
	_ = t.Try(func() { t.Call(t.CoreMethod("System.AppContext", "OnUnhandledException", 1), exception.Addr()) })
	t.Report("Unhandled exception. " + t.Describe(exception) + "\n")
	if t.DescribeUnhandled != nil {
		t.unhandled = fmt.Errorf("%w: %w", ErrUnhandled, t.DescribeUnhandled(t, exception))
	}
}

// Describe returns what an object's ToString does, or its type's name if that throws.
func (t *Thread) Describe(o Object) string {
	text := t.TypeOf(o).String()
	_ = t.Try(func() { text = Object(t.CallVirtual(t.Core.Object.MethodNamed("ToString", 0), o)).Text() })
	return text
}

// Report writes to the runtime's standard error. There is nobody to tell if that fails.
func (t *Thread) Report(text string) { _, _ = fmt.Fprint(t.Stderr, text) }

// Crash ends the runtime with StatusAborted, and does not return. It prints the managed stack, except for an unhandled
// exception, which has been reported with its own.
func (t *Thread) Crash(reason error) {
	stack := t.StackText()
	switch {
	case errors.Is(reason, ErrUnhandled):
		t.Exit(Outcome{Status: StatusAborted, Err: cmp.Or(t.unhandled, reason)})
	case errors.Is(reason, ErrStackOverflow):
		t.Report("Stack overflow.\n" + stack)
	case errors.Is(reason, ErrOutOfMemory):
		t.Report("Out of memory.\n" + stack)
	case errors.Is(reason, ErrFault):
		t.Report("Fatal error.\nSystem.AccessViolationException: Attempted to read or write protected memory. " +
			"This is often an indication that other memory is corrupt.\n" + stack)
	}
	t.Exit(Outcome{Status: StatusAborted, Err: fmt.Errorf("%w\n%s", reason, strings.TrimRight(stack, "\n"))})
}

// StackText lists the thread's frames without running managed code. A run of one method is listed once.
func (t *Thread) StackText() string {
	const mostLines = 200
	var text strings.Builder
	var last *types.Method
	lines, repeats := 0, 0
	flush := func() {
		if last == nil {
			return
		}
		line := "   at " + strings.Replace(last.String(), "::", ".", 1) + "\n"
		if repeats > 1 {
			const rule = "--------------------------------\n"
			line = fmt.Sprintf("Repeated %d times:\n%s%s%s", repeats, rule, line, rule)
		}
		text.WriteString(line)
	}
	for frame := range t.Engine.Frames(t) {
		if frame.Method != last {
			flush()
			last = frame.Method
			repeats = 0
			lines = lines + 1
			if lines > mostLines {
				return text.String() + "   ...\n"
			}
		}
		repeats++
	}
	flush()
	return text.String()
}
