package gc

import (
	"math/bits"
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
)

// A large object takes the smallest gap that holds it. If there is none, it takes a run of free blocks which objects of
// its size would fill to nine tenths, and the rest of the run is a gap. Each sweep finds the gaps anew.

const (
	// gapBins is how many lengths of gaps are told apart. Only a run that is still being filled leaves a longer one.
	gapBins = 2 * cardsPerBlock
	// minGap is the length of the shortest gap that is of use.
	minGap = maxSmallSize/cardSize + 1
	// maxSharingSize is the size from which an object's own blocks waste less than an eighth, so that moving it gains nothing.
	maxSharingSize = 8 * blockSize
)

// A cardRun is some consecutive cards of the heap.
type cardRun struct{ first, length int }

type largeSpace struct {
	// gaps holds the free runs in blocks of large objects by their length. The last bin has all longer ones too.
	gaps  [][]cardRun
	young []mem.Addr
	// bornOld is the size of those young objects that .NET counts as old.
	bornOld mem.Size
}

// cardsFor leaves a word free, so that an address just past an object is still in the object's cards.
func cardsFor(size mem.Size) int { return int(size/cardSize + 1) }

func (h *Heap) allocLarge(size mem.Size, urgency Urgency) mem.Addr {
	object := h.takeYoungLarge(size, urgency)
	if object == 0 {
		return 0
	}
	// Much of a vast array may never be touched, so the system zeroes its pages as they are.
	const vast = 256 << 20
	r := mem.Region{Base: object - abi.HeaderSize, Size: size}
	pages := mem.Region{Base: r.Base, Size: size &^ (blockSize - 1)}
	if size >= vast && r.Base%blockSize == 0 && h.mirror == nil && pages.Discard() == nil {
		r = r.Sub(mem.Offset(pages.Size), size-pages.Size)
	}
	h.zero(r)
	return object
}

func (h *Heap) takeYoungLarge(size mem.Size, urgency Urgency) mem.Addr {
	h.mu.Lock()
	defer h.mu.Unlock()
	if urgency == WithinBudget && h.isCollectionDue(size) {
		return 0
	}
	// The system would grant the addresses, and then kill the process for using them.
	if h.config.Physical > 0 && size > h.config.Physical {
		return 0
	}
	object := h.placeLarge(size, h.room())
	if object == 0 {
		return 0
	}
	h.large.young = append(h.large.young, object)
	h.youngSize += size
	if size >= LargeObjectSize {
		h.large.bornOld += size
	}
	return object
}

// placeLarge returns the address for an object, or 0. It takes at most so many bytes of free blocks.
func (h *Heap) placeLarge(size, room mem.Size) mem.Addr {
	length := cardsFor(size)
	gap, ok := h.large.takeGap(length)
	if !ok {
		count := blocksFor(size, int(room/blockSize))
		if sizeOfBlocks(count) > room {
			return 0
		}
		b, err := h.take(count, large)
		if err != nil {
			return 0
		}
		gap = cardRun{int(b) * cardsPerBlock, count * cardsPerBlock}
	}
	h.large.addGap(cardRun{gap.first + length, gap.length - length})
	first := gap.first / cardsPerBlock
	h.space.blocks[first].starts |= 1 << (gap.first % cardsPerBlock)
	cardRun{gap.first, length}.eachBlock(func(b int, cards uint64) {
		h.space.blocks[b].used |= cards
		if b > first {
			h.space.blocks[b].distance = uint32(b - first)
		}
	})
	return h.space.Base.Add(mem.Offset(gap.first*cardSize + abi.HeaderSize))
}

// blocksFor returns the length of the shortest run that objects of a size fill well, if so many blocks are available.
func blocksFor(size mem.Size, available int) int {
	length := cardsFor(size)
	least := (length + cardsPerBlock - 1) / cardsPerBlock
	for count := least; count <= available; count++ {
		if filled := count * cardsPerBlock / length * int(size); filled >= count*blockSize/10*9 {
			return count
		}
	}
	return least
}

// eachBlock gives the bits of the run's cards in each block that it touches.
func (r cardRun) eachBlock(visit func(b int, cards uint64)) {
	for card, end := r.first, r.first+r.length; card < end; {
		offset := card % cardsPerBlock
		count := min(cardsPerBlock-offset, end-card)
		visit(card/cardsPerBlock, (1<<count-1)<<offset)
		card += count
	}
}

func (s *largeSpace) addGap(gap cardRun) {
	if gap.length < minGap {
		return
	}
	if s.gaps == nil {
		s.gaps = make([][]cardRun, gapBins)
	}
	bin := min(gap.length, gapBins-1)
	s.gaps[bin] = append(s.gaps[bin], gap)
}

func (s *largeSpace) takeGap(length int) (cardRun, bool) {
	for bin := min(length, gapBins-1); bin < len(s.gaps); bin++ {
		for i, gap := range slices.Backward(s.gaps[bin]) {
			if gap.length >= length {
				s.gaps[bin] = slices.Delete(s.gaps[bin], i, i+1)
				return gap, true
			}
		}
	}
	return cardRun{}, false
}

func (s *largeSpace) forgetGaps() {
	for bin := range s.gaps {
		s.gaps[bin] = s.gaps[bin][:0]
	}
}

// largeAt returns the object whose cards hold an address in a block of large objects, or 0.
//
//go:norace
func (s *space) largeAt(at mem.Addr) mem.Addr {
	b := s.indexOf(at)
	card := int(at-s.startOf(b)) / cardSize
	if s.blocks[b].used&(1<<card) == 0 {
		return 0
	}
	starts := s.blocks[b].starts & (2<<card - 1)
	if starts == 0 {
		b -= s.blocks[b].distance
		starts = s.blocks[b].starts
	}
	return s.startOf(b).Add(mem.Offset((bits.Len64(starts)-1)*cardSize + abi.HeaderSize))
}

// moveLarge takes an object out of a sparse block if it may and there is room, and otherwise keeps it there.
func (t *tracer) moveLarge(object mem.Addr) mem.Addr {
	h := t.heap
	h.workers.mu.Lock()
	defer h.workers.mu.Unlock()
	if methodTable := object.LoadAddr(); methodTable&forwarded != 0 {
		return methodTable - forwarded
	}
	if h.space.isMarked(object) {
		return object
	}
	size := SizeOf(object)
	var to mem.Addr
	if size <= t.largestMoved && *headerOf(object)&abi.HeaderImmovable == 0 {
		to = h.placeLarge(size, h.roomToCompact())
	}
	if to == 0 {
		t.keep(object)
		return object
	}
	mem.Copy(to-abi.HeaderSize, object-abi.HeaderSize, size)
	h.NoteCopy(to-abi.HeaderSize, object-abi.HeaderSize, size)
	object.StoreAddr(to + forwarded)
	t.keep(to)
	return to
}

// sweepLarge frees the large objects that are not marked, and the blocks that are then empty.
func (h *Heap) sweepLarge(isFull bool) {
	if !isFull && len(h.large.young) == 0 {
		return
	}
	if isFull {
		h.eachLarge(h.space.freeIfUnmarked)
	} else {
		for _, object := range h.large.young {
			h.space.freeIfUnmarked(object)
		}
	}
	h.large.young, h.large.bornOld = h.large.young[:0], 0
	for b := range h.top {
		switch {
		case !h.space.states[b].isLarge():
		case h.space.blocks[b].used == 0:
			h.release(b)
		default:
			h.space.states[b], h.space.blocks[b].dirty = large, true
		}
	}
	h.findGaps()
}

func (h *Heap) eachLarge(visit func(object mem.Addr)) {
	for b := range h.top {
		for starts := h.space.blocks[b].starts; starts != 0; starts &= starts - 1 {
			visit(h.space.startOf(b).Add(mem.Offset(bits.TrailingZeros64(starts)*cardSize + abi.HeaderSize)))
		}
	}
}

func (s *space) freeIfUnmarked(object mem.Addr) {
	if s.isMarked(object) {
		return
	}
	whole := object
	if object.LoadAddr()&forwarded != 0 {
		whole = object.LoadAddr() - forwarded
	}
	first := int(object-s.Base) / cardSize
	s.blocks[first/cardsPerBlock].starts &^= 1 << (first % cardsPerBlock)
	cardRun{first, cardsFor(SizeOf(whole))}.eachBlock(func(b int, cards uint64) { s.blocks[b].used &^= cards })
}

func (h *Heap) findGaps() {
	h.large.forgetGaps()
	var gap cardRun
	for b := range h.top {
		if h.space.states[b] != large {
			continue
		}
		for unused := ^h.space.blocks[b].used; unused != 0; {
			offset := bits.TrailingZeros64(unused)
			length := bits.TrailingZeros64(^(unused >> offset))
			unused &^= (1<<length - 1) << offset
			if first := int(b)*cardsPerBlock + offset; first != gap.first+gap.length {
				h.large.addGap(gap)
				gap = cardRun{first: first}
			}
			gap.length += length
		}
	}
	h.large.addGap(gap)
}
