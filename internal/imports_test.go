// Package internal_test holds the order in which the packages may import each other.
package internal_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/vitro/vitro"

// root stands for the package at the top of the module. Those under internal/ are named without that folder.
const root = "vitro"

// order lists every package, from the top down, floor by floor. A package may import only those that come
// after it. "X/..." stands for X and all that is under it, unless a longer entry fits; those may import each other.
// Test files are not bound by the order.
var order = strings.Fields(`
	examples/... embed/bindgen/shop embed/bindgen/released
	testing/...
	cmd/...
	vitro
	tools/build tools/elfcopy tools/explore tools/testrun tools/compare tools/check/...
	tools/debug/... tools/live tools/stacks tools/heap tools/profile
	tools/inspect tools/ilasm tools/listing
	embed/bindgen embed/isolate embed/wire embed/bridge embed/convert embed/classdef embed/rawfunc embed/gomethod/enable embed/gomethod
	host/footprint host host/bundle
	classlib/corelib/... classlib/native/... classlib/namedmutex classlib/interop classlib/platform classlib/binding/...
	runtime/engine/... runtime/codecache runtime/feedback runtime/vm/... runtime/loaderheap runtime/gc
	compiler/backend/... compiler/code compiler/guard compiler/shadow compiler/opt compiler/vectorize
	compiler/importer/... compiler/ir compiler/abi
	typesys/lookup typesys/sysv typesys/calltarget typesys/types typesys/contract
	format/sourcemap format/il format/metadata
	dotnet/install dotnet/standin dotnet/project dotnet/csc dotnet/app dotnet/sdk
	base/...
`)

// seams are dependencies that an interface stands in for, and that must not come back.
var seams = []struct{ from, to, reason string }{
	{"runtime/vm/...", "compiler/importer/...", "the runtime names what to compile, and only the engine compiles it"},
	{"host/...", "tools/check/...", "the checker is handed to a runtime by the command that wants one"},
}

func matches(pattern, name string) bool {
	if parent, ok := strings.CutSuffix(pattern, "/..."); ok {
		return name == parent || strings.HasPrefix(name, parent+"/")
	}
	return name == pattern
}

// rank returns the index of the longest entry of the order that fits a package, or -1.
func rank(name string) int {
	best := -1
	for i, pattern := range order {
		if matches(pattern, name) && (best < 0 || len(pattern) > len(order[best])) {
			best = i
		}
	}
	return best
}

// shortName takes a path from the top of the module.
func shortName(path string) string {
	if path == "" || path == "." {
		return root
	}
	return strings.TrimPrefix(path, "internal/")
}

// readImports returns what each package imports of this module. It reads the files of every platform.
func readImports(t *testing.T) map[string][]string {
	imports := map[string][]string{}
	err := filepath.WalkDir("..", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == "testdata" || path != ".." && strings.HasPrefix(entry.Name(), ".")):
			return filepath.SkipDir
		case filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go"):
			return nil
		}
		imported, err := importsOfFile(path)
		name := shortName(filepath.Dir(strings.TrimPrefix(path, "../")))
		imports[name] = slices.Compact(slices.Sorted(slices.Values(append(imports[name], imported...))))
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return imports
}

func importsOfFile(path string) (names []string, err error) {
	file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly)
	if err != nil {
		return nil, err
	}
	for _, spec := range file.Imports {
		if inside, ok := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), module); ok {
			names = append(names, shortName(strings.TrimPrefix(inside, "/")))
		}
	}
	return names, nil
}

func TestImportsRunDown(t *testing.T) {
	imports := readImports(t)
	for _, from := range slices.Sorted(maps.Keys(imports)) {
		if rank(from) < 0 {
			t.Errorf("%s has no place in the order; add it", from)
		}
		for _, to := range imports[from] {
			if place := rank(to); place >= 0 && place < rank(from) {
				t.Errorf("%s imports %s, which is above it", from, to)
			}
		}
	}
}

func TestOrderNamesOnlyWhatExists(t *testing.T) {
	names := slices.Collect(maps.Keys(readImports(t)))
	for i, pattern := range order {
		if !slices.ContainsFunc(names, func(name string) bool { return rank(name) == i }) {
			t.Errorf("no package is %s", pattern)
		}
	}
}

// TestSeamsHold follows imports through other packages too.
func TestSeamsHold(t *testing.T) {
	imports := readImports(t)
	for _, seam := range seams {
		for name := range imports {
			if !matches(seam.from, name) {
				continue
			}
			if path := importPath(imports, name, seam.to, map[string]bool{}); path != nil {
				t.Errorf("%s, but %s", strings.Join(path, " imports "), seam.reason)
			}
		}
	}
}

// importPath returns a chain of imports from a package to one that fits a pattern, or nil.
func importPath(imports map[string][]string, from, pattern string, seen map[string]bool) []string {
	if matches(pattern, from) {
		return []string{from}
	}
	seen[from] = true
	for _, next := range imports[from] {
		if seen[next] {
			continue
		}
		if rest := importPath(imports, next, pattern, seen); rest != nil {
			return append([]string{from}, rest...)
		}
	}
	return nil
}
