// Package disasm lists machine code.
package disasm

import (
	"fmt"

	"golang.org/x/arch/x86/x86asm"

	"github.com/vitro/vitro/internal/compiler/code"
)

// An Instruction is one line of a listing.
type Instruction struct {
	Offset, Next code.Offset
	Text         string
	// MemorySize is the size of its operand in memory, or zero.
	MemorySize int
	// IsJump says that its last operand is Target.
	IsJump bool
	Target code.Offset
}

// Disassemble returns code in Intel syntax. A byte that starts no instruction is listed by itself.
func Disassemble(bytes []byte) (all []Instruction) {
	for offset := 0; offset < len(bytes); {
		all = append(all, decode(bytes[offset:], code.Offset(offset)))
		offset = int(all[len(all)-1].Next)
	}
	return all
}

func decode(bytes []byte, offset code.Offset) Instruction {
	in, err := x86asm.Decode(bytes, 64)
	if err != nil {
		return Instruction{Offset: offset, Next: offset + 1, Text: fmt.Sprintf("db %#02x", bytes[0])}
	}
	// The decoder leaves RIP out of VEX instructions, and no code of ours has an absolute address.
	for i, arg := range in.Args {
		if m, ok := arg.(x86asm.Mem); ok && m.Base == 0 && m.Index == 0 {
			m.Base = x86asm.RIP
			in.Args[i] = m
		}
	}
	distance, isJump := in.Args[0].(x86asm.Rel)
	next := offset + code.Offset(in.Len)
	return Instruction{offset, next, x86asm.IntelSyntax(in, uint64(max(offset, 1)), nil), in.MemBytes, isJump, next + code.Offset(distance)}
}
