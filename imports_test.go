package vitro_test

import (
	"context"
	"errors"
	"io/fs"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/vitro/vitro"
)

func testImports(t *testing.T) {
	type entry struct {
		ID   int32
		Name string
	}
	var out lockedText
	var freed []uintptr
	app := load(t, "Imports", vitro.Config{Stdout: &out, Imports: map[string]any{
		"host.Upper": strings.ToUpper,
		"host.Double": func(values []int32, _ int32) {
			for i := range values {
				values[i] *= 2
			}
		},
		"host.Divide": func(a, b int32, quotient *int32, log *struct{ A, B int32 }) bool {
			log.B += log.A
			if b != 0 {
				*quotient = a / b
			}
			return b != 0
		},
		"host.Visit":  func(visit func(int32) int32) int32 { return visit(2) + visit(3) },
		"host.Open":   func() uintptr { return 77 },
		"host.Use":    func(handle uintptr) int64 { return int64(handle) + 1 },
		"host.Free":   func(handle uintptr) bool { freed = append(freed, handle); return true },
		"host.Refuse": func() (int32, syscall.Errno) { return -1, syscall.EACCES },
		"host.Join":   func(words []string, _ int) string { return strings.Join(words, "+") },
		"host.Fill":   func(buffer []byte, capacity int32) { copy(buffer[:capacity], "żółw\x00") },
		"host.Append": func(text *string) { *text += "!" },
		"host.Rename": func(e entry, settings *struct{ Level int }) entry {
			settings.Level++
			return entry{e.ID + 1, e.Name + "er"}
		},
		"host.Fail": func(panics bool) error {
			if panics {
				panic("boom")
			}
			return fs.ErrNotExist
		},
	}})
	must(app.Run(t.Context()))
	equal(t, out.String(), `ŻÓŁW ŻÓŁW ŻÓŁW
4 8 6
True 3 False 0 1 2
13 13 -5 ExternalException: the Go function behind Imports::Visit(Imports.Callback) panicked: System.FormatException: mine
78 78
ObjectDisposedException
-1 13 -1 13
a+ż a+ż
!!
żółw! 5 older 2
1 True
ExternalException: file does not exist
ExternalException: the Go function behind Imports::Fail(bool) panicked: boom
MarshalDirectiveException: The Go function for host.Upper does not fit its import: `+
		`parameter number: .NET's double does not convert to Go's string.
EntryPointNotFoundException: Unable to find an entry point named 'Absent' in shared library 'host': Config.Imports has no "host.Absent".
DllNotFoundException: Unable to load shared library 'other': this runtime may not load native libraries: `+
		`set Config.NativeLibraries, or serve the import through Config.Imports.
`)
	equal(t, freed, []uintptr{77})
	if _, err := app.Call(t.Context(), "Imports::Fail", false); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the import's error came back as %v", err)
	}
}

func testImportsAndTheEnd(t *testing.T) {
	var app *vitro.Assembly
	start := func(name string, function any) {
		app = load(t, "Imports", vitro.Config{Imports: map[string]any{name: function}})
	}
	wantIs := func(err, want error) {
		t.Helper()
		if !errors.Is(err, want) {
			t.Errorf("got %.200v, want %v", err, want)
		}
	}
	start("host.Wait", func() error { return app.Runtime().Close() })
	wantIs(failure(app.Call(t.Context(), "Imports::Wait")), vitro.ErrClosed)

	start("host.Wait", func(ctx ctx) {
		go app.Runtime().Close() //nolint:errcheck // The test's own Close reports it.
		<-ctx.Done()
	})
	wantIs(failure(app.Call(context.Background(), "Imports::Wait")), vitro.ErrClosed)

	start("host.Wait", runtime.Goexit)
	gone := make(chan struct{})
	go func() {
		defer close(gone)
		_, _ = app.Call(t.Context(), "Imports::Wait")
	}()
	<-gone
	wantError(t, failure(app.Call(t.Context(), "Imports::Wait")), "closed", "ended its goroutine")
}

func testEndlessRecursionThroughImports(t *testing.T) {
	var app *vitro.Assembly
	recurse := func(ctx ctx, depth int) (any, error) { return app.Call(ctx, "Imports::Recurse", depth+1) }
	app = load(t, "Imports", vitro.Config{Imports: map[string]any{"host.Recurse": recurse}})
	if err := failure(app.Call(t.Context(), "Imports::Recurse", 0)); !errors.Is(err, vitro.ErrStackOverflow) {
		t.Errorf("got %.200v, want a stack overflow", err)
	}
}
