package amd64

import (
	"math"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// These compute on lanes of every type what AVX2 has an instruction for only for some.

// multiply is for lanes of 1 and of 8 bytes.
func (w vectorWriter) multiply(x, y *ir.Value) *ir.Value {
	if w.lane == ir.I8 {
		words := w.as(ir.I16).unsigned()
		eight := w.int32(8)
		odd := words.op(ir.OpVecMul, words.op(ir.OpVecShr, x, eight), words.op(ir.OpVecShr, y, eight))
		even := words.op(ir.OpVecAnd, words.op(ir.OpVecMul, x, y), words.repeat(0xFF))
		return w.op(ir.OpVecOr, even, words.op(ir.OpVecShl, odd, eight))
	}
	switch {
	case lanesFit(x, ir.I32) && lanesFit(y, ir.I32):
		return w.machine("vpmuldq", x, y)
	case lanesFit(x, ir.U32) && lanesFit(y, ir.U32):
		return w.machine("vpmuludq", x, y)
	}
	crossed := w.op(ir.OpVecAdd, w.machine("vpmuludq", w.upperHalves(x), y), w.machine("vpmuludq", x, w.upperHalves(y)))
	return w.op(ir.OpVecAdd, w.machine("vpmuludq", x, y), w.op(ir.OpVecShl, crossed, w.int32(32)))
}

// lanesFit reports whether each lane of 8 bytes is known to be in the range of I32 or of U32.
func lanesFit(v *ir.Value, part ir.Type) bool {
	switch v.Op {
	case ir.OpVecWiden:
		isUnsigned := v.Flags.Has(ir.Unsigned)
		return v.Int == 8 && !v.Mem.IsFloat() && (isUnsigned == (part == ir.U32) || isUnsigned && v.Mem.IsSmall())
	case ir.OpSplat:
		return v.Mem == ir.I64 && v.Args[0].Op == ir.OpExtend && v.Args[0].Mem == part
	case ir.OpConst:
		for index := range v.Type.Size() / 8 {
			if lane := v.ConstLane(8, index); ir.Extended(lane, part) != lane {
				return false
			}
		}
		return true
	}
	return false
}

// upperHalves moves the upper half of each 8 bytes down.
func (w vectorWriter) upperHalves(x *ir.Value) *ir.Value {
	return w.as(ir.I64).unsigned().op(ir.OpVecShr, x, w.int32(32))
}

func (w vectorWriter) multiplyHigh(x, y *ir.Value) *ir.Value {
	name := pick[ir.Name](w.isUnsigned, "vpmuludq", "vpmuldq")
	even := w.upperHalves(w.machine(name, x, y))
	odd := w.machine(name, w.upperHalves(x), w.upperHalves(y))
	return w.with(0b1010_1010, "vpblendd", even, odd)
}

// abs is for floats, and for lanes of 8 bytes.
func (w vectorWriter) abs(x *ir.Value) *ir.Value {
	if w.lane.IsFloat() {
		return w.op(ir.OpVecAnd, x, w.repeat(^(-1 << (w.bits() - 1))))
	}
	return w.machine("vblendvpd", x, w.op(ir.OpVecSub, w.repeat(0), x), x)
}

func (w vectorWriter) shift(fa *shiftFamily, x, count *ir.Value) *ir.Value {
	switch {
	case count.Type.IsVector():
		return w.from(&fa.byLane, x, count)
	case count.Op == ir.OpConst:
		return w.with(count.Int, fa.byImmediate.instruction(w.lane, w.isUnsigned), x)
	}
	return w.from(&fa.byRegister, x, w.s.place(w.s.f.NewWithLane(w.s.f.Const(ir.V128, 0), ir.I32, 0, count)))
}

func (w vectorWriter) shiftLeft(x, count *ir.Value) *ir.Value {
	if w.lane != ir.I8 {
		return w.shift(&leftShifts, x, count)
	}
	kept := w.splat(w.scalar(ir.OpShl, ir.I32, w.int32(0xFF), count))
	return w.op(ir.OpVecAnd, w.as(ir.I16).shiftLeft(x, count), kept)
}

func (w vectorWriter) shiftRight(x, count *ir.Value) *ir.Value {
	switch {
	case !w.isUnsigned && (w.lane == ir.I8 || w.lane == ir.I64):
		// Ones are shifted into a negative number by shifting zeros into its complement.
		isNegative := w.compare(ir.Gt, w.repeat(0), x)
		return w.op(ir.OpVecXor, w.unsigned().shiftRight(w.op(ir.OpVecXor, x, isNegative), count), isNegative)
	case w.lane == ir.I8:
		kept := w.splat(w.scalar(ir.OpShr, ir.I32, w.int32(0xFF), count))
		return w.op(ir.OpVecAnd, w.as(ir.I16).shiftRight(x, count), kept)
	}
	return w.shift(&rightShifts, x, count)
}

func (w vectorWriter) greater() ir.Cond { return pick(w.isUnsigned, ir.GtU, ir.Gt) }

func (w vectorWriter) compare(cond ir.Cond, x, y *ir.Value) *ir.Value {
	if w.lane.IsFloat() {
		return w.with(floatPredicates[cond], relates.instruction(w.lane, false), x, y)
	}
	w.isUnsigned = cond >= ir.LtU
	switch cond {
	case ir.Eq:
		return w.from(&equals, x, y)
	case ir.Gt:
		return w.from(&exceeds, x, y)
	case ir.GtU:
		return w.from(&exceeds, w.op(ir.OpVecXor, x, w.signBits()), w.op(ir.OpVecXor, y, w.signBits()))
	case ir.Lt, ir.LtU, ir.Le, ir.LeU:
		return w.compare(cond.Swapped(), y, x)
	}
	if cond != ir.Ne && w.lane != ir.I64 {
		return w.compare(ir.Eq, w.op(ir.OpVecMax, x, y), x)
	}
	return w.op(ir.OpVecXor, w.compare(cond.Negated(ir.I32), x, y), w.repeat(-1))
}

func (w vectorWriter) choose(mask, yes, no *ir.Value) *ir.Value {
	if mask.IsMask() {
		return w.machine("vpblendvb", no, yes, mask)
	}
	return w.op(ir.OpVecOr, w.op(ir.OpVecAnd, mask, yes), w.op(ir.OpVecAndNot, no, mask))
}

// toIntegers saturates, and turns NaN into 0. The instructions give the least integer for both.
func (w vectorWriter) toIntegers(x *ir.Value) *ir.Value {
	number := w.op(ir.OpVecAnd, x, w.compare(ir.Eq, x, x))
	if w.lane == ir.F64 {
		greatest := w.splat(w.s.f.FloatConst(ir.F64, math.MaxInt32))
		return w.sized(ir.V128).machine("vcvttpd2dq", w.op(ir.OpVecMin, number, greatest))
	}
	isTooLarge := w.compare(ir.Ge, x, w.splat(w.s.f.FloatConst(ir.F32, 1<<31)))
	return w.op(ir.OpVecXor, w.machine("vcvttps2dq", number), isTooLarge)
}

func (w vectorWriter) sumGroups(x *ir.Value) *ir.Value {
	switch {
	case w.lane == ir.I8:
		return w.machine("vpsadbw", x, w.repeat(0))
	case !w.isUnsigned:
		return w.machine("vpmaddwd", x, w.repeat(1))
	}
	pairs := w.as(ir.I32)
	return pairs.op(ir.OpVecAdd, pairs.op(ir.OpVecAnd, x, pairs.repeat(math.MaxUint16)), pairs.op(ir.OpVecShr, x, w.int32(16)))
}
