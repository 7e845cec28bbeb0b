package vm

import (
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/vitro/vitro/internal/base/linux"
	"github.com/vitro/vitro/internal/runtime/gc"
)

const (
	// patience is how long a cycle that needs a pause waits for a thread to bring one about, which is cheaper.
	patience = 3 * time.Millisecond
	// idleAfter is how long a runtime must go without a collection to be taken for idle.
	idleAfter = 4 * time.Second
	// processorsPerWorker leaves most of them to the program.
	processorsPerWorker = 4
)

// A background runs the collector's cycles beside the program, and gives memory back when that is idle.
// It has goroutines only while there is work.
type background struct {
	c *Collector

	mu sync.Mutex
	// workers counts the goroutines. hasLeader says that one of them makes the pauses.
	workers   int
	hasLeader bool
	// idleTimer is nil unless it runs, or the runtime is being shrunk.
	idleTimer *time.Timer
}

// afterCollection starts what the heap now needs.
func (b *background) afterCollection() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.idleTimer == nil {
		b.watchForIdling()
	}
	if b.c.rt.Heap.Demand() == gc.Nothing {
		return
	}
	if !b.hasLeader {
		b.hasLeader = true
		b.start(b.lead)
	}
	for b.c.rt.Heap.IsMarking() && b.workers < b.c.rt.Heap.Processors()/processorsPerWorker-1 {
		b.workers++
		b.start(b.help)
	}
}

// start runs a function on a goroutine that may touch the runtime's memory.
func (b *background) start(run func()) {
	rt := b.c.rt
	if !rt.ending.users.add() {
		return
	}
	go func() {
		defer rt.ending.users.done()
		defer func() { rt.endOnFailure(nil, recover()) }()
		debug.SetPanicOnFault(true)
		run()
	}()
}

// work yields after each slice, since one of the program's threads may be waiting for this processor: in Go's scheduler as it
// leaves generated code, or in the system's. One that waits for another processor is moved only to an idle one, hence the naps.
func (b *background) work() {
	const napEvery = 2 * time.Millisecond
	rt := b.c.rt
	awake := time.Now()
	for !rt.IsEnded() && rt.Heap.Demand() == gc.MoreWork {
		rt.Heap.Work()
		runtime.Gosched()
		linux.YieldProcessor()
		if time.Since(awake) > napEvery {
			linux.Nap()
			awake = time.Now()
		}
	}
}

func (b *background) help() {
	b.work()
	b.mu.Lock()
	defer b.mu.Unlock()
	b.workers--
}

func (b *background) lead() {
	for !b.tryToResign() {
		b.advance()
	}
}

// advance works until the cycle needs a pause, and sees to it that there is one.
func (b *background) advance() {
	heap := b.c.rt.Heap
	b.work()
	before := b.c.count.Load()
	if heap.Demand() != gc.APause {
		return
	}
	select {
	case <-b.c.collected:
	case <-time.After(patience):
		b.c.collectInBackground(gc.AsNeeded, func() bool { return b.c.count.Load() == before && heap.Demand() == gc.APause })
	}
}

func (b *background) tryToResign() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.hasLeader = !b.c.rt.IsEnded() && b.c.rt.Heap.Demand() != gc.Nothing
	return !b.hasLeader
}

// watchForIdling needs the lock.
func (b *background) watchForIdling() {
	before := b.c.count.Load()
	b.idleTimer = time.AfterFunc(idleAfter, func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		switch {
		case b.c.rt.IsEnded():
		case b.c.count.Load() != before || b.c.rt.Threads.isAnyRunning():
			b.watchForIdling()
		default:
			b.start(b.shrink)
		}
	})
}

// shrink gives back what an idle runtime does not need. One cycle finds the blocks that are sparse, and the next empties them.
func (b *background) shrink() {
	heap := b.c.rt.Heap
	before := b.c.byThreads.Load()
	if heap.BeginIdling() {
		b.runIdleCycle()
		for isShrinking := true; isShrinking && heap.IsFragmented(); {
			size := heap.Stats().Committed
			b.runIdleCycle()
			isShrinking = heap.Stats().Committed < size-size/32
		}
	}
	heap.Trim()
	b.mu.Lock()
	defer b.mu.Unlock()
	b.idleTimer = nil
	if b.c.byThreads.Load() != before {
		b.watchForIdling()
	}
}

func (b *background) runIdleCycle() {
	rt := b.c.rt
	b.c.collectInBackground(gc.Idle, rt.Heap.MayIdle)
	for !rt.IsEnded() && rt.Heap.Demand() != gc.Nothing {
		time.Sleep(patience)
	}
}

// close lets go of the runtime, which the timer refers to.
func (b *background) close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.idleTimer != nil {
		b.idleTimer.Stop()
	}
}

func (s *Threads) isAnyRunning() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(s.list, func(t *Thread) bool { return t.state.Load() == running && !t.C.isInC() })
}
