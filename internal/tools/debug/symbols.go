package debug

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"sort"
	"sync"

	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/format/sourcemap"
	"github.com/vitro/vitro/internal/host"
	"github.com/vitro/vitro/internal/typesys/types"
)

// symbols has what the PDBs of a runtime's assemblies say. It is copied into Go's heap, so that an assembly can be unloaded at any time.
type symbols struct {
	host *host.Host
	// onLoad is called, without the lock, after a module with symbols has been read.
	onLoad func()

	mu sync.Mutex
	// modules has nil for an assembly without symbols.
	modules map[types.AssemblyID]*module

	findExpected sync.Once
	// expected has the routines of the libraries that had not been loaded when a breakpoint first missed its code.
	expected []*routine
}

// A module is an assembly that has symbols. It does not change.
type module struct {
	pdb       *metadata.PDB
	imports   metadata.Imports
	checksums map[string][]byte
	// routines is by token, and has only the methods that have statements.
	routines map[metadata.Token]*routine
}

// A routine is a method of the user's, in all its instantiations.
type routine struct {
	module *module
	token  metadata.Token
	name   string
	// statements leaves out the hidden sequence points.
	statements []metadata.SequencePoint
	isAsync    bool
	// isAsyncMain says that what it throws goes to a task, and yet ends the program.
	isAsyncMain bool
	// isMarked says that an attribute asks debuggers to pass over it, or that it is the accessor of an automatic property.
	isMarked bool

	findStops sync.Once
	stops     []stop
}

// routineOf returns nil for a method that has no source.
func (s *symbols) routineOf(m *types.Method) *routine {
	if m.IsDynamic() || m.Assembly().IsFramework() || !m.HasBody() {
		return nil
	}
	if found := s.moduleOf(m.Assembly()); found != nil {
		return found.routines[m.Token()]
	}
	return nil
}

func (s *symbols) moduleOf(a *types.Assembly) *module {
	found, isNew := s.load(a)
	if isNew && found != nil {
		s.onLoad()
	}
	return found
}

func (s *symbols) load(a *types.Assembly) (_ *module, isNew bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if known, ok := s.modules[a.ID()]; ok {
		return known, false
	}
	if s.modules == nil {
		s.modules = map[types.AssemblyID]*module{}
	}
	s.modules[a.ID()] = s.read(a.Module(), s.host.Core.Loader.GivenSymbols(a))
	return s.modules[a.ID()], true
}

// read returns nil for a module that has no symbols, or is damaged.
func (s *symbols) read(image *metadata.Module, given []byte) *module {
	m, _ := types.Try(func() *module { return readModule(image, s.pdbOf(image, given)) })
	return m
}

// routines returns those of all modules, in the order of their loading.
func (s *symbols) routines() (all []*routine) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, id := range slices.Sorted(maps.Keys(s.modules)) {
		if m := s.modules[id]; m != nil {
			all = append(all, m.sortedRoutines()...)
		}
	}
	return all
}

func (m *module) sortedRoutines() []*routine {
	return slices.SortedFunc(maps.Values(m.routines), func(a, b *routine) int { return cmp.Compare(a.token, b.token) })
}

// expectedRoutines reads the program's libraries without loading them, which the program could notice.
func (s *symbols) expectedRoutines() []*routine {
	s.findExpected.Do(func() {
		for image := range s.host.Assemblies.Unloaded() {
			if m := s.read(image, nil); m != nil {
				s.expected = append(s.expected, m.sortedRoutines()...)
			}
		}
	})
	return s.expected
}

// pdbOf returns nil if an assembly has none: not in it, beside it, in its bundle, or given with its bytes.
func (s *symbols) pdbOf(image *metadata.Module, given []byte) *metadata.PDB {
	if image.Image() == nil {
		return nil
	}
	for _, content := range [][]byte{given, s.host.Assemblies.BundledSymbols(image)} {
		if pdb, err := image.OpenPDB(bytes.Clone(content)); err == nil {
			return pdb
		}
	}
	return sourcemap.PDBOf(image)
}

func readModule(image *metadata.Module, pdb *metadata.PDB) *module {
	if pdb == nil {
		return nil
	}
	m := &module{pdb: pdb, routines: map[metadata.Token]*routine{}}
	m.imports, _ = pdb.Imports()     // Without them, types need their full names.
	m.checksums, _ = pdb.Checksums() // Without them, a file must be where it was compiled.
	slices.Sort(m.imports.Namespaces)
	m.imports.Namespaces = slices.Compact(m.imports.Namespaces)
	for token := range image.Rows(metadata.TableMethodDef).All() {
		points, _ := pdb.SequencePoints(token) // A method whose points are damaged has no source.
		points = slices.DeleteFunc(points, func(p metadata.SequencePoint) bool { return p.Line == 0 })
		if len(points) > 0 {
			m.routines[token] = &routine{
				module: m, token: token, name: sourceName(image, token), statements: points,
				isAsync: isAsync(image, token), isAsyncMain: isAsyncMain(image, token), isMarked: isMarked(image, token),
			}
		}
	}
	return m
}

func isAsync(image *metadata.Module, method metadata.Token) bool {
	if image.MethodName(method) != "MoveNext" {
		return false
	}
	for field := range image.Fields(image.Owner(method)).All() {
		if image.Name(field) == builderField {
			return true
		}
	}
	return false
}

// isAsyncMain knows that the compiler then makes up an entry point, beside the method that the user has written.
func isAsyncMain(image *metadata.Module, method metadata.Token) bool {
	entry := image.EntryPoint()
	if entry.IsNil() || entry.Table() != metadata.TableMethodDef || image.MethodName(entry) != "<Main>" {
		return false
	}
	machine := image.Owner(method)
	_, name := image.TypeName(machine)
	return plainName(name) == "Main" && image.EnclosingType(machine) == image.Owner(entry) && isAsync(image, method)
}

func isMarked(image *metadata.Module, method metadata.Token) bool {
	if image.MethodFlags(method).Has(metadata.MethodSpecialName) {
		if _, ok := image.FindAttribute(method, "System.Runtime.CompilerServices", "CompilerGeneratedAttribute"); ok {
			return true
		}
	}
	for _, name := range []string{"DebuggerHiddenAttribute", "DebuggerStepThroughAttribute", "DebuggerNonUserCodeAttribute"} {
		for _, token := range []metadata.Token{method, image.Owner(method)} {
			if _, ok := image.FindAttribute(token, "System.Diagnostics", name); ok {
				return true
			}
		}
	}
	return false
}

// statementAt returns the one that holds an IL offset. Hidden code belongs to the one before it or, at the start, to the first.
func (r *routine) statementAt(offset int) metadata.SequencePoint {
	next := sort.Search(len(r.statements), func(i int) bool { return r.statements[i].Offset > offset })
	return r.statements[max(next-1, 0)]
}
