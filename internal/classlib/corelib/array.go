package corelib

import (
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

func arrayFunctions() table {
	return table{
		"Array::GetCorElementTypeOfElementType": binding.Func1(func(c call, array vm.Object) types.Kind {
			return c.Thread.Handles.TypeOf(array).Elem().Underlying().Kind()
		}),
		"Array_CreateInstance": binding.Proc6(call.createArray),
		"Array_GetElementConstructorEntrypoint": binding.Func1(func(c call, t typeRef) mem.Addr {
			return c.Thread.Runtime.Engine.FunctionPointer(c.typeOf(t).Elem().DefaultConstructor())
		}),
		"GCInterface_AllocateNewArray": binding.Proc4(func(c call, t vm.TypeHandle, length, flags int32, result slot) {
			const pinned = 64
			array := c.Thread.Objects.NewSized(t, int(length))
			c.set(result, array)
			if flags&pinned != 0 {
				gc.Header(array.Addr()).Or(uint32(abi.HeaderImmovable | gc.MaxGeneration<<abi.HeaderGenerationShift))
			}
		}),
		"Enum_GetValuesAndNames": binding.Proc4(call.enumMembers),
	}
}

func (c call) createArray(t typeRef, rank int32, lengths, lowerBounds mem.Ptr[int32], isArrayType flag, result slot) {
	element := c.typeOf(t)
	if isArrayType != 0 {
		element = element.Elem()
	}
	switch {
	case element.Kind() == types.ByRef, element.IsParam():
		panic(c.failure(contract.NotSupportedException, contract.MsgNotSupportedType))
	case element.IsOpen():
		panic(c.failure(contract.NotSupportedException, contract.MsgNotSupportedOpenType))
	case element.IsByRefLike():
		panic(c.failure(contract.NotSupportedException, contract.MsgNotSupportedByRefLikeArray))
	case element.Kind() == types.Void:
		panic(c.failure(contract.NotSupportedException, contract.MsgNotSupportedVoidArray))
	}
	var bounds []int32
	if lowerBounds != 0 {
		bounds = lowerBounds.Slice(rank)
	}
	c.set(result, c.Thread.Objects.NewArray(element.Array(int(rank)), lengths.Slice(rank), bounds))
}

// enumMembers gives the values as an array of the unsigned type of their size.
func (c call) enumMembers(t typeRef, values, names slot, wantsNames flag) {
	class := c.typeOf(t)
	members := slices.DeleteFunc(class.Fields(), func(f *types.Field) bool { return !f.IsStatic() })
	storage := class.Underlying()
	switch kind := storage.Kind(); kind {
	case types.Boolean, types.Int8:
		storage = c.Thread.Types.Core.UInt8
	case types.Int16, types.Int32, types.Int64, types.IntPtr:
		storage = c.Thread.Types.Primitive(kind + 1)
	}
	array := c.Thread.Objects.NewVector(storage, len(members))
	for i, f := range members {
		constant, _ := class.Assembly().Module().ConstantOf(f.Token())
		copy(array.At(abi.ArrayDataOffset+i*storage.Size()).Bytes(storage.Size()), constant.Value)
	}
	c.set(values, array)
	if wantsNames != 0 {
		c.set(names, vm.MapToVector(c.Thread, c.Thread.Types.Core.String, members, func(f *types.Field) vm.Object { return c.Thread.Objects.NewString(f.Name()) }))
	}
}
