package amd64

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/backend/asm"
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
	// Shareable asks for quick code that instantiations can share. It does not go with CountsAllocations.
	Shareable bool
	// OSRFrame is the frame that the code takes over, in place of making one.
	OSRFrame *code.Frame
}

// Compiler compiles one function at a time, and reuses its memory. The zero value is ready.
//
// It lays out the blocks and writes the jumps between them. Its parts do the rest.
type Compiler struct {
	f       *ir.Func
	options Options
	layout  []*ir.Block
	blocks  []blockInfo // by BlockID

	a         asm.Assembler
	sel       selector
	alloc     allocator
	frame     frame
	loc       locations
	moves     parallelMove
	data      dataPool
	sites     siteTable
	slow      slowPaths
	forgetter forgetter
	dead      deadFinder
	emitter   emitter
	encoder   code.Encoder
}

type blockInfo struct {
	label asm.Label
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

// Compile returns the code of a function, which it uses up. It returns nil if the code does not fit the frame to take over.
func (c *Compiler) Compile(f *ir.Func, options Options) *code.Object {
	c.reset(f, options)
	c.layOutBlocks()
	selectVectors(f, options.Optimize)
	c.noteBlocks()
	c.sel.selectInstructions(f, c.layout, options.Optimize)
	c.allocateRegisters()
	c.frame.layOut(c.layout, &c.sel, &c.alloc)
	if c.frame.isConfined() && c.frame.size > options.OSRFrame.Size+options.OSRFrame.Spare {
		return nil
	}
	c.dead.reset(&c.frame, &c.alloc)
	switch {
	case f.HasExactRoots:
		c.forgetter.plan(f, c.layout)
	case options.Optimize && !options.CountsAllocations && !f.KeepsDeadValues:
		c.dead.find(f, c.layout, &c.sel, &c.alloc)
	}
	c.emitBlocks()
	return c.finish()
}

// reset empties each part, and gives it the others that it uses.
func (c *Compiler) reset(f *ir.Func, options Options) {
	c.f, c.options = f, options
	a := &c.a
	a.Reset()
	a.Features, a.IsShareable = options.Features, options.Shareable
	c.sites = siteTable{a: a, all: c.sites.all[:0]}
	c.slow = slowPaths{a: a, sites: &c.sites, all: c.slow.all[:0], savesSpace: !options.Optimize}
	c.data = dataPool{a: a, constants: c.data.constants[:0], tables: c.data.tables[:0]}
	c.frame.reset(f, &c.options, a, &c.slow)
	c.loc = locations{a: a, sel: &c.sel, alloc: &c.alloc, frame: &c.frame, data: &c.data}
	c.moves = parallelMove{a: a, sel: &c.sel, loc: &c.loc, copies: c.moves.copies[:0], loads: c.moves.loads[:0]}
	c.forgetter = forgetter{a: a, sel: &c.sel, alloc: &c.alloc}
	c.emitter = emitter{f: f, options: &c.options, a: a, sel: &c.sel, alloc: &c.alloc, loc: &c.loc, moves: &c.moves,
		data: &c.data, slow: &c.slow, frame: &c.frame, forgetter: &c.forgetter}
}

// layOutBlocks moves rare blocks to the end, and gives each edge into a phi a block to hold its moves.
func (c *Compiler) layOutBlocks() {
	c.f.Entry().Cold = false
	if c.options.Optimize {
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
	c.blocks = cleared(c.blocks, c.f.Arena().NumBlocks())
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
	c.slow.emitAll()
	c.a.Trap()
	object := &code.Object{CodeSize: code.Offset(c.a.Here()), IsShareable: c.options.Shareable}
	c.data.emit()
	c.a.ResolveLabels()
	object.Bytes = slices.Clone(c.a.Bytes())
	object.Relocs = slices.Clone(c.a.Relocs())
	layout := code.Layout{Marks: c.sites.all, OffsetOf: c.offsetOf, Frame: c.frame.shared, Usage: c.dead.usage, DeadCells: c.dead.cells}
	c.encoder.Describe(object, c.f, layout)
	return object
}

func (c *Compiler) offsetOf(b *ir.Block) code.Offset { return c.a.OffsetOf(c.blocks[b.ID].label) }
