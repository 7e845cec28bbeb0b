package vm

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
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
func (x *Exceptions) Trace(exception Object) []TraceEntry {
	return x.StoredTrace(Object(exception.At(x.shared.traceField).LoadAddr()))
}

// StoredTrace reads what SetTrace leaves in an exception: the entries, or an array of them and of what they keep alive.
func (x *Exceptions) StoredTrace(stored Object) []TraceEntry {
	if stored == 0 {
		return nil
	}
	if x.thread.Handles.TypeOf(stored).Elem() == x.thread.Types.Core.Object {
		stored = Elements[Object](stored)[0]
	}
	return mem.Slice[TraceEntry](stored.At(abi.ArrayDataOffset), stored.Len()/traceEntryWords)
}

// BeginThrow notes that an exception is being thrown anew, and returns the trace to add its frames to.
func (x *Exceptions) BeginThrow(e *Exception) (trace []TraceEntry) {
	exception := e.Object
	mem.Store(exception.At(x.shared.codeField), cmp.Or(e.code, codeManaged))
	x.shared.throwCount.Add(1)
	if x.IsForeignThrow {
		trace = append(trace, x.Trace(exception)...)
	}
	if len(trace) > 0 {
		trace[len(trace)-1].Offset |= EndsForeignTrace
	}
	x.IsForeignThrow = false
	exception.At(x.shared.traceTextField).StoreAddr(0)
	return trace
}

// SetTrace replaces an exception's trace, if there is memory for it.
func (x *Exceptions) SetTrace(exception Object, trace []TraceEntry) {
	core := &x.thread.Types.Core
	stored := x.objects.tryNewVector(core.Int32, len(trace)*traceEntryWords)
	copy(x.StoredTrace(stored), trace)
	if keepAlives := x.keepAlivesOf(trace); stored != 0 && len(keepAlives) > 0 {
		parts := append([]Object{stored}, keepAlives...)
		stored = x.objects.tryNewVector(core.Object, len(parts))
		for i := range Elements[Object](stored) {
			x.objects.StoreElement(stored, i, parts[i])
		}
	}
	x.objects.Store(exception.At(x.shared.traceField), stored)
}

// keepAlivesOf returns the objects that keep a trace's methods from being freed.
func (x *Exceptions) keepAlivesOf(trace []TraceEntry) (objects []Object) {
	for _, entry := range trace {
		m := x.thread.Types.MethodByID(entry.Method)
		if m == nil || !m.Context().IsCollectible() {
			continue
		}
		if o := x.thread.Runtime.Statics.KeepAlive(m.Context()); !slices.Contains(objects, o) {
			objects = append(objects, o)
		}
	}
	return objects
}
