package vitro

import (
	"context"
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/vitro/vitro/internal/embed/bridge"
)

// A Method names a method for all runtimes, each of which finds it when it is first called. It is what the wrappers of
// "vitro bind" call: with numbers, truth values and strings it uses no reflection.
type Method bridge.Name

// NewMethod takes an assembly's simple name, and a name as for [Func]. Make each one once, as a package's variable.
func NewMethod(assembly, name string) *Method { return (*Method)(bridge.NewName(assembly, name)) }

// Call calls the method in a runtime that has its assembly. The first argument is the object, unless it is static.
func (m *Method) Call(ctx context.Context, rt *Runtime, args ...Value) (Value, error) {
	if rt == nil || rt.local == nil {
		return m.callElsewhere(ctx, rt, nil, args)
	}
	result, err := rt.local.Call(ctx, (*bridge.Name)(m), innerValues(args))
	return Value(result), err
}

// CallInto is Call that converts the result into the Go value that a pointer points at.
func (m *Method) CallInto(ctx context.Context, rt *Runtime, pointer any, args ...Value) error {
	if rt == nil || rt.local == nil {
		_, err := m.callElsewhere(ctx, rt, pointer, args)
		return err
	}
	_, err := rt.local.CallInto(ctx, (*bridge.Name)(m), innerValues(args), pointer)
	return err
}

// callElsewhere is for a runtime that is isolated, or none.
func (m *Method) callElsewhere(ctx context.Context, rt *Runtime, pointer any, args []Value) (Value, error) {
	if rt == nil {
		const message = " was called on nil, or on a zero value, which belongs to no runtime"
		return Value{}, &Exception{Type: "System.NullReferenceException", Message: (*bridge.Name)(m).String() + message}
	}
	result, err := rt.api.CallInto(ctx, (*bridge.Name)(m), slices.Clone(innerValues(args)), pointer)
	return Value(result), err
}

// A Value is an argument or a result of a [Method]. It holds a number, a truth value or a string without allocating.
// The zero value is nil.
type Value bridge.Value

func innerValues(all []Value) []bridge.Value { return *(*[]bridge.Value)(unsafe.Pointer(&all)) }

// Int returns the Value for a signed integer of any size, an enum or a char. A call checks that it is in range.
func Int(n int64) Value { return Value(bridge.Number(bridge.KindInt, uint64(n))) }

// Uint returns the Value for an unsigned integer of any size.
func Uint(n uint64) Value { return Value(bridge.Number(bridge.KindUint, n)) }

// Float returns the Value for a float or a double.
func Float(x float64) Value { return Value(bridge.Number(bridge.KindFloat, math.Float64bits(x))) }

// Bool returns the Value for a truth value.
func Bool(is bool) Value {
	if is {
		return Value(bridge.Number(bridge.KindBool, 1))
	}
	return Value(bridge.Number(bridge.KindBool, 0))
}

// String returns the Value for a string.
func String(s string) Value { return Value(bridge.String(s)) }

// Any returns the Value for anything that converts.
func Any(v any) Value { return Value(bridge.Any(v)) }

// Omitted returns the Value for an optional parameter that is left out, although a later one is not.
func Omitted() Value { return Value(bridge.Omitted()) }

// Int returns an integer result. Like the next two, it gives zero for a Value of another kind.
func (v Value) Int() int64 { return int64(v.Uint()) }

// Uint returns an unsigned integer result.
func (v Value) Uint() uint64 {
	if kind := bridge.Value(v).Kind(); kind != bridge.KindInt && kind != bridge.KindUint {
		return 0
	}
	return bridge.Value(v).Bits()
}

// Float returns a float or double result.
func (v Value) Float() float64 {
	if bridge.Value(v).Kind() != bridge.KindFloat {
		return 0
	}
	return math.Float64frombits(bridge.Value(v).Bits())
}

// Bool reports whether the result is true.
func (v Value) Bool() bool {
	return bridge.Value(v).Kind() == bridge.KindBool && bridge.Value(v).Bits() != 0
}

// String returns a string result, of which null is "". It prints a Value of another kind, and nil as "".
func (v Value) String() string {
	if bridge.Value(v).Kind() == bridge.KindString {
		return bridge.Value(v).Text()
	}
	if v.Any() == nil {
		return ""
	}
	return fmt.Sprint(v.Any())
}

// Any returns any result. An integer is an int or a uint, and a float is a float64.
func (v Value) Any() any { return bridge.Value(v).Any() }
