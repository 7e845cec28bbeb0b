package corelib

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// An assemblyHandle is an assembly's ID. Its one module has the same.
type assemblyHandle int64

// An assemblyRef is a QCallAssembly or a QCallModule.
type assemblyRef struct {
	_      mem.Addr
	handle assemblyHandle
}

func (c call) assemblyOf(a assemblyRef) *types.Assembly {
	return c.Thread.Types.AssemblyByID(types.AssemblyID(a.handle))
}

type assemblyState struct {
	assembly, module vm.Object
	// symbols is the PDB that was given with an assembly's bytes.
	symbols     []byte
	symbolsOnce sync.Once
	emitted     *emitted
	// converters holds the converter of each type that has been marshalled.
	converters sync.Map
}

func (c call) stateOf(a *types.Assembly) *assemblyState {
	c.mu.Lock()
	defer c.mu.Unlock()
	state := c.assemblies[a]
	if state == nil {
		state = &assemblyState{assembly: c.Thread.Runtime.Statics.NewFixed(a.Context(), c.Thread.Types.CoreType(contract.RuntimeAssembly)), module: c.Thread.Runtime.Statics.NewFixed(a.Context(), c.Thread.Types.CoreType(contract.RuntimeModule))}
		mem.Store(c.Thread.Objects.Field(state.assembly, contract.RuntimeAssemblyHandle), assemblyHandle(a.ID()))
		mem.Store(c.Thread.Objects.Field(state.module, contract.RuntimeModuleHandle), assemblyHandle(a.ID()))
		c.Thread.Objects.Set(state.module, contract.RuntimeModuleAssembly, state.assembly)
		c.assemblies[a] = state
	}
	return state
}

func (c call) symbols(a *types.Assembly) []byte {
	state := c.stateOf(a)
	state.symbolsOnce.Do(func() {
		if c.SymbolsOf != nil {
			state.symbols = c.keep(a, c.SymbolsOf(a))
		}
	})
	return state.symbols
}

// keep returns a copy outside Go's heap, which lasts as long as an assembly.
func (c call) keep(a *types.Assembly, content []byte) []byte {
	kept := c.Thread.Runtime.LoaderHeap.AllocIn(a.Context(), len(content)).Bytes(len(content))
	copy(kept, content)
	return kept
}

// assemblyObject returns the RuntimeAssembly of an assembly, or null for nil.
func (c call) assemblyObject(a *types.Assembly) vm.Object {
	if a == nil {
		return 0
	}
	return c.stateOf(a).assembly
}

// assemblyOfObject is the inverse.
func (c call) assemblyOfObject(o vm.Object) *types.Assembly {
	if o == 0 {
		return nil
	}
	return c.Thread.Types.AssemblyByID(mem.Load[types.AssemblyID](c.Thread.Objects.Field(o, contract.RuntimeAssemblyHandle)))
}

// ofAssembly binds a question about an assembly or its module.
func ofAssembly[R any](answer func(*types.Assembly) R) binding.Function[call] {
	return binding.Func1(func(c call, a assemblyRef) R { return answer(c.assemblyOf(a)) })
}

// textOf binds one whose answer is a string.
func textOf(answer func(*types.Assembly) string) binding.Function[call] {
	return objectOf(func(c call, a *types.Assembly) vm.Object { return c.Thread.Objects.NewString(answer(a)) })
}

// objectOf binds one whose answer is an object.
func objectOf(answer func(call, *types.Assembly) vm.Object) binding.Function[call] {
	return binding.Proc2(func(c call, a assemblyRef, result slot) { c.set(result, answer(c, c.assemblyOf(a))) })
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
	return announcing(table{
		"RuntimeAssembly::GetIsDynamic":      binding.Func1(func(c call, a assemblyHandle) bool { return c.module(a).Builder() != nil }),
		"RuntimeAssembly::GetManifestModule": binding.Func1(func(c call, a vm.Object) vm.Object { return c.stateOf(c.assemblyOfObject(a)).module }),
		"RuntimeAssembly::GetTokenInternal":  binding.Func1(func(call, vm.Object) token { return metadata.AssemblyToken }),

		"AssemblyNative_GetFullName":            textOf(displayName),
		"AssemblyNative_GetSimpleName":          textOf(func(a *types.Assembly) string { return a.Name().Name }),
		"AssemblyNative_GetLocale":              textOf(func(a *types.Assembly) string { return a.Name().Culture }),
		"AssemblyNative_GetLocation":            textOf(func(a *types.Assembly) string { return a.Module().Path() }),
		"AssemblyNative_GetImageRuntimeVersion": textOf(func(a *types.Assembly) string { return a.Module().RuntimeVersion() }),
		"AssemblyNative_GetFlags":               ofAssembly(func(a *types.Assembly) metadata.AssemblyFlags { return identity(a).Flags }),
		"AssemblyNative_GetHashAlgorithm":       ofAssembly(func(a *types.Assembly) uint32 { return a.Module().HashAlgorithm() }),
		"AssemblyNative_GetIsCollectible":       ofAssembly(func(a *types.Assembly) flag { return flagOf(a.Context().IsCollectible()) }),
		"AssemblyNative_GetPublicKey": objectOf(func(c call, a *types.Assembly) vm.Object {
			return vm.VectorOf(c.Thread, c.Thread.Types.Core.UInt8, identity(a).PublicKey)
		}),
		"AssemblyNative_GetVersion": binding.Proc5(func(c call, a assemblyRef, major, minor, build, revision outInt) {
			for i, part := range [...]outInt{major, minor, build, revision} {
				part.Set(int32(c.assemblyOf(a).Name().Version[i]))
			}
		}),
		"AssemblyNative_GetCodeBase": binding.Func2(func(c call, a assemblyRef, result slot) flag {
			path := c.assemblyOf(a).Module().Path()
			c.setText(result, "file://"+path)
			return flagOf(path != "")
		}),
		"AssemblyNative_InternalTryGetRawMetadata": binding.Func3(func(c call, a assemblyRef, data outPointer, size outInt) flag {
			raw := c.assemblyOf(a).Module().RawMetadata()
			data.Set(mem.AddrOf(raw))
			size.Set(int32(len(raw)))
			return flagOf(raw != nil)
		}),
		"AssemblyNative_GetEntryPoint": objectOf(func(c call, a *types.Assembly) vm.Object {
			if a.Module().EntryPoint().IsNil() {
				return 0
			}
			return c.Thread.Objects.MethodObject(a.Method(a.Module().EntryPoint(), types.Generics{}))
		}),
		"AssemblyNative_GetModules": binding.Proc4(func(c call, a assemblyRef, _, _ flag, result slot) {
			module := c.stateOf(c.assemblyOf(a)).module
			c.set(result, vm.MapToVector(c.Thread, c.Thread.Handles.TypeOf(module), []vm.Object{module}, c.Thread.Objects.Pin))
		}),
		"AssemblyNative_ApplyUpdate": binding.Proc7(func(call, assemblyRef, mem.Addr, int32, mem.Addr, int32, mem.Addr, int32) {
			panic(vm.Failf(contract.InvalidOperationException, "The assembly can not be edited or changed."))
		}),
		"AssemblyNative_GetModule": binding.Proc3(call.moduleNamed),
		"AssemblyNative_GetReferencedAssemblies": objectOf(func(c call, a *types.Assembly) vm.Object {
			rows := slices.Collect(a.Module().Rows(metadata.TableAssemblyRef).All())
			return vm.MapToVector(c.Thread, c.Thread.Types.CoreType(contract.AssemblyName), rows, func(row token) vm.Object {
				return c.nameObject(types.NameOf(a.Module().AssemblyRef(row)))
			})
		}),

		"AssemblyNative_GetExportedTypes": objectOf(func(c call, a *types.Assembly) vm.Object {
			return c.typeArray(slices.DeleteFunc(definedTypes(a), func(t *types.Type) bool { return !isVisible(t) }), false)
		}),
		"AssemblyNative_GetForwardedType": binding.Proc3(func(c call, a assemblyRef, row token, result slot) {
			c.setFound(result, c.assemblyOf(a).Forwarded(row))
		}),
		"AssemblyNative_GetTypeCore": binding.Proc5(func(c call, a assemblyRef, name utf8Text, nested mem.Ptr[utf8Text], count int32, result slot) {
			c.setFound(result, c.assemblyOf(a).FindNested(name.String(), texts(nested.Slice(count))))
		}),
		"AssemblyNative_GetTypeCoreIgnoreCase": binding.Proc5(func(c call, a assemblyRef, name utf16Text, nested mem.Ptr[utf16Text], count int32, result slot) {
			c.setFound(result, c.assemblyOf(a).FindIgnoringCase(name.String(), texts(nested.Slice(count))))
		}),
	})
}

func texts[T fmt.Stringer](all []T) (result []string) {
	for _, text := range all {
		result = append(result, text.String())
	}
	return result
}

func (c call) setFound(result slot, t *types.Type) {
	if t == nil || !t.Assembly().Module().IsFinished(t.Token()) {
		return
	}
	// The global type exists only if it has members.
	if t.Token() != metadata.GlobalType || t.MethodAt(0) != nil || len(t.Fields()) > 0 {
		c.setType(result, t)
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
func (c call) moduleNamed(a assemblyRef, name utf16Text, result slot) {
	switch {
	case name == 0:
		panic(c.failure(contract.ArgumentNullException, contract.MsgArgumentNullFileName))
	case name.String() == "":
		panic(c.failure(contract.ArgumentException, contract.MsgArgumentEmptyFileName))
	case strings.EqualFold(c.assemblyOf(a).Module().ModuleDef().Name, name.String()):
		c.set(result, c.stateOf(c.assemblyOf(a)).module)
	}
}
