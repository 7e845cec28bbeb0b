package importer

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/format/il"
)

// A mark says what is special about an offset in IL.
type mark uint8

const (
	startsInstruction mark = 1 << iota
	startsBlock
	startsLoop
	isEntered // control gets here in at least one way
	isJoin    // and in another
)

// A scan is what one pass over a body's instructions finds.
type scan struct {
	marks       []mark
	clauses     clauseMap
	changedArgs uint64 // a bit for each argument that is written, or has its address taken
	hasRethrow  bool
}

func (t *translator) scanBody() {
	code := t.body.Code
	if len(code) == 0 {
		invalid("the body is empty")
	}
	if err := t.body.CheckClauses(); err != nil {
		invalid(err.Error())
	}
	t.marks, t.clauses = make([]mark, len(code)+1), mapClauses(t.body.Clauses)
	t.markEntry(0, -1)
	for _, clause := range t.body.Clauses {
		t.marks[clause.Try.Start] |= startsBlock
		t.marks[clause.Try.End] |= startsBlock
		t.marks[clause.Handler.End] |= startsBlock
		t.markEntry(clause.Handler.Start, -1)
		if clause.Kind == il.ClauseFilter {
			t.markEntry(clause.FilterStart, -1)
		}
	}
	for offset := 0; offset < len(code); {
		in := t.decode(offset)
		t.marks[offset] |= startsInstruction
		t.scanInstruction(in)
		offset = in.Next
	}
	for _, m := range t.marks[:len(code)] {
		if m&startsBlock != 0 && m&startsInstruction == 0 {
			invalid("control enters the middle of an instruction")
		}
	}
}

func (t *translator) scanInstruction(in il.Instruction) {
	switch {
	case in.Op.Operand().IsBranch():
		t.markEntry(in.Target(), in.Offset)
	case in.Op == il.Switch:
		for i := range in.SwitchLen() {
			t.markEntry(in.SwitchTarget(i), in.Offset)
		}
	case in.Op == il.Starg || in.Op == il.Ldarga:
		t.changedArgs |= 1 << min(in.Int(), 63)
	case in.Op == il.Rethrow:
		t.hasRethrow = true
	}
	flow := in.Op.Flow()
	if flow.EndsBlock() {
		t.marks[in.Next] |= startsBlock
	}
	if flow.FallsThrough() {
		t.countEntry(in.Next)
	}
}

func (t *translator) markEntry(target, from int) {
	t.marks[target] |= startsBlock
	if target <= from {
		t.marks[target] |= startsLoop
	}
	t.countEntry(target)
}

func (t *translator) countEntry(offset int) {
	if t.marks[offset]&isEntered != 0 {
		t.marks[offset] |= isJoin
	}
	t.marks[offset] |= isEntered
}

// flow is the state of the walk over a body's blocks.
type flow struct {
	blocks   map[blockKey]*block
	pending  []*block
	handlers map[blockKey]*handler // by the index of the clause
	finallies
	lessons
	mustRetry bool
}

// lessons are what an abandoned translation leaves for the next.
type lessons struct {
	widened         map[stackSlot]ir.Type
	sharesFinallies bool
}

type blockKey struct {
	offset int
	copy   *finallyCopy
}

// A block is a block of IL, in one copy of the finally blocks around it.
type block struct {
	blockKey
	ir    *ir.Block
	stack []item
}

// A stackSlot is an entry of the stack at the start of a block.
type stackSlot struct{ offset, index int }

// reach returns the block at an offset. The first time, it takes its stack from the current one.
func (t *translator) reach(offset int) *block {
	if offset >= len(t.body.Code) {
		invalid("control falls off the end")
	}
	key := blockKey{offset, t.copy.around(offset)}
	if b := t.blocks[key]; b != nil {
		return b
	}
	if t.blocks == nil {
		t.blocks = map[blockKey]*block{}
	}
	b := &block{blockKey: key, ir: t.f.NewBlock(nil), stack: slices.Clone(t.stack)}
	t.blocks[key] = b
	t.pending = append(t.pending, b)
	b.ir.Order, b.ir.Cold = int32(offset), t.site != nil && t.site.call.Block.Cold || t.isExceptional(key)
	if t.marks[offset]&isJoin != 0 {
		t.addPhis(b)
	}
	b.ir.Handler = t.handlerAt(offset, 0, key.copy)
	return b
}

func (t *translator) addPhis(b *block) {
	for i, it := range b.stack {
		b.stack[i] = item{shape: it.shape}
		if it.shape != nil && it.shape.inMemory {
			b.stack[i].parts[0] = t.temp(it.shape).base
			continue
		}
		for j, v := range it.values() {
			b.stack[i].parts[j] = b.ir.Append(t.f.NewValue(ir.OpPhi, max(v.Type, t.widened[stackSlot{b.offset, i}])))
		}
	}
}

// link adds an edge from the current block, which carries the stack along.
func (t *translator) link(offset int) {
	b := t.reach(offset)
	if len(b.stack) != len(t.stack) {
		invalid("the stack differs where paths meet")
	}
	if t.marks[offset]&isJoin != 0 {
		for i, it := range t.stack {
			t.carry(it, b.stack[i], stackSlot{offset, i})
		}
	} else if len(b.ir.Preds) > 0 && len(t.stack) > 0 {
		invalid("the stack is not empty at a loop")
	}
	t.block.AddEdge(b.ir)
}

func (t *translator) carry(it, into item, slot stackSlot) {
	switch {
	case into.shape != nil && into.shape.inMemory:
		t.store(into.shape, place{base: into.parts[0]}, it)
	case into.shape != nil:
		it = t.coerce(it, into.shape, true)
		for i, phi := range into.values() {
			phi.Args = append(phi.Args, it.parts[i])
		}
	default:
		phi := into.parts[0]
		v := it.value()
		if v.Type.Size() > phi.Type.Size() && v.Type.IsFloat() == phi.Type.IsFloat() {
			t.mustRetry = true
			if t.widened == nil {
				t.widened = map[stackSlot]ir.Type{}
			}
			t.widened[slot] = v.Type
		}
		phi.Args = append(phi.Args, t.convert(v, phi.Type, false))
	}
}

func (t *translator) goTo(offset int) {
	t.link(offset)
	t.end(ir.OpJump)
}

func (t *translator) branch(condition *ir.Value, target int) {
	switch {
	case condition.IsConst(0) || target == t.next:
		t.goTo(t.next)
	case condition.Op == ir.OpConst:
		t.goTo(target)
	default:
		t.link(target)
		t.link(t.next)
		t.endWithBranch(condition)
	}
}

// jump translates br. Compilers enter a loop by a jump to its test at the bottom. Importing a short test here too leaves
// a loop whose first block always runs, so that work can be moved out of it.
func (t *translator) jump(in il.Instruction) {
	if t.Optimize && len(t.stack) == 0 && t.isLoopTest(in.Target(), in.Next) && t.inSameRegion(in.Offset, in.Target()) {
		t.next = in.Target()
	} else {
		t.goTo(in.Target())
	}
}

func (t *translator) isLoopTest(start, top int) bool {
	const longest = 40
	if start <= top || t.marks[start]&startsLoop != 0 {
		return false
	}
	for in := t.decode(start); in.Op != il.Nop && in.Next-start <= longest; in = t.peek(in.Next) {
		if in.Op.Flow().EndsBlock() {
			return in.Op.Flow() == il.FlowConditional && in.Op != il.Switch && in.Target() == top
		}
	}
	return false
}

func (t *translator) switchOn(in il.Instruction) {
	index := t.popInteger()
	if index.Type != ir.I32 {
		inRange := t.compare(ir.LtU, index, t.word(in.SwitchLen()))
		index = t.op(ir.OpSelect, ir.I32, inRange, t.narrow(index), t.int32(-1))
	}
	if index.Op == ir.OpConst {
		if index.Uint() < uint64(in.SwitchLen()) {
			t.next = in.SwitchTarget(int(index.Int))
		}
		t.goTo(t.next)
		return
	}
	succs := map[int]int32{t.next: 0}
	t.link(t.next)
	for i := range in.SwitchLen() {
		target := in.SwitchTarget(i)
		if _, ok := succs[target]; !ok {
			succs[target] = int32(len(succs))
			t.link(target)
		}
		t.block.Cases = append(t.block.Cases, succs[target])
	}
	t.end(ir.OpSwitch, index)
}

func (t *translator) throw(h abi.Helper, args ...*ir.Value) {
	t.helper(h, ir.Void, args...)
	t.neverReturn()
}
