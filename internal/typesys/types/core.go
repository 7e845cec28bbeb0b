package types

import (
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/typesys/contract"
)

// This file resolves the declarations of package contract. Each is looked up when it is first used, and once for each universe.
// If CoreLib lacks it, the functions panic with a [*contract.Error].

// Core holds the CoreLib types that the runtime itself knows.
type Core struct {
	Object, ValueType, Enum, String, Array                                            *Type
	Void, Boolean, Char, Int8, UInt8, Int16, UInt16, Int32, UInt32, Int64, UInt64     *Type
	Float32, Float64, IntPtr, UIntPtr, TypedReference                                 *Type
	Nullable, Span, ReadOnlySpan, SZArrayHelper                                       *Type
	Delegate, MulticastDelegate, Exception, Type, RuntimeType                         *Type
	RuntimeTypeHandle, RuntimeMethodHandle, RuntimeFieldHandle, RuntimeArgumentHandle *Type
}

func (u *Universe) findCore() {
	find := func(id contract.Type) *Type {
		t := u.CoreType(id)
		if t.kind == Void || t.kind.IsPrimitive() {
			u.primitives[t.kind] = t
		}
		return t
	}
	c := &u.Core
	c.Object = find(contract.Object)
	c.ValueType = find(contract.ValueType)
	c.Enum = find(contract.Enum)
	c.String = find(contract.String)
	c.Array = find(contract.Array)
	c.Void = find(contract.Void)
	c.Boolean = find(contract.Boolean)
	c.Char = find(contract.Char)
	c.Int8 = find(contract.SByte)
	c.UInt8 = find(contract.Byte)
	c.Int16 = find(contract.Int16)
	c.UInt16 = find(contract.UInt16)
	c.Int32 = find(contract.Int32)
	c.UInt32 = find(contract.UInt32)
	c.Int64 = find(contract.Int64)
	c.UInt64 = find(contract.UInt64)
	c.Float32 = find(contract.Single)
	c.Float64 = find(contract.Double)
	c.IntPtr = find(contract.IntPtr)
	c.UIntPtr = find(contract.UIntPtr)
	c.TypedReference = find(contract.TypedReference)
	c.Nullable = find(contract.Nullable)
	c.Span = find(contract.Span)
	c.ReadOnlySpan = find(contract.ReadOnlySpan)
	c.SZArrayHelper = find(contract.SZArrayHelper)
	c.Delegate = find(contract.Delegate)
	c.MulticastDelegate = find(contract.MulticastDelegate)
	c.Exception = find(contract.Exception)
	c.Type = find(contract.SystemType)
	c.RuntimeType = find(contract.RuntimeType)
	c.RuntimeTypeHandle = find(contract.RuntimeTypeHandle)
	c.RuntimeMethodHandle = find(contract.RuntimeMethodHandle)
	c.RuntimeFieldHandle = find(contract.RuntimeFieldHandle)
	c.RuntimeArgumentHandle = find(contract.RuntimeArgumentHandle)
}

// resolvedContract holds the declarations that have been looked up.
type resolvedContract struct {
	types   [contract.TypeCount]atomic.Pointer[Type]
	methods [contract.MethodCount]atomic.Pointer[Method]
	fields  [contract.FieldCount]atomic.Pointer[Field]
}

// CoreType returns a type of CoreLib.
func (u *Universe) CoreType(id contract.Type) *Type {
	if t := u.resolved.types[id].Load(); t != nil {
		return t
	}
	t := u.CoreLib.FindType(id.String())
	if t == nil {
		panic(u.Lacks("the type " + id.String()))
	}
	u.resolved.types[id].Store(t)
	return t
}

// CoreMethod returns a method of CoreLib. For one of a generic type, see [Type.CoreMethod].
func (u *Universe) CoreMethod(id contract.Method) *Method {
	if m := u.resolved.methods[id].Load(); m != nil {
		return m
	}
	declared := id.Declaration()
	owner := u.CoreType(declared.Owner)
	for _, def := range owner.methodDefsNamed(declared.Name) {
		if m := def.on(owner); declaredMethod(m) == declared.Signature {
			u.resolved.methods[id].Store(m)
			return m
		}
	}
	panic(u.Lacks("the method " + id.String()))
}

// CoreField returns a field of CoreLib. For one of a generic type, see [Type.CoreField].
func (u *Universe) CoreField(id contract.Field) *Field {
	if f := u.resolved.fields[id].Load(); f != nil {
		return f
	}
	declared := id.Declaration()
	owner := u.CoreType(declared.Owner)
	f := owner.FieldNamed(declared.Name)
	if f == nil || f.owner != owner || declaredMember(f.IsStatic(), f.Type()) != declared.Signature {
		panic(u.Lacks("the field " + id.String()))
	}
	u.resolved.fields[id].Store(f)
	return f
}

// CoreMethod returns a method of a generic type of CoreLib as a member of t, which must instantiate that type.
func (t *Type) CoreMethod(id contract.Method) *Method { return t.Universe().CoreMethod(id).On(t) }

// CoreField is CoreMethod for a field.
func (t *Type) CoreField(id contract.Field) *Field { return t.Universe().CoreField(id).On(t) }

// CoreOverload returns the method of a family that t, a type of CoreLib, declares with some parameters.
func (t *Type) CoreOverload(family contract.Family, params ...*Type) *Method {
	m := t.MethodTaking(string(family), params...)
	if m == nil {
		panic(t.Universe().Lacks(fmt.Sprintf("the method %s::%s(%s)", t, family, declaredTypes(params))))
	}
	return m
}

// Is reports whether t is, or instantiates, a top-level type of CoreLib. It compares names, and so loads nothing.
func (t *Type) Is(id contract.Type) bool {
	d := t.def
	declared := id.Declaration()
	return d != nil && d.name == declared.Name && d.namespace == declared.Namespace && d.assembly.IsCoreLib()
}

// Is reports whether m is, or instantiates, a method of CoreLib.
func (m *Method) Is(id contract.Method) bool {
	return m.owner != nil && m.owner.Is(id.Declaration().Owner) && m.def == m.owner.Universe().CoreMethod(id).def
}

// Is reports whether f is a field of CoreLib, in any instantiation of its type.
func (f *Field) Is(id contract.Field) bool {
	return f.owner.Is(id.Declaration().Owner) && f.def == f.owner.Universe().CoreField(id).def
}

// Lacks returns the error for something that vitro needs and CoreLib does not have, such as "the type System.Array".
func (u *Universe) Lacks(what string) *contract.Error {
	module := u.CoreLib.module
	version := "of an unknown version"
	if attribute, ok := module.FindAttribute(metadata.AssemblyToken, "System.Reflection", "AssemblyInformationalVersionAttribute"); ok {
		version, _, _ = strings.Cut(attribute.TextArgument(), "+")
	}
	// The error outlives the mapping of the file.
	return &contract.Error{Missing: what, Version: strings.Clone(version), Path: module.Path()}
}

// declaredMethod writes a method's signature as [contract.MemberDeclaration] does.
func declaredMethod(m *Method) string {
	sig := m.Signature()
	return declaredMember(m.IsStatic(), sig.Return) + "(" + declaredTypes(sig.Params) + ")"
}

func declaredMember(isStatic bool, t *Type) string {
	if isStatic {
		return "static " + declaredType(t)
	}
	return declaredType(t)
}

func declaredTypes(all []*Type) string {
	spelled := make([]string, len(all))
	for i, t := range all {
		spelled[i] = declaredType(t)
	}
	return strings.Join(spelled, ", ")
}

func declaredType(t *Type) string {
	switch {
	case t.kind == Vector:
		return declaredType(t.elem) + "[]"
	case t.kind == Pointer:
		return declaredType(t.elem) + "*"
	case t.kind == ByRef:
		return declaredType(t.elem) + "&"
	case t.IsGeneric():
		name, _, _ := strings.Cut(t.Name(), "`")
		return name + "<" + declaredTypes(t.args) + ">"
	}
	return t.Name()
}
