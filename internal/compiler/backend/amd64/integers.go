package amd64

import (
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/backend/asm"
	"github.com/vitro/vitro/internal/compiler/ir"
)

func (e *emitter) emitIntegerArithmetic(v *ir.Value) {
	unsigned := v.Flags.Has(ir.Unsigned)
	switch v.Op {
	case ir.OpAdd:
		e.emitAdd(v)
	case ir.OpSub:
		e.emitALU(v, asm.Sub)
	case ir.OpAnd:
		e.emitALU(v, asm.And)
	case ir.OpOr:
		e.emitALU(v, asm.Or)
	case ir.OpXor:
		e.emitALU(v, asm.Xor)
	case ir.OpAddChecked:
		e.emitALU(v, asm.Add)
		e.slow.raiseIf(pick(unsigned, asm.Below, asm.Overflow), abi.FaultOverflow)
	case ir.OpSubChecked:
		e.emitALU(v, asm.Sub)
		e.slow.raiseIf(pick(unsigned, asm.Below, asm.Overflow), abi.FaultOverflow)
	case ir.OpMul:
		e.emitMul(v)
	case ir.OpMulChecked:
		e.emitWide(v, pick(unsigned, asm.Mul, asm.Imul), rax)
		e.slow.raiseIf(asm.Overflow, abi.FaultOverflow)
	case ir.OpMulHigh:
		e.emitWide(v, pick(unsigned, asm.Mul, asm.Imul), rdx)
	case ir.OpDiv, ir.OpRem:
		e.emitWide(v, pick(unsigned, asm.Div, asm.Idiv), pick(v.Op == ir.OpDiv, rax, rdx))
	case ir.OpShl:
		e.emitShift(v, asm.Shl)
	case ir.OpShr:
		e.emitShift(v, pick(unsigned, asm.Shr, asm.Sar))
	case ir.OpRotl:
		e.emitShift(v, asm.Rol)
	case ir.OpRotr:
		e.emitShift(v, asm.Ror)
	default:
		e.emitIntegerUnary(v)
	}
}

func pick[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

// emitAdd uses LEA where that saves an instruction.
func (e *emitter) emitAdd(v *ir.Value) {
	info := e.sel.info(v)
	to := e.loc.target(v, rdx)
	sum := info.address
	if info.loaded != nil || sum.base == nil && (e.loc.isIn(v.Args[0], to) || e.loc.isIn(v.Args[1], to)) {
		e.emitALU(v, asm.Add)
		return
	}
	if sum.base == nil {
		if value, ok := immediate(v.Args[1]); ok && asm.FitsDword(2*int64(value)) {
			sum = address{base: v.Args[0], disp: value}
		} else {
			sum = address{base: v.Args[0], index: v.Args[1]}
		}
	}
	e.a.Op(asm.OpLea, asm.WidthOf(v.Type), to, e.loc.resolve(sum))
	e.loc.define(v, to)
}

// twoAddress returns a register that holds a value's first operand and may be overwritten, and its second operand.
func (e *emitter) twoAddress(v *ir.Value) (asm.Reg, asm.Operand) {
	to := e.loc.target(v, rdx)
	if e.sel.info(v).loaded == nil && v.Op.IsCommutative() && e.loc.isIn(v.Args[1], to) {
		return to, e.loc.source(v.Args[0], rax)
	}
	right := e.loc.second(v)
	if right.Reads(to) && !e.loc.isIn(v.Args[0], to) {
		to = rdx
	}
	e.loc.loadValue(to, v.Args[0])
	return to, right
}

func (e *emitter) emitALU(v *ir.Value, op asm.ALUOp) {
	w := asm.WidthOf(v.Type)
	if value, ok := immediate(v.Args[1]); ok {
		to := e.loc.target(v, rdx)
		e.loc.loadValue(to, v.Args[0])
		e.a.ALUImm(op, w, to.Operand(), value)
		e.loc.define(v, to)
		return
	}
	to, right := e.twoAddress(v)
	e.a.ALU(op, w, to, right)
	e.loc.define(v, to)
}

func (e *emitter) emitMul(v *ir.Value) {
	w := asm.WidthOf(v.Type)
	to := e.loc.target(v, rdx)
	switch value, ok := immediate(v.Args[1]); {
	case ok && (value == 3 || value == 5 || value == 9):
		from := e.loc.register(v.Args[0], rax)
		e.a.Op(asm.OpLea, w, to, asm.Indexed(from, from, uint8(min(value/2, 3)), 0))
	case ok:
		e.a.Instruction(0x69, w, to, e.loc.source(v.Args[0], rax), 4)
		e.a.Emit32(value)
	default:
		var right asm.Operand
		to, right = e.twoAddress(v)
		e.a.Op(asm.OpImul, w, to, right)
	}
	e.loc.define(v, to)
}

// emitWide emits a multiplication or division on RDX:RAX.
func (e *emitter) emitWide(v *ir.Value, op asm.UnaryOp, result asm.Reg) {
	w := asm.WidthOf(v.Type)
	right := e.loc.source(v.Args[1], rdx)
	if right.Is(rdx) && op >= asm.Div {
		right = helperArg(0)
		e.a.Store(right, rdx)
	}
	e.loc.loadValue(rax, v.Args[0])
	switch op {
	case asm.Div:
		e.a.ALU(asm.Xor, dword, rdx, rdx.Operand())
	case asm.Idiv:
		const signExtend = 0x99
		e.a.WithRegister(signExtend, w, rax)
	}
	e.a.Unary(op, w, right)
	e.loc.define(v, result)
}

func (e *emitter) emitShift(v *ir.Value, op asm.ShiftOp) {
	w := asm.WidthOf(v.Type)
	to := e.loc.target(v, rdx)
	count := v.Args[1]
	switch {
	case count.Op == ir.OpConst:
		e.loc.loadValue(to, v.Args[0])
		e.a.ShiftImm(op, w, to, count.Int&int64(8*v.Type.Size()-1))
	case e.a.Features.BMI && op >= asm.Shl:
		prefix := [...]asm.Opcode{asm.Shl: asm.With66, asm.Shr: asm.WithF2, asm.Sar: asm.WithF3}[op]
		e.a.VEX(asm.OpShiftX|prefix, w, to, e.loc.register(count, rax), e.loc.source(v.Args[0], rdx), 0)
	default:
		to = rdx
		e.loc.loadValue(rdx, v.Args[0])
		e.a.Mov(qword, rax, rcx.Operand())
		e.loc.loadValue(rcx, count)
		e.a.Op(0xD3, w, asm.Reg(op), rdx.Operand())
		e.a.Mov(qword, rcx, rax.Operand())
	}
	e.loc.define(v, to)
}

func (e *emitter) emitIntegerUnary(v *ir.Value) {
	w := asm.WidthOf(v.Type)
	to := e.loc.target(v, rdx)
	bits := int64(8 * v.Type.Size())
	e.loc.loadValue(to, v.Args[0])
	switch op := v.Op; {
	case op == ir.OpNeg:
		e.a.Unary(asm.Neg, w, to.Operand())
	case op == ir.OpNot:
		e.a.Unary(asm.Not, w, to.Operand())
	case op == ir.OpByteSwap:
		e.a.Bswap(w, to)
	case op == ir.OpPopCount:
		e.a.Op(asm.OpPopcnt, w, to, to.Operand())
	case e.a.Features.BMI:
		e.a.Op(pick(op == ir.OpLeadingZeros, asm.OpLzcnt, asm.OpTzcnt), w, to, to.Operand())
	case op == ir.OpLeadingZeros:
		e.a.MovImm(rax, 2*bits-1)
		e.a.Op(asm.OpBsr, w, to, to.Operand())
		e.a.Cmov(asm.Equal, w, to, rax.Operand())
		e.a.ALUImm(asm.Xor, dword, to.Operand(), int32(bits-1))
	default:
		e.a.MovImm(rax, bits)
		e.a.Op(asm.OpBsf, w, to, to.Operand())
		e.a.Cmov(asm.Equal, w, to, rax.Operand())
	}
	e.loc.define(v, to)
}

func (e *emitter) emitConversion(v *ir.Value) {
	from := v.Args[0]
	to := e.loc.target(v, scratchFor(v.Type))
	switch op := v.Op; {
	case op == ir.OpIntToFloat:
		e.emitIntToFloat(v, to)
	case op == ir.OpFloatToInt:
		e.emitFloatToInt(v)
		to = rax
	case op == ir.OpFloatToFloat:
		source := e.loc.register(from, xmm15)
		e.a.SSE3(asm.ForScalar(asm.OpResize, from.Type), dword, to, source, source.Operand(), 0)
	case op == ir.OpBitcast && v.Type.IsVector():
		to = e.toVector(from, to)
	case op == ir.OpBitcast && v.Type.IsFloat():
		e.a.SSE(asm.OpMovdTo, asm.WidthOf(v.Type), to, e.loc.source(from, rax))
	case op == ir.OpBitcast && from.Type.IsFloat():
		e.a.SSE(asm.OpMovdFrom, asm.WidthOf(v.Type), e.loc.register(from, xmm15), to.Operand())
	case op == ir.OpBitcast, v.Mem == ir.U32 && from.Type == ir.I32:
		e.loc.loadValue(to, from)
	case op == ir.OpTruncate, v.Mem == ir.U32:
		e.a.Op(asm.OpMov, dword, to, e.loc.source(from, rax))
	case v.Mem == ir.I32:
		e.a.Op(asm.OpMovsxd, qword, to, e.loc.source(from, rax))
	case v.Mem == ir.I8, v.Mem == ir.I16:
		e.a.Op(pick(v.Mem == ir.I8, asm.OpMovsx8, asm.OpMovsx16), asm.WidthOf(v.Type), to, e.loc.source(from, rax))
	default:
		e.a.Load(v.Mem, to, e.loc.source(from, rax))
	}
	e.loc.define(v, to)
}
