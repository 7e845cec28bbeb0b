package mir

import (
	"github.com/vitro/vitro/internal/compiler/code"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// An Opcode says what an instruction does.
type Opcode uint8

// The opcodes that every processor has, with their operands. Its own start at FirstOwnOpcode.
const (
	Move      Opcode = iota // (to, from), of which at least one is in a register. Only the allocator makes these
	Arrive                  // (values...): what a root is entered with, each in its fixed register
	KeepAlive               // (value): no code
	OpenFrame               // saves registers, makes room for slots and locals, and polls if the function calls
	Forget                  // (place): zeroes a register or slot
	Jump

	FirstOwnOpcode
)

// An Instr is one instruction, or a short sequence that the allocator must not come between.
type Instr struct {
	Op   Opcode
	Type ir.Type
	// Cond is a condition in the processor's own numbering.
	Cond   uint8
	Traits Traits
	// Dead is set for a safepoint, once the frame is laid out.
	Dead code.DeadSet
	// Operands has the results first, and the registers of the Address last.
	Operands []Operand
	Imm      int64
	Address  Address
	// Clobbers has the registers that it may change once it has read all but its late operands.
	Clobbers RegSet
	// Live is set by the allocator. It has the registers of the late operands, and of the values that outlive the instruction.
	Live RegSet
	// Source is the value that it was selected for, or nil.
	Source *ir.Value
	// Site gives it its place in IL and its handler. That is the Source, unless it does a load which may fault.
	Site *ir.Value
}

// Traits is what code for any processor must know about an instruction.
type Traits uint8

// The traits.
const (
	// Calls says that its Clobbers are all the registers that calls do not keep.
	Calls Traits = 1 << iota
	// IsSafepoint says that the collector is told what is dead while it runs.
	IsSafepoint
	// NeedsFrame says that it must come after OpenFrame, even if it names no slot and no local.
	NeedsFrame
	// Returns says that it closes the frame, if that is open, and leaves.
	Returns
	// HasFixed says that some operand is Fixed. Func.NewInstr sets it.
	HasFixed
)

// Has reports whether any of the given traits is set.
func (t Traits) Has(traits Traits) bool { return t&traits != 0 }

// An Address is base + index<<Shift + Disp.
type Address struct {
	// Base and Index are indices in the Operands, or 0 for none.
	Base, Index uint8
	Shift       uint8
	// With no Base, the base is the floating value Anchor. If that is nil too it is Pointer, which is never allocated.
	Pointer Reg
	Disp    int32
	Anchor  *ir.Value
}

// An Operand is something that an instruction reads or writes.
type Operand struct {
	Value      Value
	Role       Role
	Constraint Constraint
	// Reg is where the allocator has put it. For a Fixed one it is set from the start.
	Reg   Reg
	Marks Marks
}

// A Role says what an instruction does with an operand.
type Role uint8

// The roles.
const (
	Reads     Role = iota
	Writes         // it may share a register with an operand that is read, unless that is Late
	Scratch        // it is a register that shares with no other operand
	Immediate      // it stands for Instr.Imm, and has no value
	Memory         // it stands for what lies at Instr.Address, and has no value
)

// A Constraint says where an operand may lie.
type Constraint uint8

// The constraints.
const (
	InRegister Constraint = iota
	Anywhere              // in a register, in its slot or among the constants; only for one that is read
	Fixed                 // in Operand.Reg
)

// Marks refine an operand.
type Marks uint8

// The marks.
const (
	// Late says that it is still read after the results and the clobbered registers have been written.
	Late Marks = 1 << iota
	// Tied says that it saves a move for the first result to be in its register.
	Tied
	// Last is set by the allocator, on one operand for each value that is not live after the instruction.
	Last
)

// Read returns an operand that is read from a register.
func Read(v Value) Operand { return Operand{Value: v, Reg: NoReg} }

// Write returns a result.
func Write(v Value) Operand { return Operand{Value: v, Role: Writes, Reg: NoReg} }

// In returns the operand, fixed to a register.
func (o Operand) In(r Reg) Operand {
	o.Constraint, o.Reg = Fixed, r
	return o
}

// With returns the operand with more marks. The registers of a Memory operand are Late if it is.
func (o Operand) With(marks Marks) Operand {
	o.Marks |= marks
	return o
}

// Is reports whether the operand has any of some marks.
func (o Operand) Is(marks Marks) bool { return o.Marks&marks != 0 }
