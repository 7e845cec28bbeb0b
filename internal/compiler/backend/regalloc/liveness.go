package regalloc

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// liveness numbers the instructions, and finds the values that are live at the end of each block.
type liveness struct {
	layout       []*ir.Block
	instructions []instruction
	values       []valueInfo // by ValueID
	blocks       []blockInfo // by BlockID
	next         position

	globals   []global
	demands   []demand
	liveOut   []liveValue
	unvisited []*ir.Block
}

type instruction struct {
	value    *ir.Value
	operands []*ir.Value
}

type valueInfo struct {
	position position
	global   int32 // 1 plus its index in globals, or 0 if it stays in its block
	interval int32 // 1 plus its index in Allocator.intervals, or 0
}

type blockInfo struct {
	start, end position
	weight     float32
	first      int32 // the index of its first instruction
	liveOut    int32 // its list of the values that are live at its end
}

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

// A liveValue is a link in a block's list, which 0 ends.
type liveValue struct {
	global, next int32
}

func (l *liveness) reset(f *ir.Func) {
	l.layout, l.instructions = l.layout[:0], l.instructions[:0]
	l.values = cleared(l.values, f.Arena().NumValues())
	l.blocks = cleared(l.blocks, f.Arena().NumBlocks())
	l.next = 0
	l.globals = l.globals[:0]
	l.demands = append(l.demands[:0], demand{})
	l.liveOut = append(l.liveOut[:0], liveValue{})
}

func (l *liveness) weightOf(b *ir.Block) float32 { return l.blocks[b.ID].weight }

func (l *liveness) addBlock(b *ir.Block, weight float32) {
	l.endBlock()
	l.layout = append(l.layout, b)
	l.blocks[b.ID] = blockInfo{start: l.next, weight: weight, first: int32(len(l.instructions))}
}

func (l *liveness) endBlock() {
	if len(l.layout) > 0 {
		l.next += 2
		l.blocks[l.layout[len(l.layout)-1].ID].end = l.next
	}
}

func (l *liveness) add(v *ir.Value, operands []*ir.Value) position {
	if v.Op > ir.OpResult {
		l.next += 2
	}
	l.values[v.ID].position = l.next
	l.instructions = append(l.instructions, instruction{v, operands})
	for i, operand := range operands {
		switch {
		case operand.Block == nil:
		case v.Op == ir.OpPhi:
			l.noteDemand(operand, demand{block: v.Block.Preds[i], isAtEnd: true})
		case operand.Block != v.Block:
			l.noteDemand(operand, demand{block: v.Block})
		}
	}
	return l.next
}

func (l *liveness) noteDemand(v *ir.Value, d demand) {
	info := &l.values[v.ID]
	if info.global == 0 {
		l.globals = append(l.globals, global{value: v})
		info.global = int32(len(l.globals))
	}
	g := &l.globals[info.global-1]
	d.next, g.uses = g.uses, int32(len(l.demands))
	l.demands = append(l.demands, d)
}

// finish comes after the last instruction.
func (l *liveness) finish() {
	l.endBlock()
	for _, g := range l.globals {
		l.markLiveOut(g)
	}
}

// markLiveOut walks back from each use of a value to its block, so the work is that of the live ranges and no more.
func (l *liveness) markLiveOut(g global) {
	number := l.values[g.value.ID].global
	work := l.unvisited[:0]
	liveAtEnd := func(b *ir.Block) {
		block := &l.blocks[b.ID]
		if l.liveOut[block.liveOut].global == number {
			return
		}
		l.liveOut = append(l.liveOut, liveValue{number, block.liveOut})
		block.liveOut = int32(len(l.liveOut) - 1)
		if b != g.value.Block {
			work = append(work, b)
		}
	}
	for use := g.uses; use != 0; use = l.demands[use].next {
		if d := l.demands[use]; d.isAtEnd {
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
	l.unvisited = work
}

// buildIntervals walks the code backwards, so that each list of spans grows at its front.
func (a *Allocator[R]) buildIntervals() {
	l := &a.live
	rest := l.instructions
	for _, b := range slices.Backward(l.layout) {
		block := &l.blocks[b.ID]
		for out := block.liveOut; out != 0; out = l.liveOut[out].next {
			iv := a.IntervalOf(l.globals[l.liveOut[out].global-1].value)
			iv.first = a.spans.cover(iv.first, block.start, block.end)
		}
		for _, in := range slices.Backward(rest[block.first:]) {
			a.coverInstruction(in, block)
		}
		rest = rest[:block.first]
	}
}

func (a *Allocator[R]) coverInstruction(in instruction, block *blockInfo) {
	info := a.live.values[in.value.ID]
	written := info.position + 1
	if info.interval != 0 {
		iv := a.IntervalOf(in.value)
		if iv.first != 0 && a.spans[iv.first].start <= written {
			a.spans[iv.first].start = written
		} else {
			iv.first = a.spans.cover(iv.first, written, written+1)
		}
	}
	if in.value.Op == ir.OpPhi {
		return
	}
	for _, operand := range in.operands {
		if operand.Block != nil {
			iv := a.IntervalOf(operand)
			iv.first = a.spans.cover(iv.first, block.start, written)
			iv.weight += block.weight
		}
	}
}
