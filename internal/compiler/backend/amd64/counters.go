package amd64

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/backend/asm"
	"github.com/vitro/vitro/internal/compiler/ir"
)

func (e *emitter) emitCount(v *ir.Value) {
	counter := e.a.Symbol(v.Sym)
	if v.Op == ir.OpCountCall {
		e.a.ALUImm(asm.Sub, dword, counter, 1)
		e.slow.briefly(asm.Negative, func() { assist(e.a, abi.HelperHotMethod) })
		return
	}
	e.a.ALUImm(asm.Sub, dword, counter.Plus(ir.LoopCounterOffset), 1)
	e.slow.when(asm.Negative, func() {
		e.a.StoreImm(ir.I64, helperArg(0), int32(v.Int))
		assist(e.a, abi.HelperHotLoop)
		e.a.Test(qword, rax)
		stay := e.a.Skip(asm.Equal)
		e.frame.restoreRegisters()
		e.a.JumpAt(rax.Operand())
		e.a.Land(stay)
	})
}

func (e *emitter) emitCountBranch(v *ir.Value) {
	e.a.Op(asm.OpSetcc|asm.Opcode(e.emitTest(e.sel.info(v).test)), dword, 0, rax.Operand())
	e.a.Load(ir.U8, rax, rax.Operand())
	e.a.Lea(rdx, e.a.Symbol(v.Sym).Plus(mem.Offset(v.Int)))
	e.a.ALUImm(asm.Add, dword, asm.Indexed(rdx, rax, 2, 0), 1)
}

func (e *emitter) emitSample(v *ir.Value) {
	e.a.Lea(rdx, e.a.Symbol(v.Sym).Plus(mem.Offset(v.Int)))
	e.a.Mov(dword, rax, asm.At(rdx, 0))
	e.a.ALUImm(asm.Add, dword, asm.At(rdx, 0), 1)
	e.a.ALUImm(asm.And, dword, rax.Operand(), ir.Samples-1)
	e.a.Lea(rax, asm.Indexed(rdx, rax, 2, 4))
	e.a.Save(ir.I32, asm.At(rax, 0), e.loc.register(v.Args[0], rdx))
}
