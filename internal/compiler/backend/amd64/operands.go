package amd64

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// home returns the register or slot of a value that is not floating.
func (c *Compiler) home(v *ir.Value) operand {
	iv := c.intervalOf(v)
	if iv.reg != noReg {
		return iv.reg.operand()
	}
	return at(rbp, int(iv.slot))
}

// isIn reports whether reading a value reads a register.
func (c *Compiler) isIn(v *ir.Value, r reg) bool { return v.Block != nil && c.intervalOf(v).reg == r }

// immediate returns an integer constant that an instruction can hold.
func immediate(v *ir.Value) (int32, bool) {
	return int32(v.Int), v.Op == ir.OpConst && fitsDword(v.Int)
}

func (c *Compiler) localPlace(l *ir.Local) operand { return at(rbp, int(c.frame.locals[l.ID])) }

// loadValue puts a value in a register, and leaves the flags alone.
func (c *Compiler) loadValue(to reg, v *ir.Value) {
	switch {
	case v.Block != nil:
		c.load(v.Type, to, c.home(v))
	case v.Op == ir.OpLocalAddr:
		c.lea(to, c.localPlace(v.Local))
	case v.Op == ir.OpContext:
		c.mov(qword, to, r15.operand())
	case v.Op == ir.OpSymbol && v.Sym.Kind == ir.SymString:
		c.mov(qword, to, c.symbol(v.Sym))
	case v.Op == ir.OpSymbol:
		c.lea(to, c.symbol(v.Sym))
	case !to.isVector():
		c.movImm(to, int64(v.Uint()))
	case v.Int == 0:
		c.zeroVector(to)
	default:
		c.load(v.Type, to, c.constantBytes(v.Bytes()))
	}
}

// register returns a register that holds a value: its own, or else the scratch one.
func (c *Compiler) register(v *ir.Value, scratch reg) reg {
	if v.Block != nil {
		if r := c.intervalOf(v).reg; r != noReg {
			return r
		}
	}
	c.loadValue(scratch, v)
	return scratch
}

// source returns a register or memory that holds a value.
func (c *Compiler) source(v *ir.Value, scratch reg) operand {
	switch {
	case v.Block != nil:
		return c.home(v)
	case !v.Type.IsInteger():
		return c.constantBytes(v.Bytes())
	}
	return c.register(v, scratch).operand()
}

// second returns a value's second operand, which it may read from memory. It may use RAX and RDX, and keeps only RAX.
func (c *Compiler) second(v *ir.Value) operand {
	if info := c.info(v); info.loaded != nil {
		return c.resolve(info.address)
	}
	return c.source(v.Args[1], rax)
}

// target returns the register to compute a value in: its own, or else the scratch one. Follow it with define.
func (c *Compiler) target(v *ir.Value, scratch reg) reg {
	if r := c.intervalOf(v).reg; r != noReg {
		return r
	}
	return scratch
}

// define moves a value from the register that it was computed in to its home.
func (c *Compiler) define(v *ir.Value, from reg) {
	c.copyTo(v.Type, c.home(v), from.operand())
	c.born(v)
}

func (c *Compiler) born(v *ir.Value) {
	if iv := c.intervalOf(v); iv.storedAtBirth {
		c.save(v.Type, at(rbp, int(iv.slot)), iv.reg)
	}
}

// copyTo moves a value between registers and slots. It may use XMM14.
func (c *Compiler) copyTo(t ir.Type, to, from operand) {
	switch {
	case to == from:
	case to.kind == inRegister:
		c.load(t, to.base, from)
	case from.kind == inRegister:
		c.save(t, to, from.base)
	default:
		if !t.IsVector() {
			t = ir.F64
		}
		c.load(t, xmm14, from)
		c.save(t, to, xmm14)
	}
}

// resolve returns an address as an operand. It may use RAX and RDX, and keeps only RAX.
func (c *Compiler) resolve(a address) operand {
	m := c.pointee(a.base, rax, a.index == nil).plus(int(a.disp))
	if a.index == nil {
		return m
	}
	m.index = c.register(a.index, rdx)
	m.shift = a.shift
	if m.index == rdx {
		c.lea(rax, m)
		return at(rax, 0)
	}
	return m
}

// pointee returns the memory that a value points at. Only an operand that is final may be relative to the code.
func (c *Compiler) pointee(v *ir.Value, scratch reg, final bool) operand {
	switch {
	case v.Op == ir.OpLocalAddr:
		return c.localPlace(v.Local)
	case v.Op == ir.OpContext:
		return context(0)
	case v.Op == ir.OpSymbol && v.Sym.Kind != ir.SymString && final:
		return c.symbol(v.Sym)
	}
	return at(c.register(v, scratch), 0)
}

func (o operand) reads(r reg) bool {
	return o.kind <= inMemory && (o.base == r || o.kind == inMemory && o.index == r)
}

// writeValue stores a value of a memory type. It may use RDX and XMM15.
func (c *Compiler) writeValue(t ir.Type, to operand, v *ir.Value) {
	switch value, ok := immediate(v); {
	case v.Op == ir.OpConst && t.Size() <= 4, ok && t.Size() == 8 && !v.Type.IsVector():
		c.storeImm(t, to, value)
	case v.Type.IsInteger():
		c.save(t, to, c.register(v, rdx))
	default:
		c.save(t, to, c.register(v, xmm15))
	}
}

// A move is one of several that happen at once.
type move struct {
	t        ir.Type
	to, from operand
	floating *ir.Value // in place of from
}

func (c *Compiler) addMove(to operand, v *ir.Value) {
	if v.Block == nil {
		c.moves = append(c.moves, move{t: v.Type, to: to, floating: v})
	} else if from := c.home(v); from != to {
		c.moves = append(c.moves, move{t: v.Type, to: to, from: from})
	}
}

// flushMoves emits the pending moves so that none overwrites what another has yet to read. It keeps RAX.
func (c *Compiler) flushMoves() {
	pending := c.moves
	for len(pending) > 0 {
		ready := slices.IndexFunc(pending, func(m move) bool {
			return m.floating == nil && !slices.ContainsFunc(pending, func(other move) bool { return other.from == m.to && other != m })
		})
		if ready >= 0 {
			c.copyTo(pending[ready].t, pending[ready].to, pending[ready].from)
			pending = slices.Delete(pending, ready, ready+1)
		} else if !c.breakCycle(pending) {
			break
		}
	}
	for _, m := range pending {
		switch {
		case m.to.kind != inRegister:
			c.writeValue(m.t, m.to, m.floating)
		case m.floating.IsConst(0) && m.t.IsInteger():
			c.alu(xor, dword, m.to.base, m.to)
		default:
			c.loadValue(m.to.base, m.floating)
		}
	}
	c.moves = c.moves[:0]
}

// breakCycle puts one source aside in a scratch register. It returns false if only floating values are left.
func (c *Compiler) breakCycle(pending []move) bool {
	i := slices.IndexFunc(pending, func(m move) bool { return m.floating == nil })
	if i < 0 {
		return false
	}
	aside, from := rdx, pending[i].from
	if !pending[i].t.IsInteger() {
		aside = xmm15
	}
	c.load(pending[i].t, aside, from)
	for j := range pending {
		if pending[j].from == from {
			pending[j].from = aside.operand()
		}
	}
	return true
}
