package assemblies

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/corelib/loader"
	"github.com/vitro/vitro/internal/classlib/corelib/qcall"
	"github.com/vitro/vitro/internal/classlib/corelib/reflection"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// ownerFunctions lead from a type to its assembly and its module.
func ownerFunctions() table {
	return table{
		"RuntimeTypeHandle::GetAssemblyIfExists": binding.Func1(func(c call, t vm.Object) vm.Object {
			return c.loader.AssemblyObject(c.thread, c.thread.Handles.Represented(t).Assembly())
		}),
		"RuntimeTypeHandle::GetModuleIfExists": binding.Func1(func(c call, t vm.Object) vm.Object {
			return c.loader.ModuleObject(c.thread, c.thread.Handles.Represented(t).Assembly())
		}),
	}
}

func identity(a *types.Assembly) metadata.AssemblyName {
	name, _ := a.Module().Assembly()
	return name
}

// displayName checks the header of a public key, which ends with the size of what follows it.
func displayName(a *types.Assembly) string {
	const headerSize = 12
	key := identity(a).PublicKey
	if len(key) > 0 && (len(key) <= headerSize || int(binary.LittleEndian.Uint32(key[headerSize-4:])) != len(key)-headerSize) {
		panic(vm.Failf(contract.SecurityException, "Invalid assembly public key."))
	}
	return a.String()
}

func assemblyFunctions() table {
	return table{
		"RuntimeAssembly::GetIsDynamic": binding.Func1(func(c call, a qcall.AssemblyHandle) bool {
			return a.Resolve(c.types).Module().Builder() != nil
		}),
		"RuntimeAssembly::GetManifestModule": binding.Func1(func(c call, a vm.Object) vm.Object {
			return c.loader.ModuleObject(c.thread, loader.AssemblyOf(c.thread, a))
		}),
		"RuntimeAssembly::GetTokenInternal": binding.Func1(func(call, vm.Object) metadata.Token { return metadata.AssemblyToken }),

		"AssemblyNative_GetFullName":            textOf(displayName),
		"AssemblyNative_GetSimpleName":          textOf(func(a *types.Assembly) string { return a.Name().Name }),
		"AssemblyNative_GetLocale":              textOf(func(a *types.Assembly) string { return a.Name().Culture }),
		"AssemblyNative_GetImageRuntimeVersion": textOf(func(a *types.Assembly) string { return a.Module().RuntimeVersion() }),
		"AssemblyNative_GetFlags":               ofAssembly(func(a *types.Assembly) metadata.AssemblyFlags { return identity(a).Flags }),
		"AssemblyNative_GetHashAlgorithm":       ofAssembly(func(a *types.Assembly) uint32 { return a.Module().HashAlgorithm() }),
		"AssemblyNative_GetIsCollectible": ofAssembly(func(a *types.Assembly) qcall.Bool {
			return qcall.BoolOf(a.Context().IsCollectible())
		}),
		"AssemblyNative_GetPublicKey": objectOf(func(c call, a *types.Assembly) vm.Object {
			return vm.VectorOf(c.thread, c.types.Core.UInt8, identity(a).PublicKey)
		}),
		"AssemblyNative_GetVersion": binding.Proc5(func(c call, a qcall.Assembly, major, minor, build, revision mem.Ptr[int32]) {
			for i, part := range [...]mem.Ptr[int32]{major, minor, build, revision} {
				part.Set(int32(c.assemblyOf(a).Name().Version[i]))
			}
		}),
		"AssemblyNative_GetLocation": objectOf(func(c call, a *types.Assembly) vm.Object {
			return c.objects.NewString(c.loader.Location(a))
		}),
		"AssemblyNative_GetCodeBase": binding.Func2(func(c call, a qcall.Assembly, result qcall.Slot) qcall.Bool {
			path := c.loader.Location(c.assemblyOf(a))
			result.SetText(c.objects, "file://"+path)
			return qcall.BoolOf(path != "")
		}),
		"AssemblyNative_InternalTryGetRawMetadata": binding.Func3(call.rawMetadata),
		"AssemblyNative_GetEntryPoint": objectOf(func(c call, a *types.Assembly) vm.Object {
			if a.Module().EntryPoint().IsNil() {
				return 0
			}
			return c.objects.MethodObject(a.Method(a.Module().EntryPoint(), types.Generics{}))
		}),
		"AssemblyNative_GetModules": binding.Proc4(func(c call, a qcall.Assembly, _, _ qcall.Bool, result qcall.Slot) {
			module := c.loader.ModuleObject(c.thread, c.assemblyOf(a))
			result.Set(c.objects, vm.MapToVector(c.thread, c.thread.Handles.TypeOf(module), []vm.Object{module}, c.objects.Pin))
		}),
		"AssemblyNative_ApplyUpdate": binding.Proc7(func(call, qcall.Assembly, mem.Addr, int32, mem.Addr, int32, mem.Addr, int32) {
			panic(vm.Failf(contract.InvalidOperationException, "The assembly can not be edited or changed."))
		}),
		"AssemblyNative_GetModule": binding.Proc3(call.moduleNamed),
		"AssemblyNative_GetReferencedAssemblies": objectOf(func(c call, a *types.Assembly) vm.Object {
			rows := slices.Collect(a.Module().Rows(metadata.TableAssemblyRef).All())
			return vm.MapToVector(c.thread, c.types.CoreType(contract.AssemblyName), rows, func(row metadata.Token) vm.Object {
				return loader.NameObject(c.thread, types.NameOf(a.Module().AssemblyRef(row)))
			})
		}),

		"AssemblyNative_GetExportedTypes": objectOf(func(c call, a *types.Assembly) vm.Object {
			isHidden := func(t *types.Type) bool { return !reflection.IsVisible(t) }
			return qcall.TypeArray(c.thread, slices.DeleteFunc(definedTypes(a), isHidden), false)
		}),
		"AssemblyNative_GetForwardedType": binding.Proc3(func(c call, a qcall.Assembly, row metadata.Token, result qcall.Slot) {
			c.setFound(result, c.assemblyOf(a).Forwarded(row))
		}),
		"AssemblyNative_GetTypeCore":           binding.Proc5(call.findType),
		"AssemblyNative_GetTypeCoreIgnoreCase": binding.Proc5(call.findTypeIgnoringCase),
	}.Then(call.announceLoads)
}

func (c call) rawMetadata(a qcall.Assembly, data mem.Ptr[mem.Addr], size mem.Ptr[int32]) qcall.Bool {
	raw := c.assemblyOf(a).Module().RawMetadata()
	data.Set(mem.AddrOf(raw))
	size.Set(int32(len(raw)))
	return qcall.BoolOf(raw != nil)
}

func (c call) findType(a qcall.Assembly, name qcall.UTF8, nested mem.Ptr[qcall.UTF8], count int32, result qcall.Slot) {
	c.setFound(result, c.assemblyOf(a).FindNested(name.String(), texts(nested.Slice(count))))
}

func (c call) findTypeIgnoringCase(a qcall.Assembly, name qcall.UTF16, nested mem.Ptr[qcall.UTF16], count int32, result qcall.Slot) {
	c.setFound(result, c.assemblyOf(a).FindIgnoringCase(name.String(), texts(nested.Slice(count))))
}

func texts[T fmt.Stringer](all []T) (result []string) {
	for _, text := range all {
		result = append(result, text.String())
	}
	return result
}

func (c call) setFound(result qcall.Slot, t *types.Type) {
	if t == nil || !t.Assembly().Module().IsFinished(t.Token()) {
		return
	}
	// The global type exists only if it has members.
	if t.Token() != metadata.GlobalType || t.MethodAt(0) != nil || len(t.Fields()) > 0 {
		result.SetType(c.thread, t)
	}
}

func definedTypes(a *types.Assembly) (all []*types.Type) {
	for row := range a.Module().Rows(metadata.TableTypeDef).All() {
		if row != metadata.GlobalType {
			all = append(all, a.Type(row, types.Generics{}))
		}
	}
	return all
}

// moduleNamed serves GetModule and GetFile.
func (c call) moduleNamed(a qcall.Assembly, name qcall.UTF16, result qcall.Slot) {
	switch {
	case name == 0:
		panic(qcall.Fail(c.thread, contract.ArgumentNullException, contract.MsgArgumentNullFileName))
	case name.String() == "":
		panic(qcall.Fail(c.thread, contract.ArgumentException, contract.MsgArgumentEmptyFileName))
	case strings.EqualFold(c.assemblyOf(a).Module().ModuleDef().Name, name.String()):
		result.Set(c.objects, c.loader.ModuleObject(c.thread, c.assemblyOf(a)))
	}
}
