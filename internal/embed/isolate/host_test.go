//go:build linux

package isolate

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vitro/vitro/internal/testing/sdktest"
)

// received returns what a guest gets that asks for a file, or the error.
func received(rt *Runtime, x *exchange, path string) (content string) {
	defer func() {
		if err := rt.errorFor(recover()); err != nil {
			content = err.Error()
		}
	}()
	x.Message = nil
	rt.supply.serveFile(x, path)
	return string(x.Message)
}

func TestOnlyAssembliesAreSupplied(t *testing.T) {
	dir := sdktest.Folder(t, map[string]string{
		"app/App.dll": "MZ own", "app/de/App.resources.dll": "MZ own", "app/key.pem": "MZ secret", "app/key.dll": "secret",
		"other/App.dll": "MZ secret", "other/Lib.dll": "MZ secret",
	})
	rt, x := hostOfNobody(t, nil)
	rt.supply.admitted = map[string]admission{}
	want := func(isGiven bool, names ...string) {
		t.Helper()
		for _, name := range names {
			got := received(rt, x, dir+"/"+name)
			if strings.Contains(got, "secret") || strings.Contains(got, "own") != isGiven {
				t.Errorf("%s gave %q", name, got)
			}
		}
	}
	main := filepath.Join(dir, "app/App.dll")
	if err := errors.Join(rt.supply.admit(main, nil), rt.supply.admit(dir+"/app/key.dll", nil)); err != nil {
		t.Fatal(err)
	}
	want(true, "app/App.dll", "app/de/App.resources.dll")
	want(false, "app/key.pem", "app/key.dll", "app/../other/Lib.dll", "other/Lib.dll")

	// A guest that may write there can put links in the place of the file, and of the folder.
	if err := errors.Join(os.Remove(main), os.Symlink("../other/App.dll", main)); err != nil {
		t.Fatal(err)
	}
	want(false, "app/App.dll")
	if err := errors.Join(os.Rename(dir+"/app", dir+"/moved"), os.Symlink("other", dir+"/app")); err != nil {
		t.Fatal(err)
	}
	want(false, "app/App.dll", "app/Lib.dll")
}
