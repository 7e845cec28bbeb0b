package interp

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/vitro/vitro/internal/compiler/backend/bytecode"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// A computation is a rare operation, with the means to carry it out.
type computation bytecode.Computation

// of takes and gives the contents of slots. An operation with one operand ignores the second.
func (c computation) of(a, b int64) (result int64, overflows bool) {
	switch {
	case c.Op == ir.OpIntToFloat:
		return c.toFloat(a), false
	case c.From.IsFloat():
		return c.ofFloat(a), false
	case c.Result == ir.I32:
		return c.of32(a, b)
	case c.IsUnsigned:
		return c.ofUnsigned(uint64(a), uint64(b))
	}
	return c.ofSigned(a, b)
}

// of32 computes in 64 bits, where nothing that it checks can wrap.
func (c computation) of32(a, b int64) (result int64, overflows bool) {
	part := ir.I32
	if c.IsUnsigned {
		part = ir.U32
	}
	a = ir.Extended(a, part)
	b = ir.Extended(b, part)
	switch low := uint32(a); c.Op {
	case ir.OpMulHigh:
		result = a * b >> 32
	case ir.OpRotr:
		result = int64(bits.RotateLeft32(low, -int(b)))
	case ir.OpByteSwap:
		result = int64(bits.ReverseBytes32(low))
	case ir.OpPopCount:
		result = int64(bits.OnesCount32(low))
	case ir.OpLeadingZeros:
		result = int64(bits.LeadingZeros32(low))
	case ir.OpTrailingZeros:
		result = int64(bits.TrailingZeros32(low))
	default:
		result, _ = c.ofSigned(a, b)
		overflows = ir.OpAddChecked <= c.Op && c.Op <= ir.OpMulChecked && result != ir.Extended(result, part)
	}
	return int64(int32(result)), overflows
}

func (c computation) ofUnsigned(a, b uint64) (_ int64, overflows bool) {
	var result, carry uint64
	switch c.Op {
	case ir.OpDiv:
		result = a / b
	case ir.OpRem:
		result = a % b
	case ir.OpMulHigh:
		result, _ = bits.Mul64(a, b)
	case ir.OpAddChecked:
		result, carry = bits.Add64(a, b, 0)
	case ir.OpSubChecked:
		result, carry = bits.Sub64(a, b, 0)
	case ir.OpMulChecked:
		carry, result = bits.Mul64(a, b)
	default:
		return c.ofSigned(int64(a), int64(b))
	}
	return int64(result), carry != 0
}

func (c computation) ofSigned(a, b int64) (result int64, overflows bool) {
	switch c.Op {
	case ir.OpDiv:
		return a / b, false
	case ir.OpRem:
		return a % b, false
	case ir.OpMulHigh:
		return mulHigh(a, b), false
	case ir.OpAddChecked:
		return a + b, (a^(a+b))&(b^(a+b)) < 0
	case ir.OpSubChecked:
		return a - b, (a^b)&(a^(a-b)) < 0
	case ir.OpMulChecked:
		return a * b, mulHigh(a, b) != a*b>>63
	case ir.OpRotr:
		return int64(bits.RotateLeft64(uint64(a), -int(b))), false
	case ir.OpNeg:
		return -a, false
	case ir.OpNot:
		return ^a, false
	case ir.OpByteSwap:
		return int64(bits.ReverseBytes64(uint64(a))), false
	case ir.OpPopCount:
		return int64(bits.OnesCount64(uint64(a))), false
	case ir.OpLeadingZeros:
		return int64(bits.LeadingZeros64(uint64(a))), false
	case ir.OpTrailingZeros:
		return int64(bits.TrailingZeros64(uint64(a))), false
	}
	panic(fmt.Sprintf("the interpreter has no %v of integers", c.Op))
}

func mulHigh(a, b int64) int64 {
	high, _ := bits.Mul64(uint64(a), uint64(b))
	return int64(high) - a>>63&b - b>>63&a
}

func (c computation) toFloat(a int64) int64 {
	if c.IsUnsigned && c.From == ir.I32 {
		a = int64(uint32(a))
	}
	switch isHuge := c.IsUnsigned && a < 0; {
	case c.Result == ir.F32 && isHuge:
		return int64(math.Float32bits(float32(uint64(a))))
	case c.Result == ir.F32:
		return int64(math.Float32bits(float32(a)))
	case isHuge:
		return int64(math.Float64bits(float64(uint64(a))))
	}
	return int64(math.Float64bits(float64(a)))
}

// ofFloat works in float64, which for these operations gives the same float32 as rounding once does.
func (c computation) ofFloat(a int64) int64 {
	x := math.Float64frombits(uint64(a))
	sign := int64(1) << (8*c.From.Size() - 1)
	if c.From == ir.F32 {
		x = float64(math.Float32frombits(uint32(a)))
	}
	switch c.Op {
	case ir.OpNeg:
		return a ^ sign
	case ir.OpAbs:
		return a &^ sign
	case ir.OpFloatToInt:
		return c.saturated(x)
	case ir.OpSqrt:
		x = math.Sqrt(x)
	case ir.OpFloor:
		x = math.Floor(x)
	case ir.OpCeil:
		x = math.Ceil(x)
	case ir.OpTrunc:
		x = math.Trunc(x)
	case ir.OpRoundEven:
		x = math.RoundToEven(x)
	}
	if c.Result == ir.F32 {
		return int64(math.Float32bits(float32(x)))
	}
	return int64(math.Float64bits(x))
}

func (c computation) saturated(x float64) int64 {
	magnitude := 8*c.Result.Size() - int(bit(!c.IsUnsigned))
	limit := 2 * float64(uint64(1)<<(magnitude-1))
	switch {
	case math.IsNaN(x), c.IsUnsigned && x <= 0:
		return 0
	case x >= limit:
		return ir.Extended(1<<magnitude-1, c.Result)
	case x <= -limit:
		return -1 << magnitude
	case c.IsUnsigned:
		return ir.Extended(int64(uint64(x)), c.Result)
	}
	return int64(x)
}
