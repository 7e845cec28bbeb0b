package interp

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/code"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// A value that is used only in its own block gives its slot back at its last use. Any other keeps one for good.

type frame struct {
	size int32
	self slot
	// stackTop remembers the stack pointer for handlers, if the function moves it.
	stackTop slot
	// outgoing is the most that a call puts below the stack pointer.
	outgoing int32
	locals   []slot // by LocalID; 0 until a local has a place
	values   []valueInfo
	free     []slot
	// borrowed lists the slots to give back once the current instruction is written.
	borrowed []slot
	shared   *code.Frame
}

type valueInfo struct {
	slot     slot
	uses     int32
	isGlobal bool
}

// spareSize is the room for adopting code in a frame that allocates on the stack.
const spareSize = 2048

func (f *frame) reserve(size int32) slot {
	f.size += mem.AlignUp(size, mem.WordSize)
	return -f.size
}

func paramSize(p ir.Param) int32 { return mem.AlignUp(max(p.Size, mem.WordSize), mem.WordSize) }

// argumentSize returns the size of the first parameters, which is also how far below the frame pointer the last lies.
func argumentSize(params []ir.Param) (size int32) {
	for _, p := range params {
		size += paramSize(p)
	}
	return size
}

func (c *Compiler) layOutFrame() {
	arena := c.f.Arena()
	c.frame = frame{size: argumentSize(c.f.Signature.Params), free: c.free[:0], borrowed: c.borrowed[:0],
		locals: append(c.locals[:0], make([]slot, arena.NumLocals())...), values: append(c.values[:0], make([]valueInfo, arena.NumValues())...)}
	c.self = c.reserve(mem.WordSize)
	if c.adopt != nil {
		c.size = c.adopt.Size
		for i, l := range c.f.Locals[:c.f.SharedLocals] {
			c.locals[l.ID] = c.adopt.Locals[i]
		}
	}
	movesStack := c.isConfined()
	for _, b := range c.f.Blocks {
		for _, v := range b.Values {
			for _, arg := range v.Args {
				c.values[arg.ID].uses++
				c.values[arg.ID].isGlobal = c.values[arg.ID].isGlobal || arg.Block != b || v.Op == ir.OpPhi
			}
			switch v.Op {
			case ir.OpPhi:
				c.values[v.ID].isGlobal = true
			case ir.OpParam:
				c.values[v.ID].slot = -argumentSize(c.f.Signature.Params[:v.Int+1])
				c.values[v.ID].isGlobal = true
			case ir.OpStackAlloc:
				movesStack = true
			case ir.OpCountLoop:
				c.shared = new(code.Frame)
			}
		}
	}
	if movesStack {
		c.stackTop = c.reserve(mem.WordSize)
	}
}

// isConfined reports whether the code must fit the frame that it adopts.
func (c *Compiler) isConfined() bool { return c.adopt != nil && c.adopt.Spare > 0 }

// shareFrame describes the finished frame to code that will adopt it.
func (c *Compiler) shareFrame() {
	for _, l := range c.f.Locals[:c.f.SharedLocals] {
		c.shared.Locals = append(c.shared.Locals, c.placeOf(l))
	}
	c.shared.Size = c.size
	if c.stackTop != 0 {
		c.shared.Spare = spareSize
		c.reserve(spareSize)
	}
}

func (c *Compiler) placeOf(l *ir.Local) slot {
	place := &c.locals[l.ID]
	switch {
	case *place != 0:
	case l.Param > 0:
		*place = -argumentSize(c.f.Signature.Params[:l.Param])
	default:
		*place = c.reserve(max(l.Size, 1))
	}
	return *place
}

func (f *frame) take() slot {
	last := len(f.free) - 1
	if last < 0 {
		return f.reserve(mem.WordSize)
	}
	taken := f.free[last]
	f.free = f.free[:last]
	return taken
}

// temporary returns a slot that lasts for the current value.
func (f *frame) temporary() slot {
	taken := f.take()
	f.borrowed = append(f.borrowed, taken)
	return taken
}

// slotOf returns the slot of a value that is in a block. It differs from those of the value's operands.
func (f *frame) slotOf(v *ir.Value) slot {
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
