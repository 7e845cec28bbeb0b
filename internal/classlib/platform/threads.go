package platform

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/runtime/vm"
)

// ThreadID returns the system's id of the calling thread, which it binds for that. The main thread has the process's. Any other of a
// confined runtime, whose goroutines are the embedder's, gets a number past the system's.
func (p *Process) ThreadID(t *vm.Thread) int {
	const mostSystemIDs = 1 << 22
	switch {
	case t.IsMain():
		return os.Getpid()
	case p.IsConfined():
		return mostSystemIDs + int(t.ID)
	}
	return t.OS.Bind()
}

// ownThreadPath returns the path to use for one that may ask /proc about the calling thread, which it then binds.
func (c Call) ownThreadPath(name string) string {
	rest, isOwn := strings.CutPrefix(name, "/proc/thread-self")
	if !isOwn || c.Process.IsConfined() {
		return name
	}
	if id := c.Process.ThreadID(c.Thread); strings.HasPrefix(rest, "/") {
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

// Yield lets other goroutines run, and other threads: managed code runs on threads that Go does not schedule.
func Yield() {
	runtime.Gosched()
	_, _, _ = unix.Syscall(unix.SYS_SCHED_YIELD, 0, 0, 0) // It never fails.
}
