package vm

import (
	"sync/atomic"
	"time"
)

// A runningTime measures how long a thread has been running. Any goroutine may read it.
type runningTime struct {
	// offset is the total while the thread is not running. While it is, that is the total less the time since the process started,
	// which is negative.
	offset atomic.Int64
}

func (r *runningTime) isRunning() bool { return r.offset.Load() < 0 }

func (r *runningTime) start() {
	if !r.isRunning() {
		r.offset.Store(min(r.offset.Load()-int64(time.Since(processStart)), -1))
	}
}

func (r *runningTime) stop() {
	if r.isRunning() {
		r.offset.Store(int64(r.total()))
	}
}

func (r *runningTime) total() time.Duration {
	offset := time.Duration(r.offset.Load())
	if offset < 0 {
		return max(offset+time.Since(processStart), 0)
	}
	return offset
}

// A Census counts a runtime's threads.
type Census struct {
	// Started counts those that the program has started, and Borrowed those that are serving a call from Go.
	Started, Borrowed int
	// RunningTime is that of all threads so far. A short call from Go is not measured.
	RunningTime time.Duration
}

// Census may be called from any goroutine.
func (s *Threads) Census() Census {
	s.mu.Lock()
	defer s.mu.Unlock()
	census := Census{Started: s.counted, RunningTime: s.runningTimeOfDead}
	for _, t := range s.list {
		census.RunningTime += t.runningTime.total()
		if t.Loan.isBorrowed && t.state.Load() != idle {
			census.Borrowed++
		}
	}
	return census
}
