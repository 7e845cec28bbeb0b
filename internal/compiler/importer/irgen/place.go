package irgen

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A Place is where a value lies in memory.
type Place struct {
	Base   *ir.Value
	Offset mem.Offset
	Flags  ir.Flags
	Field  ir.Entity
	// IsIndirect says that the program computed the address. Array, if not nil, is the array that it gave an index into.
	// An access to either kind of place is shown to the [Marker].
	IsIndirect bool
	Array      *ir.Value
}

// Pointee is the place that a value points at, which may be null.
func Pointee(address *ir.Value) Place {
	return Place{Base: address, Flags: ir.MayFault, IsIndirect: true}
}

// Invariant is a place in an object or MethodTable whose content never changes.
func Invariant(base *ir.Value, offset mem.Offset, flags ir.Flags) Place {
	return Place{Base: base, Offset: offset, Flags: flags | ir.Invariant}
}

// InstancePlace is the place of a field in an object, or in a struct at an address.
func InstancePlace(base *ir.Value, f *types.Field) Place {
	p := Place{Base: base, Offset: f.Offset(), Flags: ir.MayFault, Field: f}
	p.IsIndirect = f.Owner().IsValueType()
	if !p.IsIndirect {
		p.Offset += abi.FieldsOffset
	}
	return p
}

// Plus returns the place some bytes further on.
func (p Place) Plus(offset mem.Offset) Place {
	p.Offset += offset
	return p
}

// MayBeInHeap is false for locals and statics, which the collector finds without the write barrier.
func MayBeInHeap(address *ir.Value) bool {
	root := address.Root()
	return root.Op != ir.OpLocalAddr && root.Op != ir.OpContext && (root.Op != ir.OpSymbol || root.Sym.Kind != ir.SymStatic)
}

// Offset returns an address that lies some bytes further on.
func (b *Builder) Offset(address, by *ir.Value) *ir.Value {
	result := address.Type
	if result == ir.Ref {
		result = ir.Byref
	}
	sum := b.F.NewValue(ir.OpAdd, result, address, by)
	if address.IsNonNull() && by.Op == ir.OpConst && by.Int >= 0 {
		sum.Flags = ir.NonNull
	}
	return b.Emit(sum)
}

// Interior returns the address of something in an object or struct that is known not to be null.
func (b *Builder) Interior(address *ir.Value, offset mem.Offset) *ir.Value {
	return b.Flagged(ir.OpAdd, ir.Byref, ir.NonNull, address, b.Word(int(offset)))
}

// AddressOf returns the address of a place.
func (b *Builder) AddressOf(p Place) *ir.Value { return b.Offset(p.Base, b.Word(int(p.Offset))) }

// reachable checks a place for null if an access to it might miss the page that catches null.
func (b *Builder) reachable(p Place, size int) Place {
	if p.Base.IsNonNull() {
		p.Flags &^= ir.MayFault
	}
	if p.Flags.Has(ir.MayFault) && (int(p.Offset)+size > abi.NullPageSize/2) {
		b.CheckNull(p.Base)
		p.Flags &^= ir.MayFault
	}
	return p
}

// Access emits a load, a store or an atomic operation.
func (b *Builder) Access(op ir.Op, result, mem ir.Type, p Place, args ...*ir.Value) *ir.Value {
	v := b.F.NewValue(op, result, p.Base)
	v.Args = append(v.Args, args...)
	v.Mem = mem
	v.Int = int64(p.Offset)
	v.Flags = p.Flags
	v.Field = p.Field
	return b.Emit(v)
}

// LoadScalar reads a scalar.
func (b *Builder) LoadScalar(mem ir.Type, p Place) *ir.Value {
	return b.Access(ir.OpLoad, mem.Widened(), mem, b.reachable(p, mem.Size()))
}

// StoreScalar writes a scalar, with the write barrier if it needs one.
func (b *Builder) StoreScalar(mem ir.Type, p Place, v *ir.Value) {
	p = b.reachable(p, mem.Size())
	if mem == ir.Ref && v.Op != ir.OpConst && MayBeInHeap(p.Base) {
		p.Flags |= ir.Barrier
	}
	b.Access(ir.OpStore, ir.Void, mem, p, v)
}

// MethodTable returns the MethodTable of an object.
func (b *Builder) MethodTable(object *ir.Value) *ir.Value {
	return b.LoadScalar(ir.Ptr, Invariant(object, 0, ir.MayFault|ir.NonNull))
}

// Length returns the length of an array or a string.
func (b *Builder) Length(object *ir.Value) *ir.Value {
	return b.LoadScalar(ir.I32, Invariant(object, abi.LengthOffset, ir.MayFault|ir.NonNegative))
}

// CheckIndex checks an index against a 32-bit length, and returns it as a word.
func (b *Builder) CheckIndex(index, length *ir.Value) *ir.Value {
	if index.Type != ir.I32 {
		length = b.Widen(length, true)
	}
	b.Op(ir.OpCheckBounds, ir.Void, index, length)
	return b.Widen(index, true)
}

// Scaled multiplies an index by the size of an element.
func (b *Builder) Scaled(index *ir.Value, size mem.Size) *ir.Value {
	return b.Op(ir.OpMul, ir.I64, index, b.Word(int(size)))
}

// ElementAt returns the place of an element whose index has been checked. The elements start at the offset first.
func (b *Builder) ElementAt(array, index *ir.Value, size mem.Size, first mem.Offset) Place {
	return Place{Base: b.Flagged(ir.OpAdd, ir.Byref, ir.Element|ir.NonNull, array, b.Scaled(index, size)), Offset: first}
}
