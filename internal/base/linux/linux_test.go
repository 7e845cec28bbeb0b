package linux_test

import (
	"errors"
	"os"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/vitro/vitro/internal/base/linux"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestGrowKeepsContentAndDiscardZeroesIt(t *testing.T) {
	pages, err := linux.Reserve(os.Getpagesize(), linux.ReadWrite)
	check(t, err)
	pages[7] = 42
	pages, err = linux.Grow(pages, 1<<20)
	check(t, err)
	if len(pages) != 1<<20 || pages[7] != 42 {
		t.Errorf("after growing, %d bytes hold %d", len(pages), pages[7])
	}
	check(t, linux.Discard(pages))
	if pages[7] != 0 {
		t.Error("a discarded page kept its content")
	}
	check(t, linux.Unmap(pages))
}

func TestMappingsOfMemoryFileAreShared(t *testing.T) {
	size := os.Getpagesize()
	fd, err := linux.MemoryFile("test", size)
	check(t, err)
	pages, err := linux.Reserve(2*size, linux.NoAccess)
	check(t, err)
	writable, readable := pages[:size], pages[size:]
	check(t, linux.MapShared(fd, writable, linux.ReadWrite))
	check(t, linux.MapShared(fd, readable, linux.ReadOnly))
	check(t, syscall.Close(fd))
	writable[7] = 42
	if readable[7] != 42 {
		t.Error("one mapping does not show what was written to the other")
	}
	check(t, linux.DiscardShared(writable))
	if readable[7] != 0 {
		t.Error("a discarded page kept its content")
	}
	check(t, linux.Unmap(pages))
}

func TestSealedFileRefusesWrites(t *testing.T) {
	fd, err := linux.SealedFile("test", []byte("kept"), 0o644, time.Now())
	check(t, err)
	if _, err := syscall.Write(fd, []byte("lost")); !errors.Is(err, syscall.EPERM) {
		t.Errorf("writing gave %v", err)
	}
	content := make([]byte, 8)
	n, err := syscall.Read(fd, content)
	check(t, err)
	if string(content[:n]) != "kept" {
		t.Errorf("it holds %q", content[:n])
	}
	check(t, syscall.Close(fd))
}

func TestNameThread(t *testing.T) {
	linux.LockOtherThanFirstThread()
	defer runtime.UnlockOSThread()
	id := linux.ThreadID()
	if id == os.Getpid() || linux.IsThreadGone(id) {
		t.Fatalf("thread %d is the first, or is gone", id)
	}
	check(t, linux.NameThread(id, "a name that is too long"))
	name, err := os.ReadFile("/proc/thread-self/comm")
	check(t, err)
	if string(name) != "a name that is \n" {
		t.Errorf("it is named %q", name)
	}
}
