package bindgen_test

import (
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
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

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

func generate(t *testing.T, path, name string) []byte {
	program, err := app.Load(path, sdktest.Framework(t))
	check(t, err)
	h, err := host.New(host.Config{App: program})
	check(t, err)
	docs, _ := os.ReadFile(strings.TrimSuffix(path, ".dll") + ".xml")
	out, err := bindgen.Generate(bindgen.Config{Assembly: h.Main, Package: name, Docs: docs})
	check(t, err)
	return out.Source
}

// The root package's tests call these wrappers. A name that changes here breaks users' programs.
func TestShop(t *testing.T) {
	unit, err := csc.FileProgram("../../../testdata/embedding/Shop.cs")
	check(t, err)
	got := generate(t, sdktest.Compile(t, unit.AsLibrary()), "shop")
	if *update {
		check(t, os.WriteFile("shop/shop.go", got, 0o666))
	}
	want, err := os.ReadFile("shop/shop.go")
	check(t, err)
	if diff := cmp.Diff(string(want), string(got)); diff != "" {
		t.Errorf("(-committed +generated):\n%s", diff)
	}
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
	for _, path := range []string{newtonsoft, sdktest.Assembly(t, "System.Text.Json"), sdktest.Framework(t).CoreLib()} {
		source := generate(t, path, "wrappers")
		if formatted, err := format.Source(source); err != nil || string(formatted) != string(source) {
			t.Errorf("%s: not as gofmt has it: %v", path, err)
		}
		file, err := parser.ParseFile(files, filepath.Base(path)+".go", source, parser.SkipObjectResolution)
		check(t, err)
		_, err = config.Check("wrappers", files, []*ast.File{file}, nil)
		check(t, err)
	}
}
