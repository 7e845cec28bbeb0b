package amd64

import (
	"github.com/vitro/vitro/internal/compiler/backend/asm"
	"github.com/vitro/vitro/internal/compiler/backend/regalloc"
	"github.com/vitro/vitro/internal/compiler/ir"
)

type (
	allocator = regalloc.Allocator[asm.Reg]
	interval  = regalloc.Interval[asm.Reg]
)

// allocateRegisters describes the selected instructions to the allocator, and runs it.
func (c *Compiler) allocateRegisters() {
	machine := regalloc.Machine[asm.Reg]{
		Integers: regalloc.Class[asm.Reg]{CallerSaved: callerSaved},
		Floats:   regalloc.Class[asm.Reg]{CallerSaved: vectorRegs},
		Count:    int(asm.NoReg),
	}
	if c.options.Optimize {
		machine.Integers.CalleeSaved = calleeSaved
	}
	c.alloc.Begin(c.f, machine, c.options.Optimize)
	for _, b := range c.layout {
		c.alloc.AddBlock(b)
		for _, v := range b.Values {
			if c.sel.isEmitted(v) {
				c.alloc.Add(v, c.sel.info(v).operands, isCall(v))
				c.hintByConvention(v)
			}
		}
	}
	c.alloc.Allocate()
}

// hintByConvention asks for values to be in the registers in which they arrive or leave.
func (c *Compiler) hintByConvention(v *ir.Value) {
	hint := func(v *ir.Value, place asm.Operand) {
		if v.Block != nil && place.IsRegister() {
			c.alloc.Hint(v, place.Base)
		}
	}
	switch v.Op {
	case ir.OpParam:
		hint(v, c.frame.params[v.Int])
	case ir.OpResult:
		hint(v, resultPlace(v.Args[0].Call.Signature, int(v.Int)))
	case ir.OpReturn:
		for i, arg := range v.Args {
			hint(arg, resultPlace(c.f.Signature, i))
		}
	case ir.OpCall, ir.OpCallIndirect, ir.OpTailCall, ir.OpTailCallIndirect:
		var places convention
		for i, param := range v.Call.Signature.Params {
			hint(v.Args[i], places.next(param, rsp, 0))
		}
	}
}
