package gc

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
)

const (
	// markBatch is how many objects a marker takes at once. It takes each step for all of them, so that their cache misses overlap.
	markBatch = 64
	// markSlice is about how many objects and slots it handles before it lets others have their turn.
	markSlice = 4 << 10
)

// A marker finds the old objects that are alive, while the program runs. It moves nothing, and believes a word that it reads
// only if the white bitmap has it. So a young object, or a reference that a collection is just replacing, means nothing to it.
type marker struct {
	heap  *Heap
	space *space
	// outside is nil unless some memory outside the heap may die.
	outside Outside
	// isMarking is false once it only notes the references into candidates, and hasCandidates if there are none.
	isMarking, hasCandidates bool

	gray   grayStack
	marked Census
	// references holds those that it has found into candidates, and not yet handed over.
	references []reference
	slots      []mem.Addr // scratch
	// touched keeps the compiler from dropping the loads that are only made early.
	touched mem.Addr
}

// shade makes an object gray if it is white. Any other address is ignored, or told to the outside.
//
//go:norace
func (m *marker) shade(object mem.Addr) {
	switch {
	case !m.isMarking:
	case m.space.Contains(object):
		if m.space.white.has(object) && m.space.white.unsetFirst(object) {
			m.gray.push(object &^ (word - 1))
		}
	case m.outside != nil:
		m.outside.Reach(object)
	}
}

// visit takes a slot that holds a reference or null.
//
//go:norace
func (m *marker) visit(slot mem.Addr) {
	object := slot.LoadAddr()
	m.shade(object)
	// Roots are read anew for each step of compaction, and so are the objects of the block itself.
	if m.hasCandidates && m.space.Contains(slot) && (slot^object)>>blockShift != 0 {
		m.noteReference(slot&^(cardSize-1), object)
	}
}

// noteReference takes a card or a handle, and an object that it refers to.
//
//go:norace
func (m *marker) noteReference(from, object mem.Addr) {
	if m.space.stateAt(object) == candidate {
		m.references = append(m.references, reference{block: m.space.indexOf(object), from: from})
	}
}

// visitAll first drops, without a branch that would wait for the bitmap, the slots that need no visit.
//
//go:norace
func (m *marker) visitAll(slots []mem.Addr) {
	if !m.hasCandidates && m.outside == nil {
		heap, white := m.space.Region, m.space.white
		kept := 0
		for _, slot := range slots {
			if object := slot.LoadAddr(); heap.Contains(object) {
				slots[kept] = slot
				kept += int(*white.word(object) >> (object / word % 64) & 1)
			}
		}
		slots = slots[:kept]
	} else if m.isMarking {
		for _, slot := range slots {
			if object := slot.LoadAddr(); m.space.Contains(object) {
				m.touched += mem.Addr(*m.space.white.word(object))
			}
		}
	}
	for _, slot := range slots {
		m.visit(slot)
	}
}

// mark blackens gray objects until it has done about so much, and reports whether none is left.
//
//go:norace
func (m *marker) mark(work int) bool {
	var entries [markBatch]mem.Addr
	for work > 0 && len(m.gray.entries) > 0 {
		batch := entries[:copy(entries[:], m.gray.popSome(markBatch))]
		for _, entry := range batch {
			m.touched += (entry &^ unfinished).LoadAddr()
		}
		slots := m.slots[:0]
		for _, entry := range batch {
			if len(slots) >= markSlice {
				m.gray.push(entry)
			} else {
				slots = m.blacken(entry, slots)
			}
		}
		m.slots = slots
		m.visitAll(slots)
		work -= len(batch) + len(slots)
	}
	return len(m.gray.entries) == 0
}

// blacken counts a gray entry's object, and appends its slots that are not null.
//
//go:norace
func (m *marker) blacken(entry mem.Addr, slots []mem.Addr) []mem.Addr {
	if entry&unfinished != 0 {
		return m.gray.appendPart(m.space, slots, entry)
	}
	shape := layoutOf(entry.LoadAddr())
	size := shape.sizeFor(lengthOf(entry))
	const oldest = MaxGeneration * oneGeneration
	if *headerOf(entry)&unusualHeader == oldest && size <= maxSmallSize && !shape.has(abi.IsCollectible) {
		m.marked[MaxGeneration] += size
		m.space.useLines(entry-abi.HeaderSize, size)
	} else {
		m.countAny(entry, size)
	}
	if !shape.has(abi.ContainsReferences) {
		return slots
	}
	refs := refBitsOf(entry)
	if refs == 0 {
		return m.gray.appendPart(m.space, slots, entry)
	}
	for ; refs != 0; refs &= refs - 1 {
		if slot := slotOfLowestBit(entry, refs); slot.LoadAddr() != 0 {
			slots = append(slots, slot)
		}
	}
	return slots
}

//go:norace
func (m *marker) countAny(object mem.Addr, size mem.Size) {
	header := *headerOf(object)
	if canAge(header) {
		header = abi.Header(Header(object).Add(oneGeneration))
	}
	m.marked[spaceOf(header, size)] += size
	if size <= maxSmallSize {
		m.space.useLines(object-abi.HeaderSize, size)
	}
	if header&abi.HeaderImmovable != 0 {
		m.notePin(object)
	}
	if methodTable := object.LoadAddr(); m.outside != nil && flagsOf(methodTable)&abi.IsCollectible != 0 {
		m.outside.Reach(methodTable)
	}
}

// notePin takes an object that may not move for longer than a stack would hold it.
//
//go:norace
func (m *marker) notePin(object mem.Addr) {
	if m.space.Contains(object) {
		m.space.blocks[m.space.indexOf(object)].sawPin = true
	}
}

// drain marks until nothing is gray, or fails at the deadline. It always does a slice, so that a pause makes headway.
func (m *marker) drain(limit deadline) bool {
	for !m.mark(markSlice) {
		if limit.hasPassed() {
			return false
		}
	}
	return true
}

// survivor returns an object unless nothing has reached it yet.
//
//go:norace
func (m *marker) survivor(object mem.Addr) mem.Addr {
	if m.space.Contains(object) {
		if m.space.white.has(object) {
			return 0
		}
	} else if m.outside != nil && !m.outside.IsReached(object) {
		return 0
	}
	return object
}

func (m *marker) found() mem.Size { return m.marked.Total() }
