package amd64

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/backend/asm"
	"github.com/vitro/vitro/internal/compiler/ir"
)

func (e *emitter) emitAccess(v *ir.Value) {
	switch v.Op {
	case ir.OpLoad:
		to := e.loc.target(v, scratchFor(v.Type))
		e.a.Load(v.Mem, to, e.loc.resolve(e.sel.info(v).address))
		e.loc.define(v, to)
	case ir.OpStore:
		to := e.loc.resolve(e.sel.info(v).address)
		e.loc.writeValue(v.Mem, to, v.Args[1])
		if v.Flags.Has(ir.Barrier) {
			e.emitBarrier(to)
		}
	case ir.OpCopy:
		e.emitCopy(v)
	case ir.OpZero:
		e.emitZero(v)
	case ir.OpMove:
		e.callBlockStub(v, abi.StubMove)
	case ir.OpFill:
		e.callBlockStub(v, abi.StubFill)
	case ir.OpAtomicSwap, ir.OpAtomicAdd, ir.OpCompareExchange:
		e.emitAtomic(v)
	case ir.OpFence:
		if !v.Flags.Has(ir.Volatile) {
			e.a.Emit(asm.PrefixLock)
			e.a.ALUImm(asm.Or, dword, asm.At(rsp, -8), 0)
		}
	case ir.OpStackAlloc:
		e.emitStackAlloc(v)
	}
}

func (e *emitter) emitCopy(v *ir.Value) {
	if isCall(v) {
		e.callBlockStub(v, abi.StubMove)
		return
	}
	to := e.loc.pointee(v.Args[0], rdx, true)
	size := int(v.Int)
	copyBytes(e.a, to, e.loc.pointee(v.Args[1], rax, true), size)
	if v.Flags.Has(ir.Barrier) {
		e.emitRangeBarrier(to, size)
	}
}

// copyBytes copies a small block through XMM15 alone.
func copyBytes(a *asm.Assembler, to, from asm.Operand, size int) {
	if size < 4 {
		copyFewBytes(a, to, from, size)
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
		a.Load(t, xmm15, from.Plus(mem.Offset(offset)))
		a.Save(t, to.Plus(mem.Offset(offset)), xmm15)
		offset += t.Size()
	}
}

func copyFewBytes(a *asm.Assembler, to, from asm.Operand, size int) {
	for offset := range mem.Offset(size) {
		a.SSE3(asm.OpInsertByte, dword, xmm15, xmm15, from.Plus(offset), 1)
		a.Emit(0)
		if a.Features.AVX {
			a.VEX(asm.OpExtractByte, dword, xmm15, xmm0, to.Plus(offset), 1)
		} else {
			a.Instruction(asm.OpExtractByte, dword, xmm15, to.Plus(offset), 1)
		}
		a.Emit(0)
	}
}

func (e *emitter) emitZero(v *ir.Value) {
	if isCall(v) {
		e.callBlockStub(v, abi.StubFill)
		return
	}
	to := e.loc.pointee(v.Args[0], rax, true)
	size := int(v.Int)
	offset := mem.Offset(0)
	if size >= 16 {
		e.a.ZeroVector(xmm15)
		for ; int(offset+16) <= size; offset += 16 {
			e.a.Save(ir.V128, to.Plus(offset), xmm15)
		}
	}
	for _, t := range [...]ir.Type{ir.I64, ir.I32, ir.U16, ir.U8} {
		if size-int(offset) >= t.Size() {
			e.a.StoreImm(t, to.Plus(offset), 0)
			offset += mem.Offset(t.Size())
		}
	}
}

func (e *emitter) emitAtomic(v *ir.Value) {
	e.a.Lea(rdx, e.loc.resolve(e.sel.info(v).address))
	slot := asm.At(rdx, 0)
	w := asm.WidthOf(v.Mem)
	e.loc.loadValue(rax, v.Args[len(v.Args)-1])
	switch v.Op {
	case ir.OpAtomicSwap:
		e.a.Op(asm.ForSize(asm.OpXchg, v.Mem), w, rax, slot)
	case ir.OpAtomicAdd:
		e.a.Emit(asm.PrefixLock)
		e.a.Op(asm.ForSize(asm.OpXadd, v.Mem), w, rax, slot)
	default:
		// Both scratch registers are taken, so another is borrowed.
		e.a.Store(helperArg(0), rsi)
		value := e.loc.register(v.Args[1], rsi)
		e.a.Emit(asm.PrefixLock)
		e.a.Op(asm.ForSize(asm.OpCmpxchg, v.Mem), w, value, slot)
		e.a.Mov(qword, rsi, helperArg(0))
	}
	if v.Mem.IsSmall() {
		e.a.Load(v.Mem, rax, rax.Operand())
	}
	e.loc.define(v, rax)
	if v.Flags.Has(ir.Barrier) {
		e.emitBarrier(slot)
	}
}

func (e *emitter) emitStackAlloc(v *ir.Value) {
	e.loc.loadValue(rax, v.Args[0])
	e.a.Mov(qword, rdx, rsp.Operand())
	e.a.ALU(asm.Sub, qword, rdx, rax.Operand())
	e.slow.when(asm.Below, func() { e.a.MovImm(rdx, 0) })
	e.a.ALUImm(asm.And, qword, rdx.Operand(), -16)
	e.slow.checkStack(rdx)
	e.a.Mov(qword, rax, rsp.Operand())
	e.a.Mov(qword, rsp, rdx.Operand())
	e.a.Store(asm.At(rbp, mem.Offset(e.frame.stackTop)), rsp)
	if v.Flags.Has(ir.Zeroed) {
		enter := e.a.Skip(asm.Always)
		loop := e.a.LabelHere()
		e.a.ALUImm(asm.Sub, qword, rax.Operand(), mem.WordSize)
		e.a.StoreImm(ir.I64, asm.At(rax, 0), 0)
		e.a.Land(enter)
		e.a.ALU(asm.Cmp, qword, rax, rdx.Operand())
		e.a.Jump(asm.Above, loop)
	}
	e.loc.loadValue(rax, v.Args[0])
	e.a.Test(qword, rax)
	e.a.Cmov(asm.NotEqual, qword, rax, rdx.Operand())
	e.loc.define(v, rax)
}
