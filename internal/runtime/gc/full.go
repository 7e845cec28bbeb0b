package gc

import (
	"math/bits"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
)

// A full collection does all at once what a cycle does in steps. It is for a program that asks, and for a heap at its limit.
// It needs no white bitmap: once it has read the stacks it clears the starts, and sets them again for what it reaches.

const (
	// sparseLines is the use below which a full collection empties an old block, and sparseCells one of large objects.
	sparseLines = linesPerBlock / 4
	sparseCells = cellsPerBlock / 2
)

func (h *Heap) collectFully(roots Roots, depth Depth, c *Collection) {
	h.abandonCycle()
	h.notifier.approach()
	t := h.tracers[0]
	outside := roots.Search()
	t.begin(true, outside, nil)
	h.Handles.examineAll()
	t.findPinned(roots, AllThreads)
	h.measureCeiling()
	h.unmarkOld(depth)
	h.unmarkLarge(depth)
	t.pinAll()
	t.scanCards(false)
	roots.Exact(AllThreads, t.visit)
	s := settlement{heap: h, walk: t}
	if outside == nil {
		roots.Conditional(AllThreads, t.visit)
	} else {
		s.follow = roots.Follow
	}
	h.Handles.traceStrong(t)
	s.settle()
	if outside != nil {
		outside.Conclude()
	}

	h.endTracing()
	h.sweepFully()
	h.old = t.survivors
	c.Survivors = t.found()
	c.Pinned, c.Finalizable = t.pinned, s.queued
	h.paceAfterFull()
	h.trim(h.spareToKeep())
	if depth == Exhaustive {
		h.trim(0)
		h.discardPrefaulted()
	}
}

// unmarkOld forgets which small old objects are alive, and picks the blocks to empty.
func (h *Heap) unmarkOld(depth Depth) {
	s := &h.space
	h.forgetFreeLines()
	freeLines := (int(h.roomToCompact()) - len(h.young)*blockSize) / lineSize
	sparse := sparseLines
	if depth >= Compacting {
		sparse = h.densestThatFit(freeLines) + 1
	}
	for b := range h.top {
		s.blocks[b].swept = s.markings
		switch s.states[b] {
		case pinned:
			s.states[b] = evacuating
		case old:
			if used := s.usedLines(b); used <= freeLines && (used < sparse || s.blocks[b].keepsPins) {
				s.states[b] = evacuating
				h.young = append(h.young, b)
				freeLines -= used
			}
		default:
			continue
		}
		s.blocks[b].keepsPins = false
		s.blocks[b].sawPin = false
		s.forgetObjects(b)
	}
}

// densestThatFit returns the use of the old block at which some lines run out, if the sparsest are emptied into them first.
func (h *Heap) densestThatFit(freeLines int) int {
	var blocksByUse [linesPerBlock + 1]int
	for b := range h.top {
		if h.space.states[b] == old {
			blocksByUse[h.space.usedLines(b)]++
		}
	}
	for used, count := range blocksByUse {
		freeLines -= used * count
		if freeLines < 0 {
			return used
		}
	}
	return linesPerBlock
}

// unmarkLarge forgets which large objects are alive, and picks the blocks to empty.
func (h *Heap) unmarkLarge(depth Depth) {
	s := &h.space
	h.large.gaps = gapIndex{}
	h.tracers[0].largestMoved = LargeObjectSize - 1
	if depth == Exhaustive {
		h.tracers[0].largestMoved = maxSharingSize
	}
	sparse := sparseCells
	if depth >= Compacting {
		sparse = cellsPerBlock * 7 / 8
	}
	// With room for all, it need not go by how full the blocks were before this collection.
	isRoomy := depth >= Compacting && h.roomToCompact() > sizeOfBlocks(h.inUse)
	for _, young := range h.large.young {
		s.cleanCards(young.cards)
	}
	h.large.forgetYoung()
	for b := range h.top {
		if s.blocks[b].firsts == 0 {
			continue
		}
		s.forgetObjects(b)
		s.states[b] = large
		if isRoomy || bits.OnesCount64(s.blocks[b].used) < sparse {
			s.states[b] = sparseLarge
		}
	}
}

// sweepFully frees all that the collection has not reached. A pin that it has met is taken to last.
func (h *Heap) sweepFully() {
	s := &h.space
	h.forgetHoles()
	for _, b := range h.young {
		s.blocks[b].keepsPins = true
	}
	h.findGaps()
	for b := h.top - 1; b < h.top; b-- {
		switch s.states[b] {
		case old:
			s.whiten(s.regionOf(b))
			if used := s.usedLines(b); used == 0 {
				h.release(b)
			} else {
				h.listByUse(b, used)
			}
		case large, sparseLarge:
			s.states[b] = large
			h.freeUnreachedLarge(b)
		}
	}
	h.sweepYoung()
	h.releaseUnfilled()
}

func (h *Heap) freeUnreachedLarge(b blockIndex) {
	s := &h.space
	for object := range s.largeObjectsOf(b) {
		if s.starts.has(object) {
			s.white.set(object)
		} else {
			h.freeLarge(object)
		}
	}
}

// moveLarge takes an object out of a sparse block if it may and there is room, and otherwise keeps it there.
func (t *tracer) moveLarge(object mem.Addr) mem.Addr {
	h := t.heap
	h.workers.mu.Lock()
	defer h.workers.mu.Unlock()
	if methodTable := object.LoadAddr(); methodTable&forwarded != 0 {
		return methodTable - forwarded
	}
	if h.space.starts.has(object) {
		return object
	}
	size := SizeOf(object)
	var to mem.Addr
	if size <= t.largestMoved && *headerOf(object)&abi.HeaderImmovable == 0 {
		to = h.placeLarge(size, h.roomToCompact())
	}
	if to == 0 {
		t.keep(object)
		return object
	}
	mem.Copy(to-abi.HeaderSize, object-abi.HeaderSize, size)
	h.NoteCopy(to-abi.HeaderSize, object-abi.HeaderSize, size)
	object.StoreAddr(to + forwarded)
	t.keep(to)
	return to
}
