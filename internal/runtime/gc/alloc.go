package gc

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
)

// A Mutator is one thread's share of the heap.
type Mutator struct {
	Buffer *abi.AllocBuffer
	// taken counts all bytes that the thread was given, less those that it gave back unused.
	taken mem.Size
	// end is where the buffer ends. Under stress its own limit is lower.
	end mem.Addr
	// rest is what follows the buffer in a block that is reused around pinned objects.
	rest mem.Region
}

// Allocated returns the exact size of all objects that the thread has allocated.
func (m *Mutator) Allocated() mem.Size { return m.taken - mem.Size(m.end-m.Buffer.Next) }

// Unused returns how much of its buffer the thread has left.
func (m *Mutator) Unused() mem.Size { return mem.Size(m.end - m.Buffer.Next) }

// Retire gives up the thread's buffer, as it must before a collection.
func (m *Mutator) Retire() {
	m.taken = m.Allocated()
	m.end = 0
	m.rest = mem.Region{}
	*m.Buffer = abi.AllocBuffer{}
}

// Urgency says how hard an allocation tries.
type Urgency uint8

// The urgencies.
const (
	// WithinBudget fails when it is time to collect.
	WithinBudget Urgency = iota
	// WithinLimit fails only when the heap is full.
	WithinLimit
)

// Alloc returns a zeroed object, or 0 if a collection must come first. The length counts for arrays and strings.
func (h *Heap) Alloc(m *Mutator, methodTable mem.Addr, length int, urgency Urgency) mem.Addr {
	if h.config.Stress > 0 && urgency == WithinBudget && h.isStressDue() {
		return 0
	}
	size := SizeFor(methodTable, length)
	object := m.Buffer.Next
	switch {
	case size > maxSmallSize:
		object = h.allocLarge(methodTable, size, urgency)
		if object == 0 {
			return 0
		}
		m.taken += size
	case object.After(size) > m.end:
		if !h.refill(m, size, urgency) {
			return 0
		}
		object = m.Buffer.Next
		fallthrough
	default:
		m.Buffer.Next = object.After(size)
	}
	object.StoreAddr(methodTable)
	if flagsOf(methodTable)&abi.HasComponentSize != 0 {
		mem.Store(object.Add(abi.LengthOffset), uint32(length))
	}
	return object
}

// refill gives a thread a buffer that holds an object of some size.
func (h *Heap) refill(m *Mutator, size mem.Size, urgency Urgency) bool {
	if h.openHole(m, size) {
		return true
	}
	h.assist(blockSize)
	b, state := h.takeNursery(urgency, true)
	if state == pinned {
		m.rest = h.space.regionOf(b)
		// A stack word may lead into any of the holes, so all must read as empty.
		for rest := m.rest; rest.Size > 0; {
			h.clear(h.space.takeHole(&rest))
		}
		if h.openHole(m, size) {
			return true
		}
		b, state = h.takeNursery(urgency, false)
	}
	if state == free {
		return false
	}
	h.zero(h.space.regionOf(b))
	h.space.makeCardsYoung(h.space.regionOf(b))
	h.open(m, h.space.regionOf(b))
	return true
}

// openHole moves on to the next hole of the thread's block that holds an object of some size.
func (h *Heap) openHole(m *Mutator, size mem.Size) bool {
	for m.rest.Size > 0 {
		hole := h.space.takeHole(&m.rest)
		if hole.Size >= size+abi.HeaderSize {
			h.open(m, hole)
			return true
		}
	}
	return false
}

// open leaves the buffer's last word empty, so that an address just past an object is still in the object's buffer.
func (h *Heap) open(m *Mutator, buffer mem.Region) {
	m.taken = m.Allocated() + buffer.Size - abi.HeaderSize
	m.Buffer.Next = buffer.Base + abi.HeaderSize
	m.end = buffer.End()
	if h.config.Stress == 0 {
		m.Buffer.Limit = m.end
	}
}

// takeNursery returns a block for new objects, and its state: pinned if it is reused, and free if there is none.
func (h *Heap) takeNursery(urgency Urgency, mayReuse bool) (blockIndex, blockState) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.room() < blockSize+h.youngSize {
		h.finishSweep()
	}
	if urgency == WithinBudget && h.isCollectionDue(blockSize) || h.room() < blockSize {
		return 0, free
	}
	if mayReuse && !h.tenuring.isOn() {
		if b, ok := h.reusable.pop(&h.space); ok {
			h.space.states[b] = pinned
			h.young = append(h.young, b)
			h.youngSize += mem.Size(blockSize - h.space.usedLines(b)*lineSize)
			return b, pinned
		}
	}
	b, err := h.take(1, evacuating)
	if err != nil {
		return 0, free
	}
	h.young = append(h.young, b)
	h.youngSize += blockSize
	return b, evacuating
}
