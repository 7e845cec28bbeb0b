package amd64

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/backend/asm"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// firstStackArg is the distance from the frame pointer to the arguments that came on the stack.
const firstStackArg = 2 * mem.WordSize

// A convention hands out the places of a signature's parameters, in order.
type convention struct{ integers, vectors, stackSize int }

func (c *convention) next(param ir.Param, base asm.Reg, offset mem.Offset) asm.Operand {
	switch {
	case param.Type.IsInteger() && c.integers < len(integerArgs):
		c.integers++
		return integerArgs[c.integers-1].Operand()
	case !param.Type.IsInteger() && param.Type != ir.Memory && c.vectors < len(vectorArgs):
		c.vectors++
		return vectorArgs[c.vectors-1].Operand()
	}
	place := asm.At(base, offset+mem.Offset(c.stackSize))
	c.stackSize += mem.AlignUp(max(int(param.Size), param.Type.Size()), mem.WordSize)
	return place
}

func stackArgSize(s *ir.Signature) int {
	var places convention
	for _, param := range s.Params {
		places.next(param, rbp, 0)
	}
	return places.stackSize
}

func resultReg(s *ir.Signature, index int) asm.Reg {
	var places convention
	var place asm.Operand
	for _, result := range s.Results[:index+1] {
		place = places.next(ir.Param{Type: result}, rbp, 0)
	}
	return place.Base
}

// C's registers for integer arguments and results. Those for floats are the same as ours.
var (
	cIntegerArgs    = []asm.Reg{rdi, rsi, rdx, rcx, r8, r9}
	cIntegerResults = []asm.Reg{rax, rdx}
)
