package gc

import (
	"github.com/vitro/vitro/internal/base/mem"
)

// A cycle begins by choosing sparse blocks as candidates. While it marks, it remembers for each the cards and handles that refer
// into it, and minor collections go on adding to those. After the sweep, each minor collection empties a few candidates along with
// the nursery: it takes what was remembered for dirty cards and changed handles.

const (
	// A cycle takes as many candidates as the last one had time to empty, within these bounds.
	leastQuota = 256
	mostQuota  = 16 << 10
	// candidateWindow bounds the blocks that it looks at to choose them.
	candidateWindow = 64 << 10
	// minCandidates is as few as repay the steps.
	minCandidates = 32
	// maxRemembered is how many references a block may have from elsewhere. One with more holds something popular, and stays.
	maxRemembered = 1 << 10
	// A step ends once it has taken stepCards of them, or stepSize bytes of objects.
	stepCards = 1 << 10
	stepSize  = 96 << 10
)

// A reference says that a card or a handle holds one into a block.
type reference struct {
	block blockIndex
	from  mem.Addr
}

// An evacuee is a candidate, with what refers into it. A card is safe to read even if its objects have moved or died since.
type evacuee struct {
	block blockIndex
	// count is the length of its list in markPool.remembered, and last the index of the latest entry.
	count, last int
}

func (e evacuee) isPopular() bool { return e.count == maxRemembered }

// isSparse reports whether a small block is worth emptying.
func (h *Heap) isSparse(b blockIndex) bool {
	return mem.Size(h.space.live[b]) < h.sparseSize() && !h.space.blocks[b].keepsPins
}

// nextQuota comes before the last cycle's candidates are dropped.
func (h *Heap) nextQuota(isThorough bool) int {
	switch left := len(h.pool.candidates); {
	case isThorough:
		return mostQuota
	case left > 0:
		return max(h.chosenCandidates-left, leastQuota)
	}
	return min(max(2*h.chosenCandidates, leastQuota), mostQuota)
}

func (h *Heap) chooseCandidates(quota int) (chosen []evacuee) {
	s := &h.space
	for range min(h.top, candidateWindow) {
		h.compactionCursor = (h.compactionCursor + 1) % h.top
		if b := h.compactionCursor; s.states[b] == old && h.isSparse(b) {
			chosen = append(chosen, evacuee{block: b})
		}
		if len(chosen) == quota {
			break
		}
	}
	if len(chosen) < minCandidates && !h.config.StressCycles {
		return nil
	}
	for i, e := range chosen {
		s.states[e.block] = candidate
		s.blocks[e.block].candidate = uint16(i)
	}
	return chosen
}

// remember needs the lock.
func (p *markPool) remember(s *space, references []reference) {
	for _, r := range references {
		e := &p.candidates[s.blocks[r.block].candidate]
		if e.isPopular() || e.count > 0 && p.remembered.entries[e.last] == r.from {
			continue
		}
		index := len(p.remembered.entries)
		p.remembered.push(r.from)
		p.remembered.push(mem.Addr(e.last))
		e.last = index
		e.count++
	}
}

// recall has the next collection find what refers into a candidate.
func (h *Heap) recall(e evacuee) {
	entries := h.pool.remembered.entries
	index := e.last
	for range e.count {
		if from := entries[index]; h.space.Contains(from) {
			h.space.cards.Dirty(from)
		} else {
			h.Handles.noteChange(h.Handles.indexOf(Handle(from)))
		}
		index = int(entries[index+1])
	}
}

// takeEvacuees returns the blocks for one step, and has the collection find what refers into them. No marker may be at work.
func (h *Heap) takeEvacuees() (blocks []blockIndex) {
	s := &h.space
	cards, size := 0, mem.Size(0)
	for len(h.pool.candidates) > 0 && cards < stepCards && size < stepSize {
		last := len(h.pool.candidates) - 1
		e := h.pool.candidates[last]
		h.pool.candidates = h.pool.candidates[:last]
		if s.states[e.block] != candidate {
			continue
		}
		if e.isPopular() || !h.isSparse(e.block) || h.roomToCompact() < h.youngSize+2*stepSize {
			h.spareCandidate(e.block)
			continue
		}
		h.recall(e)
		cards += e.count
		size += max(mem.Size(s.live[e.block]), lineSize)
		blocks = append(blocks, e.block)
	}
	return blocks
}

// condemn makes a candidate part of the nursery, once the words of stacks have been looked up in it.
func (h *Heap) condemn(b blockIndex) {
	s := &h.space
	s.eachOld(b, func(object mem.Addr) {
		size := SizeOf(object)
		h.old[spaceOf(*headerOf(object), size)] -= size
	})
	s.forgetObjects(b)
	s.states[b] = evacuating
	h.young = append(h.young, b)
}

// spareCandidate makes it an old block again. If it is not swept yet, the sweep lists it.
func (h *Heap) spareCandidate(b blockIndex) {
	h.space.states[b] = old
	if h.phase() == compacting {
		h.listByUse(b, h.space.usedLines(b))
	}
}

func (h *Heap) dropCandidates() {
	for _, e := range h.pool.candidates {
		if h.space.states[e.block] == candidate {
			h.spareCandidate(e.block)
		}
	}
	h.pool.candidates = nil
	h.pool.remembered.reset()
}
