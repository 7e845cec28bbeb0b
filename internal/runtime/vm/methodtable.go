package vm

import (
	"sync/atomic"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/typesys/types"
)

// auxInitialized is the flag in a MethodTable's auxiliary data that says that its type has no initializer left to run.
const auxInitialized = 1

func (h *Handles) newMethodTable(t *types.Type) mem.Addr {
	slots := t.SlotCount()
	if t.IsAbstract() || t.IsOpen() {
		slots = 0
	}
	size := mem.Size(abi.MTVTable) + mem.Words(slots)
	table := h.rt.LoaderHeap.AllocIn(t.Context(), size+abi.AuxSize)
	aux := table.After(size)
	(table.Add(abi.MTAuxiliary)).StoreAddr(aux)
	(table.Add(abi.MTCastCache).Add(abi.CacheTable)).StoreAddr(h.emptyCache)
	mem.Store(table.Add(abi.MTTypeID), t.ID())
	if t.Initializer() == nil {
		mem.Store[uint32](aux.Add(abi.AuxFlags), auxInitialized)
	}
	if base := t.Base(); base != nil {
		(table.Add(abi.MTParent)).StoreAddr(mem.Addr(h.HandleOf(base)))
	}
	for slot := range slots {
		table.Add(abi.MTVTable + mem.WordOffset(slot)).StoreAddr(h.rt.Engine.EmptySlot(slot))
	}
	flags, baseSize := h.describeInstances(table, t)
	mem.Store(table.Add(abi.MTFlags), flags|typeFlags(t))
	mem.Store(table.Add(abi.MTBaseSize), uint32(baseSize))
	return table
}

func (h *Handles) describeInstances(table mem.Addr, t *types.Type) (flags abi.MTFlag, baseSize mem.Size) {
	var refs gc.RefMap
	switch element := t.Elem(); {
	case t == h.rt.Types.Core.String:
		return abi.HasComponentSize | 2, abi.StringBaseSize
	case t.IsArray():
		if element.Size() > mem.Size(abi.ComponentSizeMask) {
			panic(&types.Error{Kind: types.TypeLoad, Message: "Array of type '" + element.FullName() + "' from assembly '" +
				element.Assembly().String() + "' cannot be created because base value type is too large."})
		}
		flags = abi.HasComponentSize | abi.MTFlag(element.Size())
		baseSize = abi.ArrayBaseSize
		if t.Kind() == types.Array {
			baseSize += mem.Size(8 * t.Rank())
		}
		if element.IsReference() {
			refs = gc.NewRefMap([]mem.Offset{0}, 0)
		} else {
			refs = gc.NewRefMap(element.Layout().Refs, 0)
		}
		(table.Add(abi.MTElementType)).StoreAddr(mem.Addr(h.HandleOf(element)))
	default:
		refs = gc.NewRefMap(t.Layout().Refs, abi.FieldsOffset)
		baseSize = abi.InstanceSize(t.Layout().Size)
		mem.Store(table.Add(abi.MTRefBits), refs.Bits())
		if t.IsNullable() {
			h.describeNullable(table, t)
		}
	}
	if len(refs) > 1 {
		stored := h.rt.LoaderHeap.AllocIn(t.Context(), mem.Size(4*len(refs)))
		copy(mem.Slice[uint32](stored, len(refs)), refs)
		(table.Add(abi.MTRefMap)).StoreAddr(stored)
		flags |= abi.ContainsReferences
	}
	return flags, baseSize
}

// describeNullable lays the value's type two pointers away, where CoreLib looks for it.
func (h *Handles) describeNullable(table mem.Addr, t *types.Type) {
	cells := h.rt.LoaderHeap.AllocIn(t.Context(), 2*mem.WordSize)
	cells.StoreAddr(cells + mem.WordSize)
	(cells + mem.WordSize).StoreAddr(mem.Addr(h.HandleOf(t.NullableValue())))
	(table.Add(abi.MTElementType)).StoreAddr(cells)
	mem.Store(table.Add(abi.MTNullableOffset), uint32(nullableValueOffset(t)))
	mem.Store(table.Add(abi.MTNullableSize), uint32(t.NullableValue().Size()))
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
func (h TypeHandle) AuxFlags() *atomic.Uint32 {
	return mem.At[atomic.Uint32]((mem.Addr(h).Add(abi.MTAuxiliary)).LoadAddr().Add(abi.AuxFlags))
}
