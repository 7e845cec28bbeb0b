package amd64

import (
	stdcmp "cmp"
	"slices"
	"sort"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// Intervals that phis join are merged unless they overlap. Then each interval, the most used for its length first,
// takes a register that is free for all of it. One that lives through calls takes a register that they keep, or is saved
// and reloaded around them, or stays in memory, whichever costs least.

var (
	integerArgs = []reg{rdi, rsi, rcx, r8, r9, r10}
	// callerSaved leaves the first argument registers for last, to the values that have a hint.
	callerSaved = []reg{r10, r9, r8, rcx, rsi, rdi}
	calleeSaved = []reg{rbx, r12, r13, r14, r11}
	vectorRegs  = []reg{xmm0, xmm0 + 1, xmm0 + 2, xmm0 + 3, xmm0 + 4, xmm0 + 5, xmm0 + 6, xmm0 + 7, xmm0 + 8, xmm0 + 9, xmm0 + 10, xmm0 + 11, xmm0 + 12, xmm0 + 13}
	vectorArgs  = vectorRegs[:8]
)

type allocator struct {
	intervals []interval
	spans     []span
	calls     []callSite // ends with one that is past all code
	globals   []global
	demands   []demand
	survivors []survivor
	unvisited []*ir.Block
	positions position
	taken     bitSet // the positions of each register in turn
	order     []ranked
	isUsed    [regCount]bool
}

type ranked struct {
	interval int32
	density  float32
}

func (c *Compiler) allocate() {
	c.addHints()
	c.taken = cleared(c.taken, int(regCount)*c.positionWords())
	c.isUsed = [regCount]bool{}
	c.order = c.order[:0]
	for i := range c.intervals {
		if c.intervals[i].parent == 0 {
			c.order = append(c.order, ranked{interval: int32(i)})
		}
	}
	if c.Optimize {
		for i := range c.order {
			c.order[i].density = c.density(&c.intervals[c.order[i].interval])
		}
		slices.SortStableFunc(c.order, func(a, b ranked) int { return stdcmp.Compare(b.density, a.density) })
	}
	for _, next := range c.order {
		c.place(next.interval)
	}
}

func (c *Compiler) positionWords() int { return int(c.positions)/64 + 1 }

// density counts short intervals as if they were of one length, so that they are placed in order and follow hints.
func (c *Compiler) density(iv *interval) float32 {
	const shortest = 24
	length := position(0)
	for s := iv.first; s != 0; s = c.spans[s].next {
		length += c.spans[s].end - c.spans[s].start
	}
	return iv.weight / float32(max(length, shortest))
}

func (c *Compiler) addHints() {
	var phis []*ir.Value
	for _, b := range c.layout {
		for _, v := range b.Values {
			switch {
			case !c.isEmitted(v):
			case v.Op == ir.OpPhi:
				phis = append(phis, v)
			default:
				c.hintFrom(v)
			}
		}
	}
	slices.SortStableFunc(phis, func(a, b *ir.Value) int {
		return stdcmp.Compare(c.blocks[b.Block.ID].weight, c.blocks[a.Block.ID].weight)
	})
	for _, phi := range phis {
		// Back edges come last among the predecessors, and matter most.
		for i, arg := range slices.Backward(phi.Args) {
			if arg.Block != nil {
				c.join(phi, arg, c.blocks[phi.Block.Preds[i].ID].weight)
			}
		}
	}
}

func (c *Compiler) hintFrom(v *ir.Value) {
	hint := func(v *ir.Value, place operand) {
		if v.Block != nil && place.kind == inRegister {
			if iv := c.intervalOf(v); iv.hint == noReg {
				iv.hint = place.base
			}
		}
	}
	switch v.Op {
	case ir.OpParam:
		hint(v, paramPlace(c.f.Signature, int(v.Int)))
	case ir.OpResult:
		hint(v, resultPlace(v.Args[0].Call.Signature, int(v.Int)))
	case ir.OpReturn:
		for i, arg := range v.Args {
			hint(arg, resultPlace(c.f.Signature, i))
		}
	case ir.OpCall, ir.OpCallIndirect, ir.OpTailCall, ir.OpTailCallIndirect:
		var places convention
		for i, param := range v.Call.Signature.Params {
			hint(v.Args[i], places.next(param, rsp, 0))
		}
	default:
		if operands := c.info(v).operands; v.Type != ir.Void && len(operands) > 0 && operands[0].Block != nil {
			c.intervalOf(v).like = operands[0]
		}
	}
}

// join merges the intervals of a phi and its operand, or else only hints.
func (c *Compiler) join(phi, arg *ir.Value, edgeWeight float32) {
	// Each merge reads both lists of spans, so there must be a limit.
	const mostMerged = 256
	into := c.intervalOf(phi)
	from := c.intervalOf(arg)
	switch {
	case into == from:
	case into.merged+from.merged >= mostMerged || c.overlap(into.first, from.first):
		into.weight, from.weight = into.weight+edgeWeight, from.weight+edgeWeight
		into.like, from.like = arg, phi
	default:
		into.first = c.mergeSpans(into.first, from.first)
		into.merged += from.merged + 1
		into.weight += from.weight
		from.parent = c.info(phi).interval
		if into.hint == noReg {
			into.hint = from.hint
		}
	}
}

func (c *Compiler) overlap(a, b int32) bool {
	for a != 0 && b != 0 {
		switch x, y := c.spans[a], c.spans[b]; {
		case x.end <= y.start:
			a = x.next
		case y.end <= x.start:
			b = y.next
		default:
			return true
		}
	}
	return false
}

func (c *Compiler) mergeSpans(a, b int32) (first int32) {
	link := &first
	for a != 0 && b != 0 {
		if c.spans[b].start < c.spans[a].start {
			a, b = b, a
		}
		*link, link, a = a, &c.spans[a].next, c.spans[a].next
	}
	*link = max(a, b)
	return first
}

// callsWithin returns the range of the calls that a span lives through.
func (c *Compiler) callsWithin(s span) (first, end int) {
	if s.end-s.start <= 2 || len(c.calls) == 1 {
		return 0, 0
	}
	from := func(p position) int {
		return sort.Search(len(c.calls)-1, func(i int) bool { return c.calls[i].position >= p })
	}
	return from(s.start), from(s.end - 1)
}

func (c *Compiler) place(index int32) {
	iv := &c.intervals[index]
	callWeight, crossesCalls := float32(0), false
	for s := iv.first; s != 0; s = c.spans[s].next {
		if first, end := c.callsWithin(c.spans[s]); first < end {
			callWeight, crossesCalls = callWeight+float32(c.calls[end].weightBefore-c.calls[first].weightBefore), true
		}
	}
	volatile, kept := callerSaved, calleeSaved
	if !iv.value.Type.IsInteger() {
		volatile, kept = vectorRegs, nil
	} else if !c.Optimize {
		kept = nil
	}
	if !crossesCalls {
		iv.needsSlot = !c.takeHinted(iv) && !c.takeAny(iv, volatile) && !c.takeAny(iv, kept)
		return
	}
	birthWeight := c.blocks[iv.value.Block.ID].weight
	iv.storedAtBirth = iv.merged == 0 && iv.value.Op != ir.OpPhi && birthWeight <= callWeight
	savingCost := 2 * callWeight
	if iv.storedAtBirth {
		savingCost = birthWeight + callWeight
	}
	// A register that calls keep costs a push and a pop, which calls that seldom run do not repay.
	worthKeeping := savingCost >= 1
	if worthKeeping && c.takeAny(iv, kept) {
		iv.storedAtBirth = false
		return
	}
	if c.Optimize && savingCost < iv.weight && (c.takeIfFree(iv, iv.hint) || c.takeAny(iv, volatile)) {
		c.saveAroundCalls(index)
		return
	}
	iv.storedAtBirth = false
	iv.needsSlot = !c.takeAny(iv, kept)
}

func (c *Compiler) saveAroundCalls(index int32) {
	iv := &c.intervals[index]
	iv.needsSlot = true
	for s := iv.first; s != 0; s = c.spans[s].next {
		for call, end := c.callsWithin(c.spans[s]); call < end; call++ {
			c.calls[call].live = append(c.calls[call].live, index)
		}
	}
}

func (c *Compiler) takeHinted(iv *interval) bool {
	if c.takeIfFree(iv, iv.hint) {
		return true
	}
	if iv.like == nil {
		return false
	}
	like := c.intervalOf(iv.like)
	if like.reg == noReg {
		return false
	}
	// Registers that calls keep are scarce, so a short value does not follow another into one.
	return like.reg.isVector() != iv.value.Type.IsInteger() && !slices.Contains(calleeSaved, like.reg) && c.takeIfFree(iv, like.reg)
}

func (c *Compiler) takeAny(iv *interval, candidates []reg) bool {
	for _, r := range candidates {
		if c.takeIfFree(iv, r) {
			return true
		}
	}
	return false
}

func (c *Compiler) takeIfFree(iv *interval, r reg) bool {
	if r == noReg {
		return false
	}
	taken := c.taken[int(r)*c.positionWords():]
	for s := iv.first; s != 0; s = c.spans[s].next {
		for span, word := c.spans[s], c.spans[s].start>>6; word<<6 < span.end; word++ {
			if taken[word]&span.mask(word) != 0 {
				return false
			}
		}
	}
	for s := iv.first; s != 0; s = c.spans[s].next {
		for span, word := c.spans[s], c.spans[s].start>>6; word<<6 < span.end; word++ {
			taken[word] |= span.mask(word)
		}
	}
	iv.reg, c.isUsed[r] = r, true
	return true
}

// mask returns the span's bits in one word of a set of positions.
func (s span) mask(word position) uint64 {
	low := max(s.start-word<<6, 0)
	high := min(s.end-word<<6, 64)
	return ^uint64(0) >> (64 - (high - low)) << low
}
