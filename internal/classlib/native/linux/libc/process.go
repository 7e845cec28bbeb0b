package libc

import (
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/runtime/vm"
)

func answer(get func() int) function { return func(call) int { return get() } }

// setsID changes all the process's threads, as the C library does and the system call does not.
func setsID(set func(int) error) function {
	return unconfined(func(c call) int { return c.status(func() error { return set(c.int(0)) }) })
}

func processFunctions(ending *ending) table {
	return table{
		"getrusage": func(c call) int {
			if c.int(0) == unix.RUSAGE_THREAD {
				bindThread(c)
			}
			return direct(unix.SYS_GETRUSAGE)(c)
		},
		"getrlimit": direct(unix.SYS_GETRLIMIT),
		"setuid":    setsID(syscall.Setuid),
		"seteuid":   setsID(syscall.Seteuid),
		"setgid":    setsID(syscall.Setgid),
		"setegid":   setsID(syscall.Setegid),
		"setreuid":  onAllThreads(unix.SYS_SETREUID),
		"setresuid": onAllThreads(unix.SYS_SETRESUID),
		"setgroups": onAllThreads(unix.SYS_SETGROUPS),
		"setregid":  onAllThreads(unix.SYS_SETREGID),
		"setresgid": onAllThreads(unix.SYS_SETRESGID),
		"setpgid":   unconfined(direct(unix.SYS_SETPGID)),
		"setsid":    unconfined(direct(unix.SYS_SETSID)),
		"umask":     unconfined(direct(unix.SYS_UMASK)),
		// Go would put back its own limit on files in a child, unless it is told.
		"setrlimit":        unconfined(func(c call) int { return c.fail(unix.Setrlimit(c.int(0), at[unix.Rlimit](c, 1))) }),
		"syscall":          func(c call) int { return syscallByNumber(c, ending) },
		"__errno_location": func(c call) int { return int(c.thread.Context.ErrnoAt) },

		"exit":  func(c call) int { return ending.exit(c, c.int(0)&0xFF) },
		"_exit": func(c call) int { return ending.die(c, c.int(0)&0xFF) },
		"abort": func(c call) int { return ending.die(c, vm.StatusAborted) },
	}
}

// An ending is the ways in which the C library ends a runtime.
type ending struct {
	stdio       *stdio
	runHandlers func(*vm.Thread)
}

// exit first runs the handlers of libraries, and writes what the streams hold.
func (e *ending) exit(c call, status int) int {
	e.runHandlers(c.thread)
	e.stdio.flushAll(c)
	return e.die(c, status)
}

// die ends the runtime, and loses what its streams have not written.
func (e *ending) die(c call, status int) int {
	e.stdio.isAbandoned.Store(true)
	c.thread.Exit(vm.Outcome{Status: status})
	return 0
}

func syscallByNumber(c call, ending *ending) int {
	switch number := uintptr(c.long(0)); number {
	case unix.SYS_GETTID:
		return threadID(c)
	case unix.SYS_GETPID:
		return processID(c)
	case unix.SYS_GETPPID:
		return parentID(c)
	case unix.SYS_GETUID, unix.SYS_GETEUID:
		return c.process.ShownUser(direct(number)(c))
	case unix.SYS_GETGID, unix.SYS_GETEGID:
		return c.process.ShownGroup(direct(number)(c))
	case unix.SYS_GETRANDOM:
		return getRandom(c.after(1))
	case unix.SYS_EXIT, unix.SYS_EXIT_GROUP:
		return ending.die(c, c.int(1)&0xFF)
	case unix.SYS_CLONE, unix.SYS_CLONE3, unix.SYS_RT_SIGACTION, unix.SYS_RT_SIGPROCMASK, unix.SYS_SIGALTSTACK:
		return c.fail(unix.ENOSYS) // Go's threads and signals would not survive them.
	case unix.SYS_PRCTL:
		return unconfined(prctl)(c.after(1))
	default:
		if changesPrivileges(number, c.after(1)) {
			return onAllThreads(number)(c.after(1))
		}
		return unconfined(onBoundThread(direct(number)))(c.after(1))
	}
}
