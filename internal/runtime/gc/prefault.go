package gc

import (
	"time"

	"github.com/vitro/vitro/internal/base/mem"
)

// The first touch of a huge page can take milliseconds, under a hypervisor above all. So a heap that grows has huge pages ahead of
// its top touched in the background. Where the program gets there first, it has small ones.

const (
	hugePageBlocks = 2 << 20 / blockSize
	// prefaultFrom leaves a small heap small.
	prefaultFrom = 12 << 20 / blockSize
	// The lead is a sixteenth of the heap, within these bounds.
	minPrefaultLead = 2 * hugePageBlocks
	maxPrefaultLead = 8 * hugePageBlocks
)

// planPrefault follows the taking of a few blocks. Under a limit that is near, memory matters more.
func (h *Heap) planPrefault() {
	h.prefaulted = max(h.prefaulted, h.top)
	lead := min(max(h.top/16, minPrefaultLead), maxPrefaultLead)
	h.wantsPrefault.Store(h.top >= prefaultFrom && h.prefaulted < h.top+lead && h.config.Budget == nil &&
		h.room() > 4*sizeOfBlocks(maxPrefaultLead))
}

func (h *Heap) prefault() {
	page := h.takeUnfaulted()
	if page.Size == 0 {
		return
	}
	h.preferHugePages(page)
	began := time.Now()
	page.Sub(0, mem.PageSize).Touch()
	// A thread that catches up waits for the whole of a huge page, so where that takes long, small ones are better.
	if time.Since(began) > 2*pauseGoal {
		h.areHugePagesSlow.Store(true)
	}
	page.Touch()
	for _, part := range h.space.tablesOf(h.space.indexOf(page.Base), h.space.indexOf(page.End())) {
		wholePagesOf(part).Touch()
	}
}

// preferHugePages leaves a heap with a budget its small ones, since the system may fill a huge one again after a part is given back.
func (h *Heap) preferHugePages(r mem.Region) {
	if h.config.Budget == nil && !h.areHugePagesSlow.Load() {
		r.PreferHugePages()
	}
}

// takeUnfaulted returns the next huge page.
func (h *Heap) takeUnfaulted() mem.Region {
	h.mu.Lock()
	defer h.mu.Unlock()
	// Once the program has caught up, a gap keeps it from waiting for the very next page.
	first := h.prefaulted
	if first <= h.top {
		first = mem.AlignUp(h.top, hugePageBlocks) + hugePageBlocks
	}
	end := first + hugePageBlocks
	if int(end) > len(h.space.states) || h.openUpTo(end) != nil {
		h.wantsPrefault.Store(false)
		return mem.Region{}
	}
	h.prefaulted = end
	h.planPrefault()
	return mem.Region{Base: h.space.startOf(first), Size: sizeOfBlocks(hugePageBlocks)}
}

// discardPrefaulted gives those pages back.
func (h *Heap) discardPrefaulted() {
	if h.prefaulted > h.top {
		h.discard(h.top, h.prefaulted, 0)
		h.prefaulted = h.top
	}
	h.wantsPrefault.Store(false)
}
