package simd

import (
	"strings"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// These build vectors, convert them and move their lanes.

// reinterpret cuts a vector, or lengthens it with zeros unless the method is one of the unsafe ones.
func reinterpret(b builder) *ir.Value {
	switch from, to := b.Params[0].Vector, b.Result.Vector; {
	case from == ir.Void || to == ir.Void:
		return nil
	case to.Size() <= from.Size():
		return b.laneAt(b.Args[0], to, 0)
	case !strings.HasSuffix(b.Name, "Unsafe"):
		return b.withLane(b.sized(to.Widened()).zero(), from, 0, b.Args[0])
	case to == ir.V256:
		return b.scalar(ir.OpBitcast, to, 0, b.Args[0])
	}
	return b.Args[0]
}

func (b builder) build(lane func(index int) *ir.Value) *ir.Value {
	if half := b.sized(ir.V128); b.t == ir.V256 {
		return b.join(half.build(lane), half.build(func(index int) *ir.Value { return lane(half.count() + index) }))
	}
	v := b.scalar(ir.OpBitcast, b.t, 0, lane(0))
	for index := 1; index < b.count(); index++ {
		v = b.withLane(v, b.lane.Mem, index*b.lane.size(), lane(index))
	}
	return v
}

func create(b builder) *ir.Value {
	switch {
	case b.Params[0].Vector != ir.Void:
		return b.join(b.Args[0], b.Args[len(b.Args)-1])
	case len(b.Args) == 1:
		return b.splat(b.Args[0])
	}
	return b.build(func(index int) *ir.Value { return b.Args[index] })
}

func element(b builder) *ir.Value {
	index := b.Args[1]
	if index.Op != ir.OpConst || index.Uint() >= uint64(b.count()) {
		return nil
	}
	if offset := int(index.Int) * b.lane.size(); len(b.Args) == 3 {
		return b.withLane(b.Args[0], b.lane.Mem, offset, b.Args[2])
	}
	return b.laneAt(b.Args[0], b.lane.Mem, int(index.Int)*b.lane.size())
}

// halved returns a builder for lanes of half the size.
func (b builder) halved() builder {
	if b.lane.isFloat() {
		return b.as(ir.F32)
	}
	return b.as(integerOfSize(b.lane.size() / 2))
}

func narrow(b builder) *ir.Value { return b.halved().onLanes(ir.OpVecNarrow, b.Args...) }

func narrowSaturating(b builder) *ir.Value {
	x, y := b.Args[0], b.Args[1]
	if b.lane.size() == 8 {
		return nil
	}
	if b.lane.Unsigned {
		greatest := b.repeat(1<<(b.lane.bits()/2) - 1)
		x = b.onLanes(ir.OpVecMin, x, greatest)
		y = b.onLanes(ir.OpVecMin, y, greatest)
	}
	return b.halved().onLanes(ir.OpVecPack, x, y)
}

// widen converts the first lanes of a vector to those of the call's result.
func (b builder) widen(t ir.Type, x *ir.Value) *ir.Value {
	v := b.sized(t).newOnLanes(ir.OpVecWiden, x)
	v.Int = int64(b.Result.size())
	return b.Emit(v)
}

func widenUpper(b builder) *ir.Value {
	if b.t == ir.V256 {
		return b.widen(b.t, b.upper(b.Args[0]))
	}
	return b.widen(b.t, b.laneAt(b.Args[0], ir.V64, halfSize/2))
}

func toSingle(b builder) *ir.Value {
	if b.lane.Unsigned {
		return nil
	}
	return b.as(ir.F32).onLanes(ir.OpVecIntToFloat, b.Args[0])
}

func shuffleNative(b builder) *ir.Value {
	if b.lane.size() == 1 && b.t == ir.V128 {
		return b.op("vpshufb", b.Args[0], b.Args[1])
	}
	return shuffle(b)
}

func shuffle(b builder) *ir.Value {
	size := b.lane.size()
	if b.Args[1].Op != ir.OpConst && size != 1 && size != 4 {
		return nil
	}
	return b.as(integerOfSize(size)).onLanes(ir.OpVecShuffle, b.Args...)
}
