package mir

import (
	"math/bits"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// A Reg is a processor's number for one of its registers, below MaxRegs.
type Reg uint8

const (
	MaxRegs = 64
	// NoReg is the place of an operand that is in its slot, or is a constant in no register.
	NoReg Reg = 255
)

// A RegSet has a bit for each register.
type RegSet uint64

// Set returns the set of this register alone, which is empty for NoReg.
func (r Reg) Set() RegSet { return 1 << r }

// SetOf returns the set of some registers.
func SetOf[R ~uint8](regs ...R) (set RegSet) {
	for _, r := range regs {
		set |= 1 << r
	}
	return set
}

// Has reports whether a register is in the set. NoReg is in none.
func (s RegSet) Has(r Reg) bool { return s&r.Set() != 0 }

// Count returns the size of the set.
func (s RegSet) Count() int { return bits.OnesCount64(uint64(s)) }

// Lowest returns a member of a set that is not empty.
func (s RegSet) Lowest() Reg { return Reg(bits.TrailingZeros64(uint64(s))) }

// All yields the members in ascending order.
func (s RegSet) All(yield func(Reg) bool) {
	for ; s != 0; s &= s - 1 {
		if !yield(s.Lowest()) {
			return
		}
	}
}

// A Class is a kind of register.
type Class uint8

// The classes. Floats live in the registers for vectors.
const (
	Integers Class = iota
	Vectors
	ClassCount
)

// ClassOf returns the class that holds the values of a type.
func ClassOf(t ir.Type) Class {
	if t.IsInteger() {
		return Integers
	}
	return Vectors
}

// A Machine describes a processor to the code that serves all of them.
type Machine struct {
	// Order lists the registers that may hold values, in the order in which they are tried.
	Order [ClassCount][]Reg
	// Kept lists the registers that calls keep, and Assisted the others that an [abi.AssistFrame] has a word for.
	// Both are in the order in which they are pushed.
	Kept, Assisted []Reg

	RegName func(Reg) string
	// OpName spells an opcode of the processor's own, with its condition if it has one.
	OpName func(*Instr) string
}
