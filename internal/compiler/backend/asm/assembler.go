package asm

import (
	"encoding/binary"

	"github.com/vitro/vitro/internal/compiler/code"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// An Assembler collects the bytes of one function. Call Reset before each.
type Assembler struct {
	Features Features
	// IsShareable has symbols read from a table, through SymbolReg. See [code.Object].
	IsShareable bool

	bytes   []byte
	labels  []spot
	gaps    []gap
	fixups  []fixup
	symbols []ir.Symbol
	relocs  []code.Reloc
	// tableEntries has the index in relocs of each symbol, in code that takes them from a table.
	tableEntries map[ir.Symbol]int
}

// Reset starts a new piece of code in the same memory.
func (a *Assembler) Reset() {
	a.bytes = a.bytes[:0]
	a.labels = append(a.labels[:0], spot{})
	a.gaps, a.fixups = a.gaps[:0], a.fixups[:0]
	a.symbols, a.relocs = a.symbols[:0], a.relocs[:0]
	clear(a.tableEntries)
}

// Here returns the offset of the next byte, as it is before Finish.
func (a *Assembler) Here() int32 { return int32(len(a.bytes)) }

// Emit appends bytes.
func (a *Assembler) Emit(b ...byte) { a.bytes = append(a.bytes, b...) }

// Emit32 appends four bytes.
func (a *Assembler) Emit32(v int32) { a.bytes = binary.LittleEndian.AppendUint32(a.bytes, uint32(v)) }

func (a *Assembler) emit64(v int64) { a.bytes = binary.LittleEndian.AppendUint64(a.bytes, uint64(v)) }

// Symbol returns the memory at a symbol, whose distance the linker fills in.
func (a *Assembler) Symbol(s ir.Symbol) Operand {
	a.symbols = append(a.symbols, s)
	return Operand{kind: atSymbol, ref: int32(len(a.symbols) - 1)}
}

// Into returns an assembler that appends to a buffer. It must be Reset before it is given a label.
func Into(buffer []byte) Assembler { return Assembler{bytes: buffer} }

// Bytes returns code that has no labels. It is valid until the next Reset, as is the result of Relocs.
func (a *Assembler) Bytes() []byte { return a.bytes }

// Relocs returns the places in the code that name symbols.
func (a *Assembler) Relocs() []code.Reloc { return a.relocs }
