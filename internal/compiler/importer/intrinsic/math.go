package intrinsic

import (
	"math"

	"github.com/vitro/vitro/internal/compiler/importer/irgen"
	"github.com/vitro/vitro/internal/compiler/importer/simd"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// unary applies an operation whose result is of the method's type.
func unary(c *Call, op ir.Op) Result { return value(c.B.Op(op, c.resultType(), c.arg(0))) }

// floatFunction expands the overloads that take one float.
func floatFunction(c *Call, op ir.Op) Result {
	if len(c.Args) != 1 || c.Proto.Result.IsStruct || !c.resultType().IsFloat() {
		return declined
	}
	return unary(c, op)
}

func (c *Call) oneOver(v *ir.Value) Result {
	return value(c.B.Op(ir.OpDiv, v.Type, c.B.F.FloatConst(v.Type, 1), v))
}

func reciprocal(c *Call) Result { return c.oneOver(c.arg(0)) }

func reciprocalSqrt(c *Call) Result {
	v := c.arg(0)
	return c.oneOver(c.B.Op(ir.OpSqrt, v.Type, v))
}

// fusedMultiplyAdd declines where the machine has no such instruction.
func fusedMultiplyAdd(c *Call) Result {
	if !c.hasVectors() {
		return declined
	}
	return expandVector(c, describeCall(c.Method), simd.X86("MultiplyAddScalar"))
}

func multiplyAdd(c *Call) Result {
	if fused := fusedMultiplyAdd(c); !fused.IsDeclined {
		return fused
	}
	addend := c.arg(2)
	product := c.B.Op(ir.OpMul, addend.Type, c.arg(1), c.arg(0))
	return value(c.B.Op(ir.OpAdd, addend.Type, product, addend))
}

// convertNatively gives what x64 does: the least integer for a number that does not fit, and the low bits of that for a
// small type. Before AVX-512 it has no unsigned conversion, so those saturate.
func convertNatively(c *Call) Result {
	b := c.B
	saturate := c.Method.Owner().CoreOverload(contract.ConvertToInteger, c.Method.Owner())
	through := c.Mem.Core.Int32
	switch c.typeArg().Kind() {
	case types.Int64, types.IntPtr:
		through = c.Mem.Core.Int64
	case types.Int32, types.Int16, types.UInt16, types.Char, types.Int8, types.UInt8:
	default:
		return item(c.Host.CallMethod(saturate.Instantiate(c.typeArg()), c.Args[0]))
	}
	number := c.arg(0)
	bits := int(8 * through.Size())
	saturated := c.Host.CallMethod(saturate.Instantiate(through), irgen.Scalar(number)).Value()
	fits := b.Compare(ir.Lt, number, b.F.FloatConst(number.Type, math.Ldexp(1, bits-1)))
	result := b.Op(ir.OpSelect, saturated.Type, fits, saturated, b.F.Const(saturated.Type, -1<<(bits-1)))
	return value(b.Convert(result, c.resultType(), true))
}

// bigMul expands the overloads that give the low half through an address.
func bigMul(c *Call) Result {
	if len(c.Args) != 3 || c.Proto.Params[0].Size != c.Proto.Params[1].Size {
		return declined
	}
	low := c.pointee(2)
	y := c.arg(1)
	x := c.arg(0)
	flags := ir.Flags(0)
	if c.Proto.Result.Type == c.Mem.Core.UInt64 {
		flags = ir.Unsigned
	}
	c.Mem.Store(c.Mem.Shape(c.Mem.Core.Int64), low, irgen.Scalar(c.B.Op(ir.OpMul, ir.I64, x, y)))
	return value(c.B.Flagged(ir.OpMulHigh, ir.I64, flags, x, y))
}

func sameBits(c *Call) Result { return unary(c, ir.OpBitcast) }

// reverseBytes expands the overloads for integers of 32 and 64 bits.
func reverseBytes(c *Call) Result {
	if c.Proto.Result.IsStruct || c.Proto.Result.Size < 4 {
		return declined
	}
	return unary(c, ir.OpByteSwap)
}

func countBits(c *Call, op ir.Op) Result {
	v := c.arg(0)
	return value(c.B.Narrow(c.B.Op(op, irgen.Numeric(v.Type), v)))
}

func log2(c *Call) Result {
	b := c.B
	v := c.arg(0)
	number := irgen.Numeric(v.Type)
	zeros := b.Op(ir.OpLeadingZeros, number, b.Op(ir.OpOr, number, v, b.F.Const(number, 1)))
	highestBit := b.F.Const(number, int64(8*number.Size()-1))
	return value(b.Narrow(b.Op(ir.OpXor, number, zeros, highestBit)))
}

func rotate(c *Call, op ir.Op) Result {
	count := c.arg(1)
	v := c.arg(0)
	return value(c.B.Op(op, irgen.Numeric(v.Type), v, count))
}
