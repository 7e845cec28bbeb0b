package objects

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/corelib/qcall"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

func objectFunctions() table {
	return table{
		"ObjectNative_GetHashCodeSlow": binding.Func1(func(c call, o qcall.Slot) int32 {
			if o.Get(c.objects) == 0 {
				return 0
			}
			return c.objects.HashCode(o.Get(c.objects))
		}),
		"ObjectNative_AllocateUninitializedClone": binding.Proc1(call.allocateClone),
		"ReflectionInvocation_SizeOf": binding.Func1(func(c call, t qcall.Type) int32 {
			if class := c.typeOf(t); class.Kind() != types.Void && !class.IsOpen() {
				return int32(class.Size())
			}
			return -1
		}),

		"MethodTable::GetNumInstanceFieldBytes": binding.Func1(func(c call, t vm.TypeHandle) uint32 {
			return uint32(c.handles.TypeFor(t).Layout().Size)
		}),
		"MethodTable::GetPrimitiveCorElementType": binding.Func1(func(c call, t vm.TypeHandle) types.Kind {
			return c.handles.TypeFor(t).Underlying().Kind()
		}),
		"MethodTable::GetMethodTableMatchingParentClass": binding.Func2(func(c call, t, like vm.TypeHandle) vm.TypeHandle {
			return qcall.HandleOrZero(c.handles, c.handles.TypeFor(t).Ancestor(c.handles.TypeFor(like)))
		}),
		"MethodTable::InstantiationArg0": binding.Func1(func(c call, t vm.TypeHandle) vm.TypeHandle {
			return c.handles.HandleOf(c.handles.TypeFor(t).Args()[0])
		}),
		"MethodTable::GetLoaderAllocatorHandle": binding.Func1(func(call, vm.TypeHandle) gc.Handle { return 0 }),
		"Stream_HasOverriddenSlow":              binding.Func2(call.streamOverrides),

		"String_Intern":     binding.Proc1(func(c call, s qcall.Slot) { s.Set(c.objects, c.objects.Intern(s.Get(c.objects))) }),
		"String_IsInterned": binding.Proc1(func(c call, s qcall.Slot) { s.Set(c.objects, c.objects.Interned(s.Get(c.objects))) }),
	}
}

func (c call) allocateClone(s qcall.Slot) {
	original := s.Get(c.objects)
	class := c.handles.TypeOf(original)
	clone := c.objects.Allocate(c.handles.HandleOf(class), original.Len())
	if class.Kind() == types.Array {
		mem.Copy(clone.At(abi.ArrayDataOffset), original.At(abi.ArrayDataOffset), mem.Size(8*class.Rank()))
	}
	s.Set(c.objects, clone)
}

func (c call) streamOverrides(t vm.TypeHandle, isRead qcall.Bool) qcall.Bool {
	const checked, overridesRead, overridesWrite = 0x400, 0x800, 0x1000
	stream := c.types.CoreType(contract.Stream)
	class := c.handles.TypeFor(t)
	overrides := func(m contract.Method) bool { return class.Dispatch(c.types.CoreMethod(m)).Owner() != stream }
	read := qcall.BoolOf(overrides(contract.StreamBeginRead) || overrides(contract.StreamEndRead))
	write := qcall.BoolOf(overrides(contract.StreamBeginWrite) || overrides(contract.StreamEndWrite))
	t.AuxFlags().Or(checked | uint32(read)*overridesRead | uint32(write)*overridesWrite)
	if isRead != 0 {
		return read
	}
	return write
}
