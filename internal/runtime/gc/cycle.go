package gc

import (
	"sync/atomic"
	"time"

	"github.com/vitro/vitro/internal/base/mem"
)

// A cycle collects the old objects while the program runs.
//
// Marking begins in a minor collection, which shades what the roots refer to. From then on the write barrier dirties the card of
// every store, and each minor collection shades what it finds on cards, in roots and in the objects that it promotes, which are
// black. So after each one, only gray objects refer to white ones. Marking ends in the first that finds little enough gray.

// A phase is how far a cycle is.
type phase uint32

const (
	resting phase = iota
	marking
	sweeping
	compacting
	trimming
)

// A cycle is the state of the one under way. Heap.mu guards it, but for the atomic fields.
type cycle struct {
	phase atomic.Uint32
	// isRipe says that the markers have run out of work, so that the next collection may come early.
	isRipe atomic.Bool
	// isWanted says that another was asked for while this one swept.
	isWanted atomic.Bool
	// isBehind says that threads which allocate must help.
	isBehind atomic.Bool

	// promoted counts the objects that became old while it marked.
	promoted Census
	// Sweeping and trimming go down from the top, and have yet to do the blocks before cursor.
	cursor blockIndex
	// isThorough says that it gives all free memory back.
	isThorough bool
	// firstPause is that of the collection in which it began.
	firstPause time.Duration
	before     Occupancy
}

func (h *Heap) phase() phase { return phase(h.cycle.phase.Load()) }

func (h *Heap) setPhase(p phase) { h.cycle.phase.Store(uint32(p)) }

// IsMarking reports whether a cycle is in the phase that several threads can share.
func (h *Heap) IsMarking() bool { return h.phase() == marking }

// A Demand is what a heap wants done next.
type Demand uint8

// The demands.
const (
	// Nothing lasts until the next collection.
	Nothing Demand = iota
	// MoreWork asks for [Heap.Work].
	MoreWork
	// APause asks for a collection of depth [AsNeeded], unless allocation soon brings one about.
	APause
)

// Demand returns what the heap needs from the background.
func (h *Heap) Demand() Demand {
	if h.wantsPrefault.Load() {
		return MoreWork
	}
	return h.cycleDemand()
}

func (h *Heap) cycleDemand() Demand {
	switch phase := h.phase(); {
	case phase == resting && !h.cycle.isWanted.Load():
		return Nothing
	case phase == resting, phase == compacting, phase == marking && h.cycle.isRipe.Load():
		if h.isPromised() {
			return Nothing
		}
		return APause
	}
	return MoreWork
}

// Work does a slice of that. The program may run meanwhile, and so may a collection and other calls of Work.
func (h *Heap) Work() {
	if h.wantsPrefault.Load() {
		h.prefault()
	} else {
		h.workOnCycle()
	}
}

// workOnCycle takes some tens of microseconds.
func (h *Heap) workOnCycle() {
	if h.phase() == marking {
		h.markOneSlice()
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	switch h.phase() {
	case sweeping:
		h.sweepSome(sweepSlice)
	case trimming:
		h.trimSome()
	}
}

func (h *Heap) markOneSlice() {
	m := h.pool.beginSlice(h)
	if m == nil {
		return
	}
	hadWork := true
	defer func() {
		isBusy := h.pool.giveBack(m)
		if !hadWork && isBusy {
			h.pool.awaitSlice()
		}
		h.cycle.isRipe.Store(!hadWork && !isBusy)
	}()
	if len(m.gray.entries) == 0 {
		hadWork = h.Handles.reviewSome(m)
		return
	}
	if isAllDone := m.mark(markSlice); !isAllDone {
		h.Handles.isRoundOwed.Store(true)
	}
}

// assist has a thread that takes so many bytes pay for them, while the cycle is behind. A slice marks several blocks' worth.
func (h *Heap) assist(size mem.Size) {
	const mostSlices = 16
	for range min(size/blockSize+1, mostSlices) {
		if !h.cycle.isBehind.Load() || h.cycleDemand() != MoreWork {
			return
		}
		h.workOnCycle()
	}
}

// beginCycle comes at the start of a minor collection, which must then read all roots. The last cycle must be swept.
func (h *Heap) beginCycle(roots Roots, isThorough bool) {
	quota := h.nextQuota(isThorough)
	h.dropCandidates()
	h.forgetHoles()
	h.pool.candidates = h.chooseCandidates(quota)
	h.chosenCandidates = len(h.pool.candidates)
	h.pool.outside = roots.Search()
	clear(h.space.live[:h.top])
	h.space.epoch = h.space.epoch.next()
	*h.space.isMarking = true
	h.Handles.beginReview()

	h.cycle.promoted = Census{}
	h.cycle.isThorough = isThorough
	h.cycle.before = h.occupancy()
	h.oldPressure = h.pressure
	h.setPhase(marking)
	h.cycle.isWanted.Store(false)
	h.notifier.approach()
}

// tryToEndMarking comes at the end of a minor collection. It reports whether it was done in time, and counts the objects that it
// queued for their finalizers either way.
func (h *Heap) tryToEndMarking(roots Roots, c *Collection) bool {
	if !h.pool.tryClose() {
		return false
	}
	m := h.pool.takeAll(h)
	defer h.pool.giveBack(m)
	return h.settleMarks(m, roots, c)
}

func (h *Heap) settleMarks(m *marker, roots Roots, c *Collection) bool {
	limit := deadline(time.Now().Add(pauseGoal / 4))
	for h.Handles.isAnyUnseen() {
		if !m.drain(limit) || limit.hasPassed() {
			return false
		}
		h.Handles.reviewSome(m)
	}
	if !m.drain(limit) {
		return false
	}
	h.Handles.isRoundOwed.Store(true)
	h.Handles.examineUndecided()
	defer h.Handles.endExamination()
	s := settlement{heap: h, walk: m, limit: limit}
	if m.outside != nil {
		s.follow = roots.Follow
	}
	h.Handles.traceStrong(m)
	isDone := s.settle()
	c.Finalizable += s.queued
	return isDone
}

// endMarking takes every white object for dead.
func (h *Heap) endMarking() {
	outside := h.pool.outside
	marked := h.pool.close()
	h.endWatch()
	h.space.markings++
	h.forgetFreeLines()
	h.paceAfterCycle(marked.Total(), h.cycle.promoted.Total())
	h.old = marked
	h.old.add(&h.cycle.promoted)
	h.cycle.cursor = h.top
	h.setPhase(sweeping)
	if outside != nil {
		outside.Conclude()
	}
}

func (h *Heap) endWatch() {
	*h.space.isMarking = false
	h.Handles.endReview()
}

// abandonCycle makes way for a full collection that stops the world.
func (h *Heap) abandonCycle() {
	h.pool.close()
	h.endWatch()
	h.dropCandidates()
	h.cycle.isWanted.Store(false)
	h.setPhase(resting)
}
