package guard

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/compiler/shadow"
	"github.com/vitro/vitro/internal/typesys/types"
)

// An emitter writes the code that the pass adds.
type emitter struct {
	checker Checker
	memory  *shadow.Memory
	f       *ir.Func
	// block is being written, and pos is given to what is added.
	block *ir.Block
	pos   ir.Pos
}

func (e *emitter) add(v *ir.Value) *ir.Value {
	if folded := e.f.Fold(v); folded != nil {
		return folded
	}
	v.Pos = e.pos
	return e.block.Append(v)
}

// op gives an integer of the first operand's width.
func (e *emitter) op(op ir.Op, args ...*ir.Value) *ir.Value {
	return e.add(e.f.NewValue(op, maskType(args[0].Type), args...))
}

func (e *emitter) with(op ir.Op, a *ir.Value, constant int64) *ir.Value {
	return e.op(op, a, e.f.Const(maskType(a.Type), constant))
}

func (e *emitter) shiftRight(a *ir.Value, count int64) *ir.Value {
	v := e.f.NewValue(ir.OpShr, ir.I64, a, e.word(count))
	v.Flags = ir.Unsigned
	return e.add(v)
}

func (e *emitter) word(bits int64) *ir.Value { return e.f.Const(ir.I64, bits) }

func (e *emitter) tagConst(t shadow.Tag) *ir.Value { return e.word(int64(t)) }

func (e *emitter) compare(cond ir.Cond, a, b *ir.Value) *ir.Value {
	v := e.f.NewValue(ir.OpCompare, ir.I32, a, b)
	v.Cond = cond
	return e.add(v)
}

func (e *emitter) is(cond ir.Cond, a *ir.Value, constant int64) *ir.Value {
	return e.compare(cond, a, e.f.Const(maskType(a.Type), constant))
}

// hasAny is 1 if a value has any of some bits.
func (e *emitter) hasAny(a *ir.Value, bits int64) *ir.Value {
	return e.is(ir.Ne, e.with(ir.OpAnd, a, bits), 0)
}

func (e *emitter) hasNone(a *ir.Value, bits int64) *ir.Value {
	return e.is(ir.Eq, e.with(ir.OpAnd, a, bits), 0)
}

func (e *emitter) choose(condition, yes, no *ir.Value) *ir.Value {
	switch {
	case condition.IsConst(0):
		return no
	case condition.Op == ir.OpConst, yes == no, yes.Op == ir.OpConst && no.IsConst(yes.Int):
		return yes
	}
	return e.add(e.f.NewValue(ir.OpSelect, maskType(yes.Type), condition, yes, no))
}

func (e *emitter) extend(t, part ir.Type, from *ir.Value) *ir.Value {
	v := e.f.NewValue(ir.OpExtend, t, from)
	v.Mem = part
	return e.add(v)
}

// wide gives a 32-bit integer as a word, and anything else as it is.
func (e *emitter) wide(v *ir.Value) *ir.Value {
	if v.Type != ir.I32 {
		return v
	}
	return e.extend(ir.I64, ir.U32, v)
}

func (e *emitter) read(mem ir.Type, address *ir.Value, offset mem.Offset, flags ir.Flags) *ir.Value {
	v := e.f.NewValue(ir.OpLoad, mem.Widened(), address)
	v.Mem = mem
	v.Int = int64(offset)
	v.Flags = flags
	return e.add(v)
}

func (e *emitter) write(mem ir.Type, address *ir.Value, offset mem.Offset, value *ir.Value) {
	v := e.f.NewValue(ir.OpStore, ir.Void, address, value)
	v.Mem, v.Int = mem, int64(offset)
	e.add(v)
}

func (e *emitter) effect(op ir.Op, number int, args ...*ir.Value) {
	v := e.f.NewValue(op, ir.Void, args...)
	v.Int = int64(number)
	e.add(v)
}

func (e *emitter) context() *ir.Value { return e.f.NewValue(ir.OpContext, ir.Ptr) }

func (e *emitter) readThread(stored ir.Type, offset int) *ir.Value {
	return e.read(stored, e.context(), mem.Offset(e.checker.ThreadArea()+offset), 0)
}

func (e *emitter) writeThread(offset int, value *ir.Value) {
	e.write(maskType(value.Type), e.context(), mem.Offset(e.checker.ThreadArea()+offset), value)
}

// A fork is a stretch of code with branches that all meet again.
type fork struct {
	e *emitter
	// slow, if any test has needed it, is where the checker is asked.
	slow, join *ir.Block
}

func (e *emitter) newBlock() *ir.Block {
	b := e.f.DetachedBlock(e.block)
	e.f.Blocks = append(e.f.Blocks, b)
	return b
}

func (e *emitter) fork() *fork {
	join := e.newBlock()
	join.TakeSuccs(e.block)
	return &fork{e: e, join: join}
}

// branch goes on in a new block, unless the condition is zero.
func (k *fork) branch(condition *ir.Value, otherwise *ir.Block) {
	e := k.e
	if condition.Op == ir.OpConst && condition.Int != 0 {
		return
	}
	next := e.newBlock()
	e.block.Append(e.f.NewValue(ir.OpIf, ir.Void, condition)).Pos = e.pos
	e.block.AddEdge(next)
	e.block.AddEdge(otherwise)
	e.block = next
}

// onlyIf skips the rest of this way unless the condition holds.
func (k *fork) onlyIf(condition *ir.Value) { k.branch(condition, k.join) }

// require takes the slow way unless the condition holds.
func (k *fork) require(condition *ir.Value) {
	if k.slow == nil {
		k.slow = k.e.newBlock()
		k.slow.Cold = true
	}
	k.branch(condition, k.slow)
}

// continueIn ends this way, and begins another.
func (k *fork) continueIn(b *ir.Block) {
	e := k.e
	e.block.Append(e.f.NewValue(ir.OpJump, ir.Void)).Pos = e.pos
	e.block.AddEdge(k.join)
	e.block = b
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

func (e *emitter) ask(site SiteID, operands ...*ir.Value) *ir.Value {
	v := e.f.NewValue(ir.OpHelper, ir.I64, append([]*ir.Value{e.word(int64(site))}, operands...)...)
	v.Int = int64(abi.HelperExamine)
	return e.add(v)
}

// askOnce asks about a subject, unless this site has been told that the answer holds for good.
func (e *emitter) askOnce(site SiteID, subject *ir.Value, ask func() *ir.Value) {
	const scatter, siteShift = -0x61C8864680B583EB, 38
	key := e.with(ir.OpAdd, subject, int64(site)<<siteShift)
	index := e.shiftRight(e.with(ir.OpMul, key, scatter), 64-shadow.VerdictBits)
	entry := e.with(ir.OpAdd, e.with(ir.OpShl, index, 3), int64(e.memory.Verdicts))
	k := e.fork()
	k.require(e.compare(ir.Eq, e.read(ir.I64, entry, 0, 0), key))
	k.otherwise(func() { e.write(ir.I64, entry, 0, e.choose(e.is(ir.Ne, ask(), 0), key, e.word(0))) })
}

func (e *emitter) isUsers(pos ir.Pos) bool {
	if pos.Origin == nil {
		return false
	}
	m, isMethod := pos.Origin.Method.(*types.Method)
	return isMethod && e.checker.IsUserCode(m)
}

func (e *emitter) here() *ir.Value { return e.f.Const(ir.I32, int64(e.checker.TraceOf(e.pos))) }
