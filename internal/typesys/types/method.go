package types

import (
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/vitro/vitro/internal/format/metadata"
)

// A methodDef is what all instantiations of a method share. A large program has tens of thousands, so the name and the signature
// stay in the metadata. They were checked when the row was first read.
type methodDef struct {
	owner *typeDef // nil for an array's method
	made  *madeMethod
	index int32
	token metadata.Token
	rva   metadata.RVA
	flags metadata.MethodFlags
	impl  metadata.ImplFlags
}

// A madeMethod describes a method that is in no metadata.
type madeMethod struct {
	assembly  *Assembly
	name      string
	blob      []byte
	signature *Signature
}

func (m *methodDef) assembly() *Assembly {
	if m.made != nil {
		return m.made.assembly
	}
	return m.owner.assembly
}

func (m *methodDef) name() string {
	if m.made != nil {
		return m.made.name
	}
	return m.owner.assembly.module.MethodName(m.token)
}

func (m *methodDef) blob() []byte {
	if m.made != nil {
		return m.made.blob
	}
	return m.owner.assembly.module.Signature(m.token)
}

// on returns m as a member of an instantiation of its owner.
func (m *methodDef) on(owner *Type) *Method { return owner.method(int(m.index)) }

func (m *methodDef) isVirtual() bool  { return m.flags.Has(metadata.MethodVirtual) }
func (m *methodDef) isStatic() bool   { return m.flags.Has(metadata.MethodStatic) }
func (m *methodDef) isAbstract() bool { return m.flags.Has(metadata.MethodAbstract) }
func (m *methodDef) isFinal() bool    { return m.flags.Has(metadata.MethodFinal) }
func (m *methodDef) isNewSlot() bool  { return m.flags.Has(metadata.MethodNewSlot) }
func (m *methodDef) isPublic() bool   { return m.flags.Access() == metadata.AccessPublic }

func (m *methodDef) preservesBaseOverrides() bool {
	return m.assembly().hasAttribute(m.token, "System.Runtime.CompilerServices", "PreserveBaseOverridesAttribute")
}

// mayOverride lets a strict method be overridden only where it can be seen.
func (m *methodDef) mayOverride(inherited *methodDef) bool {
	return !inherited.flags.Has(metadata.MethodStrict) || inherited.flags.Access() > metadata.AccessPrivate
}

func (m *methodDef) isGeneric() bool {
	blob := m.blob()
	return len(blob) > 0 && metadata.CallingConvention(blob[0]).Has(metadata.ConventionGeneric)
}

func (m *methodDef) paramCount() int {
	if m.made != nil {
		return len(m.made.signature.Params)
	}
	r := metadata.NewBlobReader(m.blob())
	return r.MethodHeader().Params
}

func (m *methodDef) params() []*Type {
	if !m.isGeneric() {
		return nil
	}
	return m.assembly().genericParams(m.token, MethodParam)
}

// A Method is a method of one particular type, with its own type arguments if it takes any.
type Method struct {
	def   *methodDef
	owner *Type
	extra *methodExtra // nil unless it is generic or dynamic
	id    MethodID
	index int32 // that of def, which a search need then not read

	signature atomic.Pointer[Signature]
	body      atomic.Pointer[Body] // of a dynamic method
}

// A methodExtra holds what most methods take from their owner, or lack.
type methodExtra struct {
	args    []*Type
	context *Context
}

// ID returns m's number in its universe.
func (m *Method) ID() MethodID { return m.id }

// Name returns m's simple name.
func (m *Method) Name() string { return m.def.name() }

// Owner returns the type that declares m.
func (m *Method) Owner() *Type { return m.owner }

// Index returns m's position among the methods of its owner.
func (m *Method) Index() int { return int(m.index) }

// Assembly returns the assembly that m's tokens belong to.
func (m *Method) Assembly() *Assembly { return m.def.assembly() }

// Context returns the shortest-lived load context among m's parts.
func (m *Method) Context() *Context {
	if m.extra != nil {
		return m.extra.context
	}
	return m.owner.context
}

// Token returns m's MethodDef, which is nil for a method that is in no metadata.
func (m *Method) Token() metadata.Token { return m.def.token }

// Flags returns m's attributes.
func (m *Method) Flags() metadata.MethodFlags { return m.def.flags }

// ImplFlags says how m is implemented.
func (m *Method) ImplFlags() metadata.ImplFlags { return m.def.impl }

// SignatureBlob returns m's signature as metadata spells it.
func (m *Method) SignatureBlob() []byte { return m.def.blob() }

// Args returns m's own type arguments, which for a generic definition are its parameters.
func (m *Method) Args() []*Type {
	if m.extra != nil {
		return m.extra.args
	}
	return nil
}

// Generics returns the generic context of m's signature and body.
func (m *Method) Generics() Generics { return Generics{Type: m.owner.args, Method: m.Args()} }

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
func (m *Method) IsConstructor() bool { return m.def.name() == ".ctor" }

// IsGeneric reports whether m has type parameters of its own.
func (m *Method) IsGeneric() bool { return len(m.Args()) > 0 }

// IsGenericDefinition reports whether m is a generic method over its own parameters.
func (m *Method) IsGenericDefinition() bool { return m.IsGeneric() && m == m.Definition() }

// IsOpen reports whether m or its owner holds a generic parameter.
func (m *Method) IsOpen() bool { return m.owner.open || slices.ContainsFunc(m.Args(), (*Type).IsOpen) }

// IsDynamic reports whether m was made by [Assembly.NewDynamicMethod].
func (m *Method) IsDynamic() bool { return m.def.index < 0 }

// HasAttribute reports whether m's definition carries a custom attribute of that name.
func (m *Method) HasAttribute(namespace, name string) bool {
	return !m.def.token.IsNil() && m.def.assembly().hasAttribute(m.def.token, namespace, name)
}

// Definition returns m without its own type arguments.
func (m *Method) Definition() *Method {
	if !m.IsGeneric() {
		return m
	}
	return m.def.on(m.owner)
}

// Typical returns m without any type arguments, its own or its owner's.
func (m *Method) Typical() *Method {
	if m.IsDynamic() {
		return m
	}
	return m.def.on(m.owner.Definition())
}

// On returns m's definition as a member of another instantiation of its owner.
func (m *Method) On(owner *Type) *Method {
	if m.IsDynamic() {
		return m
	}
	return m.def.on(owner)
}

// Instantiate returns m's definition with the given type arguments. It does not check their constraints.
func (m *Method) Instantiate(args ...*Type) *Method {
	m = m.Definition()
	if slices.Equal(args, m.Args()) {
		return m
	}
	if len(args) != len(m.Args()) {
		panic(m.def.assembly().malformed("method '%s' takes %d type arguments and was given %d", m.def.name(), len(m.Args()), len(args)))
	}
	u := m.owner.Universe()
	hash := m.hashWith(args)
	isWanted := func(other *Method) bool {
		return other.def == m.def && other.owner == m.owner && slices.Equal(other.extra.args, args)
	}
	if instance := u.instances.find(hash, isWanted); instance != nil {
		return instance
	}
	checkArgumentKinds(args)
	extra := &methodExtra{args: slices.Clone(args), context: m.Context()}
	for _, arg := range args {
		extra.context = extra.context.shorterLived(arg.context)
	}
	instance := &Method{def: m.def, owner: m.owner, index: m.index, extra: extra}
	return u.instances.intern(u, isWanted, instance, (*uint32)(&instance.id))
}

// hashWith returns the hash of m's definition with some type arguments.
func (m *Method) hashWith(args []*Type) uint32 { return hashOf(memberHash(m.owner, m.index), args...) }

// Signature returns the types that m takes and returns.
func (m *Method) Signature() *Signature {
	if m.def.made != nil {
		return m.def.made.signature
	}
	if s := m.signature.Load(); s != nil {
		return s
	}
	return publish(&m.signature, m.Assembly().ParseSignature(m.def.blob(), m.Generics()))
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
	module := m.def.assembly().module
	row, ok := module.ImplMapOf(m.def.token)
	if !ok {
		return Import{}, false
	}
	return Import{module.ModuleRef(row.Scope), row.ImportName, row.Flags}, true
}

// makeArrayMethods returns the methods that the runtime gives every array type.
func (t *Type) makeArrayMethods() (all []*methodDef) {
	core := &t.Universe().Core
	add := func(name string, result *Type, indices int, more ...*Type) {
		flags := metadata.MethodFlags(metadata.AccessPublic)
		if name == ".ctor" {
			flags |= metadata.MethodRuntimeSpecialName
		}
		params := append(slices.Repeat([]*Type{core.Int32}, indices), more...)
		signature := &Signature{Convention: metadata.ConventionHasThis, Return: result, Params: params}
		made := &madeMethod{assembly: t.Assembly(), name: name, signature: signature}
		all = append(all, &methodDef{made: made, index: int32(len(all)), flags: flags, token: metadata.TableMethodDef.Token(0)})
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
	def := &methodDef{
		owner: owner.def,
		made:  &madeMethod{assembly: a, name: name, blob: blob, signature: sig},
		index: -1,
		token: metadata.TableMethodDef.Token(0),
		flags: metadata.MethodStatic | metadata.MethodFlags(metadata.AccessPublic),
	}
	m := &Method{def: def, owner: owner, index: def.index, extra: &methodExtra{context: c}}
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
