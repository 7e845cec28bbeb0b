package gc

import (
	"sync/atomic"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
)

const (
	// markBatch is how many objects a marker takes at once. It takes each step for all of them, so that their cache misses overlap.
	markBatch = 64
	// markSlice is about how many objects and slots it handles before it lets others have their turn.
	markSlice = 4 << 10
	// fewGray objects are not worth a batch.
	fewGray = 3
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
		if len(m.gray.entries) <= fewGray {
			work = m.markChain(work)
			continue
		}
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

// markChain is mark for as long as little is gray, as in a linked list, where no misses can overlap. It returns the work that is left.
//
// An atomic change of the bitmap would then be most of the cost. So it makes one for all the neighbours that it meets in a row.
//
//go:norace
func (m *marker) markChain(work int) int {
	heap, white := m.space.Region, m.space.white
	var taken claims
	for work > 0 && len(m.gray.entries) > 0 && len(m.gray.entries) <= fewGray {
		m.slots = m.blacken(m.gray.pop(), m.slots[:0])
		work -= 1 + len(m.slots)
		for _, slot := range m.slots {
			object := slot.LoadAddr()
			if !heap.Contains(object) {
				m.shade(object)
				continue
			}
			if m.hasCandidates && (slot^object)>>blockShift != 0 {
				m.noteReference(slot&^(cardSize-1), object)
			}
			if !white.has(object) {
				continue
			}
			if span := object &^ (bitmapWordSpan - 1); span != taken.span {
				m.publish(taken)
				taken = claims{span: span}
			}
			if taken.bits&bitOf(object) == 0 {
				taken.bits |= bitOf(object)
				m.gray.push(object &^ (word - 1))
			}
		}
	}
	m.publish(taken)
	return work
}

// claims are objects under one word of the bitmap that a marker has made gray, and that other markers still see as white.
type claims struct {
	span mem.Addr
	bits uint64
}

// publish clears the bits of some claims. An object that another marker took meanwhile is marked twice, but counted once.
//
//go:norace
func (m *marker) publish(c claims) {
	if c.bits == 0 {
		return
	}
	before := atomic.AndUint64(m.space.white.word(c.span), ^c.bits)
	for twice := c.bits &^ before; twice != 0; twice &= twice - 1 {
		object := slotOfLowestBit(c.span, twice)
		size := SizeOf(object)
		m.marked[spaceOf(makeOldest(object), size)] -= size
	}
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
	header := makeOldest(object)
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
