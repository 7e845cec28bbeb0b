package interop

import (
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/sysv"
	"github.com/vitro/vitro/internal/typesys/types"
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
		if leadsToC(t.Runtime, pointer) {
			return t.C.Call(pointer, args...)
		}
		scope := t.Scope()
		result := mem.Load[mem.Word](callManaged(t, pointer, args))
		t.Release(scope)
		return result
	}
}

// leadsToC reports whether a function pointer is none of the runtime's own, and the runtime may run what is there.
func leadsToC(rt *vm.Runtime, pointer mem.Addr) bool {
	if pointer < abi.NullPageSize || rt.Engine.IsOurs(pointer) {
		return false
	}
	_, err := rt.C.Load()
	return err == nil
}

// callManaged calls a pointer that is neither C's nor a Function's, with the words of a frame. It returns where the result lies.
func callManaged(t *vm.Thread, pointer mem.Addr, args []mem.Word) mem.Addr {
	target := t.Runtime.MethodAt(pointer)
	if target == nil {
		if pointer < abi.NullPageSize {
			panic(vm.FaultFailure(abi.FaultNullReference))
		}
		t.CrashOnNoFunction(pointer)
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

// nativeSignature gives a plan's parameters and result the types that C has for them.
func (p *plan) nativeSignature(u *types.Universe) *types.Signature {
	signature := &types.Signature{Return: p.result.nativeType(u)}
	for _, each := range p.params {
		signature.Params = append(signature.Params, each.nativeType(u))
	}
	if p.returnsStatus {
		signature.Return = u.Core.Int32
		if p.result.form != nil {
			signature.Params = append(signature.Params, u.Core.IntPtr)
		}
	}
	return signature
}

func (p *parameter) nativeType(u *types.Universe) *types.Type {
	switch {
	case p.form == nil:
		return p.managed
	case p.managed.Underlying().Kind() == types.Char && p.isPlain():
		return u.Core.UInt16
	case p.isPlain():
		return p.managed
	}
	form := p.passed()
	words := int(mem.AlignUp(form.Size, mem.WordSize) / mem.WordSize)
	switch {
	case form.fields == nil && !form.isFloat:
		return map[mem.Size]*types.Type{1: u.Core.UInt8, 2: u.Core.Int16, 4: u.Core.Int32, 8: u.Core.IntPtr}[form.Size]
	case words <= sysv.MostWords && !form.isAlignedAt(0):
		// Such a structure is passed in memory, and so is a vector.
		return u.CoreType([...]contract.Type{contract.Vector64, contract.Vector128}[words-1]).Instantiate(u.Core.UInt8)
	}
	return form.wordsType(u, 0, words)
}

// wordsType returns a type that C passes as it does some words of a form.
func (f *Form) wordsType(u *types.Universe, first, count int) *types.Type {
	switch half := count / 2; {
	case count > 1:
		return u.CoreType(contract.KeyValuePair).Instantiate(f.wordsType(u, first, half), f.wordsType(u, first+half, count-half))
	case f.Size > mem.Words(sysv.MostWords) || f.hasInteger(first*mem.WordSize, (first+1)*mem.WordSize):
		return u.Core.IntPtr
	}
	return u.Core.Float64
}

// isAlignedAt reports whether each number of a form that lies at an offset is at a multiple of its size.
func (f *Form) isAlignedAt(offset mem.Offset) bool {
	if f.fields == nil {
		return mem.Size(offset)%max(f.Align, 1) == 0
	}
	return !slices.ContainsFunc(f.fields, func(part field) bool { return !part.form.isAlignedAt(offset + part.offset) })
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

// A callee takes the words of a native frame, and returns where the result lies.
type callee func(t *vm.Thread, args []mem.Word) mem.Addr

func (m *Marshaller) calleeAt(rt *vm.Runtime, pointer mem.Addr, p *plan) callee {
	if f := read(m, m.functions, pointer); f != nil {
		return goCallee(f, p.nativeSignature(rt.Types))
	}
	if leadsToC(rt, pointer) {
		return cCallee(pointer, p.nativeSignature(rt.Types))
	}
	return func(t *vm.Thread, args []mem.Word) mem.Addr { return callManaged(t, pointer, args) }
}

func goCallee(f Function, signature *types.Signature) callee {
	var isFloat []bool
	for _, param := range signature.Params {
		row := make([]bool, calltarget.FrameSlot(param).Words())
		copy(row, sysv.Classify(param))
		isFloat = append(isFloat, row...)
	}
	resultSize := max(mem.Words(len(Result{})), signature.Return.Size())
	return func(t *vm.Thread, args []mem.Word) mem.Addr {
		rows := mem.Slice[mem.Word](t.Stack.Scratch(mem.Words(2*len(args))), 2*len(args))
		sorted := Arguments{rows[:0], rows[len(args):len(args)]}
		for i, word := range args {
			if isFloat[i] {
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

func cCallee(function mem.Addr, signature *types.Signature) callee {
	places := sysv.Of(signature)
	resultSize := max(calltarget.FrameSlot(signature.Return), mem.WordSize)
	return func(t *vm.Thread, args []mem.Word) mem.Addr {
		result := t.Stack.Scratch(resultSize)
		stack := mem.Region{Base: t.Stack.Scratch(places.StackSize), Size: places.StackSize}
		frame := t.C.NewFrame(function)
		mem.At[abi.CFrame](frame).Stack = stack
		if places.ReturnsInMemory {
			frame.Add(abi.CFrameIntegers).StoreAddr(result)
		}
		for i, place := range places.Params {
			count := calltarget.FrameSlot(signature.Params[i]).Words()
			for word, r := range place.Registers {
				frame.Add(abi.ParamOffset(r)).StoreWord(args[word])
			}
			if place.Registers == nil {
				copy(mem.Slice[mem.Word](stack.Base.Add(place.Offset), count), args)
			}
			args = args[count:]
		}
		t.C.CallFrame(frame)
		for word, r := range places.Result.Registers {
			result.Add(mem.WordOffset(word)).StoreWord(frame.Add(abi.ResultOffset(r)).LoadWord())
		}
		return result
	}
}
