package link

import (
	"maps"
	"sync"
	"sync/atomic"

	"github.com/vitro/vitro/internal/typesys/types"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/calltarget"
)

// Caches is Go's side of the hash tables that [abi.CacheTable] describes. Generated code reads them with no lock.
type Caches struct {
	rt *vm.Runtime

	// mu guards the maps, and all changes to a cache.
	mu       sync.Mutex
	bySymbol map[ir.Symbol]*Cache
	byHeader map[mem.Addr]*Cache
}

// A Cache maps MethodTables to answers.
type Cache struct {
	// Symbol says what the answers are. It has no kind in the cast cache of a MethodTable.
	Symbol ir.Symbol

	owner   *Caches
	header  mem.Addr
	context *types.Context
	table   cacheTable
}

func (s *Caches) ofSymbol(symbol ir.Symbol) *Cache {
	s.mu.Lock()
	defer s.mu.Unlock()
	if known := s.bySymbol[symbol]; known != nil {
		return known
	}
	c := &Cache{Symbol: symbol, owner: s, context: calltarget.MethodOf(symbol.Entity).Context()}
	c.header = s.rt.LoaderHeap.AllocIn(c.context, abi.CacheSize)
	c.header.Add(abi.CacheTable).StoreAddr(s.rt.Handles.EmptyCache())
	s.bySymbol[symbol] = c
	s.byHeader[c.header] = c
	return c
}

// At returns the cache that has a header. One that no symbol names is the cast cache of a MethodTable.
func (s *Caches) At(header mem.Addr) *Cache {
	s.mu.Lock()
	defer s.mu.Unlock()
	if known := s.byHeader[header]; known != nil {
		return known
	}
	c := &Cache{owner: s, header: header}
	c.context = c.CastTarget().Context()
	s.byHeader[header] = c
	return c
}

func (s *Caches) forget(isFreed func(mem.Addr) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.bySymbol, func(_ ir.Symbol, c *Cache) bool { return isFreed(c.header) })
	maps.DeleteFunc(s.byHeader, func(header mem.Addr, _ *Cache) bool { return isFreed(header) })
	for _, c := range s.byHeader {
		c.table.purge(isFreed)
	}
}

// CastTarget returns the type that a cast cache belongs to.
func (c *Cache) CastTarget() *types.Type {
	return c.owner.rt.Handles.TypeFor(vm.TypeHandle(c.header.Add(-abi.MTCastCache)))
}

// Put adds or replaces an answer. A table that is outgrown is left where it is, since a reader may still be in it.
func (c *Cache) Put(key, value mem.Addr) {
	const minSize = 4
	c.owner.mu.Lock()
	defer c.owner.mu.Unlock()
	for !c.table.tryPut(key, value) {
		size := max(minSize, 2*c.table.size())
		for !c.tryGrow(size) {
			size *= 2
		}
	}
}

func (c *Cache) tryGrow(size int) bool {
	start := c.owner.rt.LoaderHeap.AllocIn(c.context, mem.Size((size+cacheSlack)*abi.CacheEntrySize))
	grown := cacheTable{entries: mem.Slice[cacheEntry](start, size+cacheSlack)}
	for i := range c.table.entries {
		key, value := c.table.entries[i].load()
		if key != 0 && !grown.tryPut(key, value) {
			return false
		}
	}
	c.table = grown
	// The table goes first: the old mask is safe with the new table, but not the reverse.
	c.header.Add(abi.CacheTable).Publish(start)
	mem.At[atomic.Uint32](c.header.Add(abi.CacheMask)).Store(uint32((size - 1) * abi.CacheEntrySize))
	return true
}

// cacheSlack is the room after the last entry that a search can start at. A search never wraps around.
const cacheSlack = 4

// A cacheTable is searched linearly from a key's hash, and is at most a quarter full.
type cacheTable struct {
	entries []cacheEntry
	count   int
}

type cacheEntry struct{ key, value atomic.Uintptr }

func (e *cacheEntry) load() (key, value mem.Addr) {
	return mem.Addr(e.key.Load()), mem.Addr(e.value.Load())
}

func (t *cacheTable) size() int { return len(t.entries) - cacheSlack }

func (t *cacheTable) tryPut(key, value mem.Addr) bool {
	size := t.size()
	if size <= 0 {
		return false
	}
	// The last entry stays empty, and ends every search.
	for i := int(key/abi.CacheEntrySize) & (size - 1); i < len(t.entries)-1; i++ {
		entry := &t.entries[i]
		switch mem.Addr(entry.key.Load()) {
		case 0:
			if t.count*4 >= size {
				return false
			}
			t.count++
			fallthrough
		case key:
			entry.value.Store(uintptr(value))
			entry.key.Store(uintptr(key))
			return true
		}
	}
	return false
}

// purge empties a table that has a stale key. No thread is reading it.
func (t *cacheTable) purge(isFreed func(mem.Addr) bool) {
	for i := range t.entries {
		if key, _ := t.entries[i].load(); key != 0 && isFreed(key) {
			clear(t.entries)
			t.count = 0
		}
	}
}
