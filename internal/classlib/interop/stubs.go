package interop

import (
	"slices"
	"sync/atomic"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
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

// stubBody pins what is passed in place, and calls a Go function that does the rest.
func (m *Marshaller) stubBody(t *vm.Thread, p *plan, pointer mem.Addr) *types.Body {
	var b il.Builder
	var pins []types.Variable
	tokens := types.NewTokens()
	passed := slices.Clone(p.Params)
	for i, each := range p.params {
		if each.isPinned {
			pins = append(pins, types.Variable{Type: pin(t, &b, tokens, i, each.managed, len(pins)), Pinned: true})
			passed[i] = t.Types.Core.UInt8.Pointer()
		}
	}
	local := 0
	for i, each := range p.params {
		if !each.isPinned {
			b.EmitInt(il.Ldarg, int64(i))
			continue
		}
		b.EmitInt(il.Ldloc, int64(local))
		b.Emit(il.ConvU)
		local++
	}
	native := p.home.NewDynamicMethod("NativeCall", &types.Signature{Return: p.Return, Params: passed}, nil)
	t.Runtime.Natives.Set(native, m.outbound(p, m.calleeAt(pointer, p)))
	b.EmitToken(il.Call, tokens.Add(native))
	b.Emit(il.Ret)
	body, err := b.Body()
	if err != nil {
		panic(&vm.InternalError{Reason: "a stub is wrong: " + err.Error()})
	}
	return &types.Body{Body: body, Variables: pins, Scope: tokens}
}

// pin stores the address of an argument's data in a local, which stays null if the argument is. It returns the local's type.
func pin(t *vm.Thread, b *il.Builder, tokens *types.Tokens, arg int, managed *types.Type, local int) *types.Type {
	var data *types.Method
	switch {
	case managed.Kind() == types.ByRef:
		b.EmitInt(il.Ldarg, int64(arg))
		b.EmitInt(il.Stloc, int64(local))
		return managed
	case managed.IsArray():
		data = t.Types.CoreMethod(contract.MemoryMarshalGetArrayDataReference)
	case managed == t.Types.Core.String:
		data = t.Types.CoreMethod(contract.StringGetPinnableReference)
	default:
		data = t.Types.CoreMethod(contract.RuntimeHelpersGetRawData)
	}
	isNull := b.NewLabel()
	b.EmitInt(il.Ldarg, int64(arg))
	b.EmitBranch(il.Brfalse, isNull)
	b.EmitInt(il.Ldarg, int64(arg))
	b.EmitToken(il.Call, tokens.Add(data))
	b.EmitInt(il.Stloc, int64(local))
	b.Mark(isNull)
	return data.Signature().Return
}

// A siteKey is a delegate type or a function pointer type, and the assembly whose rules hold for it.
type siteKey struct {
	home   *types.Assembly
	callee *types.Type
}

// A site calls native function pointers that are known only when the program runs.
type site struct {
	declaration
	// linker is the method that gives the address to call for a pointer.
	linker  *types.Method
	planned atomic.Pointer[plan]
	last    atomic.Pointer[link]
	links   map[mem.Addr]*link
}

type link struct{ pointer, address mem.Addr }

// Linker returns a method that takes a native function pointer, and gives the address that IL can call with a signature.
func (m *Marshaller) Linker(rt *vm.Runtime, home *types.Assembly, signature *types.Signature) *types.Method {
	return remember(m, m.sites, siteKey{home, rt.Types.FunctionPointer(signature)}, func() *site {
		s := &site{declaration: declaration{Signature: signature, home: home}, links: map[mem.Addr]*link{}}
		address := rt.Types.Core.IntPtr
		s.linker = home.NewDynamicMethod("Link", &types.Signature{Return: address, Params: []*types.Type{address}}, nil)
		rt.Natives.Set(s.linker, func(t *vm.Thread, frame mem.Addr) { frame.StoreAddr(m.link(t, s, frame.LoadAddr())) })
		return s
	}).linker
}

func (m *Marshaller) link(t *vm.Thread, s *site, pointer mem.Addr) mem.Addr {
	if last := s.last.Load(); last != nil && last.pointer == pointer {
		return last.address
	}
	if s.planned.Load() == nil {
		s.planned.Store(s.plan())
	}
	l := remember(m, s.links, pointer, func() *link {
		p := s.planned.Load()
		if p.isPlain() && read(m, m.functions, pointer) == nil && !passesOtherStructures(p, t.Runtime.MethodAt(pointer)) {
			return &link{pointer, pointer}
		}
		stub := s.home.NewDynamicMethod("Stub", &types.Signature{Return: s.Return, Params: s.Params}, nil)
		stub.SetBody(m.stubBody(t, p, pointer))
		address := t.Runtime.Engine.FunctionPointer(stub)
		remember(m, m.called, address, func() mem.Addr { return pointer })
		return &link{pointer, address}
	})
	s.last.Store(l)
	return l.address
}

// passesOtherStructures reports whether a call and its target, which may be nil, agree in all but the types of structures.
// Only frames make those alike: managed code passes a structure in a way that depends on its fields.
func passesOtherStructures(p *plan, target *types.Method) bool {
	if target == nil {
		return false
	}
	ours := append([]*types.Type{p.Return}, p.Params...)
	theirs := append([]*types.Type{target.Signature().Return}, target.Signature().Params...)
	return !slices.Equal(ours, theirs) && slices.EqualFunc(ours, theirs, func(a, b *types.Type) bool {
		isStructure := func(t *types.Type) bool { return t.Underlying().Kind() == types.ValueType }
		return a == b || (isStructure(a) || isStructure(b)) && mem.AlignUp(a.Size(), mem.WordSize) == mem.AlignUp(b.Size(), mem.WordSize)
	})
}

// callsNative is the invocation count by which CoreLib knows a delegate for a native function pointer.
const callsNative = -1

// DelegateFor returns a delegate that calls a function pointer.
func (m *Marshaller) DelegateFor(t *vm.Thread, pointer mem.Addr, class *types.Type) vm.Object {
	if delegate := m.DelegateAt(t, pointer); delegate != 0 {
		return delegate
	}
	return m.newDelegate(t, pointer, class)
}

func (m *Marshaller) newDelegate(t *vm.Thread, pointer mem.Addr, class *types.Type) vm.Object {
	s := remember(m, m.sites, siteKey{class.Assembly(), class}, func() *site {
		return &site{declaration: delegateDeclaration(class), links: map[mem.Addr]*link{}}
	})
	address := m.link(t, s, pointer)
	delegate := t.Objects.New(class)
	vm.OpenDelegate(t, delegate, address)
	mem.Store(delegate.At(abi.DelegateInvocationCount), callsNative)
	return delegate
}
