package simd

import (
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/ir"
)

func x86Integers() map[string]recipe {
	counting := func(op ir.Op) recipe {
		return func(b builder) *ir.Value { return b.scalar(op, b.resultType(), 0, b.Args[0]) }
	}
	return named(map[string]recipe{
		"PopCount":                         counting(ir.OpPopCount),
		"LeadingZeroCount":                 counting(ir.OpLeadingZeros),
		"TrailingZeroCount BitScanForward": counting(ir.OpTrailingZeros),
		"BitScanReverse": func(b builder) *ir.Value {
			return b.scalar(ir.OpXor, b.resultType(), 0, counting(ir.OpLeadingZeros)(b), b.number(int(b.lane.bits()-1)))
		},
		"BitFieldExtract": only(func(b builder) bool { return len(b.Args) == 2 }, direct("bextr")),
		"Crc32": func(b builder) *ir.Value {
			return b.instruction(ir.OpMachine, b.resultType(), b.Params[1].mnemonic("crc32#"), 0, b.Args...)
		},
		"MultiplyNoFlags": func(b builder) *ir.Value {
			if t := b.resultType(); len(b.Args) == 3 {
				b.store(t, b.Args[2], b.scalar(ir.OpMul, t, 0, b.Args[:2]...))
			}
			return b.scalar(ir.OpMulHigh, b.resultType(), ir.Unsigned, b.Args[:2]...)
		},
		"__cpuidex": func(b builder) (last *ir.Value) {
			for register := range int64(4) {
				address := b.scalar(ir.OpAdd, ir.Ptr, 0, b.Args[0], b.F.Const(ir.I64, 4*register))
				last = b.store(ir.I32, address, b.instruction(ir.OpMachineAccess, ir.I32, "cpuid", register, b.Args[1:]...))
			}
			return last
		},
	})
}

// divRem divides a number of two halves. It works on magnitudes, where it is easy to see whether the quotient fits.
func divRem(c *Call) ([]*ir.Value, bool) {
	lower := c.Args[0]
	upper := c.Args[1]
	divisor := c.Args[2]
	b := builder{c, ir.Void, c.Params[2].Lane}
	t := b.lane.Mem
	zero := b.number(0)
	op := func(op ir.Op, args ...*ir.Value) *ir.Value { return c.scalar(op, t, 0, args...) }
	check := func(condition *ir.Value, fault abi.Fault) {
		c.scalar(ir.OpCheck, ir.Void, 0, condition).Int = int64(fault)
	}
	divide := func(lower, upper, divisor *ir.Value) *ir.Value {
		check(c.compare(ir.Ne, divisor, zero), abi.FaultDivideByZero)
		check(c.compare(ir.LtU, upper, divisor), abi.FaultDivideOverflow)
		return b.instruction(ir.OpMachineAccess, t, "div", 0, lower, upper, divisor)
	}
	var quotient *ir.Value
	if b.lane.Unsigned {
		quotient = divide(lower, upper, divisor)
	} else {
		signOf := func(v *ir.Value) *ir.Value { return op(ir.OpShr, v, c.F.Const(ir.I32, b.lane.bits()-1)) }
		negatedIf := func(sign, v *ir.Value) *ir.Value { return op(ir.OpSub, op(ir.OpXor, v, sign), sign) }
		sign := signOf(upper)
		carry := op(ir.OpSelect, c.compare(ir.Eq, lower, zero), sign, zero)
		magnitude := divide(negatedIf(sign, lower), op(ir.OpSub, op(ir.OpXor, upper, sign), carry), negatedIf(signOf(divisor), divisor))
		sign = op(ir.OpXor, sign, signOf(divisor))
		check(c.compare(ir.LeU, magnitude, op(ir.OpSub, b.number(1<<(b.lane.bits()-1)-1), sign)), abi.FaultDivideOverflow)
		quotient = negatedIf(sign, magnitude)
	}
	return []*ir.Value{quotient, op(ir.OpSub, lower, op(ir.OpMul, quotient, divisor))}, true
}
