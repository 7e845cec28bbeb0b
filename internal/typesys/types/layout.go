package types

import (
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/typesys/contract"
)

// PointerSize is the size of a reference, a byref, a pointer and a native integer.
const PointerSize = 8

// MaxInstanceSize is the most bytes of instance data that a type may have.
const MaxInstanceSize = 1<<27 - 8

// A Layout describes instance data: a value type's value, or the fields that follow an object's type pointer,
// inherited ones included. It must not be changed.
type Layout struct {
	Size, Align mem.Size // a class's Size is not rounded up; an empty struct's is 1

	Refs   []mem.Offset // ascending offsets of object references
	ByRefs []mem.Offset // ascending offsets of byrefs

	Explicit        bool // offsets are explicit here or in a nested struct, so fields may overlap
	HasExplicitSize bool // a size is given here or in a nested struct, so bytes that no field covers matter
	Auto            bool // the layout is automatic here or in a nested struct
	Repeat          int  // the length of an inline array, or 0

	offsets    []mem.Offset // of the declared fields, by index; 0 for statics
	sequential bool
}

// The layouts of what is not a struct: shared by all types, and never written.
var (
	scalarLayouts = [PointerSize + 1]Layout{
		0: {Align: 1},
		1: {Size: 1, Align: 1},
		2: {Size: 2, Align: 2},
		4: {Size: 4, Align: 4},
		8: {Size: 8, Align: 8},
	}
	referenceLayout = Layout{Size: PointerSize, Align: PointerSize, Refs: []mem.Offset{0}}
	byRefLayout     = Layout{Size: PointerSize, Align: PointerSize, ByRefs: []mem.Offset{0}}
)

// Layout returns the layout of t's instance data. An array's is empty.
func (t *Type) Layout() *Layout { return t.layoutWithin(nil) }

// Size returns the size of a variable of type t.
func (t *Type) Size() mem.Size { return t.variableLayout(nil).Size }

// Align returns the alignment of a variable of type t.
func (t *Type) Align() mem.Size { return t.variableLayout(nil).Align }

// ContainsReferences reports whether a variable of type t is or holds an object reference.
func (t *Type) ContainsReferences() bool { return len(t.variableLayout(nil).Refs) > 0 }

// ContainsByRefs reports whether a variable of type t is or holds a byref.
func (t *Type) ContainsByRefs() bool { return len(t.variableLayout(nil).ByRefs) > 0 }

func (t *Type) variableLayout(outer *trail) *Layout {
	if t.kind == ValueType {
		return t.layoutWithin(outer)
	}
	return t.kind.variableLayout()
}

// variableLayout is the layout of a variable of any kind but ValueType.
func (k Kind) variableLayout() *Layout {
	switch k {
	case Class, Array, Vector:
		return &referenceLayout
	case ByRef:
		return &byRefLayout
	}
	return &scalarLayouts[k.Size()]
}

func (t *Type) layoutWithin(outer *trail) *Layout {
	if l := t.layout.Load(); l != nil {
		return l
	}
	switch t.kind {
	case Class, ValueType:
		return publish(&t.layout, t.findLayout(outer))
	case Array, Vector:
		return &scalarLayouts[0]
	}
	return t.kind.variableLayout()
}

// findLayout computes one layout for all the instantiations of a definition whose arguments are references.
func (t *Type) findLayout(outer *trail) *Layout {
	if !t.IsGeneric() || slices.ContainsFunc(t.args, func(arg *Type) bool { return !arg.IsReference() }) {
		return t.computeLayout(outer.enter(t))
	}
	if shared := t.def.sharedLayout.Load(); shared != nil {
		return shared
	}
	return publish(&t.def.sharedLayout, t.computeLayout(outer.enter(t)))
}

// HasBitwiseEquality reports whether two values of a struct are equal exactly when their bytes are.
func (t *Type) HasBitwiseEquality() bool {
	if t.ContainsReferences() || t.ContainsByRefs() || t.Layout().Repeat > 0 {
		return false
	}
	for _, id := range [...]contract.Method{contract.ValueTypeEquals, contract.ValueTypeGetHashCode} {
		if t.Dispatch(t.Universe().CoreMethod(id)).owner == t {
			return false
		}
	}
	covered := mem.Size(0)
	for _, f := range t.Fields() {
		if f.IsStatic() {
			continue
		}
		field := f.Type().Underlying()
		if field.kind == Float32 || field.kind == Float64 || field.kind == ValueType && !field.HasBitwiseEquality() {
			return false
		}
		covered += field.Size()
	}
	return covered == t.Size()
}
