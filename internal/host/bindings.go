package host

import (
	"path/filepath"
	"strings"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/corelib"
	"github.com/vitro/vitro/internal/classlib/corelib/accessor"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A library stands for one of .NET's native libraries.
type library interface {
	// Native returns the function behind an import, or nil.
	Native(m *types.Method, entry string) vm.Native
}

// Native implements [vm.Host]. A method that has no IL and no function throws when it is called.
func (h *Host) Native(m *types.Method) vm.Native {
	switch {
	case m.IsDynamic():
		return nil
	case m.HasBody():
		return h.Replacement(m)
	case accessor.Is(m):
		return nil
	}
	if native := h.Bound(m); native != nil {
		return native
	}
	if imported, isImport := m.Import(); isImport && (!isFrameworks(imported.Library) || h.needsMarshalling(m)) {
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
	case h.libraries[imported.Library] != nil && !h.needsMarshalling(m):
		return h.libraries[imported.Library].Native(m, imported.Entry)
	case isImport && h.Imports != nil:
		return h.Imports(m)
	}
	return nil
}

// needsMarshalling is false for the class library's imports, which pass only what is native already.
func (h *Host) needsMarshalling(m *types.Method) bool {
	module := m.Assembly().Module()
	if filepath.Dir(module.Path()) == h.app.Framework.Dir {
		return false
	}
	_, isDisabled := module.FindAttribute(metadata.AssemblyToken, "System.Runtime.CompilerServices", "DisableRuntimeMarshallingAttribute")
	return !isDisabled
}

// isFrameworks leaves out macOS's libSystem, which portable programs probe for.
func isFrameworks(library string) bool {
	return library == "QCall" || strings.HasPrefix(library, "libSystem.") && strings.Contains(library, ".Native")
}

func missing(m *types.Method) *vm.Failure {
	if m.Owner().Flags().Has(metadata.TypeImport) {
		return vm.Unsupported("COM")
	}
	if _, isImport := m.Import(); !isImport && !m.Assembly().IsCoreLib() {
		return vm.Failf(contract.SecurityException, "ECall methods must be packaged into a system module.")
	}
	return vm.Unsupported(corelib.Name(m))
}
