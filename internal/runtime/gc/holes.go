package gc

import (
	"fmt"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
)

// holeIn returns the first run of free lines in a part of one block, or an empty region at the part's end.
func (s *space) holeIn(part mem.Region) mem.Region {
	lines := s.lines[(part.Base-s.Base)>>lineShift:][:part.Size>>lineShift]
	first := 0
	for first < len(lines) && lines[first] {
		first++
	}
	end := first
	for end < len(lines) && !lines[end] {
		end++
	}
	return part.Sub(mem.Offset(first*lineSize), mem.Size((end-first)*lineSize))
}

// takeHole cuts a part of a block down to what follows its first hole, and returns the hole.
func (s *space) takeHole(part *mem.Region) mem.Region {
	if part.Size == 0 {
		return *part
	}
	hole := s.holeIn(*part)
	*part = mem.Region{Base: hole.End(), Size: mem.Size(part.End() - hole.End())}
	return hole
}

// A holeAllocator finds room for survivors in the free lines of old blocks, and in free blocks.
type holeAllocator struct {
	// The current hole. Like a thread's buffer, it counts from an object's address and not from its header.
	start, next, limit mem.Addr
	// rest is what follows the hole in its block.
	rest mem.Region
}

// close notes which lines of the current hole were used.
func (a *holeAllocator) close(h *Heap) {
	if a.next > a.start {
		h.space.useLines(a.start-abi.HeaderSize, mem.Size(a.next-a.start))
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
		last := len(h.recyclable) - 1
		if last < 0 {
			a.takeFreeBlock(h)
			return
		}
		a.rest = h.space.regionOf(h.recyclable[last])
		h.recyclable = h.recyclable[:last]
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
