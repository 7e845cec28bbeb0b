package guard

import "github.com/vitro/vitro/internal/compiler/ir"

// A laneWriter writes operations on vectors of one type, whose lanes it takes as integers of one size.
type laneWriter struct {
	e    *emitter
	t    ir.Type
	size int
}

func (e *emitter) lanes(t ir.Type, size int) laneWriter { return laneWriter{e, t, size} }

func (w laneWriter) sized(size int) laneWriter { return laneWriter{w.e, w.t, size} }

func (w laneWriter) zero() *ir.Value { return w.e.f.Const(w.t, 0) }

func (w laneWriter) repeat(bits int64) *ir.Value {
	return w.e.f.LaneConst(w.t, w.size, func(int) int64 { return bits })
}

// chosen has the lanes set whose bits are set in a number.
func (w laneWriter) chosen(bits int64) *ir.Value {
	return w.e.f.LaneConst(w.t, w.size, func(index int) int64 { return -(bits >> index & 1) })
}

func (w laneWriter) signBits() *ir.Value { return w.repeat(-1 << (8*w.size - 1)) }

func (w laneWriter) op(op ir.Op, args ...*ir.Value) *ir.Value {
	return w.e.add(w.e.f.NewOnLanes(op, w.t, ir.IntegerLane(w.size), 0, args...))
}

func (w laneWriter) and(a, b *ir.Value) *ir.Value    { return w.op(ir.OpVecAnd, a, b) }
func (w laneWriter) andNot(a, b *ir.Value) *ir.Value { return w.op(ir.OpVecAndNot, a, b) }

func (w laneWriter) or(first *ir.Value, others ...*ir.Value) *ir.Value {
	for _, other := range others {
		first = w.op(ir.OpVecOr, first, other)
	}
	return first
}

func (w laneWriter) compare(cond ir.Cond, a, b *ir.Value) *ir.Value {
	v := w.e.f.NewOnLanes(ir.OpVecCompare, w.t, ir.IntegerLane(w.size), 0, a, b)
	v.Cond = cond
	return w.e.add(v)
}

// smeared fills each lane that has any bit.
func (w laneWriter) smeared(mask *ir.Value) *ir.Value { return w.compare(ir.Ne, mask, w.zero()) }

func (w laneWriter) splat(scalar *ir.Value) *ir.Value {
	v := w.e.f.NewValue(ir.OpSplat, w.t, scalar)
	v.Mem = ir.IntegerLane(w.size)
	return w.e.add(v)
}

// widened extends the first lanes of a mask to twice their size. A lane that has any bit comes out full.
func (w laneWriter) widened(t ir.Type, mask *ir.Value) *ir.Value {
	v := w.e.f.NewOnLanes(ir.OpVecWiden, t, ir.IntegerLane(w.size), 0, w.smeared(mask))
	v.Int = int64(2 * w.size)
	return w.e.add(v)
}

// narrowed is the reverse. It gives a V128, which is filled up with zeros.
func (w laneWriter) narrowed(mask *ir.Value) *ir.Value {
	half := w.e.lanes(ir.V128, w.size/2)
	mask = w.smeared(mask)
	if w.t == ir.V128 {
		return half.op(ir.OpVecNarrow, mask, half.zero())
	}
	return half.op(ir.OpVecNarrow, w.e.lane(mask, ir.V128, 0), w.e.lane(mask, ir.V128, ir.V128.Size()))
}

func (e *emitter) lane(vector *ir.Value, part ir.Type, offset int) *ir.Value {
	return e.add(e.f.NewLane(vector, part, offset))
}

func (e *emitter) withLane(vector *ir.Value, part ir.Type, offset int, value *ir.Value) *ir.Value {
	return e.add(e.f.NewWithLane(vector, part, offset, value))
}

// signs gives the top bit of each lane of some size.
func (e *emitter) signs(vector *ir.Value, size int) *ir.Value {
	return e.add(e.f.NewOnLanes(ir.OpVecSigns, ir.I32, ir.IntegerLane(size), 0, vector))
}

// isNonZero is 1 if a scalar or a vector has any bit.
func (e *emitter) isNonZero(v *ir.Value) *ir.Value {
	if v.Type.IsVector() {
		v = e.signs(e.lanes(v.Type, 1).smeared(v), 1)
	}
	return e.is(ir.Ne, v, 0)
}

// likeWith repeats an operation on other operands.
func (e *emitter) likeWith(v *ir.Value, args ...*ir.Value) *ir.Value {
	copied := e.f.Clone(v)
	copied.Type = maskType(v.Type)
	copied.SetArgs(args...)
	return e.add(copied)
}
