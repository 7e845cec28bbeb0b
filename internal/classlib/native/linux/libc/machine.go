package libc

import (
	"fmt"
	"math/bits"
	"os"
	"runtime"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/native/linux/system"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// followedVersion is the release of GNU's library whose interface this one follows.
const followedVersion = "2.36"

func machineFunctions() table {
	processors := func(call) int { return runtime.NumCPU() }
	return table{
		"uname": func(c call) int {
			if c.pointer(0) == 0 {
				return c.fail(unix.EFAULT)
			}
			names, err := system.Uname(c.process)
			*at[unix.Utsname](c, 0) = names
			return c.fail(err)
		},
		"sysinfo": direct(unix.SYS_SYSINFO),
		"gethostname": func(c call) int {
			name, err := c.process.HostName()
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
		"getpagesize":     answer(os.Getpagesize),
		"get_nprocs":      processors,
		"get_nprocs_conf": processors,
		"getdtablesize":   func(call) int { return limitOf(unix.RLIMIT_NOFILE) },
		"sysconf":         sysconf,
		"getauxval": func(c call) int {
			vector, _ := unix.Auxv()
			for _, pair := range vector {
				if int(pair[0]) == c.long(0) {
					return shownAuxiliary(c, c.long(0), int(pair[1]))
				}
			}
			return c.null(unix.ENOENT)
		},
		"gnu_get_libc_version": func(c call) int { return c.constant(followedVersion) },
	}
}

// shownAuxiliary returns a value of the auxiliary vector as the runtime may know it.
func shownAuxiliary(c call, key, value int) int {
	const user, effectiveUser, group, effectiveGroup, executable = 11, 12, 13, 14, 31
	switch {
	case key == user, key == effectiveUser:
		return c.process.ShownUser(value)
	case key == group, key == effectiveGroup:
		return c.process.ShownGroup(value)
	case key == executable && c.process.HidesHost():
		path, _ := c.process.Executable() // The stand-in never fails.
		return c.constant(path)
	}
	return value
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
		argMax: max(limitOf(unix.RLIMIT_STACK)/4, 128<<10), childMax: limitOf(unix.RLIMIT_NPROC), clockTicks: ticksPerSecond,
		groupsMax: 1 << 16, openMax: limitOf(unix.RLIMIT_NOFILE), posixVersion: 200809, pageSize: int(mem.PageSize),
		lineMax: 2048, vectorsMax: 1024, groupSize: 1024, userSize: 1024, loginMax: 256, ttyMax: 32,
		configured: runtime.NumCPU(), online: runtime.NumCPU(),
		pages:     int(info.Totalram) * int(info.Unit) / int(mem.PageSize),
		freePages: int(info.Freeram) * int(info.Unit) / int(mem.PageSize),
		longBits:  bits.UintSize, hostMax: 64, cacheLine: 64,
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
