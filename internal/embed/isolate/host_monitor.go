//go:build linux

package isolate

import (
	"fmt"
	"time"
)

// The kernel has no limit that a process without privileges can set on resident memory, or on what it adds to a disk. So the host looks.

const (
	// While the guest runs it is looked at this often, and otherwise less.
	busyInterval = 10 * time.Millisecond
	idleInterval = 50 * time.Millisecond
	// spareMemory is for what MaxMemory does not count: Go's runtime, and the compiler while it works. A call has some more.
	spareMemory = 128 << 20
	callMemory  = 64 << 10
)

func (rt *Runtime) monitor() {
	timer := time.NewTimer(busyInterval)
	defer timer.Stop()
	for used := time.Duration(0); ; {
		select {
		case <-rt.process.Done():
			return
		case <-timer.C:
		}
		before := used
		used = rt.process.ProcessorTime()
		if used == before {
			timer.Reset(idleInterval)
			continue
		}
		if err := rt.checkLimits(used); err != nil {
			rt.kill(err)
		}
		timer.Reset(busyInterval)
	}
}

func (rt *Runtime) checkLimits(used time.Duration) error {
	c := &rt.config
	if c.MaxProcessorTime > 0 && used > c.MaxProcessorTime {
		return c.Facade.Limit("MaxProcessorTime", c.MaxProcessorTime.String())
	}
	if c.MaxBytesWritten > 0 && rt.world.written.Count() > c.MaxBytesWritten {
		return c.Facade.Limit("MaxBytesWritten", fmt.Sprint(c.MaxBytesWritten, " bytes"))
	}
	usage, err := rt.process.Usage()
	if err != nil {
		return rt.lose(err)
	}
	calls := int(rt.mostCalls.Load())
	if usage.Threads > c.MaxThreads+spareThreads()+calls {
		return c.Facade.Limit("MaxThreads", fmt.Sprint(c.MaxThreads))
	}
	// A value that crosses is there twice for a moment.
	room := 2*c.MaxMemory + spareMemory + int64(calls)*callMemory - usage.Memory
	if c.program != nil {
		room -= c.MaxMemory
	}
	if rt.world.memory.Count() > room {
		rt.world.memory.Prune()
	}
	if rt.world.memory.Count() > room {
		return c.Facade.Limit("MaxMemory", fmt.Sprint(c.MaxMemory, " bytes"))
	}
	return nil
}
