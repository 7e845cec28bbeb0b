package amd64

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/backend/asm"
	"github.com/vitro/vitro/internal/compiler/backend/mir"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/typesys/sysv"
)

func (e *encoder) encodeCall(in *mir.Instr) {
	a := &e.a
	switch in.Op {
	case opCall:
		a.CallAt(e.callee(in))
	case opCallC:
		e.encodeCallC(in)
	case opHelper:
		a.MovImm(rax, in.Imm)
		callStub(a, abi.StubExit)
		e.narrowResult(in)
	case opCallStub:
		callStub(a, abi.Stub(in.Imm))
	case opMoveBlock:
		a.Mov(qword, r8, rdi.Operand())
		a.Mov(qword, r9, rcx.Operand())
		callStub(a, abi.StubMove)
		a.Mov(qword, rdx, r8.Operand())
		a.Mov(qword, rax, r9.Operand())
		callStub(a, abi.StubRangeBarrier)
	case opCheckStack:
		a.Lea(reg(in, 1), asm.At(rsp, mem.Offset(-in.Imm)))
		e.checkStack(reg(in, 1), in.Live)
	case opGrowStack:
		a.ALUImm(asm.Sub, qword, rsp.Operand(), int32(in.Imm))
	case opCopyBlock:
		copyBlock(a, e.address(in), asm.At(reg(in, 1), 0), int(in.Imm), reg(in, 3), reg(in, 4))
	case opResetStack:
		e.resetStack()
	}
}

func (e *encoder) callee(call *mir.Instr) asm.Operand {
	if v := call.Source; v.Op == ir.OpCall || v.Op == ir.OpTailCall {
		return e.a.Symbol(v.Sym)
	}
	return rax.Operand()
}

// copyBlock copies any number of bytes, with two registers for its own use.
func copyBlock(a *asm.Assembler, to, from asm.Operand, size int, index, vector asm.Reg) {
	copyPiece := func(offset int32, t ir.Type) {
		through := pick(t == ir.V128, vector, index)
		a.Load(t, through, from.Plus(mem.Offset(offset)))
		a.Save(t, to.Plus(mem.Offset(offset)), through)
	}
	if size <= maxInlineCopy {
		for offset, t := range pieces(size) {
			copyPiece(offset, t)
		}
		return
	}
	copyPiece(0, ir.V128)
	to.Index, from.Index = index, index
	a.MovImm(index, int64(size-halfSize))
	loop := a.LabelHere()
	copyPiece(0, ir.V128)
	a.ALUImm(asm.Sub, qword, index.Operand(), halfSize)
	a.Jump(asm.Greater, loop)
}

// encodeTailCall slides the arguments on the stack up over the function's own.
func (e *encoder) encodeTailCall(in *mir.Instr) {
	a := &e.a
	target := e.callee(in)
	size := stackArgSize(in.Source.Call.Signature)
	own := stackArgSize(e.f.Source.Signature)
	if e.f.Options.Shareable {
		// A symbol can be named only while the frame is there.
		a.Mov(qword, rax, target)
		target = rax.Operand()
	}
	e.reloadSaved()
	if size == own && size == 0 {
		a.Leave()
		a.JumpAt(target)
		return
	}
	if target.IsRegister() {
		a.Store(helperArg(0), target.Base)
		target = helperArg(0)
	}
	a.Mov(qword, rax, asm.At(rbp, mem.WordSize))
	a.Mov(qword, rdx, asm.At(rbp, 0))
	first := asm.At(rbp, mem.Offset(firstStackArg+own-size))
	for offset := mem.Offset(size - mem.WordSize); offset >= 0; offset -= mem.WordSize {
		a.Load(ir.F64, xmm15, asm.At(rsp, offset))
		a.Save(ir.F64, first.Plus(offset), xmm15)
	}
	a.Lea(rsp, first)
	a.Push(rax)
	a.Mov(qword, rbp, rdx.Operand())
	a.JumpAt(target)
}

// encodeCallC calls C between the steps that let the collector run meanwhile. The results are then where a method's would be.
func (e *encoder) encodeCallC(in *mir.Instr) {
	a := &e.a
	signature := in.Source.Call.Signature
	// The exit frame shows the collector the registers that C will keep, and a walk of the stack where to start.
	after := a.NewLabel()
	a.Push(rax)
	a.Push(rbp)
	for _, r := range calleeSaved {
		a.Push(r)
	}
	a.Mov(qword, r11, rax.Operand())
	a.Lea(rax, after.Operand())
	a.Store(asm.At(rsp, mem.WordOffset(len(calleeSaved)+1)), rax)
	a.Store(context(abi.ContextSP), rsp)
	a.ALUImm(asm.And, qword, rsp.Operand(), -sysv.StackAlignment)
	var places convention
	for _, param := range signature.Params {
		places.next(param, rsp, 0)
		if param.Type == ir.Memory {
			a.ALUImm(asm.Sub, qword, rsp.Operand(), mem.AlignUp(param.Size, sysv.StackAlignment))
			copyBlock(a, asm.At(rsp, 0), asm.At(cBlock, 0), int(param.Size), rax, xmm15)
		}
	}
	a.MovImm(rax, int64(places.vectors)) // A variadic function wants to know.
	a.ClearUpperHalves()
	a.StoreImm(ir.I32, context(abi.ContextIsInC), 1)
	a.CallAt(r11.Operand())
	a.Bind(after)
	a.StoreImm(ir.I32, context(abi.ContextIsInC), 0)
	integers := 0
	for _, t := range signature.Results {
		if t.IsInteger() {
			a.Mov(asm.WidthOf(t), integerArgs[integers], cIntegerResults[integers].Operand())
			integers++
		}
	}
	// The collector may be reading the exit frame until the poll is passed.
	a.Mov(qword, rsp, context(abi.ContextSP))
	e.poll(in)
	a.Pop(r11)
	a.ALUImm(asm.Add, qword, rsp.Operand(), int32(mem.Words(len(calleeSaved)+1)))
}
