package bytecode

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// isFusedCompare reports whether a value is a comparison of integers that only its block's branch uses.
func (c *Compiler) isFusedCompare(v *ir.Value) bool {
	if v.Op != ir.OpCompare || v.Args[0].Type.IsFloat() {
		return false
	}
	end := v.Block.Terminator()
	info := c.frame.values[v.ID]
	return end.Op == ir.OpIf && end.Args[0] == v && info.uses == 1 && info.slot == 0 && !info.isGlobal
}

func (c *Compiler) emitJump(in Instruction, to *ir.Block) {
	const fieldA = 4
	c.jumps = append(c.jumps, jump{c.here() + fieldA, c.here(), to})
	c.emit(in)
}

func (c *Compiler) goTo(to, next *ir.Block) {
	if to != next {
		c.emitJump(Instruction{Op: OpJump}, to)
	}
}

func (c *Compiler) emitTerminator(v *ir.Value, next *ir.Block) {
	switch b := v.Block; v.Op {
	case ir.OpJump:
		c.movePhis(b, b.Succs[0])
		c.goTo(b.Succs[0], next)
	case ir.OpIf:
		c.emitIf(v, next)
	case ir.OpSwitch:
		index := c.operand(v.Args[0])
		start := c.here()
		c.emit(Instruction{Op: OpSwitch, A: int32(len(b.Cases)), B: index})
		for _, succ := range b.Cases {
			c.jumps = append(c.jumps, jump{c.here(), start, b.Succs[succ]})
			c.emitWord(0)
		}
		c.goTo(b.Succs[0], next)
	case ir.OpReturn:
		var results [ir.MaxResults]Slot
		for i, arg := range v.Args {
			results[i] = c.operand(arg)
		}
		if len(v.Args) == ir.MaxResults {
			c.emit(Instruction{Op: OpSetResult, B: results[ir.MaxResults-1]})
		}
		c.emit(Instruction{OpReturn, uint16(len(v.Args)), results[0], results[1], results[2]})
	case ir.OpTailCall, ir.OpTailCallIndirect:
		c.emitCall(v)
	case ir.OpEndFilter:
		c.emit(Instruction{Op: OpEndFilter, B: c.operand(v.Args[0])})
	default:
		c.emit(Instruction{Op: OpInvalid})
	}
}

func (c *Compiler) emitIf(v *ir.Value, next *ir.Block) {
	in := Instruction{Op: OpBranchImm}
	cond := ir.Ne
	test := v.Args[0]
	if c.isFusedCompare(test) {
		in.B = c.operand(test.Args[0])
		cond = test.Cond
		if number, fits := immediate(test.Args[1]); fits {
			in.C = number
		} else {
			in.C = c.operand(test.Args[1])
			in.Op = OpBranch
		}
		c.frame.used(test)
	} else {
		in.B = c.operand(test)
	}
	if cond >= ir.LtU {
		in.Op += OpBranchU - OpBranch
	}
	taken, other := v.Block.Succs[0], v.Block.Succs[1]
	if taken == next {
		taken, other = other, taken
		cond = cond.Negated(ir.I64)
	}
	in.Detail = uint16(outcomesOf[cond])
	c.emitJump(in, taken)
	c.goTo(other, next)
}

// movePhis gives a block's phis their values, all at once: one that another is read from is first set aside.
func (c *Compiler) movePhis(from, to *ir.Block) {
	phis := to.Arrivals()
	edge := to.PredIndex(from)
	aside := make([]Slot, len(phis))
	for i, phi := range phis {
		if phi.Op == ir.OpPhi && slices.Contains(phis[:i], phi.Args[edge]) {
			aside[i] = c.frame.temporary()
			c.assign(aside[i], phi.Args[edge])
		}
	}
	for i, phi := range phis {
		switch {
		case phi.Op != ir.OpPhi || phi.Args[edge] == phi:
		case aside[i] != 0:
			c.emit(Instruction{Op: OpMove, A: c.frame.slotOf(phi), B: aside[i]})
		default:
			c.assign(c.frame.slotOf(phi), phi.Args[edge])
		}
	}
}

// emitCall lists the slots of the arguments after the instruction, unless one is a block or the call is a tail call.
func (c *Compiler) emitCall(v *ir.Value) {
	params := v.Call.Signature.Params
	size := argumentSize(params)
	isTail := v.Op.IsTerminator()
	c.frame.outgoing = max(c.frame.outgoing, size)
	isListed := !isTail && !slices.ContainsFunc(params, func(p ir.Param) bool { return p.Type == ir.Memory })
	var listed []Slot
	place := Slot(-FrameHeader)
	for i, param := range params {
		from := c.operand(v.Args[i])
		place -= paramSize(param)
		switch {
		case isListed:
			listed = append(listed, from)
		case param.Type == ir.Memory:
			c.emit(Instruction{Op: OpCopyArgument, A: place, B: from, C: param.Size})
		default:
			c.emit(Instruction{Op: OpArgument, A: place, B: from})
		}
	}
	in := Instruction{Op: OpCallSlot, Detail: uint16(len(listed)), A: size}
	switch {
	case len(v.Args) > len(params):
		in.B = c.operand(v.Args[len(params)])
	case isTail:
		in.B = c.frame.temporary()
		c.emitAbout(v.Sym, 0, Instruction{Op: OpSymbol, A: in.B})
		c.emit(Instruction{Op: OpLoad, A: in.B, B: in.B})
	default:
		in.Op = OpCall
	}
	if isTail {
		in.Op = OpTailCall
	}
	if in.Op == OpCall {
		c.emitAbout(v.Sym, 0, in)
	} else {
		c.emit(in)
	}
	for _, from := range listed {
		c.emitWord(from)
	}
}
