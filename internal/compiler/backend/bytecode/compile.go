package bytecode

import (
	"encoding/binary"
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/code"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// Compiler lowers one function at a time, and reuses its memory. The zero value is ready.
type Compiler struct {
	frame    frame
	f        *ir.Func
	osrFrame *code.Frame
	bytes    []byte
	relocs   []code.Reloc
	sites    []code.Mark
	starts   []code.Offset // by BlockID
	jumps    []jump
	// frameSized lists the instructions that need the size of the frame.
	frameSized []code.Offset
}

// A jump is a field that must get the distance from an instruction to a block.
type jump struct {
	field, from code.Offset
	to          *ir.Block
}

// Compile lowers a function. Given a frame to take over, it returns nil if the code does not fit that.
func (c *Compiler) Compile(f *ir.Func, osrFrame *code.Frame) *code.Object {
	c.f, c.osrFrame = f, osrFrame
	c.bytes = c.bytes[:0]
	c.relocs = nil
	c.sites = nil
	c.jumps = c.jumps[:0]
	c.frameSized = c.frameSized[:0]
	c.layOutBlocks()
	f.NumberHandlers()
	c.frame.layOut(f, osrFrame)
	c.starts = append(c.starts[:0], make([]code.Offset, f.Arena().NumBlocks())...)
	c.emitPrologue()
	for i, b := range f.Blocks {
		var next *ir.Block
		if i+1 < len(f.Blocks) {
			next = f.Blocks[i+1]
		}
		c.emitBlock(b, next)
	}
	if c.frame.shared != nil {
		c.frame.share(f)
	}
	if c.frame.isConfined && c.frame.size > osrFrame.Size+osrFrame.Spare {
		return nil
	}
	return c.finish()
}

// layOutBlocks gives each edge into a phi a block to hold its moves, and puts cold blocks last.
func (c *Compiler) layOutBlocks() {
	c.f.Prune()
	c.f.Entry().Cold = false
	var warm, cold []*ir.Block
	place := func(b *ir.Block) {
		if b.Cold {
			cold = append(cold, b)
		} else {
			warm = append(warm, b)
		}
	}
	for _, b := range c.f.Blocks {
		place(b)
		for i, succ := range b.Succs {
			if b.Terminator().Op != ir.OpJump && succ.HasPhis() {
				place(c.f.SplitEdge(b, i))
			}
		}
	}
	c.f.Blocks = append(warm, cold...)
}

func (c *Compiler) here() code.Offset { return code.Offset(len(c.bytes)) }

func (c *Compiler) emit(in Instruction) { c.bytes = Encode(c.bytes, in) }

// emitAbout writes an instruction that names a symbol, or something that lies a distance beyond it.
func (c *Compiler) emitAbout(symbol ir.Symbol, distance int32, in Instruction) {
	c.relocs = append(c.relocs, code.Reloc{At: c.here() + code.Offset(SymbolField), Addend: distance, Symbol: symbol})
	c.emit(in)
}

func (c *Compiler) emitWord(word int32) {
	c.bytes = binary.LittleEndian.AppendUint32(c.bytes, uint32(word))
}

func (c *Compiler) emitFrameSized(in Instruction) {
	c.frameSized = append(c.frameSized, c.here())
	c.emit(in)
}

func (c *Compiler) note(b *ir.Block, pos ir.Pos) {
	site := code.Mark{Start: c.here(), Handler: code.IndexOf(b.Handler), Pos: pos}
	if pos.Origin == nil {
		site.Pos.Origin = c.f.Origin
	}
	switch last := len(c.sites) - 1; {
	case last >= 0 && c.sites[last].Start == site.Start:
		c.sites[last] = site
	case last < 0 || c.sites[last].Handler != site.Handler || c.sites[last].Pos != site.Pos:
		c.sites = append(c.sites, site)
	}
}

func (c *Compiler) emitPrologue() {
	c.sites = append(c.sites, code.Mark{Handler: code.NoHandler, Pos: ir.Pos{Origin: c.f.Origin}})
	if !c.frame.isConfined {
		c.emitFrameSized(Instruction{Op: OpEnter, B: c.frame.self})
	}
	if c.f.ClearsFrame && c.osrFrame == nil {
		c.emitFrameSized(Instruction{Op: OpClearFrame})
	}
	if c.frame.stackTop != 0 {
		c.emit(Instruction{Op: OpSaveStack, A: c.frame.stackTop})
	}
}

func (c *Compiler) emitBlock(b, next *ir.Block) {
	c.starts[b.ID] = c.here()
	if len(b.Preds) == 0 && slices.ContainsFunc(c.f.Handlers, func(h *ir.Handler) bool { return h.Pad == b }) {
		if c.frame.stackTop != 0 {
			c.emit(Instruction{Op: OpResetStack, Detail: 1, A: c.frame.stackTop})
		} else {
			c.emitFrameSized(Instruction{Op: OpResetStack})
		}
	}
	for _, v := range b.Values {
		if v.Op == ir.OpPhi || v.Op == ir.OpParam || c.isFusedCompare(v) {
			continue
		}
		c.note(b, v.Pos)
		if v.Op.IsTerminator() {
			c.emitTerminator(v, next)
		} else {
			c.emitValue(v)
		}
		c.frame.used(v)
		c.frame.giveBack()
	}
}

func (c *Compiler) finish() *code.Object {
	for _, j := range c.jumps {
		binary.LittleEndian.PutUint32(c.bytes[j.field:], uint32(c.starts[j.to.ID]-j.from))
	}
	for _, at := range c.frameSized {
		in := Instruction{Op: Opcode(binary.LittleEndian.Uint16(c.bytes[at:])), A: -c.frame.size, B: c.frame.size + c.frame.self}
		if in.Op == OpEnter {
			in.A = c.frame.size
			in.B = c.frame.self
			in.C = c.frame.size + c.frame.outgoing + FrameHeader + mem.WordSize
		}
		Encode(c.bytes[:at], in)
	}
	object := &code.Object{Bytes: slices.Clone(c.bytes), CodeSize: c.here(), Relocs: c.relocs}
	offsetOf := func(b *ir.Block) code.Offset { return c.starts[b.ID] }
	new(code.Encoder).Describe(object, c.f, code.Layout{Marks: c.sites, OffsetOf: offsetOf, Frame: c.frame.shared})
	return object
}
