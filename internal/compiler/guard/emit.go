package guard

import (
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/compiler/shadow"
)

func (p *pass) add(v *ir.Value) *ir.Value {
	if folded := p.f.Fold(v); folded != nil {
		return folded
	}
	v.Pos = p.pos
	return p.block.Append(v)
}

// op gives an integer of the first operand's width.
func (p *pass) op(op ir.Op, args ...*ir.Value) *ir.Value {
	return p.add(p.f.NewValue(op, maskType(args[0].Type), args...))
}

func (p *pass) with(op ir.Op, a *ir.Value, constant int64) *ir.Value {
	return p.op(op, a, p.f.Const(maskType(a.Type), constant))
}

func (p *pass) shiftRight(a *ir.Value, count int64) *ir.Value {
	v := p.f.NewValue(ir.OpShr, ir.I64, a, p.word(count))
	v.Flags = ir.Unsigned
	return p.add(v)
}

func (p *pass) word(bits int64) *ir.Value { return p.f.Const(ir.I64, bits) }

func (p *pass) tagConst(t shadow.Tag) *ir.Value { return p.word(int64(t)) }

func (p *pass) compare(cond ir.Cond, a, b *ir.Value) *ir.Value {
	v := p.f.NewValue(ir.OpCompare, ir.I32, a, b)
	v.Cond = cond
	return p.add(v)
}

func (p *pass) is(cond ir.Cond, a *ir.Value, constant int64) *ir.Value {
	return p.compare(cond, a, p.f.Const(maskType(a.Type), constant))
}

// hasAny is 1 if a value has any of some bits.
func (p *pass) hasAny(a *ir.Value, bits int64) *ir.Value {
	return p.is(ir.Ne, p.with(ir.OpAnd, a, bits), 0)
}

func (p *pass) hasNone(a *ir.Value, bits int64) *ir.Value {
	return p.is(ir.Eq, p.with(ir.OpAnd, a, bits), 0)
}

func (p *pass) choose(condition, yes, no *ir.Value) *ir.Value {
	switch {
	case condition.IsConst(0):
		return no
	case condition.Op == ir.OpConst, yes == no, yes.Op == ir.OpConst && no.IsConst(yes.Int):
		return yes
	}
	return p.add(p.f.NewValue(ir.OpSelect, maskType(yes.Type), condition, yes, no))
}

func (p *pass) extend(t, part ir.Type, from *ir.Value) *ir.Value {
	v := p.f.NewValue(ir.OpExtend, t, from)
	v.Mem = part
	return p.add(v)
}

// wide gives any integer as a word.
func (p *pass) wide(v *ir.Value) *ir.Value {
	if v.Type.IsWord() {
		return v
	}
	return p.extend(ir.I64, ir.U32, v)
}

func (p *pass) read(mem ir.Type, address *ir.Value, offset int, flags ir.Flags) *ir.Value {
	v := p.f.NewValue(ir.OpLoad, mem.Widened(), address)
	v.Mem = mem
	v.Int = int64(offset)
	v.Flags = flags
	return p.add(v)
}

func (p *pass) write(mem ir.Type, address *ir.Value, offset int, value *ir.Value) {
	v := p.f.NewValue(ir.OpStore, ir.Void, address, value)
	v.Mem, v.Int = mem, int64(offset)
	p.add(v)
}

func (p *pass) effect(op ir.Op, number int, args ...*ir.Value) {
	v := p.f.NewValue(op, ir.Void, args...)
	v.Int = int64(number)
	p.add(v)
}

func (p *pass) context() *ir.Value { return p.f.NewValue(ir.OpContext, ir.Ptr) }

func (p *pass) readThread(mem ir.Type, offset int) *ir.Value {
	return p.read(mem, p.context(), p.ThreadArea()+offset, 0)
}

func (p *pass) writeThread(offset int, value *ir.Value) {
	p.write(maskType(value.Type), p.context(), p.ThreadArea()+offset, value)
}

// A fork is a stretch of code with branches that all meet again.
type fork struct {
	*pass
	// slow, if any test has needed it, is where the checker is asked.
	slow, join *ir.Block
}

func (p *pass) newBlock() *ir.Block {
	b := p.f.DetachedBlock(p.block)
	p.f.Blocks = append(p.f.Blocks, b)
	return b
}

func (p *pass) fork() *fork {
	join := p.newBlock()
	join.TakeSuccs(p.block)
	return &fork{pass: p, join: join}
}

// branch goes on in a new block, unless the condition is zero.
func (k *fork) branch(condition *ir.Value, otherwise *ir.Block) {
	if condition.Op == ir.OpConst && condition.Int != 0 {
		return
	}
	next := k.newBlock()
	k.block.Append(k.f.NewValue(ir.OpIf, ir.Void, condition)).Pos = k.pos
	k.block.AddEdge(next)
	k.block.AddEdge(otherwise)
	k.block = next
}

// onlyIf skips the rest of this way unless the condition holds.
func (k *fork) onlyIf(condition *ir.Value) { k.branch(condition, k.join) }

// require takes the slow way unless the condition holds.
func (k *fork) require(condition *ir.Value) {
	if k.slow == nil {
		k.slow = k.newBlock()
		k.slow.Cold = true
	}
	k.branch(condition, k.slow)
}

// continueIn ends this way, and begins another.
func (k *fork) continueIn(b *ir.Block) {
	k.block.Append(k.f.NewValue(ir.OpJump, ir.Void)).Pos = k.pos
	k.block.AddEdge(k.join)
	k.block = b
}

// otherwise writes the slow way, and ends the fork.
func (k *fork) otherwise(slow func()) {
	if k.slow != nil {
		k.continueIn(k.slow)
		slow()
	}
	k.end()
}

func (k *fork) end() { k.continueIn(k.join) }

func (p *pass) ask(site SiteID, operands ...*ir.Value) *ir.Value {
	v := p.f.NewValue(ir.OpHelper, ir.I64, append([]*ir.Value{p.word(int64(site))}, operands...)...)
	v.Int = int64(abi.HelperExamine)
	return p.add(v)
}

// askOnce asks about a subject, unless this site has been told that the answer holds for good.
func (p *pass) askOnce(site SiteID, subject *ir.Value, ask func() *ir.Value) {
	const scatter, siteShift = -0x61C8864680B583EB, 38
	key := p.with(ir.OpAdd, subject, int64(site)<<siteShift)
	index := p.shiftRight(p.with(ir.OpMul, key, scatter), 64-shadow.VerdictBits)
	entry := p.with(ir.OpAdd, p.with(ir.OpShl, index, 3), int64(p.memory.Verdicts))
	k := p.fork()
	k.require(p.compare(ir.Eq, p.read(ir.I64, entry, 0, 0), key))
	k.otherwise(func() { p.write(ir.I64, entry, 0, p.choose(p.is(ir.Ne, ask(), 0), key, p.word(0))) })
}
