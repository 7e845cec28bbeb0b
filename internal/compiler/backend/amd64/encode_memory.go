package amd64

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/backend/asm"
	"github.com/vitro/vitro/internal/compiler/backend/mir"
	"github.com/vitro/vitro/internal/compiler/ir"
)

func (e *encoder) encodeStore(in *mir.Instr) {
	to := e.address(in)
	switch isConstant := isImmediate(in, 1); {
	case in.Op == opStore && isConstant:
		e.a.StoreImm(in.Type, to, int32(in.Imm))
	case in.Op == opStore:
		e.a.Save(in.Type, to, reg(in, 1))
	case isConstant:
		e.a.UpdateImm(aluOps[in.Op], in.Type, to, int32(in.Imm))
	default:
		e.a.Update(aluOps[in.Op], in.Type, to, reg(in, 1))
	}
}

func (e *encoder) encodeAccess(in *mir.Instr) {
	switch in.Op {
	case opXchg, opXadd, opCmpxchg:
		e.encodeAtomic(in)
	case opFence:
		e.a.Emit(asm.PrefixLock)
		e.a.ALUImm(asm.Or, dword, asm.At(rsp, -8), 0)
	case opBarrier, opRangeBarrier:
		e.encodeBarrier(in)
	case opStackAlloc:
		e.encodeStackAlloc(in)
	}
}

func (e *encoder) encodeAtomic(in *mir.Instr) {
	a := &e.a
	w := widthOf(in)
	old := reg(in, 0)
	// In shareable code a symbol's address takes instructions, which must not follow the prefix.
	slot := a.Reachable(e.address(in))
	switch in.Op {
	case opXchg:
		a.Mov(w, old, e.operand(in, 2))
		a.Op(asm.ForSize(asm.OpXchg, in.Type), w, old, slot)
	case opXadd:
		a.Mov(w, old, e.operand(in, 2))
		a.Emit(asm.PrefixLock)
		a.Op(asm.ForSize(asm.OpXadd, in.Type), w, old, slot)
	default:
		a.Emit(asm.PrefixLock)
		a.Op(asm.ForSize(asm.OpCmpxchg, in.Type), w, reg(in, 2), slot)
	}
	if in.Type.IsSmall() {
		a.Load(in.Type, old, old.Operand())
	}
}

// encodeBarrier calls a stub if the card of a slot is clean. A range is at most a card's size, so its ends show all its cards.
func (e *encoder) encodeBarrier(in *mir.Instr) {
	a := &e.a
	at := e.address(in)
	isRange := in.Op == opRangeBarrier
	card := reg(in, pick(isRange, 2, 1))
	testCard(a, at, card)
	if isRange {
		firstIsClean := a.Skip(asm.Equal)
		testCard(a, at.Plus(mem.Offset(in.Imm-1)), card)
		a.Land(firstIsClean)
	}
	e.slow.when(asm.Equal, func() {
		e.saveStubRegs(in.Live)
		a.Lea(rdx, at)
		if isRange {
			a.MovImm(rax, in.Imm)
		}
		callStub(a, pick(isRange, abi.StubRangeBarrier, abi.StubBarrier))
		e.restoreStubRegs(in.Live)
	})
}

func (e *encoder) encodeStackAlloc(in *mir.Instr) {
	a := &e.a
	start := reg(in, 0)
	size := reg(in, 1)
	end := reg(in, 2)
	a.Mov(qword, start, rsp.Operand())
	a.ALU(asm.Sub, qword, start, size.Operand())
	e.slow.when(asm.Below, func() { a.MovImm(start, 0) })
	a.ALUImm(asm.And, qword, start.Operand(), -16)
	e.checkStack(start, in.Live|in.Operands[0].Reg.Set())
	a.Mov(qword, end, rsp.Operand())
	a.Mov(qword, rsp, start.Operand())
	a.Store(asm.At(rbp, mem.Offset(e.frame.StackTop)), rsp)
	if in.Source.Flags.Has(ir.Zeroed) {
		// The last turn may clear some of the free stack below the block too.
		const step = 4 * halfSize
		zeros := reg(in, 3)
		a.ZeroVector(zeros)
		loop := a.LabelHere()
		for offset := mem.Offset(halfSize); offset <= step; offset += halfSize {
			a.Save(ir.V128, asm.At(end, -offset), zeros)
		}
		a.ALUImm(asm.Sub, qword, end.Operand(), step)
		a.ALU(asm.Cmp, qword, end, start.Operand())
		a.Jump(asm.Above, loop)
	}
	a.Test(qword, size)
	a.Cmov(asm.Equal, qword, start, size.Operand())
}
