package vm

import (
	"unicode/utf16"
	"unicode/utf8"
	"unsafe"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/typesys/types"
)

// An Object is a reference to a managed object. Zero is null.
type Object mem.Addr

// Addr returns the address of the object's MethodTable pointer.
func (o Object) Addr() mem.Addr { return mem.Addr(o) }

// At returns an address in the object.
func (o Object) At(offset int) mem.Addr { return mem.Addr(o).Add(offset) }

// Data returns the address of the object's fields, or of the value in a box.
func (o Object) Data() mem.Addr { return o.At(abi.FieldsOffset) }

// Len returns the length of an array or a string.
func (o Object) Len() int { return int(mem.Load[int32](o.At(abi.LengthOffset))) }

// Chars views a string's characters.
func (o Object) Chars() []uint16 { return mem.Slice[uint16](o.At(abi.StringCharsOffset), o.Len()) }

// Text returns a string's text, or "" for null.
func (o Object) Text() string {
	if o == 0 {
		return ""
	}
	return TextOf(o.Chars())
}

// TextOf converts UTF-16. Half a surrogate pair becomes U+FFFD.
func TextOf(chars []uint16) string {
	text := make([]byte, len(chars))
	for i, char := range chars {
		if char >= utf8.RuneSelf {
			return string(utf16.Decode(chars))
		}
		text[i] = byte(char)
	}
	return unsafe.String(unsafe.SliceData(text), len(text))
}

// Elements views a vector's elements, or nothing for null. Use [Thread.Store] to write a reference.
func Elements[T any](vector Object) []T {
	if vector == 0 {
		return nil
	}
	return mem.Slice[T](vector.At(abi.ArrayDataOffset), vector.Len())
}

// Pin keeps an object alive and in place until the bound function returns.
func (t *Thread) Pin(o Object) Object {
	t.pins = append(t.pins, o.Addr())
	return o
}

// Load reads a reference, and pins its object.
func (t *Thread) Load(slot mem.Addr) Object { return t.Pin(Object(slot.Word())) }

// Store writes a reference.
func (t *Thread) Store(slot mem.Addr, o Object) { t.Heap.Store(slot, o.Addr()) }

// Field returns the address of an object's field.
func (t *Thread) Field(o Object, name string) mem.Addr { return o.At(OffsetOf(t.TypeOf(o), name)) }

// Get reads a reference field.
func (t *Thread) Get(o Object, name string) Object { return t.Load(t.Field(o, name)) }

// Set writes a reference field.
func (t *Thread) Set(o Object, name string, value Object) { t.Store(t.Field(o, name), value) }

// CopyValue copies a value of any type to anywhere.
func (t *Thread) CopyValue(of *types.Type, to, from mem.Addr) {
	mem.Copy(to, from, of.Size())
	if of.ContainsReferences() {
		t.Heap.Written(to, of.Size())
	}
}

// Allocate returns a zeroed object, which is not pinned. The length counts only for arrays and strings.
func (t *Thread) Allocate(handle TypeHandle, length int) Object {
	table := mem.Addr(handle)
	object := t.Heap.Alloc(&t.mutator, table, length, gc.WithinBudget)
	if object == 0 {
		object = t.collectAndAllocate(table, length)
	}
	if t.Allocating != nil {
		t.Allocating(Object(object))
	}
	if mem.Load[abi.MTFlag](table+abi.MTFlags)&abi.HasFinalizer != 0 {
		t.WatchForFinalization(Object(object))
	}
	return Object(object)
}

func (t *Thread) collectAndAllocate(table mem.Addr, length int) mem.Addr {
	// Compacting goes by what the full collection before it found.
	for _, depth := range [...]gc.Depth{gc.AsNeeded, gc.Full, gc.Exhaustive} {
		generation := gc.MaxGeneration
		if depth == gc.AsNeeded {
			generation = 0
		}
		t.Collect(depth, generation)
		if object := t.Heap.Alloc(&t.mutator, table, length, gc.WithinLimit); object != 0 {
			return object
		}
	}
	panic(t.outOfMemoryException())
}

// New returns an object whose constructor has not run.
func (t *Thread) New(class *types.Type) Object { return t.Pin(t.Allocate(t.HandleOf(class), 0)) }

// NewSized is Allocate for a length that a program gave.
func (t *Thread) NewSized(handle TypeHandle, length int) Object {
	isString := mem.Load[uint32](mem.Addr(handle)+abi.MTBaseSize) == abi.StringBaseSize
	switch {
	case isString && uint(length) > abi.MaxStringLength:
		panic(t.outOfMemoryException())
	case length < 0:
		panic(Fail("System.OverflowException"))
	case length > abi.MaxArrayLength:
		panic(arrayTooLarge())
	}
	return t.Allocate(handle, length)
}

func arrayTooLarge() *Failure {
	return Failf("System.OutOfMemoryException", "Array dimensions exceeded supported range.")
}

// NewVector returns a zero-based array.
func (t *Thread) NewVector(element *types.Type, length int) Object {
	return t.Pin(t.NewSized(t.HandleOf(element.Vector()), length))
}

// VectorOf returns an array of values that hold no references.
func VectorOf[T any](t *Thread, element *types.Type, values []T) Object {
	vector := t.NewVector(element, len(values))
	copy(Elements[T](vector), values)
	return vector
}

// MapToVector returns an array of the objects that stand for some values.
func MapToVector[T any](t *Thread, element *types.Type, values []T, convert func(T) Object) Object {
	vector := t.NewVector(element, len(values))
	for i, value := range values {
		t.Store(vector.At(abi.ArrayDataOffset+i*mem.WordSize), convert(value))
	}
	return vector
}

// NewArray returns an array of any rank. The lower bounds may be nil.
func (t *Thread) NewArray(array *types.Type, lengths, lowerBounds []int32) Object {
	if array.Kind() == types.Vector || len(lengths) == 1 && (lowerBounds == nil || lowerBounds[0] == 0) {
		return t.NewVector(array.Elem(), int(lengths[0]))
	}
	total := 1
	for i, length := range lengths {
		switch {
		case length < 0:
			panic(Fail("System.OverflowException"))
		case lowerBounds != nil && int(lowerBounds[i])+int(length) > 1<<31:
			panic(Failf("System.ArgumentOutOfRangeException", "Higher indices will exceed Int32.MaxValue because of large lower bound and/or length."))
		}
		total *= int(length)
		if total > abi.MaxArrayLength || length > abi.MaxArrayLength {
			panic(arrayTooLarge())
		}
	}
	o := t.Pin(t.Allocate(t.HandleOf(array), total))
	bounds := mem.Slice[int32](o.At(abi.ArrayDataOffset), 2*len(lengths))
	copy(bounds, lengths)
	copy(bounds[len(lengths):], lowerBounds)
	return o
}

// ConstructArray does what an array type's constructor does with those arguments.
func (t *Thread) ConstructArray(array *types.Type, args []int32) Object {
	switch {
	case array.Kind() == types.Vector && len(args) > 1:
		return MapToVector(t, array.Elem(), make([]struct{}, t.NewVector(t.Core.UInt8, int(args[0])).Len()), func(struct{}) Object {
			return t.ConstructArray(array.Elem(), args[1:])
		})
	case len(args) == array.Rank():
		return t.NewArray(array, args, nil)
	}
	var lengths, lowerBounds []int32
	for i := range array.Rank() {
		lowerBounds = append(lowerBounds, args[2*i])
		lengths = append(lengths, args[2*i+1])
	}
	return t.NewArray(array, lengths, lowerBounds)
}

// NewString returns a managed copy of some text.
func (t *Thread) NewString(text string) Object {
	length := 0
	for _, r := range text {
		length += utf16.RuneLen(r)
	}
	s := t.newString(length)
	chars := s.Chars()[:0]
	for _, r := range text {
		if r < utf8.RuneSelf {
			chars = append(chars, uint16(r))
		} else {
			chars = utf16.AppendRune(chars, r)
		}
	}
	return s
}

func (t *Thread) newString(length int) Object {
	if length == 0 {
		return Object(t.LiteralCell(t.Default, "").Word())
	}
	return t.Pin(t.NewSized(TypeHandle(t.stringTable.get(func() mem.Addr { return mem.Addr(t.HandleOf(t.Core.String)) })), length))
}

// NewStringOf returns a string of the given characters.
func (t *Thread) NewStringOf(chars []uint16) Object {
	s := t.newString(len(chars))
	copy(s.Chars(), chars)
	return s
}

// Box returns the value at an address as an object. The address must not move.
func (t *Thread) Box(of *types.Type, value mem.Addr) Object {
	switch {
	case of.IsReference():
		return t.Load(value)
	case of.IsNullable() && !mem.Load[bool](value):
		return 0
	case of.IsNullable():
		return t.Box(of.NullableValue(), value.Add(of.FieldNamed("value").Offset()))
	}
	box := t.New(of)
	mem.Copy(box.Data(), value, of.Size())
	return box
}

// Unbox stores an object as a value of a type that it is known to fit. Null gives zeros.
func (t *Thread) Unbox(of *types.Type, to mem.Addr, o Object) {
	switch {
	case of.IsReference():
		t.Store(to, o)
	case o == 0:
		mem.Clear(to, of.Size())
	case of.IsNullable():
		mem.Store(to, true)
		t.Unbox(of.NullableValue(), to.Add(of.FieldNamed("value").Offset()), o)
	default:
		t.CopyValue(of, to, o.Data())
		t.Heap.NoteCopy(to, o.Data(), of.Size())
	}
}

// frozen returns an object that lies outside the heap, and so never moves and dies only with a context. It must hold no references.
func (rt *Runtime) frozen(c *types.Context, class *types.Type, length int) Object {
	table := mem.Addr(rt.HandleOf(class))
	o := Object(rt.AllocIn(c, gc.SizeFor(table, length)) + abi.HeaderSize)
	o.Addr().SetWord(table)
	return o
}

// NewFixed returns an object that never moves, and that lives as long as a context and keeps it alive.
func (rt *Runtime) NewFixed(c *types.Context, class *types.Type) Object {
	o := rt.frozen(c, class, 0)
	rt.statics.addRoots(c, o.Data(), class.Layout().Refs)
	return o
}

// IsInstance reports whether an object that is not null can be cast to a type, and whether all of its type can.
func (t *Thread) IsInstance(o Object, class *types.Type) (is, isFinal bool) {
	actual := t.TypeOf(o)
	if actual.CastsTo(class) {
		return true, true
	}
	if !class.IsInterface() || !actual.IsDynamicallyCastable() {
		return false, true
	}
	return byte(t.Call(t.dynamicCastable("IsInterfaceImplemented"), t.Pin(o).Addr(), t.TypeObject(class).Addr(), 0)) != 0, false
}

// RefuseCast throws for a cast that has failed. An object that decides on its own interfaces may choose the exception.
func (t *Thread) RefuseCast(o Object, class *types.Type) {
	actual := t.TypeOf(o)
	if class.IsInterface() && actual.IsDynamicallyCastable() {
		const throwIfNotImplemented = 1
		t.Call(t.dynamicCastable("IsInterfaceImplemented"), t.Pin(o).Addr(), t.TypeObject(class).Addr(), throwIfNotImplemented)
	}
	panic(CastFailure(actual, class))
}

// dynamicCastable returns the method of CoreLib that asks an IDynamicInterfaceCastable, and checks its answer.
func (t *Thread) dynamicCastable(method string) *types.Method {
	return t.CoreMethod("System.Runtime.InteropServices.DynamicInterfaceCastableHelpers", method, -1)
}

// Dispatch returns what a virtual call on an object runs, and whether it does on all of its type.
func (t *Thread) Dispatch(o Object, m *types.Method) (target *types.Method, isFinal bool) {
	class := t.TypeOf(o)
	if !m.Owner().IsInterface() || !class.IsDynamicallyCastable() || class.CastsTo(m.Owner()) {
		return class.Dispatch(m), true
	}
	implementation := t.Call(t.dynamicCastable("GetInterfaceImplementation"), t.Pin(o).Addr(), t.TypeObject(m.Owner()).Addr())
	return t.Represented(Object(implementation)).Dispatch(m), false
}

// HashCode returns an object's identity hash code, which it is given the first time.
func (t *Thread) HashCode(o Object) int32 {
	for header := gc.Header(o.Addr()); ; {
		old := abi.Header(header.Load())
		if hash := old & abi.HeaderHashMask; hash != 0 {
			return int32(hash)
		}
		t.hashSeed = t.hashSeed*1664525 + 1013904223
		header.CompareAndSwap(uint32(old), uint32(old)|t.hashSeed>>6)
	}
}
