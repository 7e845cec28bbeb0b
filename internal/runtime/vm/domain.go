package vm

import (
	"slices"
	"sync/atomic"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A collectible context keeps its MethodTables, statics, frozen objects and code in chunks of its own. It may be a load
// context, or only the lifetime of one dynamic method or assembly. Once it is unloading, a full collection takes its statics
// as roots only if something points into those chunks: an object of one of its types, a reference to its RuntimeTypes or
// its anchor, or a word on a stack. If nothing does, the chunks are freed.

// A domain is the run-time state of a collectible context. Runtime.statics.mu guards all of it.
type domain struct {
	// context is nil in a domain of literals.
	context    *types.Context
	data, code holding
	rootSet
	handles []gc.Handle
	// charged is what it takes from the budget beyond its chunks, and weight all the memory that it stands for.
	charged, weight int
	// needs lists the domains whose types or literals this one's are built from.
	needs  []*domain
	anchor once
	// literals holds the strings that this domain was the first to use. They live apart, since others may come to share them.
	literals *domain
	texts    []types.Literal

	// users counts what needs it without pointing into it.
	users               int
	isUnloading, isDead bool
	isReached           atomic.Bool
}

// domainOf needs the lock. It returns nil for a context that is not collectible.
func (s *statics) domainOf(c *types.Context) *domain {
	if c.IsCollectible() && s.byContext[c] == nil {
		s.byContext[c] = s.newDomain(c)
	}
	return s.byContext[c]
}

func (s *statics) newDomain(c *types.Context) *domain {
	d := &domain{context: c}
	d.isReached.Store(true)
	s.domains = append(s.domains, d)
	return d
}

func (s *statics) ownerOf(at mem.Addr) *domain {
	if d := s.data.ownerOf(at); d != nil {
		return d
	}
	return s.code.ownerOf(at)
}

// SetCodeSpace says where code goes. The function makes a region read as zeros, and gives its whole pages back.
func (rt *Runtime) SetCodeSpace(arena *mem.Arena, wipe func(mem.Region) error) {
	rt.statics.code = chunkPool{arena: arena, budget: rt.Budget, wipe: wipe}
}

// AllocIn is AllocNear for memory that lives only as long as a context.
func (rt *Runtime) AllocIn(c *types.Context, size int) mem.Addr {
	if !c.IsCollectible() {
		return rt.AllocNear(size)
	}
	rt.statics.mu.Lock()
	defer rt.statics.mu.Unlock()
	return rt.allocData(rt.statics.domainOf(c), size)
}

func (rt *Runtime) allocData(d *domain, size int) mem.Addr {
	start, taken := rt.statics.data.alloc(d, &d.data, size, nearAlignment)
	rt.weigh(d, taken)
	return start
}

// AllocCode returns room for code that lives as long as a context.
func (rt *Runtime) AllocCode(c *types.Context, size, alignment int) mem.Addr {
	s := &rt.statics
	if !c.IsCollectible() {
		start, err := s.code.arena.Alloc(size, alignment)
		if err != nil {
			panic(err)
		}
		return start
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	d := s.domainOf(c)
	// A return address may lie just past the code, and must still be the domain's.
	start, taken := s.code.alloc(d, &d.code, size+1, alignment)
	rt.weigh(d, taken)
	return start
}

// weigh counts a domain's memory towards the next full collection, since only that can free it.
func (rt *Runtime) weigh(d *domain, size int) {
	if size > 0 {
		d.weight += size
		rt.Heap.AddPressure(size)
	}
}

// IsTransient reports whether an address belongs to a collectible context, or once did.
func (rt *Runtime) IsTransient(at mem.Addr) bool {
	rt.statics.mu.Lock()
	defer rt.statics.mu.Unlock()
	return rt.statics.ownerOf(at) != nil
}

// NoteParts keeps alive, while a context lives, the other collectible contexts that some of its types are built from.
func (rt *Runtime) NoteParts(c *types.Context, parts ...*types.Type) {
	if !c.IsCollectible() {
		return
	}
	for _, part := range parts {
		if !part.Context().IsCollectible() {
			continue
		}
		rt.NoteNeed(c, part.Context())
		rt.NoteNeed(c, part.Assembly().Context())
		rt.NoteParts(c, part.Args()...)
		if part.Elem() != nil {
			rt.NoteParts(c, part.Elem())
		}
	}
}

// NoteNeed keeps one context alive while another is.
func (rt *Runtime) NoteNeed(c, needed *types.Context) {
	if c == needed || !c.IsCollectible() || !needed.IsCollectible() {
		return
	}
	rt.statics.mu.Lock()
	defer rt.statics.mu.Unlock()
	rt.statics.domainOf(c).need(rt.statics.domainOf(needed))
}

func (d *domain) need(other *domain) {
	if !slices.Contains(d.needs, other) {
		d.needs = append(d.needs, other)
	}
}

// Anchor returns an object that keeps a context alive, or null if it needs none.
func (rt *Runtime) Anchor(c *types.Context) Object {
	if !c.IsCollectible() {
		return 0
	}
	rt.statics.mu.Lock()
	d := rt.statics.domainOf(c)
	rt.statics.mu.Unlock()
	return Object(d.anchor.get(func() mem.Addr { return rt.frozen(c, rt.CoreType("System.Reflection.LoaderAllocator"), 0).Addr() }))
}

// FreeWith makes a handle end with a context.
func (rt *Runtime) FreeWith(c *types.Context, h gc.Handle) gc.Handle {
	rt.statics.mu.Lock()
	defer rt.statics.mu.Unlock()
	if d := rt.statics.domainOf(c); d != nil {
		d.handles = append(d.handles, h)
	}
	return h
}

// ChargeWith overdraws the budget until a context ends.
func (rt *Runtime) ChargeWith(c *types.Context, size int) {
	rt.Budget.Overdraw(size)
	if !c.IsCollectible() {
		return
	}
	rt.statics.mu.Lock()
	defer rt.statics.mu.Unlock()
	d := rt.statics.domainOf(c)
	d.charged += size
	rt.weigh(d, size)
}

// Hold returns a slot that keeps an object alive while a context is.
func (rt *Runtime) Hold(c *types.Context, o Object) mem.Addr {
	slot := rt.cellOf(c, o.Addr())
	rt.statics.addRoots(c, slot, []int{0})
	return slot
}

// Retain changes the count of those that keep a context from being unloaded, such as a compiler that works on it.
func (rt *Runtime) Retain(c *types.Context, change int) {
	if c.IsCollectible() {
		rt.statics.mu.Lock()
		defer rt.statics.mu.Unlock()
		rt.statics.domainOf(c).users += change
	}
}

// Unload lets a collectible context go, once nothing uses it.
func (rt *Runtime) Unload(c *types.Context) {
	rt.statics.mu.Lock()
	defer rt.statics.mu.Unlock()
	rt.statics.domainOf(c).isUnloading = true
}

// NewLifetime returns a context for emitted code, which ends when nothing uses it and keeps another alive until then.
// It is pinned. Since only a collection frees such contexts, one comes first if they have piled up.
func (t *Thread) NewLifetime(within *types.Context) *types.Context {
	// cost is about what Go's heap holds for the least that a lifetime is made for.
	const leastLeft, cost = 1 << 20, 2 << 10
	if t.Heap.AddPressure(0) || t.Budget.Left() < leastLeft {
		t.Collect(gc.Full, gc.MaxGeneration)
	}
	c := within.NewLifetime()
	t.NoteNeed(c, within)
	t.ChargeWith(c, cost)
	t.Pin(t.Anchor(c))
	if !t.KeepsEmittedCode {
		t.Unload(c)
	}
	return c
}
