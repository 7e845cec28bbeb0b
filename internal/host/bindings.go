package host

import (
	"strings"

	"github.com/vitro/vitro/internal/corelib"
	"github.com/vitro/vitro/internal/mem"
	"github.com/vitro/vitro/internal/types"
	"github.com/vitro/vitro/internal/vm"
)

// A library stands for one of .NET's native libraries.
type library interface {
	// Native returns the function behind an import, or nil.
	Native(m *types.Method, entry string) vm.Native
}

// Native implements [vm.Host]. A method that has no IL and no function throws when it is called.
func (h *Host) Native(m *types.Method) vm.Native {
	if m.HasBody() || m.IsDynamic() || corelib.IsAccessor(m) {
		return nil
	}
	if native := h.Bound(m); native != nil {
		return native
	}
	if imported, isImport := m.Import(); isImport && !isFrameworks(imported.Library) {
		return nil // It gets a stub as its body.
	}
	return func(*vm.Thread, mem.Addr) { panic(missing(m)) }
}

// Bound returns the Go function for a method that has no IL, or nil.
func (h *Host) Bound(m *types.Method) vm.Native {
	imported, isImport := m.Import()
	switch {
	case m.Assembly().IsCoreLib() && (!isImport || imported.Library == "QCall"):
		return h.Library.Native(m)
	case h.libraries[imported.Library] != nil:
		return h.libraries[imported.Library].Native(m, imported.Entry)
	case isImport && h.Imports != nil:
		return h.Imports(m)
	}
	return nil
}

// isFrameworks leaves out macOS's libSystem, which portable programs probe for.
func isFrameworks(library string) bool {
	return library == "QCall" || strings.HasPrefix(library, "libSystem.") && strings.Contains(library, ".Native")
}

func missing(m *types.Method) *vm.Failure {
	if _, isImport := m.Import(); !isImport && !m.Assembly().IsCoreLib() {
		return vm.Failf("System.Security.SecurityException", "ECall methods must be packaged into a system module.")
	}
	return vm.Unsupported(corelib.Name(m))
}
