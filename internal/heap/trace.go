package heap

import (
	"math/bits"
	"slices"

	"github.com/vitro/vitro/internal/abi"
	"github.com/vitro/vitro/internal/mem"
	"golang.org/x/sys/cpu"
)

// forwarded, in an object's first word, says that the rest of the word is the address of its copy.
const forwarded = 1

// A tracer finds what is alive, and copies what may move.
type tracer struct {
	heap    *Heap
	full    bool
	outside Outside // nil unless some of it may die
	// isInCrew says that other threads may be after the same objects.
	isInCrew bool
	// gray lists live objects whose references are still to be followed.
	gray []mem.Addr
	// Small objects fill any hole. Larger ones that do not fit the current hole go to free blocks, and skip none.
	small, medium holeAllocator
	suspects      []mem.Addr

	survivors, promoted, pinned int
	_                           cpu.CacheLinePad
}

// Visitor is given a collection's roots.
type Visitor struct{ t *tracer }

// Slot takes a location that holds a reference or null, and updates it.
func (v Visitor) Slot(slot mem.Addr) { v.t.visit(slot) }

// suspect notes a word that may point into an object.
func (t *tracer) suspect(value mem.Addr) {
	if h := t.heap; h.space.Contains(value) && h.states[h.indexOf(value)] != free {
		t.suspects = append(t.suspects, value)
	} else if t.outside != nil {
		t.outside.Reach(value)
	}
}

// identify replaces the suspects with the objects that they point into.
func (t *tracer) identify() {
	h := t.heap
	slices.Sort(t.suspects)
	objects := t.suspects[:0]
	var walked mem.Addr // how far a nursery block has been read
	for _, value := range t.suspects {
		var object mem.Addr
		switch b := h.indexOf(value); h.states[b] {
		case largeRest:
			object = h.startOf(b-h.blocks[b].span) + abi.HeaderSize
		case oldLarge, youngLarge:
			object = h.startOf(b) + abi.HeaderSize
		case old:
			if t.full {
				object = h.markedAtOrBefore(value)
			}
		default:
			walked = max(walked, h.startOf(b)+abi.HeaderSize)
			object = walkTo(walked, value)
			walked = max(walked, object)
		}
		if object != 0 && holds(object, value) {
			objects = append(objects, object)
		}
	}
	t.suspects = slices.Compact(objects)
}

// walkTo reads a nursery block from an object on, and returns the last object that starts at or before an address.
func walkTo(object, address mem.Addr) (last mem.Addr) {
	for object <= address && object.Word() != 0 {
		last, object = object, object.Add(SizeOf(object))
	}
	return last
}

// pin keeps an object alive where it is.
//
//go:norace
func (t *tracer) pin(object mem.Addr) {
	h := t.heap
	switch b := h.indexOf(object); h.states[b] {
	case moving, held:
		h.states[b] = held
		if !h.isMarked(object) {
			t.pinned++
			t.keep(object)
		}
	default:
		t.trace(object)
	}
}

// keep marks an object in place.
//
//go:norace
func (t *tracer) keep(object mem.Addr) {
	h, size := t.heap, SizeOf(object)
	if !t.isInCrew {
		h.mark(object)
	} else if !h.markFirst(object) {
		return
	}
	if size <= maxSmallSize {
		h.useLines(object-abi.HeaderSize, size)
	}
	t.survive(object, size)
}

//go:norace
func (t *tracer) survive(object mem.Addr, size int) {
	t.survivors += size
	if header := headerOf(object); *header&abi.HeaderGenerationMask < MaxGeneration<<abi.HeaderGenerationShift {
		*header += 1 << abi.HeaderGenerationShift
		t.promoted += size
	}
	flags := flagsOf(object.Word())
	if flags&abi.ContainsReferences != 0 {
		t.gray = append(t.gray, object)
	}
	if flags&abi.IsCollectible != 0 && t.outside != nil {
		t.outside.Reach(object.Word())
	}
}

//go:norace
func (t *tracer) visit(slot mem.Addr) {
	object := slot.Word()
	if now := t.trace(object); now != object {
		slot.SetWord(now)
	}
}

// trace keeps an object alive, and returns where it is from now on. It may be null, or lie outside the heap.
//
//go:norace
func (t *tracer) trace(object mem.Addr) mem.Addr {
	h := t.heap
	b := uint((object - h.space.Base) >> blockShift)
	if b >= uint(len(h.states)) {
		if t.outside != nil {
			t.outside.Reach(object)
		}
		return object
	}
	switch state := h.states[b]; {
	case state == moving || state == held && !h.isMarked(object):
		return t.copy(object)
	case (t.full || state == youngLarge) && !h.isMarked(object):
		t.keep(object)
	}
	return object
}

//go:norace
func (t *tracer) copy(object mem.Addr) mem.Addr {
	methodTable := object.Word()
	if methodTable&forwarded != 0 {
		return methodTable - forwarded
	}
	if *headerOf(object)&abi.HeaderImmovable != 0 {
		t.pin(object)
		return object
	}
	size := SizeFor(methodTable, lengthOf(object))
	a := &t.small
	if a.next.Add(size) > a.limit {
		a = t.makeRoom(size)
	}
	to := a.next
	a.next = to.Add(size)
	if size <= 16*word {
		for at := -abi.HeaderSize; at < size-abi.HeaderSize; at += word {
			to.Add(at).SetWord(object.Add(at).Word())
		}
	} else {
		mem.Copy(to-abi.HeaderSize, object-abi.HeaderSize, size)
	}
	if !t.isInCrew {
		object.SetWord(to + forwarded)
	} else if !object.Atomic().CompareAndSwap(uintptr(methodTable), uintptr(to+forwarded)) {
		a.next = to
		return object.Word() - forwarded
	}
	if t.heap.mark(to); t.heap.mirror != nil {
		t.heap.mirror.Copy(to-abi.HeaderSize, object-abi.HeaderSize, size)
	}
	t.survive(to, size)
	return to
}

func (t *tracer) makeRoom(size int) *holeAllocator {
	t.heap.crew.mu.Lock()
	defer t.heap.crew.mu.Unlock()
	if size < lineSize {
		t.small.advance(t.heap)
		return &t.small
	}
	if t.medium.next.Add(size) > t.medium.limit {
		t.medium.takeFreeBlock(t.heap)
	}
	return &t.medium
}

// follow follows the references of at most so many gray objects, and reports whether none is left.
//
//go:norace
func (t *tracer) follow(count int) bool {
	visit := t.visit
	for ; count > 0 && len(t.gray) > 0; count-- {
		object := t.gray[len(t.gray)-1]
		t.gray = t.gray[:len(t.gray)-1]
		slots := mem.Load[uint64](object.Word() + abi.MTRefBits)
		if slots == 0 {
			eachSlot(object, 0, ^mem.Addr(0), visit)
		}
		for ; slots != 0; slots &= slots - 1 {
			slot := object.Add(bits.TrailingZeros64(slots) * word)
			if target := slot.Word(); target != 0 {
				slot.SetWord(t.trace(target))
			}
		}
	}
	return len(t.gray) == 0
}

// survivor returns where an object is now, or 0 if nothing has reached it yet.
func (t *tracer) survivor(object mem.Addr) mem.Addr {
	h := t.heap
	if !h.space.Contains(object) {
		if t.outside != nil && !t.outside.IsReached(object) {
			return 0
		}
		return object
	}
	switch state := h.states[h.indexOf(object)]; {
	case state >= moving && object.Word()&forwarded != 0:
		return object.Word() - forwarded
	case state < youngLarge && !t.full || h.isMarked(object):
		return object
	}
	return 0
}

// scanCards follows the references that were written into old objects since the last collection.
//
//go:norace
func (t *tracer) scanCards() {
	h, visit := t.heap, t.visit
	for b := range h.top {
		start := h.startOf(b)
		cards := mem.Slice[uint64](mem.AddrOf(h.cards).Add(int(start>>abi.CardShift)&(len(h.cards)-1)), blockSize/cardSize/8)
		for i, eight := range cards {
			if eight == 0 {
				continue
			}
			cards[i] = 0
			for ; eight != 0 && !t.full; eight &= eight - 1 {
				t.scanCard(b, start.Add((i*8+bits.TrailingZeros64(eight)/8)*cardSize), visit)
			}
		}
	}
}

func (t *tracer) scanCard(b blockIndex, from mem.Addr, visit func(slot mem.Addr)) {
	h, to := t.heap, from+cardSize
	if h.states[b] == largeRest {
		b -= h.blocks[b].span
	}
	switch h.states[b] {
	case oldLarge:
		eachSlot(h.startOf(b)+abi.HeaderSize, from, to, visit)
	case old:
		if from > h.startOf(b) {
			if object := h.markedAtOrBefore(from - word); object != 0 {
				eachSlot(object, from, to, visit)
			}
		}
		h.eachMarked(from, to, func(object mem.Addr) { eachSlot(object, from, to, visit) })
	}
}
