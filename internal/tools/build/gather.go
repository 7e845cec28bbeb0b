package build

import (
	"errors"
	"fmt"
	"io/fs"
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
	// asksForNames is set if the program can ask what cultures and time zones are called, which takes a large table.
	asksForNames bool
}

func newGatherer(source *app.App) *gatherer {
	g := &gatherer{Bundle: bundle.New(), source: source, added: map[string]bool{}}
	g.Main = g.pathOf(source.Main)
	g.Properties = source.Configured
	g.Build = host.BuildID()
	return g
}

func simpleName(path string) string {
	return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
}

func (g *gatherer) isFramework(path string) bool {
	return filepath.Dir(path) == g.source.Framework.Dir && path != g.source.Main
}

func (g *gatherer) pathOf(path string) string {
	if g.isFramework(path) {
		return filepath.Join(bundle.FrameworkDir, filepath.Base(path))
	}
	return filepath.Join(bundle.AppDir, filepath.Base(path))
}

func (g *gatherer) gather(include []string, includesAll bool) (err error) {
	g.loader, err = host.New(host.Config{App: g.source})
	if err != nil {
		return err
	}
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
	if includesAll {
		paths = append(paths, slices.DeleteFunc(g.source.Assemblies(), isNoAssembly)...)
	}
	for _, path := range paths {
		if err := g.add(path); err != nil {
			return err
		}
	}
	for _, path := range g.source.Assemblies() {
		if !g.added[strings.ToLower(simpleName(path))] {
			g.Omitted = append(g.Omitted, simpleName(path))
		}
	}
	return nil
}

// isNoAssembly is for the native and missing files that a program's folder or manifest may list.
func isNoAssembly(path string) bool {
	module, err := metadata.Open(path)
	return err != nil || module.Close() != nil
}

// add takes an assembly, its companions and all that it refers to. A reference that leads nowhere fails when it is used.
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
	references, err := types.Try(func() (names []string) {
		for ref := range module.Rows(metadata.TableAssemblyRef).All() {
			names = append(names, module.AssemblyRef(ref).Name)
		}
		if g.buildsChains(path, module) {
			names = append(names, "System.Net.Http")
		}
		if !g.isFramework(path) && readsKeysFromXML(module) {
			names = append(names, "System.Private.Xml.Linq")
		}
		if !g.isFramework(path) && asksForNames(module) {
			g.asksForNames = true
		}
		return names
	})
	switch {
	case err != nil:
	case !g.isFramework(path):
		err = g.addCompanions(path)
	default:
		g.Files[place], err = g.withoutNativeCode(module)
	}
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

// buildsChains reports whether an assembly validates certificates. For that the class library downloads issuers and
// revocation lists, with a client that it loads by name and silently does without.
func (g *gatherer) buildsChains(path string, module *metadata.Module) bool {
	if g.isFramework(path) {
		return simpleName(path) == "System.Net.Security"
	}
	return refersTo(module, "X509Chain")
}

// refersTo reports whether an assembly uses a type of one of some names.
func refersTo(module *metadata.Module, names ...string) bool {
	for ref := range module.Rows(metadata.TableTypeRef).All() {
		if slices.Contains(names, module.TypeRef(ref).Name) {
			return true
		}
	}
	return false
}

// asksForNames takes care over time zones, because the local one gets its names as it is made: too soon to refuse them.
// So it counts a mention for reflection, and the loading of code that the build cannot see.
func asksForNames(module *metadata.Module) bool {
	return refersTo(module, "CultureInfo", "RegionInfo", "TimeZoneInfo", "TimeZone", "AssemblyLoadContext") ||
		usesMember(module, "LoadFrom", "LoadFile", "UnsafeLoadFrom") || module.HasInUserStrings("System.TimeZone")
}

// readsKeysFromXML reports whether an assembly calls the method of RSA and DSA that loads its parser by name.
func readsKeysFromXML(module *metadata.Module) bool { return usesMember(module, "FromXmlString") }

func usesMember(module *metadata.Module, names ...string) bool {
	for ref := range module.Rows(metadata.TableMemberRef).All() {
		if slices.Contains(names, module.MemberRef(ref).Name) {
			return true
		}
	}
	return false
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
		if content, readErr := os.ReadFile(filepath.Join(dir, relative)); readErr == nil {
			g.Files[filepath.Join(bundle.AppDir, relative)] = content
		} else if !errors.Is(readErr, fs.ErrNotExist) && !errors.Is(readErr, fs.ErrPermission) {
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
