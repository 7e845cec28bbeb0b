package vm

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/runtime/gc"
)

// To stop the world, a thread takes the stop lock, says so, trips every other thread's poll, and waits until none is
// running. A thread says that it is running before it looks whether the world is stopping, so one of the two always
// sees the other.
type world struct {
	stop       sync.RWMutex
	isStopping atomic.Bool
	// collections lets a thread see that another collected while it waited to.
	collections atomic.Int64

	mu      sync.Mutex
	threads []*Thread
	// ownThreads counts those that are not borrowed, which mostThreads bounds unless it is zero.
	ownThreads, mostThreads int
	hasMain                 bool
	nextThreadID            int32
	freeThreadIDs           []int32
	lastSerial              atomic.Uint32
	lastOwner               uint32
	freeOwners              []uint32
	// changed, if not nil, is closed when a thread ends or moves to the background.
	changed chan struct{}
	// allocatedByDead is what threads that have ended allocated.
	allocatedByDead int
}

// ErrTooManyThreads reports that a thread could not start.
var ErrTooManyThreads = errors.New("too many threads")

func (w *world) admit(t *Thread) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	// The number of a thread that has ended comes back as late as possible, since the monitors that it left held still have it.
	switch {
	case t.isCounted() && w.ownThreads == w.mostThreads && w.mostThreads > 0:
		return fmt.Errorf("%w: the limit is %d", ErrTooManyThreads, w.mostThreads)
	case w.lastOwner < lockOwnerMask:
		w.lastOwner++
		t.Context.LockOwner = w.lastOwner
	case len(w.freeOwners) > 0:
		t.Context.LockOwner, w.freeOwners = w.freeOwners[0], w.freeOwners[1:]
	default:
		return ErrTooManyThreads
	}
	w.threads = append(w.threads, t)
	if t.isCounted() {
		w.ownThreads++
	}
	t.isStarted.Store(true)
	return nil
}

func (t *Thread) isCounted() bool { return !t.isBorrowed && t.ID != finalizerThreadID }

func (w *world) dismiss(t *Thread) {
	w.stop.RLock()
	defer w.stop.RUnlock()
	w.mu.Lock()
	defer w.mu.Unlock()
	w.threads = slices.DeleteFunc(w.threads, func(other *Thread) bool { return other == t })
	w.freeOwners = append(w.freeOwners, t.Context.LockOwner)
	if t.isCounted() {
		w.ownThreads--
	}
	w.allocatedByDead += t.mutator.Allocated()
	w.announce()
}

func (w *world) announce() {
	if w.changed != nil {
		close(w.changed)
		w.changed = nil
	}
}

// interruptAll makes every thread's next poll leave for Go, and returns the threads.
func (w *world) interruptAll() []*Thread {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, t := range w.threads {
		t.Context.Self.Publish(abi.TrippedPoll)
	}
	return slices.Clone(w.threads)
}

// AwaitForeground returns when no other thread keeps the program from ending.
func (t *Thread) AwaitForeground() {
	for w := &t.world; ; {
		w.mu.Lock()
		isAlone := !slices.ContainsFunc(w.threads, func(other *Thread) bool { return other != t && !other.isBackground })
		if w.changed == nil {
			w.changed = make(chan struct{})
		}
		changed := w.changed
		w.mu.Unlock()
		if isAlone {
			return
		}
		t.Await(changed, Forever, Uninterruptible)
	}
}

// Block runs a function that may take long. Meanwhile the collector may run, so it must touch only pinned memory.
func (t *Thread) Block(wait func()) {
	t.linger()
	t.state.Store(blocked)
	defer t.resumeRunning()
	wait()
}

func (t *Thread) resumeRunning() {
	for t.state.Store(running); t.world.isStopping.Load(); t.state.Store(running) {
		t.state.Store(blocked)
		t.world.stop.RLock()
		t.world.stop.RUnlock() //nolint:staticcheck // Taking the lock is the wait.
	}
	if t.isEnded.Load() {
		panic(ended{})
	}
	if t.system.isWanted.Load() {
		t.Bind()
	}
}

// Checkpoint is the poll of Go code that may run long. Like Block, it lets the collector run.
func (t *Thread) Checkpoint() {
	switch c := t.Context; {
	case c.Credit > 1:
		c.Credit--
	case mem.Addr(c.Self.Atomic().Load()) == abi.TrippedPoll:
		t.Poll(c.SP)
	}
}

// Poll answers a failed comparison with the stack limit, by code that needs the stack down to an address.
func (t *Thread) Poll(needed mem.Addr) {
	t.resetPoll()
	t.resumeRunning()
	if needed <= t.stackLimit {
		t.growStack(needed)
		t.Poll(needed)
	}
}

func (t *Thread) resetPoll() {
	t.linger()
	t.Context.Credit = 0
	t.Context.Self.Publish(t.stackLimit)
}

// whileStopped runs a function while no other thread runs, unless skip says that there is no need any more.
func (t *Thread) whileStopped(skip func() bool, run func(threads []*Thread)) {
	w := &t.world
	t.state.Store(blocked)
	defer t.resumeRunning()
	w.stop.Lock()
	defer w.stop.Unlock()
	if skip() || t.isEnded.Load() {
		return
	}
	w.isStopping.Store(true)
	defer w.isStopping.Store(false)
	threads := w.interruptAll()
	t.resetPoll()
	for _, other := range threads {
		for spins := 0; other.state.Load() == running; spins++ {
			const patience = 200
			runtime.Gosched()
			if spins > patience {
				time.Sleep(20 * time.Microsecond)
			}
		}
	}
	run(threads)
}

// Collect stops the world for a collection. The generation is the one that it is counted as.
func (t *Thread) Collect(depth gc.Depth, generation int) {
	var err error
	before := t.world.collections.Load()
	pause := Pause{Depth: depth, Requested: time.Now()}
	t.whileStopped(func() bool { return depth == gc.AsNeeded && t.world.collections.Load() != before }, func(threads []*Thread) {
		pause.Stopped = time.Now()
		for _, other := range threads {
			other.mutator.Retire()
		}
		err = t.collectStopped(threads, depth, generation)
		t.world.collections.Add(1)
		pause.Collection, pause.Finished = t.Heap.Stats().Last, time.Now()
	})
	if observer := t.currentObserver(); observer != nil && !pause.Finished.IsZero() {
		observer.Collected(t, pause)
	}
	if err != nil {
		t.Exit(Outcome{Status: StatusFailed, Err: err})
	}
	if t.Heap.HasFinalizable() {
		t.wakeFinalizer()
	}
}

func (t *Thread) collectStopped(threads []*Thread, depth gc.Depth, generation int) error {
	dead, err := t.trace(threads, depth, generation)
	return errors.Join(err, t.free(dead))
}

// trace ends the runtime if it meets a broken object, before any other thread can see the half-collected heap.
func (t *Thread) trace(threads []*Thread, depth gc.Depth, generation int) (dead []*domain, err error) {
	t.statics.mu.Lock()
	defer t.statics.mu.Unlock()
	defer func() {
		if failure := recover(); failure != nil {
			t.Abandon(failure)
			panic(ended{})
		}
	}()
	r := &roots{statics: &t.statics, rt: t.Runtime, threads: threads}
	if err := t.Heap.Collect(r, depth, generation); err != nil || !r.mayUnload {
		return nil, err
	}
	return t.statics.takeUnreached(), nil
}

type roots struct {
	*statics
	rt         *Runtime
	threads    []*Thread
	mayUnload  bool
	unfollowed unfollowed
}

func (r *roots) Ambiguous(yield func([]mem.Addr)) {
	for _, t := range r.threads {
		yield(mem.Slice[mem.Addr](t.Context.SP, int(t.Context.Self-t.Context.SP)/mem.WordSize))
		yield(t.pins)
	}
}

func (r *roots) Exact(v gc.Visitor) {
	r.permanent.visit(v, r.threads)
	r.Follow(v)
}

// Allocated returns the exact size of all that this thread has allocated.
func (t *Thread) Allocated() int { return t.mutator.Allocated() }

// Totals returns the exact size of all that was ever allocated, and of what has not been found dead.
func (t *Thread) Totals() (allocated, inUse int) {
	t.whileStopped(func() bool { return false }, func(threads []*Thread) {
		allocated, inUse = t.world.allocatedByDead, t.Heap.Stats().InUse
		for _, other := range threads {
			allocated, inUse = allocated+other.mutator.Allocated(), inUse-other.mutator.Unused()
		}
	})
	return allocated, inUse
}

// NewHandle returns a handle to an object.
func (t *Thread) NewHandle(kind gc.HandleKind, o Object) gc.Handle {
	handle := t.Heap.Handles.New(kind, o.Addr())
	if handle == 0 {
		panic(t.outOfMemoryException())
	}
	return handle
}
