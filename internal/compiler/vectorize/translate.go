package vectorize

import (
	"math"
	"slices"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// These give the node for a value that only computes. They run when something needs the value, and not in the order of the loop.

// largestStep bounds that of a linear value, so that no distance overflows.
const largestStep = 1 << 20

func (s *scanner) nodeOf(v *ir.Value) *node {
	if !s.loop.Contains(v.Block) {
		return s.g.steady(s.before.unique(v))
	}
	if s.nodes[v] != nil {
		return s.nodes[v]
	}
	if v.Op == ir.OpPhi {
		s.nodes[v] = s.paths.merge(v, s.nodeOf)
		return s.nodes[v]
	}
	args := make([]*node, len(v.Args))
	for i, arg := range v.Args {
		args[i] = s.nodeOf(arg)
	}
	s.nodes[v] = s.apply(v, args...)
	return s.nodes[v]
}

// apply returns the node of what an operation makes of other operands.
func (s *scanner) apply(v *ir.Value, args ...*node) *node {
	if slices.ContainsFunc(args, func(arg *node) bool { return !arg.isAffine() }) {
		return s.translate(v, args)
	}
	step, isLinear := s.stepOf(v, args)
	if !isLinear || max(step, -step) > largestStep {
		return s.translate(v, args)
	}
	first := s.f.Clone(v)
	first.Flags &= ir.Unsigned | ir.Exact
	for i, arg := range args {
		first.Args[i] = s.before.firstOf(arg, v.Args[i].Type)
	}
	return s.g.linear(s.before.add(first), v.Type, step)
}

// stepOf says by how much an operation on steady and linear values moves in each turn, if that is a constant.
func (s *scanner) stepOf(v *ir.Value, args []*node) (step int64, isLinear bool) {
	if !slices.ContainsFunc(args, func(arg *node) bool { return arg.kind == linear }) {
		return 0, true
	}
	a, b := args[0], args[len(args)-1]
	switch v.Op {
	case ir.OpAdd:
		return a.step + b.step, true
	case ir.OpSub:
		return a.step - b.step, true
	case ir.OpNeg, ir.OpNot:
		return -a.step, true
	case ir.OpMul:
		return a.step * b.lo, b.isConst() && b.within(small)
	case ir.OpShl:
		return a.step << (b.lo & 31), b.isConst() && b.within(interval{0, 31})
	case ir.OpTruncate:
		return a.step, true
	case ir.OpExtend:
		// The extension moves as its operand does until that wraps. One that moves fast would soon end the vector loop.
		const slow = 64
		if v.Mem.Size() != 4 || a.t != ir.I32 || max(a.step, -a.step) > slow {
			return 0, false
		}
		if !s.isIndex[a] {
			s.limits.keepFromWrapping(a, v.Mem == ir.U32)
		}
		return a.step, true
	}
	return 0, false
}

var floatOperations = [ir.OpCount]ir.Op{
	ir.OpAdd: ir.OpVecAdd, ir.OpSub: ir.OpVecSub, ir.OpMul: ir.OpVecMul, ir.OpDiv: ir.OpVecDiv, ir.OpAbs: ir.OpVecAbs,
	ir.OpSqrt: ir.OpVecSqrt, ir.OpFloor: ir.OpVecFloor, ir.OpCeil: ir.OpVecCeil, ir.OpTrunc: ir.OpVecTrunc,
	ir.OpRoundEven: ir.OpVecRoundEven, ir.OpFloatToFloat: ir.OpFloatToFloat, ir.OpBitcast: ir.OpBitcast,
}

// translate returns an operation on lanes.
func (s *scanner) translate(v *ir.Value, args []*node) *node {
	var n *node
	switch {
	case isReference(v.Type):
		refuse("it computes another reference in each turn")
	case v.Type.IsFloat():
		n = s.translateFloat(v, args)
	default:
		n = s.translateInteger(v, args)
	}
	if n == nil && v.Op == ir.OpMachine {
		refuse("it uses the instruction %v", v.Sym.Entity)
	} else if n == nil {
		refuse("vectors have no %v for such numbers", v.Op)
	}
	return n
}

func isReference(t ir.Type) bool { return t == ir.Ref || t == ir.Byref }

func (s *scanner) translateFloat(v *ir.Value, args []*node) *node {
	g, a := s.g, args[0]
	if op := floatOperations[v.Op]; op != ir.OpInvalid {
		return g.compute(op, v.Type, args...)
	}
	switch {
	case v.Op == ir.OpNeg:
		sign := s.before.unique(s.f.FloatConst(v.Type, math.Copysign(0, -1)))
		return g.compute(ir.OpVecXor, v.Type, a, g.steady(sign))
	case v.Op == ir.OpIntToFloat && a.fitsSigned(4) && (a.lo >= 0 || !v.Flags.Has(ir.Unsigned)):
		return g.compute(ir.OpVecIntToFloat, v.Type, a)
	}
	return nil
}

func (s *scanner) translateInteger(v *ir.Value, args []*node) *node {
	g, t := s.g, v.Type
	a, b := args[0], args[len(args)-1]
	isUnsigned := v.Flags.Has(ir.Unsigned)
	switch v.Op {
	case ir.OpAdd:
		return g.add(t, a, b)
	case ir.OpSub:
		return g.subtract(t, a, b)
	case ir.OpMul:
		return g.multiply(t, a, b)
	case ir.OpDiv:
		return g.divide(t, isUnsigned, a, b)
	case ir.OpRem:
		return g.remainder(t, isUnsigned, a, b)
	case ir.OpNeg:
		return g.negate(t, a)
	case ir.OpNot:
		return g.not(a)
	case ir.OpAnd, ir.OpOr, ir.OpXor:
		return g.bitwise(v.Op, a, b)
	case ir.OpShl:
		return g.shiftLeft(t, a, s.count(t, b, false))
	case ir.OpShr:
		return g.shiftRight(t, isUnsigned, a, s.count(t, b, false))
	case ir.OpRotl, ir.OpRotr:
		left := g.shiftLeft(t, a, s.count(t, b, v.Op == ir.OpRotr))
		return g.or(left, g.shiftRight(t, true, a, s.count(t, b, v.Op == ir.OpRotl)))
	case ir.OpByteSwap:
		return g.compute(ir.OpByteSwap, t, a)
	case ir.OpCompare:
		return g.negate(ir.I32, g.compare(v.Cond, a, b))
	case ir.OpSelect:
		return g.choose(g.holds(a), args[1], b)
	case ir.OpExtend:
		return g.extend(v.Mem, a)
	case ir.OpTruncate:
		return g.extend(ir.I32, a)
	case ir.OpFloatToInt:
		if t == ir.I32 && !isUnsigned {
			return g.compute(ir.OpVecFloatToInt, t, a)
		}
	case ir.OpBitcast:
		if a.t.IsFloat() {
			return g.compute(ir.OpBitcast, t, a)
		}
		return a
	}
	return nil
}

// bitwise works on the masks of truth values, if it is given two.
func (g *graph) bitwise(op ir.Op, a, b *node) *node {
	apply := g.and
	switch op {
	case ir.OpOr:
		apply = g.or
	case ir.OpXor:
		apply = g.xor
	}
	x := g.maskOfBool(a)
	y := g.maskOfBool(b)
	if x != nil && y != nil {
		return g.negate(ir.I32, apply(x, y))
	}
	return apply(a, b)
}

// count returns that of a shift, or its negation, modulo the width of a type.
func (s *scanner) count(t ir.Type, n *node, isNegated bool) *node {
	mask := int64(8*t.Size() - 1)
	if n.kind != steady {
		if isNegated {
			n = s.g.negate(ir.I32, s.g.extend(ir.I32, n))
		}
		return s.g.and(n, s.g.constant(mask))
	}
	count := s.before.firstOf(n, ir.I32)
	if isNegated {
		count = s.before.op(ir.OpNeg, ir.I32, count)
	}
	return s.g.steady(s.before.op(ir.OpAnd, ir.I32, count, s.f.Const(ir.I32, mask)))
}
