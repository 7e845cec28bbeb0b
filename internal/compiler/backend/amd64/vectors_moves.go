package amd64

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// These move lanes. Most instructions that do so treat each half of a 256-bit vector by itself.

func (w vectorWriter) half(x *ir.Value, offset int) *ir.Value {
	return w.s.place(w.s.f.NewLane(x, ir.V128, offset))
}

// inOrder mends the result of an instruction that packs each half of two vectors by itself.
func (w vectorWriter) inOrder(packed *ir.Value) *ir.Value {
	if w.t == ir.V128 {
		return packed
	}
	return w.with(0b11_01_10_00, "vpermq", packed)
}

func (w vectorWriter) narrow(x, y *ir.Value) *ir.Value {
	switch w.lane {
	case ir.F32:
		lower := w.sized(ir.V128).machine("vcvtpd2ps", x)
		upper := w.sized(ir.V128).machine("vcvtpd2ps", y)
		if w.t == ir.V128 {
			return w.machine("vmovlhps", lower, upper)
		}
		return w.s.place(w.s.f.NewWithLane(w.scalar(ir.OpBitcast, ir.V256, lower), ir.V128, halfSize, upper))
	case ir.I32:
		return w.inOrder(w.with(0b10_00_10_00, "vshufps", x, y))
	}
	return w.unsigned().op(ir.OpVecPack, w.lowerHalves(x), w.lowerHalves(y))
}

// lowerHalves clears the upper half of each lane of twice the size.
func (w vectorWriter) lowerHalves(x *ir.Value) *ir.Value {
	wide := w.as(ir.IntegerLane(2 * w.lane.Size()))
	isShifted := x.Op == ir.OpVecShr && x.Mem == wide.lane && x.Flags.Has(ir.Unsigned) && x.Args[1].Type == ir.I32
	if isShifted && x.Args[1].Op == ir.OpConst && x.Args[1].Int >= w.bits() {
		return x
	}
	return wide.op(ir.OpVecAnd, x, wide.repeat(1<<w.bits()-1))
}

// wordSigns gives a bit for each lane of 2 bytes.
func (w vectorWriter) wordSigns(x *ir.Value) *ir.Value {
	upper := w.s.f.Const(ir.V128, 0)
	if x.Type == ir.V256 {
		upper = w.half(x, halfSize)
	}
	return w.machine("vpmovmskb", w.sized(ir.V128).machine("vpacksswb", w.half(x, 0), upper))
}

func (w vectorWriter) shuffle(x, indices *ir.Value) *ir.Value {
	w = w.as(ir.IntegerLane(w.lane.Size())).unsigned()
	switch {
	case indices.Op == ir.OpConst && w.t == ir.V256 && w.lane.Size() >= 4:
		return w.permute(x, indices)
	case indices.Op == ir.OpConst:
		return w.shuffleBy(x, indices)
	case w.lane == ir.I8:
		return w.shuffleBytes(x, indices)
	}
	isInRange := w.compare(ir.LtU, indices, w.repeat(int64(w.t.Size()/4)))
	if w.t == ir.V128 {
		return w.op(ir.OpVecAnd, w.machine("vpermilps", x, indices), isInRange)
	}
	return w.op(ir.OpVecAnd, w.machine("vpermd", indices, x), isInRange)
}

// shuffleBytes relies on VPSHUFB, which looks within each half, and gives zero where an index has its top bit set.
func (w vectorWriter) shuffleBytes(x, indices *ir.Value) *ir.Value {
	inHalf := func(half, indices *ir.Value) *ir.Value {
		return w.machine("vpshufb", half, w.op(ir.OpVecAddSat, indices, w.repeat(0x80-halfSize)))
	}
	if w.t == ir.V128 {
		return inHalf(x, indices)
	}
	lowers := w.with(0b01_00_01_00, "vpermq", x)
	uppers := w.with(0b11_10_11_10, "vpermq", x)
	return w.op(ir.OpVecOr, inHalf(lowers, indices), inHalf(uppers, w.op(ir.OpVecXor, indices, w.repeat(halfSize))))
}

// permute moves each 4 bytes by itself, from anywhere in the vector.
func (w vectorWriter) permute(x, indices *ir.Value) *ir.Value {
	size := w.lane.Size()
	ratio := size / 4
	sources := w.s.f.LaneConst(w.t, 4, func(i int) int64 { return indices.ConstLane(size, i/ratio)*int64(ratio) + int64(i%ratio) })
	isInRange := w.s.f.LaneConst(w.t, size, func(i int) int64 {
		return pick[int64](uint64(indices.ConstLane(size, i)) < uint64(w.t.Size()/size), -1, 0)
	})
	return w.op(ir.OpVecAnd, w.machine("vpermd", sources, x), isInRange)
}

// shuffleBy gathers the bytes that stay in their half, and then those that come from the other.
func (w vectorWriter) shuffleBy(x, indices *ir.Value) *ir.Value {
	const none = 0x80
	size := w.lane.Size()
	near := slices.Repeat([]byte{none}, w.t.Size())
	far := slices.Repeat([]byte{none}, w.t.Size())
	for to := range w.t.Size() {
		index := indices.ConstLane(size, to/size)
		if from := int(index)*size + to%size; uint64(index) < uint64(w.t.Size()/size) {
			pick(from/halfSize == to/halfSize, near, far)[to] = byte(from % halfSize)
		}
	}
	result := w.repeat(0)
	if slices.Min(near) != none {
		result = w.machine("vpshufb", x, w.s.f.VectorConst(w.t, near))
	}
	if slices.Min(far) == none {
		return result
	}
	swapped := w.with(0b01_00_11_10, "vpermq", x)
	return w.op(ir.OpVecOr, result, w.machine("vpshufb", swapped, w.s.f.VectorConst(w.t, far)))
}

// halfSize is the size of half a 256-bit vector.
const halfSize = 16
