// Package interop converts values between their managed form and the one that C gives them, for Marshal's methods and for
// calls in both directions.
//
// A native function is known by its pointer. Behind that is C; or a [Function], which is written in Go; or a callback, which
// calls a delegate; or a managed method. A call to any of them goes through a stub. Its IL pins what is passed in place,
// and hands the rest to Go, where a plan converts each parameter by its [Form]. A stub that calls C with only the usual kinds of
// parameter converts them itself, and leaves Go out.
//
// plan.go reads a declaration, stubs.go and direct.go write its IL, sites.go finds the stub for a function pointer, outbound.go and
// callbacks.go make the calls in each direction, and convention.go sorts the arguments as C does. layout.go has the forms of
// structures, and the other files those of one kind of value.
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
	return &Marshaller{
		typeNamed: typeNamed,
		functions: map[mem.Addr]Function{},
		callbacks: map[mem.Addr]*callback{},
		pools:     map[*types.Type]*callbackPool{},
		sites:     map[siteKey]*site{},
		called:    map[mem.Addr]mem.Addr{},
		customs:   map[customKey]mem.Addr{},
	}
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
	for _, s := range m.sites {
		s.forget()
	}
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

const interopServices = "System.Runtime.InteropServices"
