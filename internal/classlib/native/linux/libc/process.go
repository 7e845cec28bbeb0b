package libc

import (
	"fmt"
	"math/bits"
	"os"
	"runtime"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/runtime/vm"
)

func answer(get func() int) function { return func(call) int { return get() } }

// setsID changes all the process's threads, as the C library does and the system call does not.
func setsID(set func(int) error) function {
	return unconfined(func(c call) int { return c.status(func() error { return set(c.int(0)) }) })
}

func processFunctions() table {
	return table{
		"getpid": answer(os.Getpid), "getppid": answer(os.Getppid), "getpgrp": answer(unix.Getpgrp),
		"getuid": answer(os.Getuid), "geteuid": answer(os.Geteuid), "getgid": answer(os.Getgid), "getegid": answer(os.Getegid),
		"getresuid": direct(unix.SYS_GETRESUID), "getresgid": direct(unix.SYS_GETRESGID), "getgroups": direct(unix.SYS_GETGROUPS),
		"getpgid": direct(unix.SYS_GETPGID), "getsid": direct(unix.SYS_GETSID),
		"getrusage": func(c call) int {
			if c.int(0) == unix.RUSAGE_THREAD {
				c.stay()
			}
			return direct(unix.SYS_GETRUSAGE)(c)
		},
		"getrlimit": direct(unix.SYS_GETRLIMIT),
		"setuid":    setsID(syscall.Setuid), "seteuid": setsID(syscall.Seteuid), "setgid": setsID(syscall.Setgid), "setegid": setsID(syscall.Setegid),
		"setreuid": onAllThreads(unix.SYS_SETREUID), "setresuid": onAllThreads(unix.SYS_SETRESUID), "setgroups": onAllThreads(unix.SYS_SETGROUPS),
		"setregid": onAllThreads(unix.SYS_SETREGID), "setresgid": onAllThreads(unix.SYS_SETRESGID),
		"setpgid": unconfined(direct(unix.SYS_SETPGID)), "setsid": unconfined(direct(unix.SYS_SETSID)),
		"umask": unconfined(direct(unix.SYS_UMASK)),
		// Go would put back its own limit on files in a child, unless it is told.
		"setrlimit":        unconfined(func(c call) int { return c.fail(unix.Setrlimit(c.int(0), at[unix.Rlimit](c, 1))) }),
		"syscall":          syscallByNumber,
		"__errno_location": func(c call) int { return int(uintptr(unsafe.Pointer(c.Thread.Context))) + abi.ContextErrno },

		"exit":  func(c call) int { return c.exit(c.int(0) & 0xFF) },
		"_exit": func(c call) int { return c.die(c.int(0) & 0xFF) },
		"abort": func(c call) int { return c.die(vm.StatusAborted) },
	}
}

func (c call) exit(status int) int {
	c.flushAll()
	return c.die(status)
}

// die ends the runtime, and loses what its streams have not written.
func (c call) die(status int) int {
	c.streams.isAbandoned.Store(true)
	c.Thread.Exit(vm.Outcome{Status: status})
	return 0
}

func syscallByNumber(c call) int {
	switch number := uintptr(c.long(0)); number {
	case unix.SYS_GETTID:
		return c.threadID()
	case unix.SYS_GETPID, unix.SYS_GETPPID, unix.SYS_GETUID, unix.SYS_GETEUID, unix.SYS_GETGID, unix.SYS_GETEGID, unix.SYS_GETRANDOM:
		return direct(number)(c.after(1))
	case unix.SYS_EXIT, unix.SYS_EXIT_GROUP:
		return c.die(c.int(1) & 0xFF)
	case unix.SYS_CLONE, unix.SYS_CLONE3, unix.SYS_RT_SIGACTION, unix.SYS_RT_SIGPROCMASK, unix.SYS_SIGALTSTACK:
		return c.fail(unix.ENOSYS) // Go's threads and signals would not survive them.
	case unix.SYS_PRCTL:
		return unconfined(prctl)(c.after(1))
	default:
		if changesPrivileges(number, c.after(1)) {
			return onAllThreads(number)(c.after(1))
		}
		return unconfined(staying(direct(number)))(c.after(1))
	}
}

// followedVersion is the release of GNU's library whose interface this one follows.
const followedVersion = "2.36"

func machineFunctions() table {
	processors := func(call) int { return runtime.NumCPU() }
	return table{
		"uname": direct(unix.SYS_UNAME), "sysinfo": direct(unix.SYS_SYSINFO),
		"gethostname": func(c call) int {
			name, err := os.Hostname()
			if !putAtMost(c.pointer(0), c.size(1), name) {
				err = unix.ENAMETOOLONG
			}
			return c.fail(err)
		},
		"getloadavg": func(c call) int {
			const scale = 1 << 16
			loads := mem.Slice[float64](c.pointer(0), min(max(c.int(1), 0), 3))
			for i := range loads {
				loads[i] = float64(systemInfo().Loads[i]) / scale
			}
			return len(loads)
		},
		"getpagesize": answer(os.Getpagesize), "get_nprocs": processors, "get_nprocs_conf": processors,
		"getdtablesize": func(call) int { return limitOf(unix.RLIMIT_NOFILE) },
		"sysconf":       sysconf,
		"getauxval": func(c call) int {
			vector, _ := unix.Auxv()
			for _, pair := range vector {
				if int(pair[0]) == c.long(0) {
					return int(pair[1])
				}
			}
			return c.null(unix.ENOENT)
		},
		"gnu_get_libc_version": func(c call) int { return c.constant(followedVersion) },
	}
}

func systemInfo() (info unix.Sysinfo_t) {
	_ = unix.Sysinfo(&info) // It fails only for a bad address.
	return info
}

// limitOf is -1 for no limit.
func limitOf(resource int) int {
	var limit unix.Rlimit
	_ = unix.Getrlimit(resource, &limit) // It fails only for a bad address.
	return int(limit.Cur)
}

const ticksPerSecond = 100

func sysconf(c call) int {
	const (
		argMax, childMax, clockTicks, groupsMax, openMax, posixVersion, pageSize, lineMax, vectorsMax = 0, 1, 2, 3, 4, 29, 30, 43, 60
		groupSize, userSize, loginMax, ttyMax, configured, online, pages, freePages                   = 69, 70, 71, 72, 83, 84, 85, 86
		longBits, hostMax, cacheLine                                                                  = 106, 180, 190
	)
	info := systemInfo()
	value, ok := map[int]int{
		argMax: max(limitOf(unix.RLIMIT_STACK)/4, 128<<10), childMax: limitOf(unix.RLIMIT_NPROC), clockTicks: ticksPerSecond, groupsMax: 1 << 16,
		openMax: limitOf(unix.RLIMIT_NOFILE), posixVersion: 200809, pageSize: mem.PageSize, lineMax: 2048, vectorsMax: 1024,
		groupSize: 1024, userSize: 1024, loginMax: 256, ttyMax: 32, configured: runtime.NumCPU(), online: runtime.NumCPU(),
		pages: int(info.Totalram) * int(info.Unit) / mem.PageSize, freePages: int(info.Freeram) * int(info.Unit) / mem.PageSize,
		longBits: bits.UintSize, hostMax: 64, cacheLine: 64,
	}[c.int(0)]
	const lastName = 250 // _SC_SIGSTKSZ
	switch {
	case ok:
		return value
	case c.int(0) < 0 || c.int(0) > lastName:
		return c.fail(unix.EINVAL)
	}
	panic(vm.Unsupported(fmt.Sprintf("sysconf(%d)", c.int(0))))
}

func environmentFunctions() table {
	get := func(c call) int {
		if value, ok := c.environment.Lookup(c.text(0)); ok {
			return c.constant(value)
		}
		return 0
	}
	set := func(c call, name, value string, isSet bool) int {
		if name == "" || strings.Contains(name, "=") {
			return c.fail(unix.EINVAL)
		}
		c.environment.Set(name, value, isSet)
		return 0
	}
	return table{
		"getenv": get, "secure_getenv": get,
		"setenv": func(c call) int {
			if _, isSet := c.environment.Lookup(c.text(0)); isSet && c.int(2) == 0 {
				return 0
			}
			return set(c, c.text(0), c.text(1), true)
		},
		"unsetenv": func(c call) int { return set(c, c.text(0), "", false) },
		"putenv": func(c call) int {
			name, value, isSet := strings.Cut(c.text(0), "=")
			return set(c, name, value, isSet)
		},
		"setlocale": setLocale,
	}
}
