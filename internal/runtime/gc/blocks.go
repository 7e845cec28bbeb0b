package gc

import (
	"bytes"
	"errors"
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
)

func sizeOfBlocks(count int) mem.Size { return mem.Size(count) * blockSize }

// blockCost is what a block in use takes from the budget.
const blockCost = blockSize + tablesPerBlock

// room returns the size of the blocks that may still be taken for new objects.
func (h *Heap) room() mem.Size {
	return min(h.limit()-sizeOfBlocks(h.inUse), h.budgetLeft())
}

// roomToCompact returns the size of the blocks that old objects may be moved into. A full heap goes a little past its own limit
// meanwhile, since it could otherwise never close its gaps. It does not go past the budget, of which it holds that much back.
func (h *Heap) roomToCompact() mem.Size {
	return min(h.room()+reserveToCompact(h.limit()), sizeOfBlocks((len(h.space.states)-h.inUse)/4))
}

const maxReserveToCompact = 32 << 20

func reserveToCompact(limit mem.Size) mem.Size { return min(limit/32, maxReserveToCompact) }

// budgetLeft returns the size of the blocks that the budget has room for.
func (h *Heap) budgetLeft() mem.Size { return h.config.Budget.Left() / blockCost * blockSize }

func (h *Heap) limit() mem.Size { return min(h.config.Limit, h.ceiling) }

var errFull = errors.New("the heap's address range is full")

// take returns the lowest run of free blocks.
func (h *Heap) take(count int, state blockState) (blockIndex, error) {
	first, ok := h.findFree(count)
	if !ok {
		return 0, errFull
	}
	if err := h.openUpTo(first + blockIndex(count)); err != nil {
		return 0, err
	}
	fresh := 0
	for b := first; b < first+blockIndex(count); b++ {
		h.space.states[b] = state
		h.space.blocks[b].swept = h.space.markings
		if h.space.blocks[b].dirty {
			h.spare--
		} else {
			fresh++
		}
	}
	h.top = max(h.top, first+blockIndex(count))
	h.inUse += count
	h.peak = max(h.peak, h.inUse)
	h.config.Budget.Overdraw(mem.Size(count) * blockCost)
	if fresh > 0 {
		h.trimToLimit()
	}
	if fresh > 0 && count < hugePageBlocks {
		h.planPrefault()
	}
	// A long run that fits in no gap takes the place in memory of as many spare blocks.
	if fresh >= hugePageBlocks {
		h.trim(max(sizeOfBlocks(h.spare-fresh), h.nurseryBudget))
		h.preferHugePages(mem.Region{Base: h.space.startOf(first), Size: sizeOfBlocks(count)})
	}
	return first, nil
}

// openUpTo makes blocks usable.
func (h *Heap) openUpTo(end blockIndex) error {
	const step = 8 << 20 / blockSize
	if end <= h.opened {
		return nil
	}
	end = min(mem.AlignUp(end, step), blockIndex(len(h.space.states)))
	if err := (mem.Region{Base: h.space.startOf(h.opened), Size: mem.Size(end-h.opened) * blockSize}).Open(); err != nil {
		return err
	}
	h.opened = end
	h.measureCeiling()
	return nil
}

// measureCeiling leaves some room for Go, which cannot survive being refused memory, and for a collection's overshoot.
func (h *Heap) measureCeiling() {
	const left = 64<<20 + maxReserveToCompact
	_, writable := mem.Headroom()
	h.ceiling = max(min(mem.Size(writable-left), h.space.Size)+mem.Size(h.opened)*blockSize, minSize)
}

func (h *Heap) findFree(count int) (blockIndex, bool) {
	states := mem.AddrOf(h.space.states).Bytes(mem.Size(len(h.space.states)))
	first := int(h.firstFree)
	for isFirstGap := true; ; isFirstGap = false {
		skipped := bytes.IndexByte(states[first:], byte(free))
		first += skipped
		if skipped < 0 || first+count > len(h.space.states) {
			return 0, false
		}
		if isFirstGap {
			h.firstFree = blockIndex(first)
		}
		taken := slices.IndexFunc(h.space.states[first:first+count], func(s blockState) bool { return s != free })
		if taken < 0 {
			return blockIndex(first), true
		}
		first += taken
	}
}

// release frees a block. Its lines and its bits must be clear.
func (h *Heap) release(b blockIndex) {
	h.space.states[b] = free
	h.space.blocks[b] = block{dirty: true}
	h.space.live[b] = 0
	h.firstFree = min(h.firstFree, b)
	h.inUse--
	h.spare++
	h.config.Budget.Give(blockCost)
}

// zero clears what may need it of a range that has just been handed out.
func (h *Heap) zero(r mem.Region) {
	for from := r.Base; from < r.End(); {
		b := h.space.indexOf(from)
		to := min(h.space.startOf(b+1), r.End())
		if h.space.blocks[b].dirty {
			h.clear(mem.Region{Base: from, Size: mem.Size(to - from)})
		}
		from = to
	}
}

func (h *Heap) clear(r mem.Region) {
	mem.Clear(r.Base, r.Size)
	if h.mirror != nil {
		h.mirror.Clear(r)
	}
}
