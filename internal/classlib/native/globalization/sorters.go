package globalization

import (
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/native/globalization/collation"
	"github.com/vitro/vitro/internal/compiler/abi"
)

// A sorter compares text as one culture does.
type sorter struct {
	locale identifier
	// collators are made when their options are first used.
	collators [abi.SortOptions]atomic.Pointer[collation.Collator]
}

// A sortBlock is what a sort handle points at, in the runtime's memory.
type sortBlock struct {
	// summaries are for generated code, as package abi describes. They lie in the collators, which last as long as the runtime.
	summaries [abi.SortOptions]mem.Addr
	// sorter is an index of all sorters.
	sorter int
}

type sortHandle = mem.Ptr[sortBlock]

// sorters are those of a runtime, one for each name. Every comparison looks its sorter up, so that takes no lock.
type sorters struct {
	mu      sync.Mutex
	handles map[string]sortHandle
	all     atomic.Pointer[[]*sorter]
}

func (c call) openSorter(name string) sortHandle {
	fresh := sortHandle(c.thread.Memory.Malloc(mem.SizeOf[sortBlock]()))
	h := c.sorters.add(name, fresh)
	if h != fresh {
		c.thread.Memory.Free(mem.Addr(fresh))
	}
	return h
}

// add returns the handle that the name already has, or else the fresh one.
func (s *sorters) add(name string, fresh sortHandle) sortHandle {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.handles == nil {
		s.handles = map[string]sortHandle{}
		s.all.Store(new([]*sorter))
	}
	if s.handles[name] == 0 {
		locale, _ := parseIdentifier(name)
		all := append(*s.all.Load(), &sorter{locale: locale})
		s.all.Store(&all)
		fresh.Set(sortBlock{sorter: len(all) - 1})
		s.handles[name] = fresh
	}
	return s.handles[name]
}

func (s *sorters) get(h sortHandle) *sorter { return (*s.all.Load())[h.At().sorter] }

func (s *sorters) collator(h sortHandle, options compareOptions) *collation.Collator {
	options &= allOptions
	owner := s.get(h)
	slot := &owner.collators[options]
	if c := slot.Load(); c != nil {
		return c
	}
	c := newCollator(owner.locale, options)
	isFirst := slot.CompareAndSwap(nil, c)
	if isFirst {
		h.At().summaries[options] = mem.Addr(unsafe.Pointer(c.Summaries()))
	}
	return slot.Load()
}
