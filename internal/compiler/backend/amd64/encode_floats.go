package amd64

import (
	"math"

	"github.com/vitro/vitro/internal/compiler/backend/asm"
	"github.com/vitro/vitro/internal/compiler/backend/mir"
	"github.com/vitro/vitro/internal/compiler/ir"
)

var scalarOpcodes = [...]asm.Opcode{opAdds: asm.OpAdds, opSubs: asm.OpSubs, opMuls: asm.OpMuls, opDivs: asm.OpDivs}

func (e *encoder) encodeFloat(in *mir.Instr) {
	a := &e.a
	to := reg(in, 0)
	left := reg(in, 1)
	switch in.Op {
	case opAndps, opXorps:
		a.SSE3(pick(in.Op == opAndps, asm.OpAndps, asm.OpXorps), dword, to, left, e.operand(in, 2), 0)
	case opSqrt, opResize:
		a.SSE3(asm.ForScalar(pick(in.Op == opSqrt, asm.OpSqrt, asm.OpResize), in.Type), dword, to, left, left.Operand(), 0)
	case opRound:
		a.SSE3(pick(in.Type == ir.F32, asm.OpRoundss, asm.OpRoundss+1), dword, to, left, left.Operand(), 1)
		a.Emit(byte(in.Imm))
	case opIntToFloat:
		e.encodeIntToFloat(in)
	case opFloatToInt:
		e.encodeFloatToInt(in)
	case opFloatToUint:
		e.encodeFloatToUint(in)
	default:
		a.SSE3(asm.ForScalar(scalarOpcodes[in.Op], in.Type), dword, to, left, e.operand(in, 2), 0)
	}
}

func (e *encoder) encodeIntToFloat(in *mir.Instr) {
	a := &e.a
	t := in.Source.Type
	to := reg(in, 0)
	from := e.operand(in, 1)
	convert := func(from asm.Operand) { a.SSE3(asm.ForScalar(asm.OpIntToReal, t), widthOf(in), to, to, from, 0) }
	a.ZeroVector(to) // The conversion would otherwise wait for the register's last value.
	if len(in.Operands) == 2 {
		convert(from)
		return
	}
	a.Test(qword, from.Base)
	done := e.slow.detour(asm.Negative, func() {
		// Halve it, keeping the lost bit so that it rounds the same way, and double the result.
		half := reg(in, 2)
		lost := reg(in, 3)
		a.Mov(qword, half, from)
		a.Mov(qword, lost, from)
		a.ShiftImm(asm.Shr, qword, half, 1)
		a.ALUImm(asm.And, dword, lost.Operand(), 1)
		a.ALU(asm.Or, qword, half, lost.Operand())
		convert(half.Operand())
		a.SSE3(asm.ForScalar(asm.OpAdds, t), dword, to, to, to.Operand(), 0)
	})
	convert(from)
	a.Bind(done)
}

// encodeFloatToInt mends the least integer, which the instruction gives for whatever does not fit.
func (e *encoder) encodeFloatToInt(in *mir.Instr) {
	a := &e.a
	t := in.Source.Args[0].Type
	w := widthOf(in)
	to := reg(in, 0)
	from := reg(in, 1)
	a.SSE(asm.ForScalar(asm.OpRealToInt, t), w, to, from.Operand())
	a.ALUImm(asm.Cmp, w, to.Operand(), 1)
	e.slow.when(asm.Overflow, func() {
		zero := e.data.constant(0)
		a.SSE(ucomis(t), dword, from, zero)
		a.Cmov(asm.Unordered, w, to, zero)
		small := a.Skip(asm.BelowOrEqual)
		a.Unary(asm.Not, w, to.Operand())
		a.Land(small)
	})
}

func (e *encoder) encodeFloatToUint(in *mir.Instr) {
	a := &e.a
	t := in.Source.Args[0].Type
	to := reg(in, 0)
	other := reg(in, 2)
	positive := reg(in, 3)
	convert := func() { a.SSE(asm.ForScalar(asm.OpRealToInt, t), qword, to, positive.Operand()) }
	a.SSE3(asm.ForScalar(asm.OpMaxs, t), dword, positive, reg(in, 1), e.data.constant(0), 0)
	convert()
	if widthOf(in) == dword {
		a.MovImm(other, math.MaxUint32)
		a.ALU(asm.Cmp, qword, to, other.Operand())
		a.Cmov(asm.Above, qword, to, other.Operand())
		return
	}
	a.Test(qword, to)
	e.slow.when(asm.Negative, func() {
		a.Mov(qword, other, to.Operand())
		topBit := pick(t == ir.F32, int64(math.Float32bits(1<<63)), int64(math.Float64bits(1<<63)))
		a.SSE3(asm.ForScalar(asm.OpSubs, t), dword, positive, positive, e.data.constant(topBit), 0)
		convert()
		a.ALU(asm.Or, qword, other, to.Operand())
		a.ShiftImm(asm.Sar, qword, to, 63)
		a.ALU(asm.Or, qword, to, other.Operand())
	})
}
