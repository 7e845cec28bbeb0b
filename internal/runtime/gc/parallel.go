package gc

import (
	"cmp"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/vitro/vitro/internal/base/mem"
)

// Tracing starts on one thread. Once it has gone on long enough to repay waking others, they help: each has its own gray
// objects and its own holes to copy into, and whoever has some to spare gives half to those that have run out.

const (
	// parallelAfter is how many objects one thread follows before it asks.
	parallelAfter   = 1 << 15
	maxExtraWorkers = 7
	// minToShare is how many gray objects a thread must have to give some away.
	minToShare = 4
	maxToShare = 1 << 12
)

// A workerPool lets several threads trace at once.
type workerPool struct {
	// hasIdleWorker says that a thread waits, and that nothing has been put out for it.
	hasIdleWorker atomic.Bool

	// mu guards the rest, and the heap's lists of blocks.
	mu      sync.Mutex
	wakeUp  sync.Cond
	shared  [][]mem.Addr
	working int
	// failure is what the first thread to meet a broken object panicked with.
	failure any
}

func (h *Heap) addTracer() {
	h.tracers = append(h.tracers, &tracer{heap: h, gray: newGrayStack(h.config.Budget)})
}

// drain follows references until nothing is gray. It cannot leave the work half done, and so ignores the deadline.
func (t *tracer) drain(deadline) bool {
	// A short pause is not worth waking others for, and a cycle has the other processors.
	mayShare := t.copyDeadline == never && t.marker == nil
	for !t.follow(parallelAfter) {
		if count := min(t.heap.Processors()-1, maxExtraWorkers); mayShare && count > 0 && len(t.gray.entries) >= minToShare {
			t.drainInParallel(count)
		}
	}
	return true
}

func (t *tracer) drainInParallel(count int) {
	h := t.heap
	p := &h.workers
	for len(h.tracers) <= count {
		h.addTracer()
	}
	p.wakeUp.L = &p.mu
	p.working = count + 1
	helpers := h.tracers[1 : count+1]
	var all sync.WaitGroup
	for _, helper := range helpers {
		helper.begin(t.isFull, t.outside, nil)
		helper.largestMoved = t.largestMoved
		all.Go(helper.work)
	}
	t.work()
	all.Wait()
	if p.failure != nil {
		panic(p.failure)
	}
	for _, helper := range helpers {
		t.add(&helper.tally)
	}
}

func (t *tracer) work() {
	before := debug.SetPanicOnFault(true)
	defer debug.SetPanicOnFault(before)
	t.isParallel = true
	for len(t.gray.entries) > 0 || t.heap.workers.awaitWork(t) {
		t.followAndShare()
	}
	t.isParallel = false
}

// followAndShare survives a heap that a wild store has broken, since a panic on a worker would end the process.
func (t *tracer) followAndShare() {
	const betweenLooks = 256
	p := &t.heap.workers
	defer func() {
		if failure := recover(); failure != nil {
			p.mu.Lock()
			defer p.mu.Unlock()
			p.failure = cmp.Or(p.failure, failure)
			t.gray.entries = t.gray.entries[:0]
		}
	}()
	for len(t.gray.entries) > 0 {
		t.follow(betweenLooks)
		if p.hasIdleWorker.Load() && len(t.gray.entries) >= minToShare {
			p.share(t)
		}
	}
}

// share puts out the older half, which is nearer the roots and so leads to more. Of a deep stack, the top has enough.
func (p *workerPool) share(t *tracer) {
	first := max(len(t.gray.entries)-2*maxToShare, 0)
	end := first + (len(t.gray.entries)-first)/2
	given := slices.Clone(t.gray.entries[first:end])
	t.gray.entries = slices.Delete(t.gray.entries, first, end)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.shared = append(p.shared, given)
	p.hasIdleWorker.Store(false)
	p.wakeUp.Broadcast()
}

// awaitWork waits for gray objects. It fails when all threads have run out.
func (p *workerPool) awaitWork(t *tracer) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.working--
	for len(p.shared) == 0 {
		p.hasIdleWorker.Store(p.working > 0)
		if p.working == 0 {
			p.wakeUp.Broadcast()
			return false
		}
		p.wakeUp.Wait()
	}
	last := len(p.shared) - 1
	t.gray.pushAll(p.shared[last])
	p.shared = p.shared[:last]
	p.working++
	return true
}
