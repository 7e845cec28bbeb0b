package host

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/vitro/vitro/internal/classlib/corelib/loader"
	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/dotnet/app"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/typesys/types"
)

// Assemblies finds and opens the files of the default load context.
type Assemblies struct {
	app      *app.App
	universe *types.Universe
	// shared is nil unless the runtime is embedded.
	shared *Shared
	// supplier may be nil.
	supplier Supplier
	// files are those of the bundle, if there is one. inPlace says that they are mapped already.
	files   platform.Folder
	inPlace bool
	// omitted names the assemblies that the bundle lacks.
	omitted []string
	// code is asked whether an assembly may be added.
	code *codeCache
	// opened has the paths of an embedded runtime's files as its keys. Those that the program opens itself are not among them.
	opened sync.Map

	mu sync.Mutex
	// added describes the assemblies that were loaded by their paths.
	added []*app.App
}

func newAssemblies(config Config, code *codeCache) *Assemblies {
	s := &Assemblies{app: config.App, shared: config.Shared, supplier: config.Supplier, code: code}
	if b := config.Bundle; b != nil {
		s.files = b.Folder()
		s.inPlace = !config.IsBuilding
		s.omitted = b.Omitted
	}
	return s
}

// loadFirst makes the universe of CoreLib, and loads and returns the program's own assembly. An embedded runtime has none.
func (s *Assemblies) loadFirst() (*types.Assembly, error) {
	core, err := s.open(s.app.Framework.CoreLib())
	if err != nil {
		return nil, err
	}
	s.universe, err = types.NewUniverse(core, s)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", core.Path(), err), core.Close())
	}
	if s.shared != nil {
		return nil, nil
	}
	return s.loadFile(s.app.Main)
}

func (s *Assemblies) close() (err error) {
	if s.universe == nil {
		return nil
	}
	for _, a := range s.universe.Assemblies() {
		err = errors.Join(err, a.Module().Close())
	}
	return err
}

func (s *Assemblies) open(path string) (*metadata.Module, error) {
	if s.shared == nil {
		return s.openFile(path, s.inPlace)
	}
	s.opened.Store(path, true)
	if filepath.Dir(path) == s.app.Framework.Dir {
		return s.shared.module(path, func() (*metadata.Module, error) { return s.files.OpenAssembly(path, true) })
	}
	// Other assemblies may keep variables in their images.
	return s.openFile(path, false)
}

// apps returns the program, and after it what was loaded later.
func (s *Assemblies) apps() []*app.App {
	s.mu.Lock()
	defer s.mu.Unlock()
	return append([]*app.App{s.app}, s.added...)
}

// nativeFolders returns where native libraries are looked for first.
func (s *Assemblies) nativeFolders() (all []string) {
	for _, a := range s.apps() {
		for _, property := range a.Properties {
			if property.Name == "NATIVE_DLL_SEARCH_DIRECTORIES" {
				all = append(all, filepath.SplitList(property.Value)...)
			}
		}
	}
	return slices.DeleteFunc(all, func(folder string) bool { return !filepath.IsAbs(folder) })
}

// locate returns the file that the default context would load for a name.
func (s *Assemblies) locate(name types.AssemblyName) (path string, ok bool) {
	for _, a := range s.apps() {
		if name.Culture == "" {
			path, ok = a.Resolve(name.Name)
		} else {
			path, ok = a.ResolveSatellite(name.Name, name.Culture)
		}
		if ok {
			return path, true
		}
	}
	return "", false
}

// Resolve implements [types.Resolver]. Only the default context has files of its own.
func (s *Assemblies) Resolve(context *types.Context, name types.AssemblyName) (*types.Assembly, error) {
	if context != context.Universe().Default {
		return nil, nil
	}
	path, ok := s.locate(name)
	if !ok && slices.ContainsFunc(s.omitted, func(omitted string) bool { return strings.EqualFold(omitted, name.Name) }) {
		return nil, s.omission(name)
	}
	if !ok {
		return nil, nil
	}
	module, err := s.open(path)
	if err != nil {
		return nil, loader.OpenFailure(name.String(), err)
	}
	if failure := s.refusal(module); failure != nil {
		_ = module.Close() // Nothing has been written to it.
		return nil, failure
	}
	return s.add(module)
}

// omission is the error for an assembly that was left out when the program was built.
func (s *Assemblies) omission(name types.AssemblyName) error {
	where := "bundle"
	if s.shared == nil {
		where = "executable"
	}
	advice := fmt.Sprintf("It is not in this %s. Build it again with --include %s, or --include-all.", where, name.Name)
	return types.NewLoadError(types.FileNotFound, name, advice, nil)
}

// refusal says why a module cannot run, or returns nil. Those of the framework can.
func (s *Assemblies) refusal(module *metadata.Module) (err error) {
	defer types.Catch(&err)
	if filepath.Dir(module.Path()) == s.app.Framework.Dir {
		return nil
	}
	if failure := loader.Unrunnable(module, s.universe.CoreLib); failure != nil {
		return failure
	}
	return nil
}

// add puts a module in the default context, or closes it if that fails or has one of the name already.
func (s *Assemblies) add(module *metadata.Module) (*types.Assembly, error) {
	a, err := s.universe.Default.Add(module)
	if a == nil || a.Module() != module {
		err = errors.Join(err, module.Close())
	}
	return a, err
}

// Load adds an assembly to the default context, and lets it find those beside it. If the framework or the bundle has a
// file of that name, that one is meant. It returns the properties of its runtimeconfig.json.
func (s *Assemblies) Load(path string) (*types.Assembly, map[string]string, error) {
	if own, ok := s.app.Resolve(strings.TrimSuffix(filepath.Base(path), ".dll")); ok {
		a, err := s.loadFile(own)
		return a, nil, err
	}
	beside, err := s.describe(path)
	if err != nil {
		return nil, nil, err
	}
	a, err := s.loadFile(beside.Main)
	if err != nil {
		return nil, nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.ContainsFunc(s.added, func(other *app.App) bool { return other.Main == beside.Main }) {
		s.added = append(s.added, beside)
	}
	return a, beside.Configured, nil
}

func (s *Assemblies) loadFile(path string) (*types.Assembly, error) {
	module, err := s.open(path)
	if err != nil {
		return nil, err
	}
	a, err := s.LoadModule(module)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return a, nil
}

// LoadModule adds a module to the default context, and takes it over.
func (s *Assemblies) LoadModule(module *metadata.Module) (*types.Assembly, error) {
	s.code.flushShared()
	name, err := types.Try(func() string {
		name, _ := module.Assembly()
		return strings.Clone(name.Name)
	})
	if err == nil && s.code.expectsOther(name, module) {
		err = fmt.Errorf("code that is in use depends on another assembly named %s; load this one before those that refer to it", name)
	}
	if err != nil {
		return nil, errors.Join(err, module.Close())
	}
	a, err := s.add(module)
	if err == nil {
		s.code.noteLoaded(a)
	}
	return a, err
}

// symbolsOf returns the PDB of an assembly that the host loaded, which a confined runtime could not open.
func (s *Assemblies) symbolsOf(a *types.Assembly) []byte {
	path := a.Module().Path()
	if own, _ := s.locate(a.Name()); own != path || path == "" {
		return nil
	}
	content, _ := s.ReadFile(strings.TrimSuffix(path, filepath.Ext(path)) + ".pdb") // Without one, traces have no lines.
	return content
}
