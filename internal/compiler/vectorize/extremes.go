package vectorize

import (
	"math"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// Math.Max and Math.Min of floats put -0 before 0, so without NaN the order of their turns does not matter. A variable that they update
// becomes a reduction on integers that are ordered as the floats are, and a NaN ends the vector loop.
//
// The methods arrive inlined, as selections. Those can tell operands apart only by their order and their signs, so a few samples show
// what they compute.

// floatExtreme returns the reduction for a variable of floats, or nil.
func (b *body) floatExtreme(v *variable) *reduction {
	other := armBeside(v.next, v.node)
	if other == nil {
		return nil
	}
	g := b.g
	t := v.node.t
	for _, op := range [...]ir.Op{ir.OpVecMin, ir.OpVecMax} {
		if !computesExtreme(op, v, other) {
			continue
		}
		b.limits.require(ir.Eq, v.first, v.first)
		b.exit = g.or(b.exit, g.compare(ir.Ne, other, other))
		whole := ir.IntegerLane(t.Size())
		bits := g.compute(ir.OpBitcast, whole, other)
		flipped := g.and(g.compare(ir.Lt, bits, g.constant(0)), g.constant(intervalOf(whole).hi))
		first := b.before.ordinal(b.before.op(ir.OpBitcast, whole, v.first))
		return &reduction{variable: v, t: whole, first: first, op: op, term: g.xor(bits, flipped), factor: 1}
	}
	return nil
}

// ordinal turns the bits of a float into an integer of the same order, or back.
func (b *builder) ordinal(bits *ir.Value) *ir.Value {
	t := bits.Type
	sign := b.op(ir.OpShr, t, bits, b.f.Const(ir.I32, int64(8*t.Size()-1)))
	return b.op(ir.OpXor, t, bits, b.op(ir.OpAnd, t, sign, b.f.Const(t, intervalOf(t).hi)))
}

// armBeside returns something that a selection may give in place of a variable, and that needs none.
func armBeside(n, variable *node) *node {
	arms := n.args[:2]
	switch {
	case n.needs == 0:
		return n
	case n.needs != variable.variable:
		return nil
	case n.isOp(ir.OpVecSelect):
		arms = n.args[1:]
	case !n.isOp(ir.OpVecMin) && !n.isOp(ir.OpVecMax):
		return nil
	}
	if found := armBeside(arms[0], variable); found != nil {
		return found
	}
	return armBeside(arms[1], variable)
}

func computesExtreme(op ir.Op, v *variable, other *node) bool {
	samples := [...]float64{-2, -1, math.Copysign(0, -1), 0, 1, 2}
	for i, x := range samples {
		for j, y := range samples {
			want := samples[min(i, j)]
			if op == ir.OpVecMax {
				want = samples[max(i, j)]
			}
			trial := trial{values: map[*node]float64{v.node: x, other: y}}
			if got := trial.float(v.next); trial.hasFailed || math.Float64bits(got) != math.Float64bits(want) {
				return false
			}
		}
	}
	return true
}

// A trial evaluates selections among some floats, by their order and their signs. It fails on anything else.
type trial struct {
	values    map[*node]float64
	hasFailed bool
}

func (t *trial) float(n *node) float64 {
	if value, ok := t.values[n]; ok || t.hasFailed {
		return value
	}
	x, y := n.args[0], n.args[1]
	switch {
	case n.isOp(ir.OpVecSelect) && t.holds(x):
		return t.float(y)
	case n.isOp(ir.OpVecSelect):
		return t.float(n.args[2])
	case n.isOp(ir.OpVecMin) && t.float(x) < t.float(y), n.isOp(ir.OpVecMax) && t.float(x) > t.float(y):
		return t.float(x)
	case n.isOp(ir.OpVecMin), n.isOp(ir.OpVecMax):
		return t.float(y)
	}
	t.hasFailed = true
	return 0
}

func (t *trial) holds(mask *node) bool {
	x, y := mask.args[0], mask.args[1]
	switch bits := mask.belowZero(); {
	case bits != nil && bits.isOp(ir.OpBitcast):
		return math.Signbit(t.float(bits.args[0]))
	case mask.inverted() != nil:
		return !t.holds(x)
	case mask.isOp(ir.OpVecAnd):
		return t.holds(x) && t.holds(y)
	case mask.isOp(ir.OpVecAndNot):
		return t.holds(x) && !t.holds(y)
	case mask.isOp(ir.OpVecOr):
		return t.holds(x) || t.holds(y)
	case mask.isOp(ir.OpVecCompare) && mask.cond == ir.Eq:
		return t.float(x) == t.float(y)
	case mask.isOp(ir.OpVecCompare) && mask.cond == ir.Gt:
		return t.float(x) > t.float(y)
	case mask.isOp(ir.OpVecCompare) && mask.cond == ir.Ge:
		return t.float(x) >= t.float(y)
	}
	t.hasFailed = true
	return false
}
