package vectorize

import (
	"math"

	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// mostTurns is the most that a vector loop runs, so that an int can count them.
const mostTurns = math.MaxInt32 - 2*vectorSize

// limits writes the tests before the vector loop, and works out how many turns are sure to go round.
type limits struct {
	before *builder
	// bypass leads to the scalar loop.
	bypass   join
	required map[*ir.Value]bool
	// last is the index of the last such turn, as far as is known, or nil. The test at the bottom of the loop has its own.
	last, lastToGoRound *ir.Value
	// applied has the indices that last is already at most.
	applied map[*ir.Value]bool
}

// require leaves all work to the scalar loop unless a relation holds.
func (l *limits) require(cond ir.Cond, a, b *ir.Value) {
	condition := l.before.compare(cond, a, b)
	switch {
	case condition.IsConst(0):
		refuse("it has too few turns, or its first one ends it")
	case condition.Op != ir.OpConst && !l.required[condition]:
		l.required[condition] = true
		l.before.goOnIf(condition, 1, l.bypass.with())
	}
}

// requireNonNull keeps the vector loop from an access that would raise NullReferenceException.
func (l *limits) requireNonNull(address *ir.Value) {
	if address.Type == ir.Ref {
		l.require(ir.Ne, address, l.before.f.Const(ir.Ref, 0))
	} else if !address.IsNonNull() {
		l.require(ir.GeU, address, l.before.word(abi.NullPageSize))
	}
}

// turns returns how many are sure to go round, or else to come to the test at the bottom.
func (l *limits) turns(mayEnd bool) *ir.Value {
	b := l.before
	last := b.word(mostTurns - 1)
	switch {
	case l.lastToGoRound != nil && mayEnd:
		last = b.prefer(ir.LtU, b.plus(l.lastToGoRound, 1), last)
	case l.lastToGoRound != nil:
		last = b.prefer(ir.LtU, l.lastToGoRound, last)
	}
	if l.last != nil {
		last = b.prefer(ir.LtU, l.last, last)
	}
	return b.plus(last, 1)
}

// keepWithin ends the vector loop before something that moves by a step has gone further than an unsigned distance.
func (l *limits) keepWithin(distance *ir.Value, step int64) {
	b := l.before
	if distance.Type == ir.I32 {
		distance = b.extend(ir.I64, ir.U32, distance)
	}
	quotient := b.f.NewValue(ir.OpDiv, ir.I64, distance, b.word(step))
	quotient.Flags = ir.Unsigned
	last := b.add(quotient)
	switch {
	case l.last == nil:
		l.last = last
	case !l.applied[last]:
		l.last = b.prefer(ir.LtU, l.last, last)
	}
	l.applied[last] = true
}

// keepFromWrapping ends the vector loop before a linear value passes either end of its type.
func (l *limits) keepFromWrapping(n *node, isUnsigned bool) {
	t := numeric(n.t)
	ends := intervalOf(t)
	if isUnsigned {
		ends = interval{0, -1}
	}
	if n.step > 0 {
		l.keepWithin(l.before.op(ir.OpSub, t, l.before.f.Const(t, ends.hi), n.scalar), n.step)
	} else {
		l.keepWithin(l.before.op(ir.OpSub, t, n.scalar, l.before.f.Const(t, ends.lo)), -n.step)
	}
}

// numeric returns the type that an address has as a number.
func numeric(t ir.Type) ir.Type {
	if t.IsWord() {
		return ir.I64
	}
	return t
}

// An operand is a steady or linear node, with its value in the first turn.
type operand struct {
	*node
	first *ir.Value
}

// keepTrue runs the vector loop only for as long as a relation holds. It reports whether it can tell how long that is.
func (l *limits) keepTrue(cond ir.Cond, a, b operand) bool {
	closing := a.step - b.step
	switch {
	case a.step == 0 && b.step == 0:
		l.require(cond, a.first, b.first)
		return true
	case cond == ir.Eq, cond == ir.Ne && closing == 0:
		return false
	case cond == ir.Ne && closing > 0:
		cond = ir.Lt
	case cond == ir.Ne:
		return l.keepTrue(ir.Lt, b, a)
	case cond == ir.Gt, cond == ir.Ge, cond == ir.GtU, cond == ir.GeU:
		return l.keepTrue(cond.Swapped(), b, a)
	}
	l.require(cond, a.first, b.first)
	if closing > 0 {
		gap := l.before.op(ir.OpSub, numeric(a.first.Type), b.first, a.first)
		if cond == ir.Lt || cond == ir.LtU {
			gap = l.before.plus(gap, -1)
		}
		l.keepWithin(gap, closing)
	}
	// While it holds, each side keeps the other from wrapping toward it.
	if a.step < 0 {
		l.keepFromWrapping(a.node, cond >= ir.LtU)
	}
	if b.step > 0 {
		l.keepFromWrapping(b.node, cond >= ir.LtU)
	}
	return true
}
