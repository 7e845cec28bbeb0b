package simd

import (
	"slices"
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

// inOrder mends the result of an instruction that packs each half of two vectors by itself.
func (b builder) inOrder(packed *ir.Value) *ir.Value {
	if b.t == ir.V128 {
		return packed
	}
	return b.with(0b11_01_10_00, "vpermq", packed)
}

func (b builder) pack(signedness string, x, y *ir.Value) *ir.Value {
	return b.op("vpack"+signedness+pick(b.lane.size() == 2, "swb", "sdw"), x, y)
}

func (b builder) halfMask() *ir.Value { return b.repeat(1<<(b.lane.bits()/2) - 1) }

func narrow(b builder) *ir.Value {
	x, y := b.Args[0], b.Args[1]
	half := b.sized(ir.V128)
	switch {
	case b.lane.isFloat() && b.t == ir.V256:
		return b.join(half.op("vcvtpd2ps", x), half.op("vcvtpd2ps", y))
	case b.lane.isFloat():
		return b.op("vmovlhps", b.op("vcvtpd2ps", x), b.op("vcvtpd2ps", y))
	case b.lane.size() == 8:
		return b.inOrder(b.with(0b10_00_10_00, "vshufps", x, y))
	default:
		return b.inOrder(b.pack("u", b.and(x, b.halfMask()), b.and(y, b.halfMask())))
	}
}

func narrowSaturating(b builder) *ir.Value {
	switch x, y := b.Args[0], b.Args[1]; {
	case b.lane.size() == 8:
		return nil
	case b.lane.Unsigned:
		return b.inOrder(b.pack("u", b.least(x, b.halfMask()), b.least(y, b.halfMask())))
	default:
		return b.inOrder(b.pack("s", x, y))
	}
}

// widen converts the first lanes of a vector to those of the call's result.
func (b builder) widen(t ir.Type, x *ir.Value) *ir.Value {
	pattern := pick(b.lane.Unsigned, "vpmovzx#", "vpmovsx#") + b.Result.mnemonic("#") + "|vcvtps2pd"
	return b.sized(t).op(pattern, x)
}

func widenUpper(b builder) *ir.Value {
	if b.t == ir.V256 {
		return b.widen(b.t, b.upper(b.Args[0]))
	}
	return b.widen(b.t, b.with(halfSize/2, "vpsrldq", b.Args[0]))
}

func toSingle(b builder) *ir.Value {
	if b.lane.Unsigned {
		return nil
	}
	return b.op("vcvtdq2ps", b.Args[0])
}

// toInt32 saturates, and turns NaN into 0. The instruction gives the least integer for both.
func toInt32(b builder) *ir.Value {
	x := b.Args[0]
	return b.xor(b.op("vcvttps2dq", b.and(x, b.relate(ir.Eq, x, x))), b.relate(ir.Ge, x, b.splat(b.number(1<<31))))
}

func shuffleNative(b builder) *ir.Value {
	if b.lane.size() == 1 && b.t == ir.V128 {
		return b.op("vpshufb", b.Args[0], b.Args[1])
	}
	return shuffle(b)
}

// shuffle gives zero for an index that is out of range.
func shuffle(b builder) *ir.Value {
	x, indices := b.Args[0], b.Args[1]
	b.lane = Lane{integerOfSize(b.lane.size()), true}
	switch {
	case indices.Op == ir.OpConst:
		return b.shuffleBy(x, indices.Bytes())
	case b.lane.size() == 1:
		return b.shuffleBytes(x, indices)
	case b.lane.size() == 4:
		isInRange := b.relate(ir.Lt, indices, b.repeat(int64(b.count())))
		if b.t == ir.V128 {
			return b.and(b.op("vpermilps", x, indices), isInRange)
		}
		return b.and(b.op("vpermd", indices, x), isInRange)
	}
	return nil
}

// shuffleBytes relies on VPSHUFB, which looks within each half, and gives zero where an index has its top bit set.
func (b builder) shuffleBytes(x, indices *ir.Value) *ir.Value {
	inHalf := func(half, indices *ir.Value) *ir.Value {
		return b.op("vpshufb", half, b.op("vpaddusb", indices, b.repeat(0x80-halfSize)))
	}
	if b.t == ir.V128 {
		return inHalf(x, indices)
	}
	lowers := b.with(0b01_00_01_00, "vpermq", x)
	uppers := b.with(0b11_10_11_10, "vpermq", x)
	return b.or(inHalf(lowers, indices), inHalf(uppers, b.xor(indices, b.repeat(halfSize))))
}

func (b builder) shuffleBy(x *ir.Value, indices []byte) *ir.Value {
	const none = 0x80
	size := b.lane.size()
	near := slices.Repeat([]byte{none}, len(indices))
	far := slices.Repeat([]byte{none}, len(indices))
	for to := range indices {
		index := b.F.ConstAt(b.lane.Mem, indices[to/size*size:]).Uint()
		if from := int(index)*size + to%size; index < uint64(b.count()) {
			pick(from/halfSize == to/halfSize, near, far)[to] = byte(from % halfSize)
		}
	}
	result := b.op("vpshufb", x, b.F.VectorConst(b.t, near))
	if slices.Min(far) == none {
		return result
	}
	return b.or(result, b.op("vpshufb", b.with(0b01_00_11_10, "vpermq", x), b.F.VectorConst(b.t, far)))
}
