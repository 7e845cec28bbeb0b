package eval

import (
	"cmp"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/lookup"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A Value is a variable, or a result. The zero value is the literal null.
type Value struct {
	Type *types.Type
	At   mem.Addr

	// assign is nil unless the value can be changed. It takes one of the same type.
	assign    func(*Evaluator, Value)
	isLiteral bool
	// isStandIn says that only its type means anything.
	isStandIn bool
	// tuples has the names that the declarations by which it was reached give to the elements of tuples.
	tuples tupleNames

	// An argument that has one of these has no type until an overload is chosen. declared is the variable of "out var".
	lambda   *lambda
	declared *Value
}

// Variable returns the value at an address that does not move. For a ref, it is what that refers to.
func Variable(class *types.Type, at mem.Addr) Value {
	if class.Kind() == types.ByRef {
		return Variable(class.Elem(), at.LoadAddr())
	}
	if at == 0 {
		return Value{}
	}
	assign := func(e *Evaluator, v Value) { e.store(class, at, v) }
	return Value{Type: class, At: at, assign: assign}
}

func (e *Evaluator) store(class *types.Type, at mem.Addr, v Value) {
	if class.IsReference() {
		e.Thread.Objects.Store(at, e.Object(v))
	} else {
		e.Thread.Objects.CopyValue(class, at, v.At)
	}
}

func (e *Evaluator) temporary(class *types.Type) Value {
	return Value{Type: class, At: e.Thread.Stack.Scratch(max(class.Size(), mem.WordSize))}
}

func (e *Evaluator) standIn(class *types.Type) Value {
	v := e.temporary(class)
	v.isStandIn = true
	return v
}

// copyOf returns a result that later changes to a variable leave as it is.
func (e *Evaluator) copyOf(v Value) Value {
	if v.assign == nil {
		return v
	}
	result := e.temporary(v.Type)
	mem.Copy(result.At, v.At, v.Type.Size())
	return result.reachedFrom(v)
}

// Reference returns an object as a value of its own class.
func (e *Evaluator) Reference(o vm.Object) Value {
	v := e.temporary(e.core().Object)
	v.At.StoreAddr(o.Addr())
	return e.Actual(v)
}

func (e *Evaluator) boolean(is bool) Value {
	v := e.temporary(e.core().Boolean)
	mem.Store(v.At, is)
	return v
}

func (e *Evaluator) newString(text string) Value {
	return e.Reference(e.Thread.Objects.NewString(text))
}

// IsNull is true of a null reference, and of a nullable that has no value.
func (v Value) IsNull() bool {
	switch {
	case v.Type == nil:
		return true
	case v.isStandIn:
		return false
	case v.Type.IsNullable():
		return !mem.Load[bool](v.At)
	}
	return v.Type.IsReference() && v.At.LoadAddr() == 0
}

// Object returns a value's object, or a new box.
func (e *Evaluator) Object(v Value) vm.Object {
	switch {
	case v.Type == nil:
		return 0
	case v.Type.IsByRefLike() || !v.Type.IsReference() && !v.Type.IsValueType():
		panic(failf("%s cannot be boxed", lookup.Spell(v.Type)))
	}
	return e.Thread.Objects.Box(v.Type, v.At)
}

// Actual returns an object as of its own class, and the content of a box or a nullable.
func (e *Evaluator) Actual(v Value) Value {
	switch {
	case v.IsNull():
		return v
	case v.Type.IsNullable():
		at := v.At.Add(v.Type.CoreField(contract.NullableValue).Offset())
		return Value{Type: v.Type.NullableValue(), At: at, isStandIn: v.isStandIn, tuples: v.tuples}
	case !v.Type.IsReference() || v.isStandIn:
		return v
	}
	o := e.Thread.Objects.Load(v.At)
	class := e.Thread.Handles.TypeOf(o)
	if class.IsValueType() {
		return Value{Type: class, At: o.Data()}
	}
	return Value{Type: class, At: v.At, tuples: v.tuples}
}

// Field returns a field of an object or a struct, or null if there is none of that name.
func (e *Evaluator) Field(v Value, name string) Value {
	v = e.Actual(v)
	if v.IsNull() {
		return Value{}
	}
	f := v.Type.FieldNamed(name)
	if f == nil || f.IsStatic() {
		return Value{}
	}
	return e.InstanceField(v, f)
}

// InstanceField takes a value that is not null, and a field of its type.
func (e *Evaluator) InstanceField(v Value, f *types.Field) Value {
	var field Value
	switch {
	case v.isStandIn:
		field = e.standIn(f.Type())
	case v.Type.IsReference():
		field = Variable(f.Type(), e.Object(v).Data().Add(f.Offset()))
	default:
		field = Variable(f.Type(), v.At.Add(f.Offset()))
	}
	return field.reachedFrom(v).DeclaredBy(f.Owner().Assembly().Module(), f.Token())
}

// staticField reads a thread static as some thread sees it.
func (e *Evaluator) staticField(f *types.Field, owner *vm.Thread) Value {
	t := e.Thread
	if f.Flags().Has(metadata.FieldLiteral) {
		return e.constant(f.Owner().Assembly().Module(), f.Token(), f.Type())
	}
	if !t.Runtime.Initializers.HasRun(f.Owner()) {
		e.run(func() { t.Runtime.Initializers.Run(t, f.Owner()) })
	}
	v := Variable(f.Type(), t.Runtime.Statics.Address(cmp.Or(owner, t), f))
	// Optimized code may have folded it.
	if f.Flags().Has(metadata.FieldInitOnly) {
		v.assign = nil
	}
	return v.DeclaredBy(f.Owner().Assembly().Module(), f.Token())
}

// Element returns one of an array, by its place in memory.
func (e *Evaluator) Element(array Value, index int) Value {
	o := e.Object(array)
	class := e.Thread.Handles.TypeOf(o)
	first := o.At(abi.ArrayDataOffset)
	if class.Kind() == types.Array {
		first = first.After(mem.Size(2*class.Rank()) * mem.SizeOf[int32]())
	}
	return Variable(class.Elem(), first.After(mem.Size(index)*class.Elem().Size())).reachedFrom(array)
}

// bounds takes an array as of its own class.
func (e *Evaluator) bounds(array Value) (lengths, lowest []int32) {
	o := e.Object(array)
	if array.Type.Kind() == types.Vector {
		return []int32{int32(o.Len())}, []int32{0}
	}
	rank := array.Type.Rank()
	both := mem.Slice[int32](o.At(abi.ArrayDataOffset), 2*rank)
	return both[:rank], both[rank:]
}

// Assign converts a value as an assignment does, and stores it. It returns what it stored.
func (e *Evaluator) Assign(to, v Value) Value {
	if e.isDry {
		return to
	}
	if to.assign == nil {
		panic(failure("that cannot be changed"))
	}
	v = e.convert(v, to.Type)
	to.assign(e, v)
	return v
}

// IsTrue takes a bool.
func (e *Evaluator) IsTrue(v Value) bool {
	return mem.Load[bool](e.convert(e.Actual(v), e.core().Boolean).At)
}

func spell(class *types.Type) string {
	if class == nil {
		return "null"
	}
	return lookup.Spell(class)
}
