package amd64

import (
	"github.com/vitro/vitro/internal/compiler/backend/asm"
	"github.com/vitro/vitro/internal/compiler/backend/frame"
	"github.com/vitro/vitro/internal/compiler/backend/mir"
	"github.com/vitro/vitro/internal/compiler/code"
)

// A Target is a [backend.Target] for x86-64. It reuses its memory from one function to the next.
type Target struct {
	Features Features

	selector selector
	encoder  encoder
}

// Alignment is what the address of optimized code must be a multiple of.
const Alignment = asm.LineSize

// Machine gives quick code no register that calls keep, so that its prologue has none to save.
func (t *Target) Machine(options mir.Options) *mir.Machine {
	if options.Optimize {
		return &optimizedMachine
	}
	return &quickMachine
}

// Select chooses the instructions.
func (t *Target) Select(b *mir.Builder) {
	f := b.F
	selectVectors(f.Source, f.Options.Optimize)
	if f.Options.Shareable {
		f.Reserved = mir.SetOf(asm.SymbolReg)
	}
	s := &t.selector
	*s = selector{b: b, f: f, features: t.Features, optimize: f.Options.Optimize, params: s.params[:0], operands: s.operands}
	s.placeParams()
	b.Fill(s)
}

// Improve drops the comparisons whose flags are set already.
func (t *Target) Improve(f *mir.Func) {
	for _, b := range f.Blocks {
		reuseFlags(b)
	}
}

// Encode writes the bytes and the tables.
func (t *Target) Encode(f *mir.Func, fr *frame.Frame) *code.Object {
	return t.encoder.encode(f, fr, t.Features)
}
