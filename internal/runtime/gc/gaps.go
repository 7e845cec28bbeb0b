package gc

import (
	"math/bits"
	"slices"
)

const (
	// gapBins is how many lengths of gaps are told apart. Only a run of blocks that is still being filled leaves a longer one.
	gapBins = 2 * cellsPerBlock
	// minGap is the length of the shortest gap that is of use.
	minGap = maxSmallSize/cellSize + 1
)

// A cellRun is some consecutive cells of the heap.
type cellRun struct{ first, length int }

func (r cellRun) end() int { return r.first + r.length }

// eachBlock gives the bits of the run's cells in each block that it touches.
func (r cellRun) eachBlock(visit func(b blockIndex, cells uint64)) {
	for cell := r.first; cell < r.end(); {
		offset := cell % cellsPerBlock
		count := min(cellsPerBlock-offset, r.end()-cell)
		visit(blockIndex(cell/cellsPerBlock), (1<<count-1)<<offset)
		cell += count
	}
}

// A gapIndex holds the free runs in blocks of large objects. No two of them touch. The zero value is empty.
type gapIndex struct {
	// bins has them by their length. The last has all longer ones too.
	bins [][]cellRun
	// byFirst finds one by its first cell, and firstByEnd gives that cell for the one after its last.
	byFirst    map[int]gapPlace
	firstByEnd map[int]int
}

type gapPlace struct{ bin, index int32 }

// add takes a run that touches no other.
func (g *gapIndex) add(run cellRun) {
	if run.length <= 0 {
		return
	}
	if g.bins == nil {
		*g = gapIndex{bins: make([][]cellRun, gapBins), byFirst: map[int]gapPlace{}, firstByEnd: map[int]int{}}
	}
	bin := min(run.length, gapBins-1)
	g.byFirst[run.first] = gapPlace{int32(bin), int32(len(g.bins[bin]))}
	g.firstByEnd[run.end()] = run.first
	g.bins[bin] = append(g.bins[bin], run)
}

// remove returns the gap that starts at a cell, which is empty if there is none.
func (g *gapIndex) remove(first int) cellRun {
	place, ok := g.byFirst[first]
	if !ok {
		return cellRun{}
	}
	bin := g.bins[place.bin]
	run, last := bin[place.index], bin[len(bin)-1]
	bin[place.index] = last
	g.byFirst[last.first] = place
	g.bins[place.bin] = bin[:len(bin)-1]
	delete(g.byFirst, first)
	delete(g.firstByEnd, run.end())
	return run
}

// join removes the gaps that touch a run, and returns all as one.
func (g *gapIndex) join(run cellRun) cellRun {
	run.length += g.remove(run.end()).length
	if first, ok := g.firstByEnd[run.first]; ok {
		run = cellRun{first, g.remove(first).length + run.length}
	}
	return run
}

// take removes the shortest gap that has a length.
func (g *gapIndex) take(length int) (cellRun, bool) {
	for bin := min(max(length, minGap), gapBins-1); bin < len(g.bins); bin++ {
		for _, gap := range slices.Backward(g.bins[bin]) {
			if gap.length >= length {
				return g.remove(gap.first), true
			}
		}
	}
	return cellRun{}, false
}

// addGap frees the blocks that lie wholly in a free run, or in the gaps beside it, and lists the rest.
func (h *Heap) addGap(run cellRun) {
	gaps := &h.large.gaps
	run = gaps.join(run)
	firstWhole := (run.first + cellsPerBlock - 1) / cellsPerBlock
	endWhole := run.end() / cellsPerBlock
	if firstWhole >= endWhole {
		gaps.add(run)
		return
	}
	for b := firstWhole; b < endWhole; b++ {
		h.release(blockIndex(b))
	}
	gaps.add(cellRun{run.first, firstWhole*cellsPerBlock - run.first})
	gaps.add(cellRun{endWhole * cellsPerBlock, run.end() - endWhole*cellsPerBlock})
}

// releaseUnfilled frees the blocks that were taken for more objects than came.
func (h *Heap) releaseUnfilled() {
	if h.large.gaps.bins == nil {
		return
	}
	for longest := &h.large.gaps.bins[gapBins-1]; len(*longest) > 0; {
		h.addGap(h.large.gaps.remove((*longest)[0].first))
	}
}

// findGaps lists them anew.
func (h *Heap) findGaps() {
	h.large.gaps = gapIndex{}
	for b := range h.top {
		if !h.space.states[b].isLarge() {
			continue
		}
		for unused := ^h.space.blocks[b].used; unused != 0; {
			offset := bits.TrailingZeros64(unused)
			length := bits.TrailingZeros64(^(unused >> offset))
			unused &^= (1<<length - 1) << offset
			h.addGap(cellRun{int(b)*cellsPerBlock + offset, length})
		}
	}
}
