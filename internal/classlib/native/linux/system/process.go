package system

import (
	"crypto/rand"
	"os"
	"runtime"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/linux"
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/platform"
)

// started is the zero of the monotonic clock, placed where the system's own is.
var started = sync.OnceValue(func() time.Time {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &now) // If it fails, the clock starts at zero.
	return time.Now().Add(-time.Duration(now.Nano()))
})

type cpuTimes struct{ wall, kernel, user int64 }

func processFunctions() table {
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

		"GetNonCryptographicallySecureRandomBytes": binding.Proc2(func(c call, to buffer, size int32) { c.randomBytes(to, size) }),
		"GetCryptographicallySecureRandomBytes":    binding.Func2(call.randomBytes),

		"GetDefaultSearchOrderPseudoHandle": binding.Func0(func(call) platform.Handle { return platform.MainProgram }),

		"GetPid":                 binding.Func0(func(call) int32 { return int32(os.Getpid()) }),
		"TryGetUInt32OSThreadId": binding.Func0(func(c call) int32 { return int32(c.Process.ThreadID(c.Thread)) }),
		"GetUInt64OSThreadId":    binding.Func0(func(c call) int64 { return int64(c.Process.ThreadID(c.Thread)) }),
		"SchedGetCpu":            binding.Func0(func(call) int32 { return int32(linux.CurrentProcessor()) }),
		"GetProcessPath": binding.Func0(func(c call) mem.Addr {
			path, err := os.Executable()
			if c.Fail(err) != 0 {
				return 0
			}
			return c.Thread.Memory.CString(path)
		}),

		"GetHostName": binding.Func2(func(c call, to buffer, size int32) int32 {
			name, err := os.Hostname()
			if !fill(to, size, name) && size >= 0 {
				err = unix.ENAMETOOLONG
			}
			return c.Fail(err)
		}),
		"GetOSArchitecture": binding.Func0(func(call) int32 { return map[string]int32{"amd64": 1, "arm64": 3}[runtime.GOARCH] }),
		"GetUnixRelease":    binding.Func0(func(c call) mem.Addr { return c.Thread.Memory.CString(kernelName()[1]) }),
		"GetUnixVersion": binding.Func2(func(_ call, to buffer, size mem.Ptr[int32]) int32 {
			version := strings.Join(kernelName(), " ")
			if fill(to, size.Get(), version) {
				return 0
			}
			size.Set(int32(len(version) + 1))
			return -1
		}),
		"SysConf": binding.Func1(func(c call, name int32) int64 {
			const clockTicks, pageSize, ticksPerSecond = 1, 2, 100
			switch name {
			case clockTicks:
				return ticksPerSecond
			case pageSize:
				return int64(mem.PageSize)
			}
			return int64(c.Fail(unix.EINVAL))
		}),
		"Log":      log(standardOutput),
		"LogError": log(standardError),
		// Trace and Debug write here.
		"SysLog": binding.Proc3(func(c call, severity int32, format, message text) {
			c.log(FromUser|int(severity), ProgramTag(), strings.Replace(format.String(), "%s", message.String(), 1))
		}),
	}
}

func (c call) randomBytes(to buffer, size int32) int32 {
	if size < 0 || to == 0 && size > 0 {
		return c.Fail(unix.EFAULT)
	}
	_, _ = rand.Read(to.Slice(size)) // It never fails.
	return 0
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
	before := last.Get()
	now := cpuTimes{int64(time.Since(started())), usage.Stime.Nano(), usage.Utime.Nano()}
	last.Set(now)
	if now.wall <= before.wall {
		return 0
	}
	return 100 * float64(now.kernel+now.user-before.kernel-before.user) / float64(now.wall-before.wall)
}
