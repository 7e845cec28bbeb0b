package assemblies

import (
	"cmp"
	"errors"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/corelib/qcall"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

type typeHandles = mem.Ptr[vm.TypeHandle]

func moduleFunctions() table {
	return table{
		"ModuleHandle_GetToken": ofAssembly(func(*types.Assembly) metadata.Token { return metadata.ModuleToken }),
		"ModuleHandle_GetMDStreamVersion": ofAssembly(func(a *types.Assembly) int32 {
			major, minor := a.Module().StreamVersion()
			return int32(major)<<16 | int32(minor)
		}),
		"ModuleHandle_GetPEKind": binding.Proc3(call.imageKind),
		"ModuleHandle_GetModuleType": objectOf(func(c call, a *types.Assembly) vm.Object {
			return c.thread.Handles.TypeObject(a.Global())
		}),
		"RuntimeModule_GetScopeName": textOf(func(a *types.Assembly) string { return a.Module().ModuleDef().Name }),
		"RuntimeModule_GetFullyQualifiedName": objectOf(func(c call, a *types.Assembly) vm.Object {
			return c.objects.NewString(c.modulePath(a))
		}),
		"RuntimeModule_GetTypes": objectOf(call.loadAllTypes),

		"ModuleHandle_ResolveType":   binding.Proc7(call.resolveType),
		"ModuleHandle_ResolveMethod": binding.Func6(call.resolveMethod),
		"ModuleHandle_ResolveField":  binding.Proc7(call.resolveField),
	}.Then(call.announceLoads)
}

func (c call) resolveType(
	a qcall.Assembly, t metadata.Token, typeArgs typeHandles, typeCount int32, methodArgs typeHandles, methodCount int32,
	result qcall.Slot,
) {
	result.SetType(c.thread, c.assemblyOf(a).Type(t, c.generics(typeArgs, typeCount, methodArgs, methodCount)))
}

func (c call) resolveMethod(
	a qcall.Assembly, t metadata.Token, typeArgs typeHandles, typeCount int32, methodArgs typeHandles, methodCount int32,
) vm.MethodHandle {
	return c.thread.Handles.MethodHandleOf(c.assemblyOf(a).Method(t, c.generics(typeArgs, typeCount, methodArgs, methodCount)))
}

func (c call) resolveField(
	a qcall.Assembly, t metadata.Token, typeArgs typeHandles, typeCount int32, methodArgs typeHandles, methodCount int32,
	result qcall.Slot,
) {
	result.Set(c.objects, c.objects.FieldObject(c.assemblyOf(a).Field(t, c.generics(typeArgs, typeCount, methodArgs, methodCount))))
}

func (c call) modulePath(a *types.Assembly) string {
	if a.Module().Builder() != nil {
		return "<In Memory Module>"
	}
	return cmp.Or(c.loader.Location(a), "<Unknown>")
}

func (c call) generics(typeArgs typeHandles, typeCount int32, methodArgs typeHandles, methodCount int32) types.Generics {
	handles := c.thread.Handles
	return types.Generics{Type: qcall.Types(handles, typeArgs, typeCount), Method: qcall.Types(handles, methodArgs, methodCount)}
}

func (c call) imageKind(a qcall.Assembly, kind, machine mem.Ptr[int32]) {
	const ilOnly, requires32Bit, pe32Plus, prefers32Bit = 1, 2, 4, 16
	header := c.assemblyOf(a).Module().Header()
	switch {
	case c.assemblyOf(a).Module().Builder() != nil:
		header = metadata.Header{}
	case header.ReadyToRun:
		header = metadata.Header{Machine: metadata.MachineI386, Flags: metadata.ImageILOnly}
	}
	machine.Set(int32(header.Machine))
	bits := int32(header.Flags&(ilOnly|requires32Bit)) | pe32Plus*int32(qcall.BoolOf(header.PE32Plus))
	if header.Flags.Has(metadata.ImagePrefers32Bit) {
		bits = bits&^requires32Bit | prefers32Bit
	}
	kind.Set(bits)
}

// loadAllTypes throws ReflectionTypeLoadException with those that did load, if any did not.
func (c call) loadAllTypes(a *types.Assembly) vm.Object {
	var failures []vm.Object
	loaded := vm.MapToVector(c.thread, c.types.Core.RuntimeType, definedTypes(a), func(t *types.Type) (o vm.Object) {
		load := func() { o = c.thread.Handles.TypeObject(t) }
		err := c.thread.Try(func() { c.thread.Loading(load) })
		if thrown, ok := errors.AsType[*vm.Exception](err); ok {
			failures = append(failures, thrown.Object)
		}
		return o
	})
	if len(failures) == 0 {
		return loaded
	}
	constructor := c.types.CoreMethod(contract.NewReflectionTypeLoadException)
	causes := vm.MapToVector(c.thread, c.types.Core.Exception, failures, c.objects.Pin)
	message := c.objects.NewString(qcall.Message(c.thread, contract.MsgReflectionTypeLoadLoadFailed))
	panic(&vm.Exception{Object: c.thread.Construct(constructor, loaded.Word(), causes.Word(), message.Word()), IsFresh: true})
}
