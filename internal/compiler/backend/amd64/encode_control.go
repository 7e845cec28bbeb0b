package amd64

import (
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/backend/asm"
	"github.com/vitro/vitro/internal/compiler/backend/mir"
	"github.com/vitro/vitro/internal/compiler/ir"
)

func (e *encoder) encodeTest(in *mir.Instr) {
	a := &e.a
	w := widthOf(in)
	left := e.operand(in, 0)
	switch isConstant := isImmediate(in, 1); {
	case in.Op == opUcomis:
		a.SSE(ucomis(in.Type), dword, left.Base, e.operand(in, 1))
	case in.Op == opBitTest:
		a.Op(asm.OpBitTest, w, reg(in, 1), left)
	case in.Op == opTest && isConstant:
		a.TestImm(w, left, int32(in.Imm))
	case in.Op == opTest:
		a.Op(asm.OpTest, w, left.Base, e.operand(in, 1))
	case !isConstant:
		a.ALU(asm.Cmp, w, left.Base, e.operand(in, 1))
	case in.Imm == 0 && left.IsRegister():
		a.Test(w, left.Base)
	default:
		a.UpdateImm(asm.Cmp, in.Type, left, int32(in.Imm))
	}
}

func ucomis(t ir.Type) asm.Opcode { return pick(t == ir.F32, asm.OpUcomiss, asm.OpUcomiss|asm.With66) }

func setcc(a *asm.Assembler, cc asm.Condition, to asm.Reg) {
	a.Op(asm.OpSetcc|asm.Opcode(cc), dword, 0, to.Operand())
	a.Load(ir.U8, to, to.Operand())
}

func (e *encoder) encodeOnFlags(in *mir.Instr) {
	a := &e.a
	switch cc := conditionOf(in); in.Op {
	case opSetcc:
		setcc(a, cc, reg(in, 0))
	case opSetEquality:
		setcc(a, cc, reg(in, 0))
		setcc(a, pick(cc == asm.Equal, asm.Ordered, asm.Unordered), reg(in, 1))
		a.ALU(pick(cc == asm.Equal, asm.And, asm.Or), dword, reg(in, 0), e.operand(in, 1))
	case opCmov:
		yes := e.operand(in, 1)
		no := e.operand(in, 2)
		if yes.Is(reg(in, 0)) {
			yes, no = no, yes
			cc ^= 1
		}
		a.Mov(widthOf(in), reg(in, 0), no)
		a.Cmov(cc, widthOf(in), reg(in, 0), yes)
	case opRaiseIf:
		e.slow.raiseIf(cc, abi.Fault(in.Imm))
	case opBranch:
		e.branch(cc, e.block.Succs[0], e.block.Succs[1])
	case opBranchEquality:
		differ, equal := e.block.Succs[0], e.block.Succs[1]
		if cc == asm.Equal {
			differ, equal = equal, differ
		}
		a.Jump(asm.Unordered, e.starts[differ.Index])
		e.branch(asm.NotEqual, differ, equal)
	case opCountBranch:
		setcc(a, cc, rax)
		a.Lea(rdx, e.probe(in))
		a.ALUImm(asm.Add, dword, asm.Indexed(rdx, rax, 2, 0), 1)
	}
}

func (e *encoder) isNext(b *mir.Block) bool { return b.Index == e.block.Index+1 }

func (e *encoder) goTo(target *mir.Block) {
	if !e.isNext(target) {
		e.a.Jump(asm.Always, e.starts[target.Index])
	}
}

// branch takes only one jump on the likelier way if neither successor comes next. The way back into a loop counts as that.
func (e *encoder) branch(cc asm.Condition, yes, no *mir.Block) {
	isLikelier := no.Weight > yes.Weight
	if no == e.block || yes == e.block {
		isLikelier = no == e.block
	}
	if e.isNext(yes) || !e.isNext(no) && isLikelier {
		yes, no = no, yes
		cc ^= 1
	}
	e.a.Jump(cc, e.starts[yes.Index])
	e.goTo(no)
}

func (e *encoder) encodeTerminator(in *mir.Instr) {
	switch in.Op {
	case opSwitch:
		e.encodeSwitch(in)
	case opReturn:
		e.encodeReturn()
	case opTailCall:
		e.encodeTailCall(in)
	case opEndFilter:
		e.a.Ret()
	default:
		e.a.Trap()
	}
}

func (e *encoder) encodeSwitch(in *mir.Instr) {
	a := &e.a
	succs := e.block.Succs
	cases := in.Source.Block.Cases
	targets := make([]asm.Label, len(cases))
	for i, succ := range cases {
		targets[i] = e.starts[succs[succ].Index]
	}
	index := reg(in, 0)
	table := reg(in, 1)
	target := reg(in, 2)
	a.ALUImm(asm.Cmp, dword, index.Operand(), int32(len(cases)))
	a.Jump(asm.AboveOrEqual, e.starts[succs[0].Index])
	a.Lea(table, e.data.jumpTable(targets).Operand())
	a.Op(asm.OpMovsxd, qword, target, asm.Indexed(table, index, 2, 0))
	a.ALU(asm.Add, qword, target, table.Operand())
	a.JumpAt(target.Operand())
}
