package vectorize

import (
	"math"
	"math/bits"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// Vectors cannot divide integers. Division by a constant becomes a multiplication, after Granlund and Montgomery, and any other a
// division of doubles, which hold every int and every quotient of two closely enough.

func (g *graph) divide(t ir.Type, isUnsigned bool, n, divisor *node) *node {
	isUnsigned = isUnsigned && min(n.lo, divisor.lo) < 0
	isByConst := divisor.isConst() && divisor.lo > 1
	isInt := n.fitsSigned(4) && divisor.fitsSigned(4) && (t == ir.I32 || !isUnsigned && divisor.lo > 0)
	var quotient *node
	switch {
	case isByConst && divisor.lo&(divisor.lo-1) == 0:
		quotient = g.divideByShifting(t, isUnsigned, n, int64(bits.TrailingZeros64(uint64(divisor.lo))))
	case isByConst && isInt:
		quotient = g.divideByMultiplying(isUnsigned, n, divisor.lo)
	case isInt && !isUnsigned:
		real := g.compute(ir.OpVecDiv, ir.F64, g.compute(ir.OpVecIntToFloat, ir.F64, n), g.compute(ir.OpVecIntToFloat, ir.F64, divisor))
		return g.compute(ir.OpVecFloatToInt, ir.I32, real)
	default:
		refuse("vectors cannot divide such integers")
	}
	if !isUnsigned {
		quotient.restrict(interval{n.lo / divisor.lo, n.hi / divisor.lo})
	}
	return quotient
}

func (g *graph) remainder(t ir.Type, isUnsigned bool, n, divisor *node) *node {
	isByConst := divisor.isConst() && divisor.lo > 1
	if isByConst && divisor.lo&(divisor.lo-1) == 0 && (isUnsigned || n.lo >= 0) {
		return g.and(n, g.constant(divisor.lo-1))
	}
	rest := g.subtract(t, n, g.multiply(t, g.divide(t, isUnsigned, n, divisor), divisor))
	switch {
	case isByConst && (isUnsigned || n.lo >= 0):
		rest.restrict(interval{0, divisor.lo - 1})
	case isByConst:
		rest.restrict(interval{1 - divisor.lo, divisor.lo - 1})
	}
	return rest
}

// restrict notes that a node's values lie in an interval.
func (n *node) restrict(r interval) { n.interval = interval{max(n.lo, r.lo), min(n.hi, r.hi)} }

func (g *graph) divideByShifting(t ir.Type, isUnsigned bool, n *node, log int64) *node {
	if !isUnsigned && n.lo < 0 {
		n = g.add(t, n, g.and(g.compare(ir.Lt, n, g.constant(0)), g.constant(1<<log-1)))
	}
	return g.shiftRight(t, isUnsigned, n, g.constant(log))
}

func (g *graph) divideByMultiplying(isUnsigned bool, n *node, divisor int64) *node {
	const t = ir.I32
	log := int64(bits.Len64(uint64(divisor - 1))) // rounded up
	high := func(isUnsigned bool, inverse uint64) *node {
		fo := form{kind: computed, op: ir.OpVecMulHigh, t: t, isUnsigned: isUnsigned, args: [3]*node{n, g.constant(int64(int32(inverse)))}}
		return g.intern(fo, intervalOf(t))
	}
	// A small dividend needs so few bits of the inverse that the low half of the product holds it all.
	for shift := log; n.lo >= 0 && shift < 32; shift++ {
		inverse := 1<<shift/divisor + 1
		if (inverse*divisor-1<<shift)*n.hi < 1<<shift && inverse*n.hi <= math.MaxInt32 {
			return g.shiftRight(t, true, g.multiply(t, n, g.constant(inverse)), g.constant(shift))
		}
	}
	inverse := 1<<(31+log)/uint64(divisor) + 1
	switch {
	case n.lo >= 0:
		return g.shiftRight(t, true, high(true, inverse), g.constant(log-1))
	case isUnsigned:
		// The inverse has 33 bits. Its top one is added back by halves, which cannot overflow.
		rest := high(true, (1<<log-uint64(divisor))<<32/uint64(divisor)+1)
		half := g.shiftRight(t, true, g.subtract(t, n, rest), g.constant(1))
		return g.shiftRight(t, true, g.add(t, half, rest), g.constant(log-1))
	}
	floor := g.shiftRight(t, false, g.add(t, high(false, inverse), n), g.constant(log-1))
	return g.subtract(t, floor, g.compare(ir.Lt, n, g.constant(0)))
}
