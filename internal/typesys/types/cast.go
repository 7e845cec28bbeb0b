package types

import (
	"slices"

	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/typesys/contract"
)

// CastsTo reports whether an object whose exact type is t, boxed if t is a value type, is also a to.
// A generic parameter casts to what its constraints promise.
func (t *Type) CastsTo(to *Type) bool {
	return to.NullableValue() == t || t.castsTo(to, nil)
}

// UnboxesTo reports whether a boxed t can be unboxed as to: an enum and its underlying type pass for each other.
func (t *Type) UnboxesTo(to *Type) bool { return t == to || t.Underlying() == to.Underlying() }

// DerivesFrom reports whether base is t or one of its base classes.
func (t *Type) DerivesFrom(base *Type) bool {
	for ; t != nil; t = t.Base() {
		if t == base {
			return true
		}
	}
	return false
}

// Implements reports whether iface is among t's interfaces, with no regard to variance.
func (t *Type) Implements(iface *Type) bool { return slices.Contains(t.Interfaces(), iface) }

// An assumption is a variant cast that is being decided. Meeting it again proves nothing, so it then fails.
type assumption struct {
	from, to *Type
	outer    *assumption
	depth    int
}

func (a *assumption) extend(from, to *Type) (inner *assumption, ok bool) {
	if a == nil {
		return &assumption{from: from, to: to}, true
	}
	for link := a; link != nil; link = link.outer {
		if link.from == from && link.to == to {
			return nil, false
		}
	}
	return &assumption{from, to, a, a.depth + 1}, a.depth < MaxGenericDepth
}

func (t *Type) castsTo(to *Type, open *assumption) bool {
	if t == to {
		return true
	}
	switch t.kind {
	case TypeParam, MethodParam:
		return t.paramCastsTo(to, open)
	case Pointer, ByRef:
		return to.kind == t.kind && t.elem.elementCastsTo(to.elem, open)
	case FunctionPointer:
		return false
	}
	switch {
	case to.IsArray():
		return t.arrayCastsTo(to, open)
	case to.IsInterface():
		return t.castsToInterface(to, open)
	case t.IsInterface():
		return to == t.Universe().Core.Object
	}
	return t.DerivesFrom(to) || t.variesTo(to, open)
}

func (t *Type) paramCastsTo(to *Type, open *assumption) bool {
	if to == t.Universe().Core.Object || to == t.Universe().Core.ValueType && t.ParamFlags()&metadata.GenericValueType != 0 {
		return true
	}
	open, ok := open.extend(t, to)
	return ok && slices.ContainsFunc(t.Constraints(), func(c *Type) bool { return c.castsTo(to, open) })
}

// arrayCastsTo lets a vector pass for a general array of rank 1, but not the reverse.
func (t *Type) arrayCastsTo(to *Type, open *assumption) bool {
	if !t.IsArray() || t.rank != to.rank || to.kind == Vector && t.kind != Vector {
		return false
	}
	return t.elem.elementCastsTo(to.elem, open)
}

// elementCastsTo reports whether storage of type t can be viewed as storage of type to.
func (t *Type) elementCastsTo(to *Type, open *assumption) bool {
	switch {
	case t == to:
		return true
	case t.isKnownReference(0):
		return t.castsTo(to, open)
	}
	from := t.Underlying().kind
	return from.IsPrimitive() && from.signed() == to.Underlying().kind.signed()
}

// isKnownReference reports whether t is a reference type, or a generic parameter that can only stand for one.
func (t *Type) isKnownReference(depth int) bool {
	if !t.IsParam() {
		return t.IsReference()
	}
	if depth == 0 && t.ParamFlags()&metadata.GenericReferenceType != 0 {
		return true
	}
	core := &t.Universe().Core
	return depth < MaxSignatureDepth && slices.ContainsFunc(t.Constraints(), func(c *Type) bool {
		admitsValues := c.IsInterface() || c == core.Object || c == core.ValueType || c == core.Enum
		return !admitsValues && c.isKnownReference(depth+1)
	})
}

func (t *Type) castsToInterface(to *Type, open *assumption) bool {
	if t.kind == Vector && to.isVectorInterface() {
		return t.elem.elementCastsTo(to.args[0], open)
	}
	if t.Implements(to) {
		return true
	}
	if !to.HasVariance() {
		return false
	}
	return t.variesTo(to, open) || slices.ContainsFunc(t.Interfaces(), func(i *Type) bool { return i.variesTo(to, open) })
}

// isVectorInterface reports whether t is one of the generic interfaces that every vector implements.
func (t *Type) isVectorInterface() bool {
	if len(t.args) != 1 || !t.def.assembly.IsCoreLib() || t.def.namespace != "System.Collections.Generic" {
		return false
	}
	switch t.def.name {
	case "IEnumerable`1", "ICollection`1", "IList`1", "IReadOnlyCollection`1", "IReadOnlyList`1":
		return true
	}
	return false
}

// variesTo reports whether t and to are instantiations of one definition whose arguments differ only as it allows.
func (t *Type) variesTo(to *Type, open *assumption) bool {
	if t == to {
		return true
	}
	if t.def != to.def || !to.HasVariance() {
		return false
	}
	open, ok := open.extend(t, to)
	if !ok {
		return false
	}
	for i, param := range t.Definition().args {
		from, into := t.args[i], to.args[i]
		switch flags := param.ParamFlags(); {
		case from == into:
			continue
		case flags&metadata.GenericContravariant != 0:
			from, into = into, from
		case flags&metadata.GenericCovariant == 0:
			return false
		}
		if !from.isKnownReference(0) || !from.castsTo(into, open) {
			return false
		}
	}
	return true
}

// IsDynamicallyCastable reports whether t's objects decide for themselves which further interfaces they have.
func (t *Type) IsDynamicallyCastable() bool {
	return t.kind == Class && !t.def.assembly.IsCoreLib() &&
		t.Definition().Implements(t.Universe().CoreType(contract.IDynamicInterfaceCastable))
}
