package types

import (
	"sync/atomic"

	"github.com/vitro/vitro/internal/format/metadata"
)

// A Member is a [*Type], a [*Method] or a [*Field].
type Member interface {
	String() string
	Token() metadata.Token
}

// A Type is a class, struct, array, pointer or generic parameter.
type Type struct {
	context *Context
	id      TypeID
	kind    Kind
	rank    uint8
	open    bool // it is or holds a generic parameter
	nesting uint16

	loaded, keepsConstraints atomic.Bool

	def   *typeDef
	args  []*Type
	elem  *Type
	sig   *Signature
	param *genericParam

	lineage      lazy[lineage]
	interfaces   lazy[[]*Type]
	layout       atomic.Pointer[Layout]
	vector       atomic.Pointer[Type]
	arrayMethods lazy[[]*methodDef]
}

// ID returns t's number in its universe.
func (t *Type) ID() TypeID { return t.id }

// Kind returns t's broad sort.
func (t *Type) Kind() Kind { return t.kind }

// Universe returns the universe that t is part of.
func (t *Type) Universe() *Universe { return t.context.u }

// Context returns the shortest-lived load context among t's parts.
func (t *Type) Context() *Context { return t.context }

// Assembly returns the assembly that defines t, or its innermost element type.
func (t *Type) Assembly() *Assembly {
	switch {
	case t.def != nil:
		return t.def.assembly
	case t.elem != nil:
		return t.elem.Assembly()
	case t.param != nil && t.param.assembly != nil:
		return t.param.assembly
	}
	return t.Universe().CoreLib
}

// Token returns t's TypeDef or GenericParam row. Other types have the nil TypeDef.
func (t *Type) Token() metadata.Token {
	switch {
	case t.def != nil:
		return t.def.token
	case t.param != nil:
		return t.param.token
	}
	return metadata.TableTypeDef.Token(0)
}

// Flags returns the attributes of t's definition, if it has one.
func (t *Type) Flags() metadata.TypeFlags {
	switch {
	case t.def != nil:
		return t.def.flags
	case t.IsArray():
		return metadata.TypePublic | metadata.TypeSealed | metadata.TypeSerializable
	}
	return metadata.TypePublic
}

// Definition returns the generic definition that t instantiates, or else t.
func (t *Type) Definition() *Type {
	if t.def == nil {
		return t
	}
	return t.def.self
}

// Enclosing returns the definition in which t's is nested, or nil.
func (t *Type) Enclosing() *Type {
	if t.def == nil || t.def.enclosing == nil {
		return nil
	}
	return t.def.enclosing.self
}

// Args returns t's type arguments, which for a generic definition are its parameters.
func (t *Type) Args() []*Type { return t.args }

// Generics returns the generic context of t's members.
func (t *Type) Generics() Generics { return Generics{Type: t.args} }

// Elem returns what an array holds or a pointer points at, or nil.
func (t *Type) Elem() *Type { return t.elem }

// Rank returns the number of an array's dimensions.
func (t *Type) Rank() int { return int(t.rank) }

// Signature returns the signature of a function pointer type.
func (t *Type) Signature() *Signature { return t.sig }

// IsNamed reports whether t has a definition in metadata.
func (t *Type) IsNamed() bool { return t.def != nil }

// IsOpen reports whether t is or holds a generic parameter.
func (t *Type) IsOpen() bool { return t.open }

// IsGeneric reports whether t is a generic definition or an instantiation.
func (t *Type) IsGeneric() bool { return len(t.args) > 0 }

// IsGenericDefinition reports whether t is a generic type over its own parameters.
func (t *Type) IsGenericDefinition() bool { return t.IsGeneric() && t == t.def.self }

// IsParam reports whether t is a generic parameter.
func (t *Type) IsParam() bool { return t.param != nil }

// IsArray reports whether t is a vector or another array.
func (t *Type) IsArray() bool { return t.kind == Vector || t.kind == Array }

// IsReference reports whether a variable of type t holds an object reference.
func (t *Type) IsReference() bool { return t.kind == Class || t.IsArray() }

// IsValueType reports whether t is a struct, an enum or a primitive.
func (t *Type) IsValueType() bool { return t.kind == ValueType || t.kind.IsPrimitive() }

// IsInterface reports whether t is an interface.
func (t *Type) IsInterface() bool { return t.def != nil && t.def.flags.Has(metadata.TypeInterface) }

// IsAbstract reports whether t can have no instances of its own.
func (t *Type) IsAbstract() bool { return t.Flags().Has(metadata.TypeAbstract) }

// IsSealed reports whether nothing can derive from t.
func (t *Type) IsSealed() bool { return t.Flags().Has(metadata.TypeSealed) }

// IsEnum reports whether t is an enum.
func (t *Type) IsEnum() bool { return t.def != nil && t.def.isEnum }

// IsDelegate reports whether t is a delegate type with an Invoke method.
func (t *Type) IsDelegate() bool {
	return t.kind == Class && t.Base() == t.Universe().Core.MulticastDelegate
}

// IsNullable reports whether t is Nullable<T>.
func (t *Type) IsNullable() bool { return t.def != nil && t.def.self == t.Universe().Core.Nullable }

// NullableValue returns the T of Nullable<T>, or nil.
func (t *Type) NullableValue() *Type {
	if !t.IsNullable() {
		return nil
	}
	return t.args[0]
}

// IsByRefLike reports whether t's values must stay on the stack.
func (t *Type) IsByRefLike() bool {
	return t.kind == ValueType && t.def.byRefLike.get(func() bool {
		return t.HasAttribute("System.Runtime.CompilerServices", "IsByRefLikeAttribute")
	})
}

// HasAttribute reports whether t's definition carries a custom attribute of that name.
func (t *Type) HasAttribute(namespace, name string) bool {
	return t.def != nil && t.def.assembly.hasAttribute(t.def.token, namespace, name)
}

// HasVariance reports whether any of t's generic parameters is covariant or contravariant.
func (t *Type) HasVariance() bool { return t.def != nil && t.def.hasVariance }

// IsExact reports whether only an object of the very type t casts to t.
func (t *Type) IsExact() bool {
	if t.kind == Vector {
		return t.elem.IsExact() && (t.elem.IsReference() || !t.elem.Underlying().kind.IsPrimitive())
	}
	return t.def != nil && t.IsSealed() && !t.HasVariance()
}

// Underlying returns the type that an enum's values are stored as, or else t.
func (t *Type) Underlying() *Type {
	if !t.IsEnum() {
		return t
	}
	return t.def.underlying.get(func() *Type {
		for f := range t.def.allFields {
			kind, known := f.kind()
			switch {
			case f.isStatic():
			case known && kind.IsPrimitive():
				return t.Universe().primitives[kind]
			case !known && f.on(t).Type().IsEnum():
				t.Layout() // It refuses an enum that is stored as itself.
				return f.on(t).Type().Underlying()
			}
		}
		panic(t.loadError("Could not load type '%s' from assembly '%s' because the enum has no primitive instance field."))
	})
}
