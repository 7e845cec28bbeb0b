package regalloc

import (
	"math"

	"github.com/vitro/vitro/internal/compiler/backend/mir"
)

// costs knows how often values are used, and how often they live through instructions that change registers. Only optimized code
// has it. Its unit is one instruction that runs once for each call of the function.
type costs struct {
	f    *mir.Func
	live *liveness

	uses []timeline // by value
	// calls has the instructions that call, and clobbers the others that change fixed registers, all of which are in clobbered.
	calls, clobbers timeline
	clobbered       mir.RegSet
	crossings       []crossing // by value
	loops           []loopCost // by the index of the header

	useCounts []int32
	events    []event // backs uses
}

// A crossing is how often a value lives through calls and through clobbers.
type crossing struct {
	calls, clobbers float32
	isKnown         bool
}

// A loopCost describes the usual paths through a loop, which the layout keeps together.
type loopCost struct {
	span
	pressure [mir.ClassCount]int32
}

var everywhere = span{0, math.MaxInt32}

func (c *costs) find(f *mir.Func, live *liveness) {
	c.f, c.live = f, live
	c.calls, c.clobbers = c.calls[:0], c.clobbers[:0]
	c.clobbered = 0
	c.crossings = mir.Cleared(c.crossings, len(f.Values))
	c.loops = mir.Cleared(c.loops, len(f.Blocks))
	c.makeRoomForUses()
	for _, b := range f.Blocks {
		for index, in := range b.Instrs {
			c.noteInstr(in, live.positionOf(b, index), b.Weight)
		}
		// Whatever is live at the end for the sake of a phi is used there.
		for _, succ := range b.Succs {
			c.notePhis(b, succ)
		}
		c.noteLoops(b)
	}
}

func (c *costs) makeRoomForUses() {
	c.useCounts = mir.Cleared(c.useCounts, len(c.f.Values))
	total := 0
	for _, b := range c.f.Blocks {
		for _, phi := range b.Phis {
			total += len(phi.Args)
			for _, arg := range phi.Args {
				c.useCounts[arg]++
			}
		}
		for _, in := range b.Instrs {
			for _, o := range in.Operands {
				if o.Role == mir.Reads {
					c.useCounts[o.Value]++
					total++
				}
			}
		}
	}
	c.events = mir.Cleared(c.events, total)
	c.uses = mir.Cleared(c.uses, len(c.f.Values))
	room := c.events
	for v, count := range c.useCounts {
		c.uses[v], room = room[:0:count], room[count:]
	}
}

func (c *costs) noteInstr(in *mir.Instr, at position, weight float32) {
	for _, o := range in.Operands {
		if o.Role == mir.Reads {
			c.uses[o.Value] = c.uses[o.Value].with(at, weight)
		}
	}
	switch {
	case in.Traits.Has(mir.Calls):
		c.calls = c.calls.with(at, weight)
	case in.Clobbers != 0:
		c.clobbers = c.clobbers.with(at, weight)
		c.clobbered |= in.Clobbers
	}
}

func (c *costs) notePhis(b, succ *mir.Block) {
	if len(succ.Phis) == 0 {
		return
	}
	index := predIndex(succ, b)
	for _, phi := range succ.Phis {
		arg := phi.Args[index]
		c.uses[arg] = c.uses[arg].with(c.live.spanOf(b).end-1, succ.Preds[index].Weight)
	}
}

func predIndex(b, pred *mir.Block) int {
	index := 0
	for b.Preds[index].From != pred {
		index++
	}
	return index
}

// noteLoops adds a block to its loops. One that few turns run does not count for their pressure: it can spill for itself.
func (c *costs) noteLoops(b *mir.Block) {
	const commonShare = 0.2
	block := &c.live.blocks[b.Index]
	for loop := b.Loop; loop != nil && loop.Header.IsRare == b.IsRare; loop = loop.Outer {
		cost := &c.loops[loop.Header.Index]
		if cost.end == 0 {
			cost.start = block.start
		}
		cost.end = block.end
		if b.Weight >= commonShare*loop.Header.Weight {
			for class, pressure := range block.pressure {
				cost.pressure[class] = max(cost.pressure[class], pressure)
			}
		}
	}
}

func (c *costs) crossingOf(v mir.Value) crossing {
	known := &c.crossings[v]
	if !known.isKnown {
		*known = c.crossingIn(v, everywhere)
	}
	return *known
}

func (c *costs) crossingIn(v mir.Value, within span) crossing {
	life := c.live.lifeOf(v)
	return crossing{c.calls.weightCrossed(life, within), c.clobbers.weightCrossed(life, within), true}
}

// spillCost is that of storing a value before the calls that it lives through, and loading it after them.
func (c *costs) spillCost(v mir.Value) float32 {
	if c.f.IsConstant(v) {
		return 0
	}
	calls := c.crossingOf(v).calls
	uses := c.uses[v]
	return min(calls, c.f.Values[v].Block.Weight) + min(calls, float32(uses.totalBefore(len(uses))))
}

// urgency says how much it is worth, for each position from here on, to keep a value in its register: how often it would be loaded
// again, over the distance to its next use. That use may be in the next turn of a loop.
func (c *costs) urgency(v mir.Value, b *mir.Block, at position) float32 {
	const nearest = 8
	uses := c.uses[v]
	if next, ok := uses.firstIn(span{at, c.live.spanOf(b).end}); ok {
		return b.Weight / float32(next-at+nearest)
	}
	for loop := b.Loop; loop != nil; loop = loop.Outer {
		whole := c.loops[loop.Header.Index].span
		reach := span{at, whole.end}
		next, isAhead := uses.firstIn(reach)
		if c.live.isLiveInto(v, loop.Header) {
			reach = whole
		}
		if weight := uses.weightIn(reach); weight > 0 {
			if !isAhead {
				next, _ = uses.firstIn(whole)
				next += max(whole.end, at) - whole.start
			}
			return min(weight, b.Weight) / float32(next-at+nearest)
		}
	}
	ahead := span{at, everywhere.end}
	next, _ := uses.firstIn(ahead)
	return min(uses.weightIn(ahead), b.Weight) / float32(max(next, at)-at+nearest)
}
