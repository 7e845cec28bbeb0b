package vitro_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/vitro/vitro"
	"github.com/vitro/vitro/internal/base/linux/sandbox"
	"github.com/vitro/vitro/internal/testing/sdktest"
)

func TestBadIsolations(t *testing.T) {
	dir := t.TempDir()
	writable := []vitro.Folder{{Path: dir, Writable: true}}
	equal(t, os.Symlink(t.TempDir(), dir+"/planted"), nil)
	for want, config := range map[string]vitro.Config{
		"cannot start programs":        {Isolated: true, Processes: true},
		"cannot load native libraries": {Isolated: true, NativeLibraries: true},
		"MaxOutput is -1":              {Isolated: true, MaxOutput: -1},
		"need Config.Isolated":         {MaxProcessorTime: time.Second},
		"a guest can write":            {Isolated: true, Folders: append(writable, vitro.Folder{Path: dir + "/planted"})},
		"other runtimes trust":         {Isolated: true, Folders: writable, CacheDir: filepath.Join(dir, "cache")},
	} {
		wantError(t, failure(vitro.New(t.Context(), config)), want)
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	wantCause(t, failure(vitro.New(ended, vitro.Config{Isolated: true})), context.Canceled)
}

func TestManifestsOfAGuestAreNotTrusted(t *testing.T) {
	dir := sdktest.Folder(t, map[string]string{"Shop.dll": string(must(os.ReadFile(guest(t, "Shop"))))})
	equal(t, os.Symlink("/dev/zero", dir+"/Shop.deps.json"), nil)
	wantError(t, failure(newRuntime(t, vitro.Config{Isolated: true}).Load(t.Context(), dir+"/Shop.dll")), "Shop.deps.json", "regular file")
}

// Most containers allow no namespaces.
func TestFilesWithoutNamespaces(t *testing.T) {
	dir := sdktest.Folder(t, map[string]string{"kept.txt": "kept"})
	folders := []vitro.Folder{{Path: dir, Writable: true}, {FS: embedded, At: "/source"}}
	for _, limit := range []int64{0, 1000} {
		rt := must(vitro.NewWithout(t.Context(), vitro.Config{Folders: folders, MaxBytesWritten: limit}, sandbox.Namespaces))
		lib := must(rt.Load(t.Context(), guest(t, "Supplied")))
		must(lib.Call(t.Context(), "Shelf::Copy", "/source/testdata/embedding/shelf/digits.txt", "copy"))
		equal(t, must(lib.Call(t.Context(), "Shelf::Read", "copy")), any("0123456789"))
		must(lib.Call(t.Context(), "Shelf::Delete", "copy"))
		wantError(t, failure(lib.Call(t.Context(), "Shelf::Chmod", "kept.txt")), "UnauthorizedAccessException")
		equal(t, rt.Close(), nil)
	}
}
