package vm

import (
	"sync/atomic"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A TypeHandle is the address of a MethodTable, or the tagged address of a TypeDesc.
type TypeHandle mem.Addr

// A MethodHandle or FieldHandle is the address of a block that holds the member's ID.
type (
	MethodHandle mem.Addr
	FieldHandle  mem.Addr
)

// A once is an address that is made on first use. Racing threads may each make one, but all get the same.
type once struct{ atomic.Uintptr }

func (o *once) get(create func() mem.Addr) mem.Addr {
	if o.Load() == 0 {
		o.CompareAndSwap(0, uintptr(create()))
	}
	return mem.Addr(o.Load())
}

type typeState struct {
	handle, initFlag once
	init             initialization
	finalization     atomic.Pointer[finalization]
}

type methodState struct {
	handle once
	native atomic.Pointer[Native]
}

type fieldState struct{ handle, storage once }

// HandleOf returns a type's handle.
func (rt *Runtime) HandleOf(t *types.Type) TypeHandle {
	return TypeHandle(rt.types.At(t.ID()).handle.get(func() mem.Addr {
		rt.NoteParts(t.Context(), t)
		t.Load()
		if t.IsNamed() || t.IsArray() {
			return rt.newMethodTable(t)
		}
		desc := rt.AllocIn(t.Context(), abi.TypeDescSize)
		mem.Store(desc+abi.TypeDescKind, uint32(t.Kind()))
		mem.Store(desc+abi.TypeDescTypeID, t.ID())
		return desc + abi.TypeDescTag
	}))
}

// TypeFor returns the type of a handle, or nil for zero.
func (rt *Runtime) TypeFor(handle TypeHandle) *types.Type {
	switch address := mem.Addr(handle); {
	case handle == 0:
		return nil
	case address&abi.TypeDescTag != 0:
		return rt.TypeByID(mem.Load[types.TypeID](address - abi.TypeDescTag + abi.TypeDescTypeID))
	default:
		return rt.TypeByID(mem.Load[types.TypeID](address + abi.MTTypeID))
	}
}

// TypeOf returns an object's type.
func (rt *Runtime) TypeOf(o Object) *types.Type { return rt.TypeFor(TypeHandle(o.Addr().Word())) }

// Flags of a MethodTable's auxiliary data.
const auxInitialized = 1

func (rt *Runtime) newMethodTable(t *types.Type) mem.Addr {
	slots := t.SlotCount()
	if t.IsAbstract() || t.IsOpen() {
		slots = 0
	}
	size := abi.MTVTable + slots*mem.WordSize
	table := rt.AllocIn(t.Context(), size+abi.AuxSize)
	aux := table.Add(size)
	(table + abi.MTAuxiliary).SetWord(aux)
	(table + abi.MTCastCache + abi.CacheTable).SetWord(rt.emptyCache)
	mem.Store(table+abi.MTTypeID, t.ID())
	if t.Initializer() == nil {
		mem.Store[uint32](aux+abi.AuxFlags, auxInitialized)
	}
	if base := t.Base(); base != nil {
		(table + abi.MTParent).SetWord(mem.Addr(rt.HandleOf(base)))
	}
	for slot := range slots {
		table.Add(abi.MTVTable + slot*mem.WordSize).SetWord(rt.Engine.EmptySlot(slot))
	}
	flags, baseSize := rt.describeInstances(table, t)
	mem.Store(table+abi.MTFlags, flags|typeFlags(t))
	mem.Store(table+abi.MTBaseSize, uint32(baseSize))
	return table
}

func (rt *Runtime) describeInstances(table mem.Addr, t *types.Type) (flags abi.MTFlag, baseSize int) {
	var refs gc.RefMap
	switch element := t.Elem(); {
	case t == rt.Core.String:
		return abi.HasComponentSize | 2, abi.StringBaseSize
	case t.IsArray():
		if element.Size() > int(abi.ComponentSizeMask) {
			panic(&types.Error{Kind: types.TypeLoad, Message: "Array of type '" + element.FullName() + "' from assembly '" +
				element.Assembly().String() + "' cannot be created because base value type is too large."})
		}
		flags = abi.HasComponentSize | abi.MTFlag(element.Size())
		baseSize = abi.ArrayBaseSize
		if t.Kind() == types.Array {
			baseSize += 8 * t.Rank()
		}
		refs = gc.NewRefMap([]int{0}, 0)
		if !element.IsReference() {
			refs = gc.NewRefMap(element.Layout().Refs, 0)
		}
		(table + abi.MTElementType).SetWord(mem.Addr(rt.HandleOf(element)))
	default:
		refs = gc.NewRefMap(t.Layout().Refs, abi.FieldsOffset)
		baseSize = abi.InstanceSize(t.Layout().Size)
		mem.Store(table+abi.MTRefBits, refs.Bits())
		if t.IsNullable() {
			rt.describeNullable(table, t)
		}
	}
	if len(refs) > 1 {
		stored := rt.AllocIn(t.Context(), 4*len(refs))
		copy(mem.Slice[uint32](stored, len(refs)), refs)
		(table + abi.MTRefMap).SetWord(stored)
		flags |= abi.ContainsReferences
	}
	return flags, baseSize
}

// describeNullable lays the value's type two pointers away, where CoreLib looks for it.
func (rt *Runtime) describeNullable(table mem.Addr, t *types.Type) {
	cells := rt.AllocIn(t.Context(), 2*mem.WordSize)
	cells.SetWord(cells + mem.WordSize)
	(cells + mem.WordSize).SetWord(mem.Addr(rt.HandleOf(t.NullableValue())))
	(table + abi.MTElementType).SetWord(cells)
	mem.Store(table+abi.MTNullableOffset, uint32(t.FieldNamed("value").Offset()))
	mem.Store(table+abi.MTNullableSize, uint32(t.NullableValue().Size()))
}

func typeFlags(t *types.Type) abi.MTFlag {
	flags := category(t) | abi.HasUnlistedInterfaces
	set := func(flag abi.MTFlag, isSet bool) {
		if isSet {
			flags |= flag
		}
	}
	set(abi.IsGenericInstance, t.IsGeneric())
	set(abi.IsGenericDefinition, t.IsGenericDefinition())
	set(abi.IsByRefLike, t.IsByRefLike())
	set(abi.HasDefaultConstructor, t.Kind() == types.ValueType && t.DefaultConstructor() != nil)
	set(abi.HasFinalizer, t.Finalizer() != nil)
	set(abi.IsCollectible, t.Context().IsCollectible())
	set(abi.IsDynamicCastable, t.IsDynamicallyCastable())
	set(abi.ContainsGenericVariables, t.IsOpen())
	return flags
}

func category(t *types.Type) abi.MTFlag {
	switch kind := t.Kind(); {
	case kind == types.Vector:
		return abi.CategoryVector
	case kind == types.Array:
		return abi.CategoryArray
	case kind == types.Void || kind.IsPrimitive():
		return abi.CategoryPrimitive
	case t.IsEnum():
		return abi.CategoryEnum
	case t.IsNullable():
		return abi.CategoryNullable
	case kind == types.ValueType:
		return abi.CategoryStruct
	case t.IsInterface():
		return abi.CategoryInterface
	}
	return abi.CategoryClass
}

// AuxFlags returns the flags in a MethodTable's auxiliary data, where CoreLib keeps answers that it has had.
func (*Runtime) AuxFlags(table TypeHandle) *atomic.Uint32 {
	return mem.At[atomic.Uint32]((mem.Addr(table) + abi.MTAuxiliary).Word() + abi.AuxFlags)
}

// EmptyCache returns the table of a type cache that has no entries.
func (rt *Runtime) EmptyCache() mem.Addr { return rt.emptyCache }

// TypeObject returns a type's RuntimeType, which never moves.
func (rt *Runtime) TypeObject(t *types.Type) Object {
	handle := mem.Addr(rt.HandleOf(t))
	slot := handle - abi.TypeDescTag + abi.TypeDescTypeObject
	if handle&abi.TypeDescTag == 0 {
		slot = (handle + abi.MTAuxiliary).Word() + abi.AuxTypeObject
	}
	return Object(mem.At[once](slot).get(func() mem.Addr {
		o := rt.frozen(t.Context(), rt.Core.RuntimeType, 0)
		o.At(rt.known.typeHandle).SetWord(handle)
		return o.Addr()
	}))
}

// Represented returns the type that a RuntimeType stands for, or nil for null.
func (rt *Runtime) Represented(typeObject Object) *types.Type {
	if typeObject == 0 {
		return nil
	}
	return rt.TypeFor(TypeHandle(typeObject.At(rt.known.typeHandle).Word()))
}

func idBlock[ID ~uint32](rt *Runtime, c *types.Context, id ID) func() mem.Addr {
	return func() mem.Addr {
		block := rt.AllocIn(c, 4)
		mem.Store(block, id)
		return block
	}
}

// MethodHandleOf returns a method's handle, or zero for nil.
func (rt *Runtime) MethodHandleOf(m *types.Method) MethodHandle {
	if m == nil {
		return 0
	}
	return MethodHandle(rt.methods.At(m.ID()).handle.get(idBlock(rt, m.Context(), m.ID())))
}

// MethodFor returns the method of a handle, or nil for zero.
func (rt *Runtime) MethodFor(handle MethodHandle) *types.Method {
	if handle == 0 {
		return nil
	}
	return rt.MethodByID(mem.Load[types.MethodID](mem.Addr(handle)))
}

// FieldHandleOf returns a field's handle.
func (rt *Runtime) FieldHandleOf(f *types.Field) FieldHandle {
	return FieldHandle(rt.fields.At(f.ID()).handle.get(idBlock(rt, f.Owner().Context(), f.ID())))
}

// FieldFor returns the field of a handle.
func (rt *Runtime) FieldFor(handle FieldHandle) *types.Field {
	return rt.FieldByID(mem.Load[types.FieldID](mem.Addr(handle)))
}

// MethodObject returns a new RuntimeMethodInfoStub.
func (t *Thread) MethodObject(m *types.Method) Object {
	stub := t.New(t.CoreType("System.RuntimeMethodInfoStub"))
	t.Field(stub, "m_value").SetWord(mem.Addr(t.MethodHandleOf(m)))
	t.Set(stub, "m_keepalive", t.Anchor(m.Context()))
	return stub
}

// FieldObject returns a new RuntimeFieldInfoStub.
func (t *Thread) FieldObject(f *types.Field) Object {
	stub := t.New(t.CoreType("System.RuntimeFieldInfoStub"))
	t.Field(stub, "m_fieldHandle").SetWord(mem.Addr(t.FieldHandleOf(f)))
	t.Set(stub, "m_keepalive", t.Anchor(f.Owner().Context()))
	return stub
}

// knownFields holds the offsets of fields that are used too often to look up by name.
type knownFields struct{ typeHandle, stackTrace, stackTraceString, exceptionCode int }

func (rt *Runtime) findKnownFields() {
	rt.known = knownFields{
		typeHandle:       OffsetOf(rt.Core.RuntimeType, "m_handle"),
		stackTrace:       OffsetOf(rt.Core.Exception, "_stackTrace"),
		stackTraceString: OffsetOf(rt.Core.Exception, "_stackTraceString"),
		exceptionCode:    OffsetOf(rt.Core.Exception, "_xcode"),
	}
}

// OffsetOf returns how far a class's field lies from its object's address.
func OffsetOf(class *types.Type, name string) int {
	f := class.FieldNamed(name)
	if f == nil {
		panic(&types.Error{Kind: types.MissingField, Message: "Field not found: '" + class.FullName() + "." + name + "'."})
	}
	return abi.FieldsOffset + f.Offset()
}
