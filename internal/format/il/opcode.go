// Package il reads and writes method bodies: opcodes, instructions, headers and exception clauses (ECMA-335 II.25.4
// and Partition III). It knows tokens only as numbers.
package il

import "fmt"

// Opcode is an instruction's first byte, or 0x100 plus its second if the first is 0xFE.
type Opcode uint16

const (
	twoByteEscape        = 0xFE
	twoByteBase   Opcode = 0x100
)

// OperandKind says what follows an opcode.
type OperandKind uint8

// The kinds of operand.
const (
	OperandNone OperandKind = iota
	OperandInt8
	OperandUint8
	OperandInt32
	OperandInt64
	OperandFloat32
	OperandFloat64
	OperandShortVar // the number of an argument or local
	OperandVar
	OperandShortBranch
	OperandBranch
	OperandSwitch
	OperandType
	OperandField
	OperandMethod
	OperandSignature
	OperandString
	OperandToken // a type, field or method
)

// IsToken reports whether the operand is a metadata token.
func (k OperandKind) IsToken() bool { return k >= OperandType }

// IsBranch reports whether the operand is one branch target.
func (k OperandKind) IsBranch() bool { return k == OperandShortBranch || k == OperandBranch }

// size returns the operand's bytes; for a switch, those before its targets.
func (k OperandKind) size() int {
	switch k {
	case OperandNone:
		return 0
	case OperandInt8, OperandUint8, OperandShortVar, OperandShortBranch:
		return 1
	case OperandVar:
		return 2
	case OperandInt64, OperandFloat64:
		return 8
	}
	return 4
}

// Flow says where control goes after an instruction.
type Flow uint8

// The kinds of flow.
const (
	FlowNext        Flow = iota
	FlowCall             // to the next instruction, after a call
	FlowPrefix           // the next instruction is part of this one
	FlowConditional      // to a target or to the next instruction; switch too
	FlowBranch           // br and leave
	FlowReturn           // ret, jmp, endfinally and endfilter
	FlowThrow            // throw and rethrow
)

// FallsThrough reports whether the next instruction can follow.
func (f Flow) FallsThrough() bool { return f < FlowBranch }

// EndsBlock reports whether the instruction is the last of its basic block.
func (f Flow) EndsBlock() bool { return f >= FlowConditional }

// VariableCount is the stack effect of an instruction whose effect depends on a signature.
const VariableCount = -1

type opcodeInfo struct {
	name         string
	operand      OperandKind
	flow         Flow
	pops, pushes int8
}

// IsValid reports whether op is an opcode at all. The other methods, except String, need one.
func (op Opcode) IsValid() bool { return op < OpcodeLimit && opcodes[op].name != "" }

// String returns the opcode's name in ILAsm.
func (op Opcode) String() string {
	if !op.IsValid() {
		return fmt.Sprintf("opcode 0x%X", op.encoding())
	}
	return opcodes[op].name
}

// encoding returns the opcode's bytes as a big-endian number.
func (op Opcode) encoding() uint16 {
	if op >= twoByteBase {
		return twoByteEscape<<8 | uint16(op-twoByteBase)
	}
	return uint16(op)
}

// Operand returns what follows the opcode.
func (op Opcode) Operand() OperandKind { return opcodes[op].operand }

// Flow returns where control goes next.
func (op Opcode) Flow() Flow { return opcodes[op].flow }

// Pops returns how many values the instruction takes from the stack, or [VariableCount].
func (op Opcode) Pops() int { return int(opcodes[op].pops) }

// Pushes returns how many values the instruction leaves on the stack, or [VariableCount].
func (op Opcode) Pushes() int { return int(opcodes[op].pushes) }
