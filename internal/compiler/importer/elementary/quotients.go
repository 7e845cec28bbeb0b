package elementary

import (
	"math"

	"github.com/vitro/vitro/internal/base/exactmath"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// Remainder is IL's rem. It holds unless the division rounded up to a whole number.
func Remainder(b Builder, args []*ir.Value) (result, holds *ir.Value) {
	x := b.op(ir.OpAbs, args[0])
	y := b.op(ir.OpAbs, args[1])
	quotient := b.op(ir.OpTrunc, b.op(ir.OpDiv, x, y))
	rest := b.fused("vfnmadd213sd", quotient, y, x)
	return b.timesSignOf(rest, args[0]), b.op(ir.OpAnd, b.compare(ir.Ge, rest, b.number(0)), b.compare(ir.Lt, quotient, b.number(1<<52)))
}

func logTo(base [2]float64) Function {
	return func(b Builder, args []*ir.Value) (_, _ *ir.Value) {
		return b.quotient(b.log(args[0]), b.constant(base)).hi, b.isNormal(args[0])
	}
}

func tan(b Builder, args []*ir.Value) (result, holds *ir.Value) {
	return b.quotient(b.sine(args[0], 0), b.sine(args[0], exactmath.Steps/2)).hi, b.isReducible(args[0])
}

// tanh is (e^2x - 1) / (e^2x + 1), which loses its digits near zero.
func tanh(b Builder, args []*ir.Value) (result, holds *ir.Value) {
	x := b.op(ir.OpAbs, args[0])
	k, bits := b.nearest(x, 2*exactmath.Steps/math.Ln2)
	reduced := b.fma(k, b.number(-exactmath.Ln2[0]/exactmath.Steps), b.add(x, x))
	r := b.exactSum(reduced, b.mul(k, b.number(-exactmath.Ln2[1]/exactmath.Steps)))
	row := b.row(exactmath.ExpTable(), 2, bits)
	scale := b.powerOfTwo(bits)
	power := wide{b.mul(row[0], scale), b.mul(row[1], scale)}
	rise := b.times(power, wide{r.hi, b.add(r.lo, b.expTail(r.hi))})
	side := func(one float64) wide { return b.plus(b.plus(power, b.constant([2]float64{one})), rise) }
	return b.timesSignOf(b.quotient(side(-1), side(1)).hi, args[0]), b.isBetween(x, 1e-100, 300)
}

// angle returns that of a point. It folds the point into the first half quadrant, and turns it by an angle of the table.
func (b Builder) angle(y, x wide) (result, holds *ir.Value) {
	across := b.abs(x)
	up := b.abs(y)
	isSteep := b.compare(ir.Gt, up.hi, across.hi)
	small := b.choose(isSteep, across, up)
	large := b.choose(isSteep, up, across)
	steps, bits := b.nearest(b.op(ir.OpDiv, small.hi, large.hi), exactmath.Steps)
	slope := wide{b.mul(steps, b.number(1.0/exactmath.Steps)), b.number(0)}
	t := b.quotient(b.plus(small, b.neg(b.times(slope, large))), b.plus(large, b.times(slope, small)))
	square := b.mul(t.hi, t.hi)
	row := b.row(exactmath.ArctangentTable(), 2, bits)
	a := b.plus(wide{row[0], row[1]}, wide{t.hi, b.fma(b.mul(t.hi, square), b.series(square, -1.0/3, 1.0/5, -1.0/7), t.lo)})
	mirrored := func(turn float64) wide {
		return b.plus(b.constant([2]float64{turn * exactmath.HalfTurn[0], turn * exactmath.HalfTurn[1]}), b.neg(a))
	}
	a = b.choose(isSteep, mirrored(0.5), a)
	a = b.choose(b.compare(ir.Lt, x.hi, b.number(0)), mirrored(1), a)
	return b.timesSignOf(a.hi, y.hi), b.op(ir.OpAnd, b.isBetween(up.hi, 1e-100, 1e100), b.isBetween(across.hi, 1e-100, 1e100))
}

// otherLeg is for a triangle whose hypotenuse is 1.
func (b Builder) otherLeg(x *ir.Value) wide {
	square := b.plus(b.constant([2]float64{1}), b.neg(b.product(x, x)))
	root := b.op(ir.OpSqrt, square.hi)
	return wide{root, b.op(ir.OpDiv, b.add(b.fused("vfnmadd213sd", root, root, square.hi), square.lo), b.add(root, root))}
}
