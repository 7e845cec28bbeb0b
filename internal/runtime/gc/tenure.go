package gc

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
)

// While much of each nursery survives, copying it costs more than it frees, and takes long pauses. The nursery then becomes old
// where it is, dead objects and all, and the cycles do the work beside the program. Now and then one is traced to see if that still holds.

const (
	// A program goes so far without a traced collection the first time, and twice as far each time that one confirms the choice.
	minTenureSpan = 4 << 20
	maxTenureSpan = 32 << 20
	// tenuredNursery is the size of one that is not traced, which costs the same for each byte whatever survives.
	tenuredNursery = 2 << 20
)

// A tenuring is the state of that choice.
type tenuring struct {
	// left is how much more is made old untraced, and span how much was at the last choice.
	left, span mem.Size
}

// choose follows a traced collection of a nursery that was full.
func (n *tenuring) choose(isWorthwhile bool) {
	if !isWorthwhile {
		*n = tenuring{}
		return
	}
	n.span = min(max(2*n.span, minTenureSpan), maxTenureSpan)
	n.left = n.span
}

func (n *tenuring) isOn() bool { return n.left > 0 }

// mayTenure reports whether the heap can afford it. Only copying fills the holes of old blocks, and near a limit no garbage may be kept.
func (h *Heap) mayTenure() bool {
	return h.mode == Interactive && h.config.Nursery == 0 && h.config.Conserve == 0 &&
		h.recyclable.freeSize < max(h.live/8, minGrowth) && h.room() > 4*maxTenureSpan
}

// tenure makes all young objects old, and returns their size. No block of the nursery may be a reused one.
func (h *Heap) tenure() mem.Size {
	s := &h.space
	m := h.pool.borrow(h)
	var promoted Census
	for _, b := range h.young {
		s.states[b] = old
		clear(s.cardsOf(b))
		used := s.adoptObjects(b, &promoted, m)
		if used.Size == 0 {
			h.release(b)
			continue
		}
		s.useLines(used.Base, used.Size)
		s.whiten(used)
	}
	h.young = h.young[:0]
	for _, young := range h.large.young {
		if !young.isBornOld {
			s.adopt(young.object, &promoted, m)
		}
	}
	if m != nil {
		h.pool.giveBack(m)
	}
	h.sweepYoungLarge()
	h.countPromoted(&promoted)
	h.tenuring.left -= max(h.youngSize, blockSize)
	return promoted.Total()
}

// adoptObjects makes those of a nursery block old, and returns the part that they take. The marker may be nil.
//
//go:norace
func (s *space) adoptObjects(b blockIndex, promoted *Census, m *marker) mem.Region {
	start := s.startOf(b)
	starts := s.starts
	object := start + abi.HeaderSize
	usual := mem.Size(0)
	for ; object < start+blockSize && object.LoadAddr() != 0; object = object.After(SizeOf(object)) {
		if header := headerOf(object); *header&unusualHeader == 0 {
			*header += oneGeneration
			starts.set(object)
			usual += SizeOf(object)
		} else {
			s.adopt(object, promoted, nil)
		}
	}
	promoted[1] += usual
	if m != nil {
		m.visitObjects(start+abi.HeaderSize, object)
	}
	return mem.Region{Base: start, Size: mem.Size(object - abi.HeaderSize - start)}
}

// adopt makes any young object old.
func (s *space) adopt(object mem.Addr, promoted *Census, m *marker) {
	size := SizeOf(object)
	s.starts.set(object)
	promoted[spaceOf(age(object), size)] += size
	if m != nil {
		m.visitObjects(object, object.After(size))
	}
}

// visitObjects takes some adjacent ones, which are black. Most of their references are to each other, and need no visit.
//
//go:norace
func (m *marker) visitObjects(from, to mem.Addr) {
	slots := m.slots[:0]
	for object := from; object < to; object = object.After(SizeOf(object)) {
		flags := flagsOf(object.LoadAddr())
		if flags&abi.IsCollectible != 0 {
			m.shade(object.LoadAddr())
		}
		if flags&abi.ContainsReferences == 0 {
			continue
		}
		refs := refBitsOf(object)
		if refs == 0 {
			slots = appendSlots(slots, object, object, to)
		}
		for ; refs != 0; refs &= refs - 1 {
			slot := slotOfLowestBit(object, refs)
			if target := slot.LoadAddr(); target != 0 && target-from >= to-from {
				slots = append(slots, slot)
			}
		}
	}
	m.slots = slots
	m.visitAll(slots)
}
