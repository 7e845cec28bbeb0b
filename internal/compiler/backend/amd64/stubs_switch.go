package amd64

import (
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/backend/asm"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// These stubs switch between Go's stack and a managed thread's.

func toManagedStack(a *asm.Assembler) {
	a.Store(context(abi.ContextGoSP), rsp)
	a.Store(context(abi.ContextGoFP), rbp)
	a.Mov(qword, rsp, context(abi.ContextSP))
}

func toGoStack(a *asm.Assembler) {
	a.ClearUpperHalves()
	a.Store(context(abi.ContextSP), rsp)
	a.Mov(qword, rsp, context(abi.ContextGoSP))
	a.Mov(qword, rbp, context(abi.ContextGoFP))
}

// forgetRegisters keeps Go's leftovers, which may look like references, out of the frames that callees save them in.
func forgetRegisters(a *asm.Assembler) {
	for _, r := range calleeSaved {
		a.ALU(asm.Xor, dword, r, r.Operand())
	}
}

func exitStub(a *asm.Assembler) {
	a.Push(rbp)
	for _, r := range calleeSaved {
		a.Push(r)
	}
	toGoStack(a)
	a.JumpAt(context(abi.ContextLanding))
}

func resumeStub(a *asm.Assembler) {
	toManagedStack(a)
	for _, r := range slices.Backward(calleeSaved) {
		a.Pop(r)
	}
	a.Pop(rbp)
	a.Mov(qword, rax, context(abi.ContextResult))
	a.Ret()
}

// enterStub pairs each of its returns with a call, so that the processor goes on predicting them.
func enterStub(a *asm.Assembler) {
	a.PopAt(context(abi.ContextLanding))
	toManagedStack(a)
	forgetRegisters(a)
	a.Mov(qword, integerArgs[0], helperArg(1))
	a.Mov(qword, rbp, helperArg(2))
	a.CallAt(helperArg(0))
	a.Store(context(abi.ContextResult), integerArgs[0])
	toGoStack(a)
	a.PushAt(context(abi.ContextLanding))
	a.MovImm(rax, int64(abi.HelperReturn))
	a.Ret()
}

func unwindStub(a *asm.Assembler) {
	toManagedStack(a)
	forgetRegisters(a)
	a.Mov(qword, integerArgs[0], context(abi.ContextResult))
	a.Mov(qword, integerArgs[1], helperArg(1))
	a.Mov(qword, rbp, helperArg(2))
	a.JumpAt(helperArg(0))
}

// assistStub makes an [abi.AssistFrame]: it saves the other registers, and exits with a copy of its return address as the Caller.
func assistStub(a *asm.Assembler, exit asm.Label) {
	vector := pick(a.Features.Vectors, ir.V256, ir.V128)
	vectorSize := ir.V256.Size()
	saved := append([]asm.Reg{rdx}, callerSaved...)
	size := len(vectorRegs) * vectorSize
	a.ALUImm(asm.Sub, qword, rsp.Operand(), int32(size))
	for i, r := range vectorRegs {
		a.Save(vector, asm.At(rsp, mem.Offset(i*vectorSize)), r)
	}
	for _, r := range saved {
		a.Push(r)
	}
	a.PushAt(asm.At(rsp, mem.Offset(size+len(saved)*mem.WordSize)))
	a.CallLabel(exit)
	a.ALUImm(asm.Add, qword, rsp.Operand(), mem.WordSize)
	for _, r := range slices.Backward(saved) {
		a.Pop(r)
	}
	for i, r := range vectorRegs {
		a.Load(vector, r, asm.At(rsp, mem.Offset(i*vectorSize)))
	}
	a.ALUImm(asm.Add, qword, rsp.Operand(), int32(size))
	a.Ret()
}
