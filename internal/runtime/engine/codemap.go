package engine

import (
	"slices"
	"sort"
	"sync/atomic"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A codeMap finds linked code by its address. Each stretch of the space lists the code that touches it, in order. A list is
// never changed, only extended or replaced, so readers take no lock. Writers hold the engine's.
type codeMap struct {
	space     mem.Region
	stretches types.SideTable[stretch, atomic.Pointer[[]*linked]]
	end       atomic.Uint32 // no stretch from here on has code
}

type stretch uint32

const stretchSize = 16 << 10

func (m *codeMap) stretchOf(at mem.Addr) stretch { return stretch((at - m.space.Base) / stretchSize) }

func (m *codeMap) list(s stretch) []*linked {
	if cell := m.stretches.Get(s); cell != nil && cell.Load() != nil {
		return *cell.Load()
	}
	return nil
}

func (m *codeMap) add(l *linked) {
	last := m.stretchOf(l.start.Add(int(l.CodeSize)))
	for s := m.stretchOf(l.start); s <= last; s++ {
		list := m.list(s)
		index := sort.Search(len(list), func(i int) bool { return list[i].start > l.start })
		if index < len(list) {
			list = slices.Clip(list)
		}
		list = slices.Insert(list, index, l)
		m.stretches.At(s).Store(&list)
	}
	m.end.Store(max(m.end.Load(), uint32(last)+1))
}

func (m *codeMap) remove(isGone func(*linked) bool) {
	for s := range stretch(m.end.Load()) {
		if list := m.list(s); slices.ContainsFunc(list, isGone) {
			list = slices.DeleteFunc(slices.Clone(list), isGone)
			m.stretches.At(s).Store(&list)
		}
	}
}

// find returns the code that a return address lies in, or nil.
func (m *codeMap) find(pc mem.Addr) *linked {
	if !m.space.Contains(pc) {
		return nil
	}
	list := m.list(m.stretchOf(pc))
	next := sort.Search(len(list), func(i int) bool { return list[i].start >= pc })
	if next == 0 || pc > list[next-1].start.Add(int(list[next-1].CodeSize)) {
		return nil
	}
	return list[next-1]
}

func (m *codeMap) all(yield func(*linked) bool) {
	for s := range stretch(m.end.Load()) {
		for _, l := range m.list(s) {
			if m.stretchOf(l.start) == s && !yield(l) {
				return
			}
		}
	}
}
