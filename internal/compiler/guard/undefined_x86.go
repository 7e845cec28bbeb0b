package guard

import (
	"strings"
	"sync"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// These are the masks of the x86 instructions that programs name. An instruction that has no rule here, such as one of
// cryptography, gives a result that is all undefined if any bit of an operand is.

// An instructionRule gives the mask of an instruction's result from those of its operands.
type instructionRule func(e *emitter, v *ir.Value, masks []*ir.Value) *ir.Value

var instructionRules = sync.OnceValue(func() map[string]instructionRule {
	all := map[string]instructionRule{}
	add := func(rule instructionRule, names string) {
		for name := range strings.FieldsSeq(names) {
			all[name] = rule
		}
	}
	add(moves, `vpalignr vpblendw vpblendd vblendps vblendpd vmovshdup vmovsldup vmovddup vmovhlps vmovlhps vpermilpsi vpermilpdi
		vperm2i128 vpermq vpslldq vpsrldq vpshufd vpshufhw vpshuflw vshufps vshufpd vinsertps vunpcklps vunpcklpd vunpckhps vunpckhpd
		vpunpcklbw vpunpcklwd vpunpckldq vpunpcklqdq vpunpckhbw vpunpckhwd vpunpckhdq vpunpckhqdq
		vpbroadcastb vpbroadcastw vpbroadcastd vpbroadcastq`)
	add(movesBy(1, 1), "vpshufb")
	add(movesBy(1, 4), "vpermilps vpsllvd vpsrlvd vpsravd")
	add(movesBy(1, 8), "vpermilpd vpsllvq vpsrlvq")
	add(movesBy(0, 4), "vpermd")
	add(movesByNumber, "vpsllw vpslld vpsllq vpsrlw vpsrld vpsrlq vpsraw vpsrad pdep pext bzhi bextr")
	add(blends(1), "vpblendvb")
	add(blends(4), "vblendvps")
	add(blends(8), "vblendvpd")
	add(packs(2, "vpacksswb"), "vpacksswb vpackuswb")
	add(packs(4, "vpackssdw"), "vpackssdw vpackusdw")
	add(computes(1), "vpavgb vpsignb")
	add(computes(2), "vpavgw vpsignw vpmulhw vpmulhuw vpmulhrsw vpmaddubsw")
	add(computes(4), "vpsignd vpmaddwd vrcpps vrsqrtps vcvtdq2ps vcvtps2dq vcvttps2dq")
	add(computes(8), "vpsadbw")
	add(multipliesEvenLanes, "vpmuldq vpmuludq")
	add(addsNeighbours(2, "vphaddw"), "vphaddw vphaddsw vphsubw vphsubsw")
	add(addsNeighbours(4, "vphaddd"), "vphaddd vphsubd vhaddps vhsubps")
	add(addsHalves, "vhaddpd vhsubpd")
	add(widens, "vcvtps2pd vcvtdq2pd")
	add(narrows, "vcvtpd2ps vcvtpd2dq vcvttpd2dq")
	add(replacesFirst(ir.I32, ir.I64), "vcvtss2sd")
	add(replacesFirst(ir.I64, ir.I32), "vcvtsd2ss")
	add(clearsBits, "andn")
	add(func(_ *emitter, _ *ir.Value, masks []*ir.Value) *ir.Value { return masks[0] }, "blsr blsi blsmsk")
	for letter, lane := range map[string]ir.Type{"s": ir.I32, "d": ir.I64} {
		suffixed := func(suffix, names string) string { return strings.ReplaceAll(names+" ", " ", suffix+letter+" ") }
		const fused = "vfmadd213 vfnmadd213 vfmsub213 vfnmsub213"
		add(computes(lane.Size()), suffixed("p", fused+" vfmaddsub213 vfmsubadd213 vaddsub vcmp vround"))
		add(computesFirst(lane), suffixed("s", fused+" vadd vsub vmul vdiv vmin vmax vcmp"))
		add(replacesFirst(lane, lane), suffixed("s", "vsqrt vround vrcp vrsqrt vcvtsi2"))
		add(convertsFirst(lane), "vcvts"+letter+"2si vcvtts"+letter+"2si")
		add(sumsProducts(lane.Size()), "vdpp"+letter)
		add(tests(lane.Size()), "vtestp"+letter+"z vtestp"+letter+"c vtestp"+letter+"nzc")
	}
	add(tests(0), "vptestz vptestc vptestnzc")
	return all
})

func mnemonic(v *ir.Value) string { return v.Sym.Entity.String() }

func (e *emitter) undefinedInstruction(v *ir.Value, masks []*ir.Value) *ir.Value {
	if rule := instructionRules()[mnemonic(v)]; rule != nil {
		return rule(e, v, masks)
	}
	isAny := e.f.Const(ir.I32, 0)
	for _, mask := range masks {
		isAny = e.op(ir.OpOr, isAny, e.isNonZero(mask))
	}
	return e.smeared(v.Type, isAny)
}

func (e *emitter) instruction(name string, args ...*ir.Value) *ir.Value {
	v := e.f.NewValue(ir.OpMachine, args[0].Type, args...)
	v.Sym = ir.Symbol{Kind: ir.SymInstruction, Entity: ir.Name(name)}
	return e.add(v)
}

// moves is for an instruction that only moves bits, in a way that is fixed. It does the same to the masks.
func moves(e *emitter, v *ir.Value, masks []*ir.Value) *ir.Value { return e.likeWith(v, masks...) }

// movesBy is for one that moves the bits of one operand, as the lanes of the other say.
func movesBy(control, size int) instructionRule {
	return func(e *emitter, v *ir.Value, masks []*ir.Value) *ir.Value {
		w := e.lanes(v.Type, size)
		args := []*ir.Value{masks[0], masks[1]}
		args[control] = v.Args[control]
		return w.or(e.likeWith(v, args...), w.smeared(masks[control]))
	}
}

// movesByNumber is for one that moves the bits of its first operand, as one number in the second says.
func movesByNumber(e *emitter, v *ir.Value, masks []*ir.Value) *ir.Value {
	moved := e.likeWith(v, masks[0], v.Args[1])
	if !v.Type.IsVector() {
		return e.op(ir.OpOr, moved, e.smeared(v.Type, masks[1]))
	}
	return e.lanes(v.Type, 1).or(moved, e.smeared(v.Type, e.lane(masks[1], ir.I64, 0)))
}

// blends is for one that chooses each lane by the sign of that in its third operand.
func blends(size int) instructionRule {
	return func(e *emitter, v *ir.Value, masks []*ir.Value) *ir.Value {
		w := e.lanes(v.Type, size)
		return w.or(e.likeWith(v, masks[0], masks[1], v.Args[2]), w.compare(ir.Lt, masks[2], w.zero()))
	}
}

func packs(size int, signed string) instructionRule {
	return func(e *emitter, v *ir.Value, masks []*ir.Value) *ir.Value {
		w := e.lanes(v.Type, size)
		return e.instruction(signed, w.smeared(masks[0]), w.smeared(masks[1]))
	}
}

// computes is for one whose lanes each depend on all of the same lane of every operand.
func computes(size int) instructionRule {
	return func(e *emitter, v *ir.Value, masks []*ir.Value) *ir.Value {
		w := e.lanes(v.Type, size)
		return w.smeared(w.or(masks[0], masks[1:]...))
	}
}

func multipliesEvenLanes(e *emitter, v *ir.Value, masks []*ir.Value) *ir.Value {
	w := e.lanes(v.Type, 8)
	return w.smeared(w.and(w.or(masks[0], masks[1]), w.repeat(1<<32-1)))
}

// addsNeighbours adds masks of -1 and 0 in the same way, which gives zero only for two zeros.
func addsNeighbours(size int, add string) instructionRule {
	return func(e *emitter, v *ir.Value, masks []*ir.Value) *ir.Value {
		w := e.lanes(v.Type, size)
		return w.smeared(e.instruction(add, w.smeared(masks[0]), w.smeared(masks[1])))
	}
}

func addsHalves(e *emitter, v *ir.Value, masks []*ir.Value) *ir.Value {
	w := e.lanes(v.Type, 8)
	return w.smeared(w.or(e.instruction("vunpcklpd", masks...), e.instruction("vunpckhpd", masks...)))
}

func widens(e *emitter, v *ir.Value, masks []*ir.Value) *ir.Value {
	return e.lanes(masks[0].Type, 4).widened(v.Type, masks[0])
}

func narrows(e *emitter, _ *ir.Value, masks []*ir.Value) *ir.Value {
	return e.lanes(masks[0].Type, 8).narrowed(masks[0])
}

// computesFirst is for one that works on the first lanes, and takes the others from its first operand.
func computesFirst(lane ir.Type) instructionRule {
	return func(e *emitter, v *ir.Value, masks []*ir.Value) *ir.Value {
		first := e.lane(e.lanes(v.Type, lane.Size()).or(masks[0], masks[1:]...), lane, 0)
		return e.withLane(masks[0], lane, 0, e.smeared(lane, first))
	}
}

// replacesFirst is for one that computes the first lane from its second operand alone.
func replacesFirst(from, to ir.Type) instructionRule {
	return func(e *emitter, _ *ir.Value, masks []*ir.Value) *ir.Value {
		source := masks[1]
		if source.Type.IsVector() {
			source = e.lane(source, from, 0)
		}
		return e.withLane(masks[0], to, 0, e.smeared(to, source))
	}
}

func convertsFirst(lane ir.Type) instructionRule {
	return func(e *emitter, v *ir.Value, masks []*ir.Value) *ir.Value {
		return e.smeared(v.Type, e.lane(masks[0], lane, 0))
	}
}

// sumsProducts is for dot products. In each half of a vector, the immediate chooses the lanes that are read and those that are written.
func sumsProducts(size int) instructionRule {
	return func(e *emitter, v *ir.Value, masks []*ir.Value) *ir.Value {
		half := e.lanes(ir.V128, size)
		either := e.lanes(v.Type, size).or(masks[0], masks[1])
		result := e.f.Const(v.Type, 0)
		for offset := 0; offset < v.Type.Size(); offset += ir.V128.Size() {
			sum := e.smeared(ir.V128, half.and(e.lane(either, ir.V128, offset), half.chosen(v.Int>>4)))
			sum = half.and(sum, half.chosen(v.Int))
			if v.Type == ir.V128 {
				return sum
			}
			result = e.withLane(result, ir.V128, offset, sum)
		}
		return result
	}
}

func clearsBits(e *emitter, v *ir.Value, masks []*ir.Value) *ir.Value {
	kept := e.op(ir.OpOr, e.op(ir.OpNot, v.Args[0]), masks[0])
	return e.op(ir.OpOr, e.op(ir.OpAnd, kept, masks[1]), e.op(ir.OpAnd, v.Args[1], masks[0]))
}

// tests is for those that ask whether a & b, ~a & b or both have any bit. With a size, only the signs of such lanes count.
// One defined bit that is set decides each question.
func tests(size int) instructionRule {
	return func(e *emitter, v *ir.Value, masks []*ir.Value) *ir.Value {
		w := e.lanes(v.Args[0].Type, max(size, 1))
		counted := w.repeat(-1)
		if size > 0 {
			counted = w.signBits()
		}
		isUndecided := func(op ir.Op) *ir.Value {
			args := []*ir.Value{v.Args[1], v.Args[0]}
			undefined := w.and(w.undefinedBits(op, args, []*ir.Value{masks[1], masks[0]}), counted)
			known := w.andNot(w.and(w.op(op, args...), counted), undefined)
			return e.op(ir.OpAnd, e.isNonZero(undefined), e.is(ir.Eq, e.isNonZero(known), 0))
		}
		switch name := mnemonic(v); {
		case strings.HasSuffix(name, "nzc"):
			return e.op(ir.OpOr, isUndecided(ir.OpVecAnd), isUndecided(ir.OpVecAndNot))
		case strings.HasSuffix(name, "c"):
			return isUndecided(ir.OpVecAndNot)
		}
		return isUndecided(ir.OpVecAnd)
	}
}
