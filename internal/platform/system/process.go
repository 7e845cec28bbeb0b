package system

import (
	"crypto/rand"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/vitro/vitro/internal/binding"
	"github.com/vitro/vitro/internal/mem"
	"github.com/vitro/vitro/internal/platform"
	"golang.org/x/sys/unix"
)

// started is the zero of the monotonic clock, placed where the system's own is.
var started = sync.OnceValue(func() time.Time {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &now) // If it fails, the clock starts at zero.
	return time.Now().Add(-time.Duration(now.Nano()))
})

type cpuTimes struct{ wall, kernel, user int64 }

type passwd struct {
	name, password       text
	uid, gid             uint32
	details, home, shell text
}

func processFunctions() table {
	random := func(to buffer, size int32) { _, _ = rand.Read(to.Slice(size)) } // It never fails.
	log := func(fd descriptor) binding.Function[call] {
		return binding.Proc2(func(c call, from buffer, size int32) { c.write(fd, from, size) })
	}
	return table{
		"GetTimestamp":              binding.Func0(func(call) int64 { return int64(time.Since(started())) }),
		"GetLowResolutionTimestamp": binding.Func0(func(call) int64 { return time.Since(started()).Milliseconds() }),
		"GetSystemTimeAsTicks":      binding.Func0(func(call) int64 { return time.Now().UnixNano() / 100 }),
		"GetBootTimeTicks": binding.Func0(func(call) int64 {
			const ticksTo1970 = 621355968000000000
			var uptime unix.Timespec
			_ = unix.ClockGettime(unix.CLOCK_BOOTTIME, &uptime) // It fails only for a clock that does not exist.
			return ticksTo1970 + (time.Now().UnixNano()-uptime.Nano())/100
		}),
		"GetCpuUtilization": binding.Func1(cpuUtilization),

		"GetNonCryptographicallySecureRandomBytes": binding.Proc2(func(_ call, to buffer, size int32) { random(to, size) }),
		"GetCryptographicallySecureRandomBytes": binding.Func2(func(_ call, to buffer, size int32) int32 {
			random(to, size)
			return 0
		}),

		"GetDefaultSearchOrderPseudoHandle": binding.Func0(func(call) platform.Handle { return platform.MainProgram }),

		"GetPid":                 binding.Func0(func(call) int32 { return int32(os.Getpid()) }),
		"GetEUid":                binding.Func0(func(call) int32 { return int32(os.Geteuid()) }),
		"GetEGid":                binding.Func0(func(call) int32 { return int32(os.Getegid()) }),
		"TryGetUInt32OSThreadId": binding.Func0(func(c call) int32 { return c.ID }),
		// Pools use the number to keep threads apart. A goroutine has no processor of its own, but its id does as well.
		"SchedGetCpu": binding.Func0(func(c call) int32 { return c.ID % int32(runtime.NumCPU()) }),
		"GetProcessPath": binding.Func0(func(c call) mem.Addr {
			path, err := os.Executable()
			if c.Fail(err) != 0 {
				return 0
			}
			return c.CString(path)
		}),
		"GetGroups": binding.Func2(func(c call, room int32, result mem.Ptr[uint32]) int32 {
			groups, err := os.Getgroups()
			return c.giveGroups(groups, err, result, room)
		}),
		"GetPwUidR": binding.Func4(func(c call, uid uint32, result mem.Ptr[passwd], room buffer, size int32) int32 {
			return c.findUser(2, fmt.Sprint(uid), result, room, size)
		}),
		"GetPwNamR": binding.Func4(func(c call, name text, result mem.Ptr[passwd], room buffer, size int32) int32 {
			return c.findUser(0, name.String(), result, room, size)
		}),

		"GetHostName": binding.Func2(func(c call, to buffer, size int32) int32 {
			name, err := os.Hostname()
			fill(to, size, name)
			return c.Fail(err)
		}),
		"GetOSArchitecture": binding.Func0(func(call) int32 { return map[string]int32{"amd64": 1, "arm64": 3}[runtime.GOARCH] }),
		"GetUnixRelease":    binding.Func0(func(c call) mem.Addr { return c.CString(kernelName()[1]) }),
		"GetUnixVersion": binding.Func2(func(_ call, to buffer, size mem.Ptr[int32]) int32 {
			version := strings.Join(kernelName(), " ")
			if fill(to, size.Get(), version) {
				return 0
			}
			size.Set(int32(len(version) + 1))
			return -1
		}),
		"SysConf": binding.Func1(func(_ call, name int32) int64 {
			const clockTicks, ticksPerSecond = 1, 100
			if name == clockTicks {
				return ticksPerSecond
			}
			return int64(mem.PageSize)
		}),
		"Log":      log(standardOutput),
		"LogError": log(standardError),
	}
}

func (c call) giveGroups(groups []int, err error, result mem.Ptr[uint32], room int32) int32 {
	if err == nil && len(groups) > int(room) {
		err = unix.EINVAL
	}
	if err != nil {
		return c.Fail(err)
	}
	for i, group := range groups {
		result.Slice(room)[i] = uint32(group)
	}
	return int32(len(groups))
}

// kernelName returns the system's name, release and version.
func kernelName() []string {
	var name unix.Utsname
	_ = unix.Uname(&name) // It fails only for a bad address.
	return []string{unix.ByteSliceToString(name.Sysname[:]), unix.ByteSliceToString(name.Release[:]), unix.ByteSliceToString(name.Version[:])}
}

func cpuUtilization(_ call, last mem.Ptr[cpuTimes]) float64 {
	var usage unix.Rusage
	_ = unix.Getrusage(unix.RUSAGE_SELF, &usage) // It fails only for a bad address.
	before, now := last.Get(), cpuTimes{int64(time.Since(started())), usage.Stime.Nano(), usage.Utime.Nano()}
	if last.Set(now); now.wall <= before.wall {
		return 0
	}
	return 100 * float64(now.kernel+now.user-before.kernel-before.user) / float64(now.wall-before.wall)
}

// findUser looks for the line of the user database with a value in a column. It returns -1 if there is none, or an errno.
func (c call) findUser(column int, value string, result mem.Ptr[passwd], room buffer, size int32) int32 {
	// A confined runtime knows one user, with no name. Without a home it could not build a chain of certificates.
	database := fmt.Appendf(nil, "::%d:%d::/:", os.Geteuid(), os.Getegid())
	if !c.World.IsConfined() {
		database, _ = os.ReadFile("/etc/passwd") // Without the file there are no users.
	}
	for line := range strings.Lines(string(database)) {
		fields := strings.Split(strings.TrimSuffix(line, "\n"), ":")
		if len(fields) != 7 || fields[column] != value {
			continue
		}
		if !fill(room, size, strings.Join(fields, "\x00")) {
			return int32(unix.ERANGE)
		}
		at := func(index int) text { return text(room) + text(len(strings.Join(fields[:index], ":"))+min(index, 1)) }
		uid, _ := strconv.Atoi(fields[2])
		gid, _ := strconv.Atoi(fields[3])
		result.Set(passwd{at(0), at(1), uint32(uid), uint32(gid), at(4), at(5), at(6)})
		return 0
	}
	return -1
}
