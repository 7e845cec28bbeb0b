// Package corelib is what System.Private.CoreLib asks of a runtime: the Go functions behind its internal calls, a file
// for each managed class or subject.
//
// A function is found by the entry point of its QCall, or else by "Type::Method".
// What is missing throws PlatformNotSupportedException when it is called.
package corelib

import (
	"maps"
	"sync"
	"sync/atomic"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/interop"
	"github.com/vitro/vitro/internal/classlib/namedmutex"
	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// Library is one runtime's side of CoreLib.
type Library struct {
	world *platform.World
	// SymbolsOf, if not nil, returns the PDB of an assembly that the program cannot read for itself, or nil.
	SymbolsOf func(*types.Assembly) []byte
	// ExitCode is Environment.ExitCode.
	ExitCode atomic.Int32

	Marshaller   *interop.Marshaller
	NamedMutexes *namedmutex.Registry
	// Libraries must be set before a thread starts.
	Libraries NativeLibraries

	// entry is the assembly whose Main runs, or ran last.
	entry atomic.Pointer[types.Assembly]
	// announced is the last assembly that the AssemblyLoad event has been raised for.
	announced   atomic.Uint32
	threads     threads
	waitHandles waitHandles
	sources     eventSources
	pipe        eventPipe
	settings    gcSettings

	mu         sync.Mutex
	assemblies map[*types.Assembly]*assemblyState
	contexts   map[*types.Context]gc.Handle // the managed AssemblyLoadContext
	resolvers  map[*types.Method]gc.Handle  // of dynamic methods
	names      map[string]mem.Addr
	isExiting  bool
}

// New returns the library of a runtime that lives in a world.
func New(world *platform.World) *Library {
	l := &Library{world: world, assemblies: map[*types.Assembly]*assemblyState{}, contexts: map[*types.Context]gc.Handle{},
		resolvers: map[*types.Method]gc.Handle{}, names: map[string]mem.Addr{}}
	l.NamedMutexes = namedmutex.NewRegistry(world)
	l.Marshaller = interop.New(func(t *vm.Thread, name string, requester *types.Assembly) *types.Type {
		return call{t, l}.typeNamed(name, requester, nil)
	})
	return l
}

// A call is what every function is given.
type call struct {
	Thread *vm.Thread
	*Library
}

type table = binding.Table[call]

var functions = sync.OnceValue(func() table {
	all := table{}
	for _, part := range []func() table{
		objectFunctions, arrayFunctions, gcFunctions, gcSettingFunctions, nativeLibraryFunctions, handleFunctions, mathFunctions, environmentFunctions,
		threadFunctions, monitorFunctions, waitHandleFunctions, mutexFunctions, win32Functions,
		eventPipeFunctions, runtimeEventFunctions, exceptionFunctions, delegateFunctions,
		typeFunctions, activationFunctions, methodFunctions, fieldFunctions, signatureFunctions, metadataFunctions,
		attributeFunctions, assemblyFunctions, moduleFunctions, loaderFunctions, emitFunctions, dynamicMethodFunctions,
		marshalFunctions, gcInfoFunctions, jitInfoFunctions,
		resourceFunctions, traceFunctions, typeMapFunctions,
	} {
		maps.Copy(all, part())
	}
	return all
})

// Name returns the name under which a method of CoreLib is bound.
func Name(m *types.Method) string {
	if imported, ok := m.Import(); ok {
		return imported.Entry
	}
	return m.Owner().Name() + "::" + m.Name()
}

// Native returns the function for a method of CoreLib that has no IL, or nil.
func (l *Library) Native(m *types.Method) vm.Native {
	f, ok := functions()[Name(m)]
	if !ok {
		return nil
	}
	return binding.Bind(m, f, func(t *vm.Thread) call { return call{t, l} })
}

// A slot is a managed variable that holds a reference: an ObjectHandleOnStack, or a byref.
type slot mem.Addr

func (c call) get(s slot) vm.Object    { return c.Thread.Objects.Load(mem.Addr(s)) }
func (c call) set(s slot, o vm.Object) { c.Thread.Objects.Store(mem.Addr(s), o) }

func (c call) setText(s slot, text string) { c.set(s, c.Thread.Objects.NewString(text)) }

// A flag is a Win32 BOOL.
type flag int32

func flagOf(value bool) flag {
	if value {
		return 1
	}
	return 0
}

// Strings as QCalls pass them.
type (
	utf8Text  mem.Addr
	utf16Text mem.Addr
)

func (s utf8Text) String() string  { return mem.Addr(s).CString() }
func (s utf16Text) String() string { return mem.Addr(s).WideString() }

type outInt = mem.Ptr[int32]

// cString returns lasting UTF-8 for a name that is in no metadata.
func (c call) cString(name string) utf8Text {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.names[name] == 0 {
		c.names[name] = c.Thread.Runtime.LoaderHeap.Alloc(len(name) + 1)
		copy(c.names[name].Bytes(len(name)), name)
	}
	return utf8Text(c.names[name])
}

// constant returns a function of no parameters that always gives one answer.
func constant[R any](answer R) binding.Function[call] {
	return binding.Func0(func(call) R { return answer })
}

// resource returns one of CoreLib's own messages.
func (c call) resource(message contract.Message) string {
	return vm.Object(c.Thread.CallCore(contract.SRGetResourceString, c.Thread.Objects.NewString(message.Key()).Addr())).Text()
}

// failure returns a failure with one of CoreLib's own messages.
func (c call) failure(class contract.Type, message contract.Message) *vm.Failure {
	return &vm.Failure{Class: class, Message: c.resource(message)}
}
