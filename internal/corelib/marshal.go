package corelib

import (
	"cmp"

	"github.com/vitro/vitro/internal/binding"
	"github.com/vitro/vitro/internal/marshal"
	"github.com/vitro/vitro/internal/mem"
	"github.com/vitro/vitro/internal/metadata"
	"github.com/vitro/vitro/internal/types"
	"github.com/vitro/vitro/internal/vm"
)

func marshalFunctions() table {
	return table{
		"MarshalNative_SizeOfHelper": binding.Func2(func(c call, t typeRef, _ flag) int32 { return int32(nativeForm(c.typeOf(t)).Size) }),
		"MarshalNative_OffsetOf": binding.Func1(func(c call, f vm.FieldHandle) int {
			return nativeForm(c.FieldFor(f).Owner()).OffsetOf(c.FieldFor(f))
		}),
		"MarshalNative_GetFunctionPointerForDelegateInternal": binding.Func1(func(c call, delegate slot) mem.Addr {
			return c.Marshaller.PointerFor(c.Thread, c.get(delegate))
		}),
		"MarshalNative_GetDelegateForFunctionPointerInternal": binding.Proc3(func(c call, pointer mem.Addr, class typeRef, result slot) {
			c.set(result, c.Marshaller.DelegateFor(c.Thread, pointer, c.typeOf(class)))
		}),
		"MarshalNative_Prelink": binding.Proc1(func(c call, handle vm.MethodHandle) {
			if m := c.MethodFor(handle); m.Flags().Has(metadata.MethodPInvoke) {
				c.Engine.Prepare(c.Thread, m)
			}
		}),
		"MarshalNative_GetExceptionForHR": binding.Proc3(func(c call, status uint32, _ mem.Addr, result slot) {
			exception := c.ExceptionFor(vm.Fail(cmp.Or(statusClasses[status], "System.Runtime.InteropServices.COMException"))).Object
			mem.Store(c.Field(exception, "_HResult"), status)
			c.set(result, exception)
		}),
		"MarshalNative_TryGetStructMarshalStub": binding.Func3(func(c call, t vm.TypeHandle, stub outPointer, size mem.Ptr[int]) flag {
			converter := c.converterOf(c.TypeFor(t))
			*stub.At(), *size.At() = converter.function, converter.size
			return flagOf(converter.size > 0)
		}),
	}
}

// statusClasses gives the exceptions for the common HRESULTs.
var statusClasses = map[uint32]string{
	0x80004001: "System.NotImplementedException", 0x80004002: "System.InvalidCastException", 0x80004003: "System.NullReferenceException",
	0x80070002: "System.IO.FileNotFoundException", 0x80070003: "System.IO.DirectoryNotFoundException", 0x80070005: "System.UnauthorizedAccessException",
	0x8007000E: "System.OutOfMemoryException", 0x80070057: "System.ArgumentException", 0x80131500: "System.Exception",
	0x80131502: "System.ArgumentOutOfRangeException", 0x80131509: "System.InvalidOperationException", 0x80131515: "System.NotSupportedException",
	0x80131537: "System.FormatException", 0x80131620: "System.IO.IOException",
}

// Linker implements [vm.Host].
func (l *Library) Linker(rt *vm.Runtime, home *types.Assembly, sig *types.Signature) *types.Method {
	return l.Marshaller.Linker(rt, home, sig)
}

func nativeForm(t *types.Type) *marshal.Form {
	form := marshal.Of(t)
	if form == nil {
		panic(vm.Failf("System.ArgumentException", "Type '%s' cannot be marshaled as an unmanaged structure; no meaningful size or offset can be computed.", t))
	}
	return form
}

// A converter is a function pointer that converts a structure, or zero if copying will do.
type converter struct {
	function mem.Addr
	size     int
}

func (c call) converterOf(t *types.Type) converter {
	state := c.stateOf(t.Assembly())
	if known, ok := state.converters.Load(t); ok {
		return known.(converter)
	}
	var made converter
	if form := marshal.Of(t); form != nil {
		if made.size = form.Size; !form.IsBlittable {
			made.function = c.newConverter(t.Assembly(), form)
		}
	}
	state.converters.Store(t, made)
	return made
}

func (c call) newConverter(home *types.Assembly, form *marshal.Form) mem.Addr {
	address := c.Core.UInt8.ByRef()
	m := home.NewDynamicMethod("ConvertStructure", &types.Signature{Return: c.Core.Void, Params: []*types.Type{address, address, c.Core.Int32, address}}, nil)
	c.SetNative(m, vm.Bind(m, binding.Proc4(func(t *vm.Thread, managed, native mem.Addr, operation marshal.Operation, _ mem.Addr) {
		c.Marshaller.Convert(t, form, operation, managed, native)
	}), func(t *vm.Thread) *vm.Thread { return t }))
	return c.Engine.FunctionPointer(m)
}
