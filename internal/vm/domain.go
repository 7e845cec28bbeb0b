package vm

import (
	"errors"
	"slices"

	"github.com/vitro/vitro/internal/heap"
	"github.com/vitro/vitro/internal/mem"
	"github.com/vitro/vitro/internal/types"
)

// A collectible load context keeps its MethodTables, statics, frozen objects and code in chunks of its own. Once it is
// unloading, a full collection takes its statics as roots only if something points into those chunks: an object of one of
// its types, a reference to its RuntimeTypes, or a word on a stack. If nothing does, the chunks' pages are given back.
// Their addresses are never used again, so what still names them is merely stale.

// ChunkSize is the unit in which a collectible context takes memory.
const ChunkSize = 16 << 10

// A domain is the run-time state of a collectible context. Runtime.statics.mu guards all of it.
type domain struct {
	context *types.Context
	data    []mem.Region
	unused  mem.Region
	rootSet
	handles []heap.Handle
	// charged is what it takes from the budget beyond its chunks.
	charged int
	// needs lists the domains whose types this one's are built from.
	needs  []*domain
	anchor once

	isUnloading, isReached, isTraced bool
}

// domainOf needs the lock. It returns nil for a context that is not collectible.
func (s *statics) domainOf(c *types.Context) *domain {
	if c.IsCollectible() && s.domains[c] == nil {
		if s.domains == nil {
			s.domains, s.owners = map[*types.Context]*domain{}, map[mem.Addr]*domain{}
		}
		s.domains[c] = &domain{context: c}
	}
	return s.domains[c]
}

func (s *statics) claim(d *domain, chunks mem.Region) {
	for at := chunks.Base; at < chunks.End(); at += ChunkSize {
		s.owners[at/ChunkSize] = d
	}
}

// Claim says that some chunks of code belong to a collectible context.
func (rt *Runtime) Claim(c *types.Context, chunks mem.Region) {
	rt.statics.mu.Lock()
	defer rt.statics.mu.Unlock()
	rt.statics.claim(rt.statics.domainOf(c), chunks)
}

// AllocIn is AllocNear for memory that lives only as long as a context.
func (rt *Runtime) AllocIn(c *types.Context, size int) mem.Addr {
	if !c.IsCollectible() {
		return rt.AllocNear(size)
	}
	rt.statics.mu.Lock()
	defer rt.statics.mu.Unlock()
	d, size := rt.statics.domainOf(c), mem.AlignUp(size, nearAlignment)
	if d.unused.Size < size {
		d.unused = TakeChunks(rt.near, size)
		d.data = append(d.data, d.unused)
		rt.statics.claim(d, d.unused)
	}
	start := d.unused.Base
	d.unused = d.unused.Sub(size, d.unused.Size-size)
	return start
}

// TakeChunks returns as many whole chunks of an arena as hold so many bytes.
func TakeChunks(from *mem.Arena, size int) mem.Region {
	size = mem.AlignUp(size, ChunkSize)
	start, err := from.Alloc(size, ChunkSize)
	if err != nil {
		panic(err)
	}
	return mem.Region{Base: start, Size: size}
}

// NoteParts keeps alive, while a context lives, the other collectible contexts that some of its types are built from.
func (rt *Runtime) NoteParts(c *types.Context, parts ...*types.Type) {
	if !c.IsCollectible() {
		return
	}
	for _, part := range parts {
		rt.NoteNeed(c, part.Context())
		rt.NoteNeed(c, part.Assembly().Context())
		if rt.NoteParts(c, part.Args()...); part.Elem() != nil {
			rt.NoteParts(c, part.Elem())
		}
	}
}

// NoteNeed keeps one context alive while another is.
func (rt *Runtime) NoteNeed(c, needed *types.Context) {
	rt.statics.mu.Lock()
	defer rt.statics.mu.Unlock()
	if d, other := rt.statics.domainOf(c), rt.statics.domainOf(needed); d != nil && other != nil && !slices.Contains(d.needs, other) {
		d.needs = append(d.needs, other)
	}
}

// Anchor returns an object that keeps a context alive, or null if it needs none.
func (rt *Runtime) Anchor(c *types.Context) Object {
	rt.statics.mu.Lock()
	d := rt.statics.domainOf(c)
	rt.statics.mu.Unlock()
	if d == nil {
		return 0
	}
	return Object(d.anchor.get(func() mem.Addr { return rt.frozen(c, rt.CoreType("System.Reflection.LoaderAllocator"), 0).Addr() }))
}

// FreeWith makes a handle end with a context.
func (rt *Runtime) FreeWith(c *types.Context, h heap.Handle) heap.Handle {
	rt.statics.mu.Lock()
	defer rt.statics.mu.Unlock()
	if d := rt.statics.domainOf(c); d != nil {
		d.handles = append(d.handles, h)
	}
	return h
}

// ChargeWith overdraws the budget until a context ends.
func (rt *Runtime) ChargeWith(c *types.Context, size int) {
	if rt.Budget.Overdraw(size); c.IsCollectible() {
		rt.statics.mu.Lock()
		defer rt.statics.mu.Unlock()
		rt.statics.domainOf(c).charged += size
	}
}

// Hold returns a slot that keeps an object alive while a context is.
func (rt *Runtime) Hold(c *types.Context, o Object) mem.Addr {
	slot := rt.cellOf(c, o.Addr())
	rt.statics.addRoots(c, slot, []int{0})
	return slot
}

// Unload lets a collectible context go, once nothing uses it.
func (rt *Runtime) Unload(c *types.Context) {
	rt.statics.mu.Lock()
	defer rt.statics.mu.Unlock()
	rt.statics.domainOf(c).isUnloading = true
}

// Conditional implements [heap.Roots]. In a collection that is not full, every domain is reached.
func (r *roots) Conditional(isFull bool) heap.Outside {
	isNeeded := false
	for _, d := range r.domains {
		d.isReached, d.isTraced = !isFull || !d.isUnloading, false
		isNeeded = isNeeded || !d.isReached
	}
	if !isNeeded {
		return nil
	}
	return r
}

// Reach implements [heap.Outside].
func (r *roots) Reach(address mem.Addr) {
	// As on .NET a function pointer holds nothing, which only the checker can afford to show.
	if d := r.owners[address/ChunkSize]; d != nil && (r.rt.Watcher == nil || r.rt.MethodAt(address) == nil) {
		d.isReached = true
	}
}

// IsReached implements [heap.Outside].
func (r *roots) IsReached(address mem.Addr) bool {
	d := r.owners[address/ChunkSize]
	return d == nil || d.isReached
}

// Follow implements [heap.Outside].
func (r *roots) Follow(v heap.Visitor) (foundMore bool) {
	for _, d := range r.domains {
		if d.isReached && !d.isTraced {
			d.isTraced, foundMore = true, true
			d.visit(v, r.threads)
			for _, needed := range d.needs {
				needed.isReached = true
			}
		}
	}
	return foundMore
}

// freeUnreached runs while the world is still stopped, without the lock.
func (rt *Runtime) freeUnreached() (err error) {
	dead, chunks := rt.statics.takeUnreached()
	if len(dead) == 0 {
		return nil
	}
	var contexts []*types.Context
	for _, d := range dead {
		contexts = append(contexts, d.context)
	}
	err = rt.Engine.Forget(contexts, func(address mem.Addr) bool { return chunks[address/ChunkSize] })
	for _, d := range dead {
		for _, h := range d.handles {
			rt.Heap.Handles.Free(h)
		}
		for _, region := range d.data {
			err = errors.Join(err, region.Discard())
			rt.Budget.Give(region.Size)
		}
		rt.Budget.Give(d.charged)
		rt.Host.Forget(d.context)
	}
	err = errors.Join(err, rt.Universe.Unload(contexts))
	rt.types.Prune(func(id types.TypeID) bool { return rt.TypeByID(id) == nil })
	rt.methods.Prune(func(id types.MethodID) bool { return rt.MethodByID(id) == nil })
	rt.fields.Prune(func(id types.FieldID) bool { return rt.FieldByID(id) == nil })
	return err
}

func (s *statics) takeUnreached() (dead []*domain, chunks map[mem.Addr]bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for c, d := range s.domains {
		if d.isUnloading && !d.isReached {
			dead = append(dead, d)
			delete(s.domains, c)
		}
	}
	if len(dead) == 0 {
		return nil, nil
	}
	chunks = map[mem.Addr]bool{}
	for chunk, d := range s.owners {
		if s.domains[d.context] == nil {
			chunks[chunk] = true
			delete(s.owners, chunk)
		}
	}
	return dead, chunks
}
