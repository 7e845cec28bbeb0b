package amd64

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/backend/asm"
	"github.com/vitro/vitro/internal/compiler/code"
	"github.com/vitro/vitro/internal/compiler/ir"
)

func (c *Compiler) emitBlocks() {
	for _, b := range c.layout {
		c.blocks[b.ID].label = c.a.NewLabel()
	}
	c.layout = slices.DeleteFunc(c.layout, c.bypass)
	c.sites.current = code.Mark{Handler: code.NoHandler, Pos: ir.Pos{Origin: c.f.Origin}}
	c.sites.mark()
	c.frame.emitPrologue()
	for i, b := range c.layout {
		if b.Loop != nil && !b.Rare && (i == 0 || !b.Loop.Contains(c.layout[i-1])) {
			c.a.Align(32, 20)
		}
		c.a.Bind(c.blocks[b.ID].label)
		c.sites.current.Handler = code.IndexOf(b.Handler)
		c.receive(b)
		for index, v := range b.Values[:len(b.Values)-1] {
			if c.sel.isEmitted(v) && v.Op > ir.OpResult {
				c.emitter.index = index
				c.at(v)
				c.emitter.emitValue(v)
			}
		}
		var next asm.Label
		if i+1 < len(c.layout) {
			next = c.blocks[c.layout[i+1].ID].label
		}
		c.at(b.Terminator())
		c.emitTerminator(b, next)
	}
}

// at makes a value the current one. Quick code records only the places where the runtime can stop it.
func (c *Compiler) at(v *ir.Value) {
	if v.Pos.Origin != nil {
		c.sites.current.Pos = v.Pos
	}
	c.sites.current.Dead = c.dead.setOf(v)
	if c.options.Optimize || v.MayThrow() {
		c.sites.mark()
	}
}

// bypass reports whether a block would hold only a jump, and if so sends its predecessors to the jump's target.
func (c *Compiler) bypass(b *ir.Block) bool {
	if b.Terminator().Op != ir.OpJump || len(b.Preds) == 0 ||
		slices.ContainsFunc(b.Values[:len(b.Values)-1], func(v *ir.Value) bool { return v.Op != ir.OpPhi && c.sel.isEmitted(v) }) {
		return false
	}
	c.addPhiMoves(b)
	isEmpty := c.moves.isEmpty() && c.labelOf(b.Succs[0]) != c.blocks[b.ID].label
	c.moves.discard()
	if isEmpty {
		c.blocks[b.ID].forward = b.Succs[0]
	}
	return isEmpty
}

func (c *Compiler) labelOf(b *ir.Block) asm.Label {
	for c.blocks[b.ID].forward != nil {
		b = c.blocks[b.ID].forward
	}
	return c.blocks[b.ID].label
}

func (c *Compiler) addPhiMoves(b *ir.Block) {
	succ := b.Succs[0]
	for _, phi := range succ.Arrivals() {
		if c.sel.isEmitted(phi) {
			c.moves.add(c.loc.home(phi), phi.Args[c.blocks[b.ID].edge])
		}
	}
}

// receive moves what a root is entered with to where it lives.
func (c *Compiler) receive(b *ir.Block) {
	if len(b.Preds) > 0 {
		return
	}
	if c.blocks[b.ID].isPad {
		c.frame.resetStack()
	}
	c.moves.receive(b.Arrivals(), func(v *ir.Value) asm.Operand {
		if v.Op == ir.OpCaught {
			return integerArgs[v.Int].Operand()
		}
		return c.frame.params[v.Int]
	})
}

func (c *Compiler) emitTerminator(b *ir.Block, next asm.Label) {
	switch v := b.Terminator(); v.Op {
	case ir.OpJump:
		c.addPhiMoves(b)
		c.moves.flush()
		c.goTo(c.labelOf(b.Succs[0]), next)
	case ir.OpIf:
		c.emitBranch(c.sel.info(v).test, c.labelOf(b.Succs[0]), c.labelOf(b.Succs[1]), next)
	case ir.OpSwitch:
		c.emitSwitch(b)
	case ir.OpReturn:
		for i, result := range v.Args {
			c.moves.add(resultPlace(c.f.Signature, i), result)
		}
		c.moves.flush()
		c.frame.emitEpilogue()
	case ir.OpTailCall, ir.OpTailCallIndirect:
		c.emitter.emitTailCall(v)
	case ir.OpEndFilter:
		c.loc.loadValue(integerArgs[0], v.Args[0])
		c.a.Ret()
	default:
		c.a.Trap()
	}
}

func (c *Compiler) goTo(target, next asm.Label) {
	if target != next {
		c.a.Jump(asm.Always, target)
	}
}

func (c *Compiler) emitBranch(t test, yes, no, next asm.Label) {
	cc := c.emitter.emitTest(t)
	if t.isFloatEquality() {
		if cc == asm.Equal {
			yes, no = no, yes
		}
		c.a.Jump(asm.Unordered, yes)
		cc = asm.NotEqual
	}
	if yes == next {
		cc ^= 1
		yes, no = no, yes
	}
	c.a.Jump(cc, yes)
	c.goTo(no, next)
}

func (c *Compiler) emitSwitch(b *ir.Block) {
	table := jumpTable{label: c.a.NewLabel()}
	for _, index := range b.Cases {
		table.targets = append(table.targets, c.labelOf(b.Succs[index]))
	}
	c.data.tables = append(c.data.tables, table)
	index := c.loc.register(b.Terminator().Args[0], rax)
	c.a.ALUImm(asm.Cmp, dword, index.Operand(), int32(len(b.Cases)))
	c.a.Jump(asm.AboveOrEqual, c.labelOf(b.Succs[0]))
	c.a.Lea(rdx, table.label.Operand())
	c.a.Op(asm.OpMovsxd, qword, rax, asm.Indexed(rdx, index, 2, 0))
	c.a.ALU(asm.Add, qword, rax, rdx.Operand())
	c.a.JumpAt(rax.Operand())
}
