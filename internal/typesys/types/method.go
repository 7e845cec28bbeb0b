package types

import (
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/vitro/vitro/internal/format/metadata"
)

// A methodDef is what all instantiations of a method share.
type methodDef struct {
	assembly *Assembly
	owner    *typeDef // nil for an array's method
	index    int
	token    metadata.Token
	name     string
	flags    metadata.MethodFlags
	impl     metadata.ImplFlags
	rva      metadata.RVA
	blob     []byte

	parsed    lazy[*metadata.MethodSig]
	paramList lazy[[]*Type]
	made      *Signature // of a method that is in no metadata
}

func (m *methodDef) isVirtual() bool  { return m.flags.Has(metadata.MethodVirtual) }
func (m *methodDef) isStatic() bool   { return m.flags.Has(metadata.MethodStatic) }
func (m *methodDef) isAbstract() bool { return m.flags.Has(metadata.MethodAbstract) }
func (m *methodDef) isFinal() bool    { return m.flags.Has(metadata.MethodFinal) }
func (m *methodDef) isNewSlot() bool  { return m.flags.Has(metadata.MethodNewSlot) }
func (m *methodDef) isPublic() bool   { return m.flags.Access() == metadata.AccessPublic }

func (m *methodDef) preservesBaseOverrides() bool {
	return m.assembly.hasAttribute(m.token, "System.Runtime.CompilerServices", "PreserveBaseOverridesAttribute")
}

// mayOverride lets a strict method be overridden only where it can be seen.
func (m *methodDef) mayOverride(inherited *methodDef) bool {
	return !inherited.flags.Has(metadata.MethodStrict) || inherited.flags.Access() > metadata.AccessPrivate
}

func (m *methodDef) sig() *metadata.MethodSig {
	return m.parsed.get(func() *metadata.MethodSig {
		sig := must(metadata.ParseMethodSig(m.blob))
		return &sig
	})
}

func (m *methodDef) isGeneric() bool {
	return len(m.blob) > 0 && metadata.CallingConvention(m.blob[0]).Has(metadata.ConventionGeneric)
}

func (m *methodDef) paramCount() int {
	if m.made != nil {
		return len(m.made.Params)
	}
	r := metadata.NewBlobReader(m.blob)
	if metadata.CallingConvention(r.Byte()).Has(metadata.ConventionGeneric) {
		r.Compressed()
	}
	return int(r.Compressed())
}

func (m *methodDef) params() []*Type {
	if !m.isGeneric() {
		return nil
	}
	return m.paramList.get(func() []*Type { return m.assembly.genericParams(m.token, MethodParam) })
}

// A Method is a method of one particular type, with its own type arguments if it takes any.
type Method struct {
	def     *methodDef
	owner   *Type
	args    []*Type
	context *Context
	id      MethodID

	signature atomic.Pointer[Signature]
	body      atomic.Pointer[Body] // of a dynamic method
}

// ID returns m's number in its universe.
func (m *Method) ID() MethodID { return m.id }

// Name returns m's simple name.
func (m *Method) Name() string { return m.def.name }

// Owner returns the type that declares m.
func (m *Method) Owner() *Type { return m.owner }

// Index returns m's position among the methods of its owner.
func (m *Method) Index() int { return m.def.index }

// Assembly returns the assembly that m's tokens belong to.
func (m *Method) Assembly() *Assembly { return m.def.assembly }

// Context returns the shortest-lived load context among m's parts.
func (m *Method) Context() *Context { return m.context }

// Token returns m's MethodDef, which is nil for a method that is in no metadata.
func (m *Method) Token() metadata.Token { return m.def.token }

// Flags returns m's attributes.
func (m *Method) Flags() metadata.MethodFlags { return m.def.flags }

// ImplFlags says how m is implemented.
func (m *Method) ImplFlags() metadata.ImplFlags { return m.def.impl }

// SignatureBlob returns m's signature as metadata spells it.
func (m *Method) SignatureBlob() []byte { return m.def.blob }

// Args returns m's own type arguments, which for a generic definition are its parameters.
func (m *Method) Args() []*Type { return m.args }

// Generics returns the generic context of m's signature and body.
func (m *Method) Generics() Generics { return Generics{Type: m.owner.args, Method: m.args} }

// IsStatic reports whether m takes no this.
func (m *Method) IsStatic() bool { return m.def.isStatic() }

// IsVirtual reports whether m has a slot.
func (m *Method) IsVirtual() bool { return m.def.isVirtual() }

// IsAbstract reports whether m has no body of its own.
func (m *Method) IsAbstract() bool { return m.def.isAbstract() }

// IsPublic reports whether any code may call m.
func (m *Method) IsPublic() bool { return m.def.isPublic() }

// IsOverridable reports whether a virtual call of m may run another method.
func (m *Method) IsOverridable() bool {
	return m.IsVirtual() && !m.def.isFinal() && !m.owner.IsSealed()
}

// IsConstructor reports whether m is an instance constructor.
func (m *Method) IsConstructor() bool { return m.def.name == ".ctor" }

// IsGeneric reports whether m has type parameters of its own.
func (m *Method) IsGeneric() bool { return len(m.args) > 0 }

// IsGenericDefinition reports whether m is a generic method over its own parameters.
func (m *Method) IsGenericDefinition() bool { return m.IsGeneric() && m == m.Definition() }

// IsOpen reports whether m or its owner holds a generic parameter.
func (m *Method) IsOpen() bool { return m.owner.open || slices.ContainsFunc(m.args, (*Type).IsOpen) }

// IsDynamic reports whether m was made by [Assembly.NewDynamicMethod].
func (m *Method) IsDynamic() bool { return m.def.index < 0 }

// HasAttribute reports whether m's definition carries a custom attribute of that name.
func (m *Method) HasAttribute(namespace, name string) bool {
	return !m.def.token.IsNil() && m.def.assembly.hasAttribute(m.def.token, namespace, name)
}

// Definition returns m without its own type arguments.
func (m *Method) Definition() *Method {
	if !m.IsGeneric() {
		return m
	}
	return m.owner.method(m.def.index)
}

// Typical returns m without any type arguments, its own or its owner's.
func (m *Method) Typical() *Method {
	if m.IsDynamic() {
		return m
	}
	return m.owner.Definition().method(m.def.index)
}

// On returns m's definition as a member of another instantiation of its owner.
func (m *Method) On(owner *Type) *Method {
	if m.IsDynamic() {
		return m
	}
	return owner.method(m.def.index)
}

// Instantiate returns m's definition with the given type arguments. It does not check their constraints.
func (m *Method) Instantiate(args ...*Type) *Method {
	m = m.Definition()
	if slices.Equal(args, m.args) {
		return m
	}
	if len(args) != len(m.args) {
		panic(m.def.assembly.malformed("method '%s' takes %d type arguments and was given %d", m.def.name, len(m.args), len(args)))
	}
	u := m.owner.u
	key := keyOf(MethodParam, uint32(m.id), args)
	u.mu.RLock()
	instance := u.instances[key]
	u.mu.RUnlock()
	if instance != nil {
		return instance
	}
	checkArgumentKinds(args)
	instance = &Method{def: m.def, owner: m.owner, args: slices.Clone(args), context: m.context}
	for _, arg := range args {
		instance.context = instance.context.shorterLived(arg.context)
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	if first := u.instances[key]; first != nil {
		return first
	}
	u.methods.add(instance, (*uint32)(&instance.id))
	u.instances[key] = instance
	return instance
}

// Signature returns the types that m takes and returns.
func (m *Method) Signature() *Signature {
	if m.def.made != nil {
		return m.def.made
	}
	if s := m.signature.Load(); s != nil {
		return s
	}
	return publish(&m.signature, m.def.assembly.Signature(m.def.sig(), m.Generics()))
}

// This returns the type of m's this, or nil if m is static.
func (m *Method) This() *Type {
	switch {
	case m.IsStatic():
		return nil
	case m.owner.IsValueType():
		return m.owner.ByRef()
	}
	return m.owner
}

// AllParams returns the types of m's parameters, this first.
func (m *Method) AllParams() []*Type {
	if m.IsStatic() {
		return m.Signature().Params
	}
	return append([]*Type{m.This()}, m.Signature().Params...)
}

// An Import is the native function behind a P/Invoke method.
type Import struct {
	Library, Entry string
	Flags          metadata.PInvokeFlags
}

// Import returns the native function behind m, if it has one.
func (m *Method) Import() (Import, bool) {
	if !m.def.flags.Has(metadata.MethodPInvoke) {
		return Import{}, false
	}
	module := m.def.assembly.module
	row, ok := module.ImplMapOf(m.def.token)
	if !ok {
		return Import{}, false
	}
	return Import{module.ModuleRef(row.Scope), row.ImportName, row.Flags}, true
}

// makeArrayMethods returns the methods that the runtime gives every array type.
func (t *Type) makeArrayMethods() (all []*methodDef) {
	core := &t.u.Core
	add := func(name string, result *Type, indices int, more ...*Type) {
		flags := metadata.MethodFlags(metadata.AccessPublic)
		if name == ".ctor" {
			flags |= metadata.MethodRuntimeSpecialName
		}
		params := append(slices.Repeat([]*Type{core.Int32}, indices), more...)
		all = append(all, &methodDef{assembly: t.Assembly(), index: len(all), name: name, flags: flags,
			token: metadata.TableMethodDef.Token(0),
			made:  &Signature{Convention: metadata.ConventionHasThis, Return: result, Params: params}})
	}
	add("Get", t.elem, t.Rank())
	add("Set", core.Void, t.Rank(), t.elem)
	add("Address", t.elem.ByRef(), t.Rank())
	add(".ctor", core.Void, t.Rank())
	if t.kind == Array {
		add(".ctor", core.Void, 2*t.Rank())
		return all
	}
	for depth, inner := 2, t.elem; inner.kind == Vector; depth, inner = depth+1, inner.elem {
		add(".ctor", core.Void, depth)
	}
	return all
}

// NewDynamicMethod returns a static method that is in no type's list. Its owner is the assembly's global type.
// The blob is the signature in metadata's form, or nil.
func (a *Assembly) NewDynamicMethod(name string, sig *Signature, blob []byte) *Method {
	return a.NewDynamicMethodIn(a.context, name, sig, blob)
}

// NewDynamicMethodIn is NewDynamicMethod for a method that may end before its assembly.
func (a *Assembly) NewDynamicMethodIn(c *Context, name string, sig *Signature, blob []byte) *Method {
	u := a.context.u
	owner := a.definition(metadata.GlobalType, 0)
	m := &Method{owner: owner, context: c, def: &methodDef{assembly: a, owner: owner.def, index: -1, name: name,
		token: metadata.TableMethodDef.Token(0), blob: blob, made: sig,
		flags: metadata.MethodStatic | metadata.MethodFlags(metadata.AccessPublic)}}
	return intern(u, &u.methods, new(atomic.Pointer[Method]), m, (*uint32)(&m.id))
}

func missingMember(kind ErrorKind, owner *Type, name, description string) *Error {
	noun := "Method"
	if kind == MissingField {
		noun = "Field"
	}
	return &Error{Kind: kind, TypeName: owner.String(), MemberName: name, Message: fmt.Sprintf("%s not found: '%s'.", noun, description)}
}

// must turns the error of a metadata function into a panic, as this package reports them.
func must[T any](v T, err error) T {
	if err != nil {
		panic(&Error{Kind: BadImage, Message: "Bad IL format: " + err.Error(), Cause: err})
	}
	return v
}
