package signals

import (
	"fmt"
	"time"

	"golang.org/x/sys/unix"
)

// Handler returns the address of the code that the system runs for a signal.
func Handler(number unix.Signal) uintptr { return exchange(number, nil).handler }

// SetHandler makes machine code a signal's handler. It runs as Go's does: on the signal stack, with all signals blocked.
func SetHandler(number unix.Signal, handler uintptr) error {
	action := goAction()
	action.handler = handler
	_, err := sigaction(number, &action)
	if err != nil {
		return fmt.Errorf("installing a handler for %v: %w", number, err)
	}
	return nil
}

// SetProfilingTimer has SIGPROF sent, once in each period of processor time, to the thread that is running. Zero stops the timer.
func SetProfilingTimer(period time.Duration) error {
	interval := unix.NsecToTimeval(period.Nanoseconds())
	_, err := unix.Setitimer(unix.ItimerProf, unix.Itimerval{Interval: interval, Value: interval})
	return err
}
