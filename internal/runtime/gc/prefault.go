package gc

import "github.com/vitro/vitro/internal/base/mem"

// The first touch of a huge page can take milliseconds, under a hypervisor above all. So a heap that grows has the pages ahead of
// its top touched in the background, and not by a collection or by the program.

const (
	hugePageBlocks = 2 << 20 / blockSize
	// prefaultFrom leaves a small heap small.
	prefaultFrom = 16 << 20 / blockSize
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

func (h *Heap) prefault() { h.takeUnfaulted().Populate() }

// takeUnfaulted returns the next huge page.
func (h *Heap) takeUnfaulted() mem.Region {
	h.mu.Lock()
	defer h.mu.Unlock()
	first := max(h.prefaulted, h.top)
	end := min(first/hugePageBlocks*hugePageBlocks+hugePageBlocks, blockIndex(len(h.space.states)))
	if first == end || h.openUpTo(end) != nil {
		h.wantsPrefault.Store(false)
		return mem.Region{}
	}
	h.prefaulted = end
	h.planPrefault()
	return mem.Region{Base: h.space.startOf(first), Size: sizeOfBlocks(int(end - first))}
}

// discardPrefaulted gives those pages back.
func (h *Heap) discardPrefaulted() {
	if h.prefaulted > h.top {
		h.discard(h.top, h.prefaulted, 0)
		h.prefaulted = h.top
	}
	h.wantsPrefault.Store(false)
}
