package gc

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
)

// A space is the heap's range of addresses, with the tables that say what lies where. It has no lock, and decides nothing.
type space struct {
	mem.Region
	// states and blocks have an entry for each block.
	states []blockState
	blocks []block
	// marks has a bit for each word, which is set where an old object starts.
	marks []uint64
	// lines says which lines of old blocks are in use.
	lines []bool
	// cards has a byte for each card, which the write barrier sets.
	cards []byte
}

// A blockState says what a block holds.
type blockState uint8

const (
	free blockState = iota
	old
	large       // large objects, of which the old ones are marked; a minor collection traces into this and the following states
	sparseLarge // a block of large objects that is being emptied
	evacuating  // a nursery block, or an old one that is being emptied
	pinned      // a block that is being emptied, but has objects that stay, which are marked
)

func (s blockState) isLarge() bool { return s == large || s == sparseLarge }

type blockIndex = uint32

// A block is what the heap knows of one.
type block struct {
	// In a block of large objects, used has a bit for each card that one takes, and starts for each where one begins.
	used, starts uint64
	// distance is how many blocks back the large object begins that runs on into this one.
	distance uint32
	dirty    bool // what is free of it may hold something other than zeros
	// keepsPins says that a full collection could not empty it.
	keepsPins bool
}

func (s *space) indexOf(at mem.Addr) blockIndex { return blockIndex((at - s.Base) >> blockShift) }

func (s *space) startOf(b blockIndex) mem.Addr { return s.Base + mem.Addr(b)<<blockShift }

func (s *space) regionOf(b blockIndex) mem.Region {
	return mem.Region{Base: s.startOf(b), Size: blockSize}
}

func (s *space) card(at mem.Addr) *byte { return &s.cards[int(at>>abi.CardShift)&(len(s.cards)-1)] }

// cardsOf views a block's cards, eight to a word.
func (s *space) cardsOf(b blockIndex) []uint64 {
	first := int(s.startOf(b)>>abi.CardShift) & (len(s.cards) - 1)
	return mem.Slice[uint64](mem.AddrOf(s.cards[first:]), cardsPerBlock/8)
}
