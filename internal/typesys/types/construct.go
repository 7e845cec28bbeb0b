package types

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/format/metadata"
)

// The limits past which loading is refused.
const (
	// MaxGenericDepth bounds how deeply type arguments and element types nest, and how long a chain of bases,
	// interfaces or struct fields grows. It stops a type that expands without end.
	MaxGenericDepth = 1024
	// MaxSignatureDepth bounds the nesting within one signature, and that of type definitions in each other.
	MaxSignatureDepth = metadata.MaxSignatureDepth
	// MaxRank is the most dimensions that an array may have.
	MaxRank = metadata.MaxArrayRank
)

// Generics is what the generic parameters in a signature stand for. The zero value is no generic context.
type Generics struct {
	Type, Method []*Type
	// Handles finds the types that a dynamic method's signatures give by their run-time handles. It may be nil.
	Handles func(handle uint64) *Type
}

// construct makes a shell the one type that is built from its parts in its way, unless another goroutine came first.
func (u *Universe) construct(t *Type, parts []*Type, isSame func(*Type) bool) *Type {
	for _, part := range parts {
		t.context = t.context.shorterLived(part.context)
		t.open = t.open || part.open
		t.nesting = max(t.nesting, part.nesting+1)
	}
	if t.nesting > MaxGenericDepth {
		panic(&Error{Kind: TypeLoad, Message: fmt.Sprintf(
			"Could not load a type because its type arguments or element types nest more than %d deep.", MaxGenericDepth)})
	}
	return u.constructed.intern(u, isSame, t, (*uint32)(&t.id))
}

// hash returns that of a constructed type. The functions that construct one compute the same from its parts.
func (t *Type) hash() uint32 {
	switch {
	case t.elem != nil:
		return wrapperHash(t.kind, t.rank, t.elem)
	case t.sig != nil:
		return t.sig.hash()
	}
	return instanceHash(t.def.self, t.args)
}

func instanceHash(definition *Type, args []*Type) uint32 {
	return hashOf(hashOf(0, definition), args...)
}

func wrapperHash(kind Kind, rank uint8, elem *Type) uint32 {
	return hashOf(uint32(kind)<<8|uint32(rank), elem)
}

func (s *Signature) hash() uint32 { return hashOf(hashOf(uint32(s.Convention), s.Return), s.Params...) }

// Instantiate returns t's definition with the given type arguments. It does not check their constraints.
func (t *Type) Instantiate(args ...*Type) *Type { return t.Definition().instantiate(args) }

// instantiate does not keep args.
func (t *Type) instantiate(args []*Type) *Type {
	if slices.Equal(args, t.args) {
		return t
	}
	if len(args) != len(t.args) {
		t.refuse(fmt.Sprintf("it takes %d type arguments and was given %d", len(t.args), len(args)))
	}
	u := t.Universe()
	isWanted := func(other *Type) bool { return other.def == t.def && slices.Equal(other.args, args) }
	if known := u.constructed.find(instanceHash(t, args), isWanted); known != nil {
		return known
	}
	checkArgumentKinds(args)
	return u.construct(&Type{kind: t.kind, def: t.def, args: slices.Clone(args), context: t.context}, args, isWanted)
}

func checkArgumentKinds(args []*Type) {
	for _, arg := range args {
		switch arg.kind {
		case Void, ByRef, Pointer, FunctionPointer:
			panic(&Error{Kind: TypeLoad, Message: fmt.Sprintf("The type '%s' may not be used as a type argument.", arg)})
		}
	}
}

// Vector returns the type of zero-based, one-dimensional arrays of t.
func (t *Type) Vector() *Type {
	if known := t.vector.Load(); known != nil {
		return known
	}
	return publish(&t.vector, t.wrap(Vector, 1))
}

// Pointer returns the type of unmanaged pointers to t.
func (t *Type) Pointer() *Type { return t.wrap(Pointer, 0) }

// ByRef returns the type of managed pointers to t.
func (t *Type) ByRef() *Type { return t.wrap(ByRef, 0) }

// Array returns the type of arrays of t that have the given rank and any lower bounds.
func (t *Type) Array(rank int) *Type {
	if rank < 1 || rank > MaxRank {
		panic(t.loadError("'%s[" + strings.Repeat(",", min(max(rank-1, 0), MaxRank)) + "]' from assembly '%s' has too many dimensions."))
	}
	return t.wrap(Array, uint8(rank))
}

func (t *Type) wrap(kind Kind, rank uint8) *Type {
	u := t.Universe()
	isWanted := func(other *Type) bool { return other.elem == t && other.kind == kind && other.rank == rank }
	if known := u.constructed.find(wrapperHash(kind, rank, t), isWanted); known != nil {
		return known
	}
	t.checkWrappable(kind)
	return u.construct(&Type{kind: kind, elem: t, rank: rank, context: t.context}, []*Type{t}, isWanted)
}

func (t *Type) checkWrappable(kind Kind) {
	isArray := kind == Array || kind == Vector
	switch {
	case t.kind == ByRef && isArray:
		panic(t.loadError("Could not create array type '%s' from assembly '%s' because the element type is ByRef."))
	case t.kind == ByRef && kind == ByRef:
		panic(t.loadError("Could not create a ByRef of a ByRef. Type: '%s'. Assembly: '%s'."))
	case t.kind == ByRef:
		panic(t.loadError("Could not create a pointer to a ByRef. Type: '%s'. Assembly: '%s'."))
	case isArray && t.kind == Void:
		panic(t.loadError("Could not create array type '%s[]' from assembly '%s' because the element type is System.Void."))
	case isArray && t.IsByRefLike():
		panic(t.loadError("Could not create array type '%s[]' from assembly '%s' because the element type is ByRef-like."))
	}
}

// FunctionPointer returns the type of pointers to functions of signature s.
// All unmanaged calling conventions give the same type.
func (u *Universe) FunctionPointer(s *Signature) *Type {
	sig := *s
	if sig.IsUnmanaged() {
		sig.Convention = metadata.ConventionUnmanaged
	}
	isWanted := func(other *Type) bool { return other.sig != nil && other.sig.Equal(&sig) }
	if known := u.constructed.find(sig.hash(), isWanted); known != nil {
		return known
	}
	t := &Type{kind: FunctionPointer, sig: &sig, context: u.Default}
	return u.construct(t, t.parts(), isWanted)
}

// Substitute returns t with its generic parameters replaced. Those that g does not cover stay as they are.
func (t *Type) Substitute(g Generics) *Type {
	if !t.open {
		return t
	}
	switch t.kind {
	case TypeParam, MethodParam:
		if args := g.argumentsFor(t.kind); t.param.index < len(args) {
			return args[t.param.index]
		}
		return t
	case Vector, Array, Pointer, ByRef:
		return t.elem.Substitute(g).wrap(t.kind, t.rank)
	case FunctionPointer:
		return t.Universe().FunctionPointer(t.sig.Substitute(g))
	}
	args := make([]*Type, 0, 4)
	for _, arg := range t.args {
		args = append(args, arg.Substitute(g))
	}
	return t.Definition().instantiate(args)
}

func (g Generics) argumentsFor(kind Kind) []*Type {
	if kind == TypeParam {
		return g.Type
	}
	return g.Method
}
