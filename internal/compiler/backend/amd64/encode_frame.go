package amd64

import (
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/backend/asm"
	"github.com/vitro/vitro/internal/compiler/backend/mir"
)

const pushByte = 0x6A

// IsFrameless reports whether the return address is on top of the stack at an instruction of the function at start.
func IsFrameless(pc, start mem.Addr) bool {
	const push, ret, retPopping = 0x55, 0xC3, 0xC2
	op := mem.Load[byte](pc)
	return pc == start && op == push || op == ret || op == retPopping
}

// setFramePointer is the part of the prologue that is never put off.
func (e *encoder) setFramePointer() {
	options := &e.f.Options
	if options.OSRFrame != nil {
		return
	}
	e.a.Push(rbp)
	e.a.Mov(qword, rbp, rsp.Operand())
	if options.CountsAllocations {
		e.a.Emit(pushByte, 0)
	} else if options.Shareable {
		e.a.Push(rax)
	}
}

// openFrame is the rest. That of a large frame is at the entry, where RDX is free.
func (e *encoder) openFrame(in *mir.Instr) {
	a, fr := &e.a, e.frame
	if fr.IsLarge() {
		a.Lea(rdx, asm.At(rbp, mem.Offset(-fr.Size)))
		e.checkStack(rdx, 0)
	}
	for i, r := range fr.Saved {
		if fr.IsConfined {
			a.Store(asm.At(rbp, fr.SaveOffset(i)), asm.Reg(r))
		} else {
			a.Push(asm.Reg(r))
		}
	}
	if fr.Rest() > 0 && !fr.IsConfined {
		e.makeRoom(fr.Rest())
	}
	if fr.StackTop != 0 {
		a.Store(asm.At(rbp, mem.Offset(fr.StackTop)), rsp)
	}
	if e.f.HasCalls {
		e.poll(in)
	}
}

// makeRoom clears the frame of quick code, so that what an earlier call left there keeps no object alive. That takes two bytes
// of code for each word, which is not spent on the few frames that are large.
func (e *encoder) makeRoom(size int32) {
	const mostCleared = 4 << 10
	if !e.f.Source.ClearsFrame && (e.f.Options.Optimize || size > mostCleared) {
		e.a.ALUImm(asm.Sub, qword, rsp.Operand(), size)
		return
	}
	for range size / mem.WordSize {
		e.a.Emit(pushByte, 0)
	}
}

// reloadSaved restores the saved registers, wherever the stack pointer is.
func (e *encoder) reloadSaved() {
	for i, r := range e.frame.Saved {
		e.a.Mov(qword, asm.Reg(r), asm.At(rbp, e.frame.SaveOffset(i)))
	}
}

// closeFrame pops where it can, which is shorter than loading, and which the processor pairs with the pushes.
func (e *encoder) closeFrame() {
	a, fr := &e.a, e.frame
	isAtBase := fr.SaveBase == 0
	switch {
	case e.block.IsFrameless:
	case fr.StackTop != 0 || len(fr.Saved) == 0:
		e.reloadSaved()
		isAtBase = fr.Size == 0
	default:
		if fr.Rest() > 0 {
			a.ALUImm(asm.Add, qword, rsp.Operand(), fr.Rest())
		}
		for _, r := range slices.Backward(fr.Saved) {
			a.Pop(asm.Reg(r))
		}
	}
	if isAtBase {
		a.Pop(rbp)
	} else {
		a.Leave()
	}
}

func (e *encoder) encodeReturn() {
	const retPopping = 0xC2
	e.closeFrame()
	switch size := stackArgSize(e.f.Source.Signature); {
	case size == 0:
		e.a.Ret()
	case size < 1<<16:
		e.a.Emit(retPopping, byte(size), byte(size>>8))
	default:
		e.a.Pop(rax)
		e.a.ALUImm(asm.Add, qword, rsp.Operand(), int32(size))
		e.a.Push(rax)
		e.a.Ret()
	}
}

// resetStack opens a handler, which is entered with the thrower's stack pointer.
func (e *encoder) resetStack() {
	if e.frame.StackTop != 0 {
		e.a.Mov(qword, rsp, asm.At(rbp, mem.Offset(e.frame.StackTop)))
	} else {
		e.a.Lea(rsp, asm.At(rbp, mem.Offset(-e.frame.Size)))
	}
}
