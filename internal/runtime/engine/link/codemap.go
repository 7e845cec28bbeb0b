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
	// Universe has the methods and types that the code names.
	Universe *types.Universe

	space   mem.Region
	buckets types.SideTable[bucket, atomic.Pointer[[]placed]]
	end     atomic.Uint32 // no bucket from here on has code
	writing sync.Mutex
	recent  recentSites
}

type bucket uint32

const bucketSize = 16 << 10

// placed says where some code and its description lie, from the start of the space. A search reads no description but the one that it
// finds, since the others may have been unloaded meanwhile.
type placed struct{ start, code distance }

func (m *CodeMap) bucketOf(at mem.Addr) bucket { return bucket((at - m.space.Base) / bucketSize) }

func (m *CodeMap) codeAt(p placed) *Code { return mem.At[Code](p.code.from(m.space.Base)) }

func (m *CodeMap) list(b bucket) []placed {
	if cell := m.buckets.Get(b); cell != nil && cell.Load() != nil {
		return *cell.Load()
	}
	return nil
}

// firstFrom returns the index of the first code of a list that starts at an address or later.
func (m *CodeMap) firstFrom(list []placed, at mem.Addr) int {
	return sort.Search(len(list), func(i int) bool { return list[i].start.from(m.space.Base) >= at })
}

func (m *CodeMap) add(c *Code) {
	m.writing.Lock()
	defer m.writing.Unlock()
	last := m.bucketOf(c.At(c.size))
	for b := m.bucketOf(c.Start()); b <= last; b++ {
		list := m.list(b)
		index := m.firstFrom(list, c.Start())
		if index < len(list) {
			list = slices.Clip(list) // Insert then makes a copy.
		}
		list = slices.Insert(list, index, placed{distance(c.Start() - m.space.Base), distance(c.address() - m.space.Base)})
		m.buckets.At(b).Store(&list)
	}
	m.end.Store(max(m.end.Load(), uint32(last)+1))
}

// remove drops the code whose first address passes a test.
func (m *CodeMap) remove(isFreed func(mem.Addr) bool) {
	m.writing.Lock()
	defer m.writing.Unlock()
	defer m.recent.clear()
	isGone := func(p placed) bool { return isFreed(p.start.from(m.space.Base)) }
	for b := range bucket(m.end.Load()) {
		if list := m.list(b); slices.ContainsFunc(list, isGone) {
			kept := slices.DeleteFunc(slices.Clone(list), isGone)
			m.buckets.At(b).Store(&kept)
		}
	}
}

// Find returns the code that a return address lies in, or nil.
func (m *CodeMap) Find(pc mem.Addr) *Code {
	if !m.space.Contains(pc) {
		return nil
	}
	list := m.list(m.bucketOf(pc))
	next := m.firstFrom(list, pc)
	if next == 0 {
		return nil
	}
	c := m.codeAt(list[next-1])
	if pc > c.At(c.size) {
		return nil
	}
	return c
}

// All yields all code.
func (m *CodeMap) All(yield func(*Code) bool) {
	for b := range bucket(m.end.Load()) {
		for _, p := range m.list(b) {
			if m.bucketOf(p.start.from(m.space.Base)) == b && !yield(m.codeAt(p)) {
				return
			}
		}
	}
}
