package jit

import (
	"errors"
	"maps"
	"slices"

	"github.com/vitro/vitro/internal/compiler/importer"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/mem"
	"github.com/vitro/vitro/internal/types"
	"github.com/vitro/vitro/internal/vm"
)

// A codeChunks is where a collectible context's code lies.
type codeChunks struct {
	all    []mem.Region
	unused *mem.Arena
}

// methodOf returns the method that a target is, or adapts.
func methodOf(target ir.Entity) *types.Method {
	if thunk, ok := target.(importer.Thunk); ok {
		return thunk.Method
	}
	return target.(*types.Method)
}

// allocCode needs the lock.
func (e *Engine) allocCode(c *types.Context, size, alignment int) mem.Addr {
	if !c.IsCollectible() {
		address, err := e.code.Alloc(size, alignment)
		if err != nil {
			panic(err)
		}
		return address
	}
	chunks := e.chunks[c]
	if chunks.unused != nil {
		if address, err := chunks.unused.Alloc(size, alignment); err == nil {
			return address
		}
	}
	region := vm.TakeChunks(e.code, size)
	e.rt.Claim(c, region)
	e.chunks[c] = codeChunks{append(chunks.all, region), mem.NewArena(region, nil)}
	return e.allocCode(c, size, alignment)
}

// Forget implements [vm.Engine].
func (e *Engine) Forget(contexts []*types.Context, isFreed func(mem.Addr) bool) (err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for target, en := range e.entries {
		if isFreed(en.data) {
			e.numbered[en.fields().id] = nil
			delete(e.entries, target)
		}
		en.copies = slices.DeleteFunc(en.copies, func(c codeCopy) bool { return isFreed(c.table) || isFreed(c.place) })
	}
	maps.DeleteFunc(e.addresses, func(_ ir.Symbol, header mem.Addr) bool { return isFreed(header) })
	maps.DeleteFunc(e.caches, func(header mem.Addr, _ *typeCache) bool { return isFreed(header) })
	for _, cache := range e.caches {
		cache.purge(isFreed)
	}
	kept := slices.DeleteFunc(slices.Clone(e.linked.list()), func(l *linked) bool { return isFreed(l.start) })
	e.linked.all.Store(&kept)
	e.idle, e.generation = nil, e.generation+1
	for _, c := range contexts {
		for _, region := range e.chunks[c].all {
			err = errors.Join(err, e.space.Discard(region))
			e.rt.Budget.Give(region.Size)
		}
		delete(e.chunks, c)
	}
	return err
}

// purge empties a cache that has a stale key. No thread is reading it.
func (c *typeCache) purge(isFreed func(mem.Addr) bool) {
	for i := range c.entries {
		if key := mem.Addr(c.entries[i].key.Load()); key != 0 && isFreed(key) {
			clear(c.entries)
			c.count = 0
		}
	}
}
