package gc

import "github.com/vitro/vitro/internal/base/mem"

const (
	// minGrowth is how much the old space may always grow between two cycles, and minBatchGrowth between two full collections.
	minGrowth      = 4 << 20
	minBatchGrowth = 16 << 20
	// maxSmallGrowth is how much it may grow at most while it is smaller than that.
	maxSmallGrowth = 24 << 20
)

// A Mode says how a heap collects its old objects when the program does not ask. None lets it fail where that would have made room.
type Mode uint8

// The modes.
const (
	// Interactive runs a cycle so that it ends before the old space has grown by half, or doubled if it grows fast.
	Interactive Mode = iota
	// Patient lets it grow threefold, and leaves an idle heap alone.
	Patient
	// UntilShort waits until memory is short.
	UntilShort
	// Batch stops the world whenever the old space has doubled, and sizes the nursery for throughput.
	Batch
)

// A pacer decides when collections come.
type pacer struct {
	mode          Mode
	nurseryBudget mem.Size
	tenuring      tenuring
	// live is the size of the objects that the last marking found, and liveBlocks that of the old blocks at their fewest since.
	live, liveBlocks mem.Size
	// watchedNursery is how large a nursery may be while a cycle is shown its references.
	watchedNursery mem.Size
	// isChurning says that the last cycle found little alive, and most of what was promoted dead. A larger nursery then pays.
	isChurning bool
	// peak is the most blocks that were in use when one was taken since the last marking ended, and lastPeak the same before that.
	peak, lastPeak int
	// thriftyGrowth is that which would have kept the last cycle's work small beside the program's.
	thriftyGrowth mem.Size
	// runway is how much was promoted while the last cycle marked.
	runway mem.Size
	// wanted is the size of a large object that waits for the next collection.
	wanted mem.Size
	// pressure is the memory outside the heap that objects keep alive, and oldPressure what it was when marking last began.
	pressure, oldPressure mem.Size
	// promised is how large the nursery may grow before the next collection, whatever its budget.
	promised                                  mem.Size
	allocatedSinceIdle, allocatedSinceMarking mem.Size
	// Under stress, stressInterval is the number of allocations between two collections, and untilStress what is left of it.
	stressInterval, untilStress int
	// isNextFullExhaustive is what .NET calls compacting the large heap once.
	isNextFullExhaustive bool
}

func (h *Heap) oldBlocksSize() mem.Size { return sizeOfBlocks(h.inUse) - h.youngSize }

// grown returns by how much the old space has since the last marking: in objects, or in blocks if those are poorly filled.
func (h *Heap) grown() mem.Size {
	return max(h.old.Total()-h.live, h.oldBlocksSize()-h.liveBlocks, 0)
}

// growth returns by how much it may, before the next marking has ended.
func (h *Heap) growth() mem.Size {
	growth := max(h.live/2, minGrowth, min(h.thriftyGrowth, max(h.live, maxSmallGrowth)))
	switch h.mode {
	case Patient:
		growth *= 4
	case UntilShort:
		growth = h.config.Limit
	case Batch:
		growth = max(h.live, minBatchGrowth, h.nurseryBudget)
	}
	if conserve := mem.Size(h.config.Conserve); conserve > 0 {
		growth = min(growth, max(h.live*(10-conserve)/20, minGrowth/2))
	}
	if physical := h.config.Physical; physical > 0 {
		growth = min(growth, max((physical/4*3-h.live)/2, h.live/8, minGrowth))
	}
	// Near the limit, it leaves room for the nursery and for a cycle that is behind.
	room := h.grown() + h.room() + h.youngSize
	return min(growth, max(room/4*3-h.nurseryBudget, room/2, minNursery))
}

// trigger returns the growth at which marking begins.
func (h *Heap) trigger() mem.Size {
	growth := h.growth()
	if h.mode == Batch {
		return growth
	}
	return growth - min(max(h.runway+h.runway/4, growth/4), growth/4*3)
}

// chooseDepth turns what was asked for into what is done.
func (h *Heap) chooseDepth(asked Depth) Depth {
	// Under stress, minor collections in a row test the barrier, and the others move old objects too.
	const stressPeriod = 4
	if asked == AsNeeded && h.config.Stress > 0 && !h.config.StressCycles && h.stats.Collections[0]%stressPeriod == stressPeriod-1 {
		return Compacting
	}
	switch {
	case asked <= Minor && h.isMarkingDue():
		asked = Concurrent
	case asked <= Minor:
		asked = AsNeeded
	case asked < Full && h.phase() == sweeping:
		h.cycle.isWanted.Store(true)
		asked = AsNeeded
	}
	if asked == Concurrent && (h.mode == Batch || h.isNextFullExhaustive) {
		return Full
	}
	return asked
}

func (h *Heap) isMarkingDue() bool {
	switch phase := h.phase(); {
	case phase == marking, phase == sweeping:
		return false
	case h.cycle.isWanted.Load():
		return true
	case h.config.StressCycles:
		return phase != compacting
	}
	return h.grown()+h.youngPromise() > h.trigger()
}

// youngPromise returns what is sure to be added to the old space, if the objects that are too large for the nursery live a while.
func (h *Heap) youngPromise() mem.Size {
	if h.wanted > h.nurseryBudget {
		return h.wanted
	}
	return 0
}

// isCycleBehind reports whether the old space outgrows the marking, or the next marking waits for the sweep.
func (h *Heap) isCycleBehind() bool {
	switch h.phase() {
	case marking:
		return h.grown() > h.growth()
	case sweeping:
		return h.grown() > h.trigger()
	}
	return false
}

// noteShrinking follows whatever frees old blocks.
func (h *Heap) noteShrinking() { h.liveBlocks = min(h.liveBlocks, h.oldBlocksSize()) }

// paceAfterCycle comes before the dead objects leave the count of old ones.
func (h *Heap) paceAfterCycle(marked, promoted mem.Size) {
	// Marking a byte costs some times as much as allocating one.
	const allocatedPerMarked = 32
	promotedShare := float64(h.old.Total()-h.live) / float64(max(h.allocatedSinceMarking, 1))
	h.thriftyGrowth = mem.Size(min(promotedShare, 1) * allocatedPerMarked * float64(marked))
	dead := h.old.Total() - marked - promoted
	h.isChurning = marked < maxNursery/4*3 && dead > (h.old.Total()-h.live)/2
	h.lastPeak, h.peak = h.peak, 0
	h.allocatedSinceMarking = 0
	h.live = marked
	h.liveBlocks = h.oldBlocksSize()
	h.runway = promoted
}

func (h *Heap) paceAfterFull() {
	h.endNursery()
	h.tenuring = tenuring{}
	h.allocatedSinceMarking = 0
	h.live = h.old.Total()
	h.liveBlocks = h.oldBlocksSize()
	h.oldPressure = h.pressure
}

// spareToKeep returns the size of the free blocks that will soon be needed again.
func (h *Heap) spareToKeep() mem.Size {
	return min(h.growth(), max(h.live, minBatchGrowth)) + max(h.nurseryBudget, usualNursery)
}

// spareInSteadyState also keeps those that were needed between the last two markings.
func (h *Heap) spareInSteadyState() mem.Size {
	return max(h.spareToKeep(), sizeOfBlocks(h.lastPeak-h.inUse))
}

// sparseSize returns how many bytes of objects a block must have, not to be worth emptying.
func (h *Heap) sparseSize() mem.Size {
	if h.config.StressCycles {
		return blockSize
	}
	return blockSize * max(mem.Size(h.config.Conserve), 4) / 10
}

// IsWorthCollecting reports whether the generations up to one have used most of what they may before their next collection.
func (h *Heap) IsWorthCollecting(generation int) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if generation == 0 {
		return h.youngSize > h.nurseryBudget/4*3
	}
	return h.grown() > h.trigger()/4*3
}

// MayIdle reports whether the program lets the heap be collected for being idle.
func (h *Heap) MayIdle() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.mode == Interactive && h.promised == 0
}

// BeginIdling reports whether a cycle of depth [Idle] is worth its time: the heap is large, and was in use since the last one.
func (h *Heap) BeginIdling() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.oldBlocksSize() < 2*minGrowth || h.allocatedSinceIdle < h.oldBlocksSize()/8 {
		return false
	}
	h.allocatedSinceIdle = 0
	return true
}

// IsFragmented reports whether much of the old blocks is not in use.
func (h *Heap) IsFragmented() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.oldBlocksSize()-h.old.Total() > max(h.old.Total()/4, minGrowth)
}

// AddPressure counts memory outside the heap that objects keep alive. A collection is due once so much came since the last marking
// began as was alive before, in the heap and outside. It is a full one if that has outrun the marking.
func (h *Heap) AddPressure(size mem.Size) (depth Depth, isDue bool) {
	const minPressure = 4 << 20
	h.mu.Lock()
	defer h.mu.Unlock()
	h.pressure = max(h.pressure+min(size, h.config.Limit), 0)
	h.oldPressure = min(h.oldPressure, h.pressure)
	depth = Concurrent
	if h.IsMarking() {
		depth = Full
	}
	mayCollect := h.promised == 0 && !h.cycle.isWanted.Load()
	return depth, mayCollect && h.pressure-h.oldPressure > max(minPressure, h.old.Total()+h.oldPressure)
}
