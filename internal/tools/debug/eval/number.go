package eval

import (
	"encoding/binary"
	"math"
	"slices"
	"strconv"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A number is a primitive value, widened.
type number struct {
	kind types.Kind
	// bits holds an integer, extended by its sign if it has one.
	bits uint64
	real float64
}

func isFloat(k types.Kind) bool { return k == types.Float32 || k == types.Float64 }

func isSigned(k types.Kind) bool {
	return slices.Contains([]types.Kind{types.Int8, types.Int16, types.Int32, types.Int64, types.IntPtr}, k)
}

// isNumeric is false for an enum.
func isNumeric(class *types.Type) bool {
	return class != nil && class.Kind().IsPrimitive() && class.Kind() != types.Boolean
}

func isNumericOrEnum(class *types.Type) bool { return class != nil && isNumeric(class.Underlying()) }

// numberOf takes a primitive or an enum.
func numberOf(v Value) number {
	n := number{kind: v.Type.Underlying().Kind()}
	switch n.kind {
	case types.Float32:
		n.real = float64(mem.Load[float32](v.At))
	case types.Float64:
		n.real = mem.Load[float64](v.At)
	default:
		var word [mem.WordSize]byte
		copy(word[:], v.At.Bytes(mem.Size(n.kind.Size())))
		n.bits = cut(binary.LittleEndian.Uint64(word[:]), n.kind)
	}
	return n
}

// cut gives an integer the range of a kind.
func cut(bits uint64, k types.Kind) uint64 {
	unused := 64 - 8*k.Size()
	if isSigned(k) {
		return uint64(int64(bits<<unused) >> unused)
	}
	return bits << unused >> unused
}

func (n number) isNegative() bool { return isSigned(n.kind) && int64(n.bits) < 0 }

// as converts as a cast does.
func (n number) as(k types.Kind) number {
	result := number{kind: k}
	switch {
	case isFloat(n.kind) && isFloat(k):
		result.real = n.real
	case isFloat(n.kind):
		result.bits = cut(saturate(n.real, k), k)
	case isFloat(k) && isSigned(n.kind):
		result.real = float64(int64(n.bits))
	case isFloat(k):
		result.real = float64(n.bits)
	default:
		result.bits = cut(n.bits, k)
	}
	if k == types.Float32 {
		result.real = float64(float32(result.real))
	}
	return result
}

// saturate gives the nearest integer of a kind. As on .NET, the small kinds go by way of int.
func saturate(real float64, k types.Kind) uint64 {
	if k.Size() < 4 {
		k = types.Int32
	}
	width := 8 * k.Size()
	if isSigned(k) {
		width--
	}
	limit := math.Ldexp(1, width)
	switch {
	case math.IsNaN(real), real < 0 && !isSigned(k):
		return 0
	case real >= limit:
		return math.MaxUint64 >> (64 - width)
	case real < 0:
		return uint64(int64(max(real, -limit)))
	}
	return uint64(real)
}

// fits reports whether an integer is the same as one of another kind.
func (n number) fits(k types.Kind) bool {
	other := n.as(k)
	return !isFloat(n.kind) && !isFloat(k) && other.bits == n.bits && other.isNegative() == n.isNegative()
}

// widens reports whether C# converts one kind to another by itself.
func widens(from, to types.Kind) bool {
	switch {
	case to == types.Char:
		return false
	case isFloat(from):
		return to == types.Float64
	case isFloat(to):
		return true
	case from == types.IntPtr || from == types.UIntPtr:
		return to.Size() == from.Size() && isSigned(to) == isSigned(from)
	}
	return to.Size() > from.Size() && (isSigned(to) || !isSigned(from)) || from == types.Char && to == types.UInt16
}

// promoted returns the kind in which an operator works on two numbers.
func promoted(x, y Value) types.Kind {
	takes := func(v Value, k types.Kind) bool {
		n := numberOf(v)
		return n.kind == k || widens(n.kind, k) || v.isLiteral && n.kind == types.Int32 && n.fits(k)
	}
	isReal := isFloat(numberOf(x).kind) || isFloat(numberOf(y).kind)
	for _, k := range []types.Kind{types.Int32, types.UInt32, types.Int64, types.UInt64, types.Float32, types.Float64} {
		if isFloat(k) == isReal && takes(x, k) && takes(y, k) {
			return k
		}
	}
	panic(failf("%s and %s cannot be combined without a cast", spell(x.Type), spell(y.Type)))
}

// fromNumber gives a number the type of a primitive or an enum.
func (e *Evaluator) fromNumber(n number, class *types.Type) Value {
	v := e.temporary(class)
	n = n.as(class.Underlying().Kind())
	switch n.kind {
	case types.Float32:
		mem.Store(v.At, float32(n.real))
	case types.Float64:
		mem.Store(v.At, n.real)
	default:
		mem.Store(v.At, n.bits)
	}
	return v
}

func (e *Evaluator) int32(n int) Value {
	return e.fromNumber(number{kind: types.Int64, bits: uint64(n)}, e.core().Int32)
}

func (n number) String() string {
	switch {
	case isFloat(n.kind):
		return realText(n.real, 8*n.kind.Size())
	case isSigned(n.kind):
		return strconv.FormatInt(int64(n.bits), 10)
	}
	return strconv.FormatUint(n.bits, 10)
}

func realText(real float64, width int) string {
	const smallest, largest = 1e-4, 1e15
	size := math.Abs(real)
	switch {
	case math.IsInf(real, 1):
		return "Infinity"
	case math.IsInf(real, -1):
		return "-Infinity"
	case size != 0 && (size < smallest || size >= largest):
		return strconv.FormatFloat(real, 'E', -1, width)
	}
	return strconv.FormatFloat(real, 'f', -1, width)
}
