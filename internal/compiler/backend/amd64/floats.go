package amd64

import (
	"math"

	"github.com/vitro/vitro/internal/compiler/ir"
)

var floatOpcodes = [...]opcode{
	ir.OpAdd: opAdds, ir.OpSub: opSubs, ir.OpMul: opMuls, ir.OpDiv: opDivs,
}

func (c *Compiler) emitFloatArithmetic(v *ir.Value) {
	to := c.target(v, xmm15)
	left := c.register(v.Args[0], xmm15)
	sign := int64(-1) << (8*v.Type.Size() - 1)
	switch v.Op {
	case ir.OpNeg:
		c.sse3(opXorps, dword, to, left, c.constant(sign&-sign), 0)
	case ir.OpAbs:
		c.sse3(opAndps, dword, to, left, c.constant(^sign), 0)
	case ir.OpSqrt:
		c.sse3(scalar(opSqrt, v.Type), dword, to, left, left.operand(), 0)
	case ir.OpRoundEven, ir.OpFloor, ir.OpCeil, ir.OpTrunc:
		const quietly = 8
		c.sse3(pick(v.Type == ir.F32, opRoundss, opRoundss+1), dword, to, left, left.operand(), 1)
		c.emit(quietly | [...]byte{ir.OpRoundEven: 0, ir.OpFloor: 1, ir.OpCeil: 2, ir.OpTrunc: 3}[v.Op])
	default:
		right := c.second(v)
		if right.is(to) && left != to && !c.features.AVX {
			to = xmm15
		}
		c.sse3(scalar(floatOpcodes[v.Op], v.Type), dword, to, left, right, 0)
	}
	c.define(v, to)
}

func (c *Compiler) emitIntToFloat(v *ir.Value, to reg) {
	from := c.register(v.Args[0], rdx)
	unsigned := v.Flags.Has(ir.Unsigned)
	convert := func(w width, from reg) { c.sse3(scalar(opIntToReal, v.Type), w, to, to, from.operand(), 0) }
	c.zeroVector(to) // The conversion would otherwise wait for the register's last value.
	if !unsigned || v.Args[0].Type == ir.I32 {
		convert(widthOf(v.Args[0].Type) || width(unsigned), from)
		return
	}
	c.test(qword, from)
	done := c.detour(negative, func() {
		// Halve it, keeping the lost bit so that it rounds the same way, and double the result.
		c.mov(qword, rax, from.operand())
		c.mov(qword, rdx, from.operand())
		c.shiftImm(shr, qword, rax, 1)
		c.aluImm(and, dword, rdx.operand(), 1)
		c.alu(or, qword, rax, rdx.operand())
		convert(qword, rax)
		c.sse3(scalar(opAdds, v.Type), dword, to, to, to.operand(), 0)
	})
	convert(qword, from)
	c.bind(done)
}

// emitFloatToInt leaves the result in RAX. The instruction gives the least integer for whatever does not fit.
func (c *Compiler) emitFloatToInt(v *ir.Value) {
	t := v.Args[0].Type
	w := widthOf(v.Type)
	from := c.register(v.Args[0], xmm15)
	convert := func(w width, from reg) { c.sse(scalar(opRealToInt, t), w, rax, from.operand()) }
	if !v.Flags.Has(ir.Unsigned) {
		convert(w, from)
		c.aluImm(cmp, w, rax.operand(), 1)
		c.slowly(overflow, func() {
			c.sse(pick(t == ir.F32, opUcomiss, opUcomiss|with66), dword, from, c.constant(0))
			c.movImm(rdx, 0)
			c.cmov(unordered, w, rax, rdx.operand())
			small := c.skip(belowOrEqual)
			c.unary(not, w, rax.operand())
			c.land(small)
		})
		return
	}
	c.sse3(scalar(opMaxs, t), dword, xmm15, from, c.constant(0), 0)
	convert(qword, xmm15)
	if w == dword {
		c.movImm(rdx, math.MaxUint32)
		c.alu(cmp, qword, rax, rdx.operand())
		c.cmov(above, qword, rax, rdx.operand())
		return
	}
	c.test(qword, rax)
	c.slowly(negative, func() {
		c.mov(qword, rdx, rax.operand())
		c.sse3(scalar(opSubs, t), dword, xmm15, xmm15, c.constant(pick(t == ir.F32, int64(math.Float32bits(1<<63)), int64(math.Float64bits(1<<63)))), 0)
		convert(qword, xmm15)
		c.alu(or, qword, rdx, rax.operand())
		c.shiftImm(sar, qword, rax, 63)
		c.alu(or, qword, rax, rdx.operand())
	})
}
