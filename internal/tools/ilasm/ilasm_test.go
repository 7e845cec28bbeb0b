package ilasm

import (
	"bytes"
	"errors"
	"flag"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/vitro/vitro/internal/format/il"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/format/sourcemap"
	"github.com/vitro/vitro/internal/testing/sdktest"
	"github.com/vitro/vitro/internal/tools/listing"
)

var update = flag.Bool("update", false, "rewrite the expected listings")

func samplePath(t *testing.T) string { return sdktest.LibraryFile(t, "testdata/Sample.cs") }

func open(t testing.TB, path string) *metadata.Module {
	module := must(metadata.Open(path))
	t.Cleanup(func() { _ = module.Close() })
	return module
}

func findMethod(t *testing.T, module *metadata.Module, name string) metadata.Token {
	for method := range module.Rows(metadata.TableMethodDef).All() {
		if module.MethodName(method) == name {
			return method
		}
	}
	t.Fatalf("no method %s", name)
	return 0
}

func text(lines listing.Listing) string {
	var out strings.Builder
	_ = lines.Print(&out, false)
	return out.String()
}

func whole(module *metadata.Module, options Options) (lines listing.Listing) {
	_ = Assembly(module, options, func(part listing.Listing) error {
		lines = append(lines, part...)
		return nil
	})
	return lines
}

func checkGolden(t *testing.T, path, got string) {
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got != string(must(os.ReadFile(path))) {
		t.Errorf("the listing differs from %s; run with -update to see how", path)
	}
}

func TestGolden(t *testing.T) {
	module := open(t, samplePath(t))
	mvid := regexp.MustCompile(` // MVID .*`)
	checkGolden(t, "testdata/Sample.il", mvid.ReplaceAllString(text(whole(module, Options{})), ""))

	sources := new(sourcemap.Map)
	parse := findMethod(t, module, "Parse")
	sources.SetText(sources.At(module, parse, 0).File, string(must(os.ReadFile("testdata/Sample.cs"))))
	var annotated listing.Listing
	for _, name := range []string{"Doubled", "get_First", "Pick", "Parse"} {
		annotated = append(annotated, Method(module, findMethod(t, module, name), Options{true, true, sources, true})...)
	}
	checkGolden(t, "testdata/Annotated.il", text(annotated))
	for _, line := range annotated {
		if line.IL != "" && (line.Line == 0 || !strings.HasPrefix(strings.TrimSpace(line.Text), line.IL+": ")) {
			t.Errorf("an instruction lacks its label or its place: %+v", line)
		}
	}
}

func TestShapeHidesNames(t *testing.T) {
	module := open(t, samplePath(t))
	shape := func(name string) string { return text(Shape(module, findMethod(t, module, name))) }
	if shape("Depth") != shape("Height") || shape("Depth") == shape("Doubled") {
		t.Errorf("got\n%s\nand\n%s", shape("Depth"), shape("Height"))
	}
}

func TestMissingPDB(t *testing.T) {
	folder := sdktest.Folder(t, map[string]string{"Sample.dll": string(must(os.ReadFile(samplePath(t))))})
	module := open(t, filepath.Join(folder, "Sample.dll"))
	if !slices.Equal(whole(module, Options{Sources: new(sourcemap.Map), Quote: true}), whole(module, Options{})) {
		t.Error("without a PDB, sources should change nothing")
	}
}

func TestEveryOpcodeIsExplained(t *testing.T) {
	for op := range il.OpcodeLimit {
		if op.IsValid() && !strings.HasSuffix(explanation(il.Instruction{Op: op}), ".") {
			t.Errorf("%v has no sentence", op)
		}
	}
}

func TestFrameworkHasNoErrors(t *testing.T) {
	paths := must(filepath.Glob(filepath.Join(sdktest.Framework(t).Dir, "*.dll")))
	if len(paths) == 0 {
		t.Fatal("no assemblies")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			options := Options{Stack: filepath.Base(path) == "System.Linq.dll"}
			err := Assembly(open(t, path), options, func(part listing.Listing) error {
				for _, line := range part {
					if strings.Contains(line.Text, errorMark) || options.Stack && strings.Contains(line.Text, "// [?") {
						return errors.New(line.Text)
					}
				}
				return nil
			})
			if err != nil {
				t.Error(err)
			}
		})
	}
}

func TestStopsAtEmitError(t *testing.T) {
	calls := 0
	full := errors.New("full")
	err := Assembly(open(t, sdktest.Framework(t).CoreLib()), Options{}, func(listing.Listing) error {
		calls++
		return full
	})
	if calls != 1 || !errors.Is(err, full) {
		t.Errorf("got %v after %d calls", err, calls)
	}
}

func TestBrokenMethod(t *testing.T) {
	intact := open(t, samplePath(t))
	code := must(il.ReadBody(intact, intact.MethodDef(findMethod(t, intact, "Doubled")).RVA)).Code
	for name, damage := range map[string]struct {
		offset int
		value  byte
	}{"opcode": {1, 0x24}, "row": {4, 0xFF}, "table": {5, 0x70}, "header": {-1, 0}} {
		image := bytes.Clone(intact.Image())
		image[bytes.Index(image, code)+damage.offset] = damage.value
		module := must(metadata.OpenBytes(image))
		got := text(whole(module, Options{Stack: true}))
		if strings.Count(got, errorMark) != 1 || !strings.Contains(got, "end of method Till::Parse") {
			t.Errorf("a bad %s gives:\n%s", name, got)
		}
		_ = module.Close()
	}
}

func TestDamagedFilesAreListed(t *testing.T) {
	intact := must(os.ReadFile(samplePath(t)))
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		image := bytes.Clone(intact)
		for range 12 {
			image[random.IntN(len(image))] = byte(random.IntN(256) >> random.IntN(8))
		}
		if module, err := metadata.OpenBytes(image); err == nil {
			whole(module, Options{Stack: true, Explain: true})
			_ = module.Close()
		}
	}
}

func TestTypeThatContainsItself(t *testing.T) {
	builder := must(metadata.NewBuilder(metadata.AssemblyName{Name: "Loop"}, 0))
	defer func() { _ = builder.Close() }()
	const firstTypeSpec = 1<<2 | 2
	spec := builder.Add(metadata.TableTypeSpec, builder.Blob([]byte{byte(metadata.ElementClass), firstTypeSpec}))
	if _, err := newSpeller(builder.Module).spell(spec); err == nil {
		t.Error("no error")
	}
}

func TestHandlersThatDoNotNest(t *testing.T) {
	finally := func(try, tryEnd, handler, handlerEnd int) il.Clause {
		return il.Clause{Kind: il.ClauseFinally, Try: il.Range{Start: try, End: tryEnd}, Handler: il.Range{Start: handler, End: handlerEnd}}
	}
	module := open(t, samplePath(t))
	for name, clauses := range map[string][]il.Clause{
		"apart":       {finally(0, 1, 2, 3)},
		"overlapping": {finally(0, 2, 2, 4), finally(1, 3, 3, 5)},
		"outer first": {finally(0, 4, 4, 6), finally(1, 2, 2, 3)},
	} {
		p := newPrinter(module, Options{})
		p.bodies.body(0, &il.Body{Code: make([]byte, 6), Clauses: clauses}, nil)
		if got := text(p.out.lines); strings.Count(got, " finally handler IL_") != len(clauses) || strings.Contains(got, "{") {
			t.Errorf("%s:\n%s", name, got)
		}
	}
}

func BenchmarkCoreLib(b *testing.B) {
	module := open(b, sdktest.Framework(b).CoreLib())
	for b.Loop() {
		_ = Assembly(module, Options{}, func(listing.Listing) error { return nil })
	}
}
