package amd64

import (
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/backend/asm"
	"github.com/vitro/vitro/internal/compiler/ir"
)

func callStub(a *asm.Assembler, stub abi.Stub) { a.CallAt(context(stub.Offset())) }

// assist runs a helper and keeps every register but RAX, which gets the result.
func assist(a *asm.Assembler, helper abi.Helper) {
	a.MovImm(rax, int64(helper))
	callStub(a, abi.StubAssist)
}

func raise(a *asm.Assembler, fault abi.Fault) {
	a.MovImm(rax, int64(abi.HelperRaise)|int64(fault)<<8)
	callStub(a, abi.StubExit)
}

// around saves the live registers that a call may change, emits the call, and reloads them.
func (e *emitter) around(v *ir.Value, emit func()) {
	saved := e.alloc.SavedAround(v)
	for _, iv := range saved {
		if !iv.IsStoredOnce {
			e.a.Save(iv.Type(), slotOf(iv), iv.Reg)
		}
	}
	emit()
	for _, iv := range saved {
		e.a.Load(iv.Type(), iv.Reg, slotOf(iv))
	}
}

func (e *emitter) emitCall(v *ir.Value) {
	e.around(v, func() {
		if v.Call.IsToC {
			e.callC(v)
		} else {
			target := e.passArguments(v)
			e.forgetter.forget(v)
			e.a.CallAt(target)
		}
		following := v.Block.Values[e.index+1:]
		results := following[:slices.IndexFunc(following, func(next *ir.Value) bool { return next.Op != ir.OpResult })]
		e.moves.receive(results, func(result *ir.Value) asm.Operand { return resultPlace(v.Call.Signature, int(result.Int)) })
	})
}

// passArguments puts a call's arguments in place, and returns its target.
func (e *emitter) passArguments(v *ir.Value) (target asm.Operand) {
	e.checkRoomForArguments(v)
	return e.placeArguments(v)
}

func needsRoomChecked(call *ir.Value) bool {
	return stackArgSize(call.Call.Signature) > abi.StackReserve/4
}

func (e *emitter) checkRoomForArguments(v *ir.Value) {
	if needsRoomChecked(v) {
		e.a.Lea(rdx, asm.At(rsp, mem.Offset(-stackArgSize(v.Call.Signature))))
		e.slow.checkStack(rdx)
	}
}

func (e *emitter) placeArguments(v *ir.Value) (target asm.Operand) {
	if size := stackArgSize(v.Call.Signature); size > 0 {
		e.a.ALUImm(asm.Sub, qword, rsp.Operand(), int32(size))
	}
	var places convention
	for i, param := range v.Call.Signature.Params {
		switch place := places.next(param, rsp, 0); {
		case place.IsRegister():
			e.moves.add(place, v.Args[i])
		case param.Type == ir.Memory:
			copyArgument(e.a, place, e.loc.pointee(v.Args[i], rax, false), int(param.Size))
		default:
			e.loc.writeValue(param.Type, place, v.Args[i])
		}
	}
	if v.Op == ir.OpCall || v.Op == ir.OpTailCall {
		target = e.a.Symbol(v.Sym)
	} else {
		e.loc.loadValue(rax, v.Args[len(v.Args)-1])
		target = rax.Operand()
	}
	e.moves.flush()
	return target
}

// copyArgument copies any number of bytes with RDX and XMM15 alone.
func copyArgument(a *asm.Assembler, to, from asm.Operand, size int) {
	if size <= maxInlineCopy {
		copyBytes(a, to, from, size)
		return
	}
	copyBytes(a, to, from, 16)
	to.Index, from.Index = rdx, rdx
	a.MovImm(rdx, int64(size-16))
	loop := a.LabelHere()
	copyBytes(a, to, from, 16)
	a.ALUImm(asm.Sub, qword, rdx.Operand(), 16)
	a.Jump(asm.Greater, loop)
}

// emitTailCall builds the arguments below the frame, then slides those on the stack up over the function's own.
func (e *emitter) emitTailCall(v *ir.Value) {
	target := e.passArguments(v)
	size := stackArgSize(v.Call.Signature)
	own := stackArgSize(e.f.Signature)
	if e.options.Shareable {
		// A symbol can be named only while the frame is there.
		e.a.Mov(qword, rax, target)
		target = rax.Operand()
	}
	e.frame.restoreRegisters()
	if size == own && size == 0 {
		e.a.Leave()
		e.a.JumpAt(target)
		return
	}
	if target.IsRegister() {
		e.a.Store(helperArg(0), target.Base)
		target = helperArg(0)
	}
	e.a.Mov(qword, rax, asm.At(rbp, mem.WordSize))
	e.a.Mov(qword, rdx, asm.At(rbp, 0))
	first := asm.At(rbp, mem.Offset(firstStackArg+own-size))
	for offset := mem.Offset(size - mem.WordSize); offset >= 0; offset -= mem.WordSize {
		e.loc.copyTo(ir.I64, first.Plus(offset), asm.At(rsp, offset))
	}
	e.a.Lea(rsp, first)
	e.a.Push(rax)
	e.a.Mov(qword, rbp, rdx.Operand())
	e.a.JumpAt(target)
}

func (e *emitter) emitHelper(v *ir.Value) {
	e.around(v, func() {
		for i, arg := range v.Args {
			e.loc.writeValue(ir.I64, helperArg(i), arg)
		}
		e.forgetter.forget(v)
		e.a.MovImm(rax, v.Int)
		callStub(e.a, abi.StubExit)
		if v.Type != ir.Void {
			e.loc.define(v, rax)
		}
	})
}

// callBlockStub calls StubMove or StubFill, also for a value whose size is constant and whose byte is zero.
func (e *emitter) callBlockStub(v *ir.Value, stub abi.Stub) {
	e.around(v, func() {
		for i, arg := range v.Args {
			e.moves.add(integerArgs[i].Operand(), arg)
		}
		e.moves.flush()
		if len(v.Args) < 2 {
			e.a.MovImm(integerArgs[1], 0)
		}
		if len(v.Args) < 3 {
			e.a.MovImm(integerArgs[2], v.Int)
		}
		if !v.Flags.Has(ir.Barrier) {
			callStub(e.a, stub)
			return
		}
		e.a.Mov(qword, r8, integerArgs[0].Operand())
		e.a.Mov(qword, r9, integerArgs[2].Operand())
		callStub(e.a, stub)
		e.a.Mov(qword, rdx, r8.Operand())
		e.a.Mov(qword, rax, r9.Operand())
		callStub(e.a, abi.StubRangeBarrier)
	})
}

// passAddress makes an address a helper's argument. It uses RDX.
func passAddress(a *asm.Assembler, index int, address asm.Operand) {
	a.Lea(rdx, address)
	a.Store(helperArg(index), rdx)
}
