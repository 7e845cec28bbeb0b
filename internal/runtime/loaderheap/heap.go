// Package loaderheap holds what a runtime keeps outside the collected heap: MethodTables, statics, string literals and code.
// All of it lies within reach of a 32-bit displacement from the code.
//
// Memory for an ordinary load context is never freed. A collectible context has an allocator with chunks of its own. It may be
// an AssemblyLoadContext, or only the lifetime of one dynamic method or assembly. Once it is unloading, marking takes
// its statics as roots only if something points into those chunks: an object of one of its types, a reference to one of its
// RuntimeTypes or to its keep-alive object, or a word on a stack. If nothing does, the chunks are freed.
package loaderheap

import (
	"sync"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/typesys/types"
)

// Alignment is that of all data.
const Alignment = 2 * mem.WordSize

// A Heap is the loader heap of one runtime. It is safe for concurrent use. It panics with [mem.ErrArenaFull] when it is full.
type Heap struct {
	Literals Literals

	objects *gc.Heap
	budget  *mem.Budget

	// mu guards the rest, and is held throughout a collection.
	mu         sync.Mutex
	data, code chunkPool
	permanent  rootSet
	// threadSize is where the thread statics end, as a distance from a thread's context.
	threadSize mem.Size
	allocators []*allocator
	// rooted lists the allocators that have roots. A dynamic method's has none, and so costs a minor collection nothing.
	rooted    []*allocator
	byContext map[*types.Context]*allocator
	// search is nil unless the collector is finding out which allocators are in use.
	search *search
}

// New returns a heap over a region of zeros. The memory of collectible contexts counts as pressure on the heap of objects.
func New(data mem.Region, budget *mem.Budget, objects *gc.Heap) *Heap {
	h := &Heap{objects: objects, budget: budget, byContext: map[*types.Context]*allocator{}}
	h.data = chunkPool{arena: mem.NewArena(data, budget), budget: budget, wipe: mem.Region.Wipe}
	h.data.arena.Prepare = mem.Region.Populate
	h.Literals = Literals{heap: h, cells: map[types.Literal]mem.Addr{}, transient: map[types.Literal]*allocator{}}
	return h
}

// SetCodeSpace says where code goes. The function makes a region read as zeros, and gives its whole pages back.
func (h *Heap) SetCodeSpace(arena *mem.Arena, wipe func(mem.Region) error) {
	h.code = chunkPool{arena: arena, budget: h.budget, wipe: wipe}
}

// Alloc returns zeroed memory that lives as long as the runtime.
func (h *Heap) Alloc(size mem.Size) mem.Addr { return h.data.allocForever(size, Alignment) }

// AllocIn returns zeroed memory that lives as long as a context.
func (h *Heap) AllocIn(c *types.Context, size mem.Size) mem.Addr {
	if !c.IsCollectible() {
		return h.Alloc(size)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.allocData(h.allocatorOf(c), size)
}

func (h *Heap) allocData(a *allocator, size mem.Size) mem.Addr {
	start, taken := h.data.alloc(a, &a.data, size, Alignment)
	h.addPressure(a, taken)
	return start
}

// AllocCode returns room for code that lives as long as a context.
func (h *Heap) AllocCode(c *types.Context, size, alignment mem.Size) mem.Addr {
	if !c.IsCollectible() {
		return h.code.allocForever(size, alignment)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	a := h.allocatorOf(c)
	// A return address may lie just past the code, and must still be the allocator's.
	start, taken := h.code.alloc(a, &a.code, size+1, alignment)
	h.addPressure(a, taken)
	return start
}

// NewCell returns a word that holds a value, and that lives as long as a context. The collector does not read it.
func (h *Heap) NewCell(c *types.Context, value mem.Addr) mem.Addr {
	cell := h.AllocIn(c, mem.WordSize)
	cell.StoreAddr(value)
	return cell
}

// Used returns the part of the data that has been handed out.
func (h *Heap) Used() mem.Region { return h.data.arena.Used() }

// IsTransient reports whether an address belongs to a collectible context, or once did.
func (h *Heap) IsTransient(at mem.Addr) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.ownerOf(at) != nil
}

func (h *Heap) ownerOf(at mem.Addr) *allocator {
	if a := h.data.ownerOf(at); a != nil {
		return a
	}
	return h.code.ownerOf(at)
}
