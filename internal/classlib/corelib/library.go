// Package corelib assembles what System.Private.CoreLib asks of a runtime.
//
// CoreLib declares methods that have no IL, and a Go function is bound to each. The functions lie in the packages below this
// one, a package for each subject. Each has only its own state, and a type "call" with the few services that its functions
// need. Packages qcall, win32 and hresult hold what they share.
//
// A function is found by the entry point of its QCall, or else by "Type::Method". A method that has none throws
// PlatformNotSupportedException when it is called.
//
// # Adding a function
//
// Add it to a table in the package of its subject; package binding says how parameters correspond. A new subject also needs a line
// in [New]. TestContract then checks the name and the shape against the installed framework.
package corelib

import (
	"time"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/corelib/accessor"
	"github.com/vitro/vitro/internal/classlib/corelib/assemblies"
	"github.com/vitro/vitro/internal/classlib/corelib/attributes"
	"github.com/vitro/vitro/internal/classlib/corelib/comwrappers"
	"github.com/vitro/vitro/internal/classlib/corelib/delegates"
	"github.com/vitro/vitro/internal/classlib/corelib/diagnostics"
	"github.com/vitro/vitro/internal/classlib/corelib/dynamic"
	"github.com/vitro/vitro/internal/classlib/corelib/emit"
	"github.com/vitro/vitro/internal/classlib/corelib/environment"
	"github.com/vitro/vitro/internal/classlib/corelib/eventpipe"
	"github.com/vitro/vitro/internal/classlib/corelib/eventsource"
	"github.com/vitro/vitro/internal/classlib/corelib/exceptions"
	"github.com/vitro/vitro/internal/classlib/corelib/invocation"
	"github.com/vitro/vitro/internal/classlib/corelib/loader"
	"github.com/vitro/vitro/internal/classlib/corelib/marshal"
	"github.com/vitro/vitro/internal/classlib/corelib/mathematics"
	"github.com/vitro/vitro/internal/classlib/corelib/memory"
	"github.com/vitro/vitro/internal/classlib/corelib/metadataimport"
	"github.com/vitro/vitro/internal/classlib/corelib/nativelibrary"
	"github.com/vitro/vitro/internal/classlib/corelib/objects"
	"github.com/vitro/vitro/internal/classlib/corelib/program"
	"github.com/vitro/vitro/internal/classlib/corelib/reflection"
	"github.com/vitro/vitro/internal/classlib/corelib/threading"
	"github.com/vitro/vitro/internal/classlib/corelib/typemap"
	"github.com/vitro/vitro/internal/classlib/corelib/waithandle"
	"github.com/vitro/vitro/internal/classlib/interop"
	"github.com/vitro/vitro/internal/classlib/namedmutex"
	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/types"
)

// Library is one runtime's side of CoreLib. Its exported fields are the subjects that the host and the embedding API work with.
type Library struct {
	Program      *program.Program
	Loader       *loader.Loader
	Threads      *threading.Threads
	Memory       memory.Settings
	Finder       *nativelibrary.Finder
	Marshaller   *interop.Marshaller
	NamedMutexes *namedmutex.Registry
	WaitHandles  *waithandle.Handles

	sources eventsource.Sources
	methods dynamic.Methods
	modules *emit.Modules
	// subjects has those first that every program needs, since the tables of the later ones are then never built.
	subjects []binding.Set
}

// New returns the library of one runtime.
func New(process *platform.Process) *Library {
	l := &Library{Loader: loader.New(process), NamedMutexes: namedmutex.NewRegistry(process)}
	l.WaitHandles = waithandle.New(process, l.NamedMutexes)
	l.Threads = threading.New(process, l.WaitHandles)
	l.Program = program.New(l.Loader, l.Threads, &l.sources)
	l.Finder = nativelibrary.New(l.Loader)
	l.Marshaller = interop.New(func(t *vm.Thread, name string, requester *types.Assembly) *types.Type {
		return l.Loader.TypeNamed(t, name, requester, nil)
	})
	l.modules = emit.New(l.Loader)
	l.subjects = []binding.Set{
		objects.Functions(),
		l.Memory.Functions(),
		l.Threads.Functions(),
		environment.Functions(process),
		marshal.Functions(l.Marshaller),
		comwrappers.Functions(),
		reflection.Functions(),
		invocation.Functions(),
		l.Program.Functions(),
		l.WaitHandles.Functions(),
		delegates.Functions(&l.methods),
		exceptions.Functions(),
		diagnostics.Functions(l.Loader, &l.methods),
		l.Loader.Functions(),
		assemblies.Functions(l.Loader),
		mathematics.Functions(),
		metadataimport.Functions(),
		attributes.Functions(l.Loader),
		l.methods.Functions(),
		l.modules.Functions(),
		l.Finder.Functions(),
		eventpipe.New(process).Functions(),
		typemap.Functions(l.Loader, l.Marshaller),
	}
	return l
}

// Name returns the name under which a method of CoreLib is bound.
func Name(m *types.Method) string {
	if imported, ok := m.Import(); ok {
		return imported.Entry
	}
	return m.Owner().Name() + "::" + m.Name()
}

// Native returns the function for a method of CoreLib that has no IL, or nil.
func (l *Library) Native(m *types.Method) vm.Native {
	name := Name(m)
	for _, subject := range l.subjects {
		if native := subject.Bind(m, name); native != nil {
			return native
		}
	}
	return nil
}

// Replacement returns the function that runs in place of a method's IL, or nil.
func (l *Library) Replacement(m *types.Method) vm.Native { return l.sources.Replacement(m) }

// WriteBody implements [vm.Host].
func (l *Library) WriteBody(t *vm.Thread, m *types.Method) {
	scope := t.Scope()
	switch {
	case m.IsDynamic():
		m.SetBody(l.methods.Body(t, m))
	case accessor.Is(m):
		m.SetBody(accessor.Body(t, l.Loader, m))
	case m.Flags().Has(metadata.MethodPInvoke):
		find := func() mem.Addr { return l.Finder.Import(t, m) }
		m.SetBody(l.Marshaller.ImportBody(t, m, find))
	}
	t.Release(scope)
}

// Linker implements [vm.Host].
func (l *Library) Linker(rt *vm.Runtime, home *types.Assembly, sig *types.Signature) *types.Method {
	return l.Marshaller.Linker(rt, home, sig)
}

// ResolveAssembly implements [vm.Host].
func (l *Library) ResolveAssembly(t *vm.Thread, request *types.Error) {
	l.Loader.ResolveAssembly(t, request)
}

// AnnounceLoads implements [vm.Host].
func (l *Library) AnnounceLoads(t *vm.Thread) { l.Loader.AnnounceLoads(t) }

// AwaitInContext implements [vm.Host].
func (l *Library) AwaitInContext(t *vm.Thread, signal <-chan struct{}, timeout time.Duration) bool {
	return l.Threads.AwaitInContext(t, signal, timeout)
}

// Forget implements [vm.Host].
func (l *Library) Forget(isFreed func(mem.Addr) bool) {
	l.Marshaller.Forget(isFreed)
	l.Loader.Forget()
	l.methods.Forget()
	l.modules.Forget()
}
