package il

import (
	"errors"
	"fmt"

	"github.com/vitro/vitro/internal/format/metadata"
)

// Builder writes a method body. Its zero value is ready. A mistake, such as an operand of the wrong kind, is reported
// by [Builder.Body].
type Builder struct {
	code   []byte
	labels []int // each label's offset, or unmarked
	jumps  []jump
	pushes int
	err    error
}

// Label is a place in the code, which may be used before it is marked.
type Label int

const unmarked = -1

// jump is a branch operand that waits for its label.
type jump struct {
	operand, size int
	from          int // the offset that the operand is relative to
	to            Label
}

// Emit appends instructions that have no operand.
func (b *Builder) Emit(ops ...Opcode) {
	for _, op := range ops {
		b.emit(op, op.Operand() == OperandNone, 0)
	}
}

// EmitInt appends an instruction that takes an integer constant, or the number of an argument or local.
func (b *Builder) EmitInt(op Opcode, value int64) {
	var fits bool
	switch op.Operand() {
	case OperandInt8:
		fits = value == int64(int8(value))
	case OperandUint8, OperandShortVar:
		fits = value == int64(uint8(value))
	case OperandVar:
		fits = value == int64(uint16(value))
	case OperandInt32:
		fits = value == int64(int32(value))
	case OperandInt64:
		fits = true
	}
	b.emit(op, fits, uint64(value))
}

// EmitToken appends an instruction that takes a token.
func (b *Builder) EmitToken(op Opcode, token metadata.Token) {
	b.emit(op, op.Operand().IsToken(), uint64(token))
}

// EmitBranch appends a branch or leave.
func (b *Builder) EmitBranch(op Opcode, target Label) {
	b.emit(op, op.Operand().IsBranch(), 0)
	size := op.Operand().size()
	b.jumps = append(b.jumps, jump{len(b.code) - size, size, len(b.code), target})
}

func (b *Builder) emit(op Opcode, operandSuits bool, operand uint64) {
	if !operandSuits {
		b.err = errors.Join(b.err, invalid(len(b.code), "%v does not take this operand", op))
	}
	if op >= twoByteBase {
		b.code = append(b.code, twoByteEscape)
	}
	b.code = append(b.code, byte(op))
	end := len(b.code) + op.Operand().size()
	b.code = le.AppendUint64(b.code, operand)[:end]
	if op.Flow() == FlowCall || op.Pushes() > op.Pops() {
		b.pushes++
	}
}

// NewLabel returns a label that is not yet marked.
func (b *Builder) NewLabel() Label {
	b.labels = append(b.labels, unmarked)
	return Label(len(b.labels) - 1)
}

// Mark puts the label before the next instruction.
func (b *Builder) Mark(label Label) { b.labels[label] = len(b.code) }

// Here returns the offset of the next instruction.
func (b *Builder) Here() int { return len(b.code) }

// Body returns what was written. Its locals start as zero, and its MaxStack is only an upper bound.
func (b *Builder) Body() (Body, error) {
	if b.err != nil {
		return Body{}, b.err
	}
	for label, offset := range b.labels {
		if offset == unmarked {
			return Body{}, fmt.Errorf("label %d is never marked", label)
		}
	}
	for _, j := range b.jumps {
		switch distance := b.labels[j.to] - j.from; {
		case j.size == 4:
			le.PutUint32(b.code[j.operand:], uint32(distance))
		case distance == int(int8(distance)):
			b.code[j.operand] = byte(distance)
		default:
			return Body{}, invalid(j.operand-1, "a short branch cannot go %d bytes", distance)
		}
	}
	return Body{Code: b.code, MaxStack: b.pushes, InitLocals: true}, nil
}
