package gc

import (
	"errors"
	"math/bits"
	"time"

	"github.com/vitro/vitro/internal/base/mem"
)

// Roots is what a collection starts from, besides handles.
type Roots interface {
	// Ambiguous yields memory whose words may or may not point into objects.
	Ambiguous(yield func(words []mem.Addr))
	// Conditional returns what keeps some objects alive only if it is reached itself, or nil. It is asked first.
	Conditional(isFull bool) Outside
	// Exact gives the visitor every other reference from outside the heap.
	Exact(v Visitor)
}

// Outside is memory beyond the heap that lives only while something points into it.
type Outside interface {
	// Reach is told of addresses beyond the heap that are in use: references, MethodTables and words on stacks.
	// Several threads may call it at once.
	Reach(address mem.Addr)
	IsReached(address mem.Addr) bool
	// Follow gives the visitor the references in what has been reached since, and reports whether anything has.
	Follow(v Visitor) bool
}

// Depth says how much of the heap a collection examines.
type Depth uint8

// The depths.
const (
	// AsNeeded examines the old space only when it has grown enough.
	AsNeeded Depth = iota
	// Minor examines only what was allocated since the last collection.
	Minor
	// Full examines everything.
	Full
	// Compacting is Full, and moves all that may move and has room to, except what .NET keeps in its heap of large objects.
	Compacting
	// Exhaustive moves that too, and gives all free memory back to the system.
	Exhaustive
)

const (
	// sparseLines is the use below which a full collection empties an old block, and sparseCards one of large objects.
	sparseLines = linesPerBlock / 4
	sparseCards = cardsPerBlock / 2
	// reusableLines is the use below which a block that keeps pins serves for new objects.
	reusableLines = linesPerBlock * 2 / 3
	// recyclableLines is the use below which a block takes survivors.
	recyclableLines = linesPerBlock * 7 / 8
	// maxOvershoot is how far compacting may take a heap past its limit.
	maxOvershoot = 32 << 20
)

// Collect frees what the roots do not reach. All mutators must be retired, and their threads stopped. The generation is
// only counted: it is the one that the program asked for, or 0.
func (h *Heap) Collect(roots Roots, depth Depth, generation int) (err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	began := time.Now()
	if depth == AsNeeded {
		depth = h.neededDepth()
		if depth >= Full {
			generation = MaxGeneration
		}
	}
	if generation == MaxGeneration && h.isNextFullExhaustive {
		depth, h.isNextFullExhaustive = Exhaustive, false
	}
	c := Collection{Generation: generation, Compacted: depth != Full, Before: h.occupancy()}
	c.Finalizable = h.traceAll(roots, depth)
	for _, t := range h.tracers() {
		t.small.close(h)
		t.medium.close(h)
		err = errors.Join(err, t.shrink())
	}
	h.sweep()
	h.adjustBudgets(depth)
	h.record(c, began)
	if h.config.Stress > 0 {
		err = errors.Join(err, h.verify())
	}
	return err
}

// traceAll finds all that is alive, and returns how many objects it queued for their finalizers.
func (h *Heap) traceAll(roots Roots, depth Depth) (finalizable int) {
	t := &h.tracer
	t.full = depth >= Full
	t.candidates = t.candidates[:0]
	t.census = census{}
	t.outside = roots.Conditional(t.full)
	roots.Ambiguous(func(words []mem.Addr) {
		for _, value := range words {
			t.addCandidate(value)
		}
	})
	h.Handles.beginCollection(t.full)
	h.Handles.eachPinned(t.addCandidate)
	t.resolveCandidates()
	if t.full {
		h.measureCeiling()
		h.unmarkOld(depth)
		h.unmarkLarge(depth)
	}
	for _, object := range t.candidates {
		t.pin(object)
	}
	t.scanCards()
	roots.Exact(Visitor{t})
	h.Handles.traceStrong(t)
	h.Finalizers.traceReady(t)
	h.Handles.traceDependents(t)
	h.Handles.clearWeak(t, WeakHandle)
	t.reachable = t.survivors
	finalizable = h.Finalizers.resurrect(t, &h.Handles)
	h.Handles.traceDependents(t)
	h.Handles.clearWeak(t, TrackingHandle)
	h.Handles.clearWeak(t, CountedHandle)
	h.Handles.clearWeak(t, DependentHandle)
	return finalizable
}

// roomToCompact returns how many bytes of free blocks old objects may be moved into. A full heap goes a little past its
// limit meanwhile, since it could otherwise never close its gaps.
func (h *Heap) roomToCompact() mem.Size {
	return min(h.room()+min(h.limit()/16, maxOvershoot), sizeOfBlocks((len(h.space.states)-h.inUse)/4))
}

// unmarkOld forgets which small old objects are alive, and picks the blocks to empty.
func (h *Heap) unmarkOld(depth Depth) {
	h.forgetHoles()
	h.recyclable, h.reusable = h.recyclable[:0], h.reusable[:0]
	freeLines := (int(h.roomToCompact()) - len(h.young)*blockSize) / lineSize
	sparse := sparseLines
	if depth >= Compacting {
		sparse = h.densestThatFit(freeLines) + 1
	}
	for b := range h.top {
		switch h.space.states[b] {
		case pinned:
			h.space.states[b] = evacuating
		case old:
			if used := h.space.usedLines(b); used <= freeLines && (used < sparse || h.space.blocks[b].keepsPins) {
				h.space.states[b] = evacuating
				h.young = append(h.young, b)
				freeLines -= used
			}
		default:
			continue
		}
		h.space.blocks[b].keepsPins = false
		clear(h.space.marksOf(b))
		clear(h.space.linesOf(b))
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
	h.large.forgetGaps()
	h.tracer.largestMoved = LargeObjectSize - 1
	if depth == Exhaustive {
		h.tracer.largestMoved = maxSharingSize
	}
	sparse := sparseCards
	if depth >= Compacting {
		sparse = cardsPerBlock * 7 / 8
	}
	// With room for all, it need not go by how full the blocks were before this collection.
	isRoomy := depth >= Compacting && h.roomToCompact() > sizeOfBlocks(h.inUse)
	for b := range h.top {
		if h.space.blocks[b].starts == 0 {
			continue
		}
		clear(h.space.marksOf(b))
		if isRoomy || bits.OnesCount64(h.space.blocks[b].used) < sparse {
			h.space.states[b] = sparseLarge
		}
	}
}

func (h *Heap) forgetHoles() {
	for _, t := range h.tracers() {
		t.small = holeAllocator{}
		t.medium = holeAllocator{}
	}
}

// sweep frees the blocks that hold nothing alive, and makes the rest old.
func (h *Heap) sweep() {
	t := &h.tracer
	if t.full {
		h.sweepOld()
	}
	for _, b := range h.young {
		if h.space.states[b] == pinned {
			h.sweepPinned(b, t.full || h.space.blocks[b].keepsPins)
		} else {
			h.release(b)
		}
	}
	h.young = h.young[:0]
	h.sweepLarge(t.full)
	h.oldSize += t.survivors
}

// sweepPinned gives new objects only the blocks with lasting pins. Stacks pin a few in each collection, and if those were
// reused the whole nursery would soon be in pieces.
func (h *Heap) sweepPinned(b blockIndex, pinsLast bool) {
	used := h.space.usedLines(b)
	h.space.states[b], h.space.blocks[b].keepsPins = old, pinsLast && used < reusableLines
	switch {
	case h.space.blocks[b].keepsPins:
		h.reusable = append(h.reusable, b)
	case used < recyclableLines:
		h.recyclable = append(h.recyclable, b)
	}
}

func (h *Heap) sweepOld() {
	h.forgetHoles()
	h.oldSize = 0
	for b := h.top - 1; b < h.top; b-- {
		if h.space.states[b] != old {
			continue
		}
		switch used := h.space.usedLines(b); {
		case used == 0:
			h.release(b)
		case used < recyclableLines:
			h.recyclable = append(h.recyclable, b)
		}
	}
}
