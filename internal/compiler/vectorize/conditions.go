package vectorize

import (
	"github.com/vitro/vitro/internal/compiler/ir"
)

// These make the nodes of comparisons and selections. A comparison is one of Eq, Gt, GtU on integers and Ge on floats, or the
// complement of one, so that equal conditions are the same node.

func (g *graph) truth(holds bool) *node {
	if holds {
		return g.constant(-1)
	}
	return g.constant(0)
}

// holds returns the mask of where an integer is not zero.
func (g *graph) holds(n *node) *node { return g.compare(ir.Ne, n, g.constant(0)) }

// maskOfBool returns the mask that a node is 1 for, if it is otherwise 0 and was made from one.
func (g *graph) maskOfBool(n *node) *node {
	if n.is(0) || n.is(1) {
		return g.truth(n.is(1))
	}
	if mask := n.negated(); mask != nil && mask.isMask() {
		return mask
	}
	return nil
}

func (g *graph) compare(cond ir.Cond, a, b *node) *node {
	isFloat := a.t.IsFloat()
	switch {
	case cond == ir.Ne, isFloat && cond >= ir.LtU, !isFloat && (cond == ir.Le || cond == ir.Ge || cond == ir.LeU || cond == ir.GeU):
		return g.not(g.compare(cond.Negated(a.t), a, b))
	case cond == ir.Lt, cond == ir.Le, cond == ir.LtU:
		return g.compare(cond.Swapped(), b, a)
	case cond == ir.GtU && min(a.lo, b.lo) >= 0:
		cond = ir.Gt
	case cond == ir.Eq:
		a, b = ordered(a, b)
	}
	if !isFloat && cond != ir.GtU {
		if simpler := g.simplifyComparison(cond, a, b); simpler != nil {
			return simpler
		}
	}
	return g.intern(form{kind: computed, op: ir.OpVecCompare, t: ir.I64, cond: cond, args: [3]*node{a, b}}, interval{-1, 0})
}

// simplifyComparison takes Eq or Gt of integers. It returns nil if there is nothing better.
func (g *graph) simplifyComparison(cond ir.Cond, a, b *node) *node {
	switch {
	case a.lo > b.hi:
		return g.truth(cond == ir.Gt)
	case a.hi < b.lo, cond == ir.Gt && a.hi == b.lo:
		return g.truth(false)
	case a == b:
		return g.truth(cond == ir.Eq)
	case b.is(0) && g.maskOfBool(a) != nil && cond == ir.Eq:
		return g.not(g.maskOfBool(a))
	case b.is(0) && g.maskOfBool(a) != nil:
		return g.maskOfBool(a)
	}
	// A narrow value is compared in its own lanes with a wide one that does not vary, by clamping that.
	narrow, wide := a, b
	if b.varies {
		narrow, wide = b, a
	}
	if !narrow.varies || wide.varies || narrow.size() > 2 || wide.union(narrow.interval).size() == narrow.size() {
		return nil
	}
	lo := g.constant(narrow.lo)
	hi := g.constant(narrow.hi)
	clamped := g.extreme(ir.OpVecMin, false, g.extreme(ir.OpVecMax, false, wide, lo), hi)
	switch {
	case cond == ir.Eq:
		return g.and(g.compare(ir.Eq, narrow, clamped), g.compare(ir.Eq, wide, clamped))
	case narrow == a:
		return g.or(g.compare(ir.Gt, narrow, clamped), g.compare(ir.Gt, lo, wide))
	}
	return g.or(g.compare(ir.Gt, clamped, narrow), g.compare(ir.Gt, wide, hi))
}

// belowZero returns the integer that a mask says is negative, or nil.
func (n *node) belowZero() *node {
	if n.isOp(ir.OpVecCompare) && n.cond == ir.Gt && n.args[0].is(0) {
		return n.args[1]
	}
	return nil
}

// overflowOfAbs recognizes x < 0 && -x < 0, by which Math.Abs finds the least integer. It returns nil for other masks.
func (g *graph) overflowOfAbs(a, b *node) *node {
	x := a.belowZero()
	negation := b.belowZero()
	if x == nil || negation == nil || negation.negated() != x {
		return nil
	}
	return g.compare(ir.Eq, x, g.constant(intervalOf(negation.t).lo))
}

// choose returns yes where a mask holds, and otherwise no.
func (g *graph) choose(mask, yes, no *node) *node {
	switch {
	case mask.is(-1), yes == no:
		return yes
	case mask.is(0):
		return no
	case mask.inverted() != nil:
		return g.choose(mask.inverted(), no, yes)
	}
	if simpler := g.chooseByComparison(mask, yes, no); simpler != nil {
		return simpler
	}
	if simpler := g.chooseAmongTruths(mask, yes, no); simpler != nil {
		return simpler
	}
	if simpler := g.mergeSelections(mask, yes, no); simpler != nil {
		return simpler
	}
	t := ir.I64
	if yes.t.IsFloat() {
		t = yes.t
	}
	return g.intern(form{kind: computed, op: ir.OpVecSelect, t: t, args: [3]*node{mask, yes, no}}, yes.union(no.interval))
}

// chooseByComparison recognizes the least or the greatest of two values, clamping, and the absolute value.
func (g *graph) chooseByComparison(mask, yes, no *node) *node {
	if !mask.isOp(ir.OpVecCompare) || mask.cond != ir.Gt && mask.cond != ir.GtU {
		return nil
	}
	high, low := mask.args[0], mask.args[1]
	switch isFloat := yes.t.IsFloat(); {
	case yes == high && no == low && isFloat:
		return g.compute(ir.OpVecMax, yes.t, high, low)
	case yes == low && no == high && isFloat:
		return g.compute(ir.OpVecMin, yes.t, low, high)
	case yes == high && no == low:
		return g.extreme(ir.OpVecMax, mask.cond == ir.GtU, high, low)
	case yes == low && no == high:
		return g.extreme(ir.OpVecMin, mask.cond == ir.GtU, high, low)
	case isFloat || mask.cond == ir.GtU:
	case high.is(0) && no == low && yes.negated() == low:
		return g.abs(yes.t, low)
	case low.is(0) && yes == high && no.negated() == high:
		return g.abs(no.t, high)
	case yes == high && no.isLimitOf(ir.OpVecMin, low) && high.hi <= no.args[1].lo:
		return g.extreme(ir.OpVecMax, false, no, high)
	case yes == low && no.isLimitOf(ir.OpVecMax, high) && low.lo >= no.args[1].hi:
		return g.extreme(ir.OpVecMin, false, no, low)
	}
	return nil
}

// isLimitOf reports whether a node is the signed minimum or maximum of x and something else.
func (n *node) isLimitOf(op ir.Op, x *node) bool {
	return n.isOp(op) && !n.isUnsigned && n.args[0] == x
}

// chooseAmongTruths turns a selection into logic, where its arms are masks, or 1 and 0, or one of them is 0.
func (g *graph) chooseAmongTruths(mask, yes, no *node) *node {
	x := g.maskOfBool(yes)
	y := g.maskOfBool(no)
	switch {
	case x != nil && y != nil:
		return g.negate(ir.I32, g.choose(mask, x, y))
	case no.is(0):
		return g.and(mask, yes)
	case yes.is(0):
		return g.and(g.not(mask), no)
	case yes.is(-1) && no.isMask():
		return g.or(mask, no)
	case no.is(-1) && yes.isMask():
		return g.or(g.not(mask), yes)
	}
	return nil
}

// mergeSelections makes one of two that have an arm in common, as && and || give.
func (g *graph) mergeSelections(mask, yes, no *node) *node {
	for range 2 {
		if yes.isOp(ir.OpVecSelect) && yes.args[2] == no {
			return g.choose(g.and(mask, yes.args[0]), yes.args[1], no)
		}
		if yes.isOp(ir.OpVecSelect) && yes.args[1] == no {
			return g.choose(g.and(mask, g.not(yes.args[0])), yes.args[2], no)
		}
		mask = g.not(mask)
		yes, no = no, yes
	}
	return nil
}
