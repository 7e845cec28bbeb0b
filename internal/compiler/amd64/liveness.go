package amd64

import (
	"math/bits"
	"slices"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// A position is a moment in the laid-out code. An instruction reads its operands at an even one, and writes its result
// at the next. Values that arrive together share a position: a block's phis, and a call's results.
type position int32

// A span is the positions from start up to end, and a link in an ascending list.
type span struct {
	start, end position
	next       int32 // 0 ends the list
}

// An interval is where a value is live, or several values that share a place because phis join them.
type interval struct {
	value  *ir.Value // the first of them
	first  int32     // its list of spans
	merged bool
	// parent is 1 plus the index of the interval that took this one in, or 0.
	parent int32
	// weight is what it costs to keep the value in memory.
	weight float32
	// It would save a move to be in the register hint, or where the value like is.
	hint reg
	like *ir.Value

	reg  reg
	slot int32 // its distance from the frame pointer, or 0
	// needsSlot says that it is spilled, or saved around calls.
	needsSlot bool
	// storedAtBirth says that its slot is written once, and not before each call.
	storedAtBirth bool
}

type callSite struct {
	position position
	// weightBefore adds up the weights of the earlier calls.
	weightBefore float64
	// live lists the intervals that are in registers that the call may change.
	live []int32
}

// A bitSet holds the live values that cross blocks, or the positions at which a register is taken.
type bitSet []uint64

func (s bitSet) add(i int32)    { s[i>>6] |= 1 << (i & 63) }
func (s bitSet) remove(i int32) { s[i>>6] &^= 1 << (i & 63) }

func (c *Compiler) weightOf(b *ir.Block) float32 {
	const least, most = 1e-4, 1e9
	if !c.Optimize {
		return 1
	}
	return float32(min(max(b.Weight, least), most))
}

func (c *Compiler) intervalOf(v *ir.Value) *interval {
	info := c.info(v)
	for c.intervals[info.interval-1].parent != 0 {
		info.interval = c.intervals[info.interval-1].parent
	}
	return &c.intervals[info.interval-1]
}

// number gives out positions and intervals.
func (c *Compiler) number() {
	c.intervals, c.spans, c.calls, c.globals = c.intervals[:0], append(c.spans[:0], span{}), c.calls[:0], c.globals[:0]
	next, callWeight := position(0), float64(0)
	for _, b := range c.layout {
		block := &c.blocks[b.ID]
		block.start, block.weight = next, c.weightOf(b)
		for _, v := range b.Values {
			if !c.isEmitted(v) {
				continue
			}
			if v.Op > ir.OpResult {
				next += 2
			}
			info := c.info(v)
			if info.position = next; v.Type != ir.Void {
				c.intervals = append(c.intervals, interval{value: v, weight: block.weight, hint: noReg, reg: noReg})
				info.interval = int32(len(c.intervals))
			}
			if isCall(v) {
				c.calls = append(c.calls, callSite{position: next, weightBefore: callWeight})
				callWeight += float64(block.weight)
			}
			for _, operand := range info.operands {
				if used := c.info(operand); operand.Block != nil && used.global == 0 && (operand.Block != b || v.Op == ir.OpPhi) {
					c.globals = append(c.globals, operand)
					used.global = int32(len(c.globals))
				}
			}
		}
		next += 2
		block.end = next
	}
	c.calls, c.positions = append(c.calls, callSite{position: next, weightBefore: callWeight}), next
}

func (c *Compiler) liveIn(b *ir.Block) bitSet {
	words := (len(c.globals) + 63) / 64
	return c.liveSets[int(c.blocks[b.ID].index)*words:][:words]
}

// liveOut fills a set with what is live at the end of a block.
func (c *Compiler) liveOut(b *ir.Block, live bitSet) {
	clear(live)
	for _, succ := range b.Succs {
		for i, word := range c.liveIn(succ) {
			live[i] |= word
		}
		for _, phi := range succ.Arrivals() {
			if c.isEmitted(phi) {
				if global := c.info(phi.Args[succ.PredIndex(b)]).global; global != 0 {
					live.add(global - 1)
				}
			}
		}
	}
}

func (c *Compiler) solveLiveness(live bitSet) {
	for changed := len(live) > 0; changed; {
		changed = false
		for _, b := range slices.Backward(c.layout) {
			c.liveOut(b, live)
			for _, v := range slices.Backward(b.Values) {
				info := c.info(v)
				if info.global != 0 {
					live.remove(info.global - 1)
				}
				if info.uses == 0 || v.Op == ir.OpPhi {
					continue
				}
				for _, operand := range info.operands {
					if global := c.info(operand).global; global != 0 {
						live.add(global - 1)
					}
				}
			}
			if in := c.liveIn(b); !slices.Equal(in, live) {
				copy(in, live)
				changed = true
			}
		}
	}
}

// buildIntervals walks the code backwards, so that each list of spans grows at its front.
func (c *Compiler) buildIntervals() {
	c.number()
	words := (len(c.globals) + 63) / 64
	c.liveSets = cleared(c.liveSets, (len(c.layout)+1)*words)
	for i, b := range c.layout {
		c.blocks[b.ID].index = int32(i)
	}
	live := c.liveSets[len(c.layout)*words:]
	c.solveLiveness(live)
	for _, b := range slices.Backward(c.layout) {
		block := &c.blocks[b.ID]
		if words > 0 {
			c.liveOut(b, live)
		}
		for i, word := range live {
			for ; word != 0; word &= word - 1 {
				c.cover(c.intervalOf(c.globals[i*64+bits.TrailingZeros64(word)]), block.start, block.end)
			}
		}
		for _, v := range slices.Backward(b.Values) {
			if c.isEmitted(v) {
				c.coverValue(v, block)
			}
		}
	}
}

func (c *Compiler) coverValue(v *ir.Value, block *blockInfo) {
	info := c.info(v)
	if info.interval != 0 {
		born, iv := info.position+1, c.intervalOf(v)
		if iv.first != 0 && c.spans[iv.first].start <= born {
			c.spans[iv.first].start = born
		} else {
			c.cover(iv, born, born+1)
		}
	}
	if v.Op == ir.OpPhi {
		return
	}
	for _, operand := range info.operands {
		if operand.Block != nil {
			iv := c.intervalOf(operand)
			c.cover(iv, block.start, info.position+1)
			iv.weight += block.weight
		}
	}
}

// cover adds a span that starts no later than any other of the interval.
func (c *Compiler) cover(iv *interval, start, end position) {
	if first := &c.spans[iv.first]; iv.first != 0 && first.start <= end {
		first.start, first.end = start, max(first.end, end)
		return
	}
	c.spans = append(c.spans, span{start, end, iv.first})
	iv.first = int32(len(c.spans) - 1)
}
