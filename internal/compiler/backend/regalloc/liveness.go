package regalloc

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/backend/mir"
)

// liveness numbers the instructions, and finds where each value is live. Its work is that of the live ranges and no more.
type liveness struct {
	f      *mir.Func
	blocks []blockLife // by index
	// global has for each value 1 plus its index in globals, or 0 if it stays in its block. Then local has its one span.
	global []int32
	local  []span
	// openEnd is where the span ends that the backward walk is in, for each value that is live there. It is 0 for the others.
	openEnd []position

	globals   []global
	demands   []demand
	liveOut   []liveValue
	unvisited []*mir.Block
	opened    []mir.Value
	// count is how many values of each class, other than constants, are live where the backward walk is.
	count [mir.ClassCount]int32
}

type blockLife struct {
	span
	liveOut int32 // its list of the values that are live at its end
	// pressure is the most registers of each class that it needs at once, if constants have none.
	pressure [mir.ClassCount]int32
}

// A global is a value that is used outside its block, or by a phi.
type global struct {
	value   mir.Value
	demands int32
	life    spans
}

// A demand says that a value is needed at the start of a block or at its end, and is a link in a list that 0 ends.
type demand struct {
	block   *mir.Block
	isAtEnd bool
	next    int32
}

// A liveValue is a link in a block's list, which 0 ends.
type liveValue struct {
	value mir.Value
	next  int32
}

func (l *liveness) find(f *mir.Func) {
	l.f = f
	l.blocks = mir.Cleared(l.blocks, len(f.Blocks))
	l.global = mir.Cleared(l.global, len(f.Values))
	l.local = mir.Cleared(l.local, len(f.Values))
	l.openEnd = mir.Cleared(l.openEnd, len(f.Values))
	l.globals = l.globals[:0]
	l.demands = append(l.demands[:0], demand{})
	l.liveOut = append(l.liveOut[:0], liveValue{})
	next := position(0)
	for i, b := range f.Blocks {
		l.blocks[i].span = span{next, next + position(2*len(b.Instrs)+2)}
		next = l.blocks[i].end
		l.noteDemands(b)
	}
	for i := range l.globals {
		l.markLiveOut(&l.globals[i])
	}
	for _, b := range slices.Backward(f.Blocks) {
		l.walkBack(b)
	}
	for i := range l.globals {
		slices.Reverse(l.globals[i].life)
	}
}

func (l *liveness) spanOf(b *mir.Block) span { return l.blocks[b.Index].span }

// positionOf returns where one of a block's instructions reads its operands.
func (l *liveness) positionOf(b *mir.Block, index int) position {
	return l.blocks[b.Index].start + position(2*index+2)
}

func (l *liveness) lifeOf(v mir.Value) spans {
	if number := l.global[v]; number != 0 {
		return l.globals[number-1].life
	}
	return l.local[v : v+1 : v+1]
}

// isLiveInto reports whether a value of another block is live at the start of this one.
func (l *liveness) isLiveInto(v mir.Value, b *mir.Block) bool {
	return l.global[v] != 0 && l.f.Values[v].Block != b && l.lifeOf(v).covers(l.blocks[b.Index].start)
}

// isUnused reports whether nothing reads a phi.
func (l *liveness) isUnused(phi mir.Value) bool {
	return l.global[phi] == 0 && l.local[phi].end == l.local[phi].start+1
}

// eachLiveOut calls a function with the values that are live at the end of a block.
func (l *liveness) eachLiveOut(b *mir.Block, found func(mir.Value)) {
	for link := l.blocks[b.Index].liveOut; link != 0; link = l.liveOut[link].next {
		found(l.liveOut[link].value)
	}
}

func (l *liveness) noteDemands(b *mir.Block) {
	for _, phi := range b.Phis {
		for i, arg := range phi.Args {
			if !l.f.IsConstant(arg) {
				l.noteDemand(arg, demand{block: b.Preds[i].From, isAtEnd: true})
			}
		}
	}
	if !b.ReadsOthers {
		return
	}
	for _, in := range b.Instrs {
		for _, o := range in.Operands {
			if o.Role == mir.Reads && l.f.Values[o.Value].Block != b {
				l.noteDemand(o.Value, demand{block: b})
			}
		}
	}
}

func (l *liveness) noteDemand(v mir.Value, d demand) {
	if l.global[v] == 0 {
		l.globals = slices.Grow(l.globals, 1)[:len(l.globals)+1]
		g := &l.globals[len(l.globals)-1]
		*g = global{value: v, life: g.life[:0]}
		l.global[v] = int32(len(l.globals))
	}
	g := &l.globals[l.global[v]-1]
	if last := l.demands[g.demands]; last.block == d.block && last.isAtEnd == d.isAtEnd {
		return
	}
	d.next, g.demands = g.demands, int32(len(l.demands))
	l.demands = append(l.demands, d)
}

// markLiveOut walks back from each use of a value to its block.
func (l *liveness) markLiveOut(g *global) {
	own := l.f.Values[g.value].Block
	work := l.unvisited[:0]
	liveAtEnd := func(b *mir.Block) {
		block := &l.blocks[b.Index]
		if l.liveOut[block.liveOut].value == g.value {
			return
		}
		l.liveOut = append(l.liveOut, liveValue{g.value, block.liveOut})
		block.liveOut = int32(len(l.liveOut) - 1)
		if b != own {
			work = append(work, b)
		}
	}
	for link := g.demands; link != 0; link = l.demands[link].next {
		if d := l.demands[link]; d.isAtEnd {
			liveAtEnd(d.block)
		} else {
			work = append(work, d.block)
		}
	}
	for len(work) > 0 {
		b := work[len(work)-1]
		work = work[:len(work)-1]
		for _, edge := range b.Preds {
			liveAtEnd(edge.From)
		}
	}
	l.unvisited = work
}

// walkBack adds the spans of a block, and marks the operands after which their values are dead.
func (l *liveness) walkBack(b *mir.Block) {
	block := &l.blocks[b.Index]
	l.opened = l.opened[:0]
	l.eachLiveOut(b, func(v mir.Value) { l.open(v, block.end) })
	block.pressure = l.count
	for index, in := range slices.Backward(b.Instrs) {
		l.stepBack(in, l.positionOf(b, index), block)
	}
	for _, phi := range b.Phis {
		if l.openEnd[phi.Value] == 0 {
			l.open(phi.Value, block.start+1)
		}
	}
	for _, v := range l.opened {
		if l.openEnd[v] != 0 {
			l.close(v, block.start)
		}
	}
}

func (l *liveness) stepBack(in *mir.Instr, at position, block *blockLife) {
	var scratch [mir.ClassCount]int32
	for i := range in.Operands {
		switch o := &in.Operands[i]; {
		case o.Role == mir.Writes:
			if l.openEnd[o.Value] == 0 {
				o.Marks |= mir.Last
				l.open(o.Value, at+2)
			}
			l.close(o.Value, at+1)
		case o.Role == mir.Reads && l.openEnd[o.Value] == 0:
			o.Marks |= mir.Last
			l.open(o.Value, at+1)
		case o.Role == mir.Scratch:
			scratch[l.f.ClassOf(o.Value)]++
		}
	}
	for class, count := range l.count {
		block.pressure[class] = max(block.pressure[class], count+scratch[class])
	}
}

func (l *liveness) open(v mir.Value, end position) {
	l.openEnd[v] = end
	l.opened = append(l.opened, v)
	if info := &l.f.Values[v]; info.Constant == nil {
		l.count[mir.ClassOf(info.Type)]++
	}
}

func (l *liveness) close(v mir.Value, start position) {
	end := l.openEnd[v]
	l.openEnd[v] = 0
	if info := &l.f.Values[v]; info.Constant == nil {
		l.count[mir.ClassOf(info.Type)]--
	}
	if l.global[v] == 0 {
		l.local[v] = span{start, end}
		return
	}
	g := &l.globals[l.global[v]-1]
	if last := len(g.life) - 1; last >= 0 && g.life[last].start == end {
		g.life[last].start = start
	} else {
		g.life = append(g.life, span{start, end})
	}
}
