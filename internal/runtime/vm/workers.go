package vm

import (
	"sync/atomic"
	"time"

	"github.com/vitro/vitro/internal/base/linux"
)

// Workers knows how many of the thread pool's threads are awake. While they fill the processors, a thread that only hands them
// more work does better to sleep until one runs out: it then hands over many items for one switch of threads.
type Workers struct {
	awake atomic.Int32
	// isFeederAsleep is a futex, and 1 while a thread is in AwaitIdle.
	isFeederAsleep atomic.Uint32
}

// AwaitIdle returns once fewer workers are awake than there are processors, or a thread spins, or the time has passed.
// A runtime that ends does not cut that time short.
func (w *Workers) AwaitIdle(processors int, timeout time.Duration) {
	if int(w.awake.Load()) < processors {
		return
	}
	w.isFeederAsleep.Store(1)
	// A worker that fell asleep before the flag was set has woken nobody.
	if int(w.awake.Load()) >= processors {
		linux.SleepOnFutex(&w.isFeederAsleep, 1, timeout)
	}
	w.NoteIdle()
}

// NoteIdle says that a thread has nothing to do, and ends the waits in AwaitIdle.
func (w *Workers) NoteIdle() {
	if w.isFeederAsleep.Load() == 0 {
		return
	}
	wasAsleep := w.isFeederAsleep.Swap(0) == 1
	if wasAsleep {
		linux.WakeAllOnFutex(&w.isFeederAsleep)
	}
}

func (w *Workers) noteAwake() { w.awake.Add(1) }

func (w *Workers) noteAsleep() {
	w.awake.Add(-1)
	w.NoteIdle()
}
