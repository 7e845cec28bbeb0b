package invocation

import (
	"errors"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/corelib/qcall"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A typedReference is System.TypedReference.
type typedReference struct {
	value mem.Addr
	class vm.TypeHandle
}

func fieldFunctions() table {
	return table{
		"RuntimeFieldHandle_GetFieldDataReference": binding.Proc3(func(c call, f vm.FieldHandle, o qcall.Slot, result mem.Ptr[mem.Addr]) {
			result.Set(o.Get(c.objects).Data().Add(c.handles.FieldFor(f).Offset()))
		}),
		"RuntimeFieldHandle_GetValue":       binding.Proc6(call.getValue),
		"RuntimeFieldHandle_SetValue":       binding.Proc6(call.setValue),
		"RuntimeFieldHandle_GetValueDirect": binding.Proc5(call.getValueDirect),
		"RuntimeFieldHandle_SetValueDirect": binding.Proc5(call.setValueDirect),
	}
}

func (c call) getValue(handle vm.FieldHandle, o qcall.Slot, _, _ qcall.Type, isInitialized mem.Ptr[qcall.Bool], result qcall.Slot) {
	f := c.handles.FieldFor(handle)
	result.Set(c.objects, c.boxAnything(f.Type(), c.fieldAddress(f, o.Get(c.objects).Data())))
	isInitialized.Set(qcall.BoolOf(c.thread.Runtime.Initializers.HasRun(f.Owner())))
}

func (c call) setValue(handle vm.FieldHandle, o, value qcall.Slot, _, _ qcall.Type, isInitialized mem.Ptr[qcall.Bool]) {
	f := c.handles.FieldFor(handle)
	c.setField(f, o.Get(c.objects).Data(), value.Get(c.objects))
	isInitialized.Set(qcall.BoolOf(c.thread.Runtime.Initializers.HasRun(f.Owner())))
}

func (c call) getValueDirect(handle vm.FieldHandle, target mem.Ptr[typedReference], _, _ qcall.Type, result qcall.Slot) {
	f := c.handles.FieldFor(handle)
	result.Set(c.objects, c.boxAnything(f.Type(), c.fieldAddress(f, c.dataOf(target.Get(), f))))
}

func (c call) setValueDirect(handle vm.FieldHandle, target mem.Ptr[typedReference], value qcall.Slot, _, _ qcall.Type) {
	f := c.handles.FieldFor(handle)
	c.setField(f, c.dataOf(target.Get(), f), c.convertedFor(f, value.Get(c.objects)))
}

// dataOf returns the instance data that a reference leads to, which must have a field.
func (c call) dataOf(r typedReference, f *types.Field) mem.Addr {
	class := c.handles.TypeFor(r.class)
	switch {
	case f.IsStatic():
		return 0
	case !class.CastsTo(f.Owner()):
		panic(qcall.FailArgument(c.thread, "obj", contract.MsgArgArgumentException))
	case !class.IsReference():
		return r.value
	case c.objects.Load(r.value) == 0:
		panic(vm.FaultFailure(abi.FaultNullReference))
	}
	return c.objects.Load(r.value).Data()
}

// convertedFor checks a value that CoreLib has not, and widens a number to the field's type.
func (c call) convertedFor(f *types.Field, value vm.Object) vm.Object {
	of := f.Type()
	if value == 0 || c.handles.TypeOf(value).CastsTo(of) {
		return value
	}
	variable := c.thread.Stack.Scratch(mem.WordSize)
	variable.StoreAddr(value.Addr())
	const success = 0
	copyBack := c.thread.Stack.Scratch(1)
	status := c.thread.CallCore(contract.RuntimeTypeTryChangeType, c.handles.TypeObject(of).Word(), variable.Word(), copyBack.Word())
	if int32(status) != success {
		panic(qcall.Fail(c.thread, contract.ArgumentException, contract.MsgArgObjObj))
	}
	return c.objects.Load(variable)
}

// fieldAddress first runs the type initializer, whose failure reflection wraps once more.
func (c call) fieldAddress(f *types.Field, data mem.Addr) mem.Addr {
	InitializeModule(c.thread, f.Owner())
	err := c.thread.Try(func() { c.thread.Runtime.Initializers.Run(c.thread, f.Owner()) })
	if thrown, ok := errors.AsType[*vm.Exception](err); ok {
		constructor := c.types.CoreMethod(contract.NewTargetInvocationException)
		panic(&vm.Exception{Object: c.thread.Construct(constructor, thrown.Object.Word()), IsFresh: true})
	}
	if f.IsStatic() {
		return c.thread.Runtime.Statics.Address(c.thread, f)
	}
	return data.Add(f.Offset())
}

func (c call) setField(f *types.Field, data mem.Addr, value vm.Object) {
	wasInitialized := f.Owner().Initializer() != nil && c.thread.Runtime.Initializers.HasRun(f.Owner())
	address := c.fieldAddress(f, data)
	of := f.Type()
	if f.IsStatic() && f.Flags().Has(metadata.FieldInitOnly) && (wasInitialized || c.thread.Runtime.Initializers.HasRun(f.Owner())) {
		const message = "Cannot set initonly static field '%s' after type '%s' is initialized."
		panic(vm.Failf(contract.FieldAccessException, message, f.Name(), f.Owner()))
	}
	if of.Kind() == types.Pointer && value != 0 && c.handles.TypeOf(value).Is(contract.Pointer) {
		address.StoreAddr(c.objects.Field(value, contract.PointerPtr).LoadAddr())
		return
	}
	c.objects.Unbox(of, address, value)
}
