package ir

import "slices"

// Type is the type of a value, or of a location in memory.
type Type uint8

// The types of values.
const (
	Void Type = iota
	I32
	I64
	Ptr   // a raw pointer, which keeps nothing alive
	Byref // may point into an object
	Ref   // points at an object, or is null
	F32
	F64
	V128
	V256

	// The types of locations only. The first four load as I32. U32 is only a source of OpExtend.
	I8
	U8
	I16
	U16
	U32
	// V64 and V96 load as the first bytes of a V128, whose others are then undefined.
	V64
	V96

	// Memory is a parameter that is passed as a copy of a block of memory.
	Memory

	TypeCount
)

var typeNames = [TypeCount]string{
	"void", "i32", "i64", "ptr", "byref", "ref", "f32", "f64", "v128", "v256", "i8", "u8", "i16", "u16", "u32", "v64", "v96",
	"memory",
}

var typeSizes = [TypeCount]uint8{0, 4, 8, 8, 8, 8, 4, 8, 16, 32, 1, 1, 2, 2, 4, 8, 12, 0}

func (t Type) String() string { return typeNames[t] }

// Size returns the type's size in bytes.
func (t Type) Size() int { return int(typeSizes[t]) }

// IsWord reports whether t is a 64-bit integer or an address of any kind.
func (t Type) IsWord() bool { return I64 <= t && t <= Ref }

// IsInteger reports whether values of type t live in general registers.
func (t Type) IsInteger() bool { return I32 <= t && t <= Ref }

// IsFloat reports whether t is F32 or F64.
func (t Type) IsFloat() bool { return t == F32 || t == F64 }

// IsVector reports whether t is V128 or V256.
func (t Type) IsVector() bool { return t == V128 || t == V256 }

// IsSmall reports whether t is narrower than I32.
func (t Type) IsSmall() bool { return I8 <= t && t <= U16 }

// Widened returns the type of the value that a location of type t loads as.
func (t Type) Widened() Type {
	if I8 <= t && t <= U32 {
		return I32
	}
	if t == V64 || t == V96 {
		return V128
	}
	return t
}

// Cond is the relation that a comparison tests.
type Cond uint8

// The relations. Those that end in U are unsigned on integers, and on floats also hold if either side is NaN, as does
// Ne. A relation and its negation differ in the lowest bit on integers.
const (
	Eq Cond = iota
	Ne
	Lt
	Ge
	Le
	Gt
	LtU
	GeU
	LeU
	GtU

	CondCount
)

var condNames = [CondCount]string{"eq", "ne", "lt", "ge", "le", "gt", "ltu", "geu", "leu", "gtu"}

func (c Cond) String() string { return condNames[c] }

// Negated returns the relation that holds for operands of type t exactly when c does not.
func (c Cond) Negated(t Type) Cond {
	if t.IsFloat() {
		return [CondCount]Cond{Ne, Eq, GeU, LtU, GtU, LeU, Ge, Lt, Gt, Le}[c]
	}
	return c ^ 1
}

// Swapped returns the relation that holds for (b, a) when c holds for (a, b).
func (c Cond) Swapped() Cond { return [CondCount]Cond{Eq, Ne, Gt, Le, Ge, Lt, GtU, LeU, GeU, LtU}[c] }

// MaxResults is the largest number of scalars that a function returns, and that a struct travels as.
const MaxResults = 4

// Signature is what a caller and its callee agree on. Small integers travel widened to I32.
type Signature struct {
	Params  []Param
	Results []Type
}

// Param is a scalar, or Size bytes of Memory. The argument for Memory is the address of the bytes, which the call copies.
type Param struct {
	Type Type
	Size int32
}

// Matches reports whether a call with one signature may go to a function with the other.
func (s *Signature) Matches(other *Signature) bool {
	return slices.EqualFunc(s.Results, other.Results, Type.Matches) &&
		slices.EqualFunc(s.Params, other.Params, func(a, b Param) bool { return a.Type.Matches(b.Type) && a.Size == b.Size })
}
