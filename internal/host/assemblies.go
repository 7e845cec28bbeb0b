package host

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/classlib/corelib/loader"
	"github.com/vitro/vitro/internal/dotnet/app"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/typesys/types"
)

func (h *Host) open(path string) (*metadata.Module, error) {
	switch {
	case h.shared == nil:
		return h.files.OpenAssembly(path, h.inPlace)
	case filepath.Dir(path) == h.app.Framework.Dir:
		return h.shared.module(path, func() (*metadata.Module, error) { return h.files.OpenAssembly(path, true) })
	}
	// Other assemblies may keep variables in their images.
	return h.files.OpenAssembly(path, false)
}

// apps returns the program, and after it what was loaded later.
func (h *Host) apps() []*app.App {
	h.mu.Lock()
	defer h.mu.Unlock()
	return append([]*app.App{h.app}, h.added...)
}

// locate returns the file that the default context would load for a name.
func (h *Host) locate(name types.AssemblyName) (path string, ok bool) {
	for _, a := range h.apps() {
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
func (h *Host) Resolve(context *types.Context, name types.AssemblyName) (*types.Assembly, error) {
	if context != context.Universe().Default {
		return nil, nil
	}
	path, ok := h.locate(name)
	if !ok && slices.ContainsFunc(h.omitted, func(omitted string) bool { return strings.EqualFold(omitted, name.Name) }) {
		where := "bundle"
		if h.shared == nil {
			where = "executable"
		}
		return nil, types.NewLoadError(types.FileNotFound, name, "It is not in this "+where+". Build it again with --include "+name.Name+", or --include-all.", nil)
	}
	if !ok {
		return nil, nil
	}
	module, err := h.open(path)
	if err != nil {
		return nil, loader.OpenFailure(name.String(), err)
	}
	if failure := h.refusal(module); failure != nil {
		_ = module.Close() // Nothing has been written to it.
		return nil, failure
	}
	return h.add(module)
}

// refusal says why a module cannot run, or returns nil. Those of the framework can.
func (h *Host) refusal(module *metadata.Module) (err error) {
	defer types.Catch(&err)
	if filepath.Dir(module.Path()) == h.app.Framework.Dir {
		return nil
	}
	if failure := loader.Unrunnable(module, h.universe.CoreLib); failure != nil {
		return failure
	}
	return nil
}

// add takes the module over.
func (h *Host) add(module *metadata.Module) (*types.Assembly, error) {
	a, err := h.universe.Default.Add(module)
	if a == nil || a.Module() != module {
		err = errors.Join(err, module.Close())
	}
	return a, err
}

// Load adds an assembly to the default context, and lets it find those beside it. If the framework or the bundle has a
// file of that name, that one is meant. It returns the properties of its runtimeconfig.json.
func (h *Host) Load(path string) (*types.Assembly, map[string]string, error) {
	if own, ok := h.app.Resolve(strings.TrimSuffix(filepath.Base(path), ".dll")); ok {
		a, err := h.loadFile(own)
		return a, nil, err
	}
	beside, err := app.Beside(path, h.app.Framework)
	if err != nil {
		return nil, nil, err
	}
	a, err := h.loadFile(beside.Main)
	if err != nil {
		return nil, nil, err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if !slices.ContainsFunc(h.added, func(other *app.App) bool { return other.Main == beside.Main }) {
		h.added = append(h.added, beside)
	}
	return a, beside.Configured, nil
}

func (h *Host) loadFile(path string) (*types.Assembly, error) {
	module, err := h.open(path)
	if err != nil {
		return nil, err
	}
	a, err := h.LoadModule(module)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return a, nil
}

// LoadModule adds a module to the default context, and takes it over.
func (h *Host) LoadModule(module *metadata.Module) (*types.Assembly, error) {
	if h.memory != nil {
		h.memory.FlushAll()
	}
	name, err := types.Try(func() string {
		name, _ := module.Assembly()
		return strings.Clone(name.Name)
	})
	if err == nil && h.cache != nil && h.cache.ExpectsOther(name, module) {
		err = fmt.Errorf("code that is in use depends on another assembly named %s; load this one before those that refer to it", name)
	}
	if err != nil {
		return nil, errors.Join(err, module.Close())
	}
	return h.add(module)
}

// symbolsOf returns the PDB of an assembly that the host loaded, which a confined runtime could not open.
func (h *Host) symbolsOf(a *types.Assembly) []byte {
	path := a.Module().Path()
	if own, _ := h.locate(a.Name()); own != path || path == "" {
		return nil
	}
	content, _ := os.ReadFile(strings.TrimSuffix(path, filepath.Ext(path)) + ".pdb") // Without one, traces have no lines.
	return content
}
