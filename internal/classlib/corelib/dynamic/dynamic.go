// Package dynamic makes the methods behind DynamicMethod. resolver.go gets their IL from managed code.
package dynamic

import (
	"maps"
	"sync"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/corelib/qcall"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/types"
)

// Methods knows the managed Resolver of each dynamic method that a program has made. The zero value is ready.
type Methods struct {
	mu        sync.Mutex
	resolvers map[*types.Method]gc.Handle
}

func (d *Methods) add(m *types.Method, resolver gc.Handle) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.resolvers == nil {
		d.resolvers = map[*types.Method]gc.Handle{}
	}
	d.resolvers[m] = resolver
}

func (d *Methods) resolverOf(t *vm.Thread, m *types.Method) vm.Object {
	d.mu.Lock()
	defer d.mu.Unlock()
	if handle := d.resolvers[m]; handle != 0 {
		return t.Objects.Pin(vm.Object(handle.Dependent()))
	}
	return 0
}

// IsStub reports whether a method is one that the runtime made for itself, for which reflection has no object.
func (d *Methods) IsStub(t *vm.Thread, m *types.Method) bool {
	return m.IsDynamic() && d.resolverOf(t, m) == 0
}

// Body returns the IL of a dynamic method, with all its tokens resolved.
func (d *Methods) Body(t *vm.Thread, m *types.Method) *types.Body {
	tokens := types.NewTokens()
	body := resolver{t, d.resolverOf(t, m), m.Assembly(), tokens}.body()
	t.Runtime.LoaderHeap.ChargeWith(m.Context(), goHeapCost(body, tokens))
	for _, variable := range body.Variables {
		t.Runtime.LoaderHeap.DependOnTypes(m.Context(), variable.Type)
	}
	return body
}

// goHeapCost is about how much of Go's heap a body takes.
func goHeapCost(body *types.Body, tokens *types.Tokens) mem.Size {
	const entryCost = 48
	entries := len(body.Variables) + len(body.Clauses) + len(tokens.Members) + len(tokens.Signatures) + len(tokens.Literals)
	cost := mem.Len(body.Code) + mem.Size(entries*entryCost)
	for _, text := range tokens.Literals {
		cost += mem.Len(text)
	}
	return cost
}

// Forget drops the methods of the contexts that have ended.
func (d *Methods) Forget() {
	d.mu.Lock()
	defer d.mu.Unlock()
	maps.DeleteFunc(d.resolvers, func(m *types.Method, _ gc.Handle) bool { return m.Context().HasEnded() })
}

// A call is what each function is given.
type call struct {
	thread  *vm.Thread
	objects *vm.Objects
	handles *vm.Handles
	methods *Methods
}

func (d *Methods) on(t *vm.Thread) call { return call{t, &t.Objects, t.Handles, d} }

type table = binding.Table[call]

var functions = binding.Lazy[call]{Tables: []func() table{dynamicMethodFunctions}}

// Functions returns those that CoreLib calls.
func (d *Methods) Functions() binding.Set { return functions.With(d.on) }

func dynamicMethodFunctions() table {
	return table{
		"ModuleHandle_GetDynamicMethod": binding.Proc6(call.newDynamicMethod),
		"RuntimeMethodHandle::GetResolver": binding.Func1(func(c call, m vm.MethodHandle) vm.Object {
			return c.methods.resolverOf(c.thread, c.handles.MethodFor(m))
		}),
	}
}

// newDynamicMethod gives the method a lifetime of its own. The DynamicMethod holds that through its handle, and is held
// by it through its resolver, so all of it goes in one collection and the resolver's finalizer has nothing left to do.
func (c call) newDynamicMethod(module qcall.Assembly, name qcall.UTF8, sig mem.Ptr[byte], size int32, resolverSlot, result qcall.Slot) {
	a := module.Resolve(c.thread.Types)
	resolver := resolverSlot.Get(c.objects)
	lifetime := vm.NewLifetime(c.thread, a.Context())
	blob := c.thread.Runtime.LoaderHeap.AllocIn(lifetime, mem.Size(size)).Bytes(mem.Size(size))
	copy(blob, sig.Slice(size))
	m := a.NewDynamicMethodIn(lifetime, name.String(), a.ParseSignature(blob, byHandle(c.handles)), blob)
	c.thread.Runtime.LoaderHeap.DependOnTypes(lifetime, m.Signature().Return)
	c.thread.Runtime.LoaderHeap.DependOnTypes(lifetime, m.Signature().Params...)
	keepAlive := c.thread.Runtime.Statics.KeepAlive(lifetime)
	handle := c.thread.Runtime.LoaderHeap.FreeWith(lifetime, c.objects.NewHandle(gc.DependentHandle, keepAlive))
	c.thread.Runtime.Heap.Handles.SetDependent(handle, resolver.Addr())
	gc.Header(resolver.Addr()).Or(uint32(abi.HeaderNoFinalize))
	result.Set(c.objects, c.objects.MethodObject(m))
	c.methods.add(m, handle)
}

// byHandle is the generic context of a dynamic method's signatures, which name types by their handles.
func byHandle(handles *vm.Handles) types.Generics {
	return types.Generics{Handles: func(handle uint64) *types.Type { return handles.TypeFor(vm.TypeHandle(handle)) }}
}
