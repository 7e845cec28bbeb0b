package asm

import "github.com/vitro/vitro/internal/compiler/ir"

// SSE emits an instruction of two operands in the encoding that the machine prefers.
func (a *Assembler) SSE(op Opcode, w Width, r Reg, rm Operand) {
	if a.Features.AVX {
		a.VEX(op, w, r, XMM0, rm, 0)
	} else {
		a.Op(op, w, r, rm)
	}
}

// SSE3 emits to = left op right. The right operand may be in the result's register only if the left one is too.
func (a *Assembler) SSE3(op Opcode, w Width, to, left Reg, right Operand, immediateSize int32) {
	if a.Features.AVX {
		a.VEX(op, w, to, left, right, immediateSize)
		return
	}
	a.Load(ir.F64, to, left.Operand())
	a.Instruction(op, w, to, right, immediateSize)
}

// ZeroVector clears a vector register.
func (a *Assembler) ZeroVector(r Reg) { a.SSE3(OpXorps, Dword, r, r, r.Operand(), 0) }

// Load reads a location of any type into a register of the right class.
func (a *Assembler) Load(t ir.Type, to Reg, from Operand) {
	switch {
	case t == ir.I8:
		a.Op(OpMovsx8, Dword, to, from)
	case t == ir.U8:
		a.Op(OpMovzx8, Dword, to, from)
	case t == ir.I16:
		a.Op(OpMovsx16, Dword, to, from)
	case t == ir.U16:
		a.Op(OpMovzx16, Dword, to, from)
	case from.Is(to):
	case !to.IsVector():
		a.Op(OpMov, WidthOf(t), to, from)
	case from.IsRegister():
		a.SSE(ForLength(OpMovaps, t), Dword, to, from)
	case t.IsVector():
		a.SSE(ForLength(OpMovups, t), Dword, to, from)
	case t == ir.V96:
		a.Load(ir.V64, to, from)
		a.Insert(ir.F32, to, to, from.Plus(8), 8)
	default:
		a.SSE(ForScalar(OpMovs, t), Dword, to, from)
	}
}

// Save writes a register to memory of any type.
func (a *Assembler) Save(t ir.Type, to Operand, from Reg) {
	switch {
	case t.IsVector():
		a.SSE(ForLength(OpMovupsStore, t), Dword, from, to)
	case t == ir.V96:
		a.Save(ir.V64, to, from)
		a.VEXImm(2, OpExtractDword, Dword, from, RAX, to.Plus(8))
	case from.IsVector():
		a.SSE(ForScalar(OpMovsStore, t), Dword, from, to)
	default:
		a.Op(ForSize(OpMovStore, t), WidthOf(t), from, to)
	}
}

// Insert sets a register to 16 bytes of another, with a part in place of some.
func (a *Assembler) Insert(t ir.Type, to, from Reg, part Operand, offset int) {
	switch size := t.Size(); {
	case t.Widened().IsInteger():
		op := [...]Opcode{1: OpInsertByte, 2: OpInsertWord, 4: OpInsertDword, 8: OpInsertDword}[size]
		a.VEXImm(byte(offset/size), op, WidthOf(t), to, from, part)
	case offset == 0:
		a.VEXImm(1<<(size/4)-1, OpBlendFloats, Dword, to, from, part)
	case t == ir.F32:
		a.VEXImm(byte(offset/4<<4), OpInsertFloat, Dword, to, from, part)
	default:
		a.VEX(OpUnpackLow64, Dword, to, from, part, 0)
	}
}

// ClearUpperHalves spares Go's code, which is not VEX-encoded, a penalty on each instruction.
func (a *Assembler) ClearUpperHalves() {
	if a.Features.Vectors {
		a.Emit(0xC5, 0xF8, 0x77)
	}
}
