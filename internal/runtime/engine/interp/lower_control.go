package interp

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
	info := c.values[v.ID]
	return end.Op == ir.OpIf && end.Args[0] == v && info.uses == 1 && info.slot == 0 && !info.isGlobal
}

func (c *Compiler) emitJump(in instruction, to *ir.Block) {
	const fieldA = 4
	c.jumps = append(c.jumps, jump{c.here() + fieldA, c.here(), to})
	c.emit(in)
}

func (c *Compiler) goTo(to, next *ir.Block) {
	if to != next {
		c.emitJump(instruction{op: opJump}, to)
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
		c.emit(instruction{op: opSwitch, a: int32(len(b.Cases)), b: index})
		for _, succ := range b.Cases {
			c.jumps = append(c.jumps, jump{c.here(), start, b.Succs[succ]})
			c.emitWord(0)
		}
		c.goTo(b.Succs[0], next)
	case ir.OpReturn:
		var results [ir.MaxResults]slot
		for i, arg := range v.Args {
			results[i] = c.operand(arg)
		}
		if len(v.Args) == ir.MaxResults {
			c.emit(instruction{op: opSetResult, b: results[ir.MaxResults-1]})
		}
		c.emit(instruction{opReturn, uint16(len(v.Args)), results[0], results[1], results[2]})
	case ir.OpTailCall, ir.OpTailCallIndirect:
		c.emitCall(v)
	case ir.OpEndFilter:
		c.emit(instruction{op: opEndFilter, b: c.operand(v.Args[0])})
	default:
		c.emit(instruction{op: opInvalid})
	}
}

func (c *Compiler) emitIf(v *ir.Value, next *ir.Block) {
	in := instruction{op: opBranchImm}
	cond := ir.Ne
	test := v.Args[0]
	if c.isFusedCompare(test) {
		in.b = c.operand(test.Args[0])
		cond = test.Cond
		if number, fits := immediate(test.Args[1]); fits {
			in.c = number
		} else {
			in.c = c.operand(test.Args[1])
			in.op = opBranch
		}
		c.used(test)
	} else {
		in.b = c.operand(test)
	}
	if cond >= ir.LtU {
		in.op += opBranchU - opBranch
	}
	taken, other := v.Block.Succs[0], v.Block.Succs[1]
	if taken == next {
		taken, other, cond = other, taken, cond.Negated(ir.I64)
	}
	in.detail = uint16(outcomesOf[cond])
	c.emitJump(in, taken)
	c.goTo(other, next)
}

// movePhis gives a block's phis their values, all at once: one that another is read from is first set aside.
func (c *Compiler) movePhis(from, to *ir.Block) {
	phis := to.Arrivals()
	edge := to.PredIndex(from)
	aside := make([]slot, len(phis))
	for i, phi := range phis {
		if phi.Op == ir.OpPhi && slices.Contains(phis[:i], phi.Args[edge]) {
			aside[i] = c.temporary()
			c.assign(aside[i], phi.Args[edge])
		}
	}
	for i, phi := range phis {
		switch {
		case phi.Op != ir.OpPhi || phi.Args[edge] == phi:
		case aside[i] != 0:
			c.emit(instruction{op: opMove, a: c.slotOf(phi), b: aside[i]})
		default:
			c.assign(c.slotOf(phi), phi.Args[edge])
		}
	}
}

// emitCall lists the slots of the arguments after the instruction, unless one is a block or the call is a tail call.
func (c *Compiler) emitCall(v *ir.Value) {
	params := v.Call.Signature.Params
	size := argumentSize(params)
	isTail := v.Op.IsTerminator()
	c.outgoing = max(c.outgoing, size)
	isListed := !isTail && !slices.ContainsFunc(params, func(p ir.Param) bool { return p.Type == ir.Memory })
	var listed []slot
	for i, param := range params {
		switch from, place := c.operand(v.Args[i]), -frameHeader-argumentSize(params[:i+1]); {
		case isListed:
			listed = append(listed, from)
		case param.Type == ir.Memory:
			c.emit(instruction{op: opCopyArgument, a: place, b: from, c: param.Size})
		default:
			c.emit(instruction{op: opArgument, a: place, b: from})
		}
	}
	in := instruction{op: opCallSlot, detail: uint16(len(listed)), a: size}
	switch {
	case len(v.Args) > len(params):
		in.b = c.operand(v.Args[len(params)])
	case isTail:
		in.b = c.temporary()
		c.emitAbout(v.Sym, 0, instruction{op: opSymbol, a: in.b})
		c.emit(instruction{op: opLoad, a: in.b, b: in.b})
	default:
		in.op = opCall
	}
	if isTail {
		in.op = opTailCall
	}
	if in.op == opCall {
		c.emitAbout(v.Sym, 0, in)
	} else {
		c.emit(in)
	}
	for _, from := range listed {
		c.emitWord(from)
	}
}
