package vm

import (
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/runtime/loaderheap"
	"github.com/vitro/vitro/internal/typesys/types"
)

// The Collector stops the threads, gives package gc their roots, and unloads the contexts that it finds unused.
type Collector struct {
	rt *Runtime
	// count lets a thread see that another collected while it waited to.
	count atomic.Int64
}

// Collect stops the world for a collection. The generation is the one that it is counted as.
func (c *Collector) Collect(t *Thread, depth gc.Depth, generation int) {
	var err error
	before := c.count.Load()
	isNeeded := func() bool { return depth != gc.AsNeeded || c.count.Load() == before }
	pause := Pause{Depth: depth, Requested: time.Now()}
	c.rt.Threads.stopWorldIf(t, isNeeded, func(threads []*Thread) {
		pause.Stopped = time.Now()
		err = c.collectStopped(t, threads, depth, generation)
		c.count.Add(1)
		pause.Collection = c.rt.Heap.Stats().Last
		pause.Finished = time.Now()
	})
	if observer := c.rt.currentObserver(); observer != nil && !pause.Finished.IsZero() {
		observer.Collected(t, pause)
	}
	if err != nil {
		t.Exit(Outcome{Status: StatusFailed, Err: err})
	}
	if c.rt.Heap.Finalizers.HasQueued() {
		c.rt.Finalizer.wake()
	}
}

func (c *Collector) collectStopped(t *Thread, threads []*Thread, depth gc.Depth, generation int) error {
	// A broken object must end the runtime before any other thread can see the half-collected heap.
	defer func() {
		if failure := recover(); failure != nil {
			t.EndOnPanic(failure)
			panic(ended{})
		}
	}()
	contexts := make([]*abi.Context, len(threads))
	for i, other := range threads {
		other.Objects.mutator.Retire()
		contexts[i] = other.Context
	}
	unused, err := c.rt.LoaderHeap.Collect(contexts, c.isWeak, func(trace *loaderheap.Trace) error {
		return c.rt.Heap.Collect(&roots{Trace: trace, threads: threads, collecting: t}, depth, generation)
	})
	if corrupt, ok := errors.AsType[*gc.CorruptionError](err); ok {
		return fmt.Errorf("%w; the holder's type is %v", err, c.rt.Handles.TypeOf(Object(corrupt.Object)))
	}
	if len(unused) == 0 {
		return err
	}
	return c.unload(unused)
}

// isWeak is for addresses in collectible contexts. On .NET a function pointer keeps no context alive. Here that would let
// a stale one run other code, unless freed memory is quarantined.
func (c *Collector) isWeak(address mem.Addr) bool {
	return c.rt.Checker.Quarantines() && c.rt.MethodAt(address) != nil
}

// roots implements [gc.Roots].
type roots struct {
	*loaderheap.Trace
	threads    []*Thread
	collecting *Thread
	isFull     bool
}

// Conditional comes before Ambiguous.
func (r *roots) Conditional(isFull bool) gc.Outside {
	r.isFull = isFull
	return r.Trace.Conditional(isFull)
}

func (r *roots) Ambiguous(yield func([]mem.Addr)) {
	for _, t := range r.threads {
		frames := 0
		if r.isFull {
			frames = fullFrames
		} else if t == r.collecting {
			frames = youngFrames
		}
		t.Stack.liveWords(frames, yield)
		yield(t.Objects.pins)
	}
}

// unload runs while the world is still stopped.
func (c *Collector) unload(unused loaderheap.Unused) error {
	rt := c.rt
	unused.End()
	rt.Engine.Forget(rt.LoaderHeap.IsFreed)
	rt.Host.Forget(rt.LoaderHeap.IsFreed)
	err := rt.Types.Unload()
	policy := loaderheap.Reuse
	if rt.Checker.Quarantines() {
		policy = loaderheap.Quarantine
	}
	err = errors.Join(err, rt.LoaderHeap.Free(unused, policy))

	isGoneType := func(id types.TypeID) bool { return rt.Types.TypeByID(id) == nil }
	isGoneMethod := func(id types.MethodID) bool { return rt.Types.MethodByID(id) == nil }
	isGoneField := func(id types.FieldID) bool { return rt.Types.FieldByID(id) == nil }
	rt.Handles.types.Prune(isGoneType)
	rt.Initializers.states.Prune(isGoneType)
	rt.Finalizer.kinds.Prune(isGoneType)
	rt.Handles.methods.Prune(isGoneMethod)
	rt.Natives.known.Prune(isGoneMethod)
	rt.Handles.fields.Prune(isGoneField)
	rt.Statics.cells.Prune(isGoneField)
	return err
}

// Totals returns the exact size of all that was ever allocated, and of what has not been found dead.
func (c *Collector) Totals(t *Thread) (allocated, inUse mem.Size) {
	c.rt.Threads.stopWorld(t, func(threads []*Thread) {
		allocated = c.rt.Threads.allocatedByDead
		inUse = c.rt.Heap.Stats().InUse
		for _, other := range threads {
			allocated += other.Objects.mutator.Allocated()
			inUse -= other.Objects.mutator.Unused()
		}
	})
	return allocated, inUse
}

// WalkHeap collects, shows a function each live object and all statics, and calls another, while no other thread runs.
func (c *Collector) WalkHeap(t *Thread, show func(mem.Region), finish func()) {
	c.rt.Threads.stopWorld(t, func(threads []*Thread) {
		for _, other := range threads {
			show(c.rt.LoaderHeap.ThreadStatics(other.Context))
		}
		if c.collectStopped(t, threads, gc.Full, 0) == nil {
			c.rt.Heap.EachOld(show)
			show(c.rt.LoaderHeap.Used())
			finish()
		}
	})
}

// NewLifetime returns a context for emitted code, which ends when nothing uses it and keeps another alive until then.
// It is pinned. Since only a collection frees such contexts, one comes first if they have piled up.
func NewLifetime(t *Thread, within *types.Context) *types.Context {
	const (
		minBudgetLeft = 1 << 20
		// goHeapCost is about what Go's heap holds for the smallest dynamic method.
		goHeapCost = 2 << 10
	)
	rt := t.Runtime
	isUnderPressure := rt.Heap.AddPressure(0)
	if isUnderPressure || rt.Budget.Left() < minBudgetLeft {
		rt.Collector.Collect(t, gc.Full, gc.MaxGeneration)
	}
	c := within.NewLifetime()
	rt.LoaderHeap.DependOn(c, within)
	rt.LoaderHeap.ChargeWith(c, goHeapCost)
	t.Objects.Pin(rt.Statics.KeepAlive(c))
	if !rt.KeepsEmittedCode {
		rt.LoaderHeap.Unload(c)
	}
	return c
}
