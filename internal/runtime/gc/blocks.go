package gc

import (
	"errors"
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
)

// A blockState says what a block holds.
type blockState uint8

const (
	free blockState = iota
	old
	large       // large objects, of which the old ones are marked; a minor collection traces into this and the following states
	sparseLarge // a block of large objects that is being emptied
	evacuating  // a nursery block, or an old one that is being emptied
	pinned      // a block that is being emptied, but has objects that stay, which are marked
)

func (s blockState) isLarge() bool { return s == large || s == sparseLarge }

type blockIndex = uint32

// A block is what the heap knows of one.
type block struct {
	// In a block of large objects, used has a bit for each card that one takes, and starts for each where one begins.
	used, starts uint64
	// distance is how many blocks back the large object begins that runs on into this one.
	distance uint32
	dirty    bool // what is free of it may hold something other than zeros
	// keepsPins says that a full collection could not empty it.
	keepsPins bool
}

func sizeOfBlocks(count int) mem.Size { return mem.Size(count) * blockSize }

func (h *Heap) indexOf(at mem.Addr) blockIndex { return blockIndex((at - h.space.Base) >> blockShift) }

func (h *Heap) startOf(b blockIndex) mem.Addr { return h.space.Base + mem.Addr(b)<<blockShift }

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
		h.states[b] = state
		if h.blocks[b].dirty {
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
	end = min(mem.AlignUp(end, step), blockIndex(len(h.states)))
	if err := (mem.Region{Base: h.startOf(h.opened), Size: mem.Size(end-h.opened) * blockSize}).Open(); err != nil {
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
		skipped := slices.Index(h.states[first:], free)
		first += skipped
		if skipped < 0 || first+count > len(h.states) {
			return 0, false
		}
		if isFirstGap {
			h.firstFree = blockIndex(first)
		}
		taken := slices.IndexFunc(h.states[first:first+count], func(s blockState) bool { return s != free })
		if taken < 0 {
			return blockIndex(first), true
		}
		first += taken
	}
}

// release frees a block. Its lines and marks must be clear.
func (h *Heap) release(b blockIndex) {
	h.states[b] = free
	h.blocks[b] = block{dirty: true}
	h.firstFree = min(h.firstFree, b)
	h.inUse--
	h.spare++
	h.config.Budget.Give(blockSize)
}

// zero clears what may need it of a range that has just been handed out.
func (h *Heap) zero(r mem.Region) {
	for from := r.Base; from < r.End(); {
		b := h.indexOf(from)
		to := min(h.startOf(b+1), r.End())
		if h.blocks[b].dirty {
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
	isSpare := func(b blockIndex) bool { return b < h.top && h.states[b] == free && h.blocks[b].dirty }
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
	r := mem.Region{Base: h.startOf(first), Size: mem.Size(end-first) * blockSize}
	if r.Discard() != nil {
		return
	}
	if h.mirror != nil {
		h.mirror.Clear(r)
	}
	clear(h.blocks[first:end])
	h.spare -= int(end - first)
}
