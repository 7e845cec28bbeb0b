package interop

import (
	"maps"
	"slices"
	"sync/atomic"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/types"
)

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

// A link has the address that IL calls in place of a function pointer.
type link struct {
	pointer, address mem.Addr
	// target is the managed method behind the pointer, or nil.
	target   *types.Method
	leadsToC bool
}

// forget drops the links to methods that were unloaded, whose pointers may come to be others'.
func (s *site) forget() {
	s.last.Store(nil)
	maps.DeleteFunc(s.links, func(_ mem.Addr, l *link) bool { return l.target != nil && l.target.Context().HasEnded() })
}

// Linker returns a method that takes a native function pointer, and gives the address that IL can call with a signature.
func (m *Marshaller) Linker(rt *vm.Runtime, home *types.Assembly, signature *types.Signature) *types.Method {
	return remember(m, m.sites, siteKey{home, rt.Types.FunctionPointer(signature)}, func() *site {
		s := &site{declaration: declaration{Signature: signature, home: home}, links: map[mem.Addr]*link{}}
		address := rt.Types.Core.IntPtr
		s.linker = home.NewDynamicMethod("Link", &types.Signature{Return: address, Params: []*types.Type{address}}, nil)
		rt.Natives.Set(s.linker, func(t *vm.Thread, frame mem.Addr) {
			l := m.link(t, s, frame.LoadAddr())
			if l.leadsToC {
				t.C.Bind() // From now on the thread's calls need no link, unless they convert something.
			}
			frame.StoreAddr(l.address)
		})
		return s
	}).linker
}

func (m *Marshaller) link(t *vm.Thread, s *site, pointer mem.Addr) *link {
	if last := s.last.Load(); last != nil && last.pointer == pointer {
		return last
	}
	if s.planned.Load() == nil {
		s.planned.Store(s.plan())
	}
	l := remember(m, s.links, pointer, func() *link { return m.newLink(t, s.planned.Load(), pointer) })
	s.last.Store(l)
	return l
}

func (m *Marshaller) newLink(t *vm.Thread, p *plan, pointer mem.Addr) *link {
	rt := t.Runtime
	l := &link{pointer: pointer, target: rt.MethodAt(pointer), leadsToC: leadsToC(rt, pointer)}
	callee := l.target
	if callee == nil || !p.isPlain() || passesOtherStructures(p, callee) {
		callee = p.home.NewDynamicMethod("Stub", &types.Signature{Return: p.Return, Params: p.Params}, nil)
		callee.SetBody(m.stubBody(t, p, pointer))
	}
	l.address = rt.Engine.FunctionPointer(callee)
	remember(m, m.called, l.address, func() mem.Addr { return pointer })
	return l
}

// passesOtherStructures reports whether a call and its target agree in all but the types of structures.
// Only frames make those alike: managed code passes a structure in a way that depends on its fields.
func passesOtherStructures(p *plan, target *types.Method) bool {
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
	address := m.link(t, s, pointer).address
	delegate := t.Objects.New(class)
	vm.OpenDelegate(t, delegate, address)
	mem.Store(delegate.At(abi.DelegateInvocationCount), callsNative)
	return delegate
}
