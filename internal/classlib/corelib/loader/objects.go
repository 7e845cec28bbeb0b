package loader

import (
	"sync"
	"sync/atomic"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/corelib/qcall"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// An assemblyState is what is kept for an assembly that managed code has seen.
type assemblyState struct {
	assembly, module vm.Object
	// symbols is the PDB that was given with an assembly's bytes.
	symbols     []byte
	symbolsOnce sync.Once
	// areGiven is set once symbols has those that came with the bytes.
	areGiven atomic.Bool
}

func (l *Loader) stateOf(t *vm.Thread, a *types.Assembly) *assemblyState {
	l.mu.Lock()
	defer l.mu.Unlock()
	if known := l.assemblies[a]; known != nil {
		return known
	}
	assembly := t.Runtime.Statics.NewFixed(a.Context(), t.Types.CoreType(contract.RuntimeAssembly))
	module := t.Runtime.Statics.NewFixed(a.Context(), t.Types.CoreType(contract.RuntimeModule))
	mem.Store(t.Objects.Field(assembly, contract.RuntimeAssemblyHandle), qcall.AssemblyHandle(a.ID()))
	mem.Store(t.Objects.Field(module, contract.RuntimeModuleHandle), qcall.AssemblyHandle(a.ID()))
	t.Objects.Set(module, contract.RuntimeModuleAssembly, assembly)
	state := &assemblyState{assembly: assembly, module: module}
	l.assemblies[a] = state
	return state
}

// ModuleObject returns the RuntimeModule of an assembly.
func (l *Loader) ModuleObject(t *vm.Thread, a *types.Assembly) vm.Object {
	return l.stateOf(t, a).module
}

// AssemblyObject returns the RuntimeAssembly of an assembly, or null for nil.
func (l *Loader) AssemblyObject(t *vm.Thread, a *types.Assembly) vm.Object {
	if a == nil {
		return 0
	}
	return l.stateOf(t, a).assembly
}

// AssemblyOf is the inverse of AssemblyObject.
func AssemblyOf(t *vm.Thread, o vm.Object) *types.Assembly {
	if o == 0 {
		return nil
	}
	return t.Types.AssemblyByID(mem.Load[types.AssemblyID](t.Objects.Field(o, contract.RuntimeAssemblyHandle)))
}

// Symbols returns an assembly's PDB if the class library cannot read that for itself, or nil.
func (l *Loader) Symbols(t *vm.Thread, a *types.Assembly) []byte {
	state := l.stateOf(t, a)
	state.symbolsOnce.Do(func() {
		if l.SymbolsOf != nil {
			state.symbols = keep(t, a, l.SymbolsOf(a))
		}
	})
	return state.symbols
}

// GivenSymbols returns the PDB that the program gave with an assembly's bytes, or nil. Any goroutine may call it.
func (l *Loader) GivenSymbols(a *types.Assembly) []byte {
	l.mu.Lock()
	defer l.mu.Unlock()
	if state := l.assemblies[a]; state != nil && state.areGiven.Load() {
		return state.symbols
	}
	return nil
}

// keep returns a copy outside Go's heap, which lasts as long as an assembly.
func keep(t *vm.Thread, a *types.Assembly, content []byte) []byte {
	kept := t.Runtime.LoaderHeap.AllocIn(a.Context(), mem.Len(content)).Bytes(mem.Len(content))
	copy(kept, content)
	return kept
}
