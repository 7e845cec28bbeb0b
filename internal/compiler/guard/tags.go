package guard

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/compiler/shadow"
	"github.com/vitro/vitro/internal/typesys/types"
)

// No allocation lies below this, so what a mask leaves under it is a number.
const lowestAddress = 1 << 32

// An address that is scaled down below this has lost more than the bits of any alignment, and is only a part of itself.
const lowestScaled = 1 << 24

// mappedPrefix is the top of the addresses that Linux maps. A constant among them that is no mask has been emitted as a pointer.
const mappedPrefix, highestMapped = 7, 0x7FFF_0000_0000

// hasTag includes doubles, since interpreters keep pointers in the bits of a NaN.
func hasTag(t ir.Type) bool { return t.IsWord() || t == ir.F64 || t.IsVector() }

// tag returns that of a value, as a word, or for a vector as a vector.
func (sh *shades) tag(v *ir.Value) *ir.Value {
	e := sh.e
	v = v.Resolved()
	switch {
	case v.Op == ir.OpConst:
		if v.Type.IsWord() && v.Int>>44 == mappedPrefix && v.Int < highestMapped {
			return e.tagConst(shadow.Loose)
		}
	case v.Type == ir.Ref:
		return e.with(ir.OpOr, v, int64(shadow.OfObject))
	case v.Op == ir.OpLocalAddr:
		return sh.frame.tagOfLocal(v.Local)
	case v.Op == ir.OpSymbol && v.Sym.Kind == ir.SymStatic:
		return e.tagConst(e.checker.TagOf(v.Sym.Entity.(*types.Field)))
	case v.Op.IsFloating():
		return e.tagConst(shadow.Trusted)
	case hasTag(v.Type) && int(v.ID) < len(sh.byID) && sh.byID[v.ID].tag != nil:
		return sh.byID[v.ID].tag
	}
	return e.f.Const(tagMem(v.Type), int64(shadow.None))
}

func (sh *shades) deriveTag(v *ir.Value) *ir.Value {
	e := sh.e
	if involvesVectors(v) {
		return sh.deriveLaneTags(v)
	}
	if !v.Type.IsWord() && (!hasTag(v.Type) || v.Op != ir.OpSelect && v.Op != ir.OpBitcast) {
		return nil
	}
	switch v.Op {
	case ir.OpAdd, ir.OpAddChecked, ir.OpOr:
		return sh.joined(v)
	case ir.OpAnd:
		if mask := v.Args[1]; mask.Op != ir.OpConst {
			// A full mask selects a distance between pointers, however small.
			isKept := e.op(ir.OpOr, e.is(ir.GeU, v, lowestAddress), e.is(ir.Eq, e.op(ir.OpOr, v.Args[0], mask), -1))
			return e.choose(isKept, sh.joined(v), e.tagConst(shadow.None))
		} else if mask.Uint()&shadow.AddressMask >= lowestAddress {
			return sh.joined(v)
		}
	case ir.OpSub, ir.OpSubChecked:
		a := sh.tag(v.Args[0])
		b := sh.tag(v.Args[1])
		if b.IsConst(0) {
			return a
		}
		distance := e.choose(e.hasNone(e.op(ir.OpXor, a, b), ^int64(shadow.IsRaw)), e.tagConst(shadow.None), e.tagConst(shadow.Loose))
		return e.choose(e.is(ir.Eq, b, 0), a, distance)
	case ir.OpMul, ir.OpMulChecked:
		return e.loosened(e.op(ir.OpOr, sh.tag(v.Args[0]), sh.tag(v.Args[1])))
	case ir.OpShr, ir.OpDiv:
		return e.choose(e.is(ir.GeU, v, lowestScaled), e.loosened(sh.tag(v.Args[0])), e.tagConst(shadow.None))
	case ir.OpShl, ir.OpRotl, ir.OpRotr, ir.OpNeg:
		return e.loosened(sh.tag(v.Args[0]))
	case ir.OpSelect:
		return e.choose(v.Args[0], sh.tag(v.Args[1]), sh.tag(v.Args[2]))
	case ir.OpBitcast:
		return sh.tag(v.Args[0])
	}
	return nil
}

// joined gives the tag of whichever operand has one.
func (sh *shades) joined(v *ir.Value) *ir.Value {
	e := sh.e
	base, other := v.Args[0], v.Args[1]
	if other.Type >= ir.Byref && base.Type < ir.Byref {
		base, other = other, base
	}
	a := sh.tag(base)
	if base.Root().Type == ir.Ref || base.Root().Op == ir.OpContext {
		return a
	}
	b := sh.tag(other)
	switch {
	case b.IsConst(0):
		return a
	case a.IsConst(0):
		return b
	}
	both := e.tagConst(shadow.Loose)
	if base.Type >= ir.Byref {
		both = e.choose(e.hasAny(a, int64(shadow.OfObject)), a, both)
	}
	return e.choose(e.is(ir.Eq, b, 0), a, e.choose(e.is(ir.Eq, a, 0), b, both))
}

func (e *emitter) loosened(tag *ir.Value) *ir.Value {
	if tag.Type.IsVector() {
		return e.lanes(tag.Type, mem.WordSize).loosened(tag)
	}
	return e.choose(e.is(ir.Ne, tag, 0), e.tagConst(shadow.Loose), e.tagConst(shadow.None))
}

// storedTag is that of a word. A smaller piece keeps its pointer safe only if it is copied as it is.
func (sh *shades) storedTag(value *ir.Value) *ir.Value {
	if value.Op == ir.OpExtend && !value.Type.IsWord() {
		value = value.Args[0].Resolved()
	}
	if value.Op == ir.OpLoad && !hasTag(value.Type) && sh.byID[value.ID].tag != nil {
		return sh.e.loosened(sh.byID[value.ID].tag)
	}
	if !hasTag(value.Type) {
		return sh.e.tagConst(shadow.None)
	}
	return sh.tag(value)
}
