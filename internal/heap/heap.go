package heap

import (
	"errors"
	"math/bits"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vitro/vitro/internal/abi"
	"github.com/vitro/vitro/internal/mem"
)

const (
	blockShift = 15
	blockSize  = 1 << blockShift
	lineShift  = 8
	lineSize   = 1 << lineShift
	cardSize   = 1 << abi.CardShift

	linesPerBlock = blockSize / lineSize
	marksPerBlock = blockSize / word / 64

	// maxSmallSize is the size of the largest object that shares its block.
	maxSmallSize = abi.MaxInlineAlloc
	// largeGenerationSize is the size from which .NET counts a new object as old.
	largeGenerationSize = 85000

	minNursery = 4 << 20
	maxNursery = 64 << 20
	// minOldBudget is how much the old space may always grow between two full collections.
	minOldBudget = 16 << 20
	// DefaultLimit is the size of a heap that is given no limit.
	DefaultLimit = 64 << 30
)

// A blockState says what a block holds.
type blockState uint8

const (
	free blockState = iota
	old
	oldLarge   // the first block of an object that has survived a collection
	largeRest  // any later block of a large object
	youngLarge // this and the following states are those that a minor collection traces into
	moving     // a nursery block, or an old one that is being emptied
	held       // a moving block with pinned objects, which are marked
)

type blockIndex = uint32

// A block is what the heap knows of one.
type block struct {
	// span is the number of blocks of a large object; in its later blocks, the distance to the first.
	span  uint32
	dirty bool // it may hold something other than zeros
}

// Config says how a heap behaves. The zero value works.
type Config struct {
	// Limit bounds the bytes of all blocks in use.
	Limit int
	// Budget, which the heap shares with the rest of its runtime, bounds them too.
	Budget *mem.Budget
	// Stress, if not zero, asks for a collection at every so many allocations, and verifies the heap after each.
	Stress int
}

// Heap is one runtime's objects.
type Heap struct {
	config   Config
	mirror   Mirror // may be nil
	mappings []mem.Region
	space    mem.Region
	states   []blockState
	blocks   []block
	marks    []uint64
	lines    []bool
	cards    []byte

	mu        sync.Mutex
	top       blockIndex // no block from here on has ever been used
	firstFree blockIndex // no block before this one is free
	inUse     int        // blocks
	young     []blockIndex
	youngSize int
	// recyclable lists old blocks that have free lines.
	recyclable []blockIndex
	oldSize    int // an upper bound on the bytes of old objects
	// pressure is the memory outside the heap that objects keep alive, and oldPressure what it was at the last full collection.
	pressure, oldPressure int
	// promised is how large the nursery may grow before the next collection, whatever its budget.
	promised    int
	untilStress int

	nurseryBudget, oldBudget int

	Handles    Handles
	finalizers finalizers
	tracer     tracer
	crew       crew
	stats      Stats
}

// Stats counts what a heap has done.
type Stats struct {
	// Collections counts, for each generation, the collections that included it.
	Collections              [MaxGeneration + 1]int
	TotalPause, LongestPause time.Duration
	// Last describes the latest collection.
	Last Collection
	// InUse is the size of all objects that have not been found dead, and Committed that of the blocks that hold them.
	InUse, Committed, Limit int
}

// Collection describes one collection.
type Collection struct {
	Generation                               int
	Pause                                    time.Duration
	Promoted, Survivors, Pinned, Finalizable int
}

// MaxGeneration is the number of the oldest generation.
const MaxGeneration = 2

// New reserves a heap. It reserves less than the limit if the address space has no room.
func New(config Config) (*Heap, error) {
	if config.Limit == 0 {
		config.Limit = DefaultLimit
	}
	// Twice the limit leaves room to copy into, whatever the heap's shape.
	size := max(1<<bits.Len(uint(2*config.Limit-1)), 4*minNursery)
	for size = min(size, max(DefaultLimit, size/2)); ; size /= 2 {
		h := &Heap{config: config, oldBudget: minOldBudget, untilStress: config.Stress}
		err := h.reserve(size)
		if err == nil {
			h.config.Limit = min(config.Limit, size-min(size/2, 2*maxNursery))
			h.nurseryBudget = min(minNursery, h.config.Limit/4)
			return h, nil
		}
		if err = errors.Join(err, h.Close()); size <= 4*minNursery {
			return nil, err
		}
	}
}

func (h *Heap) reserve(size int) error {
	space, err := mem.Reserve(size + blockSize)
	if err != nil {
		return err
	}
	h.mappings = append(h.mappings, space)
	h.space = mem.Region{Base: mem.AlignUp(space.Base, blockSize), Size: size}
	// A program that allocates little keeps its small pages.
	h.space.Sub(minNursery, size-minNursery).PreferHugePages()
	count := size / blockSize
	tables, err := mem.Reserve(size/32 + handleSpace)
	if err != nil {
		return err
	}
	h.mappings = append(h.mappings, tables)
	next := tables.Base
	take := func(size int) mem.Addr {
		next = next.Add(size)
		return next.Add(-size)
	}
	h.Handles.slots = mem.Region{Base: take(handleSpace), Size: handleSpace}
	h.marks = mem.Slice[uint64](take(count*marksPerBlock*8), count*marksPerBlock)
	h.lines = mem.Slice[bool](take(count*linesPerBlock), count*linesPerBlock)
	h.cards = take(size / cardSize).Bytes(size / cardSize)
	h.blocks = mem.Slice[block](take(count*8), count)
	h.states = mem.Slice[blockState](take(count), count)
	h.tracer.heap, h.Handles.budget = h, h.config.Budget
	return nil
}

// Close gives all of the heap's memory back.
func (h *Heap) Close() (err error) {
	for _, mapping := range h.mappings {
		err = errors.Join(err, mapping.Release())
	}
	h.mappings = nil
	return err
}

// CardTable returns what the write barrier needs; see [abi.Context].
func (h *Heap) CardTable() (table mem.Addr, mask uintptr) {
	return mem.AddrOf(h.cards), uintptr(len(h.cards) - 1)
}

// Store writes a reference through the write barrier.
func (h *Heap) Store(slot, object mem.Addr) {
	slot.SetWord(object)
	*h.card(slot) = 1
}

// Written is the write barrier of a range of bytes.
func (h *Heap) Written(start mem.Addr, size int) {
	for at := start &^ (cardSize - 1); at < start.Add(size); at += cardSize {
		*h.card(at) = 1
	}
}

func (h *Heap) card(at mem.Addr) *byte { return &h.cards[int(at>>abi.CardShift)&(len(h.cards)-1)] }

// Contains reports whether an address lies in the heap's range.
func (h *Heap) Contains(at mem.Addr) bool { return h.space.Contains(at) }

// Generation returns how many collections an object has survived, up to MaxGeneration. Large ones are born old.
func (h *Heap) Generation(object mem.Addr) int {
	if SizeOf(object) >= largeGenerationSize {
		return MaxGeneration
	}
	return int(abi.Header(Header(object).Load())&abi.HeaderGenerationMask) >> abi.HeaderGenerationShift
}

// Stats returns the heap's counters.
func (h *Heap) Stats() Stats {
	h.mu.Lock()
	defer h.mu.Unlock()
	s := h.stats
	s.InUse, s.Committed, s.Limit = h.oldSize+h.youngSize, h.inUse*blockSize, h.config.Limit
	return s
}

// AddPressure counts memory outside the heap that objects keep alive. It reports whether so much came since the last
// full collection that another is due: as much as was alive before, in the heap and outside.
func (h *Heap) AddPressure(size int) bool {
	const leastPressure = 4 << 20
	h.mu.Lock()
	defer h.mu.Unlock()
	h.pressure = max(h.pressure+min(size, h.config.Limit), 0)
	h.oldPressure = min(h.oldPressure, h.pressure)
	return h.pressure-h.oldPressure > max(leastPressure, h.oldSize+h.oldPressure)
}

// Promise puts off the next collection until objects of a total size are made. It fails if they might not fit.
func (h *Heap) Promise(size int) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	// The ends of blocks go unused, and they are at most half of each.
	if size > h.room()/2 {
		return false
	}
	h.promised = h.youngSize + 2*size + blockSize
	return true
}

// room returns the size of the blocks that may still be taken for new objects.
func (h *Heap) room() int { return min(h.config.Limit-h.inUse*blockSize, h.config.Budget.Left()) }

func (h *Heap) indexOf(at mem.Addr) blockIndex { return blockIndex((at - h.space.Base) >> blockShift) }

func (h *Heap) startOf(b blockIndex) mem.Addr { return h.space.Base + mem.Addr(b)<<blockShift }

//go:norace
func (h *Heap) isMarked(object mem.Addr) bool {
	bit := (object - h.space.Base) / word
	return h.marks[bit/64]&(1<<(bit%64)) != 0
}

func (h *Heap) mark(object mem.Addr) {
	bit := (object - h.space.Base) / word
	h.marks[bit/64] |= 1 << (bit % 64)
}

// markFirst marks an object, and reports whether no other thread had.
func (h *Heap) markFirst(object mem.Addr) bool {
	bit := (object - h.space.Base) / word
	return atomic.OrUint64(&h.marks[bit/64], 1<<(bit%64))&(1<<(bit%64)) == 0
}

func (h *Heap) marksOf(b blockIndex) []uint64 { return h.marks[int(b)*marksPerBlock:][:marksPerBlock] }

func (h *Heap) linesOf(b blockIndex) []bool { return h.lines[int(b)*linesPerBlock:][:linesPerBlock] }

// useLines notes that size bytes from start are taken.
func (h *Heap) useLines(start mem.Addr, size int) {
	offset := int(start - h.space.Base)
	for line := offset >> lineShift; line <= (offset+size-1)>>lineShift; line++ {
		h.lines[line] = true
	}
}

// markedAtOrBefore returns the last marked object of a block that starts at or before an address in it, or 0.
func (h *Heap) markedAtOrBefore(at mem.Addr) mem.Addr {
	bit := int(at-h.space.Base) / word
	index := bit / 64
	found := h.marks[index] & (2<<(bit%64) - 1)
	for found == 0 {
		if index%marksPerBlock == 0 {
			return 0
		}
		index--
		found = h.marks[index]
	}
	return h.space.Base.Add((index*64 + bits.Len64(found) - 1) * word)
}

// eachMarked calls visit for the marked objects that start in [from, to). Both are multiples of a card.
func (h *Heap) eachMarked(from, to mem.Addr, visit func(object mem.Addr)) {
	for at := from; at < to; at += 64 * word {
		for found := h.marks[(at-h.space.Base)/(64*word)]; found != 0; found &= found - 1 {
			visit(at.Add(bits.TrailingZeros64(found) * word))
		}
	}
}
