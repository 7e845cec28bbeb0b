package gc

import (
	"golang.org/x/sys/cpu"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
)

// forwarded, in an object's first word, says that the rest of the word is the address of its copy.
const forwarded = 1

// A tracer finds what is alive while the world is stopped, and copies what may move.
type tracer struct {
	heap   *Heap
	isFull bool
	// outside is nil unless the collection is full, and some memory outside the heap may die.
	outside Outside
	// marker, while a cycle needs to know of the references to old objects, is shown each one that the tracer meets.
	marker *marker
	// showsCards says that this goes for those on cards too.
	showsCards bool
	// isParallel says that other threads may be after the same objects.
	isParallel bool
	// After copyDeadline the tracer keepsInPlace what does not fit its holes. That spares it the copy, and the first touch of
	// new memory, which can cost far more.
	copyDeadline deadline
	keepsInPlace bool
	// largestMoved is the size of the largest object that may leave a sparse block.
	largestMoved mem.Size
	gray         grayStack
	// Small objects fill any hole. Larger ones that do not fit the current hole have their own, so that they skip none of those.
	small, medium holeAllocator
	// ambiguous holds the words that may point into objects, and then those objects.
	ambiguous []mem.Addr
	// slots, hiddenSlots and cardBatch are scratch.
	// touched keeps the compiler from dropping the loads that are only made early.
	slots, hiddenSlots, cardBatch []mem.Addr
	touched                       mem.Addr

	tally
	_ cpu.CacheLinePad
}

// A tally counts what a collection has done.
type tally struct {
	survivors     Census
	pinned, cards int
}

func (c *tally) add(other *tally) {
	c.survivors.add(&other.survivors)
	c.pinned += other.pinned
}

// pin keeps an object alive where it is.
//
//go:norace
func (t *tracer) pin(object mem.Addr) {
	s := &t.heap.space
	switch b := s.indexOf(object); s.states[b] {
	case evacuating, pinned:
		s.states[b] = pinned
		if !s.starts.has(object) {
			t.pinned++
			t.keep(object)
		}
	case sparseLarge:
		if !s.starts.has(object) {
			t.keep(object)
		}
	default:
		t.trace(object)
	}
}

// keep makes an object old, or lets it stay so, where it is.
//
//go:norace
func (t *tracer) keep(object mem.Addr) {
	s := &t.heap.space
	size := SizeOf(object)
	if !t.isParallel {
		s.starts.set(object)
	} else if !s.starts.setFirst(object) {
		return
	}
	if size <= maxSmallSize {
		s.useLines(object-abi.HeaderSize, size)
	}
	t.survive(object, size)
	t.pushIfItRefers(object, object.LoadAddr())
}

// survive counts an object, and ages it.
//
//go:norace
func (t *tracer) survive(object mem.Addr, size mem.Size) {
	t.survivors[spaceOf(age(object), size)] += size
	if methodTable := object.LoadAddr(); flagsOf(methodTable)&abi.IsCollectible != 0 {
		t.reach(methodTable)
	}
}

func (t *tracer) pushIfItRefers(object, methodTable mem.Addr) {
	if flagsOf(methodTable)&abi.ContainsReferences != 0 {
		t.gray.push(object)
	}
}

// reach tells whoever wants to know of an address outside the heap that is in use.
func (t *tracer) reach(address mem.Addr) {
	if t.outside != nil {
		t.outside.Reach(address)
	}
	if t.marker != nil {
		t.marker.shade(address)
	}
}

// update keeps the object of a slot alive for this collection, and updates the slot.
//
//go:norace
func (t *tracer) update(slot mem.Addr) {
	object := slot.LoadAddr()
	if now := t.trace(object); now != object {
		slot.StoreAddr(now)
	}
}

// visit is update for a slot that also keeps its object alive for the cycle under way.
//
//go:norace
func (t *tracer) visit(slot mem.Addr) {
	object := slot.LoadAddr()
	if now := t.trace(object); now != object {
		slot.StoreAddr(now)
	} else if t.marker != nil {
		t.marker.visit(slot)
	}
}

// visitAll overwrites the list. Most slots on a card lead to old objects, which mean nothing to a minor collection.
//
//go:norace
func (t *tracer) visitAll(slots []mem.Addr, showsOld bool) {
	s := &t.heap.space
	others := 0
	for _, slot := range slots {
		if t.isFull || s.stateAt(slot.LoadAddr()) > candidate {
			t.visit(slot)
		} else {
			slots[others] = slot
			others++
		}
	}
	if showsOld {
		t.marker.visitAll(slots[:others])
	}
}

// trace keeps an object alive, and returns where it is from now on. It may be null, or lie outside the heap.
//
//go:norace
func (t *tracer) trace(object mem.Addr) mem.Addr {
	s := &t.heap.space
	switch state := s.stateAt(object); {
	case state == evacuating:
		return t.copy(object)
	case state == free:
		if t.outside != nil {
			t.outside.Reach(object)
		}
	case state <= candidate && !t.isFull, s.starts.has(object):
	case state == pinned:
		return t.copy(object)
	case state == sparseLarge:
		return t.moveLarge(object)
	default:
		t.keep(object)
	}
	return object
}

// copy returns where an object of a block that is being emptied is from now on. It does the commonest case without a call.
//
//go:norace
func (t *tracer) copy(object mem.Addr) mem.Addr {
	methodTable := object.LoadAddr()
	if methodTable&forwarded != 0 {
		return methodTable - forwarded
	}
	shape := layoutOf(methodTable)
	size := shape.sizeFor(lengthOf(object))
	to := t.small.next
	isUsual := *headerOf(object)&unusualHeader == 0 && !shape.has(abi.IsCollectible) && size <= shortSize
	if !isUsual || to.After(size) > t.small.limit || t.isParallel || t.heap.mirror != nil {
		return t.copyAny(object, methodTable, size)
	}
	t.small.next = to.After(size)
	copyShort(to, object, size)
	*headerOf(to) += oneGeneration
	object.StoreAddr(to + forwarded)
	t.heap.space.starts.set(to)
	t.survivors[1] += size
	if shape.has(abi.ContainsReferences) {
		t.gray.push(to)
	}
	return to
}

//go:norace
func (t *tracer) copyAny(object, methodTable mem.Addr, size mem.Size) mem.Addr {
	s := &t.heap.space
	if *headerOf(object)&abi.HeaderImmovable != 0 {
		t.pin(object)
		s.blocks[s.indexOf(object)].keepsPins = true
		return object
	}
	a := &t.small
	if a.next.After(size) > a.limit {
		a = t.makeRoom(size)
	}
	if a == nil {
		s.states[s.indexOf(object)] = pinned
		t.keep(object)
		return object
	}
	to := a.next
	a.next = to.After(size)
	mem.Copy(to-abi.HeaderSize, object-abi.HeaderSize, size)
	if !t.isParallel {
		object.StoreAddr(to + forwarded)
	} else if !object.Atomic().CompareAndSwap(uintptr(methodTable), uintptr(to+forwarded)) {
		a.next = to
		return object.LoadAddr() - forwarded
	}
	s.starts.set(to)
	t.heap.NoteCopy(to-abi.HeaderSize, object-abi.HeaderSize, size)
	t.survive(to, size)
	t.pushIfItRefers(to, methodTable)
	return to
}

// makeRoom returns nil if the object is to stay where it is.
func (t *tracer) makeRoom(size mem.Size) *holeAllocator {
	if size >= lineSize && t.medium.next.After(size) <= t.medium.limit {
		return &t.medium
	}
	t.keepsInPlace = t.keepsInPlace || t.copyDeadline.hasPassed()
	if t.keepsInPlace {
		return nil
	}
	t.heap.workers.mu.Lock()
	defer t.heap.workers.mu.Unlock()
	a := &t.small
	if size >= lineSize {
		a = &t.medium
	}
	a.advance(t.heap, size)
	return a
}

// follow follows the references of at most so many gray objects, and reports whether none is left.
//
//go:norace
func (t *tracer) follow(count int) bool {
	s := &t.heap.space
	mindsOld := t.isFull || t.marker != nil
	for ; count > 0 && len(t.gray.entries) > 0; count-- {
		entry := t.gray.pop()
		refs := refBitsOf(entry)
		if refs == 0 {
			t.slots = t.gray.appendPart(s, t.slots[:0], entry)
			t.visitAll(t.slots, t.marker != nil)
		}
		for ; refs != 0; refs &= refs - 1 {
			slot := slotOfLowestBit(entry, refs)
			target := slot.LoadAddr()
			if state := s.stateAt(target); state == evacuating {
				slot.StoreAddr(t.copy(target))
			} else if target != 0 && (mindsOld || state > candidate) {
				t.visit(slot)
			}
		}
	}
	return len(t.gray.entries) == 0
}

// survivor returns where an object is now, or 0 if nothing has reached it yet.
func (t *tracer) survivor(object mem.Addr) mem.Addr {
	s := &t.heap.space
	if !s.Contains(object) {
		if t.outside != nil && !t.outside.IsReached(object) {
			return 0
		}
		return object
	}
	switch state := s.stateAt(object); {
	case state >= sparseLarge && object.LoadAddr()&forwarded != 0:
		return object.LoadAddr() - forwarded
	case state <= candidate && !t.isFull || s.starts.has(object):
		return object
	}
	return 0
}

func (t *tracer) found() mem.Size { return t.survivors.Total() }
