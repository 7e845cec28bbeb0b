package amd64

import (
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/ir"
)

func (c *Compiler) emitIntegerArithmetic(v *ir.Value) {
	unsigned := v.Flags.Has(ir.Unsigned)
	switch v.Op {
	case ir.OpAdd:
		c.emitAdd(v)
	case ir.OpSub:
		c.emitALU(v, sub)
	case ir.OpAnd:
		c.emitALU(v, and)
	case ir.OpOr:
		c.emitALU(v, or)
	case ir.OpXor:
		c.emitALU(v, xor)
	case ir.OpAddChecked:
		c.emitALU(v, add)
		c.raiseIf(pick(unsigned, below, overflow), abi.FaultOverflow)
	case ir.OpSubChecked:
		c.emitALU(v, sub)
		c.raiseIf(pick(unsigned, below, overflow), abi.FaultOverflow)
	case ir.OpMul:
		c.emitMul(v)
	case ir.OpMulChecked:
		c.emitWide(v, pick(unsigned, mul, imul), rax)
		c.raiseIf(overflow, abi.FaultOverflow)
	case ir.OpMulHigh:
		c.emitWide(v, pick(unsigned, mul, imul), rdx)
	case ir.OpDiv, ir.OpRem:
		c.emitWide(v, pick(unsigned, div, idiv), pick(v.Op == ir.OpDiv, rax, rdx))
	case ir.OpShl:
		c.emitShift(v, shl)
	case ir.OpShr:
		c.emitShift(v, pick(unsigned, shr, sar))
	case ir.OpRotl:
		c.emitShift(v, rol)
	case ir.OpRotr:
		c.emitShift(v, ror)
	default:
		c.emitIntegerUnary(v)
	}
}

func pick[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

// emitAdd uses LEA where that saves an instruction.
func (c *Compiler) emitAdd(v *ir.Value) {
	info := c.info(v)
	to := c.target(v, rdx)
	sum := info.address
	if info.loaded != nil || sum.base == nil && (c.isIn(v.Args[0], to) || c.isIn(v.Args[1], to)) {
		c.emitALU(v, add)
		return
	}
	if sum.base == nil {
		if value, ok := immediate(v.Args[1]); ok && fitsDword(2*int64(value)) {
			sum = address{base: v.Args[0], disp: value}
		} else {
			sum = address{base: v.Args[0], index: v.Args[1]}
		}
	}
	c.op(opLea, widthOf(v.Type), to, c.resolve(sum))
	c.define(v, to)
}

// twoAddress returns a register that holds a value's first operand and may be overwritten, and its second operand.
func (c *Compiler) twoAddress(v *ir.Value) (reg, operand) {
	to := c.target(v, rdx)
	if c.info(v).loaded == nil && v.Op.IsCommutative() && c.isIn(v.Args[1], to) {
		return to, c.source(v.Args[0], rax)
	}
	right := c.second(v)
	if right.reads(to) && !c.isIn(v.Args[0], to) {
		to = rdx
	}
	c.loadValue(to, v.Args[0])
	return to, right
}

func (c *Compiler) emitALU(v *ir.Value, op aluOp) {
	w := widthOf(v.Type)
	if value, ok := immediate(v.Args[1]); ok {
		to := c.target(v, rdx)
		c.loadValue(to, v.Args[0])
		c.aluImm(op, w, to.operand(), value)
		c.define(v, to)
		return
	}
	to, right := c.twoAddress(v)
	c.alu(op, w, to, right)
	c.define(v, to)
}

func (c *Compiler) emitMul(v *ir.Value) {
	w := widthOf(v.Type)
	to := c.target(v, rdx)
	switch value, ok := immediate(v.Args[1]); {
	case ok && (value == 3 || value == 5 || value == 9):
		from := c.register(v.Args[0], rax)
		c.op(opLea, w, to, indexed(from, from, uint8(min(value/2, 3)), 0))
	case ok:
		c.instruction(0x69, w, to, c.source(v.Args[0], rax), 4)
		c.emit32(value)
	default:
		var right operand
		to, right = c.twoAddress(v)
		c.op(opImul, w, to, right)
	}
	c.define(v, to)
}

// emitWide emits a multiplication or division on RDX:RAX.
func (c *Compiler) emitWide(v *ir.Value, op unaryOp, result reg) {
	w := widthOf(v.Type)
	right := c.source(v.Args[1], rdx)
	if right.is(rdx) && op >= div {
		right = helperArg(0)
		c.store(right, rdx)
	}
	c.loadValue(rax, v.Args[0])
	switch op {
	case div:
		c.alu(xor, dword, rdx, rdx.operand())
	case idiv:
		const signExtend = 0x99
		c.withRegister(signExtend, w, rax)
	}
	c.unary(op, w, right)
	c.define(v, result)
}

func (c *Compiler) emitShift(v *ir.Value, op shiftOp) {
	w := widthOf(v.Type)
	to := c.target(v, rdx)
	count := v.Args[1]
	switch {
	case count.Op == ir.OpConst:
		c.loadValue(to, v.Args[0])
		c.shiftImm(op, w, to, count.Int&int64(8*v.Type.Size()-1))
	case c.features.BMI && op >= shl:
		prefix := [...]opcode{shl: with66, shr: withF2, sar: withF3}[op]
		c.vex(opShiftX|prefix, w, to, c.register(count, rax), c.source(v.Args[0], rdx), 0)
	default:
		to = rdx
		c.loadValue(rdx, v.Args[0])
		c.mov(qword, rax, rcx.operand())
		c.loadValue(rcx, count)
		c.op(0xD3, w, reg(op), rdx.operand())
		c.mov(qword, rcx, rax.operand())
	}
	c.define(v, to)
}

func (c *Compiler) emitIntegerUnary(v *ir.Value) {
	w := widthOf(v.Type)
	to := c.target(v, rdx)
	bits := int64(8 * v.Type.Size())
	c.loadValue(to, v.Args[0])
	switch op := v.Op; {
	case op == ir.OpNeg:
		c.unary(neg, w, to.operand())
	case op == ir.OpNot:
		c.unary(not, w, to.operand())
	case op == ir.OpByteSwap:
		c.bswap(w, to)
	case op == ir.OpPopCount:
		c.op(opPopcnt, w, to, to.operand())
	case c.features.BMI:
		c.op(pick(op == ir.OpLeadingZeros, opLzcnt, opTzcnt), w, to, to.operand())
	case op == ir.OpLeadingZeros:
		c.movImm(rax, 2*bits-1)
		c.op(opBsr, w, to, to.operand())
		c.cmov(equal, w, to, rax.operand())
		c.aluImm(xor, dword, to.operand(), int32(bits-1))
	default:
		c.movImm(rax, bits)
		c.op(opBsf, w, to, to.operand())
		c.cmov(equal, w, to, rax.operand())
	}
	c.define(v, to)
}

func (c *Compiler) emitConversion(v *ir.Value) {
	from := v.Args[0]
	to := c.target(v, scratchFor(v.Type))
	switch op := v.Op; {
	case op == ir.OpIntToFloat:
		c.emitIntToFloat(v, to)
	case op == ir.OpFloatToInt:
		c.emitFloatToInt(v)
		to = rax
	case op == ir.OpFloatToFloat:
		source := c.register(from, xmm15)
		c.sse3(scalar(opResize, from.Type), dword, to, source, source.operand(), 0)
	case op == ir.OpBitcast && v.Type.IsVector():
		to = c.toVector(from, to)
	case op == ir.OpBitcast && v.Type.IsFloat():
		c.sse(opMovdTo, widthOf(v.Type), to, c.source(from, rax))
	case op == ir.OpBitcast && from.Type.IsFloat():
		c.sse(opMovdFrom, widthOf(v.Type), c.register(from, xmm15), to.operand())
	case op == ir.OpBitcast, v.Mem == ir.U32 && from.Type == ir.I32:
		c.loadValue(to, from)
	case op == ir.OpTruncate, v.Mem == ir.U32:
		c.op(opMov, dword, to, c.source(from, rax))
	case v.Mem == ir.I32:
		c.op(opMovsxd, qword, to, c.source(from, rax))
	case v.Mem == ir.I8, v.Mem == ir.I16:
		c.op(pick(v.Mem == ir.I8, opMovsx8, opMovsx16), widthOf(v.Type), to, c.source(from, rax))
	default:
		c.load(v.Mem, to, c.source(from, rax))
	}
	c.define(v, to)
}
