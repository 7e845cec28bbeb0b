package gc

import (
	"cmp"
	"runtime"

	"github.com/vitro/vitro/internal/base/mem"
)

// Config says how a heap behaves. The zero value works.
type Config struct {
	// Limit bounds the bytes of all blocks in use.
	Limit mem.Size
	// Physical, if not zero, is the memory of the machine. A heap that comes near it is collected more often.
	Physical mem.Size
	// Budget, which the heap shares with the rest of its runtime, bounds all that it keeps in memory.
	Budget *mem.Budget
	// Processors, if not zero, is how many the heap may plan for.
	Processors int
	Mode       Mode
	// Nursery, if not zero, is its size however long the pauses get.
	Nursery mem.Size
	// Conserve, from 1 to 9, is how many tenths of the old space should be in use. Zero leaves that to the heap.
	Conserve int
	// Stress, if not zero, is the most allocations between two collections. The heap is verified after each.
	Stress int
	// StressCycles keeps a cycle always under way, which moves all that it can. The heap is verified after each marking.
	StressCycles bool
}

// IsVerifying reports whether either kind of stress is on.
func (c *Config) IsVerifying() bool { return c.Stress > 0 || c.StressCycles }

// Processors returns how many threads can work on the heap at once.
func (h *Heap) Processors() int {
	return min(cmp.Or(h.config.Processors, runtime.NumCPU()), runtime.GOMAXPROCS(0))
}

// SetMode takes effect at the next collection.
func (h *Heap) SetMode(m Mode) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.mode = m
	h.resizeNursery(h.nurseryBudget)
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
	limit = cmp.Or(limit, DefaultLimit)
	if limit < sizeOfBlocks(h.inUse) {
		return false
	}
	h.config.Limit = min(limit, h.capacity(), h.config.Budget.Limit())
	h.resizeNursery(h.nurseryBudget)
	h.trimToLimit()
	return true
}
