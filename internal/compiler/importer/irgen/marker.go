package irgen

import (
	"github.com/vitro/vitro/internal/compiler/ir"
)

// A Marker is told of whatever could be a misuse of memory, just before the code for it is written.
type Marker interface {
	// Access is a read, a write or a clearing of a place that is indirect or in an array.
	Access(kind ir.Guard, s *Shape, p Place)
	// Store is a write of an item to such a place.
	Store(s *Shape, p Place, it Item)
	// Move is a copy of a block. Its flags are Barrier if it holds references.
	Move(to, from, size *ir.Value, flags ir.Flags)
	// Fill sets a block to a byte.
	Fill(to, value, size *ir.Value)
	// Retag returns the value to use where a word becomes a pointer of another type.
	Retag(v *ir.Value, to ir.Type) *ir.Value
}

// Unmarked is the Marker of a plain run. It does nothing.
type Unmarked struct{}

func (Unmarked) Access(ir.Guard, *Shape, Place)         {}
func (Unmarked) Store(*Shape, Place, Item)              {}
func (Unmarked) Move(_, _, _ *ir.Value, _ ir.Flags)     {}
func (Unmarked) Fill(_, _, _ *ir.Value)                 {}
func (Unmarked) Retag(v *ir.Value, _ ir.Type) *ir.Value { return v }

func (p Place) needsMark() bool { return p.IsIndirect || p.Array != nil }

// marked returns a place as one that the Marker has been told of.
func (p Place) marked() Place {
	p.IsIndirect, p.Array = false, nil
	return p
}
