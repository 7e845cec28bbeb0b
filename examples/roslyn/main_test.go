package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/vitro/vitro/internal/testing/sdktest"
)

func TestOutlineAndDiagnostics(t *testing.T) {
	folder := filepath.Join(sdktest.SDK(t).Dir, "Roslyn", "bincore")
	source := "class Shop {\n  int Total() {\n    void Add() {}\n    return 1\n  }\n}\n"
	path := filepath.Join(sdktest.Folder(t, map[string]string{"shop.cs": source}), "shop.cs")
	var out strings.Builder
	if err := run(t.Context(), &out, folder, path); err != nil {
		t.Fatal(err)
	}
	if want := "Shop\n  Total\n    Add\n" + path + "(4,13): error CS1002: ; expected\n"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}
