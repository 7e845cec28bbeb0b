package vitro_test

import (
	"context"
	"errors"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/vitro/vitro"
	"github.com/vitro/vitro/internal/testing/sdktest"
)

// native returns a function that calls a method of the guest's class Native.
func native(t *testing.T, config vitro.Config) func(name string, args ...any) (any, error) {
	lib := load(t, "Native", config)
	return func(name string, args ...any) (any, error) { return lib.Call(t.Context(), "Native::"+name, args...) }
}

type attempt struct {
	method string
	args   []any
	want   syscall.Errno
}

func testCLibraryKeepsToGrants(t *testing.T) {
	t.Setenv("SECRET", "set")
	dir := sdktest.Folder(t, map[string]string{"secret.txt": "secret", "work/inside.txt": "inside", "shelf/book.txt": "book"})
	// An isolated guest has low numbers of its own, so the secret gets a higher one.
	for range 64 {
		defer must(os.Open(dir)).Close() //nolint:errcheck // It is not used.
	}
	secret := must(os.Open(dir + "/secret.txt"))
	defer secret.Close() //nolint:errcheck // It is only read.
	var out lockedText
	call := native(t, vitro.Config{Stdin: strings.NewReader("in"), Stdout: &out, Env: []string{"WORD=mine"}, MaxMemory: 64 << 20,
		Folders: []vitro.Folder{{Path: dir + "/work", Writable: true}, {Path: dir + "/shelf", At: "/data/shelf"}}})
	must(call("puts", "out"))
	equal(t, []any{must(call("Variable", "SECRET")), must(call("Variable", "WORD")), must(call("KnowsRoot")),
		must(call("Input")), must(call("First", "/data")), out.String()},
		[]any{nil, "mine", false, "in", "shelf", "out\n"})
	check := func(attempts ...attempt) {
		t.Helper()
		for _, a := range attempts {
			if got := syscall.Errno(must(call(a.method, a.args...)).(int32)); got != a.want {
				t.Errorf("%s%v: got %d (%[3]v), want %d (%[4]v)", a.method, a.args, got, a.want)
			}
		}
	}
	check(
		attempt{"Open", []any{"inside.txt"}, 0}, attempt{"Create", []any{"new.txt"}, 0}, attempt{"Delete", []any{"new.txt"}, 0},
		attempt{"Open", []any{"/data/shelf/book.txt"}, 0}, attempt{"Create", []any{"/data/shelf/book.txt"}, syscall.EROFS},
		attempt{"Open", []any{"../secret.txt"}, syscall.ENOENT}, attempt{"OpenAt", []any{secret.Name()}, syscall.EPERM},
		attempt{"Delete", []any{secret.Name()}, syscall.EACCES}, attempt{"Chmod", []any{secret.Name()}, syscall.EACCES},
		attempt{"Duplicate", []any{int(secret.Fd())}, syscall.EBADF}, attempt{"Socket", []any{syscall.AF_INET}, syscall.EACCES},
		attempt{"Run", []any{"true"}, syscall.EPERM}, attempt{"Probe", []any{os.Getppid()}, syscall.EPERM},
		attempt{"Mask", nil, syscall.EPERM},
		attempt{"DeleteAsTheLibrary", []any{secret.Name()}, syscall.EACCES},
		attempt{"Allocate", []any{1 << 20}, 0}, attempt{"Allocate", []any{1 << 30}, syscall.ENOMEM},
	)

	out.Reset()
	call = native(t, vitro.Config{Stdout: &out, Env: []string{"WORD=mine"}, Network: true, Processes: !isIsolated(t)})
	check(attempt{"Socket", []any{syscall.AF_INET}, 0}, attempt{"Socket", []any{syscall.AF_UNIX}, syscall.EACCES})
	if !isIsolated(t) {
		check(attempt{"Run", []any{"echo $WORD$SECRET"}, 0})
		equal(t, out.String(), "mine\n")
	}
}

func testCLibraryAndTheEnd(t *testing.T) {
	exit, ok := errors.AsType[*vitro.ExitError](failure(native(t, vitro.Config{})("exit", 7)))
	if !ok || exit.Code != 7 {
		t.Errorf("exit gave %v", exit)
	}
	lib := load(t, "Native", vitro.Config{})
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if err := failure(lib.Call(ctx, "Native::sleep", 3600)); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("sleep gave %v", err)
	}
}

func testCLibraryLog(t *testing.T) {
	const alsoToStandardError, warning, debug, upToWarnings = 0x20, 4, 7, 0x1F
	var out lockedText
	call := native(t, vitro.Config{Stderr: &out})
	must(call("openlog", "shop", alsoToStandardError, 0))
	must(call("syslog", debug, "%d started", 1))
	equal(t, []any{must(call("setlogmask", upToWarnings)), must(call("setlogmask", 0))}, []any{int32(0xFF), int32(upToWarnings)})
	must(call("syslog", debug, "%d muted", 2))
	must(call("syslog", warning, "%d left\n", 3))
	equal(t, out.String(), "shop: 1 started\nshop: 3 left\n")
}

func testCLibraryAndNull(t *testing.T) {
	wantError(t, failure(native(t, vitro.Config{})("memset", 0, 1, 8)), "NullReferenceException")
}

func testImportsComeBeforeTheCLibrary(t *testing.T) {
	call := native(t, vitro.Config{Imports: map[string]any{
		"libc.getpid": func() int32 { return -5 },
		"c.added":     func() int32 { return 6 },
	}})
	equal(t, []any{must(call("getpid")), must(call("added")), must(call("puts", "four"))}, []any{int32(-5), int32(6), int32(5)})
	wantError(t, failure(call("fork")), "EntryPointNotFoundException", "'fork'", "cannot be forked")
	wantError(t, failure(call("getuid")), "DllNotFoundException", "'libSystem.dylib'", "Config.Imports")
	wantError(t, failure(native(t, vitro.Config{})("added")), "EntryPointNotFoundException", "docs/native.md", "Config.Imports")
}
