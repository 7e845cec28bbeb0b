// Package emit writes the metadata of the modules that AssemblyBuilder makes.
//
// definitions.go adds types and members, references.go the rows that point elsewhere, and pseudoattributes.go turns some attributes
// into flags. DynamicMethod has package dynamic.
package emit

import (
	"maps"
	"sync"

	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/corelib/loader"
	"github.com/vitro/vitro/internal/classlib/corelib/qcall"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/types"
)

// Modules holds what one runtime's dynamic modules need beside their metadata.
type Modules struct {
	loader *loader.Loader

	mu         sync.Mutex
	references map[*types.Assembly]*references
}

// New returns an empty set.
func New(assemblies *loader.Loader) *Modules {
	return &Modules{loader: assemblies, references: map[*types.Assembly]*references{}}
}

func (m *Modules) referencesOf(a *types.Assembly) *references {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.references[a] == nil {
		m.references[a] = &references{rows: map[referenceKey]token{}}
	}
	return m.references[a]
}

// Forget drops the modules of the contexts that have ended.
func (m *Modules) Forget() {
	m.mu.Lock()
	defer m.mu.Unlock()
	maps.DeleteFunc(m.references, func(a *types.Assembly, _ *references) bool { return a.Context().HasEnded() })
}

// A call is what each function is given.
type call struct {
	thread  *vm.Thread
	objects *vm.Objects
	loader  *loader.Loader
	modules *Modules
}

func (m *Modules) on(t *vm.Thread) call { return call{t, &t.Objects, m.loader, m} }

type table = binding.Table[call]

var functions = binding.Lazy[call]{Tables: []func() table{definitionFunctions, referenceFunctions}}

// Functions returns those that CoreLib calls.
func (m *Modules) Functions() binding.Set { return functions.With(m.on) }

func (c call) assemblyOf(a qcall.Assembly) *types.Assembly { return a.Resolve(c.thread.Types) }
