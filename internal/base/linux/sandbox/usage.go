package sandbox

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// Usage is what a process has, as the kernel counts it.
type Usage struct {
	// Memory is the bytes that no file holds, with those that are swapped out and the tables of pages.
	Memory  int64
	Threads int
}

// ProcessorTime returns how long all its threads have run.
func (p *Process) ProcessorTime() time.Duration {
	select {
	case <-p.done:
		return p.command.ProcessState.UserTime() + p.command.ProcessState.SystemTime()
	default:
	}
	// This is the clock that clock_getcpuclockid(3) names.
	const scheduled = 2
	var used unix.Timespec
	_ = unix.ClockGettime(int32(^p.ID()<<3|scheduled), &used) // It has just ended.
	return time.Duration(used.Nano())
}

// Usage fails for a process that has ended, and for one whose first thread has, of which the kernel no longer gives the memory.
func (p *Process) Usage() (u Usage, err error) {
	const kilobyte = 1 << 10
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.ID()))
	if err != nil {
		return u, err
	}
	for line := range strings.Lines(string(status)) {
		name, rest, _ := strings.Cut(line, ":")
		number, _ := strconv.ParseInt(strings.TrimSpace(strings.TrimSuffix(rest, "kB\n")), 10, 64)
		switch name {
		case "RssAnon", "VmSwap", "VmPTE":
			u.Memory += number * kilobyte
		case "Threads":
			u.Threads = int(number)
		}
	}
	if u.Memory == 0 {
		return u, os.ErrProcessDone
	}
	return u, nil
}

// OpenRoot opens a folder as the process sees it, so that what it has mounted read-only is so here too.
func (p *Process) OpenRoot(folder string) (*os.Root, error) {
	return os.OpenRoot(fmt.Sprintf("/proc/%d/root%s", p.ID(), folder))
}
