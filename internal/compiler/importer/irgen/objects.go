package irgen

import (
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// BoxedAs returns the type of the object that a value becomes.
func BoxedAs(class *types.Type) *types.Type {
	if class.IsNullable() {
		return class.NullableValue()
	}
	return class
}

// ReferenceClass returns a reference type as it is, and nil for any other.
func ReferenceClass(class *types.Type) *types.Type {
	if class.IsReference() {
		return class
	}
	return nil
}

// Alloc makes a zeroed object.
func (m *Memory) Alloc(class *types.Type) *ir.Value {
	handle := m.b.TypeHandle(class)
	size := abi.InstanceSize(class.Layout().Size)
	if size > abi.MaxInlineAlloc || class.Finalizer() != nil {
		v := m.b.Helper(abi.HelperAllocObject, ir.Ref, handle)
		v.Flags |= ir.NonNull
		return v
	}
	v := m.b.About(ir.OpAlloc, ir.Ref, ir.SymType, class)
	v.Int = int64(size)
	return v
}

// NewVector makes an array of one dimension.
func (m *Memory) NewVector(vector *types.Type, length *ir.Value) Item {
	vector.Load()
	v := m.b.About(ir.OpAllocArray, ir.Ref, ir.SymType, vector, m.b.Widen(length, false))
	v.Int = int64(vector.Elem().Size())
	return Object(v, vector)
}

// HasValue returns whether a value boxes to an object and not to null.
func (m *Memory) HasValue(class *types.Type, value Item) *ir.Value {
	if !class.IsNullable() {
		return m.b.Int32(1)
	}
	return m.nullableField(class, value, contract.NullableHasValue).Value()
}

func (m *Memory) nullableField(class *types.Type, value Item, id contract.Field) Item {
	f := class.CoreField(id)
	return m.FieldOf(value, f, m.Shape(f.Type()))
}

// Box makes an object of a value. A Nullable becomes the box of its value, or null.
func (m *Memory) Box(class *types.Type, value Item) Item {
	if class.IsByRefLike() || !class.IsValueType() {
		Invalid("a value of type " + class.String() + " cannot be boxed")
	}
	if !class.IsNullable() {
		box := m.Alloc(class)
		m.Store(m.Shape(class), Place{Base: box, Offset: abi.FieldsOffset}, value)
		return Object(box, class)
	}
	result := m.Temp(m.Shape(m.Core.Object))
	m.b.StoreScalar(ir.Ref, result, m.b.Null())
	m.b.When(m.b.NonZero(m.HasValue(class, value)), func() {
		box := m.Box(class.NullableValue(), m.nullableField(class, value, contract.NullableValue))
		m.b.StoreScalar(ir.Ref, result, box.Value())
	})
	return Scalar(m.b.LoadScalar(ir.Ref, result))
}

// Unbox returns the place of the value in a box. A Nullable is made afresh.
func (m *Memory) Unbox(box *ir.Value, class *types.Type) Place {
	if !class.IsValueType() {
		Invalid("unbox is given a reference type")
	}
	inBox := Place{Base: box, Offset: abi.FieldsOffset}
	if !class.IsNullable() {
		m.b.CheckNull(box)
		m.b.About(ir.OpCheckUnbox, ir.Void, ir.SymType, class, box)
		return inBox
	}
	s := m.Shape(class)
	inner := m.Shape(class.NullableValue())
	result := m.Temp(s)
	m.Zero(s, result)
	m.b.When(m.b.NonZero(box), func() {
		inner.Type.Load()
		isOther := m.b.Compare(ir.Ne, m.b.MethodTable(box), m.b.TypeHandle(inner.Type))
		m.b.When(isOther, func() { m.b.Throw(abi.HelperCastFailed, box, m.b.TypeHandle(class)) })
		m.b.StoreScalar(ir.U8, result, m.b.Int32(1))
		m.Store(inner, result.Plus(class.CoreField(contract.NullableValue).Offset()), m.View(inner, inBox))
	})
	return result
}

func castFlags(v *ir.Value, class *types.Type) (flags ir.Flags) {
	if class.IsExact() {
		flags |= ir.Exact
	}
	if v.IsNonNull() {
		flags |= ir.NonNull
	}
	return flags
}

// surelyCasts trusts a declared class, but no interface: IL may put anything in a variable of one.
func (m *Memory) surelyCasts(it Item, class *types.Type) bool {
	return class == m.Core.Object || it.Class != nil && it.Class.IsReference() && !it.Class.IsInterface() && it.Class.CastsTo(class)
}

// IsInstance returns whether an object is of a type. Null is of none.
func (m *Memory) IsInstance(it Item, class *types.Type) *ir.Value {
	v := m.b.Widen(it.Integer(), false)
	if v.IsConst(0) || m.surelyCasts(it, class) {
		return m.b.NonZero(v)
	}
	class.Load()
	test := m.b.About(ir.OpIsInstance, ir.I32, ir.SymType, class, v)
	test.Flags = castFlags(v, class)
	return test
}

// Cast raises InvalidCastException unless an object is null or of a type.
func (m *Memory) Cast(it Item, class *types.Type) Item {
	v := m.b.Widen(it.Integer(), false)
	if v.IsConst(0) || m.surelyCasts(it, class) {
		return it
	}
	class = BoxedAs(class)
	class.Load()
	m.b.About(ir.OpCheckCast, ir.Void, ir.SymType, class, v).Flags = castFlags(v, class)
	return Object(v, ReferenceClass(class))
}
