package system

import (
	"time"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/linux"
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/compiler/abi"
)

type cpuTimes struct{ wall, kernel, user int64 }

func clockFunctions() table {
	return table{
		"GetTimestamp":              clockReader(linux.MonotonicClock, time.Nanosecond),
		"GetLowResolutionTimestamp": clockReader(linux.CoarseMonotonicClock, time.Millisecond),
		"GetSystemTimeAsTicks":      binding.Func0(systemTime),
		"GetBootTimeTicks": binding.Func0(func(call) int64 {
			const ticksTo1970 = 621355968000000000
			var uptime unix.Timespec
			_ = unix.ClockGettime(unix.CLOCK_BOOTTIME, &uptime) // It fails only for a clock that does not exist.
			return ticksTo1970 + (time.Now().UnixNano()-uptime.Nano())/100
		}),
		"GetCpuUtilization": binding.Func1(cpuUtilization),
	}
}

func clockReader(clock linux.Clock, unit time.Duration) binding.Function[call] {
	return binding.Func0(func(c call) int64 {
		lendClocks(c)
		return clock.Nanoseconds() / int64(unit)
	})
}

// systemTime counts from 1970. Nanoseconds would not reach all the years that a DateTime can hold.
func systemTime(c call) int64 {
	lendClocks(c)
	now := c.Process.Now(c.Thread)
	return now.Unix()*int64(time.Second/abi.Tick) + int64(now.Nanosecond())/int64(abi.Tick)
}

// lendClocks lets the thread's generated code read all the system's clocks by itself from then on.
func lendClocks(c call) {
	// A sample in that function could not be traced to its caller.
	if !c.Thread.Runtime.IsSampled && !c.Process.HasOwnClock() {
		c.Thread.Context.ClockFunction = mem.Addr(linux.ClockFunction())
	}
}

func cpuUtilization(_ call, last mem.Ptr[cpuTimes]) float64 {
	var usage unix.Rusage
	_ = unix.Getrusage(unix.RUSAGE_SELF, &usage) // It fails only for a bad address.
	before := last.Get()
	now := cpuTimes{linux.MonotonicClock.Nanoseconds(), usage.Stime.Nano(), usage.Utime.Nano()}
	last.Set(now)
	if now.wall <= before.wall {
		return 0
	}
	return 100 * float64(now.kernel+now.user-before.kernel-before.user) / float64(now.wall-before.wall)
}
