package amd64

import (
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/backend/asm"
	"github.com/vitro/vitro/internal/compiler/backend/lifetime"
	"github.com/vitro/vitro/internal/compiler/code"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// Optimized code tells the collector which registers and words of its frame are dead wherever a collection can find it, which costs
// the code nothing. A set starts with all that can hold a value, and loses what package regalloc or package lifetime says is live.

const (
	// mostDescribed is how much of a frame the sets speak of, on each side of the frame pointer. The rest is always live.
	mostDescribed = 4 << 10
	// mostWork bounds the product of a function's values and the places in its frame. A larger function gets no sets.
	mostWork = 1 << 26
)

// A deadFinder works out the dead sets of one function at a time, and reuses its memory.
type deadFinder struct {
	frame *frame
	usage code.Usage
	// below is how far the described words reach below the frame pointer.
	below int32

	safepoints []*ir.Value
	locals     []*ir.Local
	analysis   lifetime.Analysis
	// liveLocals and dead have a set for each safepoint.
	liveLocals, dead lifetime.Sets

	// cells has the sets that differ, and numbers has which of them each safepoint has.
	cells   []uint32
	numbers []code.DeadSet
	// next is the index of the first safepoint that has not been emitted.
	next int
}

// reset starts on a frame that has been laid out. Until find is called, nothing is dead.
func (d *deadFinder) reset(fr *frame, alloc *allocator) {
	d.frame = fr
	d.usage = code.Usage{SaveBase: mem.Size(fr.saveBase)}
	for _, r := range fr.saved {
		d.usage.Saved |= 1 << registerBit(r)
		if !alloc.IsUsed(r) {
			d.usage.Unused |= 1 << registerBit(r)
		}
	}
	d.safepoints = d.safepoints[:0]
	d.cells, d.numbers = d.cells[:0], d.numbers[:0]
	d.next = 0
}

// registerBit returns the bit of a register for integers. The stubs push registers in the order of their lists, so the last lies lowest.
func registerBit(r asm.Reg) int {
	if i := slices.Index(calleeSaved, r); i >= 0 {
		return abi.KeptRegisters - 1 - i
	}
	return code.ScratchBit - 1 - slices.Index(callerSaved, r)
}

// isSafepoint reports whether a value gets a set. A collection at any other takes all of the frame as live.
func isSafepoint(v *ir.Value) bool {
	switch v.Op {
	case ir.OpCall, ir.OpCallIndirect:
		return !v.Call.IsToC && !needsRoomChecked(v)
	case ir.OpHelper, ir.OpPoll, ir.OpAlloc, ir.OpAllocArray, ir.OpInitType:
		return true
	}
	return false
}

func (d *deadFinder) find(f *ir.Func, layout []*ir.Block, sel *selector, alloc *allocator) {
	// A filter runs in the frame while the code that threw still waits there, so what is dead for one may be live for the other.
	hasFilter := slices.ContainsFunc(f.Handlers, func(h *ir.Handler) bool { return h.Filter != nil })
	d.listLocals(f)
	if hasFilter || f.Arena().NumValues()*(len(d.locals)+int(d.frame.size)/mem.WordSize) > mostWork {
		return
	}
	for _, b := range layout {
		for _, v := range b.Values {
			if isSafepoint(v) && sel.isEmitted(v) {
				d.safepoints = append(d.safepoints, v)
			}
		}
	}
	if len(d.safepoints) == 0 {
		return
	}
	d.startAllDead(f)
	alloc.LiveAt(d.safepoints, d.keepInterval)
	d.analysis.Run(f, layout, d.locals, d.safepoints, &d.liveLocals)
	for i := range d.safepoints {
		for number := range d.liveLocals.At(i).All {
			local := d.locals[number]
			d.keepWords(d.dead.At(i), d.frame.locals[local.ID], local.Size)
		}
		d.numbers = append(d.numbers, d.numberOf(d.dead.At(i)))
	}
}

// listLocals finds those that have a place in the frame, and room for a pointer.
func (d *deadFinder) listLocals(f *ir.Func) {
	d.locals = d.locals[:0]
	for _, local := range f.Locals {
		if d.frame.locals[local.ID] != 0 && local.Size >= mem.WordSize {
			d.locals = append(d.locals, local)
		}
	}
}

// startAllDead leaves out only the words that link the frames, and the caller's registers: it says itself which of those are dead.
func (d *deadFinder) startAllDead(f *ir.Func) {
	fr := d.frame
	if size := stackArgSize(f.Signature); size > 0 {
		d.usage.Above = mem.Size(min(firstStackArg+size, mostDescribed))
	}
	d.below = min(fr.size, mostDescribed)
	size := d.usage.BitOf(mem.Offset(-d.below)) + 1
	d.dead.Reset(len(d.safepoints), size)
	first := d.dead.At(0)
	for bit := range size {
		first.Add(bit)
	}
	d.usage.SetCells = len(first)
	d.keepWords(first, 0, firstStackArg)
	for i := range fr.saved {
		d.keepWords(first, fr.savePlace(i).Disp, mem.WordSize)
	}
	for _, r := range calleeSaved {
		if !slices.Contains(fr.saved, r) {
			first.Remove(registerBit(r))
		}
	}
	for i, v := range slices.Backward(d.safepoints) {
		copy(d.dead.At(i), first)
		for bit := code.FirstChangedBit; bit <= code.ScratchBit && isCall(v); bit++ {
			d.dead.At(i).Remove(bit)
		}
	}
}

// keepWords takes some bytes at a distance from the frame pointer out of a set.
func (d *deadFinder) keepWords(dead lifetime.Set, start, size int32) {
	end := min(start+size, int32(d.usage.Above))
	for word := max(start, -d.below); word < end; word += mem.WordSize {
		dead.Remove(d.usage.BitOf(mem.Offset(word)))
	}
}

// keepInterval takes the places of a value that may be a pointer out of the set of a safepoint. A method keeps its own arguments
// alive, but a helper does not.
func (d *deadFinder) keepInterval(iv *interval, index int, isLastUse bool) {
	at := d.safepoints[index]
	dead := d.dead.At(index)
	if !iv.Type().IsWord() || isLastUse && (at.Op == ir.OpCall || at.Op == ir.OpCallIndirect) {
		return
	}
	if iv.HasReg {
		dead.Remove(registerBit(iv.Reg))
	}
	if iv.NeedsSlot && (!iv.HasReg || iv.IsStoredOnce || isCall(at)) {
		d.keepWords(dead, iv.Slot, mem.WordSize)
	}
}

// numberOf adds a set, unless it is among the last few.
func (d *deadFinder) numberOf(set lifetime.Set) code.DeadSet {
	const searched = 16
	count := len(d.cells) / len(set)
	for i := count - 1; i >= max(count-searched, 0); i-- {
		if slices.Equal(d.cells[i*len(set):][:len(set)], set) {
			return code.DeadSet(i + 1)
		}
	}
	d.cells = append(d.cells, set...)
	return code.DeadSet(count + 1)
}

// setOf must be asked about all values that are emitted, in their order.
func (d *deadFinder) setOf(v *ir.Value) code.DeadSet {
	if d.next == len(d.safepoints) || d.safepoints[d.next] != v {
		return code.NothingDead
	}
	d.next++
	return d.numbers[d.next-1]
}
