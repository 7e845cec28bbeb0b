package bytecode

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/code"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// A value that is used only in its own block gives its slot back at its last use. Any other keeps one for good.

type frame struct {
	size int32
	self Slot
	// stackTop remembers the stack pointer for handlers, if the function moves it.
	stackTop Slot
	// outgoing is the most that a call puts below the stack pointer.
	outgoing int32
	// isConfined says that the code must fit the frame that it takes over.
	isConfined bool
	params     []Slot
	locals     []Slot // by LocalID; 0 until a local has a place
	values     []valueInfo
	free       []Slot
	// borrowed lists the slots to give back once the current instruction is written.
	borrowed []Slot
	shared   *code.Frame
}

type valueInfo struct {
	slot     Slot
	uses     int32
	isGlobal bool
}

// spareSize is the room for OSR code in a frame that allocates on the stack.
const spareSize = 2048

func (f *frame) reserve(size int32) Slot {
	f.size += mem.AlignUp(size, mem.WordSize)
	return -f.size
}

func paramSize(p ir.Param) int32 { return mem.AlignUp(max(p.Size, mem.WordSize), mem.WordSize) }

// argumentSize returns the size of some parameters.
func argumentSize(params []ir.Param) (size int32) {
	for _, p := range params {
		size += paramSize(p)
	}
	return size
}

func (f *frame) layOut(fn *ir.Func, osrFrame *code.Frame) {
	*f = frame{free: f.free[:0], borrowed: f.borrowed[:0], params: f.params[:0], locals: f.locals[:0], values: f.values[:0]}
	f.locals = append(f.locals, make([]Slot, fn.Arena().NumLocals())...)
	f.values = append(f.values, make([]valueInfo, fn.Arena().NumValues())...)
	f.isConfined = osrFrame != nil && osrFrame.Spare > 0
	for _, p := range fn.Signature.Params {
		f.params = append(f.params, f.reserve(paramSize(p)))
	}
	f.self = f.reserve(mem.WordSize)
	if osrFrame != nil {
		f.size = osrFrame.Size
		for i, l := range fn.Locals[:fn.SharedLocals] {
			f.locals[l.ID] = osrFrame.Locals[i]
		}
	}
	movesStack := f.isConfined
	for _, b := range fn.Blocks {
		for _, v := range b.Values {
			for _, arg := range v.Args {
				f.values[arg.ID].uses++
				f.values[arg.ID].isGlobal = f.values[arg.ID].isGlobal || arg.Block != b || v.Op == ir.OpPhi
			}
			switch v.Op {
			case ir.OpPhi:
				f.values[v.ID].isGlobal = true
			case ir.OpParam:
				f.values[v.ID].slot = f.params[v.Int]
				f.values[v.ID].isGlobal = true
			case ir.OpStackAlloc:
				movesStack = true
			case ir.OpCountLoop:
				f.shared = new(code.Frame)
			}
		}
	}
	if movesStack {
		f.stackTop = f.reserve(mem.WordSize)
	}
}

// share describes the finished frame to code that will take it over.
func (f *frame) share(fn *ir.Func) {
	for _, l := range fn.Locals[:fn.SharedLocals] {
		f.shared.Locals = append(f.shared.Locals, f.placeOf(l))
	}
	f.shared.Size = f.size
	if f.stackTop != 0 {
		f.shared.Spare = spareSize
		f.reserve(spareSize)
	}
}

func (f *frame) placeOf(l *ir.Local) Slot {
	place := &f.locals[l.ID]
	switch {
	case *place != 0:
	case l.Param > 0:
		*place = f.params[l.Param-1]
	default:
		*place = f.reserve(max(l.Size, 1))
	}
	return *place
}

func (f *frame) take() Slot {
	last := len(f.free) - 1
	if last < 0 {
		return f.reserve(mem.WordSize)
	}
	taken := f.free[last]
	f.free = f.free[:last]
	return taken
}

// temporary returns a slot that lasts for the current value.
func (f *frame) temporary() Slot {
	taken := f.take()
	f.borrowed = append(f.borrowed, taken)
	return taken
}

// slotOf returns the slot of a value that is in a block. It differs from those of the value's operands.
func (f *frame) slotOf(v *ir.Value) Slot {
	info := &f.values[v.ID]
	switch {
	case info.slot != 0:
	case info.isGlobal:
		info.slot = f.reserve(mem.WordSize)
	case info.uses == 0:
		info.slot = f.temporary()
	default:
		info.slot = f.take()
	}
	return info.slot
}

// used counts off a use of each of a value's operands.
func (f *frame) used(v *ir.Value) {
	for _, arg := range v.Args {
		info := &f.values[arg.ID]
		info.uses--
		if info.uses == 0 && !info.isGlobal && info.slot != 0 {
			f.borrowed = append(f.borrowed, info.slot)
		}
	}
}

func (f *frame) giveBack() {
	f.free = append(f.free, f.borrowed...)
	f.borrowed = f.borrowed[:0]
}
