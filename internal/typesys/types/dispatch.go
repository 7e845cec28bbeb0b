package types

import (
	"fmt"
	"slices"

	"github.com/vitro/vitro/internal/typesys/contract"
)

// An interface method is looked for in three places, in this order.
//
//  1. In each class from the receiver up, first for the very interface and then for its variants. A class answers with
//     an explicit override, or, if it lists the interface itself, or its abstract base left the method out, with a
//     public virtual method of the same name and signature.
//     The answer stands for its slot, so that subclasses can override it.
//  2. Among the receiver's interfaces, for the most specific default implementation.
//  3. By name anywhere in the chain, for an abstract base that listed the interface and left the method out.

// Dispatch returns what a virtual call of m runs when the receiver's exact type is t. For a static virtual method,
// t is the constraining type. A method that is not virtual is its own answer.
func (t *Type) Dispatch(m *Method) *Method {
	if !m.IsVirtual() {
		return m
	}
	target := t.dispatch(m.Definition())
	if m.IsGeneric() {
		target = target.Instantiate(m.Args()...)
	}
	return target
}

func (t *Type) dispatch(m *Method) *Method {
	var target *Method
	switch {
	case m.owner.IsInterface():
		target = t.Implementation(m)
	case t.ancestor(m.def.owner) != nil:
		target = t.SlotMethod(m.Slot())
	}
	if target == nil || target.IsAbstract() && !t.IsAbstract() || target.IsAbstract() && target.owner.IsInterface() {
		panic(&Error{Kind: EntryPointNotFound, TypeName: t.String(), MemberName: m.Name(), Message: fmt.Sprintf(
			"Could not call method '%s' on interface '%s' with type '%s' from assembly '%s' because there is no "+
				"implementation for the method.", m.Name(), m.owner, t, t.Assembly())})
	}
	return target
}

// Implementation returns the method of t that stands for the interface method m, abstract or not, or nil.
func (t *Type) Implementation(m *Method) *Method {
	if t.kind == Vector && m.owner.isVectorInterface() {
		return vectorImplementation(m)
	}
	for class := t; class != nil && !t.IsInterface(); class = class.Base() {
		found := class.declaredImplementation(m)
		switch {
		case found == nil:
		case found.IsVirtual() && !found.IsStatic():
			return t.SlotMethod(found.Slot())
		default:
			return found
		}
	}
	if found := t.defaultImplementation(m); found != nil {
		return found
	}
	if t.Implements(m.owner) && !m.IsStatic() {
		if found := t.publicMatch(m); found != nil {
			return t.SlotMethod(found.Slot())
		}
	}
	return nil
}

// vectorImplementation returns the method of SZArrayHelper that serves m. Its this is the array.
func vectorImplementation(m *Method) *Method {
	u := m.owner.Universe()
	element := m.owner.args[0]
	if element.IsReference() && m.Name() != "GetEnumerator" {
		element = u.Core.Object
	}
	helper := u.Core.SZArrayHelper.MethodNamed(m.Name(), -1)
	if helper == nil {
		panic(u.Lacks("the method " + contract.SZArrayHelper.String() + "::" + m.Name()))
	}
	return helper.Instantiate(element)
}

// An interfaceMatch decides whether an interface that a type has can serve a call on the one that is wanted.
type interfaceMatch func(have, want *Type) bool

func sameInterface(have, want *Type) bool    { return have == want }
func variantInterface(have, want *Type) bool { return have.variesTo(want, nil) }

// matchesFor lists the ways to match iface, the better first.
func matchesFor(iface *Type) []interfaceMatch {
	if iface.HasVariance() {
		return []interfaceMatch{sameInterface, variantInterface}
	}
	return []interfaceMatch{sameInterface}
}

// declaredImplementation returns the method that the class t itself names for m, or nil.
// It works on t's definition, where I<T> and I<int> differ even if T is int.
func (t *Type) declaredImplementation(m *Method) *Method {
	if t.def == nil {
		return nil
	}
	definition := t.Definition()
	g := t.Generics()
	for _, matches := range matchesFor(m.owner) {
		for _, open := range definition.Interfaces() {
			if open.def != m.def.owner || !matches(open.Substitute(g), m.owner) {
				continue
			}
			if found := definition.implementationOf(m.def.on(open)); found != nil {
				return found.On(t.ancestor(found.def.owner))
			}
		}
	}
	return nil
}

func (t *Type) implementationOf(m *Method) *Method {
	for _, o := range t.def.overrides() {
		if o.mayDeclare(m.def) && o.declaration() == m {
			return o.body()
		}
	}
	if m.IsStatic() {
		return nil
	}
	if !t.lists(m.owner) {
		return t.completion(m)
	}
	found := t.publicMatch(m)
	if found != nil && found.owner != t && t.Base().Implements(m.owner) {
		return nil // the base's own answer stands
	}
	return found
}

// completion returns t's own method for m, if its base is abstract and no class has answered yet.
func (t *Type) completion(m *Method) *Method {
	if !t.Base().IsAbstract() {
		return nil
	}
	found := t.publicMatch(m)
	if found == nil || found.owner != t {
		return nil
	}
	for base := t.Base(); base != nil; base = base.Base() {
		if base.declaredImplementation(m) != nil {
			return nil
		}
	}
	return found
}

// lists reports whether the definition t names iface itself, or names an interface that extends it.
func (t *Type) lists(iface *Type) bool {
	return slices.ContainsFunc(t.def.declaredInterfaces(), func(declared *Type) bool {
		return declared == iface || declared.Implements(iface)
	})
}

// publicMatch returns the nearest public virtual method of t or its bases with m's name and signature, or nil.
func (t *Type) publicMatch(m *Method) *Method {
	owner, found := t.findInChain(m.Name(), m.def.signatureUnder(m.owner), func(candidate *methodDef) bool {
		return candidate.isVirtual() && candidate.isPublic()
	})
	if found == nil {
		return nil
	}
	return found.on(owner)
}

// defaultImplementation returns the body that t's most specific interface gives m, or nil. The result is abstract if
// that interface takes the body away again.
func (t *Type) defaultImplementation(m *Method) *Method {
	interfaces := t.Interfaces()
	if t.IsInterface() {
		interfaces = append([]*Type{t}, interfaces...)
	}
	for pass, matches := range matchesFor(m.owner) {
		var candidates []*Method
		for _, iface := range interfaces {
			if body := iface.defaultFor(m, matches); body != nil {
				candidates = append(candidates, body)
			}
		}
		switch best := mostSpecific(candidates); {
		case len(best) > 1 && pass == 0:
			panic(&Error{Kind: AmbiguousImplementation, TypeName: t.String(), MemberName: m.Name(), Message: fmt.Sprintf(
				"Could not call method '%s' on interface '%s' with type '%s' from assembly '%s' because there are "+
					"multiple incompatible interface methods overriding this method.", m.Name(), m.owner, t, t.Assembly())})
		case len(best) > 0:
			return best[0]
		}
	}
	return nil
}

// defaultFor returns what the interface t itself offers for m, or nil.
func (t *Type) defaultFor(m *Method, matches interfaceMatch) *Method {
	if t.def == m.def.owner {
		if m.IsAbstract() || !matches(t, m.owner) {
			return nil
		}
		return m.def.on(t)
	}
	for _, o := range t.def.overrides() {
		if !o.mayDeclare(m.def) {
			continue
		}
		if declared := o.declaration(); declared.def == m.def && matches(declared.owner.Substitute(t.Generics()), m.owner) {
			return o.body().On(t)
		}
	}
	return nil
}

func mostSpecific(candidates []*Method) []*Method {
	var best []*Method
	for _, m := range candidates {
		if !slices.ContainsFunc(candidates, func(other *Method) bool { return other.owner.Implements(m.owner) }) {
			best = append(best, m)
		}
	}
	return best
}
