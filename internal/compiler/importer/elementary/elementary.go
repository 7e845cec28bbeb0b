// Package elementary writes the common functions of Math as IR, since a call into Go costs more than they do.
//
// Each takes the nearest row of a table, and a short series for the rest. The leading terms are carried in two floats, so
// the error stays near half of the last place. They need fused multiplication, and leave unusual arguments to package exactmath.
package elementary

import (
	"math"

	"github.com/vitro/vitro/internal/base/exactmath"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// A Function gives its result for F64 arguments, and an I32 that is not zero if the result holds.
type Function func(b Builder, args []*ir.Value) (result, holds *ir.Value)

// Named returns a function of System.Math, or nil.
func Named(name string) Function {
	switch name {
	case "Exp":
		return func(b Builder, args []*ir.Value) (_, _ *ir.Value) { return b.exp(wide{args[0], b.number(0)}) }
	case "Log":
		return func(b Builder, args []*ir.Value) (_, _ *ir.Value) { return b.log(args[0]).hi, b.isNormal(args[0]) }
	case "Pow":
		return pow
	case "Sin":
		return func(b Builder, args []*ir.Value) (_, _ *ir.Value) {
			return b.sine(args[0], 0).hi, b.isReducible(args[0])
		}
	case "Cos":
		return func(b Builder, args []*ir.Value) (_, _ *ir.Value) {
			return b.sine(args[0], exactmath.Steps/2).hi, b.isReducible(args[0])
		}
	case "Log2":
		return logTo(exactmath.Ln2)
	case "Log10":
		return logTo(exactmath.Ln10)
	case "Tan":
		return tan
	case "Tanh":
		return tanh
	case "Atan":
		return func(b Builder, args []*ir.Value) (_, _ *ir.Value) {
			return b.angle(b.exact(args[0]), b.exact(b.number(1)))
		}
	case "Atan2":
		return func(b Builder, args []*ir.Value) (_, _ *ir.Value) { return b.angle(b.exact(args[0]), b.exact(args[1])) }
	case "Asin":
		return func(b Builder, args []*ir.Value) (_, _ *ir.Value) {
			return b.angle(b.exact(args[0]), b.otherLeg(args[0]))
		}
	case "Acos":
		return func(b Builder, args []*ir.Value) (_, _ *ir.Value) {
			return b.angle(b.otherLeg(args[0]), b.exact(args[0]))
		}
	}
	return nil
}

func pow(b Builder, args []*ir.Value) (result, holds *ir.Value) {
	if y := args[1]; y.Op == ir.OpConst && y.Float() == 2 {
		return b.mul(args[0], args[0]), b.F.BoolConst(true)
	}
	logarithm := b.log(args[0])
	exponent := b.product(logarithm.hi, args[1])
	result, holds = b.exp(wide{exponent.hi, b.fma(logarithm.lo, args[1], exponent.lo)})
	return result, b.op(ir.OpAnd, holds, b.isNormal(args[0]))
}

// nearest returns a number rounded to an integer, as a float and in the low bits of an I64.
func (b Builder) nearest(x *ir.Value, scale float64) (float, integer *ir.Value) {
	const shift = 0x1.8p52
	shifted := b.fma(x, b.number(scale), b.number(shift))
	return b.sub(shifted, b.number(shift)), b.convert(ir.OpBitcast, ir.I64, shifted)
}

func (b Builder) exp(x wide) (result, holds *ir.Value) {
	const largest = 700
	k, bits := b.nearest(x.hi, exactmath.Steps/math.Ln2)
	r := b.add(b.fma(k, b.number(-exactmath.Ln2[0]/exactmath.Steps), x.hi), b.fma(k, b.number(-exactmath.Ln2[1]/exactmath.Steps), x.lo))
	power := b.row(exactmath.ExpTable(), 2, bits)
	result = b.mul(b.add(power[0], b.fma(power[0], b.add(r, b.expTail(r)), power[1])), b.powerOfTwo(bits))
	return result, b.compare(ir.Lt, b.op(ir.OpAbs, x.hi), b.number(largest))
}

// expTail returns e^r - 1 - r, for an r of at most half a step.
func (b Builder) expTail(r *ir.Value) *ir.Value {
	return b.mul(b.mul(r, r), b.series(r, 1.0/2, 1.0/6, 1.0/24, 1.0/120, 1.0/720))
}

// powerOfTwo returns that which the table leaves out for some steps.
func (b Builder) powerOfTwo(steps *ir.Value) *ir.Value {
	const stepBits = 7
	exponent := b.op(ir.OpAdd, b.op(ir.OpShr, steps, b.word(stepBits)), b.word(1023))
	return b.convert(ir.OpBitcast, ir.F64, b.op(ir.OpShl, exponent, b.word(52)))
}

// isReducible leaves out zero, for its sign.
func (b Builder) isReducible(angle *ir.Value) *ir.Value {
	return b.isBetween(b.op(ir.OpAbs, angle), 1e-300, 1<<30)
}

// isNormal reports whether a number is positive and finite, and has all its precision.
func (b Builder) isNormal(x *ir.Value) *ir.Value {
	return b.compare(ir.LtU, b.op(ir.OpSub, b.convert(ir.OpBitcast, ir.I64, x), b.word(1<<52)), b.word(2046<<52))
}

func (b Builder) log(x *ir.Value) wide {
	const rowShift = 52 - 7
	bits := b.convert(ir.OpBitcast, ir.I64, x)
	distance := b.op(ir.OpSub, bits, b.word(exactmath.LogStart))
	exponent := b.op(ir.OpShr, distance, b.word(52))
	row := b.row(exactmath.LogTable(), 4, b.op(ir.OpShr, distance, b.word(rowShift)))
	r := b.fma(b.convert(ir.OpBitcast, ir.F64, b.op(ir.OpSub, bits, b.op(ir.OpShl, exponent, b.word(52)))), row[0], b.number(-1))
	k := b.convert(ir.OpIntToFloat, ir.F64, exponent)
	doublings := b.product(k, b.number(exactmath.Ln2[0]))
	halfSquare := b.product(b.mul(r, b.number(-0.5)), r)
	coarse := b.sum(doublings.hi, row[1])
	fine := b.sum(r, halfSquare.hi)
	whole := b.sum(coarse.hi, fine.hi)
	rest := b.add(b.add(b.fma(k, b.number(exactmath.Ln2[1]), row[2]), b.add(doublings.lo, halfSquare.lo)), b.add(coarse.lo, fine.lo))
	tail := b.series(r, -2.0/3, 2.0/4, -2.0/5, 2.0/6, -2.0/7, 2.0/8, -2.0/9, 2.0/10)
	return b.sum(whole.hi, b.fma(b.mul(r, halfSquare.hi), tail, b.add(rest, whole.lo)))
}

// sine returns that of an angle plus some steps of the table.
func (b Builder) sine(x *ir.Value, steps int64) wide {
	k, bits := b.nearest(x, exactmath.Steps/math.Pi)
	back := func(part int) *ir.Value { return b.number(-exactmath.HalfTurn[part] / exactmath.Steps) }
	second := b.product(k, back(1))
	r := b.exactSum(b.fma(k, back(0), x), second.hi)
	r.lo = b.add(r.lo, b.fma(k, back(2), second.lo))
	sin := b.row(exactmath.SineTable(), 2, b.op(ir.OpAdd, bits, b.word(steps)))
	cos := b.row(exactmath.SineTable(), 2, b.op(ir.OpAdd, bits, b.word(steps+exactmath.Steps/2)))
	square := b.mul(r.hi, r.hi)
	rise := b.product(cos[0], r.hi)
	bend := b.fma(sin[0], b.series(square, -1.0/2, 1.0/24, -1.0/720), b.mul(rise.hi, b.series(square, -1.0/6, 1.0/120, -1.0/5040)))
	whole := b.sum(sin[0], rise.hi)
	rest := b.add(b.fma(cos[0], r.lo, b.fma(cos[1], r.hi, sin[1])), b.add(rise.lo, whole.lo))
	return b.sum(whole.hi, b.fma(square, bend, rest))
}
