// Package calltarget names what a call can go to: a method, or a thunk that adapts one. The compiler and the runtime both
// speak of targets, and agree here on the frames through which Go and managed code call each other.
package calltarget

import (
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A Target is a [*types.Method] or a [Thunk]. Targets are comparable.
type Target interface{ String() string }

// A Thunk is a call target that adapts a method to another way of being called. Stack traces do not show it.
type Thunk struct {
	Kind   ThunkKind
	Method *types.Method
}

// A ThunkKind says what a thunk does.
type ThunkKind uint8

// The kinds of thunk.
const (
	// FromGo takes the address of a frame, calls the method with the arguments in it, and leaves the result there.
	FromGo ThunkKind = iota
	// Unboxing calls a struct's method with a box as its this.
	Unboxing
	// Virtual calls whatever overrides the method in its this.
	Virtual
	// OpenDelegate stands for a delegate's Invoke method: it drops the delegate, and calls its second pointer.
	OpenDelegate
	// Multicast stands for a delegate's Invoke method: it invokes each delegate in the list.
	Multicast
	// FromC takes the address of the registers of a call by C's convention, calls the method, and leaves the result among them.
	FromC

	// ThunkKinds is how many there are.
	ThunkKinds = iota
)

func (t Thunk) String() string {
	return [...]string{"from-go", "unboxing", "virtual", "open-delegate", "multicast", "from-c"}[t.Kind] + " " + t.Method.String()
}

// Boxed returns what to call for an instance method when its this is an object.
func Boxed(m *types.Method) Target {
	if m.Owner().IsValueType() && !m.IsStatic() {
		return Thunk{Unboxing, m}
	}
	return m
}

// IsForC reports whether a method's function pointer is to be called by C's convention.
func IsForC(m *types.Method) bool {
	return m.IsStatic() && m.HasAttribute("System.Runtime.InteropServices", "UnmanagedCallersOnlyAttribute")
}

// InvokeMethod returns the method through which a delegate type is called.
func InvokeMethod(delegate *types.Type) *types.Method {
	m := delegate.MethodNamed("Invoke", -1)
	if m == nil {
		const message = "Common Language Runtime detected an invalid program: a delegate has no Invoke method."
		panic(&types.Error{Kind: types.InvalidProgram, Message: message})
	}
	return m
}

// StringMaker returns the static method that does the work of one of String's constructors.
func StringMaker(constructor *types.Method) *types.Method {
	return constructor.Owner().CoreOverload(contract.StringCtor, constructor.Signature().Params...)
}

// MethodOf returns the method that a target is, or adapts.
func MethodOf(target Target) *types.Method {
	if thunk, ok := target.(Thunk); ok {
		return thunk.Method
	}
	return target.(*types.Method)
}
