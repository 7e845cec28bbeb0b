package simd

import "github.com/vitro/vitro/internal/compiler/ir"

// These do for lanes of every type what x86 has instructions for only for some.

const andNot = "vpandn|vandn%"

func (b builder) add(x, y *ir.Value) *ir.Value      { return b.op("vpadd#|vadd%", x, y) }
func (b builder) subtract(x, y *ir.Value) *ir.Value { return b.op("vpsub#|vsub%", x, y) }
func (b builder) and(x, y *ir.Value) *ir.Value      { return b.op("vpand|vand%", x, y) }
func (b builder) or(x, y *ir.Value) *ir.Value       { return b.op("vpor|vor%", x, y) }
func (b builder) xor(x, y *ir.Value) *ir.Value      { return b.op("vpxor|vxor%", x, y) }
func (b builder) not(x *ir.Value) *ir.Value         { return b.xor(x, b.repeat(-1)) }

func (b builder) choose(mask, yes, no *ir.Value) *ir.Value {
	return b.or(b.and(mask, yes), b.op(andNot, mask, no))
}

func (b builder) multiply(x, y *ir.Value) *ir.Value {
	switch {
	case b.lane.size() == 1:
		words := b.as(ir.U16)
		odd := words.multiply(words.with(8, "vpsrlwi", x), words.with(8, "vpsrlwi", y))
		return b.or(b.and(words.multiply(x, y), words.repeat(0xFF)), words.with(8, "vpsllwi", odd))
	case b.lane.Mem == ir.I64:
		crossed := b.add(b.op("vpmuludq", b.with(32, "vpsrlqi", x), y), b.op("vpmuludq", x, b.with(32, "vpsrlqi", y)))
		return b.add(b.op("vpmuludq", x, y), b.with(32, "vpsllqi", crossed))
	}
	return b.op("vpmull#|vmul%", x, y)
}

func (b builder) negate(x *ir.Value) *ir.Value {
	if b.lane.isFloat() {
		return b.xor(x, b.signBits())
	}
	return b.subtract(b.zero(), x)
}

func (b builder) abs(x *ir.Value) *ir.Value {
	switch {
	case b.lane.Unsigned:
		return x
	case b.lane.isFloat():
		return b.op(andNot, b.signBits(), x)
	case b.lane.Mem == ir.I64:
		return b.op("vblendvpd", x, b.negate(x), x)
	}
	return b.op("vpabs#", x)
}

func (b builder) least(x, y *ir.Value) *ir.Value {
	if b.lane.Mem == ir.I64 {
		return b.op("vblendvpd", x, y, b.relate(ir.Gt, x, y))
	}
	return b.op("vpmin$#|vmin%", x, y)
}

func (b builder) greatest(x, y *ir.Value) *ir.Value {
	if b.lane.Mem == ir.I64 {
		return b.op("vblendvpd", y, x, b.relate(ir.Gt, x, y))
	}
	return b.op("vpmax$#|vmax%", x, y)
}

// shift takes a count that is not masked.
func (b builder) shift(pattern string, x, count *ir.Value) *ir.Value {
	switch {
	case count.Type.IsVector():
	case count.Op == ir.OpConst:
		return b.with(count.Int, pattern+"i", x)
	default:
		count = b.withLane(b.sized(ir.V128).zero(), ir.I32, 0, count)
	}
	return b.op(pattern, x, count)
}

func (b builder) shiftLeft(x, count *ir.Value) *ir.Value {
	if b.lane.size() == 1 {
		return b.and(b.shift("vpsllw", x, count), b.splat(b.scalar(ir.OpShl, ir.I32, 0, b.number(0xFF), count)))
	}
	return b.shift("vpsll#", x, count)
}

func (b builder) shiftInZeros(x, count *ir.Value) *ir.Value {
	if b.lane.size() == 1 {
		return b.and(b.shift("vpsrlw", x, count), b.splat(b.scalar(ir.OpShr, ir.I32, 0, b.number(0xFF), count)))
	}
	return b.shift("vpsrl#", x, count)
}

func (b builder) shiftRight(x, count *ir.Value) *ir.Value {
	switch size := b.lane.size(); {
	case b.lane.Unsigned:
		return b.shiftInZeros(x, count)
	case size == 2 || size == 4:
		return b.shift("vpsra#", x, count)
	}
	sign := b.number(1 << (b.lane.bits() - 1))
	sign = b.splat(b.scalar(ir.OpShr, sign.Type, ir.Unsigned, sign, count))
	return b.subtract(b.xor(b.shiftInZeros(x, count), sign), sign)
}

// sum adds neighbours first, since the order shows in floats.
func (b builder) sum(x *ir.Value) *ir.Value {
	switch half := b.sized(ir.V128); {
	case b.t == ir.V128:
	case b.lane.isFloat():
		return b.scalar(ir.OpAdd, b.lane.Mem, 0, half.sum(b.lower(x)), half.sum(b.upper(x)))
	default:
		return half.sum(half.add(b.lower(x), b.upper(x)))
	}
	for distance := b.lane.size(); distance < halfSize; distance *= 2 {
		x = b.add(x, b.with(int64(distance), "vpsrldq", x))
	}
	return b.laneAt(x, b.lane.Mem, 0)
}

// floatPredicates are the immediates of VCMPPS.
var floatPredicates = [ir.CondCount]int64{
	ir.Eq: 0, ir.Lt: 1, ir.Le: 2, ir.Ne: 4, ir.GeU: 5, ir.GtU: 6, ir.LtU: 9, ir.LeU: 10, ir.Ge: 13, ir.Gt: 14,
}

// relate sets the lanes in which a relation holds.
func (b builder) relate(cond ir.Cond, x, y *ir.Value) *ir.Value {
	switch {
	case b.lane.isFloat():
		return b.with(floatPredicates[cond], "vcmp%", x, y)
	case cond == ir.Eq:
		return b.op("vpcmpeq#", x, y)
	case cond == ir.Lt || cond == ir.Le:
		return b.relate(cond.Swapped(), y, x)
	case cond == ir.Ge && b.lane.size() < 8:
		return b.relate(ir.Eq, b.greatest(x, y), x)
	case cond == ir.Ge:
		return b.not(b.relate(ir.Gt, y, x))
	case b.lane.Unsigned:
		x = b.xor(x, b.signBits())
		y = b.xor(y, b.signBits())
	}
	return b.op("vpcmpgt#", x, y)
}

func (b builder) isZero(v *ir.Value) *ir.Value { return b.compare(ir.Eq, v, b.F.Const(ir.I32, 0)) }

func (b builder) all(mask *ir.Value) *ir.Value {
	return b.compare(ir.Eq, b.as(ir.U8).signs(mask), b.F.Const(ir.I32, 1<<b.t.Size()-1))
}

func (b builder) any(mask *ir.Value) *ir.Value { return b.isZero(b.isZero(b.as(ir.U8).signs(mask))) }

// signs gives a bit for each lane.
func (b builder) signs(x *ir.Value) *ir.Value {
	pattern := pick(b.lane.size() > 2, "vmovmsk%", "vpmovmskb")
	if half := b.sized(ir.V128); b.lane.size() == 2 {
		upper := half.zero()
		if b.t == ir.V256 {
			upper = b.upper(x)
		}
		x = half.op("vpacksswb", b.lower(x), upper)
	}
	return b.instruction(ir.OpMachine, ir.I32, pattern, 0, x)
}
