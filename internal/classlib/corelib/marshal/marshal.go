// Package marshal has the functions of the class Marshal. Package interop does the conversions.
package marshal

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/corelib/qcall"
	"github.com/vitro/vitro/internal/classlib/interop"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A call is what each function is given.
type call struct {
	thread     *vm.Thread
	objects    *vm.Objects
	handles    *vm.Handles
	marshaller *interop.Marshaller
}

type table = binding.Table[call]

var functions = binding.Lazy[call]{Tables: []func() table{marshalFunctions}}

// Functions returns those that CoreLib calls.
func Functions(marshaller *interop.Marshaller) binding.Set {
	return functions.With(func(t *vm.Thread) call { return call{t, &t.Objects, t.Handles, marshaller} })
}

func marshalFunctions() table {
	return table{
		"MarshalNative_SizeOfHelper": binding.Func2(func(c call, t qcall.Type, _ qcall.Bool) int32 {
			return int32(nativeForm(t.Resolve(c.handles)).Size)
		}),
		"MarshalNative_OffsetOf": binding.Func1(func(c call, f vm.FieldHandle) int {
			return int(nativeForm(c.handles.FieldFor(f).Owner()).OffsetOf(c.handles.FieldFor(f)))
		}),
		"MarshalNative_GetFunctionPointerForDelegateInternal": binding.Func1(func(c call, delegate qcall.Slot) mem.Addr {
			if c.handles.TypeOf(delegate.Get(c.objects)).IsGeneric() {
				panic(qcall.FailArgument(c.thread, "delegate", contract.MsgArgumentNeedNonGenericType))
			}
			return c.marshaller.PointerFor(c.thread, delegate.Get(c.objects))
		}),
		"MarshalNative_GetDelegateForFunctionPointerInternal": binding.Proc3(call.delegateForFunctionPointer),
		"MarshalNative_Prelink": binding.Proc1(func(c call, handle vm.MethodHandle) {
			if m := c.handles.MethodFor(handle); m.Flags().Has(metadata.MethodPInvoke) {
				c.thread.Runtime.Engine.Prepare(c.thread, m)
			}
		}),
		"MarshalNative_TryGetStructMarshalStub": binding.Func3(call.tryGetStructMarshalStub),
	}
}

func (c call) delegateForFunctionPointer(pointer mem.Addr, class qcall.Type, result qcall.Slot) {
	if !class.Resolve(c.handles).IsDelegate() && c.marshaller.DelegateAt(c.thread, pointer) == 0 {
		panic(qcall.FailArgument(c.thread, "t", contract.MsgArgMustBeDelegate))
	}
	result.Set(c.objects, c.marshaller.DelegateFor(c.thread, pointer, class.Resolve(c.handles)))
}

func (c call) tryGetStructMarshalStub(t vm.TypeHandle, stub mem.Ptr[mem.Addr], size mem.Ptr[int]) qcall.Bool {
	converter := c.marshaller.ConverterOf(c.thread, c.handles.TypeFor(t))
	stub.Set(converter.Function)
	size.Set(int(converter.Size))
	return qcall.BoolOf(converter.HasLayout)
}

func nativeForm(t *types.Type) *interop.Form {
	form := interop.Measure(t)
	if form == nil {
		const message = "Type '%s' cannot be marshaled as an unmanaged structure; no meaningful size or offset can be computed."
		panic(vm.Failf(contract.ArgumentException, message, t))
	}
	return form
}
