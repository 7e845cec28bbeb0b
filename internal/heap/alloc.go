package heap

import (
	"slices"

	"github.com/vitro/vitro/internal/abi"
	"github.com/vitro/vitro/internal/mem"
)

// A Mutator is one thread's share of the heap.
type Mutator struct {
	Buffer *abi.AllocBuffer
	// taken counts all bytes that the thread was given, less those that it gave back unused.
	taken int
	// end is where the buffer's block ends. Under stress the buffer's own limit is lower.
	end mem.Addr
}

// Allocated returns the exact size of all objects that the thread has allocated.
func (m *Mutator) Allocated() int { return m.taken - int(m.end-m.Buffer.Next) }

// Unused returns how much of its buffer the thread has left.
func (m *Mutator) Unused() int { return int(m.end - m.Buffer.Next) }

// Retire gives up the thread's buffer, as it must before a collection.
func (m *Mutator) Retire() {
	m.taken = m.Allocated()
	m.end, *m.Buffer = 0, abi.AllocBuffer{}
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
		if object = h.allocLarge(size, urgency); object == 0 {
			return 0
		}
		m.taken += size
	case object.Add(size) > m.end:
		if !h.refill(m, urgency) {
			return 0
		}
		object = m.Buffer.Next
		fallthrough
	default:
		m.Buffer.Next = object.Add(size)
	}
	object.SetWord(methodTable)
	if flagsOf(methodTable)&abi.HasComponentSize != 0 {
		mem.Store(object+abi.LengthOffset, uint32(length))
	}
	return object
}

func (h *Heap) isStressDue() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.untilStress--; h.untilStress > 0 {
		return false
	}
	h.untilStress = h.config.Stress
	return true
}

func (h *Heap) refill(m *Mutator, urgency Urgency) bool {
	h.mu.Lock()
	b, ok := h.takeYoung(1, moving, urgency)
	h.mu.Unlock()
	if !ok {
		return false
	}
	h.zero(b, 1)
	m.Retire()
	m.taken += blockSize - abi.HeaderSize
	// The block's last word stays empty, so that an address just past an object is still in the object's block.
	m.Buffer.Next, m.end = h.startOf(b)+abi.HeaderSize, h.startOf(b)+blockSize
	if h.config.Stress == 0 {
		m.Buffer.Limit = m.end
	}
	return true
}

func (h *Heap) allocLarge(size int, urgency Urgency) mem.Addr {
	count := size/blockSize + 1
	h.mu.Lock()
	b, ok := h.takeYoung(count, youngLarge, urgency)
	h.mu.Unlock()
	if !ok {
		return 0
	}
	h.zero(b, count-1)
	if last := b + blockIndex(count-1); h.blocks[last].dirty {
		h.clear(h.startOf(last), size%blockSize)
	} else {
		h.blocks[last].dirty = true
	}
	return h.startOf(b) + abi.HeaderSize
}

func (h *Heap) zero(first blockIndex, count int) {
	for b := first; b < first+blockIndex(count); b++ {
		if h.blocks[b].dirty {
			h.clear(h.startOf(b), blockSize)
		}
		h.blocks[b].dirty = true
	}
}

func (h *Heap) clear(start mem.Addr, size int) {
	if mem.Clear(start, size); h.mirror != nil {
		h.mirror.Clear(mem.Region{Base: start, Size: size})
	}
}

func (h *Heap) takeYoung(count int, state blockState, urgency Urgency) (blockIndex, bool) {
	size := count * blockSize
	overBudget := h.youngSize+size > max(h.nurseryBudget, h.promised) && urgency == WithinBudget
	if overBudget || size > h.room() {
		return 0, false
	}
	b, ok := h.take(count, state)
	if ok {
		h.young = append(h.young, b)
		h.youngSize += size
	}
	return b, ok
}

// take returns the lowest run of free blocks.
func (h *Heap) take(count int, state blockState) (blockIndex, bool) {
	first := int(h.firstFree)
	for found := false; ; found = true {
		skipped := slices.Index(h.states[first:], free)
		if first += skipped; skipped < 0 || first+count > len(h.states) {
			return 0, false
		}
		if !found {
			h.firstFree = blockIndex(first)
		}
		taken := slices.IndexFunc(h.states[first:first+count], func(s blockState) bool { return s != free })
		if taken < 0 {
			break
		}
		first += taken
	}
	for i := 1; i < count; i++ {
		h.states[first+i], h.blocks[first+i].span = largeRest, uint32(i)
	}
	h.states[first], h.blocks[first].span = state, uint32(count)
	h.top = max(h.top, blockIndex(first+count))
	h.inUse += count
	h.config.Budget.Overdraw(count * blockSize)
	return blockIndex(first), true
}

// release frees a block, or all blocks of the large object that starts there. Its lines and marks must be clear.
func (h *Heap) release(b blockIndex) {
	count := h.blocks[b].span
	clear(h.states[b : b+count])
	h.firstFree = min(h.firstFree, b)
	h.inUse -= int(count)
	h.config.Budget.Give(int(count) * blockSize)
}

// trim gives the system back the free blocks beyond those that will soon be needed again.
func (h *Heap) trim(keep int) {
	for b := blockIndex(0); b < h.top; b++ {
		isSpare := func(b blockIndex) bool { return b < h.top && h.states[b] == free && h.blocks[b].dirty }
		if !isSpare(b) {
			continue
		}
		if keep -= blockSize; keep > 0 {
			continue
		}
		first := b
		for isSpare(b + 1) {
			b++
		}
		if spare := (mem.Region{Base: h.startOf(first), Size: int(b+1-first) * blockSize}); spare.Discard() == nil {
			if h.mirror != nil {
				h.mirror.Clear(spare)
			}
			for i := first; i <= b; i++ {
				h.blocks[i].dirty = false
			}
		}
	}
}

// A holeAllocator finds room for survivors in the free lines of old blocks, and in free blocks.
type holeAllocator struct {
	// The current hole. Like a thread's buffer, it counts from an object's address and not from its header.
	start, next, limit mem.Addr
	// scan is where the search for the next hole in the same block goes on, or 0.
	scan mem.Addr
}

// close notes which lines of the current hole were used.
func (a *holeAllocator) close(h *Heap) {
	if a.next > a.start {
		h.useLines(a.start-abi.HeaderSize, int(a.next-a.start))
	}
	a.start = a.next
}

// advance moves on to the next hole that is known, or to a free block.
func (a *holeAllocator) advance(h *Heap) {
	a.close(h)
	for {
		if a.scan == 0 {
			last := len(h.recyclable) - 1
			if last < 0 {
				a.takeFreeBlock(h)
				return
			}
			a.scan, h.recyclable = h.startOf(h.recyclable[last]), h.recyclable[:last]
		}
		b := h.indexOf(a.scan)
		lines := h.linesOf(b)
		first := int(a.scan-h.startOf(b)) / lineSize
		for first < len(lines) && lines[first] {
			first++
		}
		end := first
		for end < len(lines) && !lines[end] {
			end++
		}
		if a.scan = h.startOf(b).Add(end * lineSize); end == len(lines) {
			a.scan = 0
		}
		if end > first {
			a.open(h.startOf(b).Add(first*lineSize), (end-first)*lineSize)
			return
		}
	}
}

func (a *holeAllocator) takeFreeBlock(h *Heap) {
	a.close(h)
	b, ok := h.take(1, old)
	if !ok {
		panic("heap: no room to copy into")
	}
	h.blocks[b].dirty = true
	a.open(h.startOf(b), blockSize)
}

func (a *holeAllocator) open(start mem.Addr, size int) {
	a.start, a.next, a.limit = start+abi.HeaderSize, start+abi.HeaderSize, start.Add(size)
}
