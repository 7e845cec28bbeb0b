package amd64

import (
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/backend/asm"
	"github.com/vitro/vitro/internal/compiler/backend/mir"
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
	// callerSaved has those that an assist frame has a word for. It leaves the first argument registers for last, to the values
	// that have a hint.
	callerSaved = []asm.Reg{r10, r9, r8, rcx, rsi, rdi}
	calleeSaved = []asm.Reg{rbx, r12, r13, r14, r11}
	// stubRegs carry what goes to a stub and what comes back. A slow path saves them itself if they hold values.
	stubRegs   = []asm.Reg{rax, rdx}
	vectorRegs = []asm.Reg{
		xmm0, xmm0 + 1, xmm0 + 2, xmm0 + 3, xmm0 + 4, xmm0 + 5, xmm0 + 6, xmm0 + 7,
		xmm0 + 8, xmm0 + 9, xmm0 + 10, xmm0 + 11, xmm0 + 12, xmm0 + 13, xmm14, xmm15,
	}
	vectorArgs = vectorRegs[:8]
)

const (
	onlyRAX   = mir.RegSet(1) << rax
	raxAndRDX = onlyRAX | 1<<rdx
)

var (
	callClobbers = raxAndRDX | mir.SetOf(callerSaved...) | mir.SetOf(vectorRegs...)

	// Quick code has many sequences that need RAX and RDX, and does not look ahead to see them.
	quickMachine     = newMachine(callerSaved, stubRegs)
	optimizedMachine = newMachine(stubRegs, callerSaved, calleeSaved)
)

func newMachine(integers ...[]asm.Reg) mir.Machine {
	return mir.Machine{
		Order:    [...][]mir.Reg{mir.Integers: neutral(slices.Concat(integers...)), mir.Vectors: neutral(vectorRegs)},
		Kept:     neutral(calleeSaved),
		Assisted: neutral(callerSaved),
		RegName:  func(r mir.Reg) string { return asm.Reg(r).String() },
		OpName:   nameOf,
	}
}

func neutral(regs []asm.Reg) []mir.Reg {
	all := make([]mir.Reg, len(regs))
	for i, r := range regs {
		all[i] = mir.Reg(r)
	}
	return all
}

func context(offset mem.Offset) asm.Operand { return asm.At(r15, offset) }

func helperArg(index int) asm.Operand {
	return context(abi.ContextArgs + mem.WordOffset(index))
}

func pick[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}
