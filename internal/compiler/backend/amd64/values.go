package amd64

import (
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/ir"
)

func (c *Compiler) emitValue(v *ir.Value) {
	switch op := v.Op; {
	case op >= ir.OpAdd && op <= ir.OpRoundEven && v.Type.IsFloat():
		c.emitFloatArithmetic(v)
	case op >= ir.OpAdd && op <= ir.OpRoundEven:
		c.emitIntegerArithmetic(v)
	case op >= ir.OpExtend && op <= ir.OpBitcast:
		c.emitConversion(v)
	case op == ir.OpSplat:
		c.emitSplat(v)
	case op == ir.OpLane:
		c.emitLane(v)
	case op == ir.OpWithLane:
		c.emitWithLane(v)
	case op == ir.OpMachine, op == ir.OpMachineAccess:
		c.emitMachine(v)
	case op >= ir.OpLoad && op <= ir.OpKeepAlive:
		c.emitAccess(v)
	case op >= ir.OpCheck && op <= ir.OpInitType:
		c.emitObjectOperation(v)
	case op == ir.OpCompare:
		c.emitCompare(v)
	case op == ir.OpSelect:
		c.emitSelect(v)
	case op == ir.OpCall, op == ir.OpCallIndirect:
		c.emitCall(v)
	case op == ir.OpHelper:
		c.emitHelper(v)
	case op == ir.OpPoll:
		c.poll()
	case op == ir.OpCountCall, op == ir.OpCountLoop:
		c.emitCount(v)
	case op == ir.OpCountBranch:
		c.emitCountBranch(v)
	case op == ir.OpSample:
		c.emitSample(v)
	default:
		panic("amd64: cannot emit " + op.String())
	}
}

func (c *Compiler) emitAccess(v *ir.Value) {
	switch v.Op {
	case ir.OpLoad:
		to := c.target(v, scratchFor(v.Type))
		c.load(v.Mem, to, c.resolve(c.info(v).address))
		c.define(v, to)
	case ir.OpStore:
		to := c.resolve(c.info(v).address)
		c.writeValue(v.Mem, to, v.Args[1])
		if v.Flags.Has(ir.Barrier) {
			c.markCard(to)
		}
	case ir.OpCopy:
		c.emitCopy(v)
	case ir.OpZero:
		c.emitZero(v)
	case ir.OpMove:
		c.callBlockStub(v, abi.StubMove)
	case ir.OpFill:
		c.callBlockStub(v, abi.StubFill)
	case ir.OpAtomicSwap, ir.OpAtomicAdd, ir.OpCompareExchange:
		c.emitAtomic(v)
	case ir.OpFence:
		if !v.Flags.Has(ir.Volatile) {
			c.emit(prefixLock)
			c.aluImm(or, dword, at(rsp, -8), 0)
		}
	case ir.OpStackAlloc:
		c.emitStackAlloc(v)
	}
}

func scratchFor(t ir.Type) reg {
	if t.IsInteger() {
		return rdx
	}
	return xmm15
}

// markCard is the write barrier. It uses RAX.
func (a *assembler) markCard(slot operand) {
	a.lea(rax, slot)
	a.shiftImm(shr, qword, rax, abi.CardShift)
	a.alu(and, dword, rax, context(abi.ContextCardMask))
	a.alu(add, qword, rax, context(abi.ContextCardTable))
	a.storeImm(ir.U8, at(rax, 0), 1)
}

func (c *Compiler) emitCopy(v *ir.Value) {
	if isCall(v) {
		c.callBlockStub(v, abi.StubMove)
		return
	}
	to := c.pointee(v.Args[0], rdx, true)
	size := int(v.Int)
	c.copyBytes(to, c.pointee(v.Args[1], rax, true), size)
	if v.Flags.Has(ir.Barrier) {
		c.markCard(to)
		c.markCard(to.plus(size - 1))
	}
}

// copyBytes copies a small block through XMM15 alone.
func (a *assembler) copyBytes(to, from operand, size int) {
	if size < 4 {
		a.copyFewBytes(to, from, size)
		return
	}
	for offset := 0; offset < size; {
		t := ir.V128
		if left := size - offset; left <= 4 || size < 8 {
			t = ir.F32
		} else if left <= 8 || size < 16 {
			t = ir.F64
		}
		offset = min(offset, size-t.Size())
		a.load(t, xmm15, from.plus(offset))
		a.save(t, to.plus(offset), xmm15)
		offset += t.Size()
	}
}

func (a *assembler) copyFewBytes(to, from operand, size int) {
	for offset := range size {
		a.sse3(opInsertByte, dword, xmm15, xmm15, from.plus(offset), 1)
		a.emit(0)
		if a.features.AVX {
			a.vex(opExtractByte, dword, xmm15, xmm0, to.plus(offset), 1)
		} else {
			a.instruction(opExtractByte, dword, xmm15, to.plus(offset), 1)
		}
		a.emit(0)
	}
}

func (c *Compiler) emitZero(v *ir.Value) {
	if isCall(v) {
		c.callBlockStub(v, abi.StubFill)
		return
	}
	to := c.pointee(v.Args[0], rax, true)
	size := int(v.Int)
	offset := 0
	if size >= 16 {
		c.zeroVector(xmm15)
		for ; offset+16 <= size; offset += 16 {
			c.save(ir.V128, to.plus(offset), xmm15)
		}
	}
	for _, t := range [...]ir.Type{ir.I64, ir.I32, ir.U16, ir.U8} {
		if size-offset >= t.Size() {
			c.storeImm(t, to.plus(offset), 0)
			offset += t.Size()
		}
	}
}

func (c *Compiler) emitAtomic(v *ir.Value) {
	c.lea(rdx, c.resolve(c.info(v).address))
	slot := at(rdx, 0)
	w := widthOf(v.Mem)
	if v.Flags.Has(ir.Barrier) {
		c.markCard(slot)
	}
	c.loadValue(rax, v.Args[len(v.Args)-1])
	switch v.Op {
	case ir.OpAtomicSwap:
		c.op(sized(opXchg, v.Mem), w, rax, slot)
	case ir.OpAtomicAdd:
		c.emit(prefixLock)
		c.op(sized(opXadd, v.Mem), w, rax, slot)
	default:
		// Both scratch registers are taken, so another is borrowed.
		c.store(helperArg(0), rsi)
		value := c.register(v.Args[1], rsi)
		c.emit(prefixLock)
		c.op(sized(opCmpxchg, v.Mem), w, value, slot)
		c.mov(qword, rsi, helperArg(0))
	}
	if v.Mem.IsSmall() {
		c.load(v.Mem, rax, rax.operand())
	}
	c.define(v, rax)
}
