package loaderheap

import (
	"errors"
	"slices"
	"sync"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/runtime/gc"
)

// A Policy says what becomes of the memory of a context that is unloaded.
type Policy uint8

// The policies. Under Quarantine a stale pointer never finds anything else where it points.
const (
	Reuse Policy = iota
	Quarantine
)

// A Trace is the loader heap's part in one collection: all of [gc.Roots] but the stacks. It holds the heap's lock.
type Trace struct {
	heap    *Heap
	threads []*abi.Context
	// isWeak reports whether an address in an allocator's memory does not keep that alive.
	isWeak    func(mem.Addr) bool
	mayUnload bool

	// mu guards unvisited, which lists the allocators that have been reached and whose roots are yet to be visited.
	mu        sync.Mutex
	unvisited []*allocator
}

// Collect runs a collection while the threads are stopped, and returns the contexts that it found unused.
func (h *Heap) Collect(threads []*abi.Context, isWeak func(mem.Addr) bool, collect func(*Trace) error) (Unused, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	trace := &Trace{heap: h, threads: threads, isWeak: isWeak}
	if err := collect(trace); err != nil || !trace.mayUnload {
		return nil, err
	}
	return h.takeUnreached(), nil
}

func (t *Trace) reach(a *allocator) {
	if !a.isReached.Load() && a.isReached.CompareAndSwap(false, true) {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.unvisited = append(t.unvisited, a)
	}
}

// Conditional implements [gc.Roots]. In a collection that is not full, every allocator is reached.
func (t *Trace) Conditional(isFull bool) gc.Outside {
	t.mayUnload = isFull && slices.ContainsFunc(t.heap.allocators, func(a *allocator) bool { return a.isUnloading })
	if !t.mayUnload {
		t.unvisited = slices.Clone(t.heap.rooted)
		return nil
	}
	for _, a := range t.heap.allocators {
		a.isReached.Store(false)
		if !a.isUnloading || a.users > 0 {
			t.reach(a)
		}
	}
	return t
}

// Exact implements [gc.Roots].
func (t *Trace) Exact(v gc.Visitor) {
	t.heap.permanent.visit(v, t.threads)
	t.Follow(v)
}

// Reach implements [gc.Outside].
func (t *Trace) Reach(address mem.Addr) {
	a := t.heap.ownerOf(address)
	if a != nil && a != vacant && !t.isWeak(address) {
		t.reach(a)
	}
}

// IsReached implements [gc.Outside].
func (t *Trace) IsReached(address mem.Addr) bool {
	a := t.heap.ownerOf(address)
	return a == nil || a.isReached.Load()
}

// Follow implements [gc.Outside].
func (t *Trace) Follow(v gc.Visitor) (foundMore bool) {
	foundMore = len(t.unvisited) > 0
	for len(t.unvisited) > 0 {
		last := len(t.unvisited) - 1
		a := t.unvisited[last]
		t.unvisited = t.unvisited[:last]
		a.roots.visit(v, t.threads)
		for _, needed := range a.dependencies {
			t.reach(needed)
		}
	}
	return foundMore
}

// Unused lists the contexts that a collection did not reach. They must be freed before the threads run again.
type Unused []*allocator

func (h *Heap) takeUnreached() (unused Unused) {
	for _, a := range h.allocators {
		if !a.isReached.Load() {
			a.isDead = true
			unused = append(unused, a)
			delete(h.byContext, a.context)
		}
	}
	isDead := func(a *allocator) bool { return a.isDead }
	h.allocators = slices.DeleteFunc(h.allocators, isDead)
	h.rooted = slices.DeleteFunc(h.rooted, isDead)
	return unused
}

// End marks the contexts as ended. Their memory can still be read.
func (u Unused) End() {
	for _, a := range u {
		if a.context != nil {
			a.context.End()
		}
	}
}

// IsFreed reports whether an address belongs to a context that has ended.
func (h *Heap) IsFreed(at mem.Addr) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	a := h.ownerOf(at)
	return a != nil && a.isDead
}

// Free takes back the memory of contexts that have ended, once nothing names it any more.
func (h *Heap) Free(unused Unused, policy Policy) (err error) {
	for _, a := range unused {
		h.Literals.forget(a)
		err = errors.Join(err, h.release(a, policy))
	}
	return err
}

func (h *Heap) release(a *allocator, policy Policy) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, handle := range a.handles {
		h.objects.Handles.Free(handle)
	}
	h.budget.Give(a.charged)
	h.objects.AddPressure(-a.pressure)
	return errors.Join(h.data.release(a.data, policy), h.code.release(a.code, policy))
}
