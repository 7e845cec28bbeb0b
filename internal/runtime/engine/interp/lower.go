package interp

import (
	"encoding/binary"
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/code"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// Compiler lowers one function at a time, and reuses its memory. The zero value is ready.
type Compiler struct {
	frame
	f      *ir.Func
	adopt  *code.Frame
	bytes  []byte
	relocs []code.Reloc
	sites  []code.Site
	starts []code.Offset // by BlockID
	jumps  []jump
	// frameSized lists the instructions that need the size of the frame.
	frameSized []code.Offset
}

// A jump is a field that must get the distance from an instruction to a block.
type jump struct {
	field, from code.Offset
	to          *ir.Block
}

// Compile lowers a function. Given a frame to adopt, it returns nil if the code does not fit that.
func (c *Compiler) Compile(f *ir.Func, adopt *code.Frame) *code.Object {
	c.f, c.adopt = f, adopt
	c.bytes = c.bytes[:0]
	c.relocs = nil
	c.sites = nil
	c.jumps = c.jumps[:0]
	c.frameSized = c.frameSized[:0]
	c.layOutBlocks()
	f.NumberHandlers()
	c.layOutFrame()
	c.starts = append(c.starts[:0], make([]code.Offset, f.Arena().NumBlocks())...)
	c.emitPrologue()
	for i, b := range f.Blocks {
		var next *ir.Block
		if i+1 < len(f.Blocks) {
			next = f.Blocks[i+1]
		}
		c.emitBlock(b, next)
	}
	if c.shared != nil {
		c.shareFrame()
	}
	if c.isConfined() && c.size > adopt.Size+adopt.Spare {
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

func (c *Compiler) emit(in instruction) { c.bytes = encode(c.bytes, in) }

// emitAbout writes an instruction that names a symbol, or something that lies a distance beyond it.
func (c *Compiler) emitAbout(symbol ir.Symbol, distance int32, in instruction) {
	c.relocs = append(c.relocs, code.Reloc{At: c.here() + code.Offset(symbolField), Addend: distance, Symbol: symbol})
	c.emit(in)
}

func (c *Compiler) emitWord(word int32) {
	c.bytes = binary.LittleEndian.AppendUint32(c.bytes, uint32(word))
}

func (c *Compiler) emitFrameSized(in instruction) {
	c.frameSized = append(c.frameSized, c.here())
	c.emit(in)
}

func (c *Compiler) note(b *ir.Block, pos ir.Pos) {
	site := code.Site{Start: c.here(), Handler: code.IndexOf(b.Handler), Pos: pos}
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
	c.sites = append(c.sites, code.Site{Handler: code.NoHandler, Pos: ir.Pos{Origin: c.f.Origin}})
	if !c.isConfined() {
		c.emitFrameSized(instruction{op: opEnter, b: c.self})
	}
	if c.f.ClearsFrame && c.adopt == nil {
		c.emitFrameSized(instruction{op: opClearFrame})
	}
	if c.stackTop != 0 {
		c.emit(instruction{op: opSaveStack, a: c.stackTop})
	}
}

func (c *Compiler) emitBlock(b, next *ir.Block) {
	c.starts[b.ID] = c.here()
	if len(b.Preds) == 0 && slices.ContainsFunc(c.f.Handlers, func(h *ir.Handler) bool { return h.Pad == b }) {
		if c.stackTop != 0 {
			c.emit(instruction{op: opResetStack, detail: 1, a: c.stackTop})
		} else {
			c.emitFrameSized(instruction{op: opResetStack})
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
		c.used(v)
		c.giveBack()
	}
}

func (c *Compiler) finish() *code.Object {
	for _, j := range c.jumps {
		binary.LittleEndian.PutUint32(c.bytes[j.field:], uint32(c.starts[j.to.ID]-j.from))
	}
	for _, at := range c.frameSized {
		in := instruction{op: opcode(binary.LittleEndian.Uint16(c.bytes[at:])), a: -c.size, b: c.size + c.self}
		if in.op == opEnter {
			in.a = c.size
			in.b = c.self
			in.c = c.size + c.outgoing + frameHeader + mem.WordSize
		}
		encode(c.bytes[:at], in)
	}
	object := &code.Object{Bytes: slices.Clone(c.bytes), CodeSize: c.here(), Relocs: c.relocs, Sites: c.sites, Frame: c.shared,
		Probes: slices.Clone(c.f.Probes), ProfileSize: c.f.ProfileSize}
	for _, h := range c.f.Handlers {
		handler := code.Handler{Kind: h.Kind, Type: h.Type, Pad: c.starts[h.Pad.ID], Next: code.IndexOf(h.Next)}
		if h.Filter != nil {
			handler.Filter = c.starts[h.Filter.ID]
		}
		object.Handlers = append(object.Handlers, handler)
	}
	return object
}
