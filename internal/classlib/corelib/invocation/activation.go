package invocation

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/corelib/qcall"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

func activationFunctions() table {
	return table{
		"RuntimeTypeHandle::InternalAllocNoChecks_FastPath": binding.Func1(func(c call, t vm.TypeHandle) vm.Object {
			return c.objects.Allocate(t, 0)
		}),
		"RuntimeTypeHandle_InternalAlloc": binding.Proc2(func(c call, t vm.TypeHandle, result qcall.Slot) {
			c.initializeIfPrecise(c.handles.TypeFor(t))
			result.Set(c.objects, c.objects.Allocate(t, 0))
		}),
		"RuntimeTypeHandle_CreateInstanceForAnotherGenericParameter": binding.Proc4(call.createInstanceForAnotherGenericParameter),
		"RuntimeTypeHandle_GetActivationInfo":                        binding.Proc6(call.activationInfo),
		"ReflectionSerialization_GetCreateUninitializedObjectInfo":   binding.Proc3(call.createUninitializedObjectInfo),
		"ReflectionInvocation_GetBoxInfo":                            binding.Proc5(call.boxInfo),
		"ReflectionInvocation_RunClassConstructor": binding.Proc1(func(c call, t qcall.Type) {
			if class := c.typeOf(t); !class.IsOpen() {
				InitializeModule(c.thread, class)
				c.thread.Runtime.Initializers.Run(c.thread, class)
			}
		}),
		"ReflectionInvocation_RunModuleConstructor": binding.Proc1(func(c call, m qcall.Assembly) {
			c.thread.Runtime.Initializers.Run(c.thread, m.Resolve(c.types).Global())
		}),
	}
}

func (c call) createInstanceForAnotherGenericParameter(t qcall.Type, args mem.Ptr[vm.TypeHandle], count int32, result qcall.Slot) {
	result.Set(c.objects, c.thread.Construct(c.typeOf(t).Instantiate(qcall.Types(c.handles, args, count)...).DefaultConstructor()))
}

func (c call) createUninitializedObjectInfo(t qcall.Type, allocator mem.Ptr[mem.Addr], argument mem.Ptr[vm.TypeHandle]) {
	class := c.typeOf(t)
	c.checkAllocatable(class, contract.MemberAccessException)
	if class.IsNullable() {
		class = class.NullableValue()
	}
	c.initializeIfPrecise(class)
	c.setAllocator(class, allocator, argument)
}

func (c call) boxInfo(t qcall.Type, allocator mem.Ptr[mem.Addr], argument mem.Ptr[vm.TypeHandle], offset, size mem.Ptr[int32]) {
	class := c.typeOf(t)
	c.checkAllocatable(class, contract.MemberAccessException)
	offset.Set(0)
	if class.IsNullable() {
		offset.Set(int32(class.CoreField(contract.NullableValue).Offset()))
		class = class.NullableValue()
	}
	size.Set(int32(class.Size()))
	c.setAllocator(class, allocator, argument)
}

// InitializeModule runs the initializer of a type's module, as any use of the type but a look at its metadata does.
func InitializeModule(t *vm.Thread, class *types.Type) {
	if a := class.Assembly(); !a.IsFramework() {
		t.Runtime.Initializers.Run(t, a.Global())
	}
}

func (c call) initializeIfPrecise(class *types.Type) {
	InitializeModule(c.thread, class)
	for ; class != nil; class = class.Base() {
		if !class.Flags().Has(metadata.TypeBeforeFieldInit) {
			c.thread.Runtime.Initializers.Run(c.thread, class)
		}
	}
}

func (c call) setAllocator(class *types.Type, allocator mem.Ptr[mem.Addr], argument mem.Ptr[vm.TypeHandle]) {
	allocator.Set(c.thread.Runtime.Engine.FunctionPointer(c.types.CoreMethod(contract.RuntimeTypeHandleInternalAllocNoChecksFastPath)))
	argument.Set(c.handles.HandleOf(class))
}

// checkAllocatable throws, as an exception of the given class where .NET's callers differ.
func (c call) checkAllocatable(class *types.Type, exception contract.Type) {
	switch {
	case class.Kind() == types.Void:
		panic(qcall.Fail(c.thread, contract.ArgumentException, contract.MsgNotSupportedType))
	case !class.IsNamed() && exception == contract.MissingMethodException:
		panic(qcall.Fail(c.thread, exception, contract.MsgNotSupportedType))
	case !class.IsNamed(), class.IsDelegate():
		panic(qcall.Fail(c.thread, contract.ArgumentException, contract.MsgNotSupportedType))
	case class == c.types.Core.String && exception == contract.MissingMethodException:
		panic(qcall.Fail(c.thread, exception, contract.MsgArgumentNoUninitializedStrings))
	case class == c.types.Core.String:
		panic(qcall.Fail(c.thread, contract.ArgumentException, contract.MsgArgumentNoUninitializedStrings))
	case class.IsInterface():
		panic(qcall.Fail(c.thread, exception, contract.MsgAccCreateInterface))
	case class.IsAbstract():
		panic(qcall.Fail(c.thread, exception, contract.MsgAccCreateAbst))
	case class.IsOpen():
		panic(qcall.Fail(c.thread, contract.MemberAccessException, contract.MsgAccCreateGeneric))
	case class.Flags().Has(metadata.TypeImport):
		panic(vm.Unsupported("COM"))
	case class.IsByRefLike() && exception != contract.MissingMethodException:
		panic(qcall.Fail(c.thread, contract.NotSupportedException, contract.MsgNotSupportedByRefLike))
	}
}

func (c call) activationInfo(
	t qcall.Slot, allocator mem.Ptr[mem.Addr], argument mem.Ptr[vm.TypeHandle], onObject, onValue mem.Ptr[mem.Addr],
	isPublic mem.Ptr[qcall.Bool],
) {
	class := c.handles.Represented(t.Get(c.objects))
	c.checkAllocatable(class, contract.MissingMethodException)
	if !class.IsNullable() {
		c.setAllocator(class, allocator, argument)
	}
	constructor := class.DefaultConstructor()
	isPublic.Set(qcall.BoolOf(constructor == nil || constructor.IsPublic()))
	switch {
	case constructor != nil:
		onObject.Set(c.thread.Runtime.Engine.FunctionPointer(calltarget.Boxed(constructor)))
		if class.IsValueType() {
			onValue.Set(c.thread.Runtime.Engine.FunctionPointer(constructor))
		}
	case !class.IsValueType():
		panic(vm.Failf(contract.MissingMethodException, "No parameterless constructor defined."))
	}
}
