package asm

import "github.com/vitro/vitro/internal/compiler/ir"

// These are the opcodes that the back end names. table.go has those of the vector instructions that IR names.
const (
	OpMovStore  = Opcode(0x89)
	OpMov       = Opcode(0x8B)
	OpLea       = Opcode(0x8D)
	OpMovsxd    = Opcode(0x63)
	OpMovzx8    = 0xB6 | Map0F | ByteSized
	OpMovzx16   = 0xB7 | Map0F
	OpMovsx8    = 0xBE | Map0F | ByteSized
	OpMovsx16   = 0xBF | Map0F
	OpTest      = Opcode(0x85)
	OpXchg      = Opcode(0x87)
	OpXadd      = 0xC1 | Map0F
	OpCmpxchg   = 0xB1 | Map0F
	OpImul      = 0xAF | Map0F
	OpCmov      = 0x40 | Map0F
	OpSetcc     = 0x90 | Map0F | ByteSized
	OpPopcnt    = 0xB8 | Map0F | WithF3
	OpBsf       = 0xBC | Map0F
	OpBsr       = 0xBD | Map0F
	OpTzcnt     = OpBsf | WithF3
	OpLzcnt     = OpBsr | WithF3
	OpShiftX    = 0xF7 | Map0F38
	OpRorx      = 0xF0 | Map0F3A | WithF2
	OpBitTest   = 0xA3 | Map0F
	OpAndn      = 0xF2 | Map0F38
	OpLowestBit = 0xF3 | Map0F38

	// These take the prefix of their float type; see ForScalar.
	OpMovs      = 0x10 | Map0F
	OpMovsStore = 0x11 | Map0F
	OpIntToReal = 0x2A | Map0F
	OpRealToInt = 0x2C | Map0F
	OpSqrt      = 0x51 | Map0F
	OpAdds      = 0x58 | Map0F
	OpMuls      = 0x59 | Map0F
	OpResize    = 0x5A | Map0F
	OpSubs      = 0x5C | Map0F
	OpDivs      = 0x5E | Map0F
	OpMaxs      = 0x5F | Map0F

	OpMovups      = OpMovs
	OpMovupsStore = OpMovsStore
	OpMovaps      = 0x28 | Map0F
	OpUcomiss     = 0x2E | Map0F
	OpAndps       = 0x54 | Map0F
	OpXorps       = 0x57 | Map0F
	OpMovdTo      = 0x6E | Map0F | With66
	OpMovdFrom    = 0x7E | Map0F | With66
	OpUnpackLow64 = 0x6C | Map0F | With66
	OpRoundss     = 0x0A | Map0F3A | With66

	PrefixLock = 0xF0
)

// The opcodes that move lanes.
const (
	OpExtractByte  = 0x14 | Map0F3A | With66
	OpExtractWord  = 0x15 | Map0F3A | With66
	OpExtractDword = 0x16 | Map0F3A | With66
	OpInsertHalf   = 0x18 | Map0F3A | With66 | Length256
	OpExtractHalf  = 0x19 | Map0F3A | With66 | Length256
	OpInsertByte   = 0x20 | Map0F3A | With66
	OpInsertFloat  = 0x21 | Map0F3A | With66
	OpInsertDword  = 0x22 | Map0F3A | With66
	OpInsertWord   = 0xC4 | Map0F | With66
	OpBlendFloats  = 0x0C | Map0F3A | With66
	OpShuffleInts  = 0x70 | Map0F | With66
)

// ForScalar gives an opcode the prefix for one float of a type.
func ForScalar(op Opcode, t ir.Type) Opcode {
	if t == ir.F32 {
		return op | WithF3
	}
	return op | WithF2
}

// ForSize picks an instruction's form for 8 or 16 bits.
func ForSize(op Opcode, t ir.Type) Opcode {
	switch t.Size() {
	case 1:
		return op - 1 | ByteSized
	case 2:
		return op | With66
	}
	return op
}

// ForLength gives an opcode the length that a type needs.
func ForLength(op Opcode, t ir.Type) Opcode {
	if t == ir.V256 {
		return op | Length256
	}
	return op
}

// The following groups are told apart by the register field of their ModRM byte.
type (
	ALUOp   Reg
	ShiftOp Reg
	UnaryOp Reg
)

const (
	Add ALUOp = 0
	Or  ALUOp = 1
	And ALUOp = 4
	Sub ALUOp = 5
	Xor ALUOp = 6
	Cmp ALUOp = 7

	Rol ShiftOp = 0
	Ror ShiftOp = 1
	Shl ShiftOp = 4
	Shr ShiftOp = 5
	Sar ShiftOp = 7

	Not  UnaryOp = 2
	Neg  UnaryOp = 3
	Mul  UnaryOp = 4
	Imul UnaryOp = 5
	Div  UnaryOp = 6
	Idiv UnaryOp = 7
)

// A Condition is a state of the flags. Its negation differs in the lowest bit.
type Condition uint8

const (
	Overflow Condition = iota
	NoOverflow
	Below
	AboveOrEqual
	Equal
	NotEqual
	BelowOrEqual
	Above
	Negative
	NotNegative
	Unordered
	Ordered
	Less
	GreaterOrEqual
	LessOrEqual
	Greater
	Always
)

var conditionNames = [...]string{"o", "no", "b", "ae", "e", "ne", "be", "a", "s", "ns", "p", "np", "l", "ge", "le", "g", ""}

func (c Condition) String() string { return conditionNames[c] }
