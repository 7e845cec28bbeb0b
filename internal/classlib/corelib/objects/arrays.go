package objects

import (
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/corelib/qcall"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

func arrayFunctions() table {
	return table{
		"Array::GetCorElementTypeOfElementType": binding.Func1(func(c call, array vm.Object) types.Kind {
			return c.handles.TypeOf(array).Elem().Underlying().Kind()
		}),
		"Array_CreateInstance": binding.Proc6(call.createArray),
		"Array_GetElementConstructorEntrypoint": binding.Func1(func(c call, t qcall.Type) mem.Addr {
			return c.thread.Runtime.Engine.FunctionPointer(c.typeOf(t).Elem().DefaultConstructor())
		}),
		"GCInterface_AllocateNewArray": binding.Proc4(func(c call, t vm.TypeHandle, length, flags int32, result qcall.Slot) {
			const pinned = 64
			array := c.objects.NewSized(t, int(length))
			result.Set(c.objects, array)
			if flags&pinned != 0 {
				gc.Header(array.Addr()).Or(uint32(abi.HeaderImmovable | gc.MaxGeneration<<abi.HeaderGenerationShift))
			}
		}),
		"Enum_GetValuesAndNames": binding.Proc4(call.enumMembers),
	}
}

func (c call) createArray(t qcall.Type, rank int32, lengths, lowerBounds mem.Ptr[int32], isArrayType qcall.Bool, result qcall.Slot) {
	element := c.typeOf(t)
	if isArrayType != 0 {
		element = element.Elem()
	}
	switch {
	case element.Kind() == types.ByRef, element.IsParam():
		panic(qcall.Fail(c.thread, contract.NotSupportedException, contract.MsgNotSupportedType))
	case element.IsOpen():
		panic(qcall.Fail(c.thread, contract.NotSupportedException, contract.MsgNotSupportedOpenType))
	case element.IsByRefLike():
		panic(qcall.Fail(c.thread, contract.NotSupportedException, contract.MsgNotSupportedByRefLikeArray))
	case element.Kind() == types.Void:
		panic(qcall.Fail(c.thread, contract.NotSupportedException, contract.MsgNotSupportedVoidArray))
	}
	var bounds []int32
	if lowerBounds != 0 {
		bounds = lowerBounds.Slice(rank)
	}
	result.Set(c.objects, c.objects.NewArray(element.Array(int(rank)), lengths.Slice(rank), bounds))
}

// enumMembers gives the values as an array of the unsigned type of their size.
func (c call) enumMembers(t qcall.Type, values, names qcall.Slot, wantsNames qcall.Bool) {
	class := c.typeOf(t)
	members := slices.DeleteFunc(class.Fields(), func(f *types.Field) bool { return !f.IsStatic() })
	storage := class.Underlying()
	switch kind := storage.Kind(); kind {
	case types.Boolean, types.Int8:
		storage = c.types.Core.UInt8
	case types.Int16, types.Int32, types.Int64, types.IntPtr:
		storage = c.types.Primitive(kind + 1)
	}
	array := c.objects.NewVector(storage, len(members))
	for i, f := range members {
		constant, _ := class.Assembly().Module().ConstantOf(f.Token())
		copy(array.At(abi.ArrayDataOffset).After(mem.Size(i)*storage.Size()).Bytes(storage.Size()), constant.Value)
	}
	values.Set(c.objects, array)
	if wantsNames != 0 {
		nameOf := func(f *types.Field) vm.Object { return c.objects.NewString(f.Name()) }
		names.Set(c.objects, vm.MapToVector(c.thread, c.types.Core.String, members, nameOf))
	}
}
