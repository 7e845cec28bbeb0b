package amd64

import (
	"encoding/binary"
	"slices"

	"github.com/vitro/vitro/internal/compiler/code"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// Options says how to compile one function.
type Options struct {
	Features Features
	// Optimize spends time on the choice of registers.
	Optimize bool
	// CountsAllocations makes the code fill its thread's table of [abi.Tally] entries.
	CountsAllocations bool
	// Adopt is the frame that the code takes over, in place of making one.
	Adopt *code.Frame
}

// Compiler compiles one function at a time, and reuses its memory. The zero value is ready.
type Compiler struct {
	assembler
	Options
	f          *ir.Func
	layout     []*ir.Block
	values     []valueInfo // by ValueID
	blocks     []blockInfo // by BlockID
	selections []selection // backs valueInfo.selection
	allocator
	frame      frame
	forgetting *forgetting

	operands  []*ir.Value // backs valueInfo.operands
	moves     []move
	slowPaths []slowPath
	constants []constant
	tables    []jumpTable
	sites     []code.Site
	// The value that is being emitted: its index in its block, and its site.
	index int
	site  code.Site
}

// A valueInfo is what the back end knows of a value.
type valueInfo struct {
	// selection is nil for a floating value, and for one that the optimizer has dropped.
	*selection
	uses     int32 // by instructions that are emitted
	position position
	global   int32 // 1 plus its index in allocator.globals, or 0 if it stays in its block
	interval int32 // 1 plus its index in allocator.intervals, or 0
}

type blockInfo struct {
	survivors  int32 // its list of them
	start, end position
	weight     float32
	label      label
	// edge is its index among the predecessors of its successor, if that has phis.
	edge  int32
	isPad bool
	// forward is where jumps to the block go instead, if it would hold nothing but a jump.
	forward *ir.Block
}

// cleared returns n zeros, in the memory of s if it has room.
func cleared[T any](s []T, n int) []T {
	s = slices.Grow(s[:0], n)[:n]
	clear(s)
	return s
}

// Compile returns the code of a function, which it uses up. It returns nil if the code does not fit the frame to adopt.
func (c *Compiler) Compile(f *ir.Func, options Options) *code.Object {
	c.reset()
	c.f, c.Options, c.features = f, options, options.Features
	c.operands = c.operands[:0]
	c.slowPaths = c.slowPaths[:0]
	c.constants = c.constants[:0]
	c.tables, c.sites = c.tables[:0], c.sites[:0]
	c.layOutBlocks()
	c.values, c.blocks = cleared(c.values, f.Arena().NumValues()), cleared(c.blocks, f.Arena().NumBlocks())
	c.noteBlocks()
	c.selectInstructions()
	c.buildIntervals()
	c.allocate()
	c.layOutFrame()
	if c.isConfined() && c.frame.size > c.Adopt.Size+c.Adopt.Spare {
		return nil
	}
	c.planForgetting()
	c.emitBlocks()
	return c.finish()
}

// layOutBlocks moves rare blocks to the end, and gives each edge into a phi a block to hold its moves.
func (c *Compiler) layOutBlocks() {
	c.f.Entry().Cold = false
	if c.Optimize {
		c.f.Analyze().Weigh(1)
	}
	c.layout = c.layout[:0]
	var cold []*ir.Block
	place := func(b *ir.Block) {
		if b.Cold || b.Rare {
			cold = append(cold, b)
		} else {
			c.layout = append(c.layout, b)
		}
	}
	for _, b := range c.f.Blocks {
		place(b)
		for i, succ := range b.Succs {
			if b.Terminator().Op != ir.OpJump && succ.HasPhis() {
				middle := c.f.SplitEdge(b, i)
				if b.Loop != nil && !b.Loop.Contains(succ) {
					middle.Loop = succ.Loop
				}
				place(middle)
			}
		}
	}
	c.layout = append(c.layout, cold...)
}

func (c *Compiler) noteBlocks() {
	for _, b := range c.layout {
		if b.HasPhis() {
			for i, pred := range b.Preds {
				c.blocks[pred.ID].edge = int32(i)
			}
		}
	}
	c.f.NumberHandlers()
	for _, h := range c.f.Handlers {
		c.blocks[h.Pad.ID].isPad = true
	}
}

func (c *Compiler) finish() *code.Object {
	for i := 0; i < len(c.slowPaths); i++ {
		c.emitSlowPath(c.slowPaths[i])
	}
	c.trap()
	object := &code.Object{CodeSize: code.Offset(c.here()), Frame: c.frame.shared, Probes: c.f.Probes, ProfileSize: c.f.ProfileSize}
	c.emitData()
	c.resolveLabels()
	object.Bytes, object.Relocs, object.Sites = slices.Clone(c.bytes), slices.Clone(c.relocs), slices.Clone(c.sites)
	for _, h := range c.f.Handlers {
		handler := code.Handler{Kind: h.Kind, Type: h.Type, Pad: c.offsetOf(h.Pad), Next: code.IndexOf(h.Next)}
		if h.Filter != nil {
			handler.Filter = c.offsetOf(h.Filter)
		}
		object.Handlers = append(object.Handlers, handler)
	}
	return object
}

func (c *Compiler) offsetOf(b *ir.Block) code.Offset {
	return code.Offset(c.labels[c.blocks[b.ID].label])
}

// markSite says that the instructions from here on belong to the current value.
func (c *Compiler) markSite() {
	site := c.site
	if last := len(c.sites) - 1; last >= 0 {
		site.Start = c.sites[last].Start
		if c.sites[last] == site {
			return
		}
		if site.Start == code.Offset(c.here()) {
			c.sites = c.sites[:last]
		}
	}
	site.Start = code.Offset(c.here())
	c.sites = append(c.sites, site)
}

// A constant is 16 or 32 bytes that lie after the code.
type constant struct {
	bytes [2 * halfSize]byte
	size  int
	label label
}

// A jumpTable holds each target's distance from its own start.
type jumpTable struct {
	label   label
	targets []label
}

// constant returns memory that starts with a word, and goes on with zeros.
func (c *Compiler) constant(word int64) operand {
	return c.constantBytes(binary.LittleEndian.AppendUint64(make([]byte, 0, 8), uint64(word)))
}

func (c *Compiler) constantBytes(bytes []byte) operand {
	k := constant{size: max(len(bytes), halfSize)}
	copy(k.bytes[:], bytes)
	for _, known := range c.constants[max(len(c.constants)-32, 0):] {
		if known.bytes == k.bytes && known.size == k.size {
			return known.label.operand()
		}
	}
	k.label = c.newLabel()
	c.constants = append(c.constants, k)
	return k.label.operand()
}

func (c *Compiler) emitData() {
	for _, k := range c.constants {
		c.align(k.size, k.size)
		c.bind(k.label)
		c.emit(k.bytes[:k.size]...)
	}
	for _, table := range c.tables {
		c.align(4, 4)
		c.bind(table.label)
		for _, target := range table.targets {
			c.fixups = append(c.fixups, fixup{c.here(), c.labels[table.label], target})
			c.emit32(0)
		}
	}
}
