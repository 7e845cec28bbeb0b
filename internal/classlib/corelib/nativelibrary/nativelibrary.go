// Package nativelibrary finds native libraries and their functions, for NativeLibrary and for DllImport methods, in .NET's order.
package nativelibrary

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/corelib/loader"
	"github.com/vitro/vitro/internal/classlib/corelib/qcall"
	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// Libraries are those that a program can load. An error is a sentence that says why something is not there.
type Libraries interface {
	Open(name string) (platform.Handle, error)
	// Export returns the address of a function or a variable.
	Export(t *vm.Thread, library platform.Handle, name string) (mem.Addr, error)
}

// A Finder asks the program's resolvers, and then the libraries.
type Finder struct {
	// Libraries must be set before a thread starts.
	Libraries Libraries
	loader    *loader.Loader
}

// New returns a finder that has no libraries yet.
func New(assemblies *loader.Loader) *Finder { return &Finder{loader: assemblies} }

// Import returns the function behind a DllImport method, or throws.
func (f *Finder) Import(t *vm.Thread, m *types.Method) mem.Addr { return f.on(t).findImport(m) }

// A call is what each function is given.
type call struct {
	thread    *vm.Thread
	objects   *vm.Objects
	loader    *loader.Loader
	libraries Libraries
}

func (f *Finder) on(t *vm.Thread) call { return call{t, &t.Objects, f.loader, f.Libraries} }

type table = binding.Table[call]

var functions = binding.Lazy[call]{Tables: []func() table{nativeLibraryFunctions}}

// Functions returns those that CoreLib calls.
func (f *Finder) Functions() binding.Set { return functions.With(f.on) }

func missingLibrary(name string, why error) *vm.Failure {
	return vm.Failf(contract.DllNotFoundException, "Unable to load shared library '%s': %v.", name, why)
}

// loaded returns a library that was opened. For one that was not it throws, or else returns zero.
func loaded(name qcall.UTF16, throws bool, library platform.Handle, err error) platform.Handle {
	if err != nil && throws {
		panic(missingLibrary(name.String(), err))
	}
	return library
}

func nativeLibraryFunctions() table {
	return table{
		"NativeLibrary_LoadFromPath": binding.Func2(func(c call, name qcall.UTF16, throws bool) platform.Handle {
			library, err := c.libraries.Open(name.String())
			return loaded(name, throws, library, err)
		}),
		"NativeLibrary_LoadByName": binding.Func5(call.loadByName),
		// A library lasts as long as its runtime.
		"NativeLibrary_FreeLib": binding.Proc1(func(call, platform.Handle) {}),
		"NativeLibrary_GetSymbol": binding.Func3(func(c call, library platform.Handle, name qcall.UTF16, throws bool) mem.Addr {
			address, err := c.libraries.Export(c.thread, library, name.String())
			if err != nil && throws {
				const message = "Unable to find an entry point named '%s' in shared library: %v."
				panic(vm.Failf(contract.EntryPointNotFoundException, message, name, err))
			}
			return address
		}),
	}
}

func (c call) loadByName(name qcall.UTF16, a qcall.Assembly, _ bool, _ uint32, throws bool) platform.Handle {
	library, err := c.findLibrary(name.String(), a.Resolve(c.thread.Types))
	return loaded(name, throws, library, err)
}

// findLibrary asks an assembly's load context before and after it looks for itself, in .NET's order.
func (c call) findLibrary(name string, requester *types.Assembly) (platform.Handle, error) {
	context := mem.Addr(c.loader.ManagedContext(c.thread, requester.Context().Binder()))
	if requester.Context().Binder() != c.thread.Types.Default {
		text := c.objects.NewString(name)
		library := c.thread.CallCore(contract.AssemblyLoadContextResolveUnmanagedDll, text.Word(), context.Word())
		if library != 0 {
			return platform.Handle(library), nil
		}
	}
	library, err := c.libraries.Open(name)
	if err != nil && context != 0 {
		text := c.objects.NewString(name)
		assembly := c.loader.AssemblyObject(c.thread, requester)
		const raiseEvent = contract.AssemblyLoadContextResolveUnmanagedDllUsingEvent
		library := c.thread.CallCore(raiseEvent, text.Word(), assembly.Word(), context.Word())
		if library != 0 {
			return platform.Handle(library), nil
		}
	}
	return library, err
}

func (c call) findImport(m *types.Method) mem.Addr {
	// That is where programs set their resolvers.
	c.thread.Runtime.Initializers.Run(c.thread, m.Assembly().Global())
	if !m.Owner().Flags().Has(metadata.TypeBeforeFieldInit) {
		c.thread.Runtime.Initializers.Run(c.thread, m.Owner())
	}
	imported, _ := m.Import()
	library := c.askImportResolver(m, imported.Library)
	var err error
	if library == 0 {
		library, err = c.findLibrary(imported.Library, m.Assembly())
		if err != nil {
			panic(missingLibrary(imported.Library, err))
		}
	}
	address, err := c.libraries.Export(c.thread, library, imported.Entry)
	if err != nil {
		const message = "Unable to find an entry point named '%s' in shared library '%s': %v."
		panic(vm.Failf(contract.EntryPointNotFoundException, message, imported.Entry, imported.Library, err))
	}
	return address
}

// askImportResolver returns what the DllImportResolver of a method's assembly gives for a library, or zero.
func (c call) askImportResolver(m *types.Method, library string) platform.Handle {
	hasPaths, paths := searchPathsOf(m)
	name := c.objects.NewString(library)
	assembly := c.loader.AssemblyObject(c.thread, m.Assembly())
	args := []mem.Word{name.Word(), assembly.Word(), mem.Word(qcall.BoolOf(hasPaths)), mem.Word(paths)}
	return platform.Handle(c.thread.CallCore(contract.NativeLibraryLoadLibraryCallbackStub, args...))
}

// searchPathsOf reads the DefaultDllImportSearchPathsAttribute of a method, or else of its assembly.
func searchPathsOf(m *types.Method) (isGiven bool, paths uint32) {
	const name = "DefaultDllImportSearchPathsAttribute"
	for _, owner := range []metadata.Token{m.Token(), metadata.AssemblyToken} {
		attribute, ok := m.Assembly().Module().FindAttribute(owner, "System.Runtime.InteropServices", name)
		if ok {
			r := metadata.NewBlobReader(attribute.Value)
			r.Uint16()
			return true, r.Uint32()
		}
	}
	return false, 0
}
