package gc

import "github.com/vitro/vitro/internal/base/mem"

// A free block that has been used is spare: it stays in memory, since the system would have to zero it again. Trimming gives
// spare blocks back, from the top down, because the lowest ones are taken first.

// Trim gives the system all the heap's free memory, a piece at a time.
func (h *Heap) Trim() {
	for cursor := h.trimPiece(^blockIndex(0)); cursor > 0; {
		cursor = h.trimPiece(cursor)
	}
}

func (h *Heap) trimPiece(end blockIndex) blockIndex {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.discardPrefaulted()
	if h.spare == 0 {
		return 0
	}
	return h.trimBelow(min(end, h.top), 0)
}

// YieldToBudget gives back the free memory that others in the runtime have been granted.
func (h *Heap) YieldToBudget() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.trimToLimit()
}

// trimToLimit keeps the spare blocks from taking the heap past its limit, or the runtime past its budget.
func (h *Heap) trimToLimit() {
	if left := min(h.config.Limit-sizeOfBlocks(h.inUse), h.budgetLeft()); sizeOfBlocks(h.spare) > left {
		h.trim(left / 2)
	}
}

// trim leaves so many bytes of spare blocks.
func (h *Heap) trim(keep mem.Size) {
	for cursor := h.top; cursor > 0 && h.spare > 0 && sizeOfBlocks(h.spare) > keep; {
		cursor = h.trimBelow(cursor, keep)
	}
}

func (h *Heap) beginTrimming() {
	h.cycle.cursor = h.top
	h.setPhase(trimming)
	h.endCycleIfTrimmed()
}

func (h *Heap) trimSome() {
	h.cycle.cursor = h.trimBelow(h.cycle.cursor, h.spareAfterCycle())
	h.endCycleIfTrimmed()
}

func (h *Heap) endCycleIfTrimmed() {
	if h.cycle.cursor == 0 || sizeOfBlocks(h.spare) <= h.spareAfterCycle() {
		h.setPhase(resting)
	}
}

func (h *Heap) spareAfterCycle() mem.Size {
	if h.cycle.isThorough {
		return 0
	}
	return h.spareInSteadyState()
}

// trimBelow trims the blocks of the huge page that ends at one, and returns its first.
func (h *Heap) trimBelow(end blockIndex, keep mem.Size) blockIndex {
	s := &h.space
	first := (end - 1) / hugePageBlocks * hugePageBlocks
	for b := first; b < end && sizeOfBlocks(h.spare) > keep; b++ {
		from, spare := b, 0
		for ; b < end && s.states[b] == free; b++ {
			if s.blocks[b].dirty {
				spare++
			}
		}
		if spare > 0 {
			h.discard(from, b, spare)
		}
	}
	return first
}

// discard gives back a run of free blocks, of which so many are spare.
func (h *Heap) discard(first, end blockIndex, spare int) {
	r := mem.Region{Base: h.space.startOf(first), Size: mem.Size(end-first) * blockSize}
	if r.Discard() != nil {
		return
	}
	if h.mirror != nil {
		h.mirror.Clear(r)
	}
	clear(h.space.blocks[first:end])
	// Whole huge pages lose the hint, so that the heap's mapping is cut into no more pieces than that.
	from := first / hugePageBlocks * hugePageBlocks
	mem.Region{Base: h.space.startOf(from), Size: sizeOfBlocks(int(mem.AlignUp(end, hugePageBlocks) - from))}.AvoidHugePages()
	for _, part := range h.space.tablesOf(first, end) {
		_ = wholePagesOf(part).Discard() // They are zeros whether it works or not.
	}
	h.spare -= spare
}
