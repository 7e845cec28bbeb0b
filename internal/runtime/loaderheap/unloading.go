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
	threads Threads
	// isWeak reports whether an address in an allocator's memory does not keep that alive.
	isWeak      func(mem.Addr) bool
	hasFollowed bool
}

// Threads gives the contexts of the threads in a scope.
type Threads func(gc.Scope) []*abi.Context

// Collect runs a collection while the threads are stopped, and returns the contexts that it found unused.
func (h *Heap) Collect(threads Threads, isWeak func(mem.Addr) bool, collect func(*Trace) error) (Unused, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	err := collect(&Trace{heap: h, threads: threads, isWeak: isWeak})
	if err != nil || h.search == nil || !h.search.isConcluded {
		return nil, err
	}
	h.search = nil
	return h.takeUnreached(), nil
}

// Exact implements [gc.Roots].
func (t *Trace) Exact(scope gc.Scope, visit gc.Visitor) {
	t.heap.permanent.visit(visit, t.threads(scope))
}

// Conditional implements [gc.Roots].
func (t *Trace) Conditional(scope gc.Scope, visit gc.Visitor) {
	for _, a := range t.heap.rooted {
		a.roots.visit(visit, t.threads(scope))
	}
}

// Search implements [gc.Roots].
func (t *Trace) Search() gc.Outside {
	h := t.heap
	h.search = nil
	if !slices.ContainsFunc(h.allocators, func(a *allocator) bool { return a.isUnloading }) {
		return nil
	}
	for _, a := range h.allocators {
		a.isReached.Store(false)
	}
	h.search = &search{heap: h, isWeak: t.isWeak}
	return h.search
}

// Follow implements [gc.Roots]. Statics have no write barrier, and an allocator's users and dependencies change while the program
// runs, so each collection starts again from all that is known to be in use.
func (t *Trace) Follow(visit gc.Visitor) (foundMore bool) {
	s := t.heap.search
	if !t.hasFollowed {
		t.hasFollowed = true
		for _, a := range t.heap.allocators {
			if a.isReached.Load() || !a.isUnloading || a.users > 0 {
				a.isReached.Store(true)
				s.enqueue(a)
			}
		}
	}
	for a := s.dequeue(); a != nil; a = s.dequeue() {
		foundMore = true
		if !a.roots.isEmpty() {
			a.roots.visit(visit, t.threads(gc.AllThreads))
		}
		for _, needed := range a.dependencies {
			s.reach(needed)
		}
	}
	return foundMore
}

// A search implements [gc.Outside]. An allocator that is made while it lasts counts as reached.
type search struct {
	heap        *Heap
	isWeak      func(mem.Addr) bool
	isConcluded bool

	// mu guards unfollowed, which lists the allocators that have been reached and that Follow has yet to see.
	mu         sync.Mutex
	unfollowed []*allocator
}

func (s *search) enqueue(a *allocator) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unfollowed = append(s.unfollowed, a)
}

func (s *search) dequeue() *allocator {
	s.mu.Lock()
	defer s.mu.Unlock()
	last := len(s.unfollowed) - 1
	if last < 0 {
		return nil
	}
	a := s.unfollowed[last]
	s.unfollowed = s.unfollowed[:last]
	return a
}

func (s *search) reach(a *allocator) {
	if !a.isReached.Load() && a.isReached.CompareAndSwap(false, true) {
		s.enqueue(a)
	}
}

func (s *search) Reach(address mem.Addr) {
	a := s.heap.ownerOf(address)
	if a != nil && a != vacant && !a.isReached.Load() && !s.isWeak(address) {
		s.reach(a)
	}
}

func (s *search) IsReached(address mem.Addr) bool {
	a := s.heap.ownerOf(address)
	return a == nil || a.isReached.Load()
}

func (s *search) Conclude() { s.isConcluded = true }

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
