package vm

import (
	"unsafe"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A TypeHandle is the address of a MethodTable, or the tagged address of a TypeDesc.
type TypeHandle mem.Addr

// A MethodHandle is the address of a block that holds the method's ID.
type MethodHandle mem.Addr

func (h MethodHandle) id() types.MethodID { return mem.Load[types.MethodID](mem.Addr(h)) }

// A FieldHandle is the address of a block that holds the field's ID.
type FieldHandle mem.Addr

// Handles maps types, methods and fields to the addresses by which managed code knows them, and back.
type Handles struct {
	rt      *Runtime
	types   types.SideTable[types.TypeID, mem.LazyAddr]
	methods types.SideTable[types.MethodID, mem.LazyAddr]
	fields  types.SideTable[types.FieldID, mem.LazyAddr]

	stringTable mem.LazyAddr
	// emptyCache is the table of every type cache that has no entry yet.
	emptyCache mem.Addr
	// handleField is where a RuntimeType holds its type's handle.
	handleField mem.Offset
}

func (h *Handles) init(rt *Runtime) {
	h.rt = rt
	h.emptyCache = rt.LoaderHeap.Alloc(4 * mem.WordSize)
	h.handleField = OffsetOf(rt.Types, contract.RuntimeTypeOwnHandle)
}

// HandleOf returns a type's handle.
func (h *Handles) HandleOf(t *types.Type) TypeHandle {
	return TypeHandle(h.types.At(t.ID()).Get(func() mem.Addr {
		h.rt.LoaderHeap.DependOnTypes(t.Context(), t)
		t.Load()
		if t.IsNamed() || t.IsArray() {
			return h.newMethodTable(t)
		}
		desc := h.rt.LoaderHeap.AllocIn(t.Context(), abi.TypeDescSize)
		mem.Store(desc.Add(abi.TypeDescKind), uint32(t.Kind()))
		mem.Store(desc.Add(abi.TypeDescTypeID), t.ID())
		return desc + abi.TypeDescTag
	}))
}

// ofString is a shortcut for the commonest type that Go code allocates.
func (h *Handles) ofString() TypeHandle {
	return TypeHandle(h.stringTable.Get(func() mem.Addr { return mem.Addr(h.HandleOf(h.rt.Types.Core.String)) }))
}

// TypeFor returns the type of a handle, or nil for zero.
func (h *Handles) TypeFor(handle TypeHandle) *types.Type {
	switch address := mem.Addr(handle); {
	case handle == 0:
		return nil
	case address&abi.TypeDescTag != 0:
		return h.rt.Types.TypeByID(mem.Load[types.TypeID]((address - abi.TypeDescTag).Add(abi.TypeDescTypeID)))
	default:
		return h.rt.Types.TypeByID(mem.Load[types.TypeID](address.Add(abi.MTTypeID)))
	}
}

// TypeOf returns an object's type.
func (h *Handles) TypeOf(o Object) *types.Type { return h.TypeFor(TypeHandle(o.Addr().LoadAddr())) }

// EmptyCache returns the table of a type cache that has no entries.
func (h *Handles) EmptyCache() mem.Addr { return h.emptyCache }

// TypeObject returns a type's RuntimeType, which never moves.
func (h *Handles) TypeObject(t *types.Type) Object {
	handle := mem.Addr(h.HandleOf(t))
	slot := (handle - abi.TypeDescTag).Add(abi.TypeDescTypeObject)
	if handle&abi.TypeDescTag == 0 {
		slot = (handle.Add(abi.MTAuxiliary)).LoadAddr().Add(abi.AuxTypeObject)
	}
	return Object(mem.At[mem.LazyAddr](slot).Get(func() mem.Addr {
		o := h.rt.Statics.newFrozen(t.Context(), h.rt.Types.Core.RuntimeType)
		o.At(h.handleField).StoreAddr(handle)
		return o.Addr()
	}))
}

// Represented returns the type that a RuntimeType stands for, or nil for null.
func (h *Handles) Represented(typeObject Object) *types.Type {
	if typeObject == 0 {
		return nil
	}
	return h.TypeFor(mem.Load[TypeHandle](typeObject.At(h.handleField)))
}

// newIDBlock returns memory that holds a member's ID.
func (h *Handles) newIDBlock(c *types.Context, id uint32) mem.Addr {
	block := h.rt.LoaderHeap.AllocIn(c, mem.Size(unsafe.Sizeof(id)))
	mem.Store(block, id)
	return block
}

// MethodHandleOf returns a method's handle, or zero for nil.
func (h *Handles) MethodHandleOf(m *types.Method) MethodHandle {
	if m == nil {
		return 0
	}
	create := func() mem.Addr { return h.newIDBlock(m.Context(), uint32(m.ID())) }
	return MethodHandle(h.methods.At(m.ID()).Get(create))
}

// MethodFor returns the method of a handle, or nil for zero.
func (h *Handles) MethodFor(handle MethodHandle) *types.Method {
	if handle == 0 {
		return nil
	}
	return h.rt.Types.MethodByID(handle.id())
}

// FieldHandleOf returns a field's handle.
func (h *Handles) FieldHandleOf(f *types.Field) FieldHandle {
	create := func() mem.Addr { return h.newIDBlock(f.Owner().Context(), uint32(f.ID())) }
	return FieldHandle(h.fields.At(f.ID()).Get(create))
}

// FieldFor returns the field of a handle.
func (h *Handles) FieldFor(handle FieldHandle) *types.Field {
	return h.rt.Types.FieldByID(mem.Load[types.FieldID](mem.Addr(handle)))
}
