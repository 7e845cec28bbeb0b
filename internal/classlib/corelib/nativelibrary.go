package corelib

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// NativeLibraries are those that a program can load. An error is a sentence that says why something is not there.
type NativeLibraries interface {
	Open(name string) (platform.Handle, error)
	// Export returns the address of a function or a variable.
	Export(t *vm.Thread, library platform.Handle, name string) (mem.Addr, error)
}

func missingLibrary(name string, why error) *vm.Failure {
	return vm.Failf(contract.DllNotFoundException, "Unable to load shared library '%s': %v.", name, why)
}

func nativeLibraryFunctions() table {
	loaded := func(name utf16Text, throws bool, library platform.Handle, err error) platform.Handle {
		if err != nil && throws {
			panic(missingLibrary(name.String(), err))
		}
		return library
	}
	return table{
		"NativeLibrary_LoadFromPath": binding.Func2(func(c call, name utf16Text, throws bool) platform.Handle {
			library, err := c.Libraries.Open(name.String())
			return loaded(name, throws, library, err)
		}),
		"NativeLibrary_LoadByName": binding.Func5(func(c call, name utf16Text, a assemblyRef, _ bool, _ uint32, throws bool) platform.Handle {
			library, err := c.findLibrary(name.String(), c.assemblyOf(a))
			return loaded(name, throws, library, err)
		}),
		// A library lasts as long as its runtime.
		"NativeLibrary_FreeLib": binding.Proc1(func(call, platform.Handle) {}),
		"NativeLibrary_GetSymbol": binding.Func3(func(c call, library platform.Handle, name utf16Text, throws bool) mem.Addr {
			address, err := c.Libraries.Export(c.Thread, library, name.String())
			if err != nil && throws {
				panic(vm.Failf(contract.EntryPointNotFoundException, "Unable to find an entry point named '%s' in shared library: %v.", name, err))
			}
			return address
		}),
	}
}

// findLibrary asks an assembly's load context before and after it looks for itself, in .NET's order.
func (c call) findLibrary(name string, requester *types.Assembly) (platform.Handle, error) {
	context := mem.Addr(c.managedContext(requester.Context().Binder()))
	if requester.Context().Binder() != c.Thread.Types.Default {
		if library := c.Thread.CallCore(contract.AssemblyLoadContextResolveUnmanagedDll, c.Thread.Objects.NewString(name).Addr(), context); library != 0 {
			return platform.Handle(library), nil
		}
	}
	library, err := c.Libraries.Open(name)
	if err != nil && context != 0 {
		resolve := c.Thread.Types.CoreMethod(contract.AssemblyLoadContextResolveUnmanagedDllUsingEvent)
		if library := c.Thread.Call(resolve, c.Thread.Objects.NewString(name).Addr(), c.assemblyObject(requester).Addr(), context); library != 0 {
			return platform.Handle(library), nil
		}
	}
	return library, err
}

// findImport returns the function behind a DllImport method, or throws.
func (c call) findImport(m *types.Method) mem.Addr {
	// That is where programs set their resolvers.
	c.Thread.Runtime.Initializers.Run(c.Thread, m.Assembly().Global())
	if !m.Owner().Flags().Has(metadata.TypeBeforeFieldInit) {
		c.Thread.Runtime.Initializers.Run(c.Thread, m.Owner())
	}
	imported, _ := m.Import()
	hasPaths, paths := searchPathsOf(m)
	library := platform.Handle(c.Thread.CallCore(contract.NativeLibraryLoadLibraryCallbackStub,
		c.Thread.Objects.NewString(imported.Library).Addr(), c.assemblyObject(m.Assembly()).Addr(), mem.Addr(flagOf(hasPaths)), mem.Addr(paths)))
	var err error
	if library == 0 {
		library, err = c.findLibrary(imported.Library, m.Assembly())
		if err != nil {
			panic(missingLibrary(imported.Library, err))
		}
	}
	address, err := c.Libraries.Export(c.Thread, library, imported.Entry)
	if err != nil {
		panic(vm.Failf(contract.EntryPointNotFoundException, "Unable to find an entry point named '%s' in shared library '%s': %v.", imported.Entry, imported.Library, err))
	}
	return address
}

// searchPathsOf reads the DefaultDllImportSearchPathsAttribute of a method, or else of its assembly.
func searchPathsOf(m *types.Method) (isGiven bool, paths uint32) {
	for _, owner := range []metadata.Token{m.Token(), metadata.AssemblyToken} {
		if attribute, ok := m.Assembly().Module().FindAttribute(owner, "System.Runtime.InteropServices", "DefaultDllImportSearchPathsAttribute"); ok {
			r := metadata.NewBlobReader(attribute.Value)
			r.Uint16()
			return true, r.Uint32()
		}
	}
	return false, 0
}
