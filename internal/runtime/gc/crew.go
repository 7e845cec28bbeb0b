package gc

import (
	"cmp"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/vitro/vitro/internal/base/mem"
)

// Tracing starts on one thread. Once it has gone on long enough to repay waking others, they help: each has its own gray
// objects and its own holes to copy into, and whoever has some to spare gives half to those that have run out.

const (
	// helpAfter is how many objects one thread follows before it asks.
	helpAfter   = 1 << 15
	mostHelpers = 7
	// leastToShare is how many gray objects a thread must have to give some away.
	leastToShare = 4
	mostToShare  = 1 << 12
)

// A crew is the threads of a collection.
type crew struct {
	helpers []*tracer
	// isHungry says that a thread waits, and that nothing has been put out for it.
	isHungry atomic.Bool

	// mu guards the rest, and the heap's lists of blocks.
	mu      sync.Mutex
	wakeUp  sync.Cond
	spare   [][]mem.Addr
	working int
	// failure is what the first thread to meet a broken object panicked with.
	failure any
}

// tracers returns all that hold holes.
func (h *Heap) tracers() []*tracer { return append([]*tracer{&h.tracer}, h.crew.helpers...) }

// drain follows references until nothing is gray.
func (t *tracer) drain() {
	for !t.follow(helpAfter) {
		if count := min(runtime.GOMAXPROCS(0)-1, mostHelpers); count > 0 && len(t.gray) >= leastToShare {
			t.drainWith(count)
		}
	}
}

func (t *tracer) drainWith(count int) {
	c := &t.heap.crew
	for len(c.helpers) < count {
		c.helpers = append(c.helpers, &tracer{heap: t.heap})
	}
	c.wakeUp.L, c.working = &c.mu, count+1
	var all sync.WaitGroup
	for _, helper := range c.helpers[:count] {
		helper.full = t.full
		helper.outside = t.outside
		helper.largestMoved = t.largestMoved
		all.Go(helper.work)
	}
	t.work()
	all.Wait()
	if c.failure != nil {
		panic(c.failure)
	}
	for _, helper := range c.helpers {
		t.add(helper.census)
		helper.census = census{}
	}
}

func (t *tracer) work() {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	for t.isInCrew = true; len(t.gray) > 0 || t.heap.crew.take(t); {
		t.followAndShare()
	}
	t.isInCrew = false
}

// followAndShare survives a heap that a wild store has broken, since a panic on a helper would end the process.
func (t *tracer) followAndShare() {
	const betweenLooks = 256
	c := &t.heap.crew
	defer func() {
		if failure := recover(); failure != nil {
			c.mu.Lock()
			defer c.mu.Unlock()
			c.failure = cmp.Or(c.failure, failure)
			t.gray = t.gray[:0]
		}
	}()
	for len(t.gray) > 0 {
		t.follow(betweenLooks)
		if c.isHungry.Load() && len(t.gray) >= leastToShare {
			c.give(t)
		}
	}
}

// give puts out the older half, which is nearer the roots and so leads to more. Of a deep stack, the top has enough.
func (c *crew) give(t *tracer) {
	first := max(len(t.gray)-2*mostToShare, 0)
	end := first + (len(t.gray)-first)/2
	given := slices.Clone(t.gray[first:end])
	t.gray = slices.Delete(t.gray, first, end)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.spare = append(c.spare, given)
	c.isHungry.Store(false)
	c.wakeUp.Broadcast()
}

// take waits for gray objects. It fails when all threads have run out.
func (c *crew) take(t *tracer) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	for c.working--; len(c.spare) == 0; c.wakeUp.Wait() {
		c.isHungry.Store(c.working > 0)
		if c.working == 0 {
			c.wakeUp.Broadcast()
			return false
		}
	}
	last := len(c.spare) - 1
	t.gray = append(t.gray, c.spare[last]...)
	c.spare = c.spare[:last]
	c.working = c.working + 1
	return true
}
