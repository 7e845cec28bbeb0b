package system

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// The class library's socket thread only hands events to the thread pool. Woken for each, it takes a fifth of a busy server's time.
// So while events come fast and the pool fills the processors, it lets them gather until a worker runs out of work.
const (
	// busyInterval is the most time between events at which they count as fast.
	busyInterval = 200 * time.Microsecond
	// maxGathering bounds the wait, since a worker that counts as awake may be in a long system call.
	maxGathering = 500 * time.Microsecond
)

// A pacer decides when the socket thread next asks for events.
type pacer struct {
	processors func() int
	start      time.Time
	// lastBatch counts from the start.
	lastBatch atomic.Int64
	isBusy    atomic.Bool
}

func newPacer(process *platform.Process) *pacer {
	return &pacer{processors: sync.OnceValue(process.Processors), start: time.Now()}
}

func (p *pacer) wait(workers *vm.Workers) {
	if p.isBusy.Load() {
		workers.AwaitIdle(p.processors(), maxGathering)
	}
}

// note is told how many events the system has given.
func (p *pacer) note(events int) {
	now := time.Since(p.start)
	elapsed := now - time.Duration(p.lastBatch.Swap(int64(now)))
	p.isBusy.Store(elapsed <= time.Duration(events)*busyInterval)
}
