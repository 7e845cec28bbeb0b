package importer

import (
	"math"

	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/importer/elementary"
	"github.com/vitro/vitro/internal/compiler/importer/irgen"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/format/il"
)

type operation struct {
	op    ir.Op
	flags ir.Flags
}

var binaryOperations = [il.OpcodeLimit]operation{
	il.Add: {op: ir.OpAdd}, il.Sub: {op: ir.OpSub}, il.Mul: {op: ir.OpMul},
	il.Div: {op: ir.OpDiv}, il.DivUn: {ir.OpDiv, ir.Unsigned}, il.Rem: {op: ir.OpRem}, il.RemUn: {ir.OpRem, ir.Unsigned},
	il.And: {op: ir.OpAnd}, il.Or: {op: ir.OpOr}, il.Xor: {op: ir.OpXor},
	il.Shl: {op: ir.OpShl}, il.Shr: {op: ir.OpShr}, il.ShrUn: {ir.OpShr, ir.Unsigned},
	il.AddOvf: {op: ir.OpAddChecked}, il.AddOvfUn: {ir.OpAddChecked, ir.Unsigned},
	il.SubOvf: {op: ir.OpSubChecked}, il.SubOvfUn: {ir.OpSubChecked, ir.Unsigned},
	il.MulOvf: {op: ir.OpMulChecked}, il.MulOvfUn: {ir.OpMulChecked, ir.Unsigned},
}

var relations = [il.OpcodeLimit]ir.Cond{
	il.Beq: ir.Eq, il.Bge: ir.Ge, il.Bgt: ir.Gt, il.Ble: ir.Le, il.Blt: ir.Lt,
	il.BneUn: ir.Ne, il.BgeUn: ir.GeU, il.BgtUn: ir.GtU, il.BleUn: ir.LeU, il.BltUn: ir.LtU,
	il.Ceq: ir.Eq, il.Cgt: ir.Gt, il.CgtUn: ir.GtU, il.Clt: ir.Lt, il.CltUn: ir.LtU,
}

// An integerType is what a conversion gives.
type integerType struct {
	bits     int
	unsigned bool
}

var (
	i8, i16, i32, i64 = integerType{8, false}, integerType{16, false}, integerType{32, false}, integerType{64, false}
	u8, u16, u32, u64 = integerType{8, true}, integerType{16, true}, integerType{32, true}, integerType{64, true}
)

type conversion struct {
	to                      integerType
	checked, unsignedSource bool
}

var conversions = [il.OpcodeLimit]conversion{
	il.ConvI1: {to: i8}, il.ConvI2: {to: i16}, il.ConvI4: {to: i32}, il.ConvI8: {to: i64}, il.ConvI: {to: i64},
	il.ConvU1: {to: u8}, il.ConvU2: {to: u16}, il.ConvU4: {to: u32}, il.ConvU8: {to: u64}, il.ConvU: {to: u64},

	il.ConvOvfI1: {i8, true, false}, il.ConvOvfI2: {i16, true, false}, il.ConvOvfI4: {i32, true, false},
	il.ConvOvfI8: {i64, true, false}, il.ConvOvfI: {i64, true, false},
	il.ConvOvfU1: {u8, true, false}, il.ConvOvfU2: {u16, true, false}, il.ConvOvfU4: {u32, true, false},
	il.ConvOvfU8: {u64, true, false}, il.ConvOvfU: {u64, true, false},

	il.ConvOvfI1Un: {i8, true, true}, il.ConvOvfI2Un: {i16, true, true}, il.ConvOvfI4Un: {i32, true, true},
	il.ConvOvfI8Un: {i64, true, true}, il.ConvOvfIUn: {i64, true, true},
	il.ConvOvfU1Un: {u8, true, true}, il.ConvOvfU2Un: {u16, true, true}, il.ConvOvfU4Un: {u32, true, true},
	il.ConvOvfU8Un: {u64, true, true}, il.ConvOvfUUn: {u64, true, true},
}

// arithmetic translates the instructions that compute numbers.
type arithmetic struct {
	b     *irgen.Builder
	mem   *irgen.Memory
	il    *reader
	stack *stack
}

// translate translates an instruction that computes a number, and reports whether it was one.
func (ar *arithmetic) translate(op il.Opcode) bool {
	switch {
	case binaryOperations[op].op != ir.OpInvalid:
		ar.stack.pushValue(ar.binary(binaryOperations[op]))
	case conversions[op].to.bits != 0:
		ar.stack.pushValue(ar.toInteger(ar.stack.popValue(), conversions[op]))
	case op == il.ConvR4:
		ar.stack.pushValue(ar.toFloat(ar.stack.popValue(), ir.F32, 0))
	case op == il.ConvR8:
		ar.stack.pushValue(ar.toFloat(ar.stack.popValue(), ir.F64, 0))
	case op == il.ConvRUn && ar.il.peek(ar.il.next).Op == il.ConvR4:
		// Going by way of float64 would round twice.
		ar.stack.pushValue(ar.toFloat(ar.stack.popValue(), ir.F32, ir.Unsigned))
	case op == il.ConvRUn:
		ar.stack.pushValue(ar.toFloat(ar.stack.popValue(), ir.F64, ir.Unsigned))
	case op == il.Neg:
		v := ar.stack.popValue()
		ar.stack.pushValue(ar.b.Op(ir.OpNeg, irgen.Numeric(v.Type), v))
	case op == il.Not:
		v := ar.stack.popInteger()
		ar.stack.pushValue(ar.b.Op(ir.OpNot, irgen.Numeric(v.Type), v))
	case op == il.Ckfinite:
		v := ar.stack.top(1)[0].Value()
		if !v.Type.IsFloat() {
			irgen.Invalid("ckfinite is given an integer")
		}
		isFinite := ar.b.Compare(ir.Lt, ar.b.Op(ir.OpAbs, v.Type, v), ar.b.F.FloatConst(v.Type, math.Inf(1)))
		ar.b.Check(isFinite, abi.FaultNotFinite)
	default:
		return false
	}
	return true
}

// operands pops two numbers, and widens the narrower one.
func (ar *arithmetic) operands(zeroExtend bool) (a, b *ir.Value) {
	b = ar.stack.popValue()
	a = ar.stack.popValue()
	switch {
	case a.Type.Matches(b.Type):
		return a, b
	case a.Type.IsFloat() || b.Type.IsFloat():
		return ar.b.Convert(a, ir.F64, false), ar.b.Convert(b, ir.F64, false)
	}
	return ar.b.Widen(a, zeroExtend && a.Op != ir.OpConst), ar.b.Widen(b, zeroExtend && b.Op != ir.OpConst)
}

func (ar *arithmetic) relation(op il.Opcode) *ir.Value {
	cond := relations[op]
	a, b := ar.operands(cond >= ir.LtU || cond == ir.Ne)
	return ar.b.Compare(cond, a, b)
}

func (ar *arithmetic) binary(o operation) *ir.Value {
	if o.op == ir.OpShl || o.op == ir.OpShr {
		count := ar.stack.popInteger()
		v := ar.stack.popInteger()
		return ar.b.Flagged(o.op, irgen.Numeric(v.Type), o.flags, v, ar.b.Narrow(count))
	}
	a, b := ar.operands(o.op >= ir.OpAddChecked && o.flags == ir.Unsigned)
	result := irgen.Numeric(a.Type)
	switch {
	case result.IsFloat() && (o.op > ir.OpRem || o.flags != 0):
		irgen.Invalid("an integer instruction is given floats")
	case result.IsFloat() && o.op == ir.OpRem:
		return ar.b.Convert(ar.floatRemainder(ar.b.Convert(a, ir.F64, false), ar.b.Convert(b, ir.F64, false)), result, false)
	case result.IsFloat():
	case o.op == ir.OpDiv || o.op == ir.OpRem:
		ar.checkDivision(a, b, o.flags.Has(ir.Unsigned))
	case o.op == ir.OpAdd && a.Type == ir.I64:
		a, b = b, a
		fallthrough
	case o.op == ir.OpAdd, o.op == ir.OpSub && b.Type == ir.I64:
		result = min(a.Type, ir.Byref)
	}
	return ar.b.Flagged(o.op, result, o.flags, a, b)
}

func (ar *arithmetic) checkDivision(a, b *ir.Value, unsigned bool) {
	ar.b.Check(ar.b.NonZero(b), abi.FaultDivideByZero)
	if unsigned || b.Op == ir.OpConst && b.Int != -1 {
		return
	}
	number := irgen.Numeric(a.Type)
	notLeast := ar.b.Op(ir.OpXor, number, a, ar.b.F.Const(number, -1<<(8*number.Size()-1)))
	notMinusOne := ar.b.Op(ir.OpAdd, number, b, ar.b.F.Const(number, 1))
	ar.b.Check(ar.b.NonZero(ar.b.Op(ir.OpOr, number, notLeast, notMinusOne)), abi.FaultDivideOverflow)
}

func (ar *arithmetic) floatRemainder(x, y *ir.Value) *ir.Value {
	result := ar.mem.Temp(ar.mem.Shape(ar.mem.Core.Float64))
	holds := ar.b.Int32(0)
	// The usual case needs fused multiplication, and branches on its operands, which the checker would take for a use of them.
	if u := ar.mem.Core.Object.Universe(); u.HasVectors && !u.IsChecked {
		var usual *ir.Value
		usual, holds = elementary.Remainder(elementary.Builder{F: ar.b.F, Emit: ar.b.Emit}, []*ir.Value{x, y})
		ar.b.StoreScalar(ir.F64, result, usual)
	}
	from := ar.b.Block
	ar.b.When(ar.b.IsZero(holds), func() {
		xBits := ar.b.Op(ir.OpBitcast, ir.I64, x)
		yBits := ar.b.Op(ir.OpBitcast, ir.I64, y)
		ar.b.StoreScalar(ir.I64, result, ar.b.Helper(abi.HelperFloatRem, ir.I64, xBits, yBits))
	})
	if ar.b.Block != from {
		from.Terminator().SetChance(0)
	}
	return ar.b.LoadScalar(ir.F64, result)
}

func (ar *arithmetic) toFloat(v *ir.Value, to ir.Type, flags ir.Flags) *ir.Value {
	if v.Type.IsFloat() {
		return ar.b.Convert(v, to, false)
	}
	return ar.b.Flagged(ir.OpIntToFloat, to, flags, v)
}

func (ar *arithmetic) toInteger(v *ir.Value, c conversion) *ir.Value {
	zeroExtend := c.to.unsigned
	switch {
	case v.Type.IsFloat():
		if c.checked {
			ar.checkFloatRange(ar.b.Convert(v, ir.F64, false), c.to)
		}
		result, flags := ir.I32, ir.Flags(0)
		if c.to.bits == 64 {
			result = ir.I64
		}
		if c.to.unsigned && c.to.bits >= 32 {
			flags = ir.Unsigned
		}
		v = ar.b.Flagged(ir.OpFloatToInt, result, flags, v)
	case c.checked:
		ar.checkIntegerRange(ar.b.Widen(v, c.unsignedSource), c)
		zeroExtend = zeroExtend || c.unsignedSource
	}
	switch c.to {
	case i64, u64:
		return ar.b.Marker.Retag(ar.b.Widen(v, zeroExtend), ir.Ptr)
	case i32, u32:
		return ar.b.Narrow(v)
	}
	return ar.b.Extend(ir.I32, c.to.memoryType(), v)
}

// memoryType returns the type of a location that holds an integer of 8 or 16 bits.
func (i integerType) memoryType() ir.Type {
	switch i {
	case i8:
		return ir.I8
	case u8:
		return ir.U8
	case i16:
		return ir.I16
	}
	return ir.U16
}

// magnitude returns the number of bits that are not the sign.
func (i integerType) magnitude() int {
	if i.unsigned {
		return i.bits
	}
	return i.bits - 1
}

func (ar *arithmetic) checkIntegerRange(v *ir.Value, c conversion) {
	greatest := int64(uint64(1)<<c.to.magnitude() - 1)
	switch {
	case c.to.bits == 64 && c.to.unsigned == c.unsignedSource:
	case c.to.bits == 64:
		ar.b.Check(ar.b.Compare(ir.Ge, v, ar.b.Word(0)), abi.FaultOverflow)
	case c.to.unsigned || c.unsignedSource:
		ar.b.Check(ar.b.Compare(ir.LeU, v, ar.b.F.Const(ir.I64, greatest)), abi.FaultOverflow)
	default:
		biased := ar.b.Op(ir.OpAdd, ir.I64, v, ar.b.F.Const(ir.I64, greatest+1))
		ar.b.Check(ar.b.Compare(ir.LeU, biased, ar.b.F.Const(ir.I64, 2*greatest+1)), abi.FaultOverflow)
	}
}

func (ar *arithmetic) checkFloatRange(v *ir.Value, to integerType) {
	limit := math.Ldexp(1, to.magnitude())
	floor := -1.0
	if !to.unsigned {
		floor = min(-limit-1, math.Nextafter(-limit, math.Inf(-1)))
	}
	ar.b.Check(ar.b.Compare(ir.Gt, v, ar.b.F.FloatConst(ir.F64, floor)), abi.FaultOverflow)
	ar.b.Check(ar.b.Compare(ir.Lt, v, ar.b.F.FloatConst(ir.F64, limit)), abi.FaultOverflow)
}
