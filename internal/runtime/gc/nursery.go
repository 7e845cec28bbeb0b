package gc

import (
	"cmp"
	"time"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
)

// A minor collection takes as long as its survivors and dirty cards make it, and a smaller nursery has fewer of both.

const (
	// pauseGoal is how long one should take. It is stretched for a program that would otherwise spend much of its time copying
	// objects which are about to die.
	pauseGoal     = time.Millisecond
	stretchedGoal = 4 * time.Millisecond

	minNursery   = 256 << 10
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
func (c minorCost) isSlight() bool { return c.reachable+mem.Size(c.cards*cardSize) < minNursery/2 }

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
		largest = minNursery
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
		h.noteSurvival(float64(cost.reachable) / float64(max(h.youngSize, 1)))
		h.resizeNursery(h.wantedNursery(cost))
		h.tenuring.choose(h.isMostLasting() && cost.reachable > h.youngSize/2 && h.mayTenure())
	}
	if h.config.StressCycles {
		h.tenuring = tenuring{}
		if h.stats.Collections[0]%3 == 0 {
			h.tenuring.left = blockSize
		}
	}
}

func (h *Heap) noteSurvival(share float64) {
	const weight = 0.25
	if h.survival == 0 {
		h.survival = share
	}
	h.survival += weight * (share - h.survival)
}

// isMostLasting reports whether so much survives that a larger nursery would not help.
func (h *Heap) isMostLasting() bool { return h.survival > 0.7 }

// wantedNursery grows one beyond the usual size only while much of it survives, since that gives objects longer to die.
func (h *Heap) wantedNursery(cost minorCost) mem.Size {
	size := h.nurseryBudget
	wanted := size
	switch {
	case size < usualNursery:
		wanted = min(2*size, usualNursery)
	case cost.reachable > size/16:
		wanted = 2 * size
	case cost.reachable < size/256:
		wanted = max(size-size/8, usualNursery)
	}
	if h.mode == Batch || cost.isSlight() {
		return wanted
	}
	goal := pauseGoal
	if isCostly := cost.traced > time.Since(h.resumed)/20; isCostly && !h.isMostLasting() {
		goal = stretchedGoal
	}
	fitting := float64(min(h.youngSize, size)) * float64(goal) / float64(cost.traced+1)
	return mem.Size(min(float64(wanted), fitting))
}

func (h *Heap) endNursery() {
	h.allocatedSinceIdle += h.youngSize
	h.allocatedSinceMarking += h.youngSize
	h.youngSize = 0
	h.promised = 0
	h.wanted = 0
}

// nurserySize returns the budget of the present nursery. One that is not traced costs the same for each byte, whatever survives.
func (h *Heap) nurserySize() mem.Size {
	if h.tenuring.isOn() && !h.config.StressCycles {
		return usualNursery / 2
	}
	return h.nurseryBudget
}

// isCollectionDue reports whether the nursery has no budget for some more bytes. It must also leave room for its survivors.
func (h *Heap) isCollectionDue(size mem.Size) bool {
	if h.youngSize+size <= h.promised {
		return false
	}
	isRipe := h.cycle.isRipe.Load() && h.phase() == marking
	return isRipe || h.youngSize+size > h.nurserySize() || sizeOfBlocks(len(h.young))+size > max(h.room(), minNursery)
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
