package guard

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/compiler/shadow"
	"github.com/vitro/vitro/internal/typesys/types"
)

// The shadow is touched after the memory itself, so that a null reference is raised first.

func maskMem(t ir.Type) ir.Type {
	if t.IsSmall() {
		return t
	}
	return maskType(t)
}

func (p *pass) load(v *ir.Value) {
	e := p.e
	e.block.Append(v)
	switch base, s := v.Args[0], &p.shades.byID[v.ID]; {
	case v.Type == ir.Ref:
	case base.Op == ir.OpSymbol && base.Sym.Kind == ir.SymImageData:
		s.tag = e.tagConst(e.checker.TagOf(base.Sym.Entity.(*types.Field)))
	case v.Flags.Has(ir.Invariant), p.isFromGo && v.Type == ir.Byref:
		if v.Type == ir.Ptr || v.Type == ir.Byref {
			s.tag = e.tagConst(shadow.Trusted)
		}
	case p.isFromGo:
		if v.Type.IsWord() {
			s.tag = e.choose(e.is(ir.Ge, v, lowestAddress), e.tagConst(shadow.Loose), e.tagConst(shadow.None))
		}
	default:
		mask := e.maskAt(base)
		slot, offset := e.slotOf(v, mask)
		*s = shade{e.readShadow(tagMem(v.Mem), slot, offset), e.readShadow(maskMem(v.Mem), mask, mem.Offset(v.Int))}
		if v.Flags.Has(ir.Volatile) && v.Type.IsWord() {
			// Another thread may have stored between the value and its tag.
			again := e.read(v.Mem, base, mem.Offset(v.Int), ir.Volatile)
			s.tag = e.choose(e.compare(ir.Eq, again, v), s.tag, e.tagConst(shadow.Loose))
		}
	}
}

// readShadow fills up what is shorter than its vector with zeros, since any other bits could pass for a tag.
func (e *emitter) readShadow(stored ir.Type, address *ir.Value, offset mem.Offset) *ir.Value {
	if stored == ir.V64 {
		return e.withLane(e.f.Const(ir.V128, 0), ir.I64, 0, e.read(ir.I64, address, offset, 0))
	}
	return e.read(stored, address, offset, 0)
}

func (p *pass) store(v *ir.Value) {
	e := p.e
	base, value := v.Args[0], v.Args[1]
	if base.Op == ir.OpLocalAddr && base.Local.Role == ir.PinningLocal {
		p.frame.repin(base.Local, p.shades.tag(value))
	}
	if v.Mem == ir.Ref {
		e.block.Append(v)
		return
	}
	mask := e.maskAt(base)
	tag := p.shades.storedTag(value)
	slot, offset := e.slotOf(v, mask)
	writeMask := func() { e.write(maskMem(v.Mem), mask, mem.Offset(v.Int), p.shades.undefined(value)) }
	if v.Flags.Has(ir.Volatile) {
		// A thread that sees the new value must not see the old shadow.
		writeMask()
		e.write(tagMem(v.Mem), slot, offset, e.loosened(tag))
		e.block.Append(v)
	} else {
		e.block.Append(v)
		writeMask()
	}
	e.write(tagMem(v.Mem), slot, offset, tag)
}

// atomic keeps no allocation's tag, since the value and its tag cannot change together.
func (p *pass) atomic(v *ir.Value) {
	e := p.e
	if v.Mem == ir.Ref {
		e.block.Append(v)
		return
	}
	mask := e.maskAt(v.Args[0])
	s := &p.shades.byID[v.ID]
	s.undefined = e.read(maskMem(v.Mem), mask, 0, 0)
	if v.Op != ir.OpAtomicAdd {
		e.write(maskMem(v.Mem), mask, 0, p.shades.undefined(v.Args[1]))
	}
	if v.Type.IsWord() {
		e.write(ir.I64, e.tagAt(mask), 0, e.loosened(e.op(ir.OpOr, e.read(ir.I64, e.tagAt(mask), 0, 0), p.shades.tag(v.Args[1]))))
	}
	e.block.Append(v)
	if v.Type.IsWord() {
		s.tag = e.choose(e.is(ir.GeU, v, lowestAddress), e.tagConst(shadow.Loose), e.tagConst(shadow.None))
	}
}

func (p *pass) blockOperation(v *ir.Value) {
	e := p.e
	e.block.Append(v)
	switch to := v.Args[0]; v.Op {
	case ir.OpCopy:
		e.copyShadow(to, v.Args[1], e.word(v.Int))
	case ir.OpMove:
		e.copyShadow(to, v.Args[1], v.Args[2])
	case ir.OpZero:
		e.fillShadow(to, e.f.Const(ir.I32, 0), e.word(v.Int))
	case ir.OpFill:
		e.fillShadow(to, p.shades.undefined(v.Args[1]), v.Args[2])
	}
}

// allocate notes where the user's objects come from. The heap has cleared their shadow.
func (p *pass) allocate(v *ir.Value) {
	e := p.e
	if v.Op == ir.OpAllocArray {
		p.shades.requireDefined(v.Args[0], "is used as a size")
	}
	e.block.Append(v)
	if e.isUsers(ir.Pos{Origin: e.f.Origin}) {
		e.write(ir.I32, e.statusOf(v), shadow.StatusAllocated, e.here())
	}
}

func (p *pass) stackAlloc(v *ir.Value) {
	e := p.e
	size, undefined := v.Args[0], int64(0)
	p.shades.requireDefined(size, "is used as a size")
	e.block.Append(v)
	if e.isUsers(v.Pos) && !v.Flags.Has(ir.Zeroed) {
		undefined = -1
	}
	e.fillShadow(v, e.f.Const(ir.I32, undefined), size)
	s := p.frame.slotWhere(func(s *slot) bool { return s.alloc == v })
	if s == nil {
		p.shades.byID[v.ID].tag = e.tagConst(shadow.Trusted)
		return
	}
	p.shades.byID[v.ID].tag = p.frame.valueOf(s.state)
	// In a loop, the one record grows downwards to cover every block.
	k := e.fork()
	first := p.frame.valueOf(p.frame.records)
	k.onlyIf(e.is(ir.Ne, size, 0))
	start := e.read(ir.I64, first, s.offset+shadow.RecordStart, 0)
	length := e.read(ir.I64, first, s.offset+shadow.RecordLength, 0)
	grown := e.choose(e.is(ir.Eq, length, 0), size, e.op(ir.OpSub, e.op(ir.OpAdd, start, length), v))
	e.write(ir.I64, first, s.offset+shadow.RecordLength, grown)
	e.write(ir.I64, first, s.offset+shadow.RecordStart, v)
	k.end()
}

func (p *pass) retag(v *ir.Value) {
	e := p.e
	from := v.Args[0]
	if ir.Retag(v.Int) == ir.RetagLane {
		s := &p.shades.byID[v.ID]
		s.tag = p.shades.tag(from)
		s.undefined = e.op(ir.OpOr, p.shades.undefined(from), e.readThread(maskType(v.Type), shadow.ThreadLane))
		e.writeThread(shadow.ThreadLane, e.word(0))
		if from.Type.IsFloat() {
			from = e.op(ir.OpBitcast, from)
		}
	}
	if ir.Retag(v.Int) >= ir.RetagObject {
		v.Become(ir.OpBitcast, from)
		e.block.Append(v)
		return
	}
	tag := p.shades.tag(from)
	untagged := shadow.Trusted
	changed := e.op(ir.OpOr, tag, e.with(ir.OpShl, e.with(ir.OpAnd, tag, int64(shadow.OfObject)), 1))
	if ir.Retag(v.Int) == ir.RetagManaged {
		changed, untagged = tag, shadow.Hidden
		if tag.Op != ir.OpConst {
			pins := e.read(ir.I32, e.statusOf(e.objectOf(tag)), shadow.StatusPins, 0)
			changed = e.choose(e.is(ir.Gt, pins, 0), e.with(ir.OpAnd, tag, ^int64(shadow.IsRaw)), tag)
		}
	}
	p.shades.byID[v.ID] = shade{e.choose(e.is(ir.Eq, tag, 0), e.tagConst(untagged), changed), p.shades.undefined(from)}
	v.Become(ir.OpBitcast, from)
	e.block.Append(v)
}
