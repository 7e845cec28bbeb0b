package gc

import (
	"cmp"
	"time"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
)

// A minor collection takes as long as its survivors and dirty cards make it, and a smaller nursery has fewer of both.

const (
	// pauseGoal is how long one should take. It is stretched for a program with a small heap that would otherwise spend much of its
	// time on objects which are about to die.
	pauseGoal     = time.Millisecond
	stretchedGoal = 8 * time.Millisecond

	minNursery   = 128 << 10
	usualNursery = 4 << 20
	// maxNursery is as large as a nursery grows while pauses matter, and maxBatchNursery while they do not.
	maxNursery      = 32 << 20
	maxBatchNursery = 64 << 20
)

// A minorCost is what a minor collection spent on the part of its work that depends on the nursery's size.
type minorCost struct {
	traced time.Duration
	// reachable is the size of the survivors that do not just wait for a finalizer.
	reachable mem.Size
	cards     int
}

// isSlight reports whether the work was so little that its time tells more of the machine's load than of the program.
func (c minorCost) isSlight() bool { return c.reachable+mem.Size(c.cards*cardSize) < minNursery }

// MaxNursery returns the most that is allocated between two collections.
func (h *Heap) MaxNursery() mem.Size {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.largestNursery()
}

func (h *Heap) largestNursery() mem.Size {
	largest := mem.Size(maxNursery)
	if h.mode == Batch {
		largest = maxBatchNursery
	}
	if h.config.StressCycles {
		largest = 2 * minNursery
	}
	return min(cmp.Or(h.config.Nursery, largest), h.config.Limit/4)
}

func (h *Heap) resizeNursery(size mem.Size) {
	h.nurseryBudget = min(cmp.Or(h.config.Nursery, max(size, minNursery)), h.largestNursery())
}

// paceAfterTracing chooses the size of the next nursery, and whether that is traced.
func (h *Heap) paceAfterTracing(cost minorCost) {
	// One that came early, for a cycle or because the program asked, tells little.
	wasFull := h.youngSize > h.nurseryBudget/2 || cost.cards >= abi.MaxDirtiedCards
	if wasFull {
		h.resizeNursery(h.wantedNursery(cost))
		h.tenuring.choose(cost.reachable > h.youngSize/2 && !cost.isSlight() && !h.isChurning && h.mayTenure())
	}
	if h.config.StressCycles {
		h.tenuring = tenuring{}
		if h.stats.Collections[0]%3 == 0 {
			h.tenuring.left = blockSize
		}
	}
}

// wantedNursery grows one beyond the usual size only while some of it survives, since that gives objects longer to die. If most does,
// it takes a cycle to tell whether they would.
func (h *Heap) wantedNursery(cost minorCost) mem.Size {
	size := h.nurseryBudget
	wanted := size
	switch {
	case size < usualNursery:
		wanted = min(2*size, usualNursery)
	case cost.reachable > size/2 && h.mode != Batch && !h.isChurning:
	case cost.reachable > size/16:
		wanted = 2 * size
	case h.isFixedCostHigh():
		wanted = max(size, 2*usualNursery)
	case cost.reachable < size/256:
		wanted = max(size-size/8, usualNursery)
	}
	if h.mode == Batch || cost.isSlight() {
		return wanted
	}
	goal := pauseGoal
	if isCostly := cost.traced > time.Since(h.resumed)/20; isCostly && h.isChurning {
		goal = stretchedGoal
	}
	return min(wanted, fitting(min(h.youngSize, size), cost.traced, goal))
}

// isFixedCostHigh reports whether pauses were long and frequent enough to show in a server's slowest hundredth of answers.
func (h *Heap) isFixedCostHigh() bool {
	return h.stats.Last.Pause > pauseGoal/8 && h.stats.Last.RecentShare > 0.003
}

// fitting returns the size of the nursery that would have met a goal.
func fitting(size mem.Size, took, goal time.Duration) mem.Size {
	return mem.Size(min(float64(size)*float64(goal)/float64(took+1), maxBatchNursery))
}

// copyDeadline returns when a minor collection should stop copying.
func (h *Heap) copyDeadline() deadline {
	if h.mode == Batch || h.isChurning && h.nurseryBudget > usualNursery || h.config.IsVerifying() {
		return never
	}
	return deadline(time.Now().Add(pauseGoal * 3 / 2))
}

func (h *Heap) endNursery() {
	h.allocatedSinceIdle += h.youngSize
	h.allocatedSinceMarking += h.youngSize
	h.youngSize = 0
	h.promised = 0
	h.wanted = 0
}

// nurserySize returns the budget of the present nursery. A cycle makes each reference cost more, so it has a bound of its own.
func (h *Heap) nurserySize() mem.Size {
	size := h.nurseryBudget
	if h.tenuring.isOn() && !h.config.StressCycles {
		size = tenuredNursery
	}
	if h.isCycleWatching() && !h.isChurning && h.config.Nursery == 0 {
		size = min(size, max(h.watchedNursery, minNursery))
	}
	return size
}

func (h *Heap) isCycleWatching() bool { return *h.space.isMarking || len(h.pool.candidates) > 0 }

// paceWhileWatching follows a collection that has shown a cycle its references.
func (h *Heap) paceWhileWatching(took time.Duration) {
	size := max(h.watchedNursery, minNursery)
	if h.youngSize >= size/2 || took > pauseGoal {
		h.watchedNursery = min(2*size, usualNursery, fitting(max(h.youngSize, minNursery), took, pauseGoal))
	}
}

// isCollectionDue reports whether the nursery has no budget for some more bytes. It must also leave room for its survivors.
func (h *Heap) isCollectionDue(size mem.Size) bool {
	if h.youngSize+size <= h.promised {
		return false
	}
	isRipe := h.cycle.isRipe.Load() && h.phase() == marking
	return isRipe || h.youngSize+size > h.nurserySize() || sizeOfBlocks(len(h.young))+size > max(h.room(), 2*minNursery)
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

func (h *Heap) isPromised() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.promised > 0
}

// MindsCards reports whether a thread that has dirtied its share of cards should collect, to keep the pause short.
func (h *Heap) MindsCards() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.promised == 0 && h.mode != Batch && h.config.Nursery == 0
}
