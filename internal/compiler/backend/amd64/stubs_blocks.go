package amd64

import (
	"github.com/vitro/vitro/internal/compiler/backend/asm"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// These stubs copy and fill blocks of memory. They keep R8 and R9.

// moveStub reads the ends of a block before it writes anything, so overlap matters only in the middle.
func moveStub(a *asm.Assembler) {
	const to, from, size = rdi, rsi, rcx
	ends := func(t ir.Type, first, last asm.Reg) {
		a.Load(t, first, asm.At(from, 0))
		a.Load(t, last, asm.Indexed(from, size, 0, -t.Size()))
		a.Save(t, asm.At(to, 0), first)
		a.Save(t, asm.Indexed(to, size, 0, -t.Size()), last)
		a.Ret()
	}
	large := a.NewLabel()
	backwards := a.NewLabel()
	a.ALUImm(asm.Cmp, qword, size.Operand(), 32)
	a.Jump(asm.Above, large)
	for _, t := range []ir.Type{ir.V128, ir.I64, ir.I32, ir.U16, ir.U8} {
		a.ALUImm(asm.Cmp, dword, size.Operand(), int32(t.Size()))
		smaller := a.Skip(asm.Below)
		ends(t, pick(t == ir.V128, xmm14, rax), pick(t == ir.V128, xmm15, rdx))
		a.Land(smaller)
	}
	a.Ret()

	a.Bind(large)
	pair := func(access func(asm.Operand, asm.Reg), base, index asm.Reg, disp int, first asm.Reg) {
		access(asm.Indexed(base, index, 0, disp), first)
		access(asm.Indexed(base, index, 0, disp+16), first+1)
	}
	read := func(m asm.Operand, r asm.Reg) { a.Load(ir.V128, r, m) }
	write := func(m asm.Operand, r asm.Reg) { a.Save(ir.V128, m, r) }
	a.Mov(qword, rax, to.Operand())
	a.ALU(asm.Sub, qword, rax, from.Operand())
	a.ALU(asm.Cmp, qword, rax, size.Operand())
	a.MovImm(rdx, 0)
	a.Jump(asm.Below, backwards)
	repeatIfLong(a, func() { a.Emit(0xF3, 0xA4) })
	a.ALUImm(asm.Sub, qword, size.Operand(), 32)
	pair(read, from, size, 0, xmm0)
	forwards := a.LabelHere()
	pair(read, from, rdx, 0, xmm14)
	pair(write, to, rdx, 0, xmm14)
	a.ALUImm(asm.Add, qword, rdx.Operand(), 32)
	a.ALU(asm.Cmp, qword, rdx, size.Operand())
	a.Jump(asm.Below, forwards)
	pair(write, to, size, 0, xmm0)
	a.Ret()

	a.Bind(backwards)
	pair(read, from, rdx, 0, xmm0)
	loop := a.LabelHere()
	pair(read, from, size, -32, xmm14)
	pair(write, to, size, -32, xmm14)
	a.ALUImm(asm.Sub, qword, size.Operand(), 32)
	a.ALUImm(asm.Cmp, qword, size.Operand(), 32)
	a.Jump(asm.Above, loop)
	pair(write, to, rdx, 0, xmm0)
	a.Ret()
}

// repeatIfLong ends a stub with a string instruction if the block is long enough to repay its start.
func repeatIfLong(a *asm.Assembler, emit func()) {
	const long = 2048
	a.ALUImm(asm.Cmp, qword, rcx.Operand(), long)
	short := a.Skip(asm.Below)
	emit()
	a.Ret()
	a.Land(short)
}

func fillStub(a *asm.Assembler) {
	const to, value, size = rdi, rsi, rcx
	a.Load(ir.U8, rax, value.Operand())
	repeatIfLong(a, func() { a.Emit(0xF3, 0xAA) })
	a.MovImm(rdx, 0x0101010101010101)
	a.Op(asm.OpImul, qword, rax, rdx.Operand())
	a.SSE(asm.OpMovdTo, qword, xmm15, rax.Operand())
	a.SSE3(asm.OpUnpackLow64, dword, xmm15, xmm15, xmm15.Operand(), 0)
	for _, t := range []ir.Type{ir.V128, ir.I64, ir.I32, ir.U16, ir.U8} {
		pattern := pick(t == ir.V128, xmm15, rax)
		a.ALUImm(asm.Cmp, dword, size.Operand(), int32(t.Size()))
		smaller := a.Skip(asm.Below)
		loop := a.LabelHere()
		a.Save(t, asm.Indexed(to, size, 0, -t.Size()), pattern)
		if t == ir.V128 {
			a.ALUImm(asm.Sub, dword, size.Operand(), 16)
			a.ALUImm(asm.Cmp, dword, size.Operand(), 16)
			a.Jump(asm.Above, loop)
		}
		a.Save(t, asm.At(to, 0), pattern)
		a.Ret()
		a.Land(smaller)
	}
	a.Ret()
}
