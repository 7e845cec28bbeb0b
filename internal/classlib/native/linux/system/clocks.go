package system

import (
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
)

// started is the zero of the monotonic clock, placed where the system's own is.
var started = sync.OnceValue(func() time.Time {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &now) // If it fails, the clock starts at zero.
	return time.Now().Add(-time.Duration(now.Nano()))
})

type cpuTimes struct{ wall, kernel, user int64 }

func clockFunctions() table {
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
	}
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
