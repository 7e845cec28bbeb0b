package gc

import (
	"fmt"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
)

// A blockList holds old blocks that have free lines.
type blockList struct {
	entries []listedBlock
	// freeSize is that of all those lines.
	freeSize mem.Size
}

type listedBlock struct {
	index     blockIndex
	freeLines int32
}

func (l *blockList) push(b blockIndex, usedLines int) {
	freeLines := linesPerBlock - usedLines
	l.entries = append(l.entries, listedBlock{b, int32(freeLines)})
	l.freeSize += mem.Size(freeLines * lineSize)
}

// pop skips those that have become candidates since they were listed.
func (l *blockList) pop(s *space) (blockIndex, bool) {
	for len(l.entries) > 0 {
		last := len(l.entries) - 1
		b := l.entries[last]
		l.entries = l.entries[:last]
		l.freeSize -= mem.Size(b.freeLines * lineSize)
		if s.states[b.index] == old {
			return b.index, true
		}
	}
	return 0, false
}

func (l *blockList) clear() { *l = blockList{entries: l.entries[:0]} }

// listByUse offers the free lines of an old block. New objects get only those around lasting pins: stacks pin a few blocks
// in each collection, and if those were reused the whole nursery would soon be in pieces.
func (h *Heap) listByUse(b blockIndex, usedLines int) {
	const reusableLines, recyclableLines = linesPerBlock * 2 / 3, linesPerBlock * 7 / 8
	switch {
	case h.space.blocks[b].keepsPins && usedLines < reusableLines:
		h.reusable.push(b, usedLines)
	case usedLines < recyclableLines:
		h.recyclable.push(b, usedLines)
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
	h.recyclable.clear()
	h.reusable.clear()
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

// advance moves on to the next hole that holds an object of some size. If one more block has none, it takes a free block.
func (a *holeAllocator) advance(h *Heap, size mem.Size) {
	a.close(h)
	if a.openHole(&h.space, size) {
		return
	}
	if b, ok := h.recyclable.pop(&h.space); ok {
		a.rest = h.space.regionOf(b)
	}
	if !a.openHole(&h.space, size) {
		a.takeFreeBlock(h)
	}
}

func (a *holeAllocator) openHole(s *space, size mem.Size) bool {
	for a.rest.Size > 0 {
		hole := s.takeHole(&a.rest)
		if hole.Size >= size+abi.HeaderSize {
			a.open(hole)
			return true
		}
	}
	return false
}

func (a *holeAllocator) takeFreeBlock(h *Heap) {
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
