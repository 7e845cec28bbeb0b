package loaderheap

import (
	"slices"
	"sync/atomic"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/typesys/types"
)

// An allocator is the memory of one collectible context, and what keeps that alive. Heap.mu guards it.
type allocator struct {
	// context is nil in an allocator of literals.
	context    *types.Context
	data, code chunkList
	roots      rootSet
	handles    []gc.Handle
	// charged is what it takes from the budget beyond its chunks, and pressure all the memory that it stands for.
	charged, pressure mem.Size
	// dependencies lists the allocators whose types or literals this one's are built from.
	dependencies []*allocator
	keepAlive    mem.LazyAddr
	// literals holds the strings that this allocator was the first to use. They live apart, since others may come to share them.
	literals *allocator
	texts    []types.Literal

	// users counts what needs it without pointing into it.
	users               int
	isUnloading, isDead bool
	isReached           atomic.Bool
}

// allocatorOf needs the lock. It returns nil for a context that is not collectible.
func (h *Heap) allocatorOf(c *types.Context) *allocator {
	if c.IsCollectible() && h.byContext[c] == nil {
		h.byContext[c] = h.newAllocator(c)
	}
	return h.byContext[c]
}

func (h *Heap) newAllocator(c *types.Context) *allocator {
	a := &allocator{context: c}
	a.isReached.Store(true)
	h.allocators = append(h.allocators, a)
	return a
}

// addPressure counts an allocator's memory towards the next marking, since only that can free it.
func (h *Heap) addPressure(a *allocator, size mem.Size) {
	if size > 0 {
		a.pressure += size
		h.objects.AddPressure(size)
	}
}

// DependOnTypes keeps alive, while a context lives, the other collectible contexts that some types are built from.
func (h *Heap) DependOnTypes(c *types.Context, parts ...*types.Type) {
	if !c.IsCollectible() {
		return
	}
	for _, part := range parts {
		if !part.Context().IsCollectible() {
			continue
		}
		h.DependOn(c, part.Context())
		h.DependOn(c, part.Assembly().Context())
		h.DependOnTypes(c, part.Args()...)
		if part.Elem() != nil {
			h.DependOnTypes(c, part.Elem())
		}
	}
}

// DependOn keeps one context alive while another is.
func (h *Heap) DependOn(c, needed *types.Context) {
	if c == needed || !c.IsCollectible() || !needed.IsCollectible() {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.allocatorOf(c).dependOn(h.allocatorOf(needed))
}

func (a *allocator) dependOn(other *allocator) {
	if !slices.Contains(a.dependencies, other) {
		a.dependencies = append(a.dependencies, other)
	}
}

// KeepAlive returns the place for the object by which managed code keeps a collectible context alive.
func (h *Heap) KeepAlive(c *types.Context) *mem.LazyAddr {
	h.mu.Lock()
	defer h.mu.Unlock()
	return &h.allocatorOf(c).keepAlive
}

// FreeWith makes a handle end with a context.
func (h *Heap) FreeWith(c *types.Context, handle gc.Handle) gc.Handle {
	h.mu.Lock()
	defer h.mu.Unlock()
	if a := h.allocatorOf(c); a != nil {
		a.handles = append(a.handles, handle)
	}
	return handle
}

// ChargeWith takes bytes from the budget until a context ends, even if that overdraws it.
func (h *Heap) ChargeWith(c *types.Context, size mem.Size) {
	h.budget.Overdraw(size)
	if !c.IsCollectible() {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	a := h.allocatorOf(c)
	a.charged += size
	h.addPressure(a, size)
}

// Retain changes the count of those that keep a context from being unloaded, such as a compiler that works on it.
func (h *Heap) Retain(c *types.Context, change int) {
	if c.IsCollectible() {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.allocatorOf(c).users += change
	}
}

// Unload lets a collectible context go, once nothing uses it.
func (h *Heap) Unload(c *types.Context) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.allocatorOf(c).isUnloading = true
}
