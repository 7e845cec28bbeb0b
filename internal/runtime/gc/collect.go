package gc

import (
	"errors"
	"time"

	"github.com/vitro/vitro/internal/base/mem"
)

// Depth says how much of the heap a collection examines.
type Depth uint8

// The depths.
const (
	// AsNeeded empties the nursery, and begins or advances a cycle when that is due. Without cycles, it is then Full.
	AsNeeded Depth = iota
	// Minor is AsNeeded, and surely frees the young objects that are dead.
	Minor
	// Concurrent is AsNeeded with a cycle due.
	Concurrent
	// Idle is Concurrent, with a cycle that gives all free memory back to the system.
	Idle
	// Full examines everything at once.
	Full
	// Compacting is Full, and moves all that may move and has room to, except what .NET keeps in its heap of large objects.
	Compacting
	// Exhaustive moves that too, and gives all free memory back to the system.
	Exhaustive
)

// Collect frees what the roots do not reach. All mutators must be retired, and their threads stopped. The generation is
// only counted: it is the one that the program asked for, or 0.
func (h *Heap) Collect(roots Roots, depth Depth, generation int) (err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	mustTrace := depth == Minor
	depth = h.chooseDepth(depth)
	if depth >= Full && generation == 0 {
		generation = MaxGeneration
	}
	if generation == MaxGeneration && h.isNextFullExhaustive {
		depth, h.isNextFullExhaustive = Exhaustive, false
	}
	c := Collection{Generation: generation, Compacted: depth != Full, Before: h.occupancy()}
	if depth >= Full {
		h.collectFully(roots, depth, &c)
	} else {
		h.collectYoung(roots, depth, mustTrace, &c)
		err = h.advanceCycle(roots, &c)
	}
	h.trimToLimit()
	h.cycle.isRipe.Store(false)
	h.cycle.isBehind.Store(h.isCycleBehind())
	h.record(c)
	h.notifyOfFull(c)
	if h.config.Stress > 0 {
		err = errors.Join(err, h.verify())
	}
	return err
}

// collectYoung is a minor collection. It may begin a cycle, or empty some of that one's candidates.
func (h *Heap) collectYoung(roots Roots, depth Depth, mustTrace bool, c *Collection) {
	began := time.Now()
	wasWatching := h.isCycleWatching()
	h.promoteBornOld()
	isTraced := mustTrace || !h.tenuring.isOn()
	if !isTraced {
		c.Survivors = h.tenure()
	}
	scope := ActiveThreads
	var evacuees []blockIndex
	switch phase := h.phase(); {
	case phase == marking:
	case depth != AsNeeded:
		h.beginCycle(roots, depth == Idle)
		c.beginsCycle = true
		scope = AllThreads
	case phase == compacting:
		evacuees = h.takeEvacuees()
	}
	if len(evacuees) > 0 {
		scope = AllThreads
		c.Generation = 1
	}
	cost := h.scavenge(roots, scope, evacuees, c)
	if isTraced {
		h.paceAfterTracing(cost)
	}
	if wasWatching && scope == ActiveThreads {
		h.paceWhileWatching(time.Since(began))
	}
	h.endNursery()
	h.noteShrinking()
}

// advanceCycle follows a minor collection. It fails only if the heap is verified.
func (h *Heap) advanceCycle(roots Roots, c *Collection) (err error) {
	switch phase := h.phase(); {
	case phase == marking && c.beginsCycle && h.config.StressCycles:
		h.pool.open()
	case phase == marking && h.tryToEndMarking(roots, c):
		c.Generation = MaxGeneration
		c.IsConcurrent = true
		c.Compacted = false
		h.endMarking()
		if h.config.IsVerifying() {
			err = errors.Join(h.verify(), h.verifyRoots(roots))
		}
		h.sweepSome(2 * sweepSlice)
	case phase == marking:
		h.pool.open()
	case phase == compacting && len(h.pool.candidates) == 0:
		h.dropCandidates()
		h.beginTrimming()
	}
	return err
}

// scavenge makes the young objects that are alive old, and frees the rest. It empties some old blocks likewise.
func (h *Heap) scavenge(roots Roots, scope Scope, evacuees []blockIndex, c *Collection) minorCost {
	t := h.tracers[0]
	t.begin(false, nil, h.pool.borrow(h))
	if len(evacuees) == 0 {
		t.copyDeadline = h.copyDeadline()
	}
	h.Handles.examineChanged()
	t.findPinned(roots, scope)
	for _, b := range evacuees {
		h.condemn(b)
	}
	t.pinAll()
	roots.Exact(scope, t.visit)
	if h.pool.outside == nil {
		roots.Conditional(scope, t.visit)
	} else {
		roots.Conditional(scope, t.update)
	}

	began := time.Now()
	// When marking begins every old object is white, so the marker will read it anyway.
	t.showsCards = t.marker != nil && !c.beginsCycle
	t.scanCards(t.showsCards || len(h.young)+len(h.large.young) > 0)
	h.Handles.traceStrong(t)
	s := settlement{heap: h, walk: t}
	s.settle()
	took := time.Since(began)

	if t.marker != nil {
		h.Handles.reviewExamined(t.marker)
		h.pool.giveBack(t.marker)
	}
	h.endTracing()
	h.sweepYoung()
	h.countPromoted(&t.survivors)
	c.Survivors += t.found()
	c.Pinned, c.Finalizable = t.pinned, s.queued
	return minorCost{traced: took, reachable: s.reachable, cards: t.cards}
}

func (h *Heap) countPromoted(promoted *Census) {
	h.old.add(promoted)
	if *h.space.isMarking {
		h.cycle.promoted.add(promoted)
	}
}

func (t *tracer) begin(isFull bool, outside Outside, m *marker) {
	t.isFull = isFull
	t.outside = outside
	t.marker = m
	t.copyDeadline = never
	t.showsCards = false
	t.keepsInPlace = false
	t.tally = tally{}
}

// findPinned finds the objects under the words of stacks and under pinned handles.
func (t *tracer) findPinned(roots Roots, scope Scope) {
	t.ambiguous = t.ambiguous[:0]
	roots.Ambiguous(scope, func(words []mem.Addr) {
		for _, value := range words {
			t.addAmbiguous(value)
		}
	})
	for handle := range t.heap.Handles.each(PinnedHandle) {
		t.addAmbiguous(handle.Target())
	}
	t.resolveAmbiguous()
}

func (t *tracer) pinAll() {
	for _, object := range t.ambiguous {
		t.pin(object)
		if t.marker != nil {
			t.marker.shade(object)
		}
	}
}

func (h *Heap) endTracing() {
	h.Handles.endExamination()
	for _, t := range h.tracers {
		t.small.close(h)
		t.medium.close(h)
		t.gray.reset()
	}
}
