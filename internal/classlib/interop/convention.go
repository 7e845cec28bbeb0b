package interop

import (
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/calltarget"
)

// A Function is a C function that is written in Go. Like any other it does not know how its caller declared it.
type Function func(t *vm.Thread, args Arguments) Result

// Arguments are a call's, in the two rows that C's convention sorts them into. A small integer is extended to its word, and
// a float32 is in the low half of its.
type Arguments struct{ Integers, Floats []mem.Word }

// A Result holds the bytes of a number, or of a small structure.
type Result [2]mem.Word

// PointerTo returns a new native function pointer.
func (m *Marshaller) PointerTo(rt *vm.Runtime, f Function) mem.Addr {
	pointer := rt.LoaderHeap.Alloc(mem.WordSize)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.functions[pointer] = f
	return pointer
}

// Caller returns the way for a [Function] to call a pointer that takes and returns integers.
func (m *Marshaller) Caller(pointer mem.Addr) func(t *vm.Thread, args ...mem.Word) mem.Word {
	if f := read(m, m.functions, pointer); f != nil {
		return func(t *vm.Thread, args ...mem.Word) mem.Word { return f(t, Arguments{Integers: args})[0] }
	}
	return func(t *vm.Thread, args ...mem.Word) mem.Word {
		scope := t.Scope()
		result := mem.Load[mem.Word](callManaged(t, pointer, args))
		t.Release(scope)
		return result
	}
}

// callManaged calls a pointer that is no Function's, with the words of a frame. It returns where the result lies.
func callManaged(t *vm.Thread, pointer mem.Addr, args []mem.Word) mem.Addr {
	target := t.Runtime.MethodAt(pointer)
	if target == nil {
		t.Runtime.Checker.CallDead(t, pointer, nil)
		t.Runtime.Report("A call was made through " + pointer.String() + ", which points to no function.\n")
		t.Crash(vm.ErrFault)
	}
	frame := t.Stack.Scratch(max(mem.Words(len(args)), calltarget.FrameSize(target), mem.Words(len(Result{}))))
	copy(mem.Slice[mem.Word](frame, len(args)), args)
	if native := t.Runtime.Natives.For(target); native != nil {
		native(t, frame)
	} else {
		t.CallFrame(target, frame)
	}
	return frame
}

// hasInteger reports whether any of a range of a form's bytes belongs to something other than a float.
func (f *Form) hasInteger(from, to int) bool {
	switch {
	case to <= 0 || from >= int(f.Size):
		return false
	case f.element != nil:
		return f.element.Size == 0 || f.element.hasInteger(0, int(f.element.Size))
	case f.fields != nil:
		hasInteger := func(part field) bool { return part.form.hasInteger(from-int(part.offset), to-int(part.offset)) }
		return slices.ContainsFunc(f.fields, hasInteger)
	}
	return !f.isFloat
}

// floatWords says of each word of a plan's native frame whether C would pass it among the floats.
func (p *plan) floatWords() (isFloat []bool) {
	for _, each := range p.params {
		form := each.passed()
		for at := 0; at < int(form.Size); at += mem.WordSize {
			isFloat = append(isFloat, form.Size <= mem.Words(len(Result{})) && !form.hasInteger(at, at+mem.WordSize))
		}
	}
	return isFloat
}

// A callee takes the words of a native frame, and returns where the result lies.
type callee func(t *vm.Thread, args []mem.Word) mem.Addr

func (m *Marshaller) calleeAt(pointer mem.Addr, p *plan) callee {
	f := read(m, m.functions, pointer)
	isFloat := p.floatWords()
	if f == nil {
		return func(t *vm.Thread, args []mem.Word) mem.Addr { return callManaged(t, pointer, args) }
	}
	resultSize := mem.Words(len(Result{}))
	if p.result.form != nil {
		resultSize = max(resultSize, p.result.form.Size)
	}
	return func(t *vm.Thread, args []mem.Word) mem.Addr {
		rows := mem.Slice[mem.Word](t.Stack.Scratch(mem.Words(2*len(args))), 2*len(args))
		sorted := Arguments{rows[:0], rows[len(args):len(args)]}
		for i, word := range args {
			if i < len(isFloat) && isFloat[i] {
				sorted.Floats = append(sorted.Floats, word)
			} else {
				sorted.Integers = append(sorted.Integers, word)
			}
		}
		result := t.Stack.Scratch(resultSize)
		mem.Store(result, f(t, sorted))
		return result
	}
}
