package gc

import (
	"math/bits"
	"unsafe"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
)

// A space is the heap's range of addresses, with the tables that say what lies where. It has no lock, and decides nothing.
type space struct {
	mem.Region
	// states, blocks and live have an entry for each block.
	states []blockState
	blocks []block
	// live is about how many bytes the small objects take that were marked or promoted since marking last began.
	live []uint16
	// starts has a bit wherever an old object starts.
	starts bitmap
	// white has those of them that the marker has not reached. The sweep makes it the same as starts again.
	white bitmap
	// lines has zero for each free line of an old block, and otherwise the epoch in which it was last known to be in use.
	lines []epoch
	cards abi.CardTable

	// isMarking lies outside Go's heap, since the write barrier reads it.
	isMarking *bool
	epoch     epoch
	// markings counts those that have ended.
	markings uint32
}

// An epoch lasts from the start of one marking to that of the next. Two values are enough, since a sweep lies between them.
type epoch uint8

const firstEpoch epoch = 1

func (e epoch) next() epoch { return 3 - e }

// A blockState says what a block holds.
type blockState uint8

const (
	free blockState = iota
	old
	large
)

// These are the states that the write barrier watches.
const (
	candidate   blockState = abi.WatchedState + iota // an old block that is to be emptied once it is marked and swept
	youngLarge                                       // a block of large objects in which a new one starts
	sparseLarge                                      // a block of large objects that is being emptied
	evacuating                                       // a nursery block, or an old one that is being emptied
	pinned                                           // a block that is being emptied, but has old objects that stay
)

func (s blockState) isLarge() bool { return s == large || s == youngLarge || s == sparseLarge }

type blockIndex = uint32

// A block is what the heap knows of one.
type block struct {
	// In a block of large objects, used has a bit for each cell that one takes, and firsts for each where one begins.
	used, firsts uint64
	// distance is how many blocks back the large object begins that runs on into this one.
	distance uint32
	// swept is what space.markings was when the block was taken or last swept.
	swept uint32
	// candidate is its index among the candidates, while it is one.
	candidate uint16
	dirty     bool // what is free of it may hold something other than zeros
	// keepsPins says that it had an object which may not move when it was last swept, and sawPin that marking has found one since.
	keepsPins, sawPin bool
}

// tablesPerBlock is how many bytes of the tables a block in use touches.
const tablesPerBlock = 2*bitmapWordsPerBlock*word + cardsPerBlock + linesPerBlock + 4 + mem.Size(unsafe.Sizeof(block{}))

// tablesSize returns the size of the tables of a heap. The barrier masks a card's index, so their number is a power of two.
func tablesSize(heap mem.Size) mem.Size {
	const mostPadding = 8 << 16
	return heap/blockSize*(tablesPerBlock+cardsPerBlock+2) + mostPadding
}

// placeTables lays the tables out in zeroed memory.
func (s *space) placeTables(tables mem.Region) {
	next := tables.Base
	take := func(size int) mem.Addr {
		start := next
		next = mem.AlignUp(next.After(mem.Size(size)), mem.Addr(mem.PageSize))
		return start
	}
	count := int(s.Size / blockSize)
	maskedCount := 1 << bits.Len(uint(count-1))
	s.starts = newBitmap(take(count*bitmapWordsPerBlock*word), s.Base)
	s.white = newBitmap(take(count*bitmapWordsPerBlock*word), s.Base)
	s.lines = mem.Slice[epoch](take(count*linesPerBlock), count*linesPerBlock)
	s.cards = abi.CardTable{Base: take(maskedCount * (cardsPerBlock + 1)), Mask: mem.Addr(maskedCount*cardsPerBlock - 1)}
	s.blocks = mem.Slice[block](take(count*int(unsafe.Sizeof(block{}))), count)
	s.live = mem.Slice[uint16](take(count*2), count)
	flagAndStates := take(1 + count)
	s.isMarking = mem.At[bool](flagAndStates)
	s.states = mem.Slice[blockState](flagAndStates+1, count)
	s.epoch = firstEpoch
}

// tablesOf returns the parts of the larger tables that describe some blocks.
func (s *space) tablesOf(first, end blockIndex) []mem.Region {
	count := mem.Size(end - first)
	parts := []mem.Region{
		{Base: mem.AddrOf(s.starts.ofBlock(s.startOf(first))), Size: count * bitmapWordsPerBlock * word},
		{Base: mem.AddrOf(s.white.ofBlock(s.startOf(first))), Size: count * bitmapWordsPerBlock * word},
		{Base: mem.AddrOf(s.linesOf(first)), Size: count * linesPerBlock},
	}
	// The cards wrap around somewhere.
	if cards := mem.AddrOf(s.cardsOf(first)); cards <= mem.AddrOf(s.cardsOf(end-1)) {
		parts = append(parts, mem.Region{Base: cards, Size: count * cardsPerBlock})
	}
	return parts
}

func wholePagesOf(r mem.Region) mem.Region {
	start := mem.AlignUp(r.Base, mem.Addr(mem.PageSize))
	end := max(r.End()&^mem.Addr(mem.PageSize-1), start)
	return mem.Region{Base: start, Size: mem.Size(end - start)}
}

func (s *space) indexOf(at mem.Addr) blockIndex { return blockIndex((at - s.Base) >> blockShift) }

func (s *space) startOf(b blockIndex) mem.Addr { return s.Base + mem.Addr(b)<<blockShift }

func (s *space) regionOf(b blockIndex) mem.Region {
	return mem.Region{Base: s.startOf(b), Size: blockSize}
}

// stateAt takes an address outside the heap for a free one.
//
//go:norace
func (s *space) stateAt(at mem.Addr) blockState {
	if b := uint((at - s.Base) >> blockShift); b < uint(len(s.states)) {
		return s.states[b]
	}
	return free
}

// isWatched is the write barrier's filter: it reports whether the next collection must see a reference that is stored now.
func (s *space) isWatched(object mem.Addr) bool {
	return *s.isMarking && object != 0 || s.stateAt(object) >= abi.WatchedState
}

func (s *space) cardsOf(b blockIndex) []abi.Card {
	return unsafe.Slice(s.cards.Card(s.startOf(b)), cardsPerBlock)
}

func (s *space) isSwept(b blockIndex) bool { return s.blocks[b].swept == s.markings }

// isDead reports whether an old object only waits for the sweep. Its references, and even its type, may be gone.
func (s *space) isDead(object mem.Addr) bool {
	return !s.isSwept(s.indexOf(object)) && s.white.has(object)
}

// liveStarts returns the word of starts that covers an address, without the dead objects.
func (s *space) liveStarts(at mem.Addr) uint64 {
	if s.isSwept(s.indexOf(at)) {
		return *s.starts.word(at)
	}
	return *s.starts.word(at) &^ *s.white.word(at)
}

// oldAtOrBefore returns the last old object of a block that starts at or before an address in it, or 0.
func (s *space) oldAtOrBefore(at mem.Addr) mem.Addr {
	found := s.liveStarts(at) & (bitOf(at)<<1 - 1)
	at &^= bitmapWordSpan - 1
	for found == 0 {
		if at%blockSize == 0 {
			return 0
		}
		at -= bitmapWordSpan
		found = s.liveStarts(at)
	}
	return at.Add(mem.WordOffset(bits.Len64(found) - 1))
}

// eachOld calls visit for the old objects of a block.
func (s *space) eachOld(b blockIndex, visit func(object mem.Addr)) {
	for at := s.startOf(b); at < s.startOf(b+1); at += bitmapWordSpan {
		for found := s.liveStarts(at); found != 0; found &= found - 1 {
			visit(at.Add(mem.WordOffset(bits.TrailingZeros64(found))))
		}
	}
}

// whiten leaves objects that have just become old, in a part of one block, for the next marking to find. While one is
// under way they stay black, and in a block that is not swept yet the sweep sees to it.
func (s *space) whiten(part mem.Region) {
	if *s.isMarking || !s.isSwept(s.indexOf(part.Base)) {
		return
	}
	for at := part.Base &^ (bitmapWordSpan - 1); at < part.End(); at += bitmapWordSpan {
		*s.white.word(at) = *s.starts.word(at)
	}
}

// forgetObjects clears what says which small objects a block holds.
func (s *space) forgetObjects(b blockIndex) {
	clear(s.starts.ofBlock(s.startOf(b)))
	clear(s.white.ofBlock(s.startOf(b)))
	clear(s.linesOf(b))
	s.live[b] = 0
}
