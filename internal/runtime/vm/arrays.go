package vm

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

func arrayTooLarge() *Failure {
	return Failf(contract.OutOfMemoryException, "Array dimensions exceeded supported range.")
}

// NewVector returns a zero-based array of one dimension.
func (x *Objects) NewVector(element *types.Type, length int) Object {
	return x.Pin(x.NewSized(x.handles.HandleOf(element.Vector()), length))
}

// tryNewVector never collects, and returns null if there is no memory.
func (x *Objects) tryNewVector(element *types.Type, length int) Object {
	table := mem.Addr(x.handles.HandleOf(element.Vector()))
	vector := x.Pin(Object(x.heap.Alloc(&x.mutator, table, length, gc.WithinLimit)))
	if vector != 0 && x.OnAllocate != nil {
		x.OnAllocate(vector)
	}
	return vector
}

// StoreElement writes a reference to a vector.
func (x *Objects) StoreElement(vector Object, index int, o Object) {
	x.Store(vector.At(abi.ArrayDataOffset+mem.WordOffset(index)), o)
}

// VectorOf returns an array of values that hold no references.
func VectorOf[T any](t *Thread, element *types.Type, values []T) Object {
	vector := t.Objects.NewVector(element, len(values))
	copy(Elements[T](vector), values)
	return vector
}

// MapToVector returns an array of the objects that stand for some values.
func MapToVector[T any](t *Thread, element *types.Type, values []T, convert func(T) Object) Object {
	vector := t.Objects.NewVector(element, len(values))
	for i, value := range values {
		t.Objects.StoreElement(vector, i, convert(value))
	}
	return vector
}

// NewArray returns an array of any rank. The lower bounds may be nil.
func (x *Objects) NewArray(array *types.Type, lengths, lowerBounds []int32) Object {
	if array.Kind() == types.Vector || len(lengths) == 1 && (lowerBounds == nil || lowerBounds[0] == 0) {
		return x.NewVector(array.Elem(), int(lengths[0]))
	}
	total := 1
	for i, length := range lengths {
		switch {
		case length < 0:
			panic(Fail(contract.OverflowException))
		case lowerBounds != nil && int(lowerBounds[i])+int(length) > 1<<31:
			const message = "Higher indices will exceed Int32.MaxValue because of large lower bound and/or length."
			panic(Failf(contract.ArgumentOutOfRangeException, message))
		}
		total *= int(length)
		if total > abi.MaxArrayLength || length > abi.MaxArrayLength {
			panic(arrayTooLarge())
		}
	}
	o := x.Pin(x.Allocate(x.handles.HandleOf(array), total))
	bounds := mem.Slice[int32](o.At(abi.ArrayDataOffset), 2*len(lengths))
	copy(bounds, lengths)
	copy(bounds[len(lengths):], lowerBounds)
	return o
}

// ConstructArray does what an array type's constructor does with those arguments: the lengths of nested vectors, a length for
// each dimension, or a lower bound and a length for each.
func (x *Objects) ConstructArray(array *types.Type, args []int32) Object {
	switch {
	case array.Kind() == types.Vector && len(args) > 1:
		outer := x.NewVector(array.Elem(), int(args[0]))
		for i := range outer.Len() {
			x.StoreElement(outer, i, x.ConstructArray(array.Elem(), args[1:]))
		}
		return outer
	case len(args) == array.Rank():
		return x.NewArray(array, args, nil)
	}
	var lengths, lowerBounds []int32
	for i := range array.Rank() {
		lowerBounds = append(lowerBounds, args[2*i])
		lengths = append(lengths, args[2*i+1])
	}
	return x.NewArray(array, lengths, lowerBounds)
}
