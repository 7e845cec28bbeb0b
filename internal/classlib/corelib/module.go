package corelib

import (
	"cmp"
	"errors"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

type typeHandles = mem.Ptr[vm.TypeHandle]

func moduleFunctions() table {
	return announcing(table{
		"ModuleHandle_GetToken": ofAssembly(func(*types.Assembly) token { return metadata.ModuleToken }),
		"ModuleHandle_GetMDStreamVersion": ofAssembly(func(a *types.Assembly) int32 {
			major, minor := a.Module().StreamVersion()
			return int32(major)<<16 | int32(minor)
		}),
		"ModuleHandle_GetPEKind":              binding.Proc3(call.imageKind),
		"ModuleHandle_GetModuleType":          objectOf(func(c call, a *types.Assembly) vm.Object { return c.Thread.Handles.TypeObject(a.Global()) }),
		"RuntimeModule_GetScopeName":          textOf(func(a *types.Assembly) string { return a.Module().ModuleDef().Name }),
		"RuntimeModule_GetFullyQualifiedName": textOf(modulePath),
		"RuntimeModule_GetTypes":              objectOf(call.loadAllTypes),

		"ModuleHandle_ResolveType": binding.Proc7(func(c call, a assemblyRef, t token, typeArgs typeHandles, typeCount int32, methodArgs typeHandles, methodCount int32, result slot) {
			c.setType(result, c.assemblyOf(a).Type(t, c.generics(typeArgs, typeCount, methodArgs, methodCount)))
		}),
		"ModuleHandle_ResolveMethod": binding.Func6(func(c call, a assemblyRef, t token, typeArgs typeHandles, typeCount int32, methodArgs typeHandles, methodCount int32) vm.MethodHandle {
			return c.Thread.Handles.MethodHandleOf(c.assemblyOf(a).Method(t, c.generics(typeArgs, typeCount, methodArgs, methodCount)))
		}),
		"ModuleHandle_ResolveField": binding.Proc7(func(c call, a assemblyRef, t token, typeArgs typeHandles, typeCount int32, methodArgs typeHandles, methodCount int32, result slot) {
			c.set(result, c.Thread.Objects.FieldObject(c.assemblyOf(a).Field(t, c.generics(typeArgs, typeCount, methodArgs, methodCount))))
		}),
	})
}

func modulePath(a *types.Assembly) string {
	if a.Module().Builder() != nil {
		return "<In Memory Module>"
	}
	return cmp.Or(a.Module().Path(), "<Unknown>")
}

func (c call) generics(typeArgs typeHandles, typeCount int32, methodArgs typeHandles, methodCount int32) types.Generics {
	return types.Generics{Type: c.typesOf(typeArgs, typeCount), Method: c.typesOf(methodArgs, methodCount)}
}

func (c call) imageKind(a assemblyRef, kind, machine outInt) {
	const ilOnly, requires32Bit, pe32Plus, prefers32Bit = 1, 2, 4, 16
	header := c.assemblyOf(a).Module().Header()
	switch {
	case c.assemblyOf(a).Module().Builder() != nil:
		header = metadata.Header{}
	case header.ReadyToRun:
		header = metadata.Header{Machine: metadata.MachineI386, Flags: metadata.ImageILOnly}
	}
	machine.Set(int32(header.Machine))
	bits := int32(header.Flags&(ilOnly|requires32Bit)) | pe32Plus*int32(flagOf(header.PE32Plus))
	if header.Flags.Has(metadata.ImagePrefers32Bit) {
		bits = bits&^requires32Bit | prefers32Bit
	}
	kind.Set(bits)
}

// loadAllTypes throws ReflectionTypeLoadException with those that did load, if any did not.
func (c call) loadAllTypes(a *types.Assembly) vm.Object {
	var failures []vm.Object
	loaded := vm.MapToVector(c.Thread, c.Thread.Types.Core.RuntimeType, definedTypes(a), func(t *types.Type) (o vm.Object) {
		var thrown *vm.Exception
		if errors.As(c.Thread.Try(func() { c.Thread.Loading(func() { o = c.Thread.Handles.TypeObject(t) }) }), &thrown) {
			failures = append(failures, thrown.Object)
		}
		return o
	})
	if len(failures) == 0 {
		return loaded
	}
	constructor := c.Thread.Types.CoreMethod(contract.NewReflectionTypeLoadException)
	causes := vm.MapToVector(c.Thread, c.Thread.Types.Core.Exception, failures, c.Thread.Objects.Pin)
	message := c.Thread.Objects.NewString(c.resource(contract.MsgReflectionTypeLoadLoadFailed))
	panic(&vm.Exception{Object: c.Thread.Construct(constructor, loaded.Addr(), causes.Addr(), message.Addr()), IsFresh: true})
}
