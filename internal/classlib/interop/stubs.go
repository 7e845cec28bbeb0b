package interop

import (
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/format/il"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// ImportBody returns the IL of a DllImport method. The function is looked for only if its declaration can be marshalled.
func (m *Marshaller) ImportBody(t *vm.Thread, method *types.Method, find func() mem.Addr) *types.Body {
	p := importDeclaration(method).plan()
	return m.stubBody(t, p, find())
}

// stubBody returns the IL that calls a function pointer by a plan.
func (m *Marshaller) stubBody(t *vm.Thread, p *plan, pointer mem.Addr) *types.Body {
	w := newStubWriter(t.Types)
	if leadsToC(t.Runtime, pointer) && t.Runtime.Engine.CallsC() && p.canBeDirect(t.Types) {
		return w.writeDirect(p, pointer)
	}
	pins := w.pinAll(p)
	passed := slices.Clone(p.Params)
	for i, each := range p.params {
		if each.isPinned {
			w.loadPinned(pins[i])
			passed[i] = t.Types.Core.UInt8.Pointer()
		} else {
			w.il.EmitInt(il.Ldarg, int64(i))
		}
	}
	native := p.home.NewDynamicMethod("NativeCall", &types.Signature{Return: p.Return, Params: passed}, nil)
	t.Runtime.Natives.Set(native, m.outbound(p, m.calleeAt(t.Runtime, pointer, p)))
	w.call(native)
	return w.finish()
}

// A stubWriter writes the IL of one stub.
type stubWriter struct {
	types     *types.Universe
	il        il.Builder
	tokens    *types.Tokens
	variables []types.Variable
	clauses   []il.Clause
}

// A local is the number of one of the stub's.
type local int64

func newStubWriter(u *types.Universe) *stubWriter {
	return &stubWriter{types: u, tokens: types.NewTokens()}
}

func (w *stubWriter) newLocal(variable types.Variable) local {
	w.variables = append(w.variables, variable)
	return local(len(w.variables) - 1)
}

// keep pops a value into a new local.
func (w *stubWriter) keep(class *types.Type) local {
	l := w.newLocal(types.Variable{Type: class})
	w.store(l)
	return l
}

func (w *stubWriter) load(l local)                { w.il.EmitInt(il.Ldloc, int64(l)) }
func (w *stubWriter) store(l local)               { w.il.EmitInt(il.Stloc, int64(l)) }
func (w *stubWriter) call(m *types.Method)        { w.il.EmitToken(il.Call, w.tokens.Add(m)) }
func (w *stubWriter) callCore(id contract.Method) { w.call(w.types.CoreMethod(id)) }

func (w *stubWriter) loadAddress(address mem.Addr) {
	w.il.EmitInt(il.LdcI8, int64(address))
	w.il.Emit(il.ConvI)
}

func (w *stubWriter) loadPinned(l local) {
	w.load(l)
	w.il.Emit(il.ConvU)
}

// pinAll pins the arguments that are passed in place, and returns their locals by the index of the argument.
func (w *stubWriter) pinAll(p *plan) map[int]local {
	pins := map[int]local{}
	for i, each := range p.params {
		if each.isPinned {
			pins[i] = w.pin(int64(i), each.managed)
		}
	}
	return pins
}

// pin stores the address of an argument's data in a local, which is null if the argument is.
func (w *stubWriter) pin(arg int64, managed *types.Type) local {
	data := contract.RuntimeHelpersGetRawData
	switch {
	case managed.Kind() == types.ByRef:
		pinned := w.newLocal(types.Variable{Type: managed, Pinned: true})
		w.il.EmitInt(il.Ldarg, arg)
		w.store(pinned)
		return pinned
	case managed.IsArray():
		data = contract.MemoryMarshalGetArrayDataReference
	case managed == w.types.Core.String:
		data = contract.StringGetPinnableReference
	}
	pinned := w.newLocal(types.Variable{Type: w.types.CoreMethod(data).Signature().Return, Pinned: true})
	w.loadAddress(0)
	w.store(pinned)
	isNull := w.il.NewLabel()
	w.il.EmitInt(il.Ldarg, arg)
	w.il.EmitBranch(il.Brfalse, isNull)
	w.il.EmitInt(il.Ldarg, arg)
	w.callCore(data)
	w.store(pinned)
	w.il.Mark(isNull)
	return pinned
}

// finish returns what is on the stack.
func (w *stubWriter) finish() *types.Body {
	w.il.Emit(il.Ret)
	body, err := w.il.Body()
	if err != nil {
		panic(&vm.InternalError{Reason: "a stub is wrong: " + err.Error()})
	}
	body.Clauses = w.clauses
	body.InitLocals = false // That would clear each buffer on the stack too.
	return &types.Body{Body: body, Variables: w.variables, Scope: w.tokens}
}
