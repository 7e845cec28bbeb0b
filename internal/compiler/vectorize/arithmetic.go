package vectorize

import (
	"math/bits"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// These make the nodes of arithmetic on integers, and find their intervals.

// small holds the integers whose sums and products cannot overflow a word.
var small = interval{-1 << 31, 1 << 31}

// ordered puts the operands of a commutative operation in one order, with a constant last.
func ordered(a, b *node) (first, second *node) {
	if a.isConst() || !b.isConst() && a.id > b.id {
		return b, a
	}
	return a, b
}

func (g *graph) binary(op ir.Op, t ir.Type, a, b *node, r interval) *node {
	return g.intern(form{kind: computed, op: op, t: t, args: [3]*node{a, b}}, r)
}

func (g *graph) add(t ir.Type, a, b *node) *node {
	a, b = ordered(a, b)
	if b.is(0) {
		return a
	}
	r := intervalOf(t)
	if a.within(small) && b.within(small) {
		r = interval{a.lo + b.lo, a.hi + b.hi}
	}
	return g.binary(ir.OpVecAdd, t, a, b, r)
}

func (g *graph) subtract(t ir.Type, a, b *node) *node {
	if b.is(0) {
		return a
	}
	r := intervalOf(t)
	if a.within(small) && b.within(small) {
		r = interval{a.lo - b.hi, a.hi - b.lo}
	}
	return g.binary(ir.OpVecSub, t, a, b, r)
}

func (g *graph) negate(t ir.Type, a *node) *node { return g.subtract(t, g.constant(0), a) }

// negated returns what a node is the negation of, or nil.
func (n *node) negated() *node {
	if n.isOp(ir.OpVecSub) && n.args[0].is(0) {
		return n.args[1]
	}
	return nil
}

func (g *graph) multiply(t ir.Type, a, b *node) *node {
	a, b = ordered(a, b)
	switch {
	case b.is(0):
		return b
	case b.is(1):
		return a
	}
	return g.binary(ir.OpVecMul, t, a, b, product(t, a.interval, b.interval))
}

func product(t ir.Type, a, b interval) interval {
	if !a.within(small) || !b.within(small) {
		return intervalOf(t)
	}
	return interval{min(a.lo*b.lo, a.lo*b.hi, a.hi*b.lo, a.hi*b.hi), max(a.lo*b.lo, a.lo*b.hi, a.hi*b.lo, a.hi*b.hi)}
}

// shiftLeft and shiftRight take a count that is below the width.
func (g *graph) shiftLeft(t ir.Type, a, count *node) *node {
	r := intervalOf(t)
	if count.isConst() && count.lo < 32 {
		r = product(t, a.interval, interval{1 << count.lo, 1 << count.lo})
	}
	return g.binary(ir.OpVecShl, t, a, count, r)
}

func (g *graph) shiftRight(t ir.Type, isUnsigned bool, a, count *node) *node {
	if count.is(0) {
		return a
	}
	isUnsigned = isUnsigned && a.lo < 0
	r := intervalOf(t)
	switch {
	case count.isConst() && isUnsigned:
		r = interval{0, r.hi >> (count.lo - 1)}
	case count.isConst():
		r = interval{a.lo >> count.lo, a.hi >> count.lo}
	case !isUnsigned:
		r = a.union(interval{})
	}
	return g.intern(form{kind: computed, op: ir.OpVecShr, t: t, isUnsigned: isUnsigned, args: [3]*node{a, count}}, r)
}

// inverted returns what a node is the complement of, or nil.
func (n *node) inverted() *node {
	if n.isOp(ir.OpVecXor) && n.args[1].is(-1) {
		return n.args[0]
	}
	return nil
}

func (g *graph) not(a *node) *node {
	if x := a.inverted(); x != nil {
		return x
	}
	return g.binary(ir.OpVecXor, ir.I64, a, g.constant(-1), interval{^a.hi, ^a.lo})
}

// and, or and xor move a complement from their operands to their result, where a selection or a test can do without it.
// They cannot wrap, so they need no type.
func (g *graph) and(a, b *node) *node {
	a, b = ordered(a, b)
	x := a.inverted()
	y := b.inverted()
	switch {
	case b.is(0):
		return b
	case b.is(-1), a == b:
		return a
	case x != nil && y != nil:
		return g.not(g.or(x, y))
	case x != nil:
		return g.andNot(b, x)
	case y != nil:
		return g.andNot(a, y)
	}
	if least := g.overflowOfAbs(a, b); least != nil {
		return least
	}
	r := bitwiseInterval(a, b)
	for _, operand := range [...]*node{a, b} {
		if operand.lo >= 0 {
			r = interval{0, min(r.hi, operand.hi)}
		}
	}
	return g.binary(ir.OpVecAnd, ir.I64, a, b, r)
}

func (g *graph) andNot(a, b *node) *node {
	r := bitwiseInterval(a, b)
	if a.lo >= 0 {
		r = interval{0, a.hi}
	}
	return g.binary(ir.OpVecAndNot, ir.I64, a, b, r)
}

func (g *graph) or(a, b *node) *node {
	a, b = ordered(a, b)
	switch {
	case b.is(-1):
		return b
	case b.is(0), a == b:
		return a
	case a.inverted() != nil || b.inverted() != nil:
		return g.not(g.andOfComplements(a, b))
	}
	return g.binary(ir.OpVecOr, ir.I64, a, b, bitwiseInterval(a, b))
}

// andOfComplements takes two nodes of which at least one is a complement.
func (g *graph) andOfComplements(a, b *node) *node {
	x := a.inverted()
	y := b.inverted()
	switch {
	case x == nil:
		return g.andNot(y, a)
	case y == nil:
		return g.andNot(x, b)
	}
	return g.and(x, y)
}

func (g *graph) xor(a, b *node) *node {
	a, b = ordered(a, b)
	switch {
	case b.is(0):
		return a
	case b.is(-1):
		return g.not(a)
	}
	return g.binary(ir.OpVecXor, ir.I64, a, b, bitwiseInterval(a, b))
}

// bitwiseInterval holds all integers that have no more significant bits than two operands.
func bitwiseInterval(a, b *node) interval {
	r := a.union(b.interval)
	greatest := int64(1)<<bits.Len64(uint64(max(r.hi, ^r.lo))) - 1
	if r.lo >= 0 {
		return interval{0, greatest}
	}
	return interval{^greatest, greatest}
}

// extend takes the low part of an integer, as a location of some type would.
func (g *graph) extend(part ir.Type, a *node) *node {
	if part.Size() == 8 || a.within(intervalOf(part)) {
		return a
	}
	if a.isConst() {
		return g.constant(ir.Extended(a.lo, part))
	}
	return g.intern(form{kind: computed, op: ir.OpExtend, t: ir.I64, mem: part, args: [3]*node{a}}, intervalOf(part))
}

// extreme makes an OpVecMin or an OpVecMax.
func (g *graph) extreme(op ir.Op, isUnsigned bool, a, b *node) *node {
	a, b = ordered(a, b)
	isUnsigned = isUnsigned && min(a.lo, b.lo) < 0
	r := a.union(b.interval)
	switch {
	case isUnsigned:
	case op == ir.OpVecMin:
		r.hi = min(a.hi, b.hi)
	default:
		r.lo = max(a.lo, b.lo)
	}
	return g.intern(form{kind: computed, op: op, t: ir.I64, isUnsigned: isUnsigned, args: [3]*node{a, b}}, r)
}

// abs leaves the least integer of its type as it is.
func (g *graph) abs(t ir.Type, a *node) *node {
	r := intervalOf(t)
	if a.lo > r.lo {
		r = interval{0, max(-a.lo, a.hi)}
	}
	return g.binary(ir.OpVecAbs, t, a, nil, r)
}
