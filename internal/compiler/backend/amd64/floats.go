package amd64

import (
	"math"

	"github.com/vitro/vitro/internal/compiler/backend/asm"
	"github.com/vitro/vitro/internal/compiler/ir"
)

var floatOpcodes = [...]asm.Opcode{
	ir.OpAdd: asm.OpAdds, ir.OpSub: asm.OpSubs, ir.OpMul: asm.OpMuls, ir.OpDiv: asm.OpDivs,
}

func (e *emitter) emitFloatArithmetic(v *ir.Value) {
	to := e.loc.target(v, xmm15)
	left := e.loc.register(v.Args[0], xmm15)
	sign := int64(-1) << (8*v.Type.Size() - 1)
	switch v.Op {
	case ir.OpNeg:
		e.a.SSE3(asm.OpXorps, dword, to, left, e.data.constant(sign&-sign), 0)
	case ir.OpAbs:
		e.a.SSE3(asm.OpAndps, dword, to, left, e.data.constant(^sign), 0)
	case ir.OpSqrt:
		e.a.SSE3(asm.ForScalar(asm.OpSqrt, v.Type), dword, to, left, left.Operand(), 0)
	case ir.OpRoundEven, ir.OpFloor, ir.OpCeil, ir.OpTrunc:
		const quietly = 8
		e.a.SSE3(pick(v.Type == ir.F32, asm.OpRoundss, asm.OpRoundss+1), dword, to, left, left.Operand(), 1)
		e.a.Emit(quietly | [...]byte{ir.OpRoundEven: 0, ir.OpFloor: 1, ir.OpCeil: 2, ir.OpTrunc: 3}[v.Op])
	default:
		right := e.loc.second(v)
		if right.Is(to) && left != to && !e.a.Features.AVX {
			to = xmm15
		}
		e.a.SSE3(asm.ForScalar(floatOpcodes[v.Op], v.Type), dword, to, left, right, 0)
	}
	e.loc.define(v, to)
}

func (e *emitter) emitIntToFloat(v *ir.Value, to asm.Reg) {
	from := e.loc.register(v.Args[0], rdx)
	unsigned := v.Flags.Has(ir.Unsigned)
	convert := func(w asm.Width, from asm.Reg) {
		e.a.SSE3(asm.ForScalar(asm.OpIntToReal, v.Type), w, to, to, from.Operand(), 0)
	}
	e.a.ZeroVector(to) // The conversion would otherwise wait for the register's last value.
	if !unsigned || v.Args[0].Type == ir.I32 {
		convert(asm.WidthOf(v.Args[0].Type) || asm.Width(unsigned), from)
		return
	}
	e.a.Test(qword, from)
	done := e.slow.detour(asm.Negative, func() {
		// Halve it, keeping the lost bit so that it rounds the same way, and double the result.
		e.a.Mov(qword, rax, from.Operand())
		e.a.Mov(qword, rdx, from.Operand())
		e.a.ShiftImm(asm.Shr, qword, rax, 1)
		e.a.ALUImm(asm.And, dword, rdx.Operand(), 1)
		e.a.ALU(asm.Or, qword, rax, rdx.Operand())
		convert(qword, rax)
		e.a.SSE3(asm.ForScalar(asm.OpAdds, v.Type), dword, to, to, to.Operand(), 0)
	})
	convert(qword, from)
	e.a.Bind(done)
}

// emitFloatToInt leaves the result in RAX. The instruction gives the least integer for whatever does not fit.
func (e *emitter) emitFloatToInt(v *ir.Value) {
	t := v.Args[0].Type
	w := asm.WidthOf(v.Type)
	from := e.loc.register(v.Args[0], xmm15)
	convert := func(w asm.Width, from asm.Reg) { e.a.SSE(asm.ForScalar(asm.OpRealToInt, t), w, rax, from.Operand()) }
	if !v.Flags.Has(ir.Unsigned) {
		convert(w, from)
		e.a.ALUImm(asm.Cmp, w, rax.Operand(), 1)
		e.slow.when(asm.Overflow, func() {
			e.a.SSE(pick(t == ir.F32, asm.OpUcomiss, asm.OpUcomiss|asm.With66), dword, from, e.data.constant(0))
			e.a.MovImm(rdx, 0)
			e.a.Cmov(asm.Unordered, w, rax, rdx.Operand())
			small := e.a.Skip(asm.BelowOrEqual)
			e.a.Unary(asm.Not, w, rax.Operand())
			e.a.Land(small)
		})
		return
	}
	e.a.SSE3(asm.ForScalar(asm.OpMaxs, t), dword, xmm15, from, e.data.constant(0), 0)
	convert(qword, xmm15)
	if w == dword {
		e.a.MovImm(rdx, math.MaxUint32)
		e.a.ALU(asm.Cmp, qword, rax, rdx.Operand())
		e.a.Cmov(asm.Above, qword, rax, rdx.Operand())
		return
	}
	e.a.Test(qword, rax)
	e.slow.when(asm.Negative, func() {
		e.a.Mov(qword, rdx, rax.Operand())
		topBit := pick(t == ir.F32, int64(math.Float32bits(1<<63)), int64(math.Float64bits(1<<63)))
		e.a.SSE3(asm.ForScalar(asm.OpSubs, t), dword, xmm15, xmm15, e.data.constant(topBit), 0)
		convert(qword, xmm15)
		e.a.ALU(asm.Or, qword, rdx, rax.Operand())
		e.a.ShiftImm(asm.Sar, qword, rax, 63)
		e.a.ALU(asm.Or, qword, rax, rdx.Operand())
	})
}
