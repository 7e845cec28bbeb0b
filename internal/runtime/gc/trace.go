package gc

import (
	"math/bits"

	"golang.org/x/sys/cpu"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
)

// forwarded, in an object's first word, says that the rest of the word is the address of its copy.
const forwarded = 1

// A tracer finds what is alive, and copies what may move.
type tracer struct {
	heap    *Heap
	full    bool
	outside Outside // nil unless some of it may die
	// isParallel says that other threads may be after the same objects.
	isParallel bool
	// largestMoved is the size of the largest object that may leave a sparse block.
	largestMoved mem.Size
	grayStack
	// Small objects fill any hole. Larger ones that do not fit the current hole go to free blocks, and skip none.
	small, medium holeAllocator
	candidates    []mem.Addr

	census
	// reachable is the size of the survivors that do not just wait for a finalizer.
	reachable mem.Size
	_         cpu.CacheLinePad
}

// A census counts what a collection has found alive.
type census struct {
	survivors mem.Size
	pinned    int
	// sizes divides the survivors' bytes.
	sizes [SpaceCount]mem.Size
}

func (c *census) add(other census) {
	c.survivors += other.survivors
	c.pinned += other.pinned
	for part, size := range other.sizes {
		c.sizes[part] += size
	}
}

// Visitor is given a collection's roots.
type Visitor struct{ t *tracer }

// Slot takes a location that holds a reference or null, and updates it.
func (v Visitor) Slot(slot mem.Addr) { v.t.visit(slot) }

// pin keeps an object alive where it is.
//
//go:norace
func (t *tracer) pin(object mem.Addr) {
	h := t.heap
	switch b := h.space.indexOf(object); h.space.states[b] {
	case evacuating, pinned:
		h.space.states[b] = pinned
		if !h.space.isMarked(object) {
			t.pinned++
			t.keep(object)
		}
	case sparseLarge:
		if !h.space.isMarked(object) {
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
	h := t.heap
	size := SizeOf(object)
	if !t.isParallel {
		h.space.mark(object)
	} else if !h.space.markFirst(object) {
		return
	}
	if size <= maxSmallSize {
		h.space.useLines(object-abi.HeaderSize, size)
	}
	t.survive(object, size)
}

//go:norace
func (t *tracer) survive(object mem.Addr, size mem.Size) {
	t.survivors += size
	header := headerOf(object)
	if *header&abi.HeaderGenerationMask < MaxGeneration<<abi.HeaderGenerationShift {
		*header += 1 << abi.HeaderGenerationShift
	}
	t.sizes[spaceOf(*header, size)] += size
	flags := flagsOf(object.LoadAddr())
	if flags&abi.ContainsReferences != 0 {
		t.push(object)
	}
	if flags&abi.IsCollectible != 0 && t.outside != nil {
		t.outside.Reach(object.LoadAddr())
	}
}

//go:norace
func (t *tracer) visit(slot mem.Addr) {
	object := slot.LoadAddr()
	if now := t.trace(object); now != object {
		slot.StoreAddr(now)
	}
}

// trace keeps an object alive, and returns where it is from now on. It may be null, or lie outside the heap.
//
//go:norace
func (t *tracer) trace(object mem.Addr) mem.Addr {
	h := t.heap
	b := uint((object - h.space.Base) >> blockShift)
	if b >= uint(len(h.space.states)) {
		if t.outside != nil {
			t.outside.Reach(object)
		}
		return object
	}
	switch state := h.space.states[b]; {
	case state == evacuating || state == pinned && !h.space.isMarked(object):
		return t.copy(object)
	case (t.full || state == large) && !h.space.isMarked(object):
		if state == sparseLarge {
			return t.moveLarge(object)
		}
		t.keep(object)
	}
	return object
}

//go:norace
func (t *tracer) copy(object mem.Addr) mem.Addr {
	methodTable := object.LoadAddr()
	if methodTable&forwarded != 0 {
		return methodTable - forwarded
	}
	if *headerOf(object)&abi.HeaderImmovable != 0 {
		t.pin(object)
		return object
	}
	size := SizeFor(methodTable, lengthOf(object))
	a := &t.small
	if a.next.After(size) > a.limit {
		a = t.makeRoom(size)
	}
	to := a.next
	a.next = to.After(size)
	if size <= 16*word {
		for at := mem.Size(-abi.HeaderSize); at < size-abi.HeaderSize; at += word {
			to.After(at).StoreAddr(object.After(at).LoadAddr())
		}
	} else {
		mem.Copy(to-abi.HeaderSize, object-abi.HeaderSize, size)
	}
	if !t.isParallel {
		object.StoreAddr(to + forwarded)
	} else if !object.Atomic().CompareAndSwap(uintptr(methodTable), uintptr(to+forwarded)) {
		a.next = to
		return object.LoadAddr() - forwarded
	}
	t.heap.space.mark(to)
	t.heap.NoteCopy(to-abi.HeaderSize, object-abi.HeaderSize, size)
	t.survive(to, size)
	return to
}

func (t *tracer) makeRoom(size mem.Size) *holeAllocator {
	t.heap.workers.mu.Lock()
	defer t.heap.workers.mu.Unlock()
	if size < lineSize {
		t.small.advance(t.heap)
		return &t.small
	}
	if t.medium.next.After(size) > t.medium.limit {
		t.medium.takeFreeBlock(t.heap)
	}
	return &t.medium
}

// follow follows the references of at most so many gray objects, and reports whether none is left.
//
//go:norace
func (t *tracer) follow(count int) bool {
	for ; count > 0 && len(t.gray) > 0; count-- {
		object := t.gray[len(t.gray)-1]
		t.gray = t.gray[:len(t.gray)-1]
		if object&unfinished != 0 {
			from := object - unfinished
			t.followPart(t.heap.space.largeAt(from), from)
			continue
		}
		slots := mem.Load[uint64](object.LoadAddr().Add(abi.MTRefBits))
		if slots == 0 {
			t.followPart(object, object)
		}
		for ; slots != 0; slots &= slots - 1 {
			slot := object.Add(mem.Offset(bits.TrailingZeros64(slots) * word))
			if target := slot.LoadAddr(); target != 0 {
				slot.StoreAddr(t.trace(target))
			}
		}
	}
	return len(t.gray) == 0
}

// followPart follows some of an object's references, and leaves the rest for when what those lead to is done. So the
// gray objects stay few however wide an array is.
func (t *tracer) followPart(object, from mem.Addr) {
	to := from + blockSize
	if holds(object, to) {
		t.push(to + unfinished)
	}
	eachSlot(object, from, to, t.visit)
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
	switch state := h.space.states[h.space.indexOf(object)]; {
	case state >= sparseLarge && object.LoadAddr()&forwarded != 0:
		return object.LoadAddr() - forwarded
	case state < large && !t.full || h.space.isMarked(object):
		return object
	}
	return 0
}
