package simd

import "github.com/vitro/vitro/internal/compiler/ir"

// onLanes writes an operation on the builder's lanes. Only those that mind the sign get it, so that equal ones look alike.
func (b builder) onLanes(op ir.Op, args ...*ir.Value) *ir.Value {
	return b.Emit(b.newOnLanes(op, args...))
}

func (b builder) newOnLanes(op ir.Op, args ...*ir.Value) *ir.Value {
	v := b.F.NewOnLanes(op, b.t, b.lane.irType(), 0, args...)
	switch op {
	case ir.OpVecAddSat, ir.OpVecSubSat, ir.OpVecMin, ir.OpVecMax, ir.OpVecShr, ir.OpVecWiden, ir.OpVecPack:
		v.Flags = pick(b.lane.Unsigned, ir.Unsigned, 0)
	}
	return v
}

func (b builder) not(x *ir.Value) *ir.Value { return b.onLanes(ir.OpVecXor, x, b.repeat(-1)) }

func (b builder) negate(x *ir.Value) *ir.Value {
	if b.lane.isFloat() {
		return b.onLanes(ir.OpVecXor, x, b.signBits())
	}
	return b.onLanes(ir.OpVecSub, b.zero(), x)
}

func (b builder) abs(x *ir.Value) *ir.Value {
	if b.lane.Unsigned {
		return x
	}
	return b.onLanes(ir.OpVecAbs, x)
}

// sum adds neighbours first, since the order shows in floats.
func (b builder) sum(x *ir.Value) *ir.Value {
	switch half := b.sized(ir.V128); {
	case b.t == ir.V128:
	case b.lane.isFloat():
		return b.scalar(ir.OpAdd, b.lane.Mem, 0, half.sum(b.lower(x)), half.sum(b.upper(x)))
	default:
		return half.sum(half.onLanes(ir.OpVecAdd, b.lower(x), b.upper(x)))
	}
	words := builder{b.Call, b.t, Lane{ir.I64, true}}
	for distance := b.lane.bits(); distance < 64; distance *= 2 {
		x = b.onLanes(ir.OpVecAdd, x, words.onLanes(ir.OpVecShr, x, b.F.Const(ir.I32, distance)))
	}
	return b.laneAt(b.onLanes(ir.OpVecAdd, x, b.laneAt(x, ir.V64, halfSize/2)), b.lane.Mem, 0)
}

// relate sets the lanes in which a relation holds.
func (b builder) relate(cond ir.Cond, x, y *ir.Value) *ir.Value {
	v := b.newOnLanes(ir.OpVecCompare, x, y)
	v.Cond = cond
	if b.lane.Unsigned && cond > ir.Ne {
		v.Cond += ir.LtU - ir.Lt
	}
	return b.Emit(v)
}

func (b builder) isZero(v *ir.Value) *ir.Value { return b.compare(ir.Eq, v, b.F.Const(ir.I32, 0)) }

func (b builder) all(mask *ir.Value) *ir.Value {
	return b.compare(ir.Eq, b.as(ir.U8).signs(mask), b.F.Const(ir.I32, 1<<b.t.Size()-1))
}

func (b builder) any(mask *ir.Value) *ir.Value { return b.isZero(b.isZero(b.as(ir.U8).signs(mask))) }

// signs gives a bit for each lane.
func (b builder) signs(x *ir.Value) *ir.Value { return b.sized(ir.I32).onLanes(ir.OpVecSigns, x) }
