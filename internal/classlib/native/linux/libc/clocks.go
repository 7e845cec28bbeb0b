package libc

import (
	"math"
	"time"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/runtime/vm"
)

func sleep(c call, while time.Duration) int {
	c.thread.Waits.Await(nil, max(while, 0), vm.Uninterruptible)
	return 0
}

// sleepUntil sleeps for the time in an argument, less some other.
func sleepUntil(c call, index int, start unix.Timespec) int {
	const longest = math.MaxInt64/int64(time.Second) - 1
	end := at[unix.Timespec](c, index)
	if end.Sec < 0 || uint64(end.Nsec) >= uint64(time.Second) {
		return c.fail(unix.EINVAL)
	}
	return sleep(c, time.Duration(min(end.Sec-start.Sec, longest))*time.Second+time.Duration(end.Nsec-start.Nsec))
}

// readClock reads the one in the first argument.
func readClock(c call, to *unix.Timespec) error {
	clock := int32(c.int(0))
	if to != nil && c.process.HasOwnClock() && (clock == unix.CLOCK_REALTIME || clock == unix.CLOCK_REALTIME_COARSE) {
		now := c.process.Now(c.thread)
		*to = unix.Timespec{Sec: now.Unix(), Nsec: int64(now.Nanosecond())}
		return nil
	}
	return unix.ClockGettime(clock, to)
}

func clockFunctions() table {
	return table{
		"time": func(c call) int {
			now := c.process.Now(c.thread).Unix()
			if c.pointer(0) != 0 {
				*at[int64](c, 0) = now
			}
			return int(now)
		},
		"clock_gettime": func(c call) int {
			if c.int(0) == unix.CLOCK_THREAD_CPUTIME_ID {
				bindThread(c)
			}
			return c.fail(readClock(c, optional[unix.Timespec](c, 1)))
		},
		"timerfd_create":  makesFile(unix.SYS_TIMERFD_CREATE),
		"timerfd_settime": onFile(unix.SYS_TIMERFD_SETTIME),
		"timerfd_gettime": onFile(unix.SYS_TIMERFD_GETTIME),
		"clock_getres":    direct(unix.SYS_CLOCK_GETRES),
		"gettimeofday": func(c call) int {
			status := direct(unix.SYS_GETTIMEOFDAY)(c)
			if status == 0 && c.pointer(0) != 0 && c.process.HasOwnClock() {
				now := c.process.Now(c.thread)
				*at[unix.Timeval](c, 0) = unix.Timeval{Sec: now.Unix(), Usec: int64(now.Nanosecond()) / int64(time.Microsecond)}
			}
			return status
		},
		"times": direct(unix.SYS_TIMES),
		"clock": func(c call) int {
			var used unix.Timespec
			err := unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &used)
			return c.result(int(time.Duration(used.Nano()).Microseconds()), err)
		},
		"difftime":  func(c call) int { return fromDouble(float64(c.long(0) - c.long(1))) },
		"sleep":     func(c call) int { return sleep(c, time.Duration(c.mode(0))*time.Second) },
		"usleep":    func(c call) int { return sleep(c, time.Duration(c.mode(0))*time.Microsecond) },
		"nanosleep": func(c call) int { return sleepUntil(c, 0, unix.Timespec{}) },
		"clock_nanosleep": returningErrno(func(c call) int {
			var now unix.Timespec
			if err := readClock(c, &now); err != nil {
				return c.fail(err)
			}
			if c.int(1)&unix.TIMER_ABSTIME == 0 {
				now = unix.Timespec{}
			}
			return sleepUntil(c, 2, now)
		}),
	}
}
