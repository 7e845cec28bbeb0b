package types

import (
	"slices"

	"github.com/vitro/vitro/internal/format/metadata"
)

// A position says how a type is used: values come out of it, go into it, or both (II.9.7).
type position = metadata.GenericParamFlags

const (
	output    = metadata.GenericCovariant
	input     = metadata.GenericContravariant
	invariant = metadata.GenericInvariant
)

// checkVariance refuses a type whose variant parameters stand where a conversion between its instances would be unsafe.
func (v validator) checkVariance() {
	t := v.t
	if !t.HasVariance() {
		return
	}
	if !t.IsInterface() && !t.IsDelegate() {
		t.refuse("only an interface or a delegate may have a covariant or contravariant type parameter")
	}
	for _, iface := range t.def.declaredInterfaces() {
		if !mayStandAt(iface, output) {
			t.refusef("its interface '%s' misuses a covariant or contravariant type parameter", iface)
		}
	}
	for _, m := range t.Methods() {
		if (m.IsVirtual() || !m.IsStatic()) && !m.keepsVariance() {
			t.refusef("method '%s' misuses a covariant or contravariant type parameter", m.Name())
		}
	}
}

func (m *Method) keepsVariance() bool {
	r := m.Assembly().readSignature(m.def.blob(), m.Generics())
	at := output // The result comes first.
	for range 1 + r.blob.MethodHeader().Params {
		// A type that holds no parameter need not load.
		start := r
		part := r.blob.Type()
		if holdsTypeParam(&part) && !mayStandAt(start.nextType(), at) {
			return false
		}
		at = input
	}
	for _, param := range m.Args() {
		if slices.ContainsFunc(param.Constraints(), func(constraint *Type) bool { return !mayStandAt(constraint, input) }) {
			return false
		}
	}
	return true
}

func holdsTypeParam(sig *metadata.TypeSig) bool {
	return sig.Element == metadata.ElementVar || sig.Inner != nil && holdsTypeParam(sig.Inner) ||
		slices.ContainsFunc(sig.Args, func(arg metadata.TypeSig) bool { return holdsTypeParam(&arg) })
}

func mayStandAt(t *Type, at position) bool {
	switch {
	case t.kind == TypeParam:
		return t.ParamFlags().Variance() == invariant || t.ParamFlags().Variance() == at
	case t.IsArray():
		return mayStandAt(t.elem, at)
	case t.elem != nil:
		return mayStandAt(t.elem, invariant)
	}
	for i, arg := range t.args {
		if !mayStandAt(arg, within(at, t.def.self.args[i].ParamFlags().Variance())) {
			return false
		}
	}
	return true
}

// within returns the position of a type argument, given that of its type and the variance of its parameter.
func within(outer, variance position) position {
	switch {
	case outer == invariant || variance == invariant:
		return invariant
	case outer == variance:
		return output
	}
	return input
}

// A flow is a type parameter that another reaches through bases and interfaces, wrapped in a larger type or as it is.
type flow struct {
	to        *Type
	isWrapped bool
}

// checkExpansion refuses a type that inherits from an ever larger instance of itself (II.9.2).
func (v validator) checkExpansion() {
	for _, param := range v.t.args {
		reached := map[flow]bool{}
		flow{to: param}.follow(reached)
		if reached[flow{param, true}] {
			v.t.refuse("it has a recursive generic definition")
		}
	}
}

func (f flow) follow(reached map[flow]bool) {
	owner, _ := f.to.ParamOwner()
	if reached[f] || owner.def.assembly.isFramework {
		return
	}
	reached[f] = true
	if base := owner.def.resolveBase(); base != nil {
		f.followInto(base, reached)
	}
	for _, iface := range owner.def.declaredInterfaces() {
		f.followInto(iface, reached)
	}
}

// followInto follows the parameter to wherever a type passes it on, and reports whether the type holds it.
func (f flow) followInto(t *Type, reached map[flow]bool) (holds bool) {
	if t.elem != nil {
		return f.followInto(t.elem, reached)
	}
	for i, arg := range t.args {
		if arg.open && f.followInto(arg, reached) {
			holds = true
			flow{t.def.self.args[i], f.isWrapped || arg != f.to}.follow(reached)
		}
	}
	return holds || t == f.to
}
