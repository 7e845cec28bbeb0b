package host

import (
	"path/filepath"
	"strings"
	"time"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/corelib"
	"github.com/vitro/vitro/internal/classlib/corelib/accessor"
	"github.com/vitro/vitro/internal/classlib/native/linux/dl"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/sysv"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A Binder is the runtime's [vm.Host]. It finds the Go function behind a method, in whichever library has it, and leaves all else
// to CoreLib's.
type Binder struct {
	// Embedder is nil unless a Go program embeds the runtime.
	Embedder Embedder

	core         *corelib.Library
	libraries    map[string]library
	frameworkDir string
}

// An Embedder is the Go program's side of a runtime.
type Embedder interface {
	// Native returns the function behind a method that has no IL and is not .NET's, or nil.
	Native(m *types.Method) vm.Native
	// Forget is told that some load contexts have ended.
	Forget()
}

// Native implements [vm.Host]. A method that has no IL and no function throws when it is called.
func (b *Binder) Native(m *types.Method) vm.Native {
	switch {
	case m.IsDynamic():
		return nil
	case m.HasBody():
		return b.core.Replacement(m)
	case accessor.Is(m):
		return nil
	}
	if native := b.Bound(m); native != nil {
		return native
	}
	if imported, isImport := m.Import(); isImport && (!isFrameworkLibrary(imported.Library) || b.needsMarshalling(m)) {
		return nil // It gets a stub as its body.
	}
	return func(*vm.Thread, mem.Addr) { panic(missing(m)) }
}

// Bound returns the Go function for a method that has no IL, or nil.
func (b *Binder) Bound(m *types.Method) vm.Native {
	imported, isImport := m.Import()
	switch {
	case m.Assembly().IsCoreLib() && (!isImport || imported.Library == "QCall"):
		return b.core.Native(m)
	case b.libraries[imported.Library] != nil && !b.needsMarshalling(m):
		return b.libraries[imported.Library].Native(m, imported.Entry)
	case b.Embedder != nil:
		return b.Embedder.Native(m)
	}
	return nil
}

// needsMarshalling is false for the class library's imports, which pass only what is native already.
func (b *Binder) needsMarshalling(m *types.Method) bool {
	return filepath.Dir(m.Assembly().Module().Path()) != b.frameworkDir && !sysv.DisablesMarshalling(m.Assembly())
}

// isFrameworkLibrary reports whether a name is one by which the class library imports from .NET's own native code.
func isFrameworkLibrary(library string) bool {
	return library == "QCall" || strings.HasPrefix(library, "libSystem.") && dl.IsDotNets(library)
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

// WriteBody implements [vm.Host].
func (b *Binder) WriteBody(t *vm.Thread, m *types.Method) {
	b.core.WriteBody(t, m)
}

// Linker implements [vm.Host].
func (b *Binder) Linker(rt *vm.Runtime, home *types.Assembly, sig *types.Signature) *types.Method {
	return b.core.Linker(rt, home, sig)
}

// ResolveAssembly implements [vm.Host].
func (b *Binder) ResolveAssembly(t *vm.Thread, request *types.Error) {
	b.core.ResolveAssembly(t, request)
}

// AwaitInContext implements [vm.Host].
func (b *Binder) AwaitInContext(t *vm.Thread, signal <-chan struct{}, timeout time.Duration) bool {
	return b.core.AwaitInContext(t, signal, timeout)
}

// AnnounceLoads implements [vm.Host].
func (b *Binder) AnnounceLoads(t *vm.Thread) {
	b.core.AnnounceLoads(t)
}

// EndThread implements [vm.Host].
func (b *Binder) EndThread(t *vm.Thread) {
	b.core.Threads.End(t)
}

// Forget implements [vm.Host].
func (b *Binder) Forget(isFreed func(mem.Addr) bool) {
	b.core.Forget(isFreed)
	if b.Embedder != nil {
		b.Embedder.Forget()
	}
}
