package frame

import (
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/backend/lifetime"
	"github.com/vitro/vitro/internal/compiler/backend/mir"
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
	// linkSize is that of the caller's frame pointer and the return address.
	linkSize = 2 * mem.WordSize
)

// A deadFinder works out the dead sets of one function at a time, and reuses its memory.
type deadFinder struct {
	frame *Frame
	// below is how far the described words reach below the frame pointer.
	below int32

	layout   []*ir.Block
	sources  []*ir.Value // of the safepoints
	locals   []*ir.Local
	analysis lifetime.Analysis
	// liveLocals and dead have a set for each safepoint.
	liveLocals, dead lifetime.Sets
}

// keptBit and assistedBit take an index in the machine's lists. Registers are pushed in that order, so the last lies lowest.
func keptBit(index int) int     { return abi.KeptRegisters - 1 - index }
func assistedBit(index int) int { return code.ScratchBit - 1 - index }

func (d *deadFinder) find(fr *Frame, slots LiveSlots) {
	f := fr.f
	d.frame = fr
	d.listSources()
	// A filter runs in the frame while the code that threw still waits there, so what is dead for one may be live for the other.
	hasFilter := slices.ContainsFunc(f.Source.Handlers, func(h *ir.Handler) bool { return h.Filter != nil })
	if len(f.Safepoints) == 0 || hasFilter || f.Source.Arena().NumValues()*(len(d.locals)+int(fr.Size)/mem.WordSize) > mostWork {
		return
	}
	d.startAllDead()
	slots(func(v mir.Value, safepoint int) {
		if info := f.Values[v]; info.Type.IsWord() {
			d.keepWords(d.dead.At(safepoint), f.Slots[info.Slot].Offset, mem.WordSize)
		}
	})
	d.analysis.Run(f.Source, d.layout, d.locals, d.sources, &d.liveLocals)
	for i, safepoint := range f.Safepoints {
		dead := d.dead.At(i)
		d.keepRegisters(dead, safepoint)
		for number := range d.liveLocals.At(i).All {
			local := d.locals[number]
			d.keepWords(dead, fr.locals[local.ID], local.Size)
		}
		safepoint.Instr.Dead = d.numberOf(dead)
	}
}

// listSources finds what package lifetime is asked about. Its locals are those that have a place, and room for a pointer.
func (d *deadFinder) listSources() {
	f := d.frame.f
	d.layout, d.sources = d.layout[:0], d.sources[:0]
	d.locals = d.locals[:0]
	for _, b := range f.Blocks {
		if b.Source != nil {
			d.layout = append(d.layout, b.Source)
		}
	}
	for _, safepoint := range f.Safepoints {
		d.sources = append(d.sources, safepoint.Instr.Source)
	}
	for _, local := range f.Source.Locals {
		if d.frame.locals[local.ID] != 0 && local.Size >= mem.WordSize {
			d.locals = append(d.locals, local)
		}
	}
}

// startAllDead leaves out only the words that link the frames, and the caller's registers: it says itself which of those are dead.
func (d *deadFinder) startAllDead() {
	fr := d.frame
	f := fr.f
	fr.Usage.Above = mem.Size(min(f.StackParams, mostDescribed))
	d.below = min(fr.Size, mostDescribed)
	size := fr.Usage.BitOf(mem.Offset(-d.below)) + 1
	d.dead.Reset(len(f.Safepoints), size)
	first := d.dead.At(0)
	for bit := range size {
		first.Add(bit)
	}
	fr.Usage.SetCells = len(first)
	d.keepWords(first, 0, linkSize)
	for i := range fr.Saved {
		d.keepWords(first, int32(fr.SaveOffset(i)), mem.WordSize)
	}
	for i, r := range f.Machine.Kept {
		if !slices.Contains(fr.Saved, r) {
			first.Remove(keptBit(i))
		}
	}
	for i := range f.Safepoints {
		copy(d.dead.At(i), first)
	}
}

// keepRegisters takes out of a set those that may hold pointers. A call makes no assist frame, so it has no bits for one.
func (d *deadFinder) keepRegisters(dead lifetime.Set, safepoint mir.Safepoint) {
	machine := d.frame.f.Machine
	isCall := safepoint.Instr.Traits.Has(mir.Calls)
	for i, r := range machine.Kept {
		if safepoint.Pointers.Has(r) {
			dead.Remove(keptBit(i))
		}
	}
	for i, r := range machine.Assisted {
		if isCall || safepoint.Pointers.Has(r) {
			dead.Remove(assistedBit(i))
		}
	}
	if isCall {
		dead.Remove(code.ScratchBit)
	}
}

// keepWords takes some bytes at a distance from the frame pointer out of a set.
func (d *deadFinder) keepWords(dead lifetime.Set, start, size int32) {
	usage := d.frame.Usage
	end := min(start+size, int32(usage.Above))
	for word := max(start, -d.below); word < end; word += mem.WordSize {
		dead.Remove(usage.BitOf(mem.Offset(word)))
	}
}

// numberOf adds a set, unless it is among the last few.
func (d *deadFinder) numberOf(set lifetime.Set) code.DeadSet {
	const searched = 16
	fr := d.frame
	count := len(fr.DeadCells) / len(set)
	for i := count - 1; i >= max(count-searched, 0); i-- {
		if slices.Equal(fr.DeadCells[i*len(set):][:len(set)], set) {
			return code.DeadSet(i + 1)
		}
	}
	fr.DeadCells = append(fr.DeadCells, set...)
	return code.DeadSet(count + 1)
}
