//go:build linux

package vitro_test

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/vitro/vitro"
	"github.com/vitro/vitro/internal/testing/recorded"
)

// A libraryUser makes runtimes that have one assembly, with a native library beside it.
type libraryUser struct {
	t   *testing.T
	dir string
}

func newLibraryUser(t *testing.T) libraryUser {
	u := libraryUser{t, t.TempDir()}
	err := errors.Join(
		recorded.CompileC(t.Context(), "testdata/embedding/counter.c", u.dir),
		os.WriteFile(filepath.Join(u.dir, "Libraries.dll"), must(os.ReadFile(guest(t, "Libraries"))), 0o666))
	if err != nil {
		t.Fatal(err)
	}
	return u
}

func (u libraryUser) load(config vitro.Config) *vitro.Assembly {
	rt := must(vitro.New(u.t.Context(), config))
	u.t.Cleanup(func() { u.close(rt) })
	return must(rt.Load(u.t.Context(), filepath.Join(u.dir, "Libraries.dll")))
}

func (u libraryUser) close(rt *vitro.Runtime) {
	if err := rt.Close(); err != nil {
		u.t.Error(err)
	}
}

func (u libraryUser) call(lib *vitro.Assembly, name string, args ...any) (any, error) {
	return lib.Call(u.t.Context(), "Libraries::"+name, args...)
}

var withLibraries = vitro.Config{NativeLibraries: true}

func TestLibrariesNeedTheirGrant(t *testing.T) {
	u := newLibraryUser(t)
	equal(t, must(u.call(u.load(withLibraries), "Share")), any(int32(3)))
	// That the process has loaded it makes no difference.
	wantError(t, failure(u.call(u.load(vitro.Config{}), "count_own")), "DllNotFoundException", "Config.NativeLibraries")
}

func TestLibraryStateSurvivesTheHost(t *testing.T) {
	u := newLibraryUser(t)
	var lib *vitro.Assembly
	ask := func(c ctx) int32 { return must(lib.Call(c, "Libraries::count_own")).(int32) }
	lib = u.load(vitro.Config{NativeLibraries: true, Imports: map[string]any{"host.Ask": ask}})
	for range 3 {
		equal(t, must(u.call(lib, "CountAroundHost")), any(int32(12)))
	}
}

func TestCrashInALibraryEndsOnlyItsRuntime(t *testing.T) {
	u := newLibraryUser(t)
	var report lockedText
	err := failure(u.call(u.load(vitro.Config{NativeLibraries: true, Stderr: &report}), "Crash"))
	wantError(t, err, "SIGSEGV", "libcounter.so", "Libraries.Crash")
	wantError(t, errors.New(report.String()), "SIGSEGV", "at Libraries.read_at")
	equal(t, must(u.call(u.load(withLibraries), "Share")), any(int32(3)))
}

func TestLibrariesOutliveARuntime(t *testing.T) {
	u := newLibraryUser(t)
	first := u.load(withLibraries)
	second := u.load(withLibraries)
	must(u.call(first, "StartAsking"))
	must(u.call(second, "await_answer", 5))
	returned := make(chan error)
	go func() { returned <- failure(u.call(first, "wait_inside")) }()
	must(u.call(second, "await_waiter"))

	u.close(first.Runtime())
	must(u.call(second, "await_answer", 0))
	must(u.call(second, "release_waiter"))
	if err := <-returned; !errors.Is(err, vitro.ErrClosed) {
		t.Errorf("the call that was in the library gave %v", err)
	}
	must(u.call(second, "stop_asking"))
}

func TestCloseLeavesADescriptorThatALibraryHasClosed(t *testing.T) {
	u := newLibraryUser(t)
	own := must(os.Open(os.DevNull))
	defer own.Close() //nolint:errcheck // It is only read.
	lib := u.load(vitro.Config{NativeLibraries: true, Folders: []vitro.Folder{{Path: u.dir}}})
	fd := int(must(u.call(lib, "GiveAway", "libcounter.so")).(int32))
	reused, _, errno := syscall.Syscall(syscall.SYS_FCNTL, own.Fd(), syscall.F_DUPFD_CLOEXEC, uintptr(fd))
	equal(t, []any{int(reused), errno}, []any{fd, syscall.Errno(0)})
	u.close(lib.Runtime())
	if err := syscall.Close(fd); err != nil {
		t.Errorf("the runtime has closed the host's descriptor: %v", err)
	}
}
