package amd64

import (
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
	merged int32     // how many others it has taken in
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

// A bitSet holds the positions at which a register is taken.
type bitSet []uint64

// A global is a value that is used outside its block, or by a phi.
type global struct {
	value *ir.Value
	uses  int32 // its list of demands
}

// A demand says that a value is needed at the start of a block or at its end, and is a link in a list that 0 ends.
type demand struct {
	block   *ir.Block
	isAtEnd bool
	next    int32
}

// A survivor is a value that is live at the end of a block, and a link in that block's list.
type survivor struct {
	global, next int32
}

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
	c.intervals = c.intervals[:0]
	c.spans = append(c.spans[:0], span{})
	c.calls = c.calls[:0]
	c.globals = c.globals[:0]
	c.demands = append(c.demands[:0], demand{})
	c.survivors = append(c.survivors[:0], survivor{})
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
			info.position = next
			if v.Type != ir.Void {
				c.intervals = append(c.intervals, interval{value: v, weight: block.weight, hint: noReg, reg: noReg})
				info.interval = int32(len(c.intervals))
			}
			if isCall(v) {
				c.calls = append(c.calls, callSite{position: next, weightBefore: callWeight})
				callWeight += float64(block.weight)
			}
			for i, operand := range info.operands {
				switch {
				case operand.Block == nil:
				case v.Op == ir.OpPhi:
					c.noteDemand(operand, demand{block: b.Preds[i], isAtEnd: true})
				case operand.Block != b:
					c.noteDemand(operand, demand{block: b})
				}
			}
		}
		next += 2
		block.end = next
	}
	c.calls = append(c.calls, callSite{position: next, weightBefore: callWeight})
	c.positions = next
}

func (c *Compiler) noteDemand(v *ir.Value, d demand) {
	info := c.info(v)
	if info.global == 0 {
		c.globals = append(c.globals, global{value: v})
		info.global = int32(len(c.globals))
	}
	g := &c.globals[info.global-1]
	d.next, g.uses = g.uses, int32(len(c.demands))
	c.demands = append(c.demands, d)
}

// findSurvivors walks back from each use of a value to its block, so the work is that of the live ranges and no more.
func (c *Compiler) findSurvivors(g global) {
	v := g.value
	number := c.info(g.value).global
	work := c.unvisited[:0]
	liveAtEnd := func(b *ir.Block) {
		block := &c.blocks[b.ID]
		if c.survivors[block.survivors].global == number {
			return
		}
		c.survivors = append(c.survivors, survivor{number, block.survivors})
		block.survivors = int32(len(c.survivors) - 1)
		if b != v.Block {
			work = append(work, b)
		}
	}
	for use := g.uses; use != 0; use = c.demands[use].next {
		if d := c.demands[use]; d.isAtEnd {
			liveAtEnd(d.block)
		} else {
			work = append(work, d.block)
		}
	}
	for len(work) > 0 {
		b := work[len(work)-1]
		work = work[:len(work)-1]
		for _, pred := range b.Preds {
			liveAtEnd(pred)
		}
	}
	c.unvisited = work
}

// buildIntervals walks the code backwards, so that each list of spans grows at its front.
func (c *Compiler) buildIntervals() {
	c.number()
	for _, g := range c.globals {
		c.findSurvivors(g)
	}
	for _, b := range slices.Backward(c.layout) {
		block := &c.blocks[b.ID]
		for s := block.survivors; s != 0; s = c.survivors[s].next {
			c.cover(c.intervalOf(c.globals[c.survivors[s].global-1].value), block.start, block.end)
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
		born := info.position + 1
		iv := c.intervalOf(v)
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
		first.start = start
		first.end = max(first.end, end)
		return
	}
	c.spans = append(c.spans, span{start, end, iv.first})
	iv.first = int32(len(c.spans) - 1)
}
