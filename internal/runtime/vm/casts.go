package vm

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// The type system answers most casts and virtual calls. An IDynamicInterfaceCastable is asked itself, and its answer holds only
// for that object and that time.

// IsInstance reports whether an object that is not null can be cast to a type, and whether the answer holds for all of its type.
func IsInstance(t *Thread, o Object, class *types.Type) (is, isFinal bool) {
	actual := t.Handles.TypeOf(o)
	if actual.CastsTo(class) {
		return true, true
	}
	if !class.IsInterface() || !actual.IsDynamicallyCastable() {
		return false, true
	}
	const throwIfNot = 0
	return byte(askCastable(t, contract.CastableIsInterfaceImplemented, o, class, throwIfNot)) != 0, false
}

// RefuseCast throws for a cast that has failed. An object that decides on its own interfaces may choose the exception.
func RefuseCast(t *Thread, o Object, class *types.Type) {
	actual := t.Handles.TypeOf(o)
	if class.IsInterface() && actual.IsDynamicallyCastable() {
		const throwIfNot = 1
		askCastable(t, contract.CastableIsInterfaceImplemented, o, class, throwIfNot)
	}
	panic(CastFailure(actual, class))
}

// Dispatch returns what a virtual call on an object runs, and whether it does on all of its type.
func Dispatch(t *Thread, o Object, m *types.Method) (target *types.Method, isFinal bool) {
	class := t.Handles.TypeOf(o)
	if !m.Owner().IsInterface() || !class.IsDynamicallyCastable() || class.CastsTo(m.Owner()) {
		return class.Dispatch(m), true
	}
	implementation := Object(askCastable(t, contract.CastableGetInterfaceImplementation, o, m.Owner()))
	return t.Handles.Represented(implementation).Dispatch(m), false
}

// askCastable goes through CoreLib, which checks the answer.
func askCastable(t *Thread, question contract.Method, o Object, class *types.Type, more ...mem.Word) mem.Word {
	args := []mem.Word{t.Objects.Pin(o).Word(), t.Handles.TypeObject(class).Word()}
	return t.CallCore(question, append(args, more...)...)
}
