package guard

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/compiler/shadow"
)

func (e *emitter) maskAt(address *ir.Value) *ir.Value {
	return e.with(ir.OpAdd, e.with(ir.OpAnd, address, shadow.AddressMask), int64(e.memory.Masks))
}

// tagAt returns the address of a tag, given that of a mask.
func (e *emitter) tagAt(mask *ir.Value) *ir.Value {
	return e.with(ir.OpAdd, e.with(ir.OpAnd, mask, -mem.WordSize), shadow.TagDistance)
}

// slotOf returns where the tag of a load or store lies.
func (e *emitter) slotOf(v, mask *ir.Value) (address *ir.Value, offset mem.Offset) {
	if v.Args[0].Type == ir.Ref {
		return e.with(ir.OpAdd, mask, shadow.TagDistance), mem.Offset(v.Int) &^ (mem.WordSize - 1)
	}
	return e.tagAt(e.with(ir.OpAdd, mask, v.Int)), 0
}

// mostUnrolled is the size of the largest block that is copied or cleared without a call.
const mostUnrolled = 128

func (e *emitter) inWords(size *ir.Value) *ir.Value {
	return e.with(ir.OpAnd, e.with(ir.OpAdd, size, mem.WordSize-1), -mem.WordSize)
}

func (e *emitter) copyShadow(to, from, size *ir.Value) {
	move := func(to, from, size *ir.Value) {
		if size.Op == ir.OpConst && size.Uint()-1 < mostUnrolled {
			e.effect(ir.OpCopy, int(size.Int), to, from)
		} else {
			e.effect(ir.OpMove, 0, to, from, size)
		}
	}
	to = e.maskAt(to)
	from = e.maskAt(from)
	move(to, from, size)
	move(e.tagAt(to), e.tagAt(from), e.inWords(size))
}

func (e *emitter) fillShadow(to, undefined, size *ir.Value) {
	fill := func(to, with, size *ir.Value) {
		if with.IsConst(0) && size.Op == ir.OpConst && size.Uint()-1 < mostUnrolled {
			e.effect(ir.OpZero, int(size.Int), to)
		} else {
			e.effect(ir.OpFill, 0, to, with, size)
		}
	}
	to = e.maskAt(to)
	fill(to, undefined, size)
	fill(e.tagAt(to), e.f.Const(ir.I32, 0), e.inWords(size))
}

func (e *emitter) objectOf(tag *ir.Value) *ir.Value {
	return e.with(ir.OpAnd, tag, ^int64(shadow.Flags))
}

// statusOf returns the address of an object's shadow.Status, which can be read whatever the object.
func (e *emitter) statusOf(object *ir.Value) *ir.Value {
	return e.with(ir.OpAdd, e.maskAt(object), -abi.HeaderSize)
}
