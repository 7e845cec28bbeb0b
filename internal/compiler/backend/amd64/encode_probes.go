package amd64

import (
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/backend/asm"
	"github.com/vitro/vitro/internal/compiler/backend/mir"
	"github.com/vitro/vitro/internal/compiler/ir"
)

func (e *encoder) encodeProbe(in *mir.Instr) {
	a := &e.a
	switch v := in.Source; in.Op {
	case opPoll:
		e.poll(in)
	case opCountCall:
		a.ALUImm(asm.Sub, dword, a.Symbol(v.Sym), 1)
		e.briefly(asm.Negative, in, func(e *encoder, _ *mir.Instr) { assist(&e.a, abi.HelperHotMethod) })
	case opCountLoop:
		a.ALUImm(asm.Sub, dword, a.Symbol(v.Sym).Plus(ir.LoopCounterOffset), 1)
		e.slow.when(asm.Negative, func() { e.offerLoop(int32(v.Int)) })
	case opCountCase:
		a.Lea(rax, e.probe(in))
		a.ALUImm(asm.Add, dword, asm.Indexed(rax, reg(in, 0), 2, 0), 1)
	case opSample:
		a.Lea(rdx, e.probe(in))
		a.Mov(dword, rax, asm.At(rdx, 0))
		a.ALUImm(asm.Add, dword, asm.At(rdx, 0), 1)
		a.ALUImm(asm.And, dword, rax.Operand(), ir.Samples-1)
		a.Save(ir.I32, asm.Indexed(rdx, rax, 2, 4), reg(in, 0))
	}
}

// probe returns the part of the profile that an instruction fills.
func (e *encoder) probe(in *mir.Instr) asm.Operand {
	return e.a.Symbol(in.Source.Sym).Plus(mem.Offset(in.Source.Int))
}

// offerLoop asks for code to take over the frame at an IL offset, and jumps there if there is some.
func (e *encoder) offerLoop(offset int32) {
	a := &e.a
	a.StoreImm(ir.I64, helperArg(0), offset)
	assist(a, abi.HelperHotLoop)
	a.Test(qword, rax)
	stay := a.Skip(asm.Equal)
	e.reloadSaved()
	a.JumpAt(rax.Operand())
	a.Land(stay)
}

// saveStubRegs pushes RAX and RDX if they are live. The collector sees them there, whatever the dead set says.
func (e *encoder) saveStubRegs(live mir.RegSet) {
	for _, r := range stubRegs {
		if live.Has(mir.Reg(r)) {
			e.a.Push(r)
		}
	}
}

func (e *encoder) restoreStubRegs(live mir.RegSet) {
	for _, r := range slices.Backward(stubRegs) {
		if live.Has(mir.Reg(r)) {
			e.a.Pop(r)
		}
	}
}

// briefly runs a few instructions if a condition holds. A program has much quick code that runs little, so there they stay in line,
// which saves two long jumps.
func (e *encoder) briefly(cc asm.Condition, in *mir.Instr, emit func(*encoder, *mir.Instr)) {
	if e.f.Options.Optimize {
		e.slow.when(cc, func() { emit(e, in) })
		return
	}
	e.sites.mark()
	usual := e.a.Skip(cc ^ 1)
	emit(e, in)
	e.a.Land(usual)
}

// poll keeps the registers that are live across an instruction.
func (e *encoder) poll(in *mir.Instr) {
	e.a.ALU(asm.Cmp, qword, rsp, context(abi.ContextStackLimit))
	e.briefly(asm.BelowOrEqual, in, (*encoder).answerPoll)
}

func (e *encoder) answerPoll(in *mir.Instr) {
	e.saveStubRegs(in.Live)
	callStub(&e.a, abi.StubPoll)
	e.restoreStubRegs(in.Live)
}

// checkStack makes sure that the stack reaches down to the address in a register.
func (e *encoder) checkStack(needed asm.Reg, live mir.RegSet) {
	e.a.ALU(asm.Cmp, qword, needed, context(abi.ContextStackLimit))
	e.slow.when(asm.BelowOrEqual, func() {
		e.saveStubRegs(live)
		e.a.Store(helperArg(0), needed)
		assist(&e.a, abi.HelperStackCheck)
		e.restoreStubRegs(live)
	})
}
