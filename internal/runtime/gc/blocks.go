package gc

import (
	"errors"
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
)

func sizeOfBlocks(count int) mem.Size { return mem.Size(count) * blockSize }

// room returns the size of the blocks that may still be taken for new objects.
func (h *Heap) room() mem.Size {
	return min(h.limit()-sizeOfBlocks(h.inUse), h.config.Budget.Left())
}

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
	for b := first; b < first+blockIndex(count); b++ {
		h.space.states[b] = state
		if h.space.blocks[b].dirty {
			h.spare--
		}
	}
	h.top = max(h.top, first+blockIndex(count))
	h.inUse += count
	h.config.Budget.Overdraw(sizeOfBlocks(count))
	// A run that fits in no gap must not take the process past the limit while the gaps stay resident.
	if count > 1 && sizeOfBlocks(h.inUse+h.spare) > h.config.Limit {
		h.trim(h.room() / 2)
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
	const left = 64<<20 + maxOvershoot
	_, writable := mem.Headroom()
	h.ceiling = max(min(mem.Size(writable-left), h.space.Size)+mem.Size(h.opened)*blockSize, 4*minNursery)
}

func (h *Heap) findFree(count int) (blockIndex, bool) {
	first := int(h.firstFree)
	for isFirstGap := true; ; isFirstGap = false {
		skipped := slices.Index(h.space.states[first:], free)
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

// release frees a block. Its lines and marks must be clear.
func (h *Heap) release(b blockIndex) {
	h.space.states[b] = free
	h.space.blocks[b] = block{dirty: true}
	h.firstFree = min(h.firstFree, b)
	h.inUse--
	h.spare++
	h.config.Budget.Give(blockSize)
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

// trim gives the system back the free blocks beyond those that will soon be needed again.
func (h *Heap) trim(keep mem.Size) {
	isSpare := func(b blockIndex) bool { return b < h.top && h.space.states[b] == free && h.space.blocks[b].dirty }
	for b := blockIndex(0); b < h.top; b++ {
		if !isSpare(b) {
			continue
		}
		keep -= blockSize
		if keep > 0 {
			continue
		}
		first := b
		for isSpare(b + 1) {
			b++
		}
		h.discard(first, b+1)
	}
}

func (h *Heap) discard(first, end blockIndex) {
	r := mem.Region{Base: h.space.startOf(first), Size: mem.Size(end-first) * blockSize}
	if r.Discard() != nil {
		return
	}
	if h.mirror != nil {
		h.mirror.Clear(r)
	}
	clear(h.space.blocks[first:end])
	h.spare -= int(end - first)
}
