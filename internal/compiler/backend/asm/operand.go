package asm

import (
	"strconv"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// A Reg is a general register or, from XMM0 on, a vector register.
type Reg uint8

// The registers, by their numbers in an instruction.
const (
	RAX Reg = iota
	RCX
	RDX
	RBX
	RSP
	RBP
	RSI
	RDI
	R8
	R9
	R10
	R11
	R12
	R13
	R14
	R15
	XMM0

	XMM14 = XMM0 + 14
	XMM15 = XMM0 + 15
	// NoReg is the index of an address that has none.
	NoReg = XMM0 + 16
)

// IsVector reports whether r is an XMM register.
func (r Reg) IsVector() bool { return r >= XMM0 }

func (r Reg) low() byte { return byte(r & 7) }

func (r Reg) high() byte { return byte(r >> 3 & 1) }

type operandKind uint8

const (
	nowhere operandKind = iota
	inRegister
	inMemory
	atSymbol
	atLabel
)

// An Operand is a register or a place in memory.
type Operand struct {
	kind        operandKind
	Base, Index Reg
	Shift       uint8
	Disp        int32
	ref         int32 // a label, or an index in Assembler.symbols
}

// Operand returns the register as an operand.
func (r Reg) Operand() Operand { return Operand{kind: inRegister, Base: r} }

// At returns the memory at base + disp.
func At(base Reg, disp mem.Offset) Operand {
	return Operand{kind: inMemory, Base: base, Index: NoReg, Disp: int32(disp)}
}

// Indexed returns the memory at base + index<<shift + disp.
func Indexed(base, index Reg, shift uint8, disp int) Operand {
	return Operand{kind: inMemory, Base: base, Index: index, Shift: shift, Disp: int32(disp)}
}

// Plus returns the memory some bytes further on.
func (o Operand) Plus(offset mem.Offset) Operand {
	o.Disp += int32(offset)
	return o
}

// Is reports whether the operand is a given register.
func (o Operand) Is(r Reg) bool { return o.IsRegister() && o.Base == r }

// IsRegister reports whether the operand is a register, which Base then is.
func (o Operand) IsRegister() bool { return o.kind == inRegister }

// A Width says whether an instruction works on 64 bits.
type Width bool

// The widths.
const (
	Dword Width = false
	Qword Width = true
)

// WidthOf returns the width of the instructions for a type.
func WidthOf(t ir.Type) Width { return t.Size() == 8 }

func (w Width) bit() byte {
	if w {
		return 1
	}
	return 0
}

var generalNames = [...]string{"rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi"}

func (r Reg) String() string {
	switch {
	case r.IsVector():
		return "xmm" + strconv.Itoa(int(r-XMM0))
	case r >= R8:
		return "r" + strconv.Itoa(int(r))
	}
	return generalNames[r]
}
