package engine

import (
	"sync/atomic"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A typeCache is our side of the table that [abi.CacheTable] describes.
type typeCache struct {
	header  mem.Addr
	context *types.Context
	// symbol says what the values are. It has no kind in the cast cache of a MethodTable.
	symbol  ir.Symbol
	entries []cacheEntry // the table, with some room after the last entry that a key can start at
	count   int
}

type cacheEntry struct{ key, value atomic.Uintptr }

func (e *Engine) methodCache(s ir.Symbol) mem.Addr {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.addresses[s] == 0 {
		c := calltarget.MethodOf(s.Entity).Context()
		header := e.rt.LoaderHeap.AllocIn(c, abi.CacheSize)
		(header + abi.CacheTable).SetWord(e.rt.Handles.EmptyCache())
		e.addresses[s] = header
		e.caches[header] = &typeCache{header: header, context: c, symbol: s}
	}
	return e.addresses[s]
}

func (e *Engine) cacheAt(header mem.Addr) *typeCache {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.caches[header] == nil {
		e.caches[header] = &typeCache{header: header, context: e.castTarget(header).Context()}
	}
	return e.caches[header]
}

// castTarget returns the type that a cast cache belongs to.
func (e *Engine) castTarget(header mem.Addr) *types.Type {
	return e.rt.Handles.TypeFor(vm.TypeHandle(header - abi.MTCastCache))
}

const cacheSlack = 4

// put needs the engine's lock. Old tables are left where they are, since a reader may still be in one.
func (e *Engine) put(c *typeCache, key, value mem.Addr) {
	for !c.tryPut(key, value) {
		size := max(4, 2*(len(c.entries)-cacheSlack))
		for !e.grow(c, size) {
			size *= 2
		}
	}
}

func (c *typeCache) tryPut(key, value mem.Addr) bool {
	size := len(c.entries) - cacheSlack
	if size <= 0 {
		return false
	}
	// The last entry stays empty, and ends every search.
	for i := int(key/abi.CacheEntrySize) & (size - 1); i < len(c.entries)-1; i++ {
		switch entry := &c.entries[i]; mem.Addr(entry.key.Load()) {
		case 0:
			if c.count*4 >= size {
				return false
			}
			c.count++
			fallthrough
		case key:
			entry.value.Store(uintptr(value))
			entry.key.Store(uintptr(key))
			return true
		}
	}
	return false
}

func (e *Engine) grow(c *typeCache, size int) bool {
	table := e.rt.LoaderHeap.AllocIn(c.context, (size+cacheSlack)*abi.CacheEntrySize)
	grown := typeCache{entries: mem.Slice[cacheEntry](table, size+cacheSlack)}
	for i := range c.entries {
		if key := mem.Addr(c.entries[i].key.Load()); key != 0 && !grown.tryPut(key, mem.Addr(c.entries[i].value.Load())) {
			return false
		}
	}
	c.entries = grown.entries
	// The table goes first: the old mask is safe with the new table, but not the reverse.
	(c.header + abi.CacheTable).Publish(table)
	mem.At[atomic.Uint32](c.header + abi.CacheMask).Store(uint32((size - 1) * abi.CacheEntrySize))
	return true
}
