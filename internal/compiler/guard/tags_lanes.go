package guard

import (
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/compiler/shadow"
)

// The tag of a vector is a vector, with a tag for each of its words. A word that is moved whole keeps its tag. One that is made of
// a pointer in another way is loose, unless that way would hide a scalar.

// wordMoves lists the x86 instructions that move only whole words, as their immediates say.
var wordMoves = strings.Fields(`vblendpd vmovddup vmovhlps vmovlhps vpermilpdi vperm2i128 vpermq vshufpd vunpcklpd vunpckhpd
	vpunpcklqdq vpunpckhqdq vpbroadcastq`)

// deriveLaneTags is deriveTag for a value that takes or gives a vector.
func (sh *shades) deriveLaneTags(v *ir.Value) *ir.Value {
	e := sh.e
	tags := make([]*ir.Value, len(v.Args))
	for i, arg := range v.Args {
		tags[i] = sh.tag(arg)
	}
	if !hasTag(v.Type) || !slices.ContainsFunc(tags, func(tag *ir.Value) bool { return !tag.IsConst(0) }) {
		return nil
	}
	w := e.lanes(v.Type, mem.WordSize)
	isOnWords := v.Mem.Size() >= mem.WordSize
	switch v.Op {
	case ir.OpBitcast:
		return e.withLane(w.zero(), tags[0].Type, 0, tags[0])
	case ir.OpSplat:
		if isOnWords {
			return w.splat(tags[0])
		}
	case ir.OpLane:
		if v.Mem == ir.V64 {
			return e.withLane(w.zero(), ir.I64, 0, e.lane(tags[0], ir.I64, int(v.Int)))
		}
		return e.lane(tags[0], tagMem(v.Mem), int(v.Int))
	case ir.OpWithLane:
		if v.Mem == ir.V96 {
			return tags[1]
		}
		if isOnWords {
			return e.withLane(tags[0], tagMem(v.Mem), int(v.Int), tags[1])
		}
		return w.loosened(tags[0])
	case ir.OpVecSelect:
		return w.chosenTags(v.Args[0], tags[1], tags[2])
	case ir.OpVecAdd, ir.OpVecSub, ir.OpVecOr, ir.OpVecAnd, ir.OpVecAndNot, ir.OpVecMin, ir.OpVecMax:
		if !v.Mem.IsFloat() {
			return w.and(w.joined(tags[0], tags[1], v.Op), w.compare(ir.GeU, v, w.repeat(lowestAddress)))
		}
	case ir.OpVecShuffle:
		if isOnWords {
			return e.likeWith(v, tags[0], v.Args[1])
		}
		return w.loosened(e.likeWith(v, w.smeared(tags[0]), v.Args[1]))
	case ir.OpMachine:
		return w.instructionTags(v, tags)
	}
	return nil
}

// tagMem returns the type that the tags of a location have.
func tagMem(t ir.Type) ir.Type {
	switch {
	case t == ir.V96:
		return ir.V128
	case t.Widened().IsVector():
		return t
	}
	return ir.I64
}

func (w laneWriter) loosened(tags *ir.Value) *ir.Value {
	return w.and(w.smeared(tags), w.repeat(int64(shadow.Loose)))
}

// chosenTags takes a word that is chosen in part as loose.
func (w laneWriter) chosenTags(mask, yes, no *ir.Value) *ir.Value {
	mixed := w.op(ir.OpVecSelect, w.smeared(mask), w.loosened(w.or(yes, no)), no)
	return w.op(ir.OpVecSelect, w.compare(ir.Eq, mask, w.repeat(-1)), yes, mixed)
}

// joined gives the tag of whichever operand has one. An extreme may be the other operand, so it is loose.
func (w laneWriter) joined(a, b *ir.Value, op ir.Op) *ir.Value {
	either := w.or(a, b)
	if op == ir.OpVecMin || op == ir.OpVecMax {
		return w.loosened(either)
	}
	return w.op(ir.OpVecSelect, w.and(w.smeared(a), w.smeared(b)), w.repeat(int64(shadow.Loose)), either)
}

// instructionTags follows the bits of pointers through an instruction as if they were undefined ones.
func (w laneWriter) instructionTags(v *ir.Value, tags []*ir.Value) *ir.Value {
	if !v.Type.IsVector() || slices.ContainsFunc(tags, func(tag *ir.Value) bool { return !tag.Type.IsVector() }) {
		return nil
	}
	if slices.Contains(wordMoves, mnemonic(v)) {
		return w.e.likeWith(v, tags...)
	}
	for i, tag := range tags {
		tags[i] = w.e.lanes(tag.Type, w.size).smeared(tag)
	}
	return w.loosened(w.e.undefinedInstruction(v, tags))
}
