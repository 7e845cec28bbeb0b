package heap

import (
	"time"

	"github.com/vitro/vitro/internal/abi"
	"github.com/vitro/vitro/internal/mem"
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
	// Compacting is Full, and moves all that may move.
	Compacting
)

// sparseLines is the use below which a full collection empties an old block.
const sparseLines = linesPerBlock / 4

// Collect frees what the roots do not reach. All mutators must be retired, and their threads stopped. The generation is
// only counted: it is the one that the program asked for, or 0.
func (h *Heap) Collect(roots Roots, depth Depth, generation int) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	began := time.Now()
	if depth == AsNeeded {
		if depth = h.neededDepth(); depth >= Full {
			generation = MaxGeneration
		}
	}
	t := &h.tracer
	t.full, t.suspects, t.survivors, t.promoted, t.pinned = depth >= Full, t.suspects[:0], 0, 0, 0
	t.outside = roots.Conditional(t.full)
	roots.Ambiguous(func(words []mem.Addr) {
		for _, value := range words {
			t.suspect(value)
		}
	})
	h.Handles.eachPinned(t.suspect)
	t.identify()
	if t.full {
		h.unmarkOld(depth)
	}
	for _, object := range t.suspects {
		t.pin(object)
	}
	t.scanCards()
	roots.Exact(Visitor{t})
	h.Handles.traceStrong(t)
	h.finalizers.traceReady(t)
	h.Handles.traceDependents(t)
	h.Handles.clearWeak(t, WeakHandle)
	finalizable := h.finalizers.resurrect(t, &h.Handles)
	h.Handles.traceDependents(t)
	h.Handles.clearWeak(t, TrackingHandle)
	h.Handles.clearWeak(t, DependentHandle)
	h.sweep()
	h.rebudget()
	h.record(Collection{generation, time.Since(began), t.promoted, h.oldSize, t.pinned, finalizable})
	if h.config.Stress > 0 {
		return h.verify()
	}
	return nil
}

func (h *Heap) neededDepth() Depth {
	// Under stress, minor collections in a row test the barrier, and the others move old objects too.
	const stressPeriod = 4
	if h.config.Stress > 0 && h.stats.Collections[0]%stressPeriod == stressPeriod-1 {
		return Compacting
	}
	if oldBlocks := h.inUse*blockSize - h.youngSize; oldBlocks > h.oldBudget {
		return Full
	}
	return Minor
}

// unmarkOld forgets which old objects are alive, and picks the blocks to empty.
func (h *Heap) unmarkOld(depth Depth) {
	h.forgetHoles()
	h.recyclable = h.recyclable[:0]
	room := (len(h.states) - h.inUse) / 4
	for b := range h.top {
		switch h.states[b] {
		case oldLarge:
			h.marksOf(b)[0] = 0
		case old:
			if room > 0 && (depth == Compacting || countUsed(h.linesOf(b)) < sparseLines) {
				h.states[b], room = moving, room-1
				h.young = append(h.young, b)
			}
			clear(h.marksOf(b))
			clear(h.linesOf(b))
		}
	}
}

func (h *Heap) forgetHoles() {
	for _, t := range h.tracers() {
		t.small, t.medium = holeAllocator{}, holeAllocator{}
	}
}

func countUsed(lines []bool) (used int) {
	for _, isUsed := range lines {
		if isUsed {
			used++
		}
	}
	return used
}

// sweep frees the blocks that hold nothing alive, and makes the rest old.
func (h *Heap) sweep() {
	t := &h.tracer
	for _, each := range h.tracers() {
		each.small.close(h)
		each.medium.close(h)
	}
	for _, b := range h.young {
		switch {
		case h.states[b] == held:
			h.states[b] = old
			if !t.full {
				h.recyclable = append(h.recyclable, b)
			}
		case h.states[b] == youngLarge && h.isMarked(h.startOf(b)+abi.HeaderSize):
			h.states[b] = oldLarge
		default:
			h.release(b)
		}
	}
	h.young = h.young[:0]
	if t.full {
		h.sweepOld()
	}
	h.oldSize += t.survivors
}

func (h *Heap) sweepOld() {
	h.forgetHoles()
	h.oldSize = 0
	for b := h.top - 1; b < h.top; b-- {
		switch h.states[b] {
		case oldLarge:
			if !h.isMarked(h.startOf(b) + abi.HeaderSize) {
				h.release(b)
			}
		case old:
			if used := countUsed(h.linesOf(b)); used == 0 {
				h.release(b)
			} else if used < linesPerBlock*7/8 {
				h.recyclable = append(h.recyclable, b)
			}
		}
	}
}

// rebudget decides when the next collections come. A nursery grows while much of it survives, since that both gives
// objects longer to die and spreads the cost of copying.
func (h *Heap) rebudget() {
	t := &h.tracer
	switch survived := t.survivors; {
	case t.full:
		live := h.inUse * blockSize
		h.oldBudget = min(live+max(live, minOldBudget, h.nurseryBudget), h.config.Limit-h.nurseryBudget)
		h.trim(h.oldBudget - live + h.nurseryBudget)
		h.oldPressure = h.pressure
	case survived > h.nurseryBudget/16:
		h.nurseryBudget = min(2*h.nurseryBudget, maxNursery, h.config.Limit/4)
	case survived < h.nurseryBudget/256:
		h.nurseryBudget = max(h.nurseryBudget-h.nurseryBudget/8, min(minNursery, h.nurseryBudget))
	}
	h.youngSize, h.promised = 0, 0
}

func (h *Heap) record(c Collection) {
	s := &h.stats
	for generation := range c.Generation + 1 {
		s.Collections[generation]++
	}
	s.TotalPause += c.Pause
	s.LongestPause, s.Last = max(s.LongestPause, c.Pause), c
}
