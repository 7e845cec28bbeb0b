// Package frame lays out a function's stack, and tells the collector which parts of it are dead. It knows no instruction set.
//
// From the frame pointer down, a frame holds the one that is taken over or else the path slot or the table slot if there is one,
// the saved registers, the slots and the locals. dead.go finds the dead sets, and forget.go zeroes what is dead for the checker.
package frame

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/backend/mir"
	"github.com/vitro/vitro/internal/compiler/code"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// A Frame is that of one function at a time, and reuses its memory. The zero value is ready.
type Frame struct {
	// Size is the distance from the frame pointer to its end.
	Size int32
	// Saved lists the registers that it holds, which begin SaveBase below the frame pointer.
	Saved    []mir.Reg
	SaveBase int32
	// StackTop is the slot that remembers the stack pointer for handlers, if the function moves that, or else 0.
	StackTop int32
	// IsConfined says that it must fit in the frame that it takes over.
	IsConfined bool
	// Shared describes it to the code that may take it over, or is nil.
	Shared *code.Frame
	// Usage and DeadCells are as in [code.Layout].
	Usage     code.Usage
	DeadCells []uint32

	f      *mir.Func
	locals []int32 // by LocalID; 0 until a local has a place
	dead   deadFinder
}

// LiveSlots calls a function for each value whose slot must outlast a safepoint, with the index of that in the function's.
type LiveSlots func(found func(v mir.Value, safepoint int))

// spareSize is the room for OSR code in a frame that allocates on the stack.
const spareSize = 512

// LayOut places the slots and locals of a function whose registers have been allocated. It reports whether they fit.
func (fr *Frame) LayOut(f *mir.Func) (fits bool) {
	taken := f.Options.OSRFrame
	*fr = Frame{
		f: f, IsConfined: taken != nil && taken.Spare > 0,
		Saved: fr.Saved[:0], DeadCells: fr.DeadCells[:0], locals: mir.Cleared(fr.locals, f.Source.Arena().NumLocals()), dead: fr.dead,
	}
	switch {
	case taken != nil:
		fr.SaveBase = taken.Size
		for i, l := range f.Source.Locals[:f.Source.SharedLocals] {
			fr.locals[l.ID] = taken.Locals[i]
		}
	case f.Options.CountsAllocations:
		fr.SaveBase = int32(-abi.PathSlot)
	case f.Options.Shareable:
		fr.SaveBase = int32(-code.TableSlot)
	}
	fr.Size = fr.SaveBase
	fr.saveRegisters()
	for i := range f.Slots[1:] {
		slot := &f.Slots[i+1]
		slot.Offset = fr.reserve(slot.Size)
	}
	if f.MovesStack || fr.IsConfined {
		fr.StackTop = fr.reserve(mem.WordSize)
	}
	for _, l := range f.Locals {
		fr.place(l)
	}
	if f.CountsLoops || f.Source.ShowsLocals {
		fr.share()
	}
	return !fr.IsConfined || fr.Size <= taken.Size+taken.Spare
}

// saveRegisters saves all that calls keep in a function with handlers, since entering one loses them.
func (fr *Frame) saveRegisters() {
	f := fr.f
	fr.Usage.SaveBase = mem.Size(fr.SaveBase)
	for i, r := range f.Machine.Kept {
		if !(f.Used | f.Reserved).Has(r) && len(f.Source.Handlers) == 0 {
			continue
		}
		fr.Saved = append(fr.Saved, r)
		fr.Size += mem.WordSize
		fr.Usage.Saved |= 1 << keptBit(i)
		if !f.Used.Has(r) {
			fr.Usage.Unused |= 1 << keptBit(i)
		}
	}
}

func (fr *Frame) reserve(size int32) int32 {
	fr.Size += mem.AlignUp(size, mem.WordSize)
	return -fr.Size
}

func (fr *Frame) place(l *ir.Local) int32 {
	offset := &fr.locals[l.ID]
	switch {
	case *offset != 0:
	case l.Param > 0:
		*offset = fr.f.ParamOffsets[l.Param-1]
	default:
		*offset = fr.reserve(max(l.Size, 1))
	}
	return *offset
}

func (fr *Frame) share() {
	source := fr.f.Source
	fr.Shared = new(code.Frame)
	for _, l := range source.Locals[:source.SharedLocals] {
		fr.Shared.Locals = append(fr.Shared.Locals, fr.place(l))
	}
	fr.Shared.Size = fr.Size
	if fr.StackTop != 0 {
		fr.Shared.Spare = spareSize
		fr.reserve(spareSize)
	}
}

// OffsetOf returns the distance from the frame pointer to a local that the code names.
func (fr *Frame) OffsetOf(l *ir.Local) mem.Offset { return mem.Offset(fr.locals[l.ID]) }

// SaveOffset returns the distance from the frame pointer to one of the Saved.
func (fr *Frame) SaveOffset(index int) mem.Offset {
	return -mem.Offset(fr.SaveBase) - mem.WordOffset(index+1)
}

// Rest returns the size of what lies below the saved registers.
func (fr *Frame) Rest() int32 { return fr.Size - fr.SaveBase - int32(len(fr.Saved)*mem.WordSize) }

// IsLarge reports whether the stack must be checked before the frame is made. A smaller one can use the reserve.
func (fr *Frame) IsLarge() bool { return fr.Size > abi.StackReserve/4 }

// HideDead keeps the values that have died from keeping objects alive, in the way that the function asks for.
func (fr *Frame) HideDead(slots LiveSlots) {
	switch f := fr.f; {
	case f.Source.HasExactRoots:
		forgetDead(f, slots)
	case f.Options.Optimize && !f.Options.CountsAllocations && !f.Source.KeepsDeadValues:
		fr.dead.find(fr, slots)
	}
}
