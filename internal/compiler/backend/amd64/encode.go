package amd64

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/backend/asm"
	"github.com/vitro/vitro/internal/compiler/backend/frame"
	"github.com/vitro/vitro/internal/compiler/backend/mir"
	"github.com/vitro/vitro/internal/compiler/code"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// An encoder writes the bytes of one function at a time, and reuses its memory. It has a file for each kind of instruction.
type encoder struct {
	f     *mir.Func
	frame *frame.Frame
	a     asm.Assembler
	data  dataPool
	sites siteTable
	slow  slowPaths
	// starts and ends have the labels of the blocks, by index. A block that ends no aligned loop has none for its end.
	starts, ends []asm.Label
	tables       code.Encoder

	// block is the one that is being encoded, and following has its instructions after the current one.
	block     *mir.Block
	following []*mir.Instr
}

func (e *encoder) encode(f *mir.Func, fr *frame.Frame, features Features) *code.Object {
	e.f, e.frame = f, fr
	a := &e.a
	a.Reset()
	a.Features, a.IsShareable = features, f.Options.Shareable
	e.sites = siteTable{a: a, all: e.sites.all[:0], current: code.Mark{Handler: code.NoHandler, Pos: ir.Pos{Origin: f.Source.Origin}}}
	e.slow = slowPaths{a: a, sites: &e.sites, all: e.slow.all[:0]}
	e.data = dataPool{a: a, constants: e.data.constants[:0], tables: e.data.tables[:0]}
	e.starts = e.starts[:0]
	e.ends = mir.Cleared(e.ends, len(f.Blocks))
	for range f.Blocks {
		e.starts = append(e.starts, a.NewLabel())
	}
	e.sites.mark()
	e.setFramePointer()
	for _, b := range f.Blocks {
		e.encodeBlock(b)
	}
	return e.finish()
}

func (e *encoder) encodeBlock(b *mir.Block) {
	if b.LoopEnd != nil {
		end := &e.ends[b.LoopEnd.Index]
		if *end == 0 {
			*end = e.a.NewLabel()
		}
		e.a.AlignLoop(*end)
	}
	e.a.Bind(e.starts[b.Index])
	e.block = b
	for i, in := range b.Instrs {
		e.following = b.Instrs[i+1:]
		e.enterSite(in)
		e.encodeInstr(in)
	}
	if end := e.ends[b.Index]; end != 0 {
		e.a.Bind(end)
	}
}

// enterSite makes an instruction the current one. Quick code records only the places where the runtime can stop it, and no move is one.
func (e *encoder) enterSite(in *mir.Instr) {
	site := &e.sites.current
	site.Dead = in.Dead
	v := in.Site
	if v != nil {
		site.Handler = code.IndexOf(v.Block.Handler)
		if v.Pos.Origin != nil {
			site.Pos = v.Pos
		}
	}
	if e.f.Options.Optimize || v != nil && v.MayThrow() {
		e.sites.mark()
	}
}

func (e *encoder) finish() *code.Object {
	a := &e.a
	e.slow.emitAll()
	a.Trap()
	end := a.LabelHere()
	e.data.emit()
	object := &code.Object{Bytes: a.Finish(), IsShareable: e.f.Options.Shareable}
	object.CodeSize = a.OffsetOf(end)
	object.Relocs = slices.Clone(a.Relocs())
	layout := code.Layout{Marks: e.sites.finish(), Frame: e.frame.Shared, Usage: e.frame.Usage, DeadCells: e.frame.DeadCells}
	if len(e.f.Source.Handlers) > 0 {
		offsets := map[*ir.Block]code.Offset{}
		for _, b := range e.f.Blocks {
			offsets[b.Source] = a.OffsetOf(e.starts[b.Index])
		}
		layout.OffsetOf = func(b *ir.Block) code.Offset { return offsets[b] }
	}
	e.tables.Describe(object, e.f.Source, layout)
	return object
}

func (e *encoder) encodeInstr(in *mir.Instr) {
	switch op := in.Op; {
	case op == mir.Move:
		e.encodeMove(in)
	case op == opLoad:
		e.a.Load(in.Type, reg(in, 0), e.operand(in, 1))
	case op < mir.FirstOwnOpcode:
		e.encodeNeutral(in)
	case op <= opBswap:
		e.encodeUnary(in)
	case op <= opAndn:
		e.encodeBinary(in)
	case op <= opRor:
		e.encodeShift(in)
	case op <= opXorTo:
		e.encodeStore(in)
	case op <= opIdiv:
		e.encodeWide(in)
	case op <= opUcomis:
		e.encodeTest(in)
	case op <= opCountBranch:
		e.encodeOnFlags(in)
	case op <= opFloatToUint:
		e.encodeFloat(in)
	case op <= opNamedUnusual:
		e.encodeLanes(in)
	case op <= opStackAlloc:
		e.encodeAccess(in)
	case op <= opInitType:
		e.encodeObjectOperation(in)
	case op <= opSample:
		e.encodeProbe(in)
	case op <= opResetStack:
		e.encodeCall(in)
	default:
		e.encodeTerminator(in)
	}
}

func (e *encoder) encodeNeutral(in *mir.Instr) {
	switch in.Op {
	case mir.OpenFrame:
		e.openFrame(in)
	case mir.Forget:
		e.a.StoreImm(ir.I64, e.operand(in, 0), 0)
	case mir.Jump:
		e.goTo(e.block.Succs[0])
	}
}
