package types

import (
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/format/metadata"
)

// validate refuses a definition that CoreCLR would not load. Compilers make none, but Reflection.Emit can, and so can a
// library that has changed under its user.
func (t *Type) validate() {
	if t.def.isValid.Load() {
		return
	}
	t.checkParams(t.args)
	t.checkExpansion()
	t.checkSupertypes()
	t.checkFields()
	t.checkMethods()
	t.checkVariance()
	t.checkExplicitOverrides()
	t.checkImplicitOverrides()
	t.checkImplemented()
	t.def.isValid.Store(true)
}

// checkUsable refuses t for naming a type that it may not see, or that cannot exist.
func (t *Type) checkUsable(used *Type) {
	if !t.Accessor().Sees(used) {
		t.refusef("it has no access to '%s'", used)
	}
	used.CheckConstraintsWithin()
}

func (t *Type) checkParams(params []*Type) {
	for _, param := range params {
		if param.isConstrainedTo(param, map[*Type]bool{}) {
			t.refusef("the constraints of type parameter '%s' are circular", param)
		}
		for _, constraint := range param.Constraints() {
			t.checkUsable(constraint)
		}
	}
}

// isConstrainedTo reports whether a chain of constraints leads from one generic parameter to another.
func (t *Type) isConstrainedTo(param *Type, seen map[*Type]bool) bool {
	if !t.IsParam() || seen[t] {
		return false
	}
	seen[t] = true
	return slices.ContainsFunc(t.Constraints(), func(c *Type) bool { return c == param || c.isConstrainedTo(param, seen) })
}

func (t *Type) checkSupertypes() {
	core := &t.u.Core
	base := t.Base()
	switch {
	case t.IsInterface() && !t.def.extends.IsNil() && t.def.assembly.Type(t.def.extends, t.Generics()) != core.Object:
		t.refuse("an interface cannot have a base class")
	case base == core.Array, base == core.Delegate:
		t.refusef("it cannot inherit directly from '%s'", base)
	case t.IsDelegate() && !t.IsSealed():
		t.refuse("a delegate class must be sealed")
	case base != nil:
		t.checkUsable(base)
	}
	for _, iface := range t.def.declaredInterfaces() {
		t.checkUsable(iface)
		iface.def.checkCreated()
	}
}

func (t *Type) checkFields() {
	instanceFields := 0
	for _, f := range t.def.fields() {
		kind, isScalar := f.kind()
		if !f.isStatic() {
			instanceFields++
		}
		switch {
		case f.flags.Access() > metadata.AccessPublic:
			t.refusef("field '%s' has no valid access", f.name)
		case f.flags.Has(metadata.FieldLiteral), isScalar && kind != ByRef:
		case f.isStatic() && (kind == ByRef || t.field(f.index).Type().IsByRefLike()):
			t.refusef("static field '%s' is a byref, or byref-like", f.name)
		case !isScalar && !t.field(f.index).Type().IsEnum():
			t.checkUsable(t.field(f.index).Type())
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

func (t *Type) checkMethods() {
	if t.IsEnum() && t.methodCount() > 0 {
		t.refuse("an enum cannot have methods")
	}
	if t.IsDelegate() && t.MethodNamed("Invoke", -1) == nil {
		t.refuse("a delegate must have an Invoke method")
	}
	for index := range t.methodCount() {
		m := t.def.method(index)
		if fault := t.faultOf(m); fault != "" {
			t.refusef("method '%s' %s", m.name, fault)
		}
	}
}

// faultOf says what is wrong with the flags or the form of one of t's methods, or returns "".
func (t *Type) faultOf(m *methodDef) string {
	r := metadata.NewBlobReader(m.blob)
	convention := metadata.CallingConvention(r.Byte())
	switch {
	case strings.HasPrefix(m.name, "_VtblGap"):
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
	case m.impl.CodeType() == metadata.ImplRuntime && !t.getsFromRuntime(m):
		return "is not one that the runtime implements"
	case m.rva != 0 && t.def.flags.Has(metadata.TypeImport) && !t.IsInterface():
		return "has a body in a class that is imported from COM"
	case m.name == ".ctor" && (m.isStatic() || m.isVirtual() || t.IsInterface() || !m.returnsNothing()):
		return "is no valid constructor"
	case m.name == ".cctor" && (!m.isStatic() || convention != 0 || m.paramCount() > 0 || !m.returnsNothing()):
		return "is no valid type initializer"
	}
	return ""
}

func (t *Type) getsFromRuntime(m *methodDef) bool {
	if t.IsDelegate() {
		return slices.Contains([]string{".ctor", "Invoke", "BeginInvoke", "EndInvoke"}, m.name)
	}
	return t.def.flags.Has(metadata.TypeImport) || m.impl.Has(metadata.ImplInternalCall) || m.isAbstract()
}

func (m *methodDef) returnsNothing() bool {
	return m.sig().Result.Unmodified().Element == metadata.ElementVoid
}
