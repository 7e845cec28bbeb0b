package libc

// The system keeps a priority, an affinity, a clock and privileges for each of its threads, and a managed thread moves between
// them. So one that asks about any of those stays on its system's thread from then on. A new thread cannot inherit from the one
// that starts it, so what the main thread sets goes to all of them, and so does every loss of privileges.

import (
	"errors"
	"os"
	"slices"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/linux"
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/platform"
)

func threadFunctions() table {
	return table{
		"gettid":        call.threadID,
		"pthread_self":  func(c call) int { return int(c.Thread.ID) },
		"pthread_equal": func(c call) int { return fromBool(c.long(0) == c.long(1)) },
		"prctl":         unconfined(prctl),
		"getpriority":   func(c call) int { return c.priority(c.int(0), c.int(1)) },
		"setpriority": func(c call) int {
			if c.int(0) != unix.PRIO_PROCESS {
				return unconfined(direct(unix.SYS_SETPRIORITY))(c)
			}
			return c.setPriority(c.int(1), c.int(2))
		},
		"nice": func(c call) int {
			if c.setPriority(0, c.priority(unix.PRIO_PROCESS, 0)+c.int(0)) != 0 {
				return c.fail(unix.EPERM)
			}
			return c.priority(unix.PRIO_PROCESS, 0)
		},
		"sched_yield": func(c call) int {
			c.Thread.Block(platform.Yield)
			return 0
		},
		"sched_getcpu": answer(linux.CurrentProcessor),
		"sched_getaffinity": func(c call) int {
			mem.Clear(c.pointer(2), c.long(1))
			return min(staying(direct(unix.SYS_SCHED_GETAFFINITY))(c), 0)
		},
		"sched_setaffinity": func(c call) int {
			return c.onThread(c.int(0), func(id int) error {
				_, err := c.systemCall(unix.SYS_SCHED_SETAFFINITY, id)
				return err
			})
		},
	}
}

// stay does nothing in a confined runtime, whose goroutines are the embedder's.
func (c call) stay() {
	if !c.Process.IsConfined() {
		c.Thread.OS.Bind()
	}
}

func staying(f function) function {
	return func(c call) int {
		c.stay()
		return f(c)
	}
}

func (c call) threadID() int { return c.Process.ThreadID(c.Thread) }

// onThread changes a thread or a process. Zero is the caller.
func (c call) onThread(id int, change func(id int) error) int {
	if id == 0 {
		id = c.threadID()
	}
	return c.shared().OnProcess(id, func() error {
		if err := change(id); err != nil || id != os.Getpid() {
			return err
		}
		threads, err := os.ReadDir("/proc/self/task")
		for _, thread := range threads {
			other, _ := strconv.Atoi(thread.Name())
			if failure := change(other); !errors.Is(failure, unix.ESRCH) {
				err = errors.Join(err, failure)
			}
		}
		return err
	})
}

func (c call) setPriority(id, priority int) int {
	return c.onThread(id, func(id int) error { return unix.Setpriority(unix.PRIO_PROCESS, id, priority) })
}

func (c call) priority(which, who int) int {
	const kernelBias = 20
	c.stay()
	biased, err := unix.Getpriority(which, who)
	return kernelBias - biased | c.fail(err)
}

// onAllThreads is a system call that every thread makes. They are alike in what it sets, so it gives each the same result.
func onAllThreads(number uintptr) function {
	return unconfined(func(c call) int {
		return c.Count(func() (int, error) {
			result, _, errno := syscall.AllThreadsSyscall6(number, uintptr(c.long(0)), uintptr(c.long(1)), uintptr(c.long(2)), uintptr(c.long(3)), uintptr(c.long(4)), 0)
			if errno != 0 {
				return -1, errno
			}
			return int(result), nil
		})
	})
}

// changesPrivileges takes the call without its number.
func changesPrivileges(number uintptr, c call) bool {
	// With flags, a filter is for all threads already, or makes a descriptor.
	return number == unix.SYS_SECCOMP && c.int(1) == 0 || slices.Contains([]uintptr{
		unix.SYS_CAPSET, unix.SYS_LANDLOCK_RESTRICT_SELF, unix.SYS_SETGROUPS,
		unix.SYS_SETUID, unix.SYS_SETREUID, unix.SYS_SETRESUID, unix.SYS_SETGID, unix.SYS_SETREGID, unix.SYS_SETRESGID,
	}, number)
}

func prctl(c call) int {
	c.stay()
	switch c.int(0) {
	case unix.PR_SET_NO_NEW_PRIVS, unix.PR_SET_SECCOMP, unix.PR_SET_KEEPCAPS, unix.PR_SET_SECUREBITS, unix.PR_CAPBSET_DROP, unix.PR_CAP_AMBIENT:
		return onAllThreads(unix.SYS_PRCTL)(c)
	case unix.PR_SET_NAME:
		// The main thread names the process.
		if c.threadID() == os.Getpid() && c.fail(os.WriteFile("/proc/self/comm", c.chars(1), 0)) != 0 {
			return -1
		}
	}
	return direct(unix.SYS_PRCTL)(c)
}
