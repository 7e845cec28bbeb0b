// Package loader loads assemblies as AssemblyLoadContext asks, and keeps the managed objects of assemblies and contexts.
//
// contexts.go has the table of functions. An assembly comes by its name (resolving.go) or from a file or bytes (images.go).
// objects.go keeps its RuntimeAssembly, names.go converts names, and events.go calls the program's handlers.
package loader

import (
	"maps"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A Loader is one runtime's.
type Loader struct {
	// SymbolsOf, if not nil, returns the PDB of an assembly that the program cannot read for itself, or nil.
	SymbolsOf func(*types.Assembly) []byte
	// SingleFile is zero unless the program was published as one.
	SingleFile SingleFile

	process *platform.Process
	// entry is the assembly whose Main runs, or ran last.
	entry atomic.Pointer[types.Assembly]

	announcements announcements

	mu         sync.Mutex
	assemblies map[*types.Assembly]*assemblyState
	contexts   map[*types.Context]gc.Handle // of the AssemblyLoadContext
}

// New returns a loader that opens the files that a runtime sees.
func New(process *platform.Process) *Loader {
	return &Loader{process: process, assemblies: map[*types.Assembly]*assemblyState{}, contexts: map[*types.Context]gc.Handle{}}
}

// A SingleFile is an executable whose assemblies have been unpacked into a folder, which the program is not to see.
type SingleFile struct{ Path, UnpackedDir string }

// Location returns the file that a program sees an assembly in, or "".
func (l *Loader) Location(a *types.Assembly) string {
	path := a.ShownPath()
	if l.SingleFile.UnpackedDir != "" && strings.HasPrefix(path, l.SingleFile.UnpackedDir+"/") {
		return ""
	}
	return path
}

// SetEntry says which assembly's Main is about to run.
func (l *Loader) SetEntry(a *types.Assembly) { l.entry.Store(a) }

// Forget drops what is kept about the contexts that have ended.
func (l *Loader) Forget() {
	l.mu.Lock()
	defer l.mu.Unlock()
	maps.DeleteFunc(l.contexts, func(c *types.Context, _ gc.Handle) bool { return c.HasEnded() })
	maps.DeleteFunc(l.assemblies, func(a *types.Assembly, _ *assemblyState) bool { return a.Context().HasEnded() })
}

// A call is what each function is given.
type call struct {
	thread  *vm.Thread
	objects *vm.Objects
	types   *types.Universe
	loader  *Loader
}

func (l *Loader) on(t *vm.Thread) call { return call{t, &t.Objects, t.Types, l} }

type table = binding.Table[call]

var functions = binding.Lazy[call]{Tables: []func() table{loaderFunctions}}

// Functions returns those that CoreLib calls.
func (l *Loader) Functions() binding.Set { return functions.With(l.on) }
