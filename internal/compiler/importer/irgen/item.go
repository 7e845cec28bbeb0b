package irgen

import (
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/typesys/types"
)

// An Item is a value of any type, as it lies on the evaluation stack.
type Item struct {
	// Parts holds a scalar, the scalars of a struct, or the address of a struct that stays in memory.
	Parts [ir.MaxResults]*ir.Value
	// Shape is nil unless the item is a struct.
	Shape *Shape
	// Class is a scalar's declared type, if that is known.
	Class *types.Type
	// Method is what ldftn or ldvirtftn named.
	Method *types.Method
}

// Scalar returns the item for a number, an address or a reference.
func Scalar(v *ir.Value) Item { return Item{Parts: [ir.MaxResults]*ir.Value{v}} }

// Object is Scalar with a declared type, which may be nil.
func Object(v *ir.Value, class *types.Type) Item {
	return Item{Parts: [ir.MaxResults]*ir.Value{v}, Class: class}
}

// Values returns the IR values that the item is passed as.
func (it *Item) Values() []*ir.Value {
	if it.Shape == nil || it.Shape.InMemory {
		return it.Parts[:1]
	}
	return it.Parts[:len(it.Shape.Parts)]
}

// Value returns the scalar that the item must be.
func (it Item) Value() *ir.Value {
	if it.Shape != nil {
		Invalid("a struct is used as a number or reference")
	}
	return it.Parts[0]
}

// Integer returns the integer, address or reference that the item must be.
func (it Item) Integer() *ir.Value {
	if !it.Value().Type.IsInteger() {
		Invalid("a float is used as an integer or reference")
	}
	return it.Parts[0]
}

// Invalid refuses the method that is being imported, with InvalidProgramException.
func Invalid(reason string) {
	panic(&types.Error{Kind: types.InvalidProgram, Message: "Common Language Runtime detected an invalid program: " + reason + "."})
}
