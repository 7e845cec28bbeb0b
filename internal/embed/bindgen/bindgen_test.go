package bindgen_test

import (
	"cmp"
	"flag"
	"go/ast"
	"go/format"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/vitro/vitro/internal/dotnet/app"
	"github.com/vitro/vitro/internal/dotnet/csc"
	"github.com/vitro/vitro/internal/embed/bindgen"
	"github.com/vitro/vitro/internal/host"
	"github.com/vitro/vitro/internal/testing/sdktest"
)

var update = flag.Bool("update", false, "rewrite shop/shop.go")

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func generate(t *testing.T, config bindgen.Config, paths ...string) []byte {
	program, err := app.Load(paths[0], sdktest.Framework(t))
	check(t, err)
	h, err := host.New(host.Config{App: program})
	check(t, err)
	for _, path := range paths {
		assembly, _, err := h.Assemblies.Load(path)
		check(t, err)
		docs, _ := os.ReadFile(strings.TrimSuffix(path, ".dll") + ".xml")
		config.Libraries = append(config.Libraries, bindgen.Library{Assembly: assembly, Docs: docs})
	}
	config.Package = cmp.Or(config.Package, "wrappers")
	out, err := bindgen.Generate(config)
	check(t, err)
	return out.Source
}

func roslyn(t *testing.T) []string {
	stem := filepath.Join(sdktest.SDK(t).Dir, "Roslyn", "bincore", "Microsoft.CodeAnalysis")
	return []string{stem + ".dll", stem + ".CSharp.dll"}
}

// signatures returns the lines that declare functions and types.
func signatures(source []byte) (all []string) {
	for line := range strings.Lines(string(source)) {
		if strings.HasPrefix(line, "func ") || strings.HasPrefix(line, "type ") || strings.HasPrefix(line, "const ") {
			all = append(all, line)
		}
	}
	return all
}

func wantDeclared(t *testing.T, source []byte, wanted []string) {
	t.Helper()
	isDeclared := map[string]bool{}
	for _, line := range signatures(source) {
		isDeclared[line] = true
	}
	for _, line := range wanted {
		if !isDeclared[line] {
			t.Errorf("this is gone: %s", line)
		}
	}
}

// The root package's tests call these wrappers. A name that changes here breaks users' programs.
func TestShop(t *testing.T) {
	unit, err := csc.FileProgram("../../../testdata/embedding/Shop.cs")
	check(t, err)
	got := generate(t, bindgen.Config{Package: "shop"}, sdktest.Compile(t, unit.AsLibrary()))
	if *update {
		check(t, os.WriteFile("shop/shop.go", got, 0o666))
	}
	want, err := os.ReadFile("shop/shop.go")
	check(t, err)
	if diff := gocmp.Diff(string(want), string(got)); diff != "" {
		t.Errorf("(-committed +generated):\n%s", diff)
	}
	released, err := os.ReadFile("released/shop.go")
	check(t, err)
	wantDeclared(t, got, signatures(released))
}

func TestAnotherAssemblyChangesNoName(t *testing.T) {
	alone := generate(t, bindgen.Config{}, roslyn(t)[0])
	wantDeclared(t, generate(t, bindgen.Config{}, roslyn(t)...), signatures(alone))
}

func TestRealLibrariesGiveValidGo(t *testing.T) {
	files := token.NewFileSet()
	config := types.Config{Importer: importer.ForCompiler(files, "gc", func(path string) (io.ReadCloser, error) {
		export, err := exec.Command("go", "list", "-export", "-f", "{{.Export}}", path).Output()
		if err != nil {
			return nil, err
		}
		return os.Open(strings.TrimSpace(string(export)))
	})}
	newtonsoft := filepath.Join(sdktest.SDK(t).Dir, "Newtonsoft.Json.dll")
	used := map[string]bool{"CSharpCompilationCreate": true, "GlobalNamespace": true, "ToDisplayString": true, "All": true}
	for name, source := range map[string][]byte{
		"Newtonsoft.Json":  generate(t, bindgen.Config{}, newtonsoft),
		"System.Text.Json": generate(t, bindgen.Config{}, sdktest.Assembly(t, "System.Text.Json")),
		"CoreLib":          generate(t, bindgen.Config{}, sdktest.Framework(t).CoreLib()),
		"Roslyn":           generate(t, bindgen.Config{}, roslyn(t)...),
		"some of Roslyn":   generate(t, bindgen.Config{Used: used}, roslyn(t)...),
	} {
		file, err := parser.ParseFile(files, name+".go", source, parser.SkipObjectResolution)
		check(t, err)
		_, err = config.Check("wrappers", files, []*ast.File{file}, nil)
		check(t, err)
		if long := regexp.MustCompile(`^\w+ (\(o .*?\) )?\w{81}`); slices.ContainsFunc(signatures(source), long.MatchString) {
			t.Errorf("%s: a name is longer than 80", name)
		}
		if name == "Roslyn" {
			continue // Formatting it takes long.
		}
		if formatted, err := format.Source(source); err != nil || string(formatted) != string(source) {
			t.Errorf("%s: not as gofmt has it: %v", name, err)
		}
	}
}
