//go:build linux

package vitro_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/vitro/vitro"
	"github.com/vitro/vitro/internal/dotnet/app"
	"github.com/vitro/vitro/internal/embed/bindgen/shop"
	"github.com/vitro/vitro/internal/testing/sdktest"
	"github.com/vitro/vitro/internal/tools/build"
)

func TestBundle(t *testing.T) {
	output := filepath.Join(t.TempDir(), "shop.bundle")
	ctx := t.Context()
	program := must(app.Load(guest(t, "Shop"), sdktest.Framework(t)))
	rates := filepath.Join(sdktest.Folder(t, map[string]string{"rates.txt": "19%"}), "rates.txt")
	equal(t, build.Config{App: program, Output: output, IsBundle: true, Content: []string{rates}, Log: io.Discard}.Run(), nil)
	for _, isIsolated := range []bool{false, false, true} {
		data := must(os.ReadFile(output))
		rt := must(vitro.New(ctx, vitro.Config{Bundle: data, Isolated: isIsolated}))
		clear(data)
		equal(t, must(shop.SumsGreet(ctx, rt, "bundle")), "Hello, bundle")
		lib := must(rt.Load(ctx, "no/such/folder/Shop.dll"))
		thrown := exceptionIn(t, failure(must(lib.New(ctx, "Basket")).Call(ctx, "Item", 1)), "System.ArgumentOutOfRangeException")
		wantError(t, errors.New(thrown.StackTrace), "Shop.cs:line ")
		equal(t, must(lib.Call(ctx, "System.AppContext::get_BaseDirectory")), any("/vitro-bundle/app/"))
		equal(t, must(lib.Call(ctx, "System.IO.File::ReadAllText(string)", "/vitro-bundle/app/rates.txt")), any("19%"))
		_, missing := lib.Call(ctx, "Assembly::Load(string)", "System.Text.Json")
		wantError(t, missing, "not in this bundle", "--include System.Text.Json")
		equal(t, rt.Close(), nil)
	}
}
