// Package interop converts values between their managed form and the one that C gives them, for Marshal's methods and for
// calls in both directions.
//
// A native function is known by its pointer. Behind that is a [Function], which is written in Go; or a callback, which
// calls a delegate; or a managed method. A call to any of them goes through a stub. Its IL pins what is passed in place,
// and hands the rest to Go, where a plan converts each parameter by its [Form].
package interop

import (
	"maps"
	"sync"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A Marshaller holds the native function pointers of one runtime.
type Marshaller struct {
	// typeNamed loads a type as Type.GetType does for an assembly.
	typeNamed func(t *vm.Thread, name string, requester *types.Assembly) *types.Type

	// converters gives the Converter of each type that has been asked about.
	converters sync.Map

	mu        sync.Mutex
	functions map[mem.Addr]Function
	callbacks map[mem.Addr]*callback
	pools     map[*types.Type]*callbackPool
	sites     map[siteKey]*site
	// called gives the pointer that each stub calls, by the stub's own.
	called map[mem.Addr]mem.Addr
	// customs gives the place that holds each ICustomMarshaler.
	customs map[customKey]mem.Addr
}

// New returns a marshaller, which finds the classes of custom marshalers with a function.
func New(typeNamed func(t *vm.Thread, name string, requester *types.Assembly) *types.Type) *Marshaller {
	return &Marshaller{typeNamed: typeNamed, functions: map[mem.Addr]Function{}, callbacks: map[mem.Addr]*callback{}, pools: map[*types.Type]*callbackPool{},
		sites: map[siteKey]*site{}, called: map[mem.Addr]mem.Addr{}, customs: map[customKey]mem.Addr{}}
}

// Forget drops what is kept about the contexts that have ended.
func (m *Marshaller) Forget(isFreed func(mem.Addr) bool) {
	for class := range m.converters.Range {
		if class.(*types.Type).Context().HasEnded() {
			m.converters.Delete(class)
		}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	maps.DeleteFunc(m.callbacks, func(_ mem.Addr, c *callback) bool { return c.class.Context().HasEnded() })
	maps.DeleteFunc(m.called, func(stub, _ mem.Addr) bool { return isFreed(stub) })
	maps.DeleteFunc(m.pools, func(class *types.Type, _ *callbackPool) bool { return class.Context().HasEnded() })
	maps.DeleteFunc(m.customs, func(key customKey, _ mem.Addr) bool { return key.class.Context().HasEnded() })
	maps.DeleteFunc(m.sites, func(key siteKey, _ *site) bool {
		return key.home.Context().HasEnded() || key.callee.Context().HasEnded()
	})
}

// read looks in one of the marshaller's maps.
func read[K comparable, V any](m *Marshaller, from map[K]V, key K) V {
	m.mu.Lock()
	defer m.mu.Unlock()
	return from[key]
}

// remember makes a value if a map has none, without the lock, since that may run managed code. The first one made is kept.
func remember[K, V comparable](m *Marshaller, in map[K]V, key K, create func() V) V {
	var none V
	if known := read(m, in, key); known != none {
		return known
	}
	made := create()
	m.mu.Lock()
	defer m.mu.Unlock()
	if in[key] == none {
		in[key] = made
	}
	return in[key]
}

// A session is the conversions for one call.
type session struct {
	Thread *vm.Thread
	*Marshaller
	// argument returns the integer in a parameter that gives an array's length.
	argument func(index int) int
	cleanups []func()
	// isOutsideCall says that the native value outlives the session, which so can hold no handle open for it.
	isOutsideCall bool
}

func (s *session) later(cleanup func()) { s.cleanups = append(s.cleanups, cleanup) }

// run cleans up after a function, even if that throws. The end of the runtime passes through, and runs no managed code.
func (s *session) run(convert func()) {
	thrown := s.Thread.Try(convert)
	for _, cleanup := range s.cleanups {
		cleanup()
	}
	if thrown != nil {
		panic(thrown)
	}
}

// allocate returns a zeroed block, which native code may free.
func (s *session) allocate(size int) mem.Addr {
	block := s.Thread.Memory.Malloc(size)
	mem.Clear(block, size)
	return block
}

// release frees the block whose address is at a place, and clears that.
func (s *session) release(place mem.Addr) {
	s.Thread.Memory.Free(place.Word())
	place.SetWord(0)
}

const interopServices = "System.Runtime.InteropServices"
