package amd64

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/backend/asm"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// Features says which instructions beyond x86-64-v2 the code may use.
type Features = asm.Features

// HostFeatures returns those of this machine.
func HostFeatures() Features { return asm.HostFeatures() }

// Registers and widths are spelled as in assembly, since nearly every line has some.
const (
	rax   = asm.RAX
	rcx   = asm.RCX
	rdx   = asm.RDX
	rbx   = asm.RBX
	rsp   = asm.RSP
	rbp   = asm.RBP
	rsi   = asm.RSI
	rdi   = asm.RDI
	r8    = asm.R8
	r9    = asm.R9
	r10   = asm.R10
	r11   = asm.R11
	r12   = asm.R12
	r13   = asm.R13
	r14   = asm.R14
	r15   = asm.R15
	xmm0  = asm.XMM0
	xmm14 = asm.XMM14
	xmm15 = asm.XMM15

	dword = asm.Dword
	qword = asm.Qword
)

var (
	integerArgs = []asm.Reg{rdi, rsi, rcx, r8, r9, r10}
	// callerSaved leaves the first argument registers for last, to the values that have a hint.
	callerSaved = []asm.Reg{r10, r9, r8, rcx, rsi, rdi}
	calleeSaved = []asm.Reg{rbx, r12, r13, r14, r11}
	vectorRegs  = []asm.Reg{
		xmm0, xmm0 + 1, xmm0 + 2, xmm0 + 3, xmm0 + 4, xmm0 + 5, xmm0 + 6,
		xmm0 + 7, xmm0 + 8, xmm0 + 9, xmm0 + 10, xmm0 + 11, xmm0 + 12, xmm0 + 13,
	}
	vectorArgs = vectorRegs[:8]
)

func scratchFor(t ir.Type) asm.Reg {
	if t.IsInteger() {
		return rdx
	}
	return xmm15
}

func context(offset mem.Offset) asm.Operand { return asm.At(r15, offset) }

func helperArg(index int) asm.Operand {
	return context(abi.ContextArgs + mem.WordOffset(index))
}
