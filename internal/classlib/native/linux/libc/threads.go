package libc

// The system keeps a priority, an affinity, a clock and privileges for each of its threads, and a managed thread moves between
// them. So one that asks about any of those stays on its system's thread from then on. A new thread cannot inherit from the one
// that starts it, so what the main thread sets goes to all of them, and so does every loss of privileges.

import (
	"errors"
	"os"
	"slices"
	"strconv"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/linux"
	"github.com/vitro/vitro/internal/base/linux/glibc"
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/native/linux/system"
)

// threads has the functions on threads. It asks children which processes the runtime may change.
type threads struct{ children *system.Children }

func (t *threads) functions() table {
	return table{
		"gettid":        threadID,
		"pthread_self":  func(c call) int { return int(c.thread.ID) },
		"pthread_equal": func(c call) int { return fromBool(c.long(0) == c.long(1)) },
		"prctl":         unconfined(prctl),
		"getpriority":   func(c call) int { return getPriority(c, c.int(0), c.int(1)) },
		"setpriority": func(c call) int {
			if c.int(0) != unix.PRIO_PROCESS {
				return unconfined(direct(unix.SYS_SETPRIORITY))(c)
			}
			return t.setPriority(c, c.int(1), c.int(2))
		},
		"nice": func(c call) int {
			status := t.setPriority(c, 0, getPriority(c, unix.PRIO_PROCESS, 0)+c.int(0))
			if status != 0 {
				return c.fail(unix.EPERM)
			}
			return getPriority(c, unix.PRIO_PROCESS, 0)
		},
		"sched_yield": func(c call) int {
			c.thread.Yield()
			return 0
		},
		"sched_getcpu": answer(linux.CurrentProcessor),
		"sched_getaffinity": func(c call) int {
			mem.Clear(c.pointer(2), mem.Size(c.long(1)))
			return min(onBoundThread(onProcess(unix.SYS_SCHED_GETAFFINITY))(c), 0)
		},
		"sched_setaffinity": func(c call) int {
			return t.onThread(c, c.int(0), func(id int) error {
				_, err := c.systemCall(unix.SYS_SCHED_SETAFFINITY, id)
				return err
			})
		},
	}
}

// bindThread keeps the caller on its system's thread. It does nothing in a confined runtime, whose goroutines are the embedder's.
func bindThread(c call) {
	if !c.process.IsConfined() {
		c.thread.OS.Bind()
	}
}

func onBoundThread(f function) function {
	return func(c call) int {
		bindThread(c)
		return f(c)
	}
}

func threadID(c call) int { return c.process.ThreadID(c.thread) }

// onThread changes a thread or a process. Zero is the caller.
func (t *threads) onThread(c call, id int, change func(id int) error) int {
	if id == 0 {
		id = threadID(c)
	}
	return int(t.children.OnProcess(c.platform(), int32(id), func() error {
		if err := change(id); err != nil || id != os.Getpid() {
			return err
		}
		tasks, err := os.ReadDir("/proc/self/task")
		for _, task := range tasks {
			other, _ := strconv.Atoi(task.Name())
			if failure := change(other); !errors.Is(failure, unix.ESRCH) {
				err = errors.Join(err, failure)
			}
		}
		return err
	}))
}

func (t *threads) setPriority(c call, id, priority int) int {
	return t.onThread(c, id, func(id int) error { return unix.Setpriority(unix.PRIO_PROCESS, id, priority) })
}

func getPriority(c call, which, who int) int {
	const kernelBias = 20
	bindThread(c)
	id, err := c.process.SystemID(who)
	if err != nil {
		return c.fail(err)
	}
	biased, err := unix.Getpriority(which, id)
	return c.result(kernelBias-biased, err)
}

// onAllThreads is a system call that every thread makes. They are alike in what it sets, so it gives each the same result.
func onAllThreads(number uintptr) function {
	return unconfined(func(c call) int {
		var args [5]uintptr
		for i := range args {
			args[i] = uintptr(c.long(i))
		}
		return c.count(func() (int, error) {
			result, err := glibc.OnAllThreads(number, args)
			return int(result), err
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
	bindThread(c)
	switch c.int(0) {
	case unix.PR_SET_NO_NEW_PRIVS, unix.PR_SET_SECCOMP, unix.PR_SET_KEEPCAPS, unix.PR_SET_SECUREBITS,
		unix.PR_CAPBSET_DROP, unix.PR_CAP_AMBIENT:
		return onAllThreads(unix.SYS_PRCTL)(c)
	case unix.PR_SET_NAME:
		// The main thread names the process.
		if threadID(c) == os.Getpid() {
			if err := os.WriteFile("/proc/self/comm", c.chars(1), 0); err != nil {
				return c.fail(err)
			}
		}
	}
	return direct(unix.SYS_PRCTL)(c)
}
