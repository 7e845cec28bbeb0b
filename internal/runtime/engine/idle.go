package engine

import (
	"sync"
	"time"
)

// idlePeriod is how long no code must have been linked for the compiler to count as idle.
const idlePeriod = 100 * time.Millisecond

// An idleTimer calls a function once work has stopped. It does not run between one burst of work and the next.
type idleTimer struct {
	onIdle func()
	calls  sync.WaitGroup

	// mu guards the rest.
	mu sync.Mutex
	// timer ends the current period. It is nil between bursts.
	timer *time.Timer
	// hasWorked says that there was work in this period.
	hasWorked, isStopped bool
}

func (t *idleTimer) noteWork() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.hasWorked = t.timer != nil
	if t.timer == nil && !t.isStopped {
		t.timer = time.AfterFunc(idlePeriod, t.endPeriod)
	}
}

func (t *idleTimer) endPeriod() {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case t.isStopped:
	case t.hasWorked:
		t.hasWorked = false
		t.timer.Reset(idlePeriod)
	default:
		t.timer = nil
		t.calls.Go(t.onIdle)
	}
}

// stop prevents further calls, and waits for those that are under way.
func (t *idleTimer) stop() {
	t.mu.Lock()
	t.isStopped = true
	if t.timer != nil {
		t.timer.Stop()
	}
	t.mu.Unlock()
	t.calls.Wait()
}
