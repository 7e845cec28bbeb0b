package corelib

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

type outPointer = mem.Ptr[mem.Addr]

func activationFunctions() table {
	return table{
		"RuntimeTypeHandle::InternalAllocNoChecks_FastPath": binding.Func1(func(c call, t vm.TypeHandle) vm.Object { return c.Thread.Objects.Allocate(t, 0) }),
		"RuntimeTypeHandle_InternalAlloc": binding.Proc2(func(c call, t vm.TypeHandle, result slot) {
			c.initializeIfPrecise(c.Thread.Handles.TypeFor(t))
			c.set(result, c.Thread.Objects.Allocate(t, 0))
		}),
		"RuntimeTypeHandle_CreateInstanceForAnotherGenericParameter": binding.Proc4(func(c call, t typeRef, args mem.Ptr[vm.TypeHandle], count int32, result slot) {
			c.set(result, c.Thread.Construct(c.typeOf(t).Instantiate(c.typesOf(args, count)...).DefaultConstructor()))
		}),
		"RuntimeTypeHandle_GetActivationInfo": binding.Proc6(call.activationInfo),
		"ReflectionSerialization_GetCreateUninitializedObjectInfo": binding.Proc3(func(c call, t typeRef, allocator outPointer, argument mem.Ptr[vm.TypeHandle]) {
			class := c.typeOf(t)
			c.checkAllocatable(class, contract.MemberAccessException)
			if class.IsNullable() {
				class = class.NullableValue()
			}
			c.initializeIfPrecise(class)
			c.setAllocator(class, allocator, argument)
		}),
		"ReflectionInvocation_GetBoxInfo": binding.Proc5(func(c call, t typeRef, allocator outPointer, argument mem.Ptr[vm.TypeHandle], offset, size outInt) {
			class := c.typeOf(t)
			c.checkAllocatable(class, contract.MemberAccessException)
			offset.Set(0)
			if class.IsNullable() {
				offset.Set(int32(class.CoreField(contract.NullableValue).Offset()))
				class = class.NullableValue()
			}
			size.Set(int32(class.Size()))
			c.setAllocator(class, allocator, argument)
		}),
		"ReflectionInvocation_RunClassConstructor": binding.Proc1(func(c call, t typeRef) {
			if class := c.typeOf(t); !class.IsOpen() {
				c.activate(class)
				c.Thread.Runtime.Initializers.Run(c.Thread, class)
			}
		}),
		"ReflectionInvocation_RunModuleConstructor": binding.Proc1(func(c call, m assemblyRef) { c.Thread.Runtime.Initializers.Run(c.Thread, c.assemblyOf(m).Global()) }),
	}
}

// activate runs the initializer of a type's module, as any use of the type but a look at its metadata does.
func (c call) activate(class *types.Type) {
	if a := class.Assembly(); !a.IsFramework() {
		c.Thread.Runtime.Initializers.Run(c.Thread, a.Global())
	}
}

func (c call) initializeIfPrecise(class *types.Type) {
	c.activate(class)
	for ; class != nil; class = class.Base() {
		if !class.Flags().Has(metadata.TypeBeforeFieldInit) {
			c.Thread.Runtime.Initializers.Run(c.Thread, class)
		}
	}
}

func (c call) setAllocator(class *types.Type, allocator outPointer, argument mem.Ptr[vm.TypeHandle]) {
	allocator.Set(c.Thread.Runtime.Engine.FunctionPointer(c.Thread.Types.CoreMethod(contract.RuntimeTypeHandleInternalAllocNoChecksFastPath)))
	argument.Set(c.Thread.Handles.HandleOf(class))
}

// checkAllocatable throws, as an exception of the given class where .NET's callers differ.
func (c call) checkAllocatable(class *types.Type, exception contract.Type) {
	switch {
	case class.Kind() == types.Void:
		panic(c.failure(contract.ArgumentException, contract.MsgNotSupportedType))
	case !class.IsNamed() && exception == contract.MissingMethodException:
		panic(c.failure(exception, contract.MsgNotSupportedType))
	case !class.IsNamed(), class.IsDelegate():
		panic(c.failure(contract.ArgumentException, contract.MsgNotSupportedType))
	case class == c.Thread.Types.Core.String && exception == contract.MissingMethodException:
		panic(c.failure(exception, contract.MsgArgumentNoUninitializedStrings))
	case class == c.Thread.Types.Core.String:
		panic(c.failure(contract.ArgumentException, contract.MsgArgumentNoUninitializedStrings))
	case class.IsInterface():
		panic(c.failure(exception, contract.MsgAccCreateInterface))
	case class.IsAbstract():
		panic(c.failure(exception, contract.MsgAccCreateAbst))
	case class.IsOpen():
		panic(c.failure(contract.MemberAccessException, contract.MsgAccCreateGeneric))
	case class.Flags().Has(metadata.TypeImport):
		panic(vm.Unsupported("COM"))
	case class.IsByRefLike() && exception != contract.MissingMethodException:
		panic(c.failure(contract.NotSupportedException, contract.MsgNotSupportedByRefLike))
	}
}

func (c call) activationInfo(t slot, allocator outPointer, argument mem.Ptr[vm.TypeHandle], onObject, onValue outPointer, isPublic mem.Ptr[flag]) {
	class := c.Thread.Handles.Represented(c.get(t))
	c.checkAllocatable(class, contract.MissingMethodException)
	if !class.IsNullable() {
		c.setAllocator(class, allocator, argument)
	}
	constructor := class.DefaultConstructor()
	isPublic.Set(flagOf(constructor == nil || constructor.IsPublic()))
	switch {
	case constructor != nil:
		onObject.Set(c.Thread.Runtime.Engine.FunctionPointer(calltarget.Boxed(constructor)))
		if class.IsValueType() {
			onValue.Set(c.Thread.Runtime.Engine.FunctionPointer(constructor))
		}
	case !class.IsValueType():
		panic(vm.Failf(contract.MissingMethodException, "No parameterless constructor defined."))
	}
}
