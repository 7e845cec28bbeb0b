package gc

import (
	"cmp"
	"time"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
)

// A minor collection takes as long as its survivors and dirty cards make it, and a smaller nursery has fewer of both.

const (
	// pauseGoal is how long one should take.
	pauseGoal = time.Millisecond

	minNursery   = 256 << 10
	usualNursery = 4 << 20
	// maxNursery is as large as a nursery grows while pauses matter, and maxBatchNursery while they do not.
	maxNursery      = 16 << 20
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

// paceAfterTracing sizes the next nursery that is traced. Beyond the usual size one grows only while much of it survives, since that both gives
// objects longer to die and spreads the cost of copying.
func (h *Heap) paceAfterTracing(cost minorCost) {
	size := h.nurseryBudget
	wanted := max(size, usualNursery)
	switch {
	case size < usualNursery:
	case cost.reachable > size/16:
		wanted = 2 * size
	case cost.reachable < size/256:
		wanted = max(size-size/8, usualNursery)
	}
	if h.mode != Batch {
		wanted = min(wanted, size+size/4)
		// One that came early, for cards or for a cycle, tells only whether it took too long.
		if !cost.isSlight() && (cost.traced > pauseGoal || h.youngSize > size/2) {
			fitting := float64(min(h.youngSize, size)) * float64(pauseGoal) / float64(cost.traced+1)
			wanted = min(wanted, mem.Size(min(fitting, maxBatchNursery)))
		}
	}
	h.resizeNursery(wanted)
	switch {
	case h.config.StressCycles:
		// Every third nursery is not traced.
		h.tenuring = tenuring{left: mem.Size(h.stats.Collections[0] % 3 / 2)}
	case h.youngSize > size/2 || cost.cards >= abi.MaxDirtiedCards:
		isMuchAlive := cost.reachable > h.youngSize/3 && !cost.isSlight()
		h.tenuring.choose(isMuchAlive && wanted <= size+size/8 && h.mayTenure())
	}
}

func (h *Heap) endNursery() {
	h.allocatedSinceIdle += h.youngSize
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
