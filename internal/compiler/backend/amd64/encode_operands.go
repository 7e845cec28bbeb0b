package amd64

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/backend/asm"
	"github.com/vitro/vitro/internal/compiler/backend/mir"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// reg returns the register of an operand that is in one.
func reg(in *mir.Instr, index int) asm.Reg { return asm.Reg(in.Operands[index].Reg) }

func widthOf(in *mir.Instr) asm.Width { return asm.WidthOf(in.Type) }

func isImmediate(in *mir.Instr, index int) bool { return in.Operands[index].Role == mir.Immediate }

// operand returns the register or the memory of any operand but an immediate.
func (e *encoder) operand(in *mir.Instr, index int) asm.Operand {
	o := in.Operands[index]
	switch {
	case o.Reg != mir.NoReg:
		return asm.Reg(o.Reg).Operand()
	case o.Role == mir.Memory:
		return e.address(in)
	}
	info := &e.f.Values[o.Value]
	if info.Constant != nil {
		return e.data.constantBytes(info.Constant.Bytes())
	}
	return asm.At(rbp, mem.Offset(e.f.Slots[info.Slot].Offset))
}

func (e *encoder) address(in *mir.Instr) asm.Operand {
	var m asm.Operand
	switch a := &in.Address; {
	case a.Base != 0:
		m = asm.At(reg(in, int(a.Base)), 0)
	case a.Anchor != nil:
		m = e.pointee(a.Anchor)
	default:
		m = asm.At(asm.Reg(a.Pointer), 0)
	}
	if index := int(in.Address.Index); index != 0 {
		m.Index = reg(in, index)
		m.Shift = in.Address.Shift
	}
	return m.Plus(mem.Offset(in.Address.Disp))
}

// pointee returns the memory at a floating value that is no constant.
func (e *encoder) pointee(v *ir.Value) asm.Operand {
	switch v.Op {
	case ir.OpLocalAddr:
		return asm.At(rbp, e.frame.OffsetOf(v.Local))
	case ir.OpContext:
		return context(0)
	}
	return e.a.Symbol(v.Sym)
}

// encodeMove takes integers to and from slots as whole words, so that an instruction of either width can read one there.
func (e *encoder) encodeMove(in *mir.Instr) {
	to, from := in.Operands[0], in.Operands[1]
	inSlot := pick(in.Type == ir.I32, ir.I64, in.Type)
	switch constant := e.f.Values[from.Value].Constant; {
	case to.Reg == mir.NoReg:
		e.a.Save(inSlot, e.operand(in, 0), reg(in, 1))
	case from.Reg != mir.NoReg:
		e.a.Load(in.Type, reg(in, 0), e.operand(in, 1))
	case constant != nil:
		e.makeConstant(reg(in, 0), constant)
	default:
		e.a.Load(inSlot, reg(in, 0), e.operand(in, 1))
	}
}

func (e *encoder) makeConstant(to asm.Reg, v *ir.Value) {
	switch {
	case v.Op == ir.OpSymbol && v.Sym.Kind == ir.SymString:
		e.a.Mov(qword, to, e.pointee(v))
	case v.Op != ir.OpConst:
		e.a.Lea(to, e.pointee(v))
	case v.Int == 0 && to.IsVector():
		e.a.ZeroVector(to)
	case to.IsVector():
		e.a.Load(v.Type, to, e.data.constantBytes(v.Bytes()))
	case v.Int == 0 && !e.areFlagsLive():
		e.a.ALU(asm.Xor, dword, to, to.Operand())
	default:
		e.a.MovImm(to, int64(v.Uint()))
	}
}

// areFlagsLive reports whether the next instruction that is no move reads the flags. It looks only so far, and then takes them as live.
func (e *encoder) areFlagsLive() bool {
	const farthest = 24
	for _, in := range e.following[:min(len(e.following), farthest)] {
		if in.Op != mir.Move {
			return readsFlags(in.Op)
		}
	}
	return true
}
