package importer

import (
	"math"

	"github.com/vitro/vitro/internal/compiler/abi"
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

// arithmetic translates an instruction that computes a number, and reports whether it was one.
func (t *translator) arithmetic(op il.Opcode) bool {
	switch {
	case binaryOperations[op].op != ir.OpInvalid:
		t.pushValue(t.binary(binaryOperations[op]))
	case conversions[op].to.bits != 0:
		t.pushValue(t.toInteger(t.popValue(), conversions[op]))
	case op == il.ConvR4:
		t.pushValue(t.toFloat(t.popValue(), ir.F32, 0))
	case op == il.ConvR8:
		t.pushValue(t.toFloat(t.popValue(), ir.F64, 0))
	case op == il.ConvRUn && t.peek(t.next).Op == il.ConvR4:
		// Going by way of float64 would round twice.
		t.pushValue(t.toFloat(t.popValue(), ir.F32, ir.Unsigned))
	case op == il.ConvRUn:
		t.pushValue(t.toFloat(t.popValue(), ir.F64, ir.Unsigned))
	case op == il.Neg:
		v := t.popValue()
		t.pushValue(t.op(ir.OpNeg, numeric(v.Type), v))
	case op == il.Not:
		v := t.popInteger()
		t.pushValue(t.op(ir.OpNot, numeric(v.Type), v))
	case op == il.Ckfinite:
		v := t.top(1)[0].value()
		if !v.Type.IsFloat() {
			invalid("ckfinite is given an integer")
		}
		t.check(t.compare(ir.Lt, t.op(ir.OpAbs, v.Type, v), t.f.FloatConst(v.Type, math.Inf(1))), abi.FaultNotFinite)
	default:
		return false
	}
	return true
}

// numeric returns the type that an address has as a number.
func numeric(t ir.Type) ir.Type {
	if t.IsWord() {
		return ir.I64
	}
	return t
}

// operands pops two numbers, and widens the narrower one.
func (t *translator) operands(zeroExtend bool) (a, b *ir.Value) {
	b = t.popValue()
	a = t.popValue()
	switch {
	case a.Type.Matches(b.Type):
		return a, b
	case a.Type.IsFloat() || b.Type.IsFloat():
		return t.convert(a, ir.F64, false), t.convert(b, ir.F64, false)
	}
	return t.widen(a, zeroExtend && a.Op != ir.OpConst), t.widen(b, zeroExtend && b.Op != ir.OpConst)
}

func (t *translator) relation(op il.Opcode) *ir.Value {
	cond := relations[op]
	a, b := t.operands(cond >= ir.LtU || cond == ir.Ne)
	return t.compare(cond, a, b)
}

func (t *translator) binary(o operation) *ir.Value {
	if o.op == ir.OpShl || o.op == ir.OpShr {
		count := t.popInteger()
		v := t.popInteger()
		return t.flagged(o.op, numeric(v.Type), o.flags, v, t.narrow(count))
	}
	a, b := t.operands(o.op >= ir.OpAddChecked && o.flags == ir.Unsigned)
	result := numeric(a.Type)
	switch {
	case result.IsFloat() && (o.op > ir.OpRem || o.flags != 0):
		invalid("an integer instruction is given floats")
	case result.IsFloat() && o.op == ir.OpRem:
		return t.convert(t.floatRemainder(t.convert(a, ir.F64, false), t.convert(b, ir.F64, false)), result, false)
	case result.IsFloat():
	case o.op == ir.OpDiv || o.op == ir.OpRem:
		t.checkDivision(a, b, o.flags.Has(ir.Unsigned))
	case o.op == ir.OpAdd && a.Type == ir.I64:
		a, b = b, a
		fallthrough
	case o.op == ir.OpAdd, o.op == ir.OpSub && b.Type == ir.I64:
		result = min(a.Type, ir.Byref)
	}
	return t.flagged(o.op, result, o.flags, a, b)
}

func (t *translator) checkDivision(a, b *ir.Value, unsigned bool) {
	t.check(t.nonZero(b), abi.FaultDivideByZero)
	if unsigned || b.Op == ir.OpConst && b.Int != -1 {
		return
	}
	number := numeric(a.Type)
	notLeast := t.op(ir.OpXor, number, a, t.f.Const(number, -1<<(8*number.Size()-1)))
	notMinusOne := t.op(ir.OpAdd, number, b, t.f.Const(number, 1))
	t.check(t.nonZero(t.op(ir.OpOr, number, notLeast, notMinusOne)), abi.FaultDivideOverflow)
}

func (t *translator) toFloat(v *ir.Value, to ir.Type, flags ir.Flags) *ir.Value {
	if v.Type.IsFloat() {
		return t.convert(v, to, false)
	}
	return t.flagged(ir.OpIntToFloat, to, flags, v)
}

func (t *translator) toInteger(v *ir.Value, c conversion) *ir.Value {
	zeroExtend := c.to.unsigned
	switch {
	case v.Type.IsFloat():
		if c.checked {
			t.checkFloatRange(t.convert(v, ir.F64, false), c.to)
		}
		result, flags := ir.I32, ir.Flags(0)
		if c.to.bits == 64 {
			result = ir.I64
		}
		if c.to.unsigned && c.to.bits >= 32 {
			flags = ir.Unsigned
		}
		v = t.flagged(ir.OpFloatToInt, result, flags, v)
	case c.checked:
		t.checkIntegerRange(t.widen(v, c.unsignedSource), c)
		zeroExtend = zeroExtend || c.unsignedSource
	}
	switch c.to {
	case i64, u64:
		return t.retagged(t.widen(v, zeroExtend), ir.Ptr)
	case i32, u32:
		return t.narrow(v)
	}
	return t.extend(ir.I32, map[integerType]ir.Type{i8: ir.I8, u8: ir.U8, i16: ir.I16, u16: ir.U16}[c.to], v)
}

// magnitude returns the number of bits that are not the sign.
func (i integerType) magnitude() int {
	if i.unsigned {
		return i.bits
	}
	return i.bits - 1
}

func (t *translator) checkIntegerRange(v *ir.Value, c conversion) {
	greatest := int64(uint64(1)<<c.to.magnitude() - 1)
	switch {
	case c.to.bits == 64 && c.to.unsigned == c.unsignedSource:
	case c.to.bits == 64:
		t.check(t.compare(ir.Ge, v, t.word(0)), abi.FaultOverflow)
	case c.to.unsigned || c.unsignedSource:
		t.check(t.compare(ir.LeU, v, t.f.Const(ir.I64, greatest)), abi.FaultOverflow)
	default:
		biased := t.op(ir.OpAdd, ir.I64, v, t.f.Const(ir.I64, greatest+1))
		t.check(t.compare(ir.LeU, biased, t.f.Const(ir.I64, 2*greatest+1)), abi.FaultOverflow)
	}
}

func (t *translator) checkFloatRange(v *ir.Value, to integerType) {
	limit := math.Ldexp(1, to.magnitude())
	floor := -1.0
	if !to.unsigned {
		floor = min(-limit-1, math.Nextafter(-limit, math.Inf(-1)))
	}
	t.check(t.compare(ir.Gt, v, t.f.FloatConst(ir.F64, floor)), abi.FaultOverflow)
	t.check(t.compare(ir.Lt, v, t.f.FloatConst(ir.F64, limit)), abi.FaultOverflow)
}
