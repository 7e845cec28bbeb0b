package engine

import (
	"maps"
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// Forget implements [vm.Engine].
func (e *Engine) Forget(isFreed func(mem.Addr) bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for target, en := range e.entries {
		if isFreed(en.data) {
			id := en.fields().id
			e.numbered[id] = nil
			e.freeNumbers = append(e.freeNumbers, id)
			delete(e.entries, target)
		}
		en.copies = slices.DeleteFunc(en.copies, func(c codeCopy) bool { return isFreed(c.table) || isFreed(c.place) })
	}
	maps.DeleteFunc(e.addresses, func(_ ir.Symbol, header mem.Addr) bool { return isFreed(header) })
	maps.DeleteFunc(e.caches, func(header mem.Addr, _ *typeCache) bool { return isFreed(header) })
	for _, cache := range e.caches {
		cache.purge(isFreed)
	}
	e.linked.remove(func(l *linked) bool { return isFreed(l.start) })
	e.idle, e.generation = nil, e.generation+1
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
