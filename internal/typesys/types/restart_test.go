package types_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/vitro/vitro/internal/testing/sdktest"
	"github.com/vitro/vitro/internal/testing/typestest"
	"github.com/vitro/vitro/internal/typesys/lookup"
	"github.com/vitro/vitro/internal/typesys/types"
)

// describe loads a type, and spells out all that loading decides.
func describe(class *types.Type) string {
	class.Load()
	var text strings.Builder
	fmt.Fprintln(&text, class, class.Base(), class.Interfaces(), *class.Layout(), class.VTable())
	for _, f := range class.Fields() {
		fmt.Fprintln(&text, f, f.Type(), f.Offset())
	}
	for _, iface := range class.Interfaces() {
		for _, m := range iface.VTable() {
			fmt.Fprintln(&text, m.Signature(), class.Implementation(m).Token())
		}
	}
	for _, m := range class.Methods() {
		fmt.Fprintln(&text, m.Name(), m.Signature(), m.Slot())
	}
	return text.String()
}

// Each type gets a new universe, so that every reference fails in the middle of loading that very type.
func TestLoadingStartsAgain(t *testing.T) {
	files := typestest.Layers(t)
	eager := typestest.New(t, files...)
	restarts := 0
	for _, class := range lookup.Types(eager.Assembly("Plans")) {
		want := describe(class)
		w := typestest.New(t, files...)
		w.IsReluctant = true
		plans := w.Assembly("Plans")
		load := func() *types.Type { return plans.Type(class.Token(), types.Generics{}) }
		if _, err := typestest.Retry(w, func() string { return describe(load()) }); err != nil {
			t.Fatalf("%v: %v", class, err)
		}
		// Names leave out what is not loaded, so the description is made again now that all of it is.
		w.IsReluctant = false
		if diff := cmp.Diff(want, describe(load())); diff != "" {
			t.Errorf("%v (-at once +after restarts):\n%s", class, diff)
		}
		restarts += w.Restarts
	}
	if restarts < 10 {
		t.Errorf("loading started again only %d times", restarts)
	}
}

// Door was compiled against an interface that has since changed. To see that, the loader needs yet another assembly.
func TestRefusalSurvivesStartingAgain(t *testing.T) {
	files := typestest.Layers(t)
	const changed = "public struct Length { } public interface IScalable { void Scale(Length by); }"
	files = append([]string{sdktest.Library(t, "Figures", changed)}, files...)
	for _, isReluctant := range []bool{false, true} {
		w := typestest.New(t, files...)
		w.IsReluctant = isReluctant
		door := w.Assembly("Plans").FindType("Door")
		_, err := typestest.Retry(w, func() bool {
			door.Load()
			return true
		})
		if err == nil || !strings.Contains(err.Error(), "does not have an implementation") {
			t.Errorf("with a reluctant resolver: %v; got %v, want a missing implementation", isReluctant, err)
		}
	}
}
