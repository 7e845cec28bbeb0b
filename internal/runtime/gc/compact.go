package gc

import (
	"github.com/vitro/vitro/internal/base/mem"
)

// A cycle begins by choosing sparse blocks as candidates. While it marks, it remembers for each the cards and handles that refer
// into it, and minor collections go on adding to those. After the sweep, each minor collection empties a few candidates along with
// the nursery: it takes what was remembered for dirty cards and changed handles.

const (
	// maxCandidates bounds the blocks that one cycle empties, and candidateWindow those that it looks at to choose them.
	maxCandidates   = 8 << 10
	candidateWindow = 64 << 10
	// minCandidates is as few as repay the steps.
	minCandidates = 32
	// maxRemembered is how many references a block may have from elsewhere. One with more holds something popular, and stays.
	maxRemembered = 1 << 10
	// A step ends once it has taken stepCards of them, or stepSize bytes of objects.
	stepCards = 2 << 10
	stepSize  = 96 << 10
)

// A cardIndex counts cards from the heap's start.
type cardIndex uint64

// A reference says that a card holds one into a block.
type reference struct {
	block blockIndex
	card  cardIndex
}

// An evacuee is a candidate, with what refers into it. A card is safe to read even if its objects have moved or died since.
type evacuee struct {
	block     blockIndex
	cards     []cardIndex
	handles   []handleIndex
	isPopular bool
}

// isSparse reports whether a small block is worth emptying.
func (h *Heap) isSparse(b blockIndex) bool {
	return mem.Size(h.space.live[b]) < h.sparseSize() && !h.space.blocks[b].keepsPins
}

func (h *Heap) chooseCandidates() (chosen []evacuee) {
	s := &h.space
	for range min(h.top, candidateWindow) {
		h.compactionCursor = (h.compactionCursor + 1) % h.top
		if b := h.compactionCursor; s.states[b] == old && h.isSparse(b) {
			chosen = append(chosen, evacuee{block: b})
		}
		if len(chosen) == maxCandidates {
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

// evacueeOf needs the lock. It returns nil unless the block is a candidate that may still be emptied.
func (p *markPool) evacueeOf(s *space, b blockIndex) *evacuee {
	if s.states[b] != candidate {
		return nil
	}
	e := &p.candidates[s.blocks[b].candidate]
	if len(e.cards)+len(e.handles) >= maxRemembered {
		*e = evacuee{block: b, isPopular: true}
	}
	if e.isPopular {
		return nil
	}
	return e
}

// remember needs the lock.
func (p *markPool) remember(s *space, references []reference) {
	for _, r := range references {
		e := p.evacueeOf(s, r.block)
		if e != nil && (len(e.cards) == 0 || e.cards[len(e.cards)-1] != r.card) {
			e.cards = append(e.cards, r.card)
		}
	}
}

// rememberHandle takes an object that a handle refers to.
func (p *markPool) rememberHandle(s *space, object mem.Addr, handle handleIndex) {
	if s.stateAt(object) != candidate {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if e := p.evacueeOf(s, s.indexOf(object)); e != nil {
		e.handles = append(e.handles, handle)
	}
}

// takeEvacuees returns the blocks for one step, and has the collection find what refers into them. No marker may be at work.
func (h *Heap) takeEvacuees() (blocks []blockIndex) {
	s := &h.space
	cards, size := 0, mem.Size(0)
	for len(h.pool.candidates) > 0 && cards < stepCards && size < stepSize {
		last := len(h.pool.candidates) - 1
		e := h.pool.candidates[last]
		h.pool.candidates[last] = evacuee{}
		h.pool.candidates = h.pool.candidates[:last]
		if s.states[e.block] != candidate {
			continue
		}
		if e.isPopular || !h.isSparse(e.block) || h.roomToCompact() < h.youngSize+2*stepSize {
			h.spareCandidate(e.block)
			continue
		}
		for _, card := range e.cards {
			s.cards.Dirty(s.Base + mem.Addr(card)*cardSize)
		}
		for _, handle := range e.handles {
			h.Handles.noteChange(handle)
		}
		cards += len(e.cards) + len(e.handles)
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
}
