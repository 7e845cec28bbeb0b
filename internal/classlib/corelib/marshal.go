package corelib

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/interop"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

func marshalFunctions() table {
	return table{
		"MarshalNative_SizeOfHelper": binding.Func2(func(c call, t typeRef, _ flag) int32 { return int32(nativeForm(c.typeOf(t)).Size) }),
		"MarshalNative_OffsetOf": binding.Func1(func(c call, f vm.FieldHandle) int {
			return nativeForm(c.Thread.Handles.FieldFor(f).Owner()).OffsetOf(c.Thread.Handles.FieldFor(f))
		}),
		"MarshalNative_GetFunctionPointerForDelegateInternal": binding.Func1(func(c call, delegate slot) mem.Addr {
			if c.Thread.Handles.TypeOf(c.get(delegate)).IsGeneric() {
				panic(c.argumentFailure("delegate", contract.MsgArgumentNeedNonGenericType))
			}
			return c.Marshaller.PointerFor(c.Thread, c.get(delegate))
		}),
		"MarshalNative_GetDelegateForFunctionPointerInternal": binding.Proc3(func(c call, pointer mem.Addr, class typeRef, result slot) {
			if !c.typeOf(class).IsDelegate() && c.Marshaller.DelegateAt(c.Thread, pointer) == 0 {
				panic(c.argumentFailure("t", contract.MsgArgMustBeDelegate))
			}
			c.set(result, c.Marshaller.DelegateFor(c.Thread, pointer, c.typeOf(class)))
		}),
		"MarshalNative_Prelink": binding.Proc1(func(c call, handle vm.MethodHandle) {
			if m := c.Thread.Handles.MethodFor(handle); m.Flags().Has(metadata.MethodPInvoke) {
				c.Thread.Runtime.Engine.Prepare(c.Thread, m)
			}
		}),
		"MarshalNative_GetExceptionForHR": binding.Proc3(call.exceptionForStatus),
		"Marshal::GetExceptionCode":       binding.Func0(func(c call) vm.ExceptionCode { return c.Thread.Exceptions.HandledCode() }),
		"Marshal::GetExceptionPointers": binding.Func0(func(c call) mem.Addr {
			if c.Thread.Exceptions.HandledCode() != 0 {
				panic(vm.Unsupported("Marshal.GetExceptionPointers while an exception is being handled"))
			}
			return 0
		}),
		"MarshalNative_TryGetStructMarshalStub": binding.Func3(func(c call, t vm.TypeHandle, stub outPointer, size mem.Ptr[int]) flag {
			converter := c.converterOf(c.Thread.Handles.TypeFor(t))
			*stub.At(), *size.At() = converter.function, converter.size
			return flagOf(converter.hasLayout)
		}),
	}
}

// Linker implements [vm.Host].
func (l *Library) Linker(rt *vm.Runtime, home *types.Assembly, sig *types.Signature) *types.Method {
	return l.Marshaller.Linker(rt, home, sig)
}

func nativeForm(t *types.Type) *interop.Form {
	form := interop.Measure(t)
	if form == nil {
		panic(vm.Failf(contract.ArgumentException, "Type '%s' cannot be marshaled as an unmanaged structure; no meaningful size or offset can be computed.", t))
	}
	return form
}

// A converter is a function pointer that converts a structure, or zero if copying will do.
type converter struct {
	function  mem.Addr
	size      int
	hasLayout bool
}

func (c call) converterOf(t *types.Type) converter {
	state := c.stateOf(t.Assembly())
	if known, ok := state.converters.Load(t); ok {
		return known.(converter)
	}
	var made converter
	interop.CheckFields(t)
	if form := interop.Of(t); form != nil {
		made.size, made.hasLayout = form.Size, true
		if !form.IsBlittable {
			made.function = c.newConverter(t.Assembly(), form)
		}
	}
	state.converters.Store(t, made)
	return made
}

func (c call) newConverter(home *types.Assembly, form *interop.Form) mem.Addr {
	address := c.Thread.Types.Core.UInt8.ByRef()
	m := home.NewDynamicMethod("ConvertStructure", &types.Signature{Return: c.Thread.Types.Core.Void, Params: []*types.Type{address, address, c.Thread.Types.Core.Int32, address}}, nil)
	c.Thread.Runtime.Natives.Set(m, binding.Bind(m, binding.Proc4(func(t *vm.Thread, managed, native mem.Addr, operation interop.Operation, _ mem.Addr) {
		c.Marshaller.Convert(t, form, operation, managed, native)
	}), func(t *vm.Thread) *vm.Thread { return t }))
	return c.Thread.Runtime.Engine.FunctionPointer(m)
}
