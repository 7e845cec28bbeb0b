package importer_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/vitro/vitro/internal/compiler/importer"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/compiler/opt"
	"github.com/vitro/vitro/internal/testing/typestest"
	"github.com/vitro/vitro/internal/typesys/lookup"
	"github.com/vitro/vitro/internal/typesys/types"
)

func irOf(im *importer.Importer, m *types.Method, optimize bool) *ir.Func {
	f := im.Import(new(ir.Arena), m, importer.Options{Optimize: optimize, Count: !optimize})
	if optimize {
		new(opt.Optimizer).Run(f, opt.Options{Oracle: im})
	}
	return f
}

// Each method gets a new universe, in which every reference fails once. One importer makes all the attempts.
func TestImportStartsAgain(t *testing.T) {
	files := typestest.Layers(t)
	eager := typestest.New(t, files...)
	restarts := 0
	for _, class := range lookup.Types(eager.Assembly("Plans")) {
		for _, m := range class.Methods() {
			if m.HasBody() && !m.IsOpen() {
				restarts += importReluctantly(t, files, eager, m)
			}
		}
	}
	if restarts < 20 {
		t.Errorf("importing started again only %d times", restarts)
	}
}

func importReluctantly(t *testing.T, files []string, eager *typestest.World, m *types.Method) (restarts int) {
	w := typestest.New(t, files...)
	w.IsReluctant = true
	plans := w.Assembly("Plans")
	im := importer.New(w.Universe, w)
	compile := func(optimize bool) *ir.Func {
		f, err := typestest.Retry(w, func() *ir.Func { return irOf(im, plans.Method(m.Token(), types.Generics{}), optimize) })
		if err != nil {
			t.Fatalf("%v: %v", m, err)
		}
		return f
	}
	quick := compile(false)
	// The optimizer leaves a call alone if its target needs what is not loaded. That must not be remembered.
	compile(true)
	w.IsReluctant = false
	for optimize, got := range map[bool]*ir.Func{false: quick, true: compile(true)} {
		want := irOf(importer.New(eager.Universe, eager), m, optimize)
		if diff := cmp.Diff(want.String(), got.String()); diff != "" {
			t.Errorf("%v, optimized: %v (-at once +after restarts):\n%s", m, optimize, diff)
		}
	}
	return w.Restarts
}
