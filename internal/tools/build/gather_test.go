package build

import (
	"io"
	"slices"
	"testing"

	"github.com/vitro/vitro/internal/dotnet/app"
	"github.com/vitro/vitro/internal/host/bundle"
	"github.com/vitro/vitro/internal/testing/sdktest"
)

func TestGatherFollowsReferences(t *testing.T) {
	library := sdktest.Library(t, "Names", `public static class Names {
		public static string Own() => System.Globalization.CultureInfo.CurrentCulture.EnglishName;
	}`)
	for _, test := range []struct {
		source      string
		usesLibrary bool
	}{
		{`System.Console.WriteLine(Names.Own());`, true},
		{`System.Console.WriteLine("alone");`, false},
	} {
		program, err := app.Load(sdktest.Program(t, "App", test.source, library), sdktest.Framework(t))
		if err != nil {
			t.Fatal(err)
		}
		g := newGatherer(program)
		if err := (Config{App: program, Log: io.Discard}).fill(g); err != nil {
			t.Fatal(err)
		}
		for _, path := range []string{bundle.AppDir + "/App.dll", bundle.AppDir + "/App.pdb", bundle.FrameworkDir + "/System.Console.dll"} {
			if g.Files[path] == nil {
				t.Errorf("%s: %s is missing", test.source, path)
			}
		}
		hasLibrary := g.Files[bundle.AppDir+"/Names.dll"] != nil
		if hasLibrary != test.usesLibrary || g.asksForNames != test.usesLibrary {
			t.Errorf("%s: has the library: %v; asks for the names of cultures: %v", test.source, hasLibrary, g.asksForNames)
		}
		if !slices.Contains(g.Omitted, "System.Net.Ping") {
			t.Errorf("%s: an assembly that nothing refers to is not listed as left out", test.source)
		}
	}
}
