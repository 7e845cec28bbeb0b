package types

// A Kind is the broad sort of a type. Its value is the type's ECMA-335 element type.
type Kind uint8

// The kinds of type.
const (
	Void            Kind = 0x01
	Boolean         Kind = 0x02
	Char            Kind = 0x03
	Int8            Kind = 0x04
	UInt8           Kind = 0x05
	Int16           Kind = 0x06
	UInt16          Kind = 0x07
	Int32           Kind = 0x08
	UInt32          Kind = 0x09
	Int64           Kind = 0x0a
	UInt64          Kind = 0x0b
	Float32         Kind = 0x0c
	Float64         Kind = 0x0d
	Pointer         Kind = 0x0f
	ByRef           Kind = 0x10
	ValueType       Kind = 0x11 // structs, enums and TypedReference
	Class           Kind = 0x12 // string, object and interfaces too
	TypeParam       Kind = 0x13
	Array           Kind = 0x14 // has a rank and lower bounds
	IntPtr          Kind = 0x18
	UIntPtr         Kind = 0x19
	FunctionPointer Kind = 0x1b
	Vector          Kind = 0x1d // T[]
	MethodParam     Kind = 0x1e
)

// primitiveNames holds the names that void and the primitives have in CoreLib's System namespace.
var primitiveNames = [...]string{
	Void: "Void", Boolean: "Boolean", Char: "Char",
	Int8: "SByte", UInt8: "Byte", Int16: "Int16", UInt16: "UInt16",
	Int32: "Int32", UInt32: "UInt32", Int64: "Int64", UInt64: "UInt64",
	Float32: "Single", Float64: "Double", IntPtr: "IntPtr", UIntPtr: "UIntPtr",
}

// IsPrimitive reports whether k is a number, Boolean or Char.
func (k Kind) IsPrimitive() bool { return Boolean <= k && k <= Float64 || k == IntPtr || k == UIntPtr }

// Size returns the size of a variable of kind k, which must not be ValueType.
func (k Kind) Size() int {
	switch k {
	case Void:
		return 0
	case Boolean, Int8, UInt8:
		return 1
	case Char, Int16, UInt16:
		return 2
	case Int32, UInt32, Float32:
		return 4
	}
	return PointerSize
}

// signed maps an unsigned integer to the signed one of its size, and anything else to itself.
func (k Kind) signed() Kind {
	switch k {
	case UInt8, UInt16, UInt32, UInt64, UIntPtr:
		return k - 1
	}
	return k
}
