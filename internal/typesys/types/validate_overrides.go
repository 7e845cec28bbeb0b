package types

import (
	"errors"
	"fmt"
	"slices"

	"github.com/vitro/vitro/internal/format/metadata"
)

// checkExplicitOverrides judges the MethodImpl rows of a definition.
func (v validator) checkExplicitOverrides() {
	t := v.t
	bodies := map[*Method]*Method{}
	for _, o := range t.def.overrides() {
		body := o.body()
		declaration, err := Try(o.declaration)
		if failure, ok := errors.AsType[*Error](err); ok && failure.Kind == BadImage {
			t.refusef("method '%s' overrides one that is not well named", body.Name())
		} else if ok {
			panic(failure)
		}
		if other := bodies[declaration]; other != nil && other != body {
			t.refusef("both '%s' and '%s' override '%s'", other.Name(), body.Name(), declaration.Name())
		}
		bodies[declaration] = body
		owner := declaration.def.owner
		switch {
		case owner == nil, declaration == body, t.ancestor(owner) == nil && !t.implementsAny(owner):
			t.refusef("method '%s' overrides '%s', which the type does not inherit", body.Name(), declaration)
		case !declaration.IsVirtual() || !body.IsVirtual() && !body.IsStatic():
			t.refusef("method '%s' and the one that it overrides must both be virtual", body.Name())
		case t.IsInterface() && !body.IsStatic() && !body.def.isFinal():
			t.refusef("method '%s' is an override in an interface, and must be final", body.Name())
		case !body.fitsSignature(declaration):
			t.refusef("the signature of method '%s' does not match that of '%s'", body.Name(), declaration)
		}
		v.checkOverride(body, declaration)
	}
}

// fitsSignature lets the override of a class's method have a covariant result.
func (m *Method) fitsSignature(declaration *Method) bool {
	have := m.def.signatureUnder(m.owner)
	want := declaration.def.signatureUnder(declaration.owner)
	if !sameParams(have, want) {
		return false
	}
	if sameResult(have, want) {
		return true
	}
	result := m.Signature().Return
	wanted := declaration.Instantiate(m.Args()...).Signature().Return
	return !declaration.owner.IsInterface() && (result == wanted || !result.IsValueType() && result.castsTo(wanted, nil))
}

// checkImplicitOverrides judges the methods that take an inherited slot by their name and signature.
func (v validator) checkImplicitOverrides() {
	t := v.t
	for _, m := range t.def.methodsWith(metadata.MethodVirtual) {
		overridden := m.overridesByName(t.Base())
		if overridden == nil {
			continue
		}
		if m.narrows(overridden) {
			t.refusef("method '%s' is less accessible than the one that it overrides", m.name())
		}
		v.checkOverride(m.on(t), overridden.on(t.ancestor(overridden.owner)))
	}
}

func (m *methodDef) narrows(overridden *methodDef) bool {
	have := m.flags.Access()
	had := overridden.flags.Access()
	switch {
	case had == metadata.AccessFamilyOrAssembly && have == metadata.AccessFamily:
		return m.assembly() == overridden.assembly()
	case had == metadata.AccessAssembly && have == metadata.AccessFamily:
		return true
	}
	return have < had
}

// checkOverride holds what is asked of every kind of override.
func (v validator) checkOverride(body, declaration *Method) {
	if flags := declaration.Flags(); flags.Has(metadata.MethodStrict) && !v.t.Accessor().reaches(declaration.def.owner, flags.Access()) {
		v.t.refusef("method '%s' overrides one that it has no access to", body.Name())
	}
	for i, param := range body.Args() {
		if !asksNoMoreThan(param, declaration.Args()[i], Generics{Type: declaration.owner.args, Method: body.Args()}) {
			v.t.refusef("method '%s' constrains '%s' more than the one that it overrides does", body.Name(), param)
		}
	}
}

// asksNoMoreThan reports whether each constraint of a generic parameter is also another's, which are read under g.
func asksNoMoreThan(t *Type, other *Type, g Generics) bool {
	// Allowing ref structs is the absence of a constraint.
	have := t.ParamFlags() ^ metadata.GenericAllowByRefLike
	had := other.ParamFlags() ^ metadata.GenericAllowByRefLike
	known := []*Type{t.Universe().Core.Object}
	if had.Has(metadata.GenericValueType) {
		had |= metadata.GenericDefaultConstructor
		known = append(known, t.Universe().Core.ValueType)
	}
	for _, constraint := range other.Constraints() {
		known = append(known, constraint.Substitute(g))
	}
	return have&^had == 0 && !slices.ContainsFunc(t.Constraints(), func(c *Type) bool { return !slices.Contains(known, c) })
}

// checkImplemented refuses a definition that can have instances and leaves a virtual method without a body.
func (v validator) checkImplemented() {
	t := v.t
	slots := t.slots()
	if t.IsAbstract() {
		return
	}
	for _, m := range slots {
		if m.isAbstract() {
			v.refuseUnimplemented(m)
		}
	}
	for _, iface := range t.Interfaces() {
		if base := t.Base(); base != nil && !base.IsAbstract() && base.Implements(iface) {
			continue
		}
		for _, m := range iface.slots() {
			if m.isAbstract() && !m.isFinal() {
				v.checkImplementation(m.on(iface))
			}
		}
	}
}

func (v validator) checkImplementation(m *Method) {
	found, err := Try(func() *Method { return v.t.Implementation(m) })
	failure, _ := errors.AsType[*Error](err)
	switch {
	case failure != nil && !failure.Kind.IsFinal():
		panic(failure)
	case failure != nil:
		// An ambiguous default is an error only when it is called.
	case found == nil:
		v.refuseUnimplemented(m.def)
	case found.owner == v.t && found.IsGeneric():
		v.checkOverride(found, m)
	}
}

func (v validator) refuseUnimplemented(m *methodDef) {
	e := v.t.loadError("in type '%s' from assembly '%s' does not have an implementation.")
	e.Message = fmt.Sprintf("Method '%s' %s", m.name(), e.Message)
	panic(e)
}
