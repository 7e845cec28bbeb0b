package guard

import (
	"github.com/vitro/vitro/internal/compiler/abi"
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
func hasTag(t ir.Type) bool { return t.IsWord() || t == ir.F64 }

// tag returns that of a value, as a word.
func (p *pass) tag(v *ir.Value) *ir.Value {
	v = v.Resolved()
	switch {
	case v.Op == ir.OpConst:
		if v.Type.IsWord() && v.Int>>44 == mappedPrefix && v.Int < highestMapped {
			return p.tagConst(shadow.Loose)
		}
	case v.Type == ir.Ref:
		return p.with(ir.OpOr, v, int64(shadow.OfObject))
	case v.Op == ir.OpLocalAddr:
		return p.tagOfLocal(v.Local)
	case v.Op == ir.OpSymbol && v.Sym.Kind == ir.SymStatic:
		return p.tagConst(p.TagOf(v.Sym.Entity.(*types.Field)))
	case v.Op.IsFloating():
		return p.tagConst(shadow.Trusted)
	case hasTag(v.Type) && int(v.ID) < len(p.shadows) && p.shadows[v.ID].tag != nil:
		return p.shadows[v.ID].tag
	}
	return p.tagConst(shadow.None)
}

func (p *pass) deriveTag(v *ir.Value) *ir.Value {
	if !v.Type.IsWord() && (!hasTag(v.Type) || v.Op != ir.OpSelect && v.Op != ir.OpBitcast) {
		return nil
	}
	switch v.Op {
	case ir.OpAdd, ir.OpAddChecked, ir.OpOr:
		return p.joined(v)
	case ir.OpAnd:
		if mask := v.Args[1]; mask.Op != ir.OpConst {
			// A full mask selects a distance between pointers, however small.
			isKept := p.op(ir.OpOr, p.is(ir.GeU, v, lowestAddress), p.is(ir.Eq, p.op(ir.OpOr, v.Args[0], mask), -1))
			return p.choose(isKept, p.joined(v), p.tagConst(shadow.None))
		} else if mask.Uint()&shadow.AddressMask >= lowestAddress {
			return p.joined(v)
		}
	case ir.OpSub, ir.OpSubChecked:
		a := p.tag(v.Args[0])
		b := p.tag(v.Args[1])
		if b.IsConst(0) {
			return a
		}
		distance := p.choose(p.hasNone(p.op(ir.OpXor, a, b), ^int64(shadow.IsRaw)), p.tagConst(shadow.None), p.tagConst(shadow.Loose))
		return p.choose(p.is(ir.Eq, b, 0), a, distance)
	case ir.OpMul, ir.OpMulChecked:
		return p.loosened(p.op(ir.OpOr, p.tag(v.Args[0]), p.tag(v.Args[1])))
	case ir.OpShr, ir.OpDiv:
		return p.choose(p.is(ir.GeU, v, lowestScaled), p.loosened(p.tag(v.Args[0])), p.tagConst(shadow.None))
	case ir.OpShl, ir.OpRotl, ir.OpRotr, ir.OpNeg:
		return p.loosened(p.tag(v.Args[0]))
	case ir.OpSelect:
		return p.choose(v.Args[0], p.tag(v.Args[1]), p.tag(v.Args[2]))
	case ir.OpBitcast:
		return p.tag(v.Args[0])
	}
	return nil
}

// joined gives the tag of whichever operand has one.
func (p *pass) joined(v *ir.Value) *ir.Value {
	base, other := v.Args[0], v.Args[1]
	if other.Type >= ir.Byref && base.Type < ir.Byref {
		base, other = other, base
	}
	a := p.tag(base)
	if base.Root().Type == ir.Ref || base.Root().Op == ir.OpContext {
		return a
	}
	b := p.tag(other)
	switch {
	case b.IsConst(0):
		return a
	case a.IsConst(0):
		return b
	}
	both := p.tagConst(shadow.Loose)
	if base.Type >= ir.Byref {
		both = p.choose(p.hasAny(a, int64(shadow.OfObject)), a, both)
	}
	return p.choose(p.is(ir.Eq, b, 0), a, p.choose(p.is(ir.Eq, a, 0), b, both))
}

func (p *pass) loosened(tag *ir.Value) *ir.Value {
	return p.choose(p.is(ir.Ne, tag, 0), p.tagConst(shadow.Loose), p.tagConst(shadow.None))
}

func (p *pass) objectOf(tag *ir.Value) *ir.Value { return p.with(ir.OpAnd, tag, ^int64(shadow.Flags)) }

// statusOf returns the address of an object's shadow.Status, which can be read whatever the object.
func (p *pass) statusOf(object *ir.Value) *ir.Value {
	return p.with(ir.OpAdd, p.maskAt(object), -abi.HeaderSize)
}

func (p *pass) retag(v *ir.Value) {
	from := v.Args[0]
	if ir.Retag(v.Int) == ir.RetagLane {
		p.shadows[v.ID] = shade{p.tag(from), p.op(ir.OpOr, p.undefined(from), p.readThread(maskType(v.Type), shadow.ThreadLane))}
		p.writeThread(shadow.ThreadLane, p.word(0))
		if from.Type.IsFloat() {
			from = p.op(ir.OpBitcast, from)
		}
	}
	if ir.Retag(v.Int) >= ir.RetagObject {
		v.Become(ir.OpBitcast, from)
		p.block.Append(v)
		return
	}
	tag := p.tag(from)
	untagged := shadow.Trusted
	changed := p.op(ir.OpOr, tag, p.with(ir.OpShl, p.with(ir.OpAnd, tag, int64(shadow.OfObject)), 1))
	if ir.Retag(v.Int) == ir.RetagManaged {
		changed, untagged = tag, shadow.Hidden
		if tag.Op != ir.OpConst {
			pins := p.read(ir.I32, p.statusOf(p.objectOf(tag)), shadow.StatusPins, 0)
			changed = p.choose(p.is(ir.Gt, pins, 0), p.with(ir.OpAnd, tag, ^int64(shadow.IsRaw)), tag)
		}
	}
	p.shadows[v.ID] = shade{p.choose(p.is(ir.Eq, tag, 0), p.tagConst(untagged), changed), p.undefined(from)}
	v.Become(ir.OpBitcast, from)
	p.block.Append(v)
}
