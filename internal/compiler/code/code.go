// Package code is what a back end makes of a function: bytes, tables and symbolic references, with no address in
// them. It is the boundary between the back ends and the runtime.
//
// Every function keeps a frame pointer: it points at the caller's frame pointer, and the return address lies one word
// above. That chain is all that unwinding needs. A function with handlers saves every callee-saved register and keeps
// nothing in them across a throw, so entering a handler restores none.
//
// A program keeps the [Tables] of all its code, and reads few of them. So an [Encoder] packs them into a few bytes for each row,
// which are stored, linked and searched as they are.
package code

import (
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// Offset is a distance from the start of an Object's bytes.
type Offset int32

// Object is one function's relocatable code. It is entered at offset 0, and is immutable.
type Object struct {
	Bytes []byte
	// CodeSize is how many of the bytes are instructions; constants and jump tables follow them.
	CodeSize Offset
	Relocs   []Reloc
	// IsShareable says that the bytes need no linking, so that all methods which have the same ones can run one copy. They find the
	// symbol of each relocation in a table: the code is entered with its address, and keeps that at TableSlot.
	IsShareable bool
	Tables      Tables
	// Names lists the call targets and types that the tables refer to.
	Names []ir.Entity
	// ProfileSize is that of the function.
	ProfileSize int32
	// ILSize is that of its method, for the counts that a program can ask for.
	ILSize int32
}

// TableSlot is where, from the frame pointer, shareable code keeps the address of its table of symbols.
const TableSlot mem.Offset = -mem.WordSize

// TableEntry returns where, from the address of such a table, the address of a relocation's symbol lies.
func TableEntry(reloc int) mem.Offset { return -mem.WordOffset(reloc + 1) }

// Clone returns a copy with relocations and names of its own.
func (o *Object) Clone() *Object {
	c := *o
	c.Relocs = slices.Clone(o.Relocs)
	c.Names = slices.Clone(o.Names)
	return &c
}

// Reloc asks the linker to fill the four bytes at At with the symbol's address, plus Addend, less their own address.
type Reloc struct {
	At     Offset
	Addend int32
	Symbol ir.Symbol
}

// Frame describes a frame of quick code to the code that takes it over.
type Frame struct {
	// Size is the distance from the frame pointer down to the end of the frame's fixed part.
	Size int32
	// Locals gives each shared local's distance from the frame pointer.
	Locals []int32
	// Spare, if not zero, is how many bytes below Size are free for OSR code. It cannot make the frame larger,
	// since memory has been allocated on the stack.
	Spare int32
}

// Positions returns a function that gives the place in IL of the instruction that holds a byte. Equal places compare equal.
func (o *Object) Positions() func(Offset) ir.Pos {
	callers := o.Tables.table(originTable)
	origins := make([]*ir.Origin, callers.rows+1)
	posOf := func(p Place) ir.Pos { return ir.Pos{Origin: origins[p.Origin], Offset: p.Offset} }
	for row := range callers.rows {
		origins[row+1] = &ir.Origin{Method: o.Names[row], Caller: posOf(placeIn(&callers, row))}
	}
	return func(offset Offset) ir.Pos { return posOf(o.Tables.SiteAt(offset).Place) }
}
