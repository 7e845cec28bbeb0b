package host_test

import (
	"cmp"
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vitro/vitro/internal/classlib/corelib"
	"github.com/vitro/vitro/internal/dotnet/app"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/host"
	"github.com/vitro/vitro/internal/testing/sdktest"
	"github.com/vitro/vitro/internal/typesys/types"
)

// leastBound is how many of each library's entries are known to be bound. The runtime's own calls count as "QCall".
var leastBound = map[string]int{
	"QCall": 390, "libSystem.Native": 207, "libSystem.Globalization.Native": 35, "libSystem.IO.Compression.Native": 20,
	"libSystem.Security.Cryptography.Native.OpenSsl": 319, "libhostpolicy": 2,
}

// TestBindings holds every Go function against the signature that the installed framework imports it with.
func TestBindings(t *testing.T) {
	program, err := app.Load(sdktest.Program(t, "Empty", "return;"), sdktest.Framework(t))
	if err != nil {
		t.Fatal(err)
	}
	h, err := host.New(host.Config{App: program})
	if err != nil {
		t.Fatal(err)
	}
	entries := map[string]map[string]bool{}
	paths, _ := filepath.Glob(filepath.Join(program.Framework.Dir, "*.dll"))
	for _, path := range paths {
		a, err := h.Runtime.Types.Default.Load(types.AssemblyName{Name: strings.TrimSuffix(filepath.Base(path), ".dll")}, nil)
		if err != nil {
			t.Fatal(err)
		}
		for row := range a.Module().Rows(metadata.TableMethodDef).All() {
			def := a.Module().MethodDef(row)
			if !def.Flags.Has(metadata.MethodPInvoke) && !def.ImplFlags.Has(metadata.ImplInternalCall) {
				continue
			}
			m := a.Method(row, types.Generics{})
			imported, _ := m.Import()
			library := cmp.Or(imported.Library, "QCall")
			if entries[library] == nil {
				entries[library] = map[string]bool{}
			}
			entries[library][corelib.Name(m)] = isBound(t, h, m)
		}
	}
	for library, all := range entries {
		total := len(all)
		maps.DeleteFunc(all, func(_ string, isBound bool) bool { return !isBound })
		t.Logf("%s: %d of %d bound", library, len(all), total)
		if len(all) < leastBound[library] {
			t.Errorf("%s had at least %d", library, leastBound[library])
		}
	}
}

func isBound(t *testing.T, h *host.Host, m *types.Method) bool {
	defer func() {
		if mismatch := recover(); mismatch != nil {
			t.Error(mismatch)
		}
	}()
	return h.Binder.Bound(m) != nil
}
