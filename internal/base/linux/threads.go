package linux

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// MostThreadIDs is past the id of every thread.
const MostThreadIDs = 1 << 22

// ThreadID returns the id of the system's thread that the caller is on. That of the process's first thread is the process's.
func ThreadID() int { return unix.Gettid() }

func isOnFirstThread() bool { return ThreadID() == os.Getpid() }

// LockOtherThanFirstThread is runtime.LockOSThread that avoids the process's first thread, whose id and name are the process's own.
func LockOtherThanFirstThread() {
	runtime.LockOSThread()
	for isOnFirstThread() {
		runtime.UnlockOSThread()
		done := make(chan struct{})
		go retireFirstThread(done)
		<-done
		runtime.LockOSThread()
	}
}

// retireFirstThread succeeds if it runs there: Go gives no more work to a thread whose goroutine ends locked.
func retireFirstThread(done chan<- struct{}) {
	defer close(done)
	runtime.LockOSThread()
	if !isOnFirstThread() {
		runtime.UnlockOSThread()
	}
}

// NameThread sets the name that tools show for a thread of the process. The system keeps the first 15 bytes.
func NameThread(id int, name string) error {
	return os.WriteFile(ThreadPath(id, "/comm"), []byte(name+"\x00"), 0)
}

// CutOwnThreadPath reports whether a path asks about the calling thread, whichever that is, and returns the rest of it.
func CutOwnThreadPath(path string) (rest string, ok bool) {
	return strings.CutPrefix(path, "/proc/thread-self")
}

// ThreadPath returns the path of a file that describes one thread of the process. The rest begins with a slash.
func ThreadPath(id int, rest string) string { return fmt.Sprintf("/proc/self/task/%d%s", id, rest) }

// InterruptThread makes the system call that a thread is in fail with EINTR, or start again. Go ignores the signal that it uses.
func InterruptThread(id int) error { return unix.Tgkill(os.Getpid(), id, unix.SIGURG) }

// IsThreadGone reports whether no process has a thread of an id.
func IsThreadGone(id int) bool { return errors.Is(unix.Kill(id, 0), unix.ESRCH) }

// YieldProcessor lets another of the system's threads run.
func YieldProcessor() {
	_, _, _ = unix.Syscall(unix.SYS_SCHED_YIELD, 0, 0, 0) // It never fails.
}

// Nap sleeps as briefly as the system allows, which is its timer slack of about 50 µs. Go's own sleep may take a millisecond.
func Nap() {
	_ = unix.Nanosleep(&unix.Timespec{Nsec: 1}, nil) // A signal only makes it shorter.
}

// CurrentProcessor returns the number of the processor that the caller is running on.
func CurrentProcessor() int {
	var number uint32
	_, _, _ = unix.RawSyscall(unix.SYS_GETCPU, uintptr(unsafe.Pointer(&number)), 0, 0) // It fails only for a bad address.
	return int(number)
}
