package amd64

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/backend/asm"
	"github.com/vitro/vitro/internal/compiler/backend/mir"
)

func (e *encoder) encodeUnary(in *mir.Instr) {
	a := &e.a
	w := widthOf(in)
	to := reg(in, 0)
	from := e.operand(in, 1)
	switch in.Op {
	case opLea:
		a.Op(asm.OpLea, w, to, from)
	case opMovsx8:
		a.Op(asm.OpMovsx8, w, to, from)
	case opMovsx16:
		a.Op(asm.OpMovsx16, w, to, from)
	case opMovsxd:
		a.Op(asm.OpMovsxd, qword, to, from)
	case opMov32:
		a.Op(asm.OpMov, dword, to, from)
	case opPopcnt:
		a.Op(asm.OpPopcnt, w, to, from)
	case opLzcnt, opTzcnt:
		e.countZeros(in, from)
	case opBlsr:
		a.VEX(asm.OpLowestBit, w, 1, to, from, 0)
	case opBlsi:
		a.VEX(asm.OpLowestBit, w, 3, to, from, 0)
	case opNeg, opNot:
		a.Mov(w, to, from)
		a.Unary(pick(in.Op == opNeg, asm.Neg, asm.Not), w, to.Operand())
	case opBswap:
		a.Mov(w, to, from)
		a.Bswap(w, to)
	}
}

// countZeros has a scratch register without BMI, for the answer to zero.
func (e *encoder) countZeros(in *mir.Instr, from asm.Operand) {
	a := &e.a
	w := widthOf(in)
	to := reg(in, 0)
	size := int64(8 * in.Type.Size())
	if a.Features.BMI {
		a.Op(pick(in.Op == opLzcnt, asm.OpLzcnt, asm.OpTzcnt), w, to, from)
		return
	}
	a.MovImm(reg(in, 2), pick(in.Op == opLzcnt, 2*size-1, size))
	a.Op(pick(in.Op == opLzcnt, asm.OpBsr, asm.OpBsf), w, to, from)
	a.Cmov(asm.Equal, w, to, e.operand(in, 2))
	if in.Op == opLzcnt {
		a.ALUImm(asm.Xor, dword, to.Operand(), int32(size-1))
	}
}

var aluOps = [...]asm.ALUOp{
	opAdd: asm.Add, opAddFlags: asm.Add, opSub: asm.Sub, opAnd: asm.And, opOr: asm.Or, opXor: asm.Xor,
	opAddTo: asm.Add, opSubFrom: asm.Sub, opAndTo: asm.And, opOrTo: asm.Or, opXorTo: asm.Xor,
}

func (e *encoder) encodeBinary(in *mir.Instr) {
	a := &e.a
	w := widthOf(in)
	to := reg(in, 0)
	left := e.operand(in, 1)
	isLEA := in.Op == opAdd && left.IsRegister() && !left.Is(to)
	if isImmediate(in, 2) {
		switch n := int32(in.Imm); {
		case in.Op == opImul:
			a.ImulImm(w, to, left, n)
		case isLEA:
			a.Op(asm.OpLea, w, to, asm.At(left.Base, mem.Offset(n)))
		default:
			a.Mov(w, to, left)
			a.ALUImm(aluOps[in.Op], w, to.Operand(), n)
		}
		return
	}
	right := e.operand(in, 2)
	switch {
	case in.Op == opAndn:
		a.VEX(asm.OpAndn, w, to, left.Base, right, 0)
		return
	case right.Is(to): // It is not late, so the two may change places.
		left, right = right, left
	case isLEA && right.IsRegister():
		a.Op(asm.OpLea, w, to, asm.Indexed(left.Base, right.Base, 0, 0))
		return
	}
	a.Mov(w, to, left)
	if in.Op == opImul {
		a.Op(asm.OpImul, w, to, right)
	} else {
		a.ALU(aluOps[in.Op], w, to, right)
	}
}

var shiftOps = [...]asm.ShiftOp{opShl: asm.Shl, opShr: asm.Shr, opSar: asm.Sar, opRol: asm.Rol, opRor: asm.Ror}

func (e *encoder) encodeShift(in *mir.Instr) {
	a := &e.a
	w := widthOf(in)
	to := reg(in, 0)
	from := e.operand(in, 1)
	switch {
	case isImmediate(in, 2) && in.Op == opRor && a.Features.BMI:
		a.VEXImm(byte(in.Imm), asm.OpRorx, w, to, rax, from)
	case isImmediate(in, 2) && in.Op == opShl && in.Imm == 1 && from.IsRegister():
		a.Op(asm.OpLea, w, to, asm.Indexed(from.Base, from.Base, 0, 0))
	case isImmediate(in, 2):
		a.Mov(w, to, from)
		a.ShiftImm(shiftOps[in.Op], w, to, in.Imm)
	case in.Operands[2].Constraint == mir.Fixed:
		a.Mov(w, to, from)
		a.ShiftByCL(shiftOps[in.Op], w, to)
	default:
		prefix := [...]asm.Opcode{opShl: asm.With66, opShr: asm.WithF2, opSar: asm.WithF3}[in.Op]
		a.VEX(asm.OpShiftX|prefix, w, to, reg(in, 2), from, 0)
	}
}

func (e *encoder) encodeWide(in *mir.Instr) {
	const signExtend = 0x99
	w := widthOf(in)
	switch in.Op {
	case opDiv:
		e.a.ALU(asm.Xor, dword, rdx, rdx.Operand())
	case opIdiv:
		e.a.WithRegister(signExtend, w, rax)
	}
	op := [...]asm.UnaryOp{opMulWide: asm.Mul, opImulWide: asm.Imul, opDiv: asm.Div, opIdiv: asm.Idiv}[in.Op]
	e.a.Unary(op, w, e.operand(in, 2))
}
