package importer

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/importer/irgen"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/format/il"
)

// Optimized code takes over a frame of quick code at a hot loop. The loops that come later have no profile yet, so at each of those it
// hands the frame on to quick code again. That counts, finds the loop hot in its turn, and has code made that knows it.

// A resumption is the state of a translator whose code takes over a frame.
type resumption struct {
	// entry is the unfinished first block of quick code.
	entry *ir.Block
	// newLoops lists the offsets at which optimized code hands the frame on.
	newLoops []int
}

// resume branches to the loop at which a frame is taken over. Optimized code keeps the path from the method's start for now, so that
// the optimizer sees which addresses escaped on it. Quick code goes to the loop last, and so lays out its probes as it usually does.
func (t *translator) resume() {
	start := t.b.NewBlock(nil)
	if t.im.options.Optimize {
		resumed := t.b.Op(ir.OpResumed, ir.I32)
		t.flow.link(t.im.options.ResumeAt)
		t.b.Block.AddEdge(start)
		t.b.End(ir.OpIf, resumed).SetChance(1)
		t.resumption.newLoops = t.findNewLoops()
	} else {
		t.resumption.entry = t.b.Block
	}
	t.b.Block = start
}

func (t *translator) finishResuming() {
	if t.resumption.entry == nil || t.plan.isRevised {
		return
	}
	t.b.Block = t.resumption.entry
	t.handlers.copy = nil
	t.stack.replace(nil)
	t.flow.goTo(t.im.options.ResumeAt)
}

// findNewLoops returns the loops in which the profile has seen no branch. It returns none if the method has more in its frame
// than variables.
func (t *translator) findNewLoops() (starts []int) {
	if !t.im.options.LeavesNewLoops || t.profiler.profile == nil {
		return nil
	}
	lastSeen := -1
	isSeen := map[int]bool{}
	for offset := 0; offset < len(t.il.body.Code); {
		in := t.il.decode(offset)
		if in.Op == il.Localloc || in.Op == il.Unbox || in.Op == il.Jmp {
			return nil
		}
		if _, total := t.profiler.profile.Branch(offset); total > 0 || offset == t.im.options.ResumeAt {
			lastSeen = offset
		}
		if in.Op.Operand().IsBranch() && in.Target() <= offset {
			starts = append(starts, in.Target())
			isSeen[in.Target()] = lastSeen >= in.Target()
		}
		offset = in.Next
	}
	return slices.DeleteFunc(starts, func(start int) bool { return isSeen[start] || t.il.enclosingHandler(start) >= 0 })
}

// leaveIfNew hands the frame on at the start of a new loop. The loop itself is kept for now, for the addresses that may escape in it.
func (t *translator) leaveIfNew(loop *block) {
	if t.stack.depth() > 0 || !slices.Contains(t.resumption.newLoops, loop.offset) {
		return
	}
	from := t.b.Block
	exit := t.b.NewBlock(from.Handler)
	rest := t.b.NewBlock(from.Handler)
	from.AddEdge(exit)
	from.AddEdge(rest)
	t.b.End(ir.OpIf, t.b.Op(ir.OpResumed, ir.I32)).SetChance(1)

	exit.Cold = true
	t.b.Block = exit
	held := t.writeBack(loop.offset)

	// The counter is shared with other threads, so it may take another try to run out.
	asking := t.b.NewBlock(from.Handler)
	asking.Cold = true
	t.b.JumpTo(asking)
	t.b.Block = asking
	counter := irgen.Place{Base: t.b.F.Symbol(ir.Ptr, ir.SymCounter, t.unit.method), Offset: ir.LoopCounterOffset, Flags: ir.Volatile}
	t.b.StoreScalar(ir.I32, counter, t.b.Int32(0))
	t.b.About(ir.OpCountLoop, ir.Void, ir.SymCounter, t.unit.method).Int = ^int64(loop.offset)
	for _, v := range held {
		t.b.Op(ir.OpKeepAlive, ir.Void, v)
	}
	t.b.JumpTo(asking)
	t.b.Block = rest
}

// writeBack stores the variables that are live at an offset. It returns the values that keep their objects alive.
func (t *translator) writeBack(offset int) (held []*ir.Value) {
	live := t.il.liveAt(offset, len(t.vars.args))
	for i, v := range slices.Concat(t.vars.args, t.vars.locals, []variable{t.vars.resultBuffer}) {
		switch {
		case v.shape == nil, i < len(t.vars.args)+len(t.vars.locals) && !live.has(i):
		case v.shape.InMemory:
			// An address that escapes keeps the variable in memory, and alive.
			held = append(held, t.b.Flagged(ir.OpBitcast, ir.Byref, 0, v.place.Base))
		default:
			it := t.vars.read(&v)
			t.mem.Store(v.shape, irgen.Place{Base: v.place.Base, Flags: ir.WritesBack}, it)
			held = append(held, it.Values()...)
		}
	}
	return slices.DeleteFunc(held, func(v *ir.Value) bool { return v.Type != ir.Ref && v.Type != ir.Byref })
}
