package guard

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/compiler/shadow"
	"github.com/vitro/vitro/internal/typesys/types"
)

// The shadow is touched after the memory itself, so that a null reference is raised first.

func (p *pass) maskAt(address *ir.Value) *ir.Value {
	return p.with(ir.OpAdd, p.with(ir.OpAnd, address, shadow.AddressMask), int64(p.memory.Masks))
}

// tagAt returns the address of a tag, given that of a mask.
func (p *pass) tagAt(mask *ir.Value) *ir.Value {
	return p.with(ir.OpAdd, p.with(ir.OpAnd, mask, -mem.WordSize), shadow.TagDistance)
}

// slotOf returns where the tag of a load or store lies.
func (p *pass) slotOf(v, mask *ir.Value) (address *ir.Value, offset int) {
	if v.Args[0].Type == ir.Ref {
		return p.with(ir.OpAdd, mask, shadow.TagDistance), int(v.Int) &^ (mem.WordSize - 1)
	}
	return p.tagAt(p.with(ir.OpAdd, mask, v.Int)), 0
}

func maskMem(t ir.Type) ir.Type {
	if t.IsSmall() {
		return t
	}
	return maskType(t)
}

func (p *pass) load(v *ir.Value) {
	p.block.Append(v)
	switch base, s := v.Args[0], &p.shadows[v.ID]; {
	case v.Type == ir.Ref:
	case base.Op == ir.OpSymbol && base.Sym.Kind == ir.SymImageData:
		s.tag = p.tagConst(p.TagOf(base.Sym.Entity.(*types.Field)))
	case v.Flags.Has(ir.Invariant), p.isFromGo && v.Type == ir.Byref:
		if v.Type == ir.Ptr || v.Type == ir.Byref {
			s.tag = p.tagConst(shadow.Trusted)
		}
	case p.isFromGo:
		if v.Type.IsWord() {
			s.tag = p.choose(p.is(ir.Ge, v, lowestAddress), p.tagConst(shadow.Loose), p.tagConst(shadow.None))
		}
	default:
		mask := p.maskAt(base)
		slot, offset := p.slotOf(v, mask)
		*s = shade{p.read(ir.I64, slot, offset, 0), p.read(maskMem(v.Mem), mask, int(v.Int), 0)}
		if v.Flags.Has(ir.Volatile) && v.Type.IsWord() {
			// Another thread may have stored between the value and its tag.
			again := p.read(v.Mem, base, int(v.Int), ir.Volatile)
			s.tag = p.choose(p.compare(ir.Eq, again, v), s.tag, p.tagConst(shadow.Loose))
		}
	}
}

// storedTag is that of a word. A smaller piece keeps its pointer safe only if it is copied as it is.
func (p *pass) storedTag(value *ir.Value) *ir.Value {
	if value.Op == ir.OpExtend && !value.Type.IsWord() {
		value = value.Args[0].Resolved()
	}
	if value.Op == ir.OpLoad && !hasTag(value.Type) && p.shadows[value.ID].tag != nil {
		return p.loosened(p.shadows[value.ID].tag)
	}
	if !hasTag(value.Type) {
		return p.tagConst(shadow.None)
	}
	return p.tag(value)
}

func (p *pass) store(v *ir.Value) {
	base, value := v.Args[0], v.Args[1]
	if base.Op == ir.OpLocalAddr && base.Local.Role == ir.PinningLocal {
		p.repin(base.Local, p.tag(value))
	}
	if v.Mem == ir.Ref {
		p.block.Append(v)
		return
	}
	mask := p.maskAt(base)
	tag := p.storedTag(value)
	slot, offset := p.slotOf(v, mask)
	writeMask := func() { p.write(maskMem(v.Mem), mask, int(v.Int), p.undefined(value)) }
	if v.Flags.Has(ir.Volatile) {
		// A thread that sees the new value must not see the old shadow.
		writeMask()
		p.write(ir.I64, slot, offset, p.loosened(tag))
		p.block.Append(v)
	} else {
		p.block.Append(v)
		writeMask()
	}
	p.write(ir.I64, slot, offset, tag)
}

// atomic keeps no allocation's tag, since the value and its tag cannot change together.
func (p *pass) atomic(v *ir.Value) {
	if v.Mem == ir.Ref {
		p.block.Append(v)
		return
	}
	mask := p.maskAt(v.Args[0])
	s := &p.shadows[v.ID]
	s.undefined = p.read(maskMem(v.Mem), mask, 0, 0)
	if v.Op != ir.OpAtomicAdd {
		p.write(maskMem(v.Mem), mask, 0, p.undefined(v.Args[1]))
	}
	if v.Type.IsWord() {
		p.write(ir.I64, p.tagAt(mask), 0, p.loosened(p.op(ir.OpOr, p.read(ir.I64, p.tagAt(mask), 0, 0), p.tag(v.Args[1]))))
	}
	p.block.Append(v)
	if v.Type.IsWord() {
		s.tag = p.choose(p.is(ir.GeU, v, lowestAddress), p.tagConst(shadow.Loose), p.tagConst(shadow.None))
	}
}

func (p *pass) blockOperation(v *ir.Value) {
	p.block.Append(v)
	switch to := v.Args[0]; v.Op {
	case ir.OpCopy:
		p.copyShadow(to, v.Args[1], p.word(v.Int))
	case ir.OpMove:
		p.copyShadow(to, v.Args[1], v.Args[2])
	case ir.OpZero:
		p.fillShadow(to, p.f.Const(ir.I32, 0), p.word(v.Int))
	case ir.OpFill:
		p.fillShadow(to, p.undefined(v.Args[1]), v.Args[2])
	}
}

// mostUnrolled is the size of the largest block that is copied or cleared without a call.
const mostUnrolled = 128

func (p *pass) inWords(size *ir.Value) *ir.Value {
	return p.with(ir.OpAnd, p.with(ir.OpAdd, size, mem.WordSize-1), -mem.WordSize)
}

func (p *pass) copyShadow(to, from, size *ir.Value) {
	move := func(to, from, size *ir.Value) {
		if size.Op == ir.OpConst && size.Uint()-1 < mostUnrolled {
			p.effect(ir.OpCopy, int(size.Int), to, from)
		} else {
			p.effect(ir.OpMove, 0, to, from, size)
		}
	}
	to = p.maskAt(to)
	from = p.maskAt(from)
	move(to, from, size)
	move(p.tagAt(to), p.tagAt(from), p.inWords(size))
}

func (p *pass) fillShadow(to, undefined, size *ir.Value) {
	fill := func(to, with, size *ir.Value) {
		if with.IsConst(0) && size.Op == ir.OpConst && size.Uint()-1 < mostUnrolled {
			p.effect(ir.OpZero, int(size.Int), to)
		} else {
			p.effect(ir.OpFill, 0, to, with, size)
		}
	}
	to = p.maskAt(to)
	fill(to, undefined, size)
	fill(p.tagAt(to), p.f.Const(ir.I32, 0), p.inWords(size))
}

// allocate notes where the user's objects come from. The heap has cleared their shadow.
func (p *pass) allocate(v *ir.Value) {
	if v.Op == ir.OpAllocArray {
		p.requireDefined(v.Args[0], "is used as a size")
	}
	p.block.Append(v)
	if p.isUsers(ir.Pos{Origin: p.f.Origin}) {
		p.write(ir.I32, p.statusOf(v), shadow.StatusAllocated, p.here())
	}
}

func (p *pass) here() *ir.Value { return p.f.Const(ir.I32, int64(p.TraceOf(p.pos))) }
