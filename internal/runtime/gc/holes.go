package gc

import (
	"fmt"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
)

// A blockList holds old blocks that have free lines.
type blockList []blockIndex

// pop skips those that have become candidates since they were listed.
func (l *blockList) pop(s *space) (blockIndex, bool) {
	for len(*l) > 0 {
		last := len(*l) - 1
		b := (*l)[last]
		*l = (*l)[:last]
		if s.states[b] == old {
			return b, true
		}
	}
	return 0, false
}

// listByUse offers the free lines of an old block. New objects get only those around lasting pins: stacks pin a few blocks
// in each collection, and if those were reused the whole nursery would soon be in pieces.
func (h *Heap) listByUse(b blockIndex, usedLines int) {
	const reusableLines, recyclableLines = linesPerBlock * 2 / 3, linesPerBlock * 7 / 8
	switch {
	case h.space.blocks[b].keepsPins && usedLines < reusableLines:
		h.reusable = append(h.reusable, b)
	case usedLines < recyclableLines:
		h.recyclable = append(h.recyclable, b)
	}
}

// forgetHoles drops those that the tracers are filling.
func (h *Heap) forgetHoles() {
	for _, t := range h.tracers {
		t.small = holeAllocator{}
		t.medium = holeAllocator{}
	}
}

// forgetFreeLines is for when a sweep is to find them anew.
func (h *Heap) forgetFreeLines() {
	h.forgetHoles()
	h.recyclable = h.recyclable[:0]
	h.reusable = h.reusable[:0]
}

// A holeAllocator finds room for survivors in the free lines of old blocks, and in free blocks.
type holeAllocator struct {
	// The current hole. Like a thread's buffer, it counts from an object's address and not from its header.
	start, next, limit mem.Addr
	// rest is what follows the hole in its block.
	rest mem.Region
}

// close notes how much of the current hole was used.
func (a *holeAllocator) close(h *Heap) {
	if a.next > a.start {
		used := mem.Region{Base: a.start - abi.HeaderSize, Size: mem.Size(a.next - a.start)}
		h.space.useLines(used.Base, used.Size)
		h.space.whiten(used)
	}
	a.start = a.next
}

// advance moves on to the next hole that is known, or to a free block.
func (a *holeAllocator) advance(h *Heap) {
	a.close(h)
	for {
		hole := h.space.takeHole(&a.rest)
		if hole.Size > 0 {
			a.open(hole)
			return
		}
		b, ok := h.recyclable.pop(&h.space)
		if !ok {
			a.takeFreeBlock(h)
			return
		}
		a.rest = h.space.regionOf(b)
	}
}

func (a *holeAllocator) takeFreeBlock(h *Heap) {
	a.close(h)
	b, err := h.take(1, old)
	if err != nil {
		panic(fmt.Errorf("the collector has no room to copy into: %w", err))
	}
	a.open(h.space.regionOf(b))
}

func (a *holeAllocator) open(hole mem.Region) {
	a.start = hole.Base + abi.HeaderSize
	a.next = a.start
	a.limit = hole.End()
}
