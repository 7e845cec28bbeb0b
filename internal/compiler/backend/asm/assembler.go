package asm

import (
	"encoding/binary"

	"github.com/vitro/vitro/internal/compiler/code"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// A Label is a place in the code. Zero is none.
type Label int32

const unbound = -1

// Operand returns the memory at a label.
func (l Label) Operand() Operand { return Operand{kind: atLabel, ref: int32(l)} }

// A fixup asks for four bytes to be a label's distance from another place.
type fixup struct {
	at, from int32
	target   Label
}

// An Assembler collects the bytes of one function. Call Reset before each.
type Assembler struct {
	Features Features
	// IsShareable has symbols read from a table, through SymbolReg. See [code.Object].
	IsShareable bool

	bytes   []byte
	labels  []int32
	fixups  []fixup
	symbols []ir.Symbol
	relocs  []code.Reloc
	// tableEntries has the index in relocs of each symbol, in code that takes them from a table.
	tableEntries map[ir.Symbol]int
}

// Reset starts a new piece of code in the same memory.
func (a *Assembler) Reset() {
	a.bytes = a.bytes[:0]
	a.labels = append(a.labels[:0], unbound)
	a.fixups = a.fixups[:0]
	a.symbols, a.relocs = a.symbols[:0], a.relocs[:0]
	clear(a.tableEntries)
}

// Here returns the offset of the next byte.
func (a *Assembler) Here() int32 { return int32(len(a.bytes)) }

// Emit appends bytes.
func (a *Assembler) Emit(b ...byte) { a.bytes = append(a.bytes, b...) }

// Emit32 appends four bytes.
func (a *Assembler) Emit32(v int32) { a.bytes = binary.LittleEndian.AppendUint32(a.bytes, uint32(v)) }

func (a *Assembler) emit64(v int64) { a.bytes = binary.LittleEndian.AppendUint64(a.bytes, uint64(v)) }

// Bind puts a label at the next byte.
func (a *Assembler) Bind(l Label) { a.labels[l] = a.Here() }

// NewLabel returns a label that is not yet bound.
func (a *Assembler) NewLabel() Label {
	a.labels = append(a.labels, unbound)
	return Label(len(a.labels) - 1)
}

// LabelHere returns a label that is bound to the next byte.
func (a *Assembler) LabelHere() Label {
	l := a.NewLabel()
	a.Bind(l)
	return l
}

// Symbol returns the memory at a symbol, whose distance the linker fills in.
func (a *Assembler) Symbol(s ir.Symbol) Operand {
	a.symbols = append(a.symbols, s)
	return Operand{kind: atSymbol, ref: int32(len(a.symbols) - 1)}
}

// ResolveLabels fills in the distances to labels, once all are bound.
func (a *Assembler) ResolveLabels() {
	for _, f := range a.fixups {
		binary.LittleEndian.PutUint32(a.bytes[f.at:], uint32(a.labels[f.target]-f.from))
	}
}

// Align pads with long no-ops, unless that takes more than most bytes.
func (a *Assembler) Align(boundary, most int) {
	nops := [...]string{"", "\x90", "\x66\x90", "\x0F\x1F\x00", "\x0F\x1F\x40\x00", "\x0F\x1F\x44\x00\x00",
		"\x66\x0F\x1F\x44\x00\x00", "\x0F\x1F\x80\x00\x00\x00\x00", "\x0F\x1F\x84\x00\x00\x00\x00\x00"}
	for left := -len(a.bytes) & (boundary - 1); left > 0 && left <= most; left -= min(left, len(nops)-1) {
		a.bytes = append(a.bytes, nops[min(left, len(nops)-1)]...)
	}
}

// Into returns an assembler that appends to a buffer. It must be Reset before it is given a label.
func Into(buffer []byte) Assembler { return Assembler{bytes: buffer} }

// Bytes returns the code so far. It is valid until the next Reset, as is the result of Relocs.
func (a *Assembler) Bytes() []byte { return a.bytes }

// Relocs returns the places in the code that name symbols.
func (a *Assembler) Relocs() []code.Reloc { return a.relocs }

// OffsetOf returns where a label is bound.
func (a *Assembler) OffsetOf(l Label) code.Offset { return code.Offset(a.labels[l]) }

// EmitDistance emits four bytes that say how far one label lies beyond another, which is already bound.
func (a *Assembler) EmitDistance(from, to Label) {
	a.fixups = append(a.fixups, fixup{a.Here(), a.labels[from], to})
	a.Emit32(0)
}
