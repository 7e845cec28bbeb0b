// Package nativelibrary finds native libraries and their functions, for NativeLibrary and for DllImport methods, in .NET's order.
package nativelibrary

import (
	"strings"
	"sync"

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

// Libraries are those that a program can load.
type Libraries interface {
	// Open tries one path, or one name that the system looks for in its own folders. Its error is a line that begins with a path.
	Open(t *vm.Thread, path string) (platform.Handle, error)
	// OpenByAlias is the last resort, for the names that programs give the C library. It returns zero for any other.
	OpenByAlias(t *vm.Thread, name string) platform.Handle
	// Obstacle says why no library of the system's can be loaded at all, or returns nil.
	Obstacle(t *vm.Thread) error
	// Close reports whether it has succeeded.
	Close(t *vm.Thread, library platform.Handle) bool
	// Export returns the address of a function or a variable, and Import the function for a DllImport method. For none they
	// return zero, and may say why.
	Export(t *vm.Thread, library platform.Handle, name string) (mem.Addr, error)
	Import(t *vm.Thread, library platform.Handle, name string) (mem.Addr, error)
}

// A Finder asks the program's resolvers, and then the libraries.
type Finder struct {
	// Libraries and Folders must be set before a thread starts. Folders returns those that are searched first.
	Libraries Libraries
	Folders   func() []string

	loader *loader.Loader
	// imported holds the handle that a search has found for each name in a DllImport.
	imported sync.Map
}

// New returns a finder that has no libraries yet.
func New(assemblies *loader.Loader) *Finder { return &Finder{loader: assemblies} }

// Import returns the function behind a DllImport method, or throws. It keeps errno, which the caller may have cleared for the call.
func (f *Finder) Import(t *vm.Thread, m *types.Method) mem.Addr {
	defer t.Context.SetErrno(t.Context.Errno())
	return f.on(t).findImport(m)
}

// A call is what each function is given.
type call struct {
	thread    *vm.Thread
	objects   *vm.Objects
	loader    *loader.Loader
	libraries Libraries
	finder    *Finder
}

func (f *Finder) on(t *vm.Thread) call { return call{t, &t.Objects, f.loader, f.Libraries, f} }

type table = binding.Table[call]

var functions = binding.Lazy[call]{Tables: []func() table{nativeLibraryFunctions}}

// Functions returns those that CoreLib calls.
func (f *Finder) Functions() binding.Set { return functions.With(f.on) }

func nativeLibraryFunctions() table {
	return table{
		"NativeLibrary_LoadFromPath": binding.Func2(func(c call, path qcall.UTF16, throws bool) platform.Handle {
			s := c.newSearch(path.String())
			return s.result(s.among([]string{s.name}), throws)
		}),
		"NativeLibrary_LoadByName": binding.Func5(call.loadByName),
		"NativeLibrary_FreeLib": binding.Proc1(func(c call, library platform.Handle) {
			isClosed := c.libraries.Close(c.thread, library)
			if !isClosed {
				panic(vm.Failf(contract.InvalidOperationException, "Operation is not valid due to the current state of the object."))
			}
		}),
		"NativeLibrary_GetSymbol": binding.Func3(func(c call, library platform.Handle, name qcall.UTF16, throws bool) mem.Addr {
			address, err := c.libraries.Export(c.thread, library, name.String())
			if address == 0 && throws {
				panic(missingEntry(name.String(), "", err))
			}
			return address
		}),
	}
}

// missingEntry takes the library's name with its quotes, and a reason that may be nil.
func missingEntry(name, library string, why error) *vm.Failure {
	if why != nil {
		library += ": " + why.Error()
	}
	return vm.Failf(contract.EntryPointNotFoundException, "Unable to find an entry point named '%s' in shared library%s.", name, library)
}

func (c call) loadByName(name qcall.UTF16, a qcall.Assembly, hasPaths bool, flags searchFlags, throws bool) platform.Handle {
	requester := a.Resolve(c.thread.Types)
	paths := searchPaths{hasPaths, flags}
	if !hasPaths {
		paths = searchPathsOf(requester, metadata.AssemblyToken)
	}
	s := c.newSearch(name.String())
	library := c.askContext(s.name, requester)
	if library == 0 {
		library = s.among(c.candidates(s.name, requester, paths))
	}
	if library == 0 {
		library = c.raiseEvent(s.name, requester)
	}
	return s.result(library, throws)
}

func (c call) findImport(m *types.Method) mem.Addr {
	// That is where programs set their resolvers.
	c.thread.Runtime.Initializers.Run(c.thread, m.Assembly().Global())
	if !m.Owner().Flags().Has(metadata.TypeBeforeFieldInit) {
		c.thread.Runtime.Initializers.Run(c.thread, m.Owner())
	}
	imported, _ := m.Import()
	library := c.findImportsLibrary(m, strings.Clone(imported.Library))
	address, err := c.libraries.Import(c.thread, library, imported.Entry)
	if address == 0 {
		panic(missingEntry(imported.Entry, " '"+imported.Library+"'", err))
	}
	return address
}

func (c call) findImportsLibrary(m *types.Method, name string) platform.Handle {
	paths := searchPathsOf(m.Assembly(), m.Token(), metadata.AssemblyToken)
	library := c.askImportResolver(m.Assembly(), name, paths)
	if library == 0 {
		library = c.askContext(name, m.Assembly())
	}
	if library != 0 {
		return library
	}
	if known, ok := c.finder.imported.Load(name); ok {
		return known.(platform.Handle)
	}
	s := c.newSearch(name)
	library = s.among(c.candidates(name, m.Assembly(), paths))
	if library == 0 {
		return s.result(c.raiseEvent(name, m.Assembly()), true)
	}
	c.finder.imported.Store(name, library)
	return library
}

// askImportResolver returns what an assembly's DllImportResolver gives for a library, or zero.
func (c call) askImportResolver(requester *types.Assembly, library string, paths searchPaths) platform.Handle {
	name := c.objects.NewString(library)
	assembly := c.loader.AssemblyObject(c.thread, requester)
	args := []mem.Word{name.Word(), assembly.Word(), mem.Word(qcall.BoolOf(paths.isGiven)), mem.Word(paths.flags)}
	return platform.Handle(c.thread.CallCore(contract.NativeLibraryLoadLibraryCallbackStub, args...))
}

// askContext returns what LoadUnmanagedDll gives, or zero. The default context has none.
func (c call) askContext(name string, requester *types.Assembly) platform.Handle {
	binder := requester.Context().Binder()
	if binder == c.thread.Types.Default {
		return 0
	}
	context := mem.Addr(c.loader.ManagedContext(c.thread, binder))
	text := c.objects.NewString(name)
	return platform.Handle(c.thread.CallCore(contract.AssemblyLoadContextResolveUnmanagedDll, text.Word(), context.Word()))
}

// raiseEvent returns what the handlers of ResolvingUnmanagedDll give, or zero.
func (c call) raiseEvent(name string, requester *types.Assembly) platform.Handle {
	context := mem.Addr(c.loader.ManagedContext(c.thread, requester.Context().Binder()))
	if context == 0 {
		return 0
	}
	text := c.objects.NewString(name)
	assembly := c.loader.AssemblyObject(c.thread, requester)
	const raise = contract.AssemblyLoadContextResolveUnmanagedDllUsingEvent
	return platform.Handle(c.thread.CallCore(raise, text.Word(), assembly.Word(), context.Word()))
}
