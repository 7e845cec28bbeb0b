package libc

import (
	"sync"

	"github.com/vitro/vitro/internal/base/mem"
)

// A staticMemory holds what the library keeps for good: exports, texts and the results of functions such as gmtime.
type staticMemory struct {
	mu     sync.Mutex
	blocks map[staticKey]mem.Addr
}

// A staticKey has one of its fields set, but for a slot, which belongs to a thread.
type staticKey struct {
	export, text, slot string
	thread             int32
}

// get returns the block of a key, which it creates the first time.
func (s *staticMemory) get(key staticKey, create func() mem.Addr) mem.Addr {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.blocks == nil {
		s.blocks = map[staticKey]mem.Addr{}
	}
	if s.blocks[key] == 0 {
		s.blocks[key] = create()
	}
	return s.blocks[key]
}

// constant returns text that lasts, and that the program must not free.
func (c call) constant(text string) int {
	return int(c.static.get(staticKey{text: text}, func() mem.Addr {
		start := c.thread.Runtime.LoaderHeap.Alloc(mem.Len(text) + 1)
		mem.Put(start, text)
		return start
	}))
}

// slot returns the thread's own memory for the result of a function, which its next call overwrites.
func (c call) slot(name string, size mem.Size) mem.Addr {
	return c.static.get(staticKey{slot: name, thread: c.thread.ID}, func() mem.Addr { return c.thread.Runtime.LoaderHeap.Alloc(size) })
}
