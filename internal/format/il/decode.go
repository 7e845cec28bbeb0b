package il

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/vitro/vitro/internal/format/metadata"
)

var le = binary.LittleEndian

// Error reports IL that cannot be decoded. It is .NET's InvalidProgramException.
type Error struct {
	Offset int
	Reason string
}

func (e *Error) Error() string { return fmt.Sprintf("invalid IL at IL_%04x: %s", e.Offset, e.Reason) }

func invalid(offset int, format string, args ...any) error {
	return &Error{offset, fmt.Sprintf(format, args...)}
}

// Instruction is one decoded instruction. A prefix is an instruction of its own.
type Instruction struct {
	Op     Opcode
	Offset int
	Next   int // the offset of the following instruction

	operand int64
	targets []byte // a switch's table
}

// Int returns an integer constant, or the number of an argument or local.
func (in Instruction) Int() int64 { return in.operand }

// Float returns the constant of ldc.r4 or ldc.r8.
func (in Instruction) Float() float64 {
	if in.Op == LdcR4 {
		return float64(math.Float32frombits(uint32(in.operand)))
	}
	return math.Float64frombits(uint64(in.operand))
}

// Bits returns the constant of ldc.r4 or ldc.r8 as it is stored, which keeps a NaN's payload.
func (in Instruction) Bits() uint64 { return uint64(in.operand) }

// Token returns a token operand.
func (in Instruction) Token() metadata.Token { return metadata.Token(in.operand) }

// Target returns the offset to which a branch goes.
func (in Instruction) Target() int { return in.Next + int(in.operand) }

// SwitchLen returns the number of a switch's targets, and 0 for any other instruction.
func (in Instruction) SwitchLen() int { return len(in.targets) / 4 }

// SwitchTarget returns the offset to which a switch goes for the value i.
func (in Instruction) SwitchTarget(i int) int {
	return in.Next + int(int32(le.Uint32(in.targets[4*i:])))
}

// Expand returns the general form of an abbreviated instruction: ldarg.1 and ldarg.s become ldarg, ldc.i4.m1 becomes
// ldc.i4, br.s becomes br, and so on.
func (in Instruction) Expand() Instruction {
	switch op := in.Op; {
	case op >= Ldarg0 && op <= Ldarg3:
		in.Op, in.operand = Ldarg, int64(op-Ldarg0)
	case op >= Ldloc0 && op <= Ldloc3:
		in.Op, in.operand = Ldloc, int64(op-Ldloc0)
	case op >= Stloc0 && op <= Stloc3:
		in.Op, in.operand = Stloc, int64(op-Stloc0)
	case op >= LdargS && op <= StlocS:
		in.Op = Ldarg + (op - LdargS)
	case op >= LdcI4M1 && op <= LdcI48:
		in.Op, in.operand = LdcI4, int64(op)-int64(LdcI40)
	case op == LdcI4S:
		in.Op = LdcI4
	case op >= BrS && op <= BltUnS:
		in.Op = Br + (op - BrS)
	case op == LeaveS:
		in.Op = Leave
	}
	return in
}

// Decode reads the instruction at offset, without allocating. It checks that the instruction and its branch targets
// lie within the code, but not that a target begins an instruction. Its error is an *[Error].
func Decode(code []byte, offset int) (Instruction, error) {
	if offset < 0 || offset >= len(code) {
		return Instruction{}, invalid(offset, "control runs past the end of the method")
	}
	in := Instruction{Op: Opcode(code[offset]), Offset: offset, Next: offset + 1}
	if in.Op == twoByteEscape && in.Next < len(code) {
		in.Op = twoByteBase + Opcode(code[in.Next])
		in.Next++
	}
	if !in.Op.IsValid() {
		return Instruction{}, invalid(offset, "%v does not exist", in.Op)
	}
	kind := in.Op.Operand()
	if kind == OperandNone {
		return in, nil
	}
	operand := code[in.Next:]
	in.Next += kind.size()
	if in.Next > len(code) {
		return Instruction{}, invalid(offset, "the operand of %v is cut off", in.Op)
	}
	in.operand = readOperand(kind, operand)
	switch {
	case kind == OperandSwitch:
		return decodeSwitch(code, in)
	case kind.IsBranch() && uint(in.Target()) >= uint(len(code)):
		return Instruction{}, invalid(offset, "%v jumps out of the method", in.Op)
	}
	return in, nil
}

func readOperand(kind OperandKind, data []byte) int64 {
	switch kind {
	case OperandInt8, OperandShortBranch:
		return int64(int8(data[0]))
	case OperandUint8, OperandShortVar:
		return int64(data[0])
	case OperandVar:
		return int64(le.Uint16(data))
	case OperandInt32, OperandBranch:
		return int64(int32(le.Uint32(data)))
	case OperandInt64, OperandFloat64:
		return int64(le.Uint64(data))
	}
	return int64(le.Uint32(data))
}

func decodeSwitch(code []byte, in Instruction) (Instruction, error) {
	end := in.Next + 4*int(in.operand)
	if end > len(code) {
		return Instruction{}, invalid(in.Offset, "the targets of switch are cut off")
	}
	in.targets, in.Next = code[in.Next:end], end
	for i := range in.SwitchLen() {
		if uint(in.SwitchTarget(i)) >= uint(len(code)) {
			return Instruction{}, invalid(in.Offset, "switch jumps out of the method")
		}
	}
	return in, nil
}
