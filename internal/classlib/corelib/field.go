package corelib

import (
	"errors"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// ofField binds a question about a field.
func ofField[R any](answer func(*types.Field) R) binding.Function[call] {
	return binding.Func1(func(c call, f vm.FieldHandle) R { return answer(c.Thread.Handles.FieldFor(f)) })
}

func (c call) fieldOfInfo(info vm.Object) *types.Field {
	return c.Thread.Handles.FieldFor(mem.Load[vm.FieldHandle](c.Thread.Objects.Field(info, contract.RtFieldInfoFieldHandle)))
}

// A typedReference is System.TypedReference.
type typedReference struct {
	value mem.Addr
	class vm.TypeHandle
}

func fieldFunctions() table {
	return table{
		"RuntimeFieldHandle::GetAttributes":           ofField(func(f *types.Field) int32 { return int32(f.Flags()) }),
		"RuntimeFieldHandle::GetToken":                ofField((*types.Field).Token),
		"RuntimeFieldHandle::GetUtf8NameInternal":     ofField(func(f *types.Field) mem.Addr { return mem.AddrOfString(f.Name()) }),
		"RuntimeFieldHandle::AcquiresContextFromThis": ofField(func(*types.Field) bool { return false }),
		"RuntimeFieldHandle::GetLoaderAllocatorInternal": binding.Func1(func(c call, f vm.FieldHandle) vm.Object {
			return c.Thread.Runtime.Statics.KeepAlive(c.Thread.Handles.FieldFor(f).Owner().Context())
		}),
		"RuntimeFieldHandle::GetApproxDeclaringMethodTable": binding.Func1(func(c call, f vm.FieldHandle) vm.TypeHandle {
			return c.Thread.Handles.HandleOf(c.Thread.Handles.FieldFor(f).Owner())
		}),
		"RuntimeFieldHandle::GetStaticFieldForGenericType": binding.Func2(func(c call, handle vm.FieldHandle, t vm.TypeHandle) vm.FieldHandle {
			f := c.Thread.Handles.FieldFor(handle)
			return c.Thread.Handles.FieldHandleOf(f.On(c.Thread.Handles.TypeFor(t).Ancestor(f.Owner())))
		}),
		// CoreLib's own access expects a struct in a static field to be boxed, and ours are not.
		"RuntimeFieldHandle::IsFastPathSupported": binding.Func1(func(c call, info vm.Object) bool {
			f := c.fieldOfInfo(info)
			return !f.IsStatic() || !f.IsThreadStatic() && f.Type().Underlying().Kind() != types.ValueType
		}),
		"RuntimeFieldHandle::GetInstanceFieldOffset": binding.Func1(func(c call, info vm.Object) int32 { return int32(c.fieldOfInfo(info).Offset()) }),
		"RuntimeFieldHandle::GetStaticFieldAddress": binding.Func1(func(c call, info vm.Object) mem.Addr {
			return c.Thread.Runtime.Statics.Address(c.Thread, c.fieldOfInfo(info))
		}),
		"RuntimeFieldHandle_GetFieldDataReference": binding.Proc3(func(c call, f vm.FieldHandle, o slot, result outPointer) {
			result.Set(c.get(o).Data().Add(c.Thread.Handles.FieldFor(f).Offset()))
		}),
		"RuntimeFieldHandle_GetRVAFieldInfo": binding.Func3(func(c call, f vm.FieldHandle, address outPointer, size outInt) flag {
			data := c.Thread.Handles.FieldFor(f).Data()
			address.Set(mem.AddrOf(data))
			size.Set(int32(len(data)))
			return flagOf(data != nil)
		}),

		"RuntimeFieldHandle_GetValue": binding.Proc6(func(c call, handle vm.FieldHandle, o slot, _, _ typeRef, isInitialized mem.Ptr[flag], result slot) {
			f := c.Thread.Handles.FieldFor(handle)
			c.set(result, c.boxAnything(f.Type(), c.fieldAddress(f, c.get(o).Data())))
			isInitialized.Set(flagOf(c.Thread.Runtime.Initializers.HasRun(f.Owner())))
		}),
		"RuntimeFieldHandle_SetValue": binding.Proc6(func(c call, handle vm.FieldHandle, o, value slot, _, _ typeRef, isInitialized mem.Ptr[flag]) {
			f := c.Thread.Handles.FieldFor(handle)
			c.setField(f, c.get(o).Data(), c.get(value))
			isInitialized.Set(flagOf(c.Thread.Runtime.Initializers.HasRun(f.Owner())))
		}),
		"RuntimeFieldHandle_GetValueDirect": binding.Proc5(func(c call, handle vm.FieldHandle, target mem.Ptr[typedReference], _, _ typeRef, result slot) {
			f := c.Thread.Handles.FieldFor(handle)
			c.set(result, c.boxAnything(f.Type(), c.fieldAddress(f, c.dataOf(target.Get(), f))))
		}),
		"RuntimeFieldHandle_SetValueDirect": binding.Proc5(func(c call, handle vm.FieldHandle, target mem.Ptr[typedReference],
			value slot, _, _ typeRef) {
			f := c.Thread.Handles.FieldFor(handle)
			c.setField(f, c.dataOf(target.Get(), f), c.convertedFor(f, c.get(value)))
		}),
	}
}

// dataOf returns the instance data that a reference leads to, which must have a field.
func (c call) dataOf(r typedReference, f *types.Field) mem.Addr {
	class := c.Thread.Handles.TypeFor(r.class)
	switch {
	case f.IsStatic():
		return 0
	case !class.CastsTo(f.Owner()):
		panic(c.argumentFailure("obj", contract.MsgArgArgumentException))
	case !class.IsReference():
		return r.value
	case c.Thread.Objects.Load(r.value) == 0:
		panic(vm.FaultFailure(abi.FaultNullReference))
	}
	return c.Thread.Objects.Load(r.value).Data()
}

// convertedFor checks a value that CoreLib has not, and widens a number to the field's type.
func (c call) convertedFor(f *types.Field, value vm.Object) vm.Object {
	of := f.Type()
	if value == 0 || c.Thread.Handles.TypeOf(value).CastsTo(of) {
		return value
	}
	variable := c.Thread.Stack.Scratch(mem.WordSize)
	variable.SetWord(value.Addr())
	const success = 0
	status := c.Thread.CallCore(contract.RuntimeTypeTryChangeType, c.Thread.Handles.TypeObject(of).Addr(), variable, c.Thread.Stack.Scratch(1))
	if int32(status) != success {
		panic(c.failure(contract.ArgumentException, contract.MsgArgObjObj))
	}
	return c.Thread.Objects.Load(variable)
}

// fieldAddress first runs the type initializer, whose failure reflection wraps once more.
func (c call) fieldAddress(f *types.Field, data mem.Addr) mem.Addr {
	c.activate(f.Owner())
	var thrown *vm.Exception
	if errors.As(c.Thread.Try(func() { c.Thread.Runtime.Initializers.Run(c.Thread, f.Owner()) }), &thrown) {
		constructor := c.Thread.Types.CoreMethod(contract.NewTargetInvocationException)
		panic(&vm.Exception{Object: c.Thread.Construct(constructor, thrown.Object.Addr()), IsFresh: true})
	}
	if f.IsStatic() {
		return c.Thread.Runtime.Statics.Address(c.Thread, f)
	}
	return data.Add(f.Offset())
}

func (c call) setField(f *types.Field, data mem.Addr, value vm.Object) {
	wasInitialized := f.Owner().Initializer() != nil && c.Thread.Runtime.Initializers.HasRun(f.Owner())
	address := c.fieldAddress(f, data)
	of := f.Type()
	if f.IsStatic() && f.Flags().Has(metadata.FieldInitOnly) && (wasInitialized || c.Thread.Runtime.Initializers.HasRun(f.Owner())) {
		panic(vm.Failf(contract.FieldAccessException, "Cannot set initonly static field '%s' after type '%s' is initialized.", f.Name(), f.Owner()))
	}
	if of.Kind() == types.Pointer && value != 0 && c.Thread.Handles.TypeOf(value).Is(contract.Pointer) {
		address.SetWord(c.Thread.Objects.Field(value, contract.PointerPtr).Word())
		return
	}
	c.Thread.Objects.Unbox(of, address, value)
}
