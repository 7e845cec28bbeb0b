package amd64

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/code"
	"github.com/vitro/vitro/internal/compiler/ir"
)

func (c *Compiler) emitBlocks() {
	for _, b := range c.layout {
		c.blocks[b.ID].label = c.newLabel()
	}
	c.layout = slices.DeleteFunc(c.layout, c.bypass)
	c.site = code.Site{Handler: code.NoHandler, Pos: ir.Pos{Origin: c.f.Origin}}
	c.markSite()
	c.emitPrologue()
	for i, b := range c.layout {
		if b.Loop != nil && !b.Rare && (i == 0 || !b.Loop.Contains(c.layout[i-1])) {
			c.align(32, 20)
		}
		c.bind(c.blocks[b.ID].label)
		c.site.Handler = code.IndexOf(b.Handler)
		c.receive(b)
		for index, v := range b.Values[:len(b.Values)-1] {
			if c.isEmitted(v) && v.Op > ir.OpResult {
				c.index = index
				c.at(v)
				c.emitValue(v)
			}
		}
		var next label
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
		c.site.Pos = v.Pos
	}
	if c.Optimize || v.MayThrow() {
		c.markSite()
	}
}

// bypass reports whether a block would hold only a jump, and if so sends its predecessors to the jump's target.
func (c *Compiler) bypass(b *ir.Block) bool {
	if b.Terminator().Op != ir.OpJump || len(b.Preds) == 0 ||
		slices.ContainsFunc(b.Values[:len(b.Values)-1], func(v *ir.Value) bool { return v.Op != ir.OpPhi && c.isEmitted(v) }) {
		return false
	}
	c.addPhiMoves(b)
	isEmpty := len(c.moves) == 0 && c.labelOf(b.Succs[0]) != c.blocks[b.ID].label
	c.moves = c.moves[:0]
	if isEmpty {
		c.blocks[b.ID].forward = b.Succs[0]
	}
	return isEmpty
}

func (c *Compiler) labelOf(b *ir.Block) label {
	for c.blocks[b.ID].forward != nil {
		b = c.blocks[b.ID].forward
	}
	return c.blocks[b.ID].label
}

func (c *Compiler) addPhiMoves(b *ir.Block) {
	succ := b.Succs[0]
	for _, phi := range succ.Arrivals() {
		if c.isEmitted(phi) {
			c.addMove(c.home(phi), phi.Args[c.blocks[b.ID].edge])
		}
	}
}

// receive moves what a root is entered with to where it lives.
func (c *Compiler) receive(b *ir.Block) {
	if len(b.Preds) > 0 {
		return
	}
	if c.blocks[b.ID].isPad {
		c.resetStack()
	}
	c.take(b.Arrivals(), func(v *ir.Value) operand {
		if v.Op == ir.OpCaught {
			return integerArgs[v.Int].operand()
		}
		return paramPlace(c.f.Signature, int(v.Int))
	})
}

// take moves values that arrive together to their homes.
func (c *Compiler) take(values []*ir.Value, from func(*ir.Value) operand) {
	for _, v := range values {
		if c.isEmitted(v) {
			c.moves = append(c.moves, move{t: v.Type, to: c.home(v), from: from(v)})
		}
	}
	c.flushMoves()
	for _, v := range values {
		if c.isEmitted(v) {
			c.born(v)
		}
	}
}

func (c *Compiler) emitTerminator(b *ir.Block, next label) {
	switch v := b.Terminator(); v.Op {
	case ir.OpJump:
		c.addPhiMoves(b)
		c.flushMoves()
		c.goTo(c.labelOf(b.Succs[0]), next)
	case ir.OpIf:
		c.emitBranch(c.info(v).test, c.labelOf(b.Succs[0]), c.labelOf(b.Succs[1]), next)
	case ir.OpSwitch:
		c.emitSwitch(b)
	case ir.OpReturn:
		for i, result := range v.Args {
			c.addMove(resultPlace(c.f.Signature, i), result)
		}
		c.flushMoves()
		c.emitEpilogue()
	case ir.OpTailCall, ir.OpTailCallIndirect:
		c.emitTailCall(v)
	case ir.OpEndFilter:
		c.loadValue(integerArgs[0], v.Args[0])
		c.ret()
	default:
		c.trap()
	}
}

func (c *Compiler) goTo(target, next label) {
	if target != next {
		c.jump(always, target)
	}
}

func (c *Compiler) emitBranch(t test, yes, no, next label) {
	cc := c.emitTest(t)
	if t.isFloatEquality() {
		if cc == equal {
			yes, no = no, yes
		}
		c.jump(unordered, yes)
		cc = notEqual
	}
	if yes == next {
		cc, yes, no = cc^1, no, yes
	}
	c.jump(cc, yes)
	c.goTo(no, next)
}

func (t test) isFloatEquality() bool { return t.left.Type.IsFloat() && t.cond <= ir.Ne }

var integerConditions = [ir.CondCount]condition{
	equal, notEqual, less, greaterOrEqual, lessOrEqual, greater, below, aboveOrEqual, belowOrEqual, above,
}

// emitTest sets the flags, and returns the condition under which the test holds.
func (c *Compiler) emitTest(t test) condition {
	if t.left.Type.IsFloat() {
		return c.compareFloats(t)
	}
	if t.machine != nil {
		c.vex(atLength(t.machine.op, t.left.Type), dword, c.register(t.left, xmm15), rax, c.source(t.right, xmm14), 0)
		return pick(t.cond == ir.Ne, t.machine.holds, t.machine.holds^1)
	}
	w := widthOf(t.left.Type)
	if t.right == nil {
		if left := c.source(t.left, rdx); left.kind == inRegister {
			c.test(w, left.base)
		} else {
			c.aluImm(cmp, w, left, 0)
		}
		return integerConditions[t.cond]
	}
	switch value, ok := immediate(t.right); {
	case ok && t.masks:
		c.testImm(w, c.source(t.left, rdx), value)
	case ok:
		c.aluImm(cmp, w, c.source(t.left, rdx), value)
	case t.masks:
		c.op(opTest, w, c.register(t.left, rdx), c.source(t.right, rax))
	default:
		c.alu(cmp, w, c.register(t.left, rdx), c.source(t.right, rax))
	}
	return integerConditions[t.cond]
}

// compareFloats orders the operands so that one condition covers the case of NaN, which looks like "below".
func (c *Compiler) compareFloats(t test) condition {
	if t.cond == ir.Lt || t.cond == ir.Le || t.cond == ir.GtU || t.cond == ir.GeU {
		t.left, t.right, t.cond = t.right, t.left, t.cond.Swapped()
	}
	op := opUcomiss
	if t.left.Type == ir.F64 {
		op |= with66
	}
	c.sse(op, dword, c.register(t.left, xmm15), c.source(t.right, xmm14))
	return [ir.CondCount]condition{ir.Eq: equal, ir.Ne: notEqual, ir.Gt: above, ir.Ge: aboveOrEqual, ir.LtU: below, ir.LeU: belowOrEqual}[t.cond]
}

func (c *Compiler) emitCompare(v *ir.Value) {
	t := c.info(v).test
	cc := c.emitTest(t)
	c.op(opSetcc|opcode(cc), dword, 0, rax.operand())
	if t.isFloatEquality() {
		second, combine := ordered, and
		if cc == notEqual {
			second, combine = unordered, or
		}
		c.op(opSetcc|opcode(second), dword, 0, rdx.operand())
		c.alu(combine, dword, rax, rdx.operand())
	}
	to := c.target(v, rax)
	c.load(ir.U8, to, rax.operand())
	c.define(v, to)
}

func (c *Compiler) emitSelect(v *ir.Value) {
	cc := c.emitTest(c.info(v).test)
	yes := v.Args[1]
	no := v.Args[2]
	to := c.target(v, rdx)
	if c.isIn(yes, to) {
		cc, yes, no = cc^1, no, yes
	}
	c.loadValue(to, no)
	c.cmov(cc, widthOf(v.Type), to, c.source(yes, rax))
	c.define(v, to)
}

func (c *Compiler) emitSwitch(b *ir.Block) {
	table := jumpTable{label: c.newLabel()}
	for _, index := range b.Cases {
		table.targets = append(table.targets, c.labelOf(b.Succs[index]))
	}
	c.tables = append(c.tables, table)
	index := c.register(b.Terminator().Args[0], rax)
	c.aluImm(cmp, dword, index.operand(), int32(len(b.Cases)))
	c.jump(aboveOrEqual, c.labelOf(b.Succs[0]))
	c.lea(rdx, table.label.operand())
	c.op(opMovsxd, qword, rax, indexed(rdx, index, 2, 0))
	c.alu(add, qword, rax, rdx.operand())
	c.jumpAt(rax.operand())
}

// A slowPath is code that seldom runs, and lies after all blocks.
type slowPath struct {
	entry, back label
	site        code.Site
	emit        func() // nil if it raises the fault
	fault       abi.Fault
}

// slowly runs the code that emit writes if the condition holds, and then goes on from here.
func (c *Compiler) slowly(cc condition, emit func()) { c.bind(c.detour(cc, emit)) }

// detour is slowly for code that comes back later, at the label that it returns.
func (c *Compiler) detour(cc condition, emit func()) (back label) {
	path := slowPath{entry: c.newLabel(), back: c.newLabel(), site: c.site, emit: emit}
	c.slowPaths = append(c.slowPaths, path)
	c.jump(cc, path.entry)
	return path.back
}

func (c *Compiler) raiseIf(cc condition, fault abi.Fault) {
	path := slowPath{entry: c.newLabel(), site: c.site, fault: fault}
	c.slowPaths = append(c.slowPaths, path)
	c.jump(cc, path.entry)
}

func (c *Compiler) emitSlowPath(path slowPath) {
	c.bind(path.entry)
	c.site = path.site
	c.markSite()
	if path.emit == nil {
		c.raise(path.fault)
		return
	}
	path.emit()
	c.jump(always, path.back)
}
