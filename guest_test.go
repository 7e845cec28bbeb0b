package vitro_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vitro/vitro"
	"github.com/vitro/vitro/internal/dotnet/csc"
	"github.com/vitro/vitro/internal/testing/sdktest"
)

type ctx = context.Context

// guest returns the path of the assembly for a file in testdata/embedding.
func guest(t testing.TB, name string) string {
	t.Helper()
	path, _ := filepath.Abs(filepath.Join("testdata", "embedding", name+".cs"))
	text := must(os.ReadFile(path))
	isProgram := strings.Contains(string(text), "void Main(")
	return sdktest.Compile(t, csc.Unit{Name: name, Source: csc.Source{Path: path, Text: text}, Library: !isProgram, Generators: isProgram})
}

// load loads one into a runtime that ends with the test.
func load(t testing.TB, name string, config vitro.Config) *vitro.Assembly {
	t.Helper()
	path := guest(t, name)
	return must(newRuntime(t, config).Load(t.Context(), path))
}

// newRuntime returns one that ends with the test.
func newRuntime(t testing.TB, config vitro.Config) *vitro.Runtime {
	t.Helper()
	rt := must(vitro.New(t.Context(), inMode(t, config)))
	t.Cleanup(func() {
		if err := rt.Close(); err != nil {
			t.Error(err)
		}
	})
	return rt
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// wantError checks that an error's text has some parts.
func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got the error %v, want one with %q", err, part)
		}
	}
}

func wantCause(t *testing.T, err, cause error) {
	t.Helper()
	if !errors.Is(err, cause) {
		t.Errorf("got the error %v, want %v", err, cause)
	}
}

func wantException(t *testing.T, err error, class string) {
	t.Helper()
	_ = exceptionIn(t, err, class)
}

func exceptionIn(t *testing.T, err error, class string) *vitro.Exception {
	t.Helper()
	thrown, ok := errors.AsType[*vitro.Exception](err)
	if !ok || thrown.Type != class {
		t.Fatalf("got the error %v, want a %s", err, class)
	}
	return thrown
}

func failure[T any](_ T, err error) error { return err }
