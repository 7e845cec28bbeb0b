package opt_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/compiler/opt"
)

var update = flag.Bool("update", false, "rewrite the expected IR")

// ignorant is an oracle that knows nothing.
type ignorant struct{}

func (ignorant) Describe(ir.Entity) ir.Callee            { return ir.Callee{} }
func (ignorant) Inline(*ir.Value) (ir.Inlined, bool)     { return ir.Inlined{}, false }
func (ignorant) Devirtualize(*ir.Value) (ir.Entity, int) { return nil, 0 }
func (ignorant) Refine(*ir.Value) *ir.Value              { return nil }

func (ignorant) Summarize(ir.Entity, func(*ir.Func) ir.Summary) ir.Summary { return nil }
func (ignorant) Override(_, _ ir.Entity) ir.Entity                         { return nil }
func (ignorant) MayLend(ir.Entity) bool                                    { return true }

// TestPasses reads files that hold a function, and then what it becomes under the name of the passes that run.
func TestPasses(t *testing.T) {
	files, _ := filepath.Glob("testdata/*.txtar")
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			archive, err := txtar.ParseFile(file)
			if err != nil {
				t.Fatal(err)
			}
			f, err := ir.Parse(string(archive.Files[0].Data))
			if err != nil {
				t.Fatal(err)
			}
			verify := func(pass string, f *ir.Func) {
				if err := f.Verify(); err != nil {
					t.Fatalf("after %s: %v\n%v", pass, err, f)
				}
			}
			verify("parsing", f)
			want := &archive.Files[1]
			options := opt.Options{Oracle: ignorant{}, HasVectors: true, After: verify}
			new(opt.Optimizer).RunPasses(f, options, strings.Fields(want.Name)...)
			if *update {
				want.Data = []byte(f.String())
				if err := os.WriteFile(file, txtar.Format(archive), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			if diff := cmp.Diff(string(want.Data), f.String()); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
			if again, err := ir.Parse(f.String()); err != nil || again.String() != f.String() {
				t.Errorf("the result does not parse as itself: %v\n%v", err, again)
			}
		})
	}
}
