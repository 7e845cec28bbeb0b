package types

import (
	"fmt"
	"slices"

	"github.com/vitro/vitro/internal/format/metadata"
)

// CheckConstraints refuses t unless its type arguments satisfy the constraints of its definition.
func (t *Type) CheckConstraints() {
	if t.IsGeneric() && !t.IsGenericDefinition() {
		checkArguments(t.Definition(), t.Definition().args, t.args, t.Generics())
	}
}

// CheckConstraintsWithin does the same for all the types that t is built from.
func (t *Type) CheckConstraintsWithin() {
	if t.nesting == 0 || t.keepsConstraints.Load() {
		return
	}
	for _, part := range t.parts() {
		part.CheckConstraintsWithin()
	}
	t.CheckConstraints()
	t.keepsConstraints.Store(true)
}

// CheckConstraints refuses m unless its own type arguments satisfy the constraints of its definition.
func (m *Method) CheckConstraints() {
	if m.IsGeneric() && !m.IsGenericDefinition() {
		checkArguments(m.Typical(), m.Typical().Args(), m.Args(), m.Generics())
	}
}

func checkArguments(definition Member, params, args []*Type, g Generics) {
	for i, param := range params {
		if !param.Admits(args[i], g) {
			panic(&Error{Kind: TypeLoad, Message: fmt.Sprintf(
				"GenericArguments[%d], '%s', on '%s' violates the constraint of type parameter '%s'.",
				i, args[i], definition, param)})
		}
	}
}

// Admits reports whether arg satisfies the constraints of the generic parameter t, which are read under g.
func (t *Type) Admits(arg *Type, g Generics) bool {
	if !admit(t.ParamFlags(), arg) {
		return false
	}
	return !slices.ContainsFunc(t.Constraints(), func(constraint *Type) bool {
		return !arg.castsTo(constraint.Substitute(g), nil)
	})
}

func admit(flags metadata.GenericParamFlags, arg *Type) bool {
	var promised metadata.GenericParamFlags
	if arg.IsParam() {
		promised = arg.ParamFlags()
	}
	plainValue := promised&metadata.GenericValueType != 0 || arg.IsValueType() && !arg.IsNullable()
	switch {
	case flags&metadata.GenericValueType != 0 && !plainValue:
		return false
	case flags&metadata.GenericReferenceType != 0 && !arg.isKnownReference(0):
		return false
	case flags&metadata.GenericAllowByRefLike == 0 && (arg.IsByRefLike() || promised&metadata.GenericAllowByRefLike != 0):
		return false
	case flags&metadata.GenericDefaultConstructor == 0 || plainValue || arg.IsValueType():
		return true
	case arg.IsParam():
		return promised&metadata.GenericDefaultConstructor != 0
	}
	constructor := arg.DefaultConstructor()
	return constructor != nil && constructor.IsPublic() && !arg.IsAbstract()
}
