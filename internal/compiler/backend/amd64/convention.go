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

func resultPlace(s *ir.Signature, index int) (place asm.Operand) {
	var places convention
	for _, result := range s.Results[:index+1] {
		place = places.next(ir.Param{Type: result}, rbp, 0)
	}
	return place
}

func stackArgSize(s *ir.Signature) int {
	var places convention
	for _, param := range s.Params {
		places.next(param, rbp, 0)
	}
	return places.stackSize
}
