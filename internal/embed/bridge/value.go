package bridge

import (
	"math"
	"reflect"
	"unsafe"
)

// A Kind says how a Value holds its content.
type Kind uint8

// The kinds. All but KindAny need neither reflection nor Go's heap.
const (
	KindAny Kind = iota
	KindInt
	KindUint
	KindFloat
	KindBool
	KindString
	// KindOmitted asks for the default of an optional parameter.
	KindOmitted
)

// A Value is an argument or a result. The zero value is nil.
type Value struct {
	kind Kind
	// bits is a number, or the length of the string whose *byte is in what.
	bits uint64
	what any
}

// Number returns a Value of one of the kinds up to KindBool.
func Number(kind Kind, bits uint64) Value { return Value{kind: kind, bits: bits} }

// String returns a Value of KindString.
func String(s string) Value { return Value{KindString, uint64(len(s)), unsafe.StringData(s)} }

// Any returns a Value of KindAny.
func Any(v any) Value { return Value{what: v} }

// Omitted returns the Value of KindOmitted.
func Omitted() Value { return Value{kind: KindOmitted} }

// Kind returns v's kind.
func (v Value) Kind() Kind { return v.kind }

// Bits returns what Number was given.
func (v Value) Bits() uint64 { return v.bits }

// Text returns what String was given.
func (v Value) Text() string { return unsafe.String(v.what.(*byte), int(v.bits)) }

// Any returns the content as an ordinary Go value.
func (v Value) Any() any {
	switch v.kind {
	case KindInt:
		return int(v.bits)
	case KindUint:
		return uint(v.bits)
	case KindFloat:
		return math.Float64frombits(v.bits)
	case KindBool:
		return v.bits != 0
	case KindString:
		return v.Text()
	}
	return v.what
}

// reflected returns the content. Nil is an interface that is nil.
func (v Value) reflected() reflect.Value {
	if declared, ok := v.what.(asDeclared); ok {
		return declared.value
	}
	if content := v.Any(); content != nil {
		return reflect.ValueOf(content)
	}
	return reflect.Zero(reflect.TypeFor[any]())
}

// An asDeclared is an argument that keeps its interface type, which says what a stream may be used for, and its address.
type asDeclared struct{ value reflect.Value }

// Declared returns a Value of KindAny that keeps those.
func Declared(g reflect.Value) Value { return Any(asDeclared{g}) }

// valueOf returns the Value for an argument. That is of the parameter's own kind if it can be.
func valueOf(g reflect.Value, wanted Kind) Value {
	switch {
	case wanted == KindInt && g.CanInt():
		return Number(KindInt, uint64(g.Int()))
	case wanted == KindUint && g.CanUint():
		return Number(KindUint, g.Uint())
	case wanted == KindFloat && g.CanFloat():
		return Number(KindFloat, math.Float64bits(g.Float()))
	case wanted == KindString && g.Kind() == reflect.String:
		return String(g.String())
	case g.Kind() == reflect.Interface && g.Type().NumMethod() > 0:
		return Declared(g)
	}
	return Any(g.Interface())
}
