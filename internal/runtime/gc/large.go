package gc

import (
	"iter"
	"math/bits"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
)

// A large object takes whole cells, in the smallest gap that holds it. If there is none, it takes a run of free blocks which
// objects of its size would fill to nine tenths, and the rest of the run is a gap.

const (
	cellSize      = 512
	cellsPerBlock = blockSize / cellSize
	// maxSharingSize is the size from which an object's own blocks waste less than an eighth, so that moving it gains nothing.
	maxSharingSize = 8 * blockSize
)

type largeSpace struct {
	gaps  gapIndex
	young []youngLargeObject
	// countedOld is the size of those young objects that .NET counts as old.
	countedOld mem.Size
}

type youngLargeObject struct {
	object mem.Addr
	// cards is the range whose cards are young.
	cards mem.Region
	// isBornOld says that it is an array too wide to be read in a pause. It survives, and only its dirty cards are read.
	isBornOld bool
}

func (l *largeSpace) forgetYoung() {
	l.young = l.young[:0]
	l.countedOld = 0
}

// cellsFor leaves a word free, so that an address just past an object is still in the object's cells.
func cellsFor(size mem.Size) int { return int(size/cellSize + 1) }

func (h *Heap) allocLarge(methodTable mem.Addr, size mem.Size, urgency Urgency) mem.Addr {
	h.assist(size)
	object := h.takeYoungLarge(flagsOf(methodTable), size, urgency)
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

func (h *Heap) takeYoungLarge(flags abi.MTFlag, size mem.Size, urgency Urgency) mem.Addr {
	h.mu.Lock()
	defer h.mu.Unlock()
	if urgency == WithinBudget && h.isCollectionDue(size) {
		h.wanted = size
		return 0
	}
	// The system would grant the addresses, and then kill the process for using them.
	if h.config.Physical > 0 && size > h.config.Physical {
		return 0
	}
	if h.room() < size {
		h.finishSweep()
	}
	young := youngLargeObject{object: h.placeLarge(size, h.room())}
	if young.object == 0 {
		return 0
	}
	h.space.states[h.space.indexOf(young.object)] = youngLarge
	if flags&abi.ContainsReferences != 0 {
		young.isBornOld = flags&abi.HasComponentSize != 0 && size >= abi.BornOldSize
		if !young.isBornOld {
			young.cards = mem.Region{Base: young.object - abi.HeaderSize, Size: size}
			h.space.makeCardsYoung(young.cards)
		}
	}
	h.large.young = append(h.large.young, young)
	h.youngSize += size
	if size >= LargeObjectSize {
		h.large.countedOld += size
	}
	return young.object
}

// placeLarge returns the address for an object, or 0. It takes at most so many bytes of free blocks.
func (h *Heap) placeLarge(size, room mem.Size) mem.Addr {
	s := &h.space
	length := cellsFor(size)
	gap, ok := h.large.gaps.take(length)
	if !ok {
		count := blocksFor(size, int(room/blockSize))
		if sizeOfBlocks(count) > room {
			return 0
		}
		b, err := h.take(count, large)
		if err != nil {
			return 0
		}
		gap = cellRun{int(b) * cellsPerBlock, count * cellsPerBlock}
	}
	if gap.length > length {
		h.large.gaps.add(h.large.gaps.join(cellRun{gap.first + length, gap.length - length}))
	}
	first := blockIndex(gap.first / cellsPerBlock)
	s.blocks[first].firsts |= 1 << (gap.first % cellsPerBlock)
	cellRun{gap.first, length}.eachBlock(func(b blockIndex, cells uint64) {
		s.blocks[b].used |= cells
		if b > first {
			s.blocks[b].distance = b - first
		}
	})
	return s.Base.Add(mem.Offset(gap.first*cellSize + abi.HeaderSize))
}

// blocksFor returns the length of the shortest run that objects of a size fill well, if so many blocks are available.
func blocksFor(size mem.Size, available int) int {
	length := cellsFor(size)
	least := (length + cellsPerBlock - 1) / cellsPerBlock
	for count := least; count <= available; count++ {
		if filled := count * cellsPerBlock / length * int(size); filled >= count*blockSize/10*9 {
			return count
		}
	}
	return least
}

// largeAt returns the object whose cells hold an address in a block of large objects, or 0.
//
//go:norace
func (s *space) largeAt(at mem.Addr) mem.Addr {
	b := s.indexOf(at)
	cell := at % blockSize / cellSize
	if s.blocks[b].used&(1<<cell) == 0 {
		return 0
	}
	firsts := s.blocks[b].firsts & (2<<cell - 1)
	if firsts == 0 {
		b -= s.blocks[b].distance
		firsts = s.blocks[b].firsts
	}
	return s.startOf(b).Add(mem.Offset((bits.Len64(firsts)-1)*cellSize + abi.HeaderSize))
}

// largeObjectsOf yields those that start in a block. They may be freed meanwhile.
func (s *space) largeObjectsOf(b blockIndex) iter.Seq[mem.Addr] {
	return func(yield func(mem.Addr) bool) {
		for firsts := s.blocks[b].firsts; firsts != 0; firsts &= firsts - 1 {
			if !yield(s.startOf(b).Add(mem.Offset(bits.TrailingZeros64(firsts)*cellSize + abi.HeaderSize))) {
				return
			}
		}
	}
}

// cellsOf goes by the tables alone, since a dead object's type may be gone.
func (s *space) cellsOf(object mem.Addr) cellRun {
	run := cellRun{first: int(object-s.Base) / cellSize, length: 1}
	for b := run.end() / cellsPerBlock; b < len(s.blocks); b++ {
		offset := run.end() % cellsPerBlock
		continuing := s.blocks[b].used &^ s.blocks[b].firsts >> offset
		count := bits.TrailingZeros64(^continuing)
		run.length += count
		if offset+count < cellsPerBlock {
			break
		}
	}
	return run
}

func (h *Heap) freeLarge(object mem.Addr) {
	s := &h.space
	run := s.cellsOf(object)
	s.blocks[run.first/cellsPerBlock].firsts &^= 1 << (run.first % cellsPerBlock)
	run.eachBlock(func(b blockIndex, cells uint64) {
		s.blocks[b].used &^= cells
		s.blocks[b].dirty = true
	})
	h.addGap(run)
}

// promoteBornOld comes before a minor collection. An array that was made while a cycle marked has a dirty card for each reference,
// and may be black. Any other must be left to the marker.
func (h *Heap) promoteBornOld() {
	s := &h.space
	for _, young := range h.large.young {
		if !young.isBornOld {
			continue
		}
		s.starts.set(young.object)
		s.whiten(mem.Region{Base: young.object, Size: word})
		var promoted Census
		size := SizeOf(young.object)
		promoted[spaceOf(*headerOf(young.object), size)] = size
		h.countPromoted(&promoted)
		if h.pool.outside != nil {
			h.pool.outside.Reach(young.object.LoadAddr())
		}
	}
}

// sweepYoungLarge frees the new objects that a minor collection has not reached.
func (h *Heap) sweepYoungLarge() {
	s := &h.space
	for _, young := range h.large.young {
		s.states[s.indexOf(young.object)] = large
		s.cleanCards(young.cards)
	}
	for _, young := range h.large.young {
		if s.starts.has(young.object) {
			s.whiten(mem.Region{Base: young.object, Size: word})
		} else {
			h.freeLarge(young.object)
		}
	}
	h.large.forgetYoung()
	h.releaseUnfilled()
}
