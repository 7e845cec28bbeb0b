package link

import (
	"slices"
	"sort"
	"sync"
	"sync/atomic"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A CodeMap finds linked code by its address. It cuts the space into buckets, and lists in order the code that touches each.
// A list is never changed, only extended or replaced, so readers take no lock.
type CodeMap struct {
	space   mem.Region
	buckets types.SideTable[bucket, atomic.Pointer[[]*Code]]
	end     atomic.Uint32 // no bucket from here on has code
	writing sync.Mutex
}

type bucket uint32

const bucketSize = 16 << 10

func (m *CodeMap) bucketOf(at mem.Addr) bucket { return bucket((at - m.space.Base) / bucketSize) }

func (m *CodeMap) list(b bucket) []*Code {
	if cell := m.buckets.Get(b); cell != nil && cell.Load() != nil {
		return *cell.Load()
	}
	return nil
}

func (c *Code) end() mem.Addr { return c.Start.Add(mem.Offset(c.CodeSize)) }

func (m *CodeMap) add(c *Code) {
	m.writing.Lock()
	defer m.writing.Unlock()
	last := m.bucketOf(c.end())
	for b := m.bucketOf(c.Start); b <= last; b++ {
		list := m.list(b)
		index := sort.Search(len(list), func(i int) bool { return list[i].Start > c.Start })
		if index < len(list) {
			list = slices.Clip(list) // Insert then makes a copy.
		}
		list = slices.Insert(list, index, c)
		m.buckets.At(b).Store(&list)
	}
	m.end.Store(max(m.end.Load(), uint32(last)+1))
}

func (m *CodeMap) remove(isGone func(*Code) bool) {
	m.writing.Lock()
	defer m.writing.Unlock()
	for b := range bucket(m.end.Load()) {
		if list := m.list(b); slices.ContainsFunc(list, isGone) {
			list = slices.DeleteFunc(slices.Clone(list), isGone)
			m.buckets.At(b).Store(&list)
		}
	}
}

// Find returns the code that a return address lies in, or nil.
func (m *CodeMap) Find(pc mem.Addr) *Code {
	if !m.space.Contains(pc) {
		return nil
	}
	list := m.list(m.bucketOf(pc))
	next := sort.Search(len(list), func(i int) bool { return list[i].Start >= pc })
	if next == 0 || pc > list[next-1].end() {
		return nil
	}
	return list[next-1]
}

// All yields all code.
func (m *CodeMap) All(yield func(*Code) bool) {
	for b := range bucket(m.end.Load()) {
		for _, c := range m.list(b) {
			if m.bucketOf(c.Start) == b && !yield(c) {
				return
			}
		}
	}
}
