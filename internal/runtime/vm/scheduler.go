package vm

import (
	"runtime"
	"time"

	"github.com/vitro/vitro/internal/base/linux"
)

// timeSlice is well under Go's, which is 10 ms.
const timeSlice = 6 * time.Millisecond

var processStart = time.Now()

// A scheduling is what a thread knows of Go's scheduler.
type scheduling struct {
	sliceStart time.Duration
	// hasSpareProcessors says that Go has more than the machine, so that a goroutine seldom waits for one.
	hasSpareProcessors bool
}

// renewSlice passes through the scheduler if that is due. A goroutine in the syscall state cannot be preempted, so once its slice
// is over Go's monitor takes its processor away every 20 µs, and each call into Go takes it back.
func (s *scheduling) renewSlice() {
	now := time.Since(processStart)
	if now-s.sliceStart < timeSlice {
		return
	}
	s.sliceStart = now
	s.hasSpareProcessors = runtime.GOMAXPROCS(0) > runtime.NumCPU()
	runtime.Gosched()
}

// Yield lets other threads run. Go's scheduler wakes one of its own each time that it is asked, so it is asked only if a goroutine
// may be waiting for a processor.
func (t *Thread) Yield() {
	t.Runtime.Workers.NoteIdle()
	t.Block(func() {
		if !t.scheduling.hasSpareProcessors {
			runtime.Gosched()
		}
		linux.YieldProcessor()
	})
}
