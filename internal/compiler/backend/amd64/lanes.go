package amd64

import (
	"github.com/vitro/vitro/internal/compiler/backend/asm"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// toVector puts a scalar in the first lane of a register, and returns that. The other lanes are undefined.
func (e *emitter) toVector(v *ir.Value, scratch asm.Reg) asm.Reg {
	if !v.Type.IsInteger() {
		return e.loc.register(v, scratch)
	}
	e.a.SSE(asm.OpMovdTo, asm.WidthOf(v.Type), scratch, e.loc.source(v, rax))
	return scratch
}

func (e *emitter) emitSplat(v *ir.Value) {
	to := e.loc.target(v, xmm15)
	last := [...]asm.Opcode{1: 0x78, 2: 0x79, 4: 0x58, 8: 0x59}[v.Mem.Size()]
	e.a.VEX(asm.ForLength(last|asm.Map0F38|asm.With66, v.Type), dword, to, rax, e.toVector(v.Args[0], xmm15).Operand(), 0)
	e.loc.define(v, to)
}

// half returns a register that starts with the half of a vector in which an offset lies. It may be XMM15.
func (e *emitter) half(vector *ir.Value, offset int64) asm.Reg {
	whole := e.loc.register(vector, xmm15)
	if offset < halfSize {
		return whole
	}
	e.a.VEXImm(1, asm.OpExtractHalf, dword, whole, rax, xmm15.Operand())
	return xmm15
}

func (e *emitter) emitLane(v *ir.Value) {
	to := e.loc.target(v, scratchFor(v.Type))
	offset := int(v.Int % halfSize)
	size := v.Mem.Size()
	switch from := e.half(v.Args[0], v.Int); {
	case to.IsVector() && offset == 0:
		e.a.Load(ir.V128, to, from.Operand())
	case to.IsVector():
		e.a.VEXImm(byte(0b11_10_01_00>>(offset/2)), asm.OpShuffleInts, dword, to, rax, from.Operand())
	case offset == 0 && size >= 4:
		e.a.SSE(asm.OpMovdFrom, asm.WidthOf(v.Mem), from, to.Operand())
	default:
		op := [...]asm.Opcode{1: asm.OpExtractByte, 2: asm.OpExtractWord, 4: asm.OpExtractDword, 8: asm.OpExtractDword}[size]
		e.a.VEXImm(byte(offset/size), op, asm.WidthOf(v.Mem), from, rax, to.Operand())
		if v.Mem == ir.I8 || v.Mem == ir.I16 {
			e.a.Load(v.Mem, to, to.Operand())
		}
	}
	e.loc.define(v, to)
}

func (e *emitter) emitWithLane(v *ir.Value) {
	to := e.loc.target(v, xmm15)
	part := e.loc.source(v.Args[1], rax)
	if v.Mem != ir.V128 {
		changed := pick(v.Type == ir.V128, to, xmm15)
		e.a.Insert(v.Mem, changed, e.half(v.Args[0], v.Int), part, int(v.Int%halfSize))
		part = changed.Operand()
	}
	if v.Type == ir.V256 {
		e.a.VEXImm(byte(v.Int/halfSize), asm.OpInsertHalf, dword, to, e.loc.register(v.Args[0], xmm14), part)
	}
	e.loc.define(v, to)
}

// halfSize is the size of half a 256-bit vector.
const halfSize = 16
