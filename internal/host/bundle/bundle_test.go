package bundle_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vitro/vitro/internal/host/bundle"
)

// Each file in testdata was written by the first vitro of its format, and must never be written again.
func TestEveryFormatOpens(t *testing.T) {
	data, err := os.ReadFile("testdata/format1.bundle")
	if err != nil {
		t.Fatal(err)
	}
	if err := bundle.Verify(data); err != nil {
		t.Fatal(err)
	}
	b, err := bundle.Decode(data)
	if err != nil {
		t.Fatal(err)
	}
	files := b.Folder()
	path, _ := b.App().Resolve("packed")
	if string(files.File(b.Main)) != "plain" || string(files.File(path)) != strings.Repeat("packed ", 20) {
		t.Errorf("it holds %q and %q", files.File(b.Main), files.File(path))
	}
	if b.Properties["Name"] != "value" || b.Omitted[0] != "Absent" {
		t.Errorf("it opened as %+v", b.Description)
	}
	// One with no content keeps all its files under its own root, and shows none beside an executable.
	if names := files.List(bundle.Root); len(names) == 0 || b.App().BaseDir != bundle.AppDir {
		t.Errorf("its root holds %q, and its base directory is %s", names, b.App().BaseDir)
	}
	for _, assembly := range b.Assemblies {
		if found, _ := b.App().Resolve(strings.TrimSuffix(filepath.Base(assembly), ".dll")); files.File(found) == nil {
			t.Errorf("%s is not found by its name", assembly)
		}
	}
	if names := b.BesideFolder().List(bundle.AppDir); names != nil {
		t.Errorf("it shows %q beside an executable", names)
	}

	for want, damage := range map[string]func([]byte) []byte{
		"cut off":           func(data []byte) []byte { return data[:len(data)-1] },
		"damaged":           func(data []byte) []byte { return bytes.Replace(data, []byte("plain"), []byte("plane"), 1) },
		"use a newer vitro": func(data []byte) []byte { return bytes.Replace(data, []byte("bundle\x01"), []byte("bundle\x7f"), 1) },
	} {
		if err := bundle.Verify(damage(data)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
