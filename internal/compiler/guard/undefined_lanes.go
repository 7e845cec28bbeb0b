package guard

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// The mask of a vector is a vector. Each lane follows the rule for the same operation on scalars, so undefined lanes stay apart
// from the others, and can be dropped.

// involvesVectors reports whether a value takes or gives one.
func involvesVectors(v *ir.Value) bool {
	return v.Type.IsVector() || slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return arg.Type.IsVector() })
}

// operandMasks returns nil if all operands are plainly defined.
func (sh *shades) operandMasks(v *ir.Value) []*ir.Value {
	masks := make([]*ir.Value, len(v.Args))
	for i, arg := range v.Args {
		masks[i] = sh.undefined(arg)
	}
	if slices.ContainsFunc(masks, func(mask *ir.Value) bool { return !mask.IsConst(0) }) {
		return masks
	}
	return nil
}

// undefinedLanes is deriveUndefined for the IR's own operations on vectors.
func (sh *shades) undefinedLanes(v *ir.Value, masks []*ir.Value) *ir.Value {
	e := sh.e
	w := e.lanes(v.Type, v.Mem.Size())
	switch v.Op {
	case ir.OpBitcast:
		return e.withLane(w.zero(), masks[0].Type, 0, masks[0])
	case ir.OpSplat:
		return w.splat(masks[0])
	case ir.OpLane:
		return e.lane(masks[0], maskMem(v.Mem), int(v.Int))
	case ir.OpWithLane:
		return e.withLane(masks[0], maskMem(v.Mem), int(v.Int), masks[1])
	case ir.OpVecSigns:
		return e.signs(masks[0], w.size)
	case ir.OpVecAdd, ir.OpVecSub, ir.OpVecXor:
		return w.or(masks[0], masks[1])
	case ir.OpVecAnd, ir.OpVecOr, ir.OpVecAndNot:
		return w.undefinedBits(v.Op, v.Args, masks)
	case ir.OpVecSelect:
		differing := w.or(w.op(ir.OpVecXor, v.Args[1], v.Args[2]), masks[1], masks[2])
		return w.or(w.op(ir.OpVecSelect, v.Args[0], masks[1], masks[2]), w.and(masks[0], differing))
	case ir.OpVecShl, ir.OpVecShr, ir.OpVecShuffle:
		return w.or(e.likeWith(v, masks[0], v.Args[1]), w.spoiledBy(masks[1]))
	case ir.OpVecCompare:
		return w.undecided(v.Cond, v, masks)
	case ir.OpVecMin, ir.OpVecMax, ir.OpVecMul:
		if !v.Mem.IsFloat() {
			return w.undefinedIntegers(v, masks)
		}
	case ir.OpVecWiden, ir.OpVecNarrow, ir.OpVecPack, ir.OpVecIntToFloat, ir.OpVecFloatToInt, ir.OpVecSumGroups:
		return e.undefinedConversion(v, masks)
	}
	return w.smeared(w.or(masks[0], masks[1:]...))
}

// spoiledBy returns the lanes that an undefined count or index makes undefined. A scalar one counts for all.
func (w laneWriter) spoiledBy(control *ir.Value) *ir.Value {
	if control.Type.IsVector() {
		return w.smeared(control)
	}
	return w.e.smeared(w.t, control)
}

// undefinedBits is for and, or and and-not, where a defined bit that settles the result hides an undefined one.
func (w laneWriter) undefinedBits(op ir.Op, args, masks []*ir.Value) *ir.Value {
	passedBy := func(mask, other *ir.Value, isInverted bool) *ir.Value {
		if isInverted {
			return w.andNot(mask, other)
		}
		return w.and(mask, other)
	}
	first := passedBy(masks[0], args[1], op != ir.OpVecAnd)
	second := passedBy(masks[1], args[0], op == ir.OpVecOr)
	return w.or(first, second, w.and(masks[0], masks[1]))
}

// undecided sets the lanes in which a relation between a value's operands depends on undefined bits.
func (w laneWriter) undecided(cond ir.Cond, v *ir.Value, masks []*ir.Value) *ir.Value {
	a, b := v.Args[0], v.Args[1]
	either := w.or(masks[0], masks[1])
	switch {
	case v.Mem.IsFloat():
		return w.smeared(either)
	case cond <= ir.Ne:
		differing := w.andNot(w.op(ir.OpVecXor, a, b), either)
		return w.andNot(w.smeared(either), w.smeared(differing))
	case cond < ir.LtU:
		a = w.op(ir.OpVecXor, a, w.signBits())
		b = w.op(ir.OpVecXor, b, w.signBits())
		cond += ir.LtU - ir.Lt
	}
	atBest := w.compare(cond, w.andNot(a, masks[0]), w.or(b, masks[1]))
	atWorst := w.compare(cond, w.or(a, masks[0]), w.andNot(b, masks[1]))
	return w.op(ir.OpVecXor, atBest, atWorst)
}

// undefinedIntegers is for products, which a defined zero settles, and for extremes, which a decided order does.
func (w laneWriter) undefinedIntegers(v *ir.Value, masks []*ir.Value) *ir.Value {
	a, b := v.Args[0], v.Args[1]
	if v.Op == ir.OpVecMul {
		mayBeNonZero := w.and(w.smeared(w.or(a, masks[0])), w.smeared(w.or(b, masks[1])))
		return w.and(w.smeared(w.or(masks[0], masks[1])), mayBeNonZero)
	}
	cond := ir.Lt
	if v.Flags.Has(ir.Unsigned) {
		cond = ir.LtU
	}
	if v.Op == ir.OpVecMax {
		cond = cond.Swapped()
	}
	return w.or(w.op(ir.OpVecSelect, w.compare(cond, a, b), masks[0], masks[1]), w.undecided(cond, v, masks))
}

func (e *emitter) undefinedConversion(v *ir.Value, masks []*ir.Value) *ir.Value {
	const single, double = 4, 8
	size := v.Mem.Size()
	from := e.lanes(v.Args[0].Type, size)
	switch {
	case v.Op == ir.OpVecSumGroups && size == 1:
		return from.sized(double).smeared(masks[0])
	case v.Op == ir.OpVecSumGroups:
		return from.sized(2 * size).smeared(masks[0])
	case v.Op == ir.OpVecPack, v.Op == ir.OpVecNarrow && v.Mem.IsFloat():
		wide := from.sized(2 * size)
		return from.op(ir.OpVecNarrow, wide.smeared(masks[0]), wide.smeared(masks[1]))
	case !v.Mem.IsFloat():
		return e.likeWith(v, masks...)
	case v.Op == ir.OpVecWiden, v.Op == ir.OpVecIntToFloat && size == double:
		return from.sized(single).widened(v.Type, masks[0])
	case size == double:
		return from.narrowed(masks[0])
	}
	return from.smeared(masks[0])
}
