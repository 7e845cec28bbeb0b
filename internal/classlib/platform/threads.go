package platform

import (
	"fmt"
	"os"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/runtime/vm"
)

// ThreadID returns the system's id of the calling thread, which it binds for that. The main thread has the process's. Any other of a
// confined runtime, whose goroutines are the embedder's, gets a number past the system's.
func (w *World) ThreadID(t *vm.Thread) int {
	const mostSystemIDs = 1 << 22
	switch {
	case t.IsMain():
		return os.Getpid()
	case w.IsConfined():
		return mostSystemIDs + int(t.ID)
	}
	return t.OS.Bind()
}

// ownThreadPath returns the path to use for one that may ask /proc about the calling thread, which it then binds.
func (c Call) ownThreadPath(name string) string {
	rest, isOwn := strings.CutPrefix(name, "/proc/thread-self")
	if !isOwn || c.World.IsConfined() {
		return name
	}
	if id := c.World.ThreadID(c.Thread); strings.HasPrefix(rest, "/") {
		return fmt.Sprintf("/proc/self/task/%d%s", id, rest)
	}
	return name
}

// CurrentProcessor returns the number of the one that the caller is running on.
func CurrentProcessor() int {
	var number uint32
	_, _, _ = unix.RawSyscall(unix.SYS_GETCPU, uintptr(unsafe.Pointer(&number)), 0, 0) // It fails only for a bad address.
	return int(number)
}
