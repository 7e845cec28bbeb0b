package gc

import "github.com/vitro/vitro/internal/base/mem"

const (
	minNursery = 4 << 20
	// MaxNursery is the most that is allocated between two collections.
	MaxNursery = 64 << 20
	// minOldBudget is how much the old space may always grow between two full collections.
	minOldBudget = 16 << 20
)

// Patience says how long a heap puts off full collections that the program does not ask for.
type Patience uint8

// The degrees of patience. None lets the heap fail where a collection would have made room.
const (
	// Usual lets the old space double.
	Usual Patience = iota
	// Patient lets it grow fourfold.
	Patient
	// UntilShort waits until memory is short.
	UntilShort
)

// A pacer decides when collections come.
type pacer struct {
	nurseryBudget mem.Size
	// live is the size of the blocks that the last full collection left.
	live     mem.Size
	patience Patience
	// pressure is the memory outside the heap that objects keep alive, and oldPressure what it was at the last full collection.
	pressure, oldPressure mem.Size
	// promised is how large the nursery may grow before the next collection, whatever its budget.
	promised mem.Size
	// Under stress, stressInterval is the number of allocations between two collections, and untilStress what is left of it.
	stressInterval, untilStress int
	// isNextFullExhaustive is what .NET calls compacting the large heap once.
	isNextFullExhaustive bool
}

func (h *Heap) startPacing() {
	h.nurseryBudget = min(minNursery, h.config.Limit/4)
}

// oldBudget returns the size of old blocks beyond which a collection is full.
func (h *Heap) oldBudget() mem.Size {
	growth := max(h.live, minOldBudget, h.nurseryBudget)
	switch h.patience {
	case Patient:
		growth *= 3
	case UntilShort:
		growth = h.config.Limit
	}
	if physical := h.config.Physical; physical > 0 {
		growth = min(growth, max((physical/4*3-h.live)/2, h.live/8, minOldBudget))
	}
	return min(h.live+growth, max(h.limit()-h.nurseryBudget, (h.live+h.limit())/2))
}

// isCollectionDue reports whether the nursery has no budget for some more bytes. It must also leave room for its survivors.
func (h *Heap) isCollectionDue(size mem.Size) bool {
	if h.youngSize+size <= h.promised {
		return false
	}
	return h.youngSize+size > h.nurseryBudget || sizeOfBlocks(len(h.young))+size > max(h.room(), minNursery/16)
}

// isStressDue counts an allocation. The interval starts at one and grows by a sixteenth until it is the one that was asked
// for, so that a program that allocates little is collected many times too.
func (h *Heap) isStressDue() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.untilStress--
	if h.untilStress > 0 {
		return false
	}
	h.stressInterval = min(h.stressInterval+h.stressInterval/16+1, h.config.Stress)
	h.untilStress = h.stressInterval
	return true
}

func (h *Heap) neededDepth() Depth {
	// Under stress, minor collections in a row test the barrier, and the others move old objects too.
	const stressPeriod = 4
	if h.config.Stress > 0 && h.stats.Collections[0]%stressPeriod == stressPeriod-1 {
		return Compacting
	}
	if h.oldBlocksSize() > h.oldBudget() {
		return Full
	}
	return Minor
}

func (h *Heap) oldBlocksSize() mem.Size { return sizeOfBlocks(h.inUse) - h.youngSize }

// adjustBudgets follows a collection. A nursery grows while much of it survives, since that both gives objects longer to die
// and spreads the cost of copying.
func (h *Heap) adjustBudgets(depth Depth) {
	switch survived := h.tracer.reachable; {
	case depth >= Full:
		h.live = sizeOfBlocks(h.inUse)
		h.oldPressure = h.pressure
		keep := min(h.oldBudget()-h.live, max(h.live, minOldBudget)) + h.nurseryBudget
		if depth == Exhaustive {
			keep = 0
		}
		h.trim(keep)
	case survived > h.nurseryBudget/16:
		h.nurseryBudget = min(2*h.nurseryBudget, MaxNursery, h.config.Limit/4)
	case survived < h.nurseryBudget/256:
		h.nurseryBudget = max(h.nurseryBudget-h.nurseryBudget/8, min(minNursery, h.nurseryBudget))
	}
	h.youngSize, h.promised = 0, 0
}

// IsWorthCollecting reports whether the generations up to one have used most of what they may before their next collection.
func (h *Heap) IsWorthCollecting(generation int) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if generation == 0 {
		return h.youngSize > h.nurseryBudget/4*3
	}
	return h.oldBlocksSize()-h.live > (h.oldBudget()-h.live)/4*3
}

// SetPatience takes effect at the next collection.
func (h *Heap) SetPatience(p Patience) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.patience = p
}

// SetNextFullExhaustive says whether the next collection of the oldest generation is [Exhaustive], however it comes about.
func (h *Heap) SetNextFullExhaustive(is bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.isNextFullExhaustive = is
}

// IsNextFullExhaustive reports whether such a collection is still to come.
func (h *Heap) IsNextFullExhaustive() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.isNextFullExhaustive
}

// SetLimit changes the limit, or lifts it for zero. It fails if the heap already holds more, and it keeps the limit within
// what was reserved.
func (h *Heap) SetLimit(limit mem.Size) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if limit == 0 {
		limit = DefaultLimit
	}
	if limit < sizeOfBlocks(h.inUse) {
		return false
	}
	h.config.Limit = min(limit, h.capacity(), h.config.Budget.Limit())
	h.nurseryBudget = min(h.nurseryBudget, h.config.Limit/4)
	return true
}

// AddPressure counts memory outside the heap that objects keep alive. It reports whether so much came since the last
// full collection that another is due: as much as was alive before, in the heap and outside.
func (h *Heap) AddPressure(size mem.Size) bool {
	const minPressure = 4 << 20
	h.mu.Lock()
	defer h.mu.Unlock()
	h.pressure = max(h.pressure+min(size, h.config.Limit), 0)
	h.oldPressure = min(h.oldPressure, h.pressure)
	return h.promised == 0 && h.pressure-h.oldPressure > max(minPressure, h.oldSize+h.oldPressure)
}

// Promise puts off the next collection until objects of a total size are made. It fails if they might not fit.
func (h *Heap) Promise(size mem.Size) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	// The ends of buffers go unused, and they are at most half of each.
	if size > h.room()/2 {
		return false
	}
	h.promised = h.youngSize + 2*size + blockSize
	return true
}
