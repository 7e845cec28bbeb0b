package vm

import (
	"fmt"
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// Objects is how the Go code on one thread makes, reads and writes managed objects.
type Objects struct {
	// OnAllocate, if not nil, is shown each object that Go code makes.
	OnAllocate func(Object)

	thread  *Thread
	heap    *gc.Heap
	handles *Handles
	mutator gc.Mutator
	// pins are roots, like the words of the thread's stack.
	pins []mem.Addr
}

// Pin keeps an object alive and in place until the bound function returns.
func (x *Objects) Pin(o Object) Object {
	x.pins = append(x.pins, o.Addr())
	return o
}

// IsPinning reports whether an object is pinned so.
func (x *Objects) IsPinning(o Object) bool { return slices.Contains(x.pins, o.Addr()) }

// Load reads a reference, and pins its object.
func (x *Objects) Load(slot mem.Addr) Object { return x.Pin(Object(slot.LoadAddr())) }

// Store writes a reference.
func (x *Objects) Store(slot mem.Addr, o Object) { x.heap.Store(slot, o.Addr()) }

// Field returns the address of an object's field, which its class must have.
func (x *Objects) Field(o Object, field contract.Field) mem.Addr {
	f := x.thread.Types.CoreField(field)
	if class := x.handles.TypeOf(o); class != f.Owner() && !class.DerivesFrom(f.Owner()) {
		panic(fmt.Sprintf("%s has no field %s", class, field))
	}
	return o.At(abi.FieldsOffset + f.Offset())
}

// Get reads a reference field.
func (x *Objects) Get(o Object, field contract.Field) Object { return x.Load(x.Field(o, field)) }

// Set writes a reference field.
func (x *Objects) Set(o Object, field contract.Field, value Object) {
	x.Store(x.Field(o, field), value)
}

// CopyValue copies a value of any type to anywhere.
func (x *Objects) CopyValue(of *types.Type, to, from mem.Addr) {
	mem.Copy(to, from, of.Size())
	if of.ContainsReferences() {
		x.heap.Written(to, of.Size())
	}
}

// Box returns the value at an address as an object. The address must not move.
func (x *Objects) Box(of *types.Type, value mem.Addr) Object {
	switch {
	case of.IsReference():
		return x.Load(value)
	case of.IsNullable() && !mem.Load[bool](value):
		return 0
	case of.IsNullable():
		return x.Box(of.NullableValue(), value.Add(nullableValueOffset(of)))
	}
	box := x.New(of)
	mem.Copy(box.Data(), value, of.Size())
	return box
}

// Unbox stores an object as a value of a type that it is known to fit. Null gives zeros.
func (x *Objects) Unbox(of *types.Type, to mem.Addr, o Object) {
	switch {
	case of.IsReference():
		x.Store(to, o)
	case o == 0:
		mem.Clear(to, of.Size())
	case of.IsNullable():
		mem.Store(to, true)
		x.Unbox(of.NullableValue(), to.Add(nullableValueOffset(of)), o)
	default:
		x.CopyValue(of, to, o.Data())
		x.heap.NoteCopy(to, o.Data(), of.Size())
	}
}

func nullableValueOffset(nullable *types.Type) mem.Offset {
	return nullable.CoreField(contract.NullableValue).Offset()
}

// HashCode returns an object's identity hash code, which it is given the first time.
func (x *Objects) HashCode(o Object) int32 {
	seed := &x.thread.Context.HashSeed
	header := gc.Header(o.Addr())
	for {
		old := header.Load()
		if hash := abi.Header(old) & abi.HeaderHashMask; hash != 0 {
			return int32(hash)
		}
		*seed = *seed*abi.HashMultiplier + abi.HashIncrement
		header.CompareAndSwap(old, old|*seed>>abi.HashWeakBits)
	}
}

// NewHandle returns a handle to an object.
func (x *Objects) NewHandle(kind gc.HandleKind, o Object) gc.Handle {
	handle := x.heap.Handles.New(kind, o.Addr())
	if handle == 0 {
		panic(x.thread.Exceptions.outOfMemory())
	}
	return handle
}

// StockSpareHandles lets generated code make the next handles of a kind by itself.
func (x *Objects) StockSpareHandles(kind gc.HandleKind) {
	if uint(kind) < abi.SpareKinds {
		x.heap.Handles.Stock(kind, &x.thread.Context.SpareHandles[kind])
	}
}

func (x *Objects) returnSpareHandles() {
	for kind := range abi.SpareKinds {
		x.heap.Handles.TakeBack(&x.thread.Context.SpareHandles[kind])
	}
}

// MethodObject returns a new RuntimeMethodInfoStub.
func (x *Objects) MethodObject(m *types.Method) Object {
	stub := x.New(x.thread.Types.CoreType(contract.RuntimeMethodInfoStub))
	mem.Store(x.Field(stub, contract.RuntimeMethodInfoStubValue), x.handles.MethodHandleOf(m))
	x.Set(stub, contract.RuntimeMethodInfoStubKeepalive, x.thread.Runtime.Statics.KeepAlive(m.Context()))
	return stub
}

// FieldObject returns a new RuntimeFieldInfoStub.
func (x *Objects) FieldObject(f *types.Field) Object {
	stub := x.New(x.thread.Types.CoreType(contract.RuntimeFieldInfoStub))
	mem.Store(x.Field(stub, contract.RuntimeFieldInfoStubFieldHandle), x.handles.FieldHandleOf(f))
	x.Set(stub, contract.RuntimeFieldInfoStubKeepalive, x.thread.Runtime.Statics.KeepAlive(f.Owner().Context()))
	return stub
}

// Describe returns what an object's ToString does, or its type's name if that throws.
func Describe(t *Thread, o Object) string {
	text := t.Handles.TypeOf(o).String()
	toString := t.Types.CoreMethod(contract.ObjectToString)
	_ = t.Try(func() { text = Object(t.CallVirtual(toString, o)).Text() })
	return text
}
