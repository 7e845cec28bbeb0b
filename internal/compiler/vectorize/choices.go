package vectorize

import (
	"math"
	"slices"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// A choice is some variables that a turn overwrites when a condition holds. That may be that it beats one of them, the key, as in a
// search for the greatest element and its index. Each lane makes the choice among its own turns, and notes when it last did. The
// lane with the best key wins at the end, and among equal ones that which the scalar loop would have kept.
type choice struct {
	mask    *node
	members []*variable
	// key is nil if the last turn wins. Otherwise op is OpVecMin or OpVecMax.
	key        *variable
	op         ir.Op
	isUnsigned bool
	// prefersFirst says that an equal key does not replace an earlier one.
	prefersFirst bool
	// stamp is a member that holds the number of the turn.
	stamp *variable
}

// findChoices takes the variables that are no reductions.
func (b *body) findChoices(others []*variable) {
	for _, v := range others {
		mask := b.overwriteOf(v)
		index := slices.IndexFunc(b.choices, func(c *choice) bool { return c.mask == mask })
		if index < 0 {
			index = len(b.choices)
			b.choices = append(b.choices, b.newChoice(mask))
		}
		if c := b.choices[index]; v != c.key {
			c.members = append(c.members, v)
		}
	}
}

// overwriteOf returns the mask of the turns that give a variable a value which owes nothing to earlier turns.
func (b *body) overwriteOf(v *variable) *node {
	next := v.next
	x, y := next.args[0], next.args[1]
	switch {
	case next.needs == 0:
		return b.g.truth(true)
	case next.isOp(ir.OpVecSelect) && next.args[2] == v.node && y.needs == 0:
		return x
	case next.isOp(ir.OpVecSelect) && y == v.node && next.args[2].needs == 0:
		return b.g.not(x)
	case !v.node.t.IsFloat():
	case (next.isOp(ir.OpVecMin) || next.isOp(ir.OpVecMax)) && y == v.node && x.needs == 0:
		return b.g.compare(orderOf(next.op, false), x, y)
	default:
		refuse("it accumulates floating-point numbers, whose order must be kept")
	}
	panic(dependentTurns)
}

const dependentTurns Refusal = "each turn needs what the one before computed"

func (b *body) newChoice(mask *node) *choice {
	g := b.g
	c := &choice{mask: mask, stamp: b.newVariable(ir.I32, g.f.Const(ir.I32, -1))}
	c.stamp.next = g.choose(mask, g.linear(b.before.unique(g.f.Const(ir.I32, 0)), ir.I32, 1), c.stamp.node)
	c.members = []*variable{c.stamp}
	if mask.needs == 0 {
		return c
	}
	cond, candidate, key := contestIn(mask, false)
	isOrdered := cond > ir.Ne && (cond < ir.LtU || !key.t.IsFloat())
	c.key = b.variableOf(key)
	isTaken := slices.ContainsFunc(b.choices, func(other *choice) bool { return slices.Contains(other.members, c.key) })
	if !isOrdered || isTaken || c.key.next != g.choose(mask, candidate, key) {
		panic(dependentTurns)
	}
	c.op = ir.OpVecMax
	if cond == ir.Lt || cond == ir.Le || cond == ir.LtU || cond == ir.LeU {
		c.op = ir.OpVecMin
	}
	c.isUnsigned = cond >= ir.LtU
	c.prefersFirst = cond == orderOf(c.op, c.isUnsigned)
	c.members = append(c.members, c.key)
	b.reductions = slices.DeleteFunc(b.reductions, func(r *reduction) bool { return r.variable == c.key })
	return c
}

// contestIn finds the relation to a variable that a mask, or its complement, holds only under. All else in it must need no variable.
func contestIn(mask *node, isInverted bool) (cond ir.Cond, candidate, key *node) {
	x, y := mask.args[0], mask.args[1]
	if mask.inverted() != nil {
		return contestIn(x, !isInverted)
	}
	if mask.kind != computed || y == nil || x.needs != 0 && y.needs != 0 {
		panic(dependentTurns)
	}
	isSwapped := x.needs != 0
	if isSwapped {
		x, y = y, x
	}
	switch {
	case mask.op == ir.OpVecAnd && !isInverted, mask.op == ir.OpVecOr && isInverted:
		return contestIn(y, isInverted)
	case mask.op == ir.OpVecAndNot && !isInverted:
		return contestIn(y, !isSwapped)
	case mask.op != ir.OpVecCompare || y.kind != carried:
		panic(dependentTurns)
	}
	cond = mask.cond
	if isSwapped {
		cond = cond.Swapped()
	}
	if isInverted {
		cond = cond.Negated(y.t)
	}
	return cond, x, y
}

// finish gives each member its value after the vector loop. The step knows their vectors.
func (c *choice) finish(s *step, results map[*node]*ir.Value) {
	g := s.g
	across := func(op ir.Op, isUnsigned bool, n *node, t ir.Type) *ir.Value {
		return s.b.across(op, numeric(t), isUnsigned, s.parts(n, t.Size())...)
	}
	isBest := g.truth(true)
	if c.key != nil {
		best := g.steady(across(c.op, c.isUnsigned, c.key.node, c.key.node.t))
		isBest = g.not(g.compare(orderOf(c.op, c.isUnsigned), best, c.key.node))
	}
	op, never := ir.OpVecMax, int64(math.MinInt32)
	if c.prefersFirst {
		op, never = ir.OpVecMin, math.MaxInt32
	}
	stamps := g.choose(isBest, c.stamp.node, g.constant(never))
	wins := g.compare(ir.Eq, stamps, g.steady(across(op, false, stamps, ir.I32)))
	for _, v := range c.members[1:] {
		results[v.node] = across(ir.OpVecOr, false, g.compute(ir.OpVecAnd, v.node.t, wins, v.node), v.node.t)
	}
}
