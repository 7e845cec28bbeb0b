package amd64

import (
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/ir"
)

func (c *Compiler) emitCount(v *ir.Value) {
	counter := c.symbol(v.Sym)
	if v.Op == ir.OpCountCall {
		c.aluImm(sub, dword, counter, 1)
		c.slowly(negative, func() {
			c.passAddress(0, counter)
			c.assist(abi.HelperHotMethod)
		})
		return
	}
	c.aluImm(sub, dword, counter.plus(ir.LoopCounterOffset), 1)
	c.slowly(negative, func() {
		c.passAddress(0, counter)
		c.storeImm(ir.I64, helperArg(1), int32(v.Int))
		c.assist(abi.HelperHotLoop)
		c.test(qword, rax)
		stay := c.skip(equal)
		c.restoreRegisters()
		c.jumpAt(rax.operand())
		c.land(stay)
	})
}

func (c *Compiler) emitCountBranch(v *ir.Value) {
	c.op(opSetcc|opcode(c.emitTest(c.info(v).test)), dword, 0, rax.operand())
	c.load(ir.U8, rax, rax.operand())
	c.lea(rdx, c.symbol(v.Sym).plus(int(v.Int)))
	c.aluImm(add, dword, indexed(rdx, rax, 2, 0), 1)
}

func (c *Compiler) emitSample(v *ir.Value) {
	c.lea(rdx, c.symbol(v.Sym).plus(int(v.Int)))
	c.mov(dword, rax, at(rdx, 0))
	c.aluImm(add, dword, at(rdx, 0), 1)
	c.aluImm(and, dword, rax.operand(), ir.Samples-1)
	c.lea(rax, indexed(rdx, rax, 2, 4))
	c.save(ir.I32, at(rax, 0), c.register(v.Args[0], rdx))
}
