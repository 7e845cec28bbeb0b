package amd64

import (
	"github.com/vitro/vitro/internal/compiler/backend/asm"
	"github.com/vitro/vitro/internal/compiler/ir"
)

func (t test) isFloatEquality() bool { return t.left.Type.IsFloat() && t.cond <= ir.Ne }

var integerConditions = [ir.CondCount]asm.Condition{
	asm.Equal, asm.NotEqual, asm.Less, asm.GreaterOrEqual, asm.LessOrEqual, asm.Greater,
	asm.Below, asm.AboveOrEqual, asm.BelowOrEqual, asm.Above,
}

// emitTest sets the flags, and returns the condition under which the test holds.
func (e *emitter) emitTest(t test) asm.Condition {
	if t.left.Type.IsFloat() {
		return e.compareFloats(t)
	}
	if t.machine != nil {
		e.a.VEX(asm.ForLength(t.machine.Op, t.left.Type), dword, e.loc.register(t.left, xmm15), rax, e.loc.source(t.right, xmm14), 0)
		return pick(t.cond == ir.Ne, t.machine.Holds, t.machine.Holds^1)
	}
	w := asm.WidthOf(t.left.Type)
	if t.right == nil {
		if left := e.loc.source(t.left, rdx); left.IsRegister() {
			e.a.Test(w, left.Base)
		} else {
			e.a.ALUImm(asm.Cmp, w, left, 0)
		}
		return integerConditions[t.cond]
	}
	switch value, ok := immediate(t.right); {
	case ok && t.masks:
		e.a.TestImm(w, e.loc.source(t.left, rdx), value)
	case ok:
		e.a.ALUImm(asm.Cmp, w, e.loc.source(t.left, rdx), value)
	case t.masks:
		e.a.Op(asm.OpTest, w, e.loc.register(t.left, rdx), e.loc.source(t.right, rax))
	default:
		e.a.ALU(asm.Cmp, w, e.loc.register(t.left, rdx), e.loc.source(t.right, rax))
	}
	return integerConditions[t.cond]
}

// compareFloats orders the operands so that one condition covers the case of NaN, which looks like "below".
func (e *emitter) compareFloats(t test) asm.Condition {
	if t.cond == ir.Lt || t.cond == ir.Le || t.cond == ir.GtU || t.cond == ir.GeU {
		t.left, t.right = t.right, t.left
		t.cond = t.cond.Swapped()
	}
	op := asm.OpUcomiss
	if t.left.Type == ir.F64 {
		op |= asm.With66
	}
	e.a.SSE(op, dword, e.loc.register(t.left, xmm15), e.loc.source(t.right, xmm14))
	return floatConditions[t.cond]
}

var floatConditions = [ir.CondCount]asm.Condition{
	ir.Eq: asm.Equal, ir.Ne: asm.NotEqual, ir.Gt: asm.Above,
	ir.Ge: asm.AboveOrEqual, ir.LtU: asm.Below, ir.LeU: asm.BelowOrEqual,
}

func (e *emitter) emitCompare(v *ir.Value) {
	t := e.sel.info(v).test
	cc := e.emitTest(t)
	e.a.Op(asm.OpSetcc|asm.Opcode(cc), dword, 0, rax.Operand())
	if t.isFloatEquality() {
		second, combine := asm.Ordered, asm.And
		if cc == asm.NotEqual {
			second, combine = asm.Unordered, asm.Or
		}
		e.a.Op(asm.OpSetcc|asm.Opcode(second), dword, 0, rdx.Operand())
		e.a.ALU(combine, dword, rax, rdx.Operand())
	}
	to := e.loc.target(v, rax)
	e.a.Load(ir.U8, to, rax.Operand())
	e.loc.define(v, to)
}

func (e *emitter) emitSelect(v *ir.Value) {
	cc := e.emitTest(e.sel.info(v).test)
	yes := v.Args[1]
	no := v.Args[2]
	to := e.loc.target(v, rdx)
	if e.loc.isIn(yes, to) {
		cc ^= 1
		yes, no = no, yes
	}
	e.loc.loadValue(to, no)
	e.a.Cmov(cc, asm.WidthOf(v.Type), to, e.loc.source(yes, rax))
	e.loc.define(v, to)
}
