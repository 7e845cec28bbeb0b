package corelib

import (
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/format/il"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

func dynamicMethodFunctions() table {
	return table{
		"ModuleHandle_GetDynamicMethod":    binding.Proc6(call.newDynamicMethod),
		"RuntimeMethodHandle::GetResolver": binding.Func1(func(c call, m vm.MethodHandle) vm.Object { return c.resolverOf(c.Thread.Handles.MethodFor(m)) }),
	}
}

// newDynamicMethod gives the method a lifetime of its own. The DynamicMethod holds that through its handle, and is held
// by it through its resolver, so all of it goes in one collection and the resolver's finalizer has nothing left to do.
func (c call) newDynamicMethod(module assemblyRef, name utf8Text, sig bytesPtr, size int32, resolverSlot, result slot) {
	a := c.assemblyOf(module)
	resolver := c.get(resolverSlot)
	lifetime := vm.NewLifetime(c.Thread, a.Context())
	blob := c.Thread.Runtime.LoaderHeap.AllocIn(lifetime, int(size)).Bytes(int(size))
	copy(blob, sig.Slice(size))
	m := a.NewDynamicMethodIn(lifetime, name.String(), a.ParseSignature(blob, c.byHandle()), blob)
	c.Thread.Runtime.LoaderHeap.DependOnTypes(lifetime, m.Signature().Return)
	c.Thread.Runtime.LoaderHeap.DependOnTypes(lifetime, m.Signature().Params...)
	handle := c.Thread.Runtime.LoaderHeap.FreeWith(lifetime, c.Thread.Objects.NewHandle(gc.DependentHandle, c.Thread.Runtime.Statics.KeepAlive(lifetime)))
	handle.SetDependent(resolver.Addr())
	gc.Header(resolver.Addr()).Or(uint32(abi.HeaderNoFinalize))
	c.set(result, c.Thread.Objects.MethodObject(m))
	c.mu.Lock()
	defer c.mu.Unlock()
	c.resolvers[m] = handle
}

// byHandle is the generic context of a dynamic method's signatures.
func (c call) byHandle() types.Generics {
	return types.Generics{Handles: func(handle uint64) *types.Type { return c.Thread.Handles.TypeFor(vm.TypeHandle(handle)) }}
}

func (c call) resolverOf(m *types.Method) vm.Object {
	c.mu.Lock()
	defer c.mu.Unlock()
	if handle := c.resolvers[m]; handle != 0 {
		return c.Thread.Objects.Pin(vm.Object(handle.Dependent()))
	}
	return 0
}

// isStub reports whether a method is one that the runtime made for itself, for which reflection has no object.
func (c call) isStub(m *types.Method) bool { return m.IsDynamic() && c.resolverOf(m) == 0 }

// WriteBody implements [vm.Host].
func (l *Library) WriteBody(t *vm.Thread, m *types.Method) {
	c := call{t, l}
	scope := t.Scope()
	switch {
	case m.IsDynamic():
		body := resolver{c, c.resolverOf(m), m.Assembly(), types.NewTokens()}.body()
		for _, variable := range body.Variables {
			c.Thread.Runtime.LoaderHeap.DependOnTypes(m.Context(), variable.Type)
		}
		m.SetBody(body)
	case IsAccessor(m):
		m.SetBody(c.accessorBody(m))
	case m.Flags().Has(metadata.MethodPInvoke):
		m.SetBody(c.Marshaller.ImportBody(t, m, func() mem.Addr { return c.findImport(m) }))
	}
	t.Release(scope)
}

// A resolver asks a managed Resolver for all that a dynamic method's IL means, so that compiling it needs no managed code.
type resolver struct {
	call
	object   vm.Object
	assembly *types.Assembly
	tokens   *types.Tokens
}

func (r resolver) ask(question contract.Method, args ...mem.Addr) vm.Object {
	return vm.Object(r.Thread.CallVirtual(r.Thread.Types.CoreMethod(question), r.object, args...))
}

func (r resolver) body() *types.Body {
	numbers := r.Thread.Stack.Scratch(3 * 4)
	code := r.ask(contract.ResolverGetCodeInfo, numbers, numbers+4, numbers+8)
	maxStack := mem.Load[int32](numbers)
	initLocals := mem.Load[flag](numbers + 4)
	clauseCount := mem.Load[int32](numbers + 8)
	body := &types.Body{Scope: r.tokens, Body: il.Body{Code: slices.Clone(vm.Elements[byte](code)), MaxStack: int(maxStack), InitLocals: initLocals != 0}}
	if locals := vm.Elements[byte](r.ask(contract.ResolverGetLocalsSignature)); len(locals) > 0 {
		body.Variables = r.assembly.Variables(locals, r.byHandle())
	}
	body.Clauses = r.clauses(int(clauseCount))
	for _, clause := range body.Clauses {
		if clause.Kind == il.ClauseCatch {
			r.resolve(il.OperandType, clause.Class)
		}
	}
	// The importer reports whatever is wrong with the code.
	for in, err := il.Decode(body.Code, 0); err == nil; in, err = il.Decode(body.Code, in.Next) {
		if in.Op.Operand().IsToken() {
			r.resolve(in.Op.Operand(), in.Token())
		}
	}
	return body
}

func (r resolver) clauses(count int) (all []il.Clause) {
	if raw := vm.Elements[byte](r.ask(contract.ResolverGetRawEHInfo)); len(raw) > 0 {
		all, err := il.ParseClauses(raw)
		if err != nil {
			panic(vm.Fail(contract.InvalidProgramException))
		}
		return all
	}
	info := mem.Ptr[[6]uint32](r.Thread.Stack.Scratch(6 * 4))
	for i := range count {
		r.ask(contract.ResolverGetEHInfo, mem.Addr(i), mem.Addr(info))
		n := info.Get()
		all = append(all, il.NewClause(il.ClauseKind(n[0]), n[1], n[2], n[3], n[4], n[5]))
	}
	return all
}

func (r resolver) resolve(kind il.OperandKind, t token) {
	switch kind {
	case il.OperandString:
		if text := r.ask(contract.ResolverGetStringLiteral, mem.Addr(t)); text != 0 {
			r.tokens.Literals[t] = types.Literal(text.At(abi.StringCharsOffset).Bytes(2 * text.Len()))
		}
	case il.OperandSignature:
		if blob := r.ask(contract.ResolverResolveSignature, mem.Addr(t), 0); blob != 0 {
			r.tokens.Signatures[t] = r.assembly.ParseSignature(vm.Elements[byte](blob), r.byHandle())
		}
	default:
		r.tokens.Members[t] = r.member(t)
	}
}

func (r resolver) member(t token) types.Member {
	handles := r.Thread.Stack.Scratch(3 * mem.WordSize)
	r.ask(contract.ResolverResolveToken, mem.Addr(t), handles, handles+8, handles+16)
	class := r.Thread.Handles.TypeFor(mem.Load[vm.TypeHandle](handles))
	method := mem.Load[vm.MethodHandle](handles + 8)
	field := mem.Load[vm.FieldHandle](handles + 16)
	switch {
	case method != 0:
		return asMemberOf(r.Thread.Handles.MethodFor(method), class)
	case field != 0:
		return r.Thread.Handles.FieldFor(field)
	case class == nil:
		panic(vm.Fail(contract.InvalidProgramException))
	}
	return class
}
