package importer

import (
	"github.com/vitro/vitro/internal/compiler/importer/irgen"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/format/il"
)

// flow walks a body's blocks, and links them. It carries the stack from one to the next.
type flow struct {
	im       *Importer
	unit     *unit
	plan     *plan
	b        *irgen.Builder
	mem      *irgen.Memory
	il       *reader
	stack    *stack
	handlers *handlers
	profiler *profiler

	// blocks has those outside the copies of finally blocks, by offset, and copied the others.
	blocks  []*block
	copied  map[blockKey]*block
	pending []*block // reached, and not yet translated
}

type blockKey struct {
	offset int
	copy   *finallyCopy
}

// A block is a block of IL, in one copy of the finally blocks around it.
type block struct {
	blockKey
	ir    *ir.Block
	stack []irgen.Item
}

// A stackSlot is an entry of the stack at the start of a block.
type stackSlot struct{ offset, index int }

// beginNext makes the block that was reached last the current one. It returns nil if all have been translated.
func (f *flow) beginNext() *block {
	if len(f.pending) == 0 {
		return nil
	}
	b := f.pending[len(f.pending)-1]
	f.pending = f.pending[:len(f.pending)-1]
	f.b.Block, f.b.IsCold = b.ir, b.ir.Cold
	f.b.Pos.Offset = int32(b.offset)
	f.il.next = b.offset
	f.handlers.copy = b.copy
	f.stack.replace(b.stack)
	return b
}

// reach returns the block at an offset. The first time, it takes its stack from the current one.
func (f *flow) reach(offset int) *block {
	if offset >= len(f.il.body.Code) {
		irgen.Invalid("control falls off the end")
	}
	key := blockKey{offset, f.handlers.copy.around(offset)}
	b := f.blockAt(key)
	if b.ir != nil {
		return b
	}
	*b = block{blockKey: key, ir: f.b.F.NewBlock(nil), stack: f.im.scratch.items.take(f.stack.depth())}
	copy(b.stack, f.stack.items)
	f.pending = append(f.pending, b)
	b.ir.Order = int32(offset)
	b.ir.Cold = f.unit.isInlined() && f.unit.call.Block.Cold || f.handlers.isExceptional(key)
	if f.il.has(offset, isJoin) {
		f.addPhis(b)
	}
	b.ir.Handler = f.handlers.handlerAt(offset, 0, key.copy)
	return b
}

// blockAt returns the zero value for a block that has not been reached.
func (f *flow) blockAt(key blockKey) *block {
	if key.copy != nil {
		if f.copied == nil {
			f.copied = map[blockKey]*block{}
		}
		if f.copied[key] == nil {
			f.copied[key] = new(block)
		}
		return f.copied[key]
	}
	if f.blocks == nil {
		f.blocks = f.im.scratch.byOffset.take(len(f.il.body.Code))
	}
	if f.blocks[key.offset] == nil {
		f.blocks[key.offset] = &f.im.scratch.blocks.take(1)[0]
	}
	return f.blocks[key.offset]
}

func (f *flow) addPhis(b *block) {
	for i, it := range b.stack {
		b.stack[i] = irgen.Item{Shape: it.Shape}
		if it.Shape != nil && it.Shape.InMemory {
			b.stack[i].Parts[0] = f.mem.Temp(it.Shape).Base
			continue
		}
		for j, v := range it.Values() {
			widest := max(v.Type, f.plan.widened[stackSlot{b.offset, i}])
			b.stack[i].Parts[j] = b.ir.Append(f.b.F.NewValue(ir.OpPhi, widest))
		}
	}
}

// link adds an edge from the current block, which carries the stack along.
func (f *flow) link(offset int) {
	b := f.reach(offset)
	if len(b.stack) != f.stack.depth() {
		irgen.Invalid("the stack differs where paths meet")
	}
	if f.il.has(offset, isJoin) {
		for i, it := range f.stack.items {
			f.carry(it, b.stack[i], stackSlot{offset, i})
		}
	} else if len(b.ir.Preds) > 0 && f.stack.depth() > 0 {
		irgen.Invalid("the stack is not empty at a loop")
	}
	f.b.Block.AddEdge(b.ir)
}

// carry gives an item to the phis, or the temporary, that stand for its stack slot in a later block.
func (f *flow) carry(it, into irgen.Item, slot stackSlot) {
	switch {
	case into.Shape != nil && into.Shape.InMemory:
		f.mem.Store(into.Shape, irgen.Place{Base: into.Parts[0]}, it)
	case into.Shape != nil:
		it = f.mem.Coerce(it, into.Shape, true)
		for i, phi := range into.Values() {
			phi.Args = append(phi.Args, it.Parts[i])
		}
	default:
		phi := into.Parts[0]
		v := it.Value()
		if v.Type.Size() > phi.Type.Size() && v.Type.IsFloat() == phi.Type.IsFloat() {
			f.plan.isRevised = true
			if f.plan.widened == nil {
				f.plan.widened = map[stackSlot]ir.Type{}
			}
			f.plan.widened[slot] = v.Type
		}
		phi.Args = append(phi.Args, f.b.Convert(v, phi.Type, false))
	}
}

func (f *flow) goTo(offset int) {
	f.link(offset)
	f.b.End(ir.OpJump)
}

func (f *flow) branch(condition *ir.Value, target int) {
	switch {
	case condition.IsConst(0) || target == f.il.next:
		f.goTo(f.il.next)
	case condition.Op == ir.OpConst:
		f.goTo(target)
	default:
		f.link(target)
		f.link(f.il.next)
		f.profiler.endWithBranch(condition)
	}
}

// jump translates br. Compilers enter a loop by a jump to its test at the bottom. Importing a short test here too leaves
// a loop whose first block always runs, so that work can be moved out of it.
func (f *flow) jump(in il.Instruction) {
	if f.im.options.Optimize && f.stack.depth() == 0 && f.il.isLoopTest(in.Target(), in.Next) && f.il.inSameRegion(in.Offset, in.Target()) {
		f.il.next = in.Target()
	} else {
		f.goTo(in.Target())
	}
}
