package amd64

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/backend/asm"
	"github.com/vitro/vitro/internal/compiler/backend/mir"
)

// reuseFlags drops a comparison with zero of what arithmetic has just computed, and a comparison that repeats the last one.
func reuseFlags(b *mir.Block) {
	var kept []*mir.Instr
	// setter is the instruction that the flags are from, unless a register that it names may have changed since.
	var setter *mir.Instr
	for i, in := range b.Instrs {
		if setter != nil && in.Op == opCmp && hasFlagsOf(in, setter, b.Instrs[i+1]) {
			if kept == nil {
				kept = slices.Clone(b.Instrs[:i])
			}
			continue
		}
		if kept != nil {
			kept = append(kept, in)
		}
		switch in.Op {
		case opCmp, opSub, opAnd, opOr, opXor, opNeg, opAddFlags:
			setter = in
		case opStore, opRaiseIf:
		default:
			setter = nil
		}
	}
	if kept != nil {
		b.Instrs = kept
	}
}

// hasFlagsOf reports whether the instruction after a comparison can go by the flags of an earlier one.
func hasFlagsOf(cmp, setter, reader *mir.Instr) bool {
	left, right := cmp.Operands[0], cmp.Operands[1]
	if cmp.Type.Size() != setter.Type.Size() || left.Reg == mir.NoReg || left.Reg != setter.Operands[0].Reg {
		return false
	}
	if setter.Op == opCmp {
		other := setter.Operands[1]
		return right.Role == mir.Immediate && other.Role == mir.Immediate && cmp.Imm == setter.Imm ||
			right.Reg != mir.NoReg && right.Reg == other.Reg
	}
	// Logic clears the carry and the overflow as the comparison would. After other arithmetic only zero means the same.
	isLogic := setter.Op == opAnd || setter.Op == opOr || setter.Op == opXor
	asksForZero := conditionOf(reader) == asm.Equal || conditionOf(reader) == asm.NotEqual
	return right.Role == mir.Immediate && cmp.Imm == 0 && readsFlags(reader.Op) && (isLogic || asksForZero)
}
