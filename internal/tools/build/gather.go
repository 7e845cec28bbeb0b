package build

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/dotnet/app"
	"github.com/vitro/vitro/internal/dotnet/sdk"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/host"
	"github.com/vitro/vitro/internal/host/bundle"
	"github.com/vitro/vitro/internal/runtime/codecache"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A gatherer fills a bundle with a program's files.
type gatherer struct {
	*bundle.Bundle
	source *app.App
	// added holds the simple names of the assemblies so far, in lower case.
	added map[string]bool
	// loader knows the sizes of the framework's data.
	loader *host.Host
	// main is the program's own assembly.
	main *metadata.Module
	// origins has the file on disk of each that is in the bundle's AppDir, by its path there.
	origins map[string]string
	// asksForBase is set if the program asks for its base directory, where it may then look for its assemblies.
	asksForBase bool
	// asksForNames is set if the program can ask what cultures and time zones are called, which takes a large table.
	asksForNames bool
}

func newGatherer(source *app.App) *gatherer {
	g := &gatherer{Bundle: bundle.New(), source: source, added: map[string]bool{}, origins: map[string]string{}}
	g.Main = g.pathOf(source.Main)
	g.Properties = source.Configured
	g.Build = host.BuildID()
	return g
}

func simpleName(path string) string {
	return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
}

// isOwn reports whether a path in the bundle is the program's, and not a framework's.
func isOwn(place string) bool { return strings.HasPrefix(place, bundle.AppDir+"/") }

func (g *gatherer) isClassLibrary(path string) bool {
	return filepath.Dir(path) == g.source.Framework.Dir && path != g.source.Main
}

// pathOf returns the place of an assembly in the bundle.
func (g *gatherer) pathOf(path string) string {
	if g.isClassLibrary(path) {
		return filepath.Join(bundle.FrameworkDir, filepath.Base(path))
	}
	if framework := frameworkIn(filepath.Dir(path)); framework != "" && path != g.source.Main {
		return filepath.Join(bundle.SharedDir, framework, filepath.Base(path))
	}
	return filepath.Join(bundle.AppDir, filepath.Base(path))
}

// besideMain returns the path of the file that has the main assembly's name, with another ending.
func (g *gatherer) besideMain(ending string) string {
	return strings.TrimSuffix(g.source.Main, filepath.Ext(g.source.Main)) + ending
}

func (g *gatherer) hasManifest() bool { return sdk.CheckFile(g.besideMain(".deps.json")) == nil }

// has reports whether the bundle has a file at a path from the program's folder.
func (g *gatherer) has(name string) bool {
	return g.Files[bundle.AppDir+"/"+name] != nil
}

// gather takes the assemblies that references reach, and those that the program's manifest lists.
func (g *gatherer) gather(include []string) (err error) {
	g.loader, err = host.New(host.Config{App: g.source})
	if err != nil {
		return err
	}
	g.main = g.loader.Main.Module()
	paths := []string{g.source.Main, g.source.Framework.CoreLib()}
	// CoreLib loads this one by name, for the lines in a stack trace.
	if path, ok := g.source.Resolve("System.Diagnostics.StackTrace"); ok {
		paths = append(paths, path)
	}
	for _, name := range include {
		path, ok := g.source.Resolve(strings.TrimSuffix(name, ".dll"))
		if sdk.CheckFile(name) == nil {
			path = name
		} else if !ok {
			return fmt.Errorf("--include %s: neither the program nor the framework has such an assembly, and there is no such file", name)
		}
		paths = append(paths, path)
	}
	for _, path := range paths {
		if err := g.add(path); err != nil {
			return err
		}
	}
	if !g.hasManifest() {
		return nil
	}
	if err := g.addFile(filepath.Base(g.besideMain(".deps.json")), g.besideMain(".deps.json")); err != nil {
		return err
	}
	return g.addAll(slices.DeleteFunc(g.source.Assemblies(), func(path string) bool { return !isOwn(g.pathOf(path)) }))
}

// addAll passes over the native and missing files that a program's folder or manifest may list.
func (g *gatherer) addAll(paths []string) error {
	for _, path := range paths {
		if module, err := metadata.Open(path); err != nil || module.Close() != nil {
			continue
		}
		if err := g.add(path); err != nil {
			return err
		}
	}
	return nil
}

// add takes an assembly, its companions and all that it refers to.
func (g *gatherer) add(path string) (err error) {
	key := strings.ToLower(simpleName(path))
	place := g.pathOf(path)
	if g.added[key] {
		return nil
	}
	module, err := metadata.Open(path)
	if err != nil {
		return err
	}
	content := codecache.FingerprintOf(module.Image())
	g.Files[place] = module.Image()
	g.added[key] = true
	g.Contents[place] = content[:]
	g.Assemblies = append(g.Assemblies, place)
	if isOwn(place) {
		g.origins[place] = path
		err = g.addCompanions(path)
	} else {
		g.Files[place], err = g.withoutNativeCode(module)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return g.addReferences(path, module)
}

// addReferences takes what an assembly needs. A reference that leads nowhere fails when it is used.
func (g *gatherer) addReferences(path string, module *metadata.Module) error {
	references, err := types.Try(func() []string { return g.survey(path, module) })
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	for _, name := range references {
		if path, ok := g.source.Resolve(name); ok && sdk.CheckFile(path) == nil {
			if err := g.add(path); err != nil {
				return err
			}
		}
	}
	return nil
}

// addFile takes a file that is no assembly of the default context, and gives it a path in the program's folder.
func (g *gatherer) addFile(name, path string) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return sdk.FileError(path, err)
	}
	place := bundle.AppDir + "/" + name
	g.Files[place] = content
	g.origins[place] = path
	return nil
}

// addContent takes files that the program is to find beside itself, by their paths from there. A plug-in brings the
// frameworks' assemblies that it needs.
func (g *gatherer) addContent(files map[string]string) error {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		path := files[name]
		if err := g.addFile(name, path); err != nil {
			return err
		}
		g.showBeside(bundle.AppDir + "/" + name)
		if !strings.EqualFold(filepath.Ext(name), ".dll") {
			continue
		}
		if module, err := metadata.Open(path); err == nil {
			if err := g.addReferences(path, module); err != nil {
				return err
			}
		}
	}
	for _, dir := range nativeDirs(g.source) {
		if within, err := filepath.Rel(g.source.BaseDir, dir); err == nil && filepath.IsLocal(within) {
			g.NativeDirs = append(g.NativeDirs, within)
		}
	}
	return nil
}

func (g *gatherer) showBeside(place string) {
	var attributes bundle.Attributes
	if info, err := os.Stat(g.origins[place]); err == nil {
		attributes.Modified = info.ModTime().UnixNano()
		attributes.IsExecutable = info.Mode()&0o111 != 0
	}
	g.Beside[place] = attributes
}

// finish must follow the last file. A program that never asks for its base directory does not see its assemblies there, so
// that a tool which works on the files around it meets only real ones.
func (g *gatherer) finish() {
	for _, path := range g.source.Assemblies() {
		if !g.added[strings.ToLower(simpleName(path))] {
			g.Omitted = append(g.Omitted, simpleName(path))
		}
	}
	if g.asksForBase {
		for place := range g.origins {
			g.showBeside(place)
		}
	}
}

// addCompanions takes an assembly's PDB, and its satellites.
func (g *gatherer) addCompanions(path string) error {
	dir := filepath.Dir(path)
	name := simpleName(path)
	entries, err := os.ReadDir(dir)
	companions := []string{name + ".pdb"}
	for _, entry := range entries {
		if entry.IsDir() {
			companions = append(companions, filepath.Join(entry.Name(), name+".resources.dll"))
		}
	}
	for _, relative := range companions {
		readErr := g.addFile(relative, filepath.Join(dir, relative))
		if readErr != nil && !errors.Is(readErr, fs.ErrNotExist) && !errors.Is(readErr, fs.ErrPermission) {
			return readErr
		}
	}
	return err
}

func (g *gatherer) withoutNativeCode(module *metadata.Module) ([]byte, error) {
	name, _ := module.Assembly()
	a, err := g.loader.Runtime.Types.Default.Load(types.NameOf(name), nil)
	if err != nil {
		return nil, err
	}
	var bodies []metadata.Extent
	kept, err := types.Try(func() (kept []metadata.Extent) {
		for row := range module.Rows(metadata.TableMethodDef).All() {
			if rva := module.MethodDef(row).RVA; rva != 0 {
				const mostOverhead, clauseSize = 24, 24
				body := a.Method(row, types.Generics{}).IL()
				bodies = append(bodies, metadata.Extent{Start: rva, Size: mostOverhead + len(body.Code) + clauseSize*len(body.Clauses)})
			}
		}
		for row := range module.Rows(metadata.TableField).All() {
			if rva, ok := module.FieldRVA(row); ok {
				kept = append(kept, metadata.Extent{Start: rva, Size: len(a.Field(row, types.Generics{}).Data())})
			}
		}
		return kept
	})
	if err != nil {
		return nil, err
	}
	return module.Stripped(bodies, kept)
}
