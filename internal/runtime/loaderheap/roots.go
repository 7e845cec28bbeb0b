package loaderheap

import (
	"unsafe"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/typesys/types"
)

// ThreadStaticsSize bounds the thread statics of a runtime. They follow each thread's context.
const ThreadStaticsSize = 4 << 20

const contextSize = mem.Size(unsafe.Sizeof(abi.Context{}))

// A rootSet lists slots that hold references.
type rootSet struct {
	slots []mem.Addr
	// perThread lists those of thread statics, as distances from a thread's context.
	perThread []mem.Offset
}

func (s *rootSet) isEmpty() bool { return len(s.slots)+len(s.perThread) == 0 }

func (s *rootSet) visit(visit gc.Visitor, threads []*abi.Context) {
	for _, slot := range s.slots {
		visit(slot)
	}
	for _, thread := range threads {
		for _, offset := range s.perThread {
			visit(thread.Self.Add(offset))
		}
	}
}

// rootsToExtend needs the lock.
func (h *Heap) rootsToExtend(c *types.Context) *rootSet {
	a := h.allocatorOf(c)
	if a == nil {
		return &h.permanent
	}
	if a.roots.isEmpty() {
		h.rooted = append(h.rooted, a)
	}
	return &a.roots
}

// AddRoots tells the collector of references that last as long as a context.
func (h *Heap) AddRoots(c *types.Context, base mem.Addr, offsets []mem.Offset) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, offset := range offsets {
		roots := h.rootsToExtend(c)
		roots.slots = append(roots.slots, base.Add(offset))
	}
}

// AllocThreadStatic returns the distance from each thread's context to some zeroed bytes, which hold references at some offsets.
func (h *Heap) AllocThreadStatic(c *types.Context, size mem.Size, refs []mem.Offset) mem.Offset {
	h.mu.Lock()
	defer h.mu.Unlock()
	start := max(h.threadSize, contextSize)
	if start+size > ThreadStaticsSize {
		panic(mem.ErrArenaFull)
	}
	h.threadSize = mem.AlignUp(start+size, mem.WordSize)
	for _, offset := range refs {
		roots := h.rootsToExtend(c)
		roots.perThread = append(roots.perThread, mem.Offset(start)+offset)
	}
	return mem.Offset(start)
}

// ThreadStatics returns those of one thread.
func (h *Heap) ThreadStatics(thread *abi.Context) mem.Region {
	h.mu.Lock()
	defer h.mu.Unlock()
	return mem.Region{Base: thread.Self.After(contextSize), Size: max(h.threadSize-contextSize, 0)}
}

// BetweenCollections runs a function while no object moves. It is for goroutines that the collector does not stop.
func (h *Heap) BetweenCollections(read func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	read()
}

// Roots returns the slots of all contexts that hold references, with the thread statics of some threads.
func (h *Heap) Roots(threads []*abi.Context) (slots []mem.Addr) {
	h.mu.Lock()
	defer h.mu.Unlock()
	add := func(slot mem.Addr) { slots = append(slots, slot) }
	h.permanent.visit(add, threads)
	for _, a := range h.rooted {
		a.roots.visit(add, threads)
	}
	return slots
}
