package corelib

import (
	"github.com/vitro/vitro/internal/binding"
	"github.com/vitro/vitro/internal/marshal"
	"github.com/vitro/vitro/internal/mem"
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
			return c.Callbacks.PointerFor(c.Thread, c.get(delegate))
		}),
		"MarshalNative_GetDelegateForFunctionPointerInternal": binding.Proc3(func(c call, pointer mem.Addr, class typeRef, result slot) {
			c.set(result, c.Callbacks.DelegateFor(c.Thread, pointer, c.typeOf(class)))
		}),
		"MarshalNative_TryGetStructMarshalStub": binding.Func3(func(c call, t vm.TypeHandle, stub outPointer, size mem.Ptr[int]) flag {
			converter := c.converterOf(c.TypeFor(t))
			*stub.At(), *size.At() = converter.function, converter.size
			return flagOf(converter.size > 0)
		}),
	}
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
	const toNative, toManaged = 0, 1
	address := c.Core.UInt8.ByRef()
	m := home.NewDynamicMethod("ConvertStructure", &types.Signature{Return: c.Core.Void, Params: []*types.Type{address, address, c.Core.Int32, address}}, nil)
	c.SetNative(m, vm.Bind(m, binding.Proc4(func(t *vm.Thread, managed, native mem.Addr, direction int32, _ mem.Addr) {
		switch {
		case direction == toNative:
			form.ToNative(t, managed, native)
		case direction == toManaged:
			form.ToManaged(t, managed, native)
		case form.Free != nil:
			form.Free(t, native)
		}
	}), func(t *vm.Thread) *vm.Thread { return t }))
	return c.Engine.FunctionPointer(m)
}
