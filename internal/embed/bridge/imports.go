//go:build linux

package bridge

import (
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/native/linux/libc"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// importOf returns the function for an import of one of the embedder's libraries, or nil.
func (rt *Runtime) importOf(m *types.Method) vm.Native {
	imported, _ := m.Import()
	bare, _, _ := strings.Cut(strings.TrimSuffix(strings.TrimSuffix(imported.Library, ".dll"), ".so"), ".so.")
	libraries := []string{imported.Library, bare, strings.TrimPrefix(bare, "lib")}
	for _, library := range libraries {
		if function, ok := rt.config.Imports[library+"."+imported.Entry]; ok {
			return rt.importing(m, function)
		}
	}
	if libc.Serves(imported.Library) || rt.config.Host.Grants.NativeLibraries {
		return nil
	}
	for key := range rt.config.Imports {
		if slices.Contains(libraries, key[:strings.LastIndexByte(key, '.')]) {
			const message = "Unable to find an entry point named '%s' in shared library '%s': Config.Imports has no \"%[2]s.%[1]s\"."
			missing := vm.Failf(contract.EntryPointNotFoundException, message, imported.Entry, imported.Library)
			return func(*vm.Thread, mem.Addr) { panic(missing) }
		}
	}
	return nil
}

// importing looks at the signature when the import is first called, which is when .NET does.
func (rt *Runtime) importing(m *types.Method, function reflect.Value) vm.Native {
	var bound atomic.Pointer[callback]
	kept := sync.OnceValue(func() reflect.Value { return rt.keep(function) })
	return func(t *vm.Thread, frame mem.Addr) {
		c := bound.Load()
		if c == nil {
			s, err := shapeOf(function.Type())
			if err == nil {
				c, err = rt.newCallback(rt.table.Find, s, m, 0, true)
			}
			if err != nil {
				imported, _ := m.Import()
				const message = "The Go function for %s.%s does not fit its import: %v."
				panic(vm.Failf(contract.MarshalDirectiveException, message, imported.Library, imported.Entry, err))
			}
			bound.Store(c)
		}
		c.call(t, kept(), frame)
	}
}
