package types

import (
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/format/metadata"
)

// A validator refuses a definition, t, that CoreCLR would not load. Compilers make none, but Reflection.Emit can, and so
// can a library that has changed under its user.
type validator struct{ t *Type }

func (v validator) validate() {
	if v.t.def.isValid.Load() {
		return
	}
	v.checkParams(v.t.args)
	v.checkExpansion()
	v.checkSupertypes()
	v.checkFields()
	v.checkMethods()
	v.checkVariance()
	v.checkExplicitOverrides()
	v.checkImplicitOverrides()
	v.checkImplemented()
	v.t.def.isValid.Store(true)
}

// checkUsable refuses t for naming a type that it may not see, or that cannot exist.
func (v validator) checkUsable(used *Type) {
	if !v.t.Accessor().Sees(used) {
		v.t.refusef("it has no access to '%s'", used)
	}
	used.CheckConstraintsWithin()
}

func (v validator) checkParams(params []*Type) {
	for _, param := range params {
		if isConstrainedTo(param, param, map[*Type]bool{}) {
			v.t.refusef("the constraints of type parameter '%s' are circular", param)
		}
		for _, constraint := range param.Constraints() {
			v.checkUsable(constraint)
		}
	}
}

// isConstrainedTo reports whether a chain of constraints leads from one generic parameter to another.
func isConstrainedTo(t *Type, param *Type, seen map[*Type]bool) bool {
	if !t.IsParam() || seen[t] {
		return false
	}
	seen[t] = true
	return slices.ContainsFunc(t.Constraints(), func(c *Type) bool { return c == param || isConstrainedTo(c, param, seen) })
}

func (v validator) checkSupertypes() {
	t := v.t
	core := &t.Universe().Core
	base := t.Base()
	switch {
	case t.IsInterface() && !t.def.extends.IsNil() && t.def.assembly.Type(t.def.extends, t.Generics()) != core.Object:
		t.refuse("an interface cannot have a base class")
	case base == core.Array, base == core.Delegate:
		t.refusef("it cannot inherit directly from '%s'", base)
	case t.IsDelegate() && !t.IsSealed():
		t.refuse("a delegate class must be sealed")
	case base != nil:
		v.checkUsable(base)
	}
	for _, iface := range t.def.declaredInterfaces() {
		v.checkUsable(iface)
		iface.def.checkCreated()
	}
}

func (v validator) checkFields() {
	t := v.t
	instanceFields := 0
	for f := range t.def.allFields {
		kind, isScalar := f.kind()
		if !f.isStatic() {
			instanceFields++
		}
		switch {
		case f.flags.Access() > metadata.AccessPublic:
			t.refusef("field '%s' has no valid access", f.name())
		case f.flags.Has(metadata.FieldLiteral), isScalar && kind != ByRef:
		case f.isStatic() && (kind == ByRef || f.on(t).Type().IsByRefLike()):
			t.refusef("static field '%s' is a byref, or byref-like", f.name())
		case !isScalar && !f.on(t).Type().IsEnum():
			v.checkUsable(f.on(t).Type())
		}
	}
	switch {
	case t.IsInterface() && instanceFields > 0:
		t.refuse("an interface cannot have an instance field")
	case t.IsEnum() && instanceFields != 1:
		t.refuse("an enum must have exactly one instance field")
	case t.IsEnum():
		t.Underlying()
	}
}

func (v validator) checkMethods() {
	t := v.t
	if t.IsEnum() && t.methodCount() > 0 {
		t.refuse("an enum cannot have methods")
	}
	if t.IsDelegate() && t.MethodNamed("Invoke", -1) == nil {
		t.refuse("a delegate must have an Invoke method")
	}
	for index := range t.methodCount() {
		m := t.def.method(index)
		if fault := v.faultOf(m); fault != "" {
			t.refusef("method '%s' %s", m.name(), fault)
		}
	}
}

// faultOf says what is wrong with the flags or the form of one of t's methods, or returns "".
func (v validator) faultOf(m *methodDef) string {
	t := v.t
	r := metadata.NewBlobReader(m.blob())
	convention := metadata.CallingConvention(r.Byte())
	switch {
	case strings.HasPrefix(m.name(), "_VtblGap"):
		return "" // It only keeps a place in a COM interface.
	case m.flags.Access() > metadata.AccessPublic:
		return "has no valid access"
	case convention.Has(metadata.ConventionHasThis) == m.isStatic(), convention.Has(metadata.ConventionExplicitThis):
		return "has a calling convention that does not fit its flags"
	case m.isAbstract() && !m.isVirtual():
		return "is abstract but not virtual"
	case m.isStatic() && m.isVirtual() && !t.IsInterface():
		return "is static and virtual outside an interface"
	case m.impl.Has(metadata.ImplSynchronized) && t.IsValueType():
		return "is synchronized in a value type"
	case m.impl.CodeType() == metadata.ImplRuntime && !v.getsFromRuntime(m):
		return "is not one that the runtime implements"
	case m.rva != 0 && t.def.flags.Has(metadata.TypeImport) && !t.IsInterface():
		return "has a body in a class that is imported from COM"
	case m.name() == ".ctor" && (m.isStatic() || m.isVirtual() || t.IsInterface() || !m.returnsNothing()):
		return "is no valid constructor"
	case m.name() == ".cctor" && (!m.isStatic() || convention != 0 || m.paramCount() > 0 || !m.returnsNothing()):
		return "is no valid type initializer"
	}
	return ""
}

func (v validator) getsFromRuntime(m *methodDef) bool {
	if v.t.IsDelegate() {
		return slices.Contains([]string{".ctor", "Invoke", "BeginInvoke", "EndInvoke"}, m.name())
	}
	return v.t.def.flags.Has(metadata.TypeImport) || m.impl.Has(metadata.ImplInternalCall) || m.isAbstract()
}

func (m *methodDef) returnsNothing() bool {
	result := m.signatureUnder(m.owner.self).types
	result.skipModifiers()
	return result.peek() == metadata.ElementVoid
}
