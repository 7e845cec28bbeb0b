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
	// byThreads counts the calls of Collect, which a program that is idle makes none of.
	byThreads atomic.Int64
	// collected is signalled after each collection.
	collected  chan struct{}
	background background
}

func (c *Collector) init(rt *Runtime) {
	c.rt = rt
	c.collected = make(chan struct{}, 1)
	c.background.c = c
}

// Collect has a thread stop the world for a collection. The generation is the one that it is counted as.
func (c *Collector) Collect(t *Thread, depth gc.Depth, generation int) {
	c.byThreads.Add(1)
	before := c.count.Load()
	isNeeded := func() bool { return depth != gc.AsNeeded || c.count.Load() == before }
	pause := Pause{Depth: depth, Requested: time.Now()}
	t.Block(func() {
		c.rt.Threads.stopWorldIf(isNeeded, func(threads []*Thread) { c.collectStopped(threads, generation, &pause) })
	})
	c.announce(t, pause)
}

// collectInBackground is Collect for a goroutine that is no thread. It asks whether there is a need once the threads stand still.
func (c *Collector) collectInBackground(depth gc.Depth, isNeeded func() bool) {
	pause := Pause{Depth: depth, Requested: time.Now()}
	c.rt.Threads.stopWorldIf(isNeeded, func(threads []*Thread) {
		if isNeeded() {
			c.collectStopped(threads, 0, &pause)
		}
	})
	c.announce(nil, pause)
}

// announce tells those who wait for a collection, if there was one.
func (c *Collector) announce(t *Thread, pause Pause) {
	if pause.Finished.IsZero() {
		return
	}
	if observer := c.rt.currentObserver(); observer != nil {
		pause.Handles = c.rt.Heap.Handles.Count()
		observer.Collected(t, pause)
	}
	if c.rt.Heap.Finalizers.HasQueued() {
		c.rt.Finalizer.wake()
	}
	Signal(c.collected)
	c.background.afterCollection()
}

// collectStopped ends the runtime if it fails, before any thread can see the half-collected heap. Otherwise it completes the pause.
func (c *Collector) collectStopped(threads []*Thread, generation int, pause *Pause) {
	defer func() { c.rt.endOnFailure(nil, recover()) }()
	pause.Stopped = time.Now()
	if err := c.collectAndUnload(newThreadSet(c.rt.Heap, threads), pause.Depth, generation); err != nil {
		c.rt.End(Outcome{Status: StatusFailed, Err: err})
		return
	}
	c.count.Add(1)
	pause.Collection = c.rt.Heap.RecordPause(c.rt.Threads.stoppingSince)
	pause.Finished = time.Now()
}

func (c *Collector) collectAndUnload(threads *threadSet, depth gc.Depth, generation int) error {
	for _, t := range threads.active {
		t.Objects.mutator.Retire()
		t.Objects.returnSpareHandles()
		t.Context.DirtiedCards = 0
	}
	unused, err := c.rt.LoaderHeap.Collect(threads.contexts, c.isWeak, func(trace *loaderheap.Trace) error {
		return c.rt.Heap.Collect(roots{Trace: trace, threads: threads, isFull: depth >= gc.Full}, depth, generation)
	})
	if corrupt, ok := errors.AsType[*gc.CorruptionError](err); ok && corrupt.Object != 0 {
		return fmt.Errorf("%w; the holder's type is %v", err, c.rt.Handles.TypeOf(Object(corrupt.Object)))
	}
	if len(unused) == 0 {
		return err
	}
	return c.unload(unused)
}

// collectForCards answers a thread whose write barrier has used up its share of cards.
func (c *Collector) collectForCards(t *Thread) {
	t.Context.DirtiedCards = abi.UnfilteredCards
	if c.rt.Heap.MindsCards() {
		c.Collect(t, gc.AsNeeded, 0)
	}
}

// AddPressure counts memory outside the heap that objects keep alive, and collects if that is due.
func (c *Collector) AddPressure(t *Thread, size mem.Size) {
	if depth, isDue := c.rt.Heap.AddPressure(size); isDue {
		c.Collect(t, depth, 0)
	}
}

// isWeak is for addresses in collectible contexts. On .NET a function pointer keeps no context alive. Here that would let
// a stale one run other code, unless freed memory is quarantined.
func (c *Collector) isWeak(address mem.Addr) bool {
	return c.rt.Checker.Quarantines() && c.rt.MethodAt(address) != nil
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
	c.rt.Threads.stopWorld(t, func(threads []*Thread) { allocated, inUse = c.totalsOf(threads) })
	return allocated, inUse
}

func (c *Collector) totalsOf(stopped []*Thread) (allocated, inUse mem.Size) {
	allocated = c.rt.Threads.allocatedByDead
	inUse = c.rt.Heap.Stats().InUse
	for _, t := range stopped {
		allocated += t.Objects.mutator.Allocated()
		inUse -= t.Objects.mutator.Unused()
	}
	return allocated, inUse
}

// WalkHeap collects, shows a function each live object and all statics, and calls another, while no other thread runs.
func (c *Collector) WalkHeap(t *Thread, show func(mem.Region), finish func()) {
	c.rt.Threads.stopWorld(t, func(threads []*Thread) {
		for _, other := range threads {
			show(c.rt.LoaderHeap.ThreadStatics(other.Context))
		}
		c.collectStopped(threads, 0, &Pause{Depth: gc.Full})
		if !c.rt.IsEnded() {
			c.rt.Heap.EachOld(show)
			show(c.rt.LoaderHeap.Used())
			finish()
		}
	})
}

// CollectContextsIfDue comes before a collectible context is made. Only a collection frees those, so they could pile up.
func (c *Collector) CollectContextsIfDue(t *Thread) {
	const minBudgetLeft = 1 << 20
	if c.rt.Budget.Left() < minBudgetLeft {
		c.Collect(t, gc.Full, gc.MaxGeneration)
	}
	c.AddPressure(t, 0)
}

// NewLifetime returns a context for emitted code, which ends when nothing uses it and keeps another alive until then. It is pinned.
func NewLifetime(t *Thread, within *types.Context) *types.Context {
	// goHeapCost is about what Go's heap holds for the smallest dynamic method.
	const goHeapCost = 2 << 10
	rt := t.Runtime
	rt.Collector.CollectContextsIfDue(t)
	c := within.NewLifetime()
	rt.LoaderHeap.DependOn(c, within)
	rt.LoaderHeap.ChargeWith(c, goHeapCost)
	t.Objects.Pin(rt.Statics.KeepAlive(c))
	if !rt.KeepsEmittedCode {
		rt.LoaderHeap.Unload(c)
	}
	return c
}
