package gc

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"
	"sync"
	"time"
	"unsafe"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
)

const (
	blockShift = 15
	blockSize  = 1 << blockShift
	lineShift  = 8
	lineSize   = 1 << lineShift
	cardSize   = 1 << abi.CardShift

	linesPerBlock = blockSize / lineSize
	cardsPerBlock = blockSize / cardSize
	marksPerBlock = blockSize / word / 64

	// maxSmallSize is the size of the largest object that is made in the nursery. Seven of them nearly fill a block.
	maxSmallSize = abi.MaxInlineAlloc
	// LargeObjectSize is the size from which .NET counts a new object as old.
	LargeObjectSize = 85000

	// DefaultLimit is the size of a heap that is given no limit.
	DefaultLimit = 64 << 30
)

// MaxGeneration is the number of the oldest generation.
const MaxGeneration = 2

// Config says how a heap behaves. The zero value works.
type Config struct {
	// Limit bounds the bytes of all blocks in use.
	Limit mem.Size
	// Physical, if not zero, is the memory of the machine. A heap that comes near it is collected more often.
	Physical mem.Size
	// Budget, which the heap shares with the rest of its runtime, bounds them too.
	Budget *mem.Budget
	// Stress, if not zero, is the most allocations between two collections. The heap is verified after each.
	Stress int
}

// Heap is one runtime's objects.
type Heap struct {
	config   Config
	mirror   Mirror // may be nil
	mappings []mem.Region
	space    space

	mu        sync.Mutex
	top       blockIndex // no block from here on has ever been used
	opened    blockIndex // no block from here on can be touched
	firstFree blockIndex // no block before this one is free
	inUse     int        // blocks
	spare     int        // free blocks that the system has not been given back
	// young lists the blocks of small objects that the next collection empties.
	young     []blockIndex
	youngSize mem.Size
	// recyclable lists old blocks that have free lines for survivors, and reusable those that have them for new objects.
	recyclable, reusable []blockIndex
	large                largeSpace
	oldSize              mem.Size // an upper bound on the bytes of old objects
	// ceiling is how large a limit on the process's data lets the heap grow, as last measured.
	ceiling mem.Size
	pacer

	Handles    Handles
	Finalizers Finalizers
	tracer     tracer
	workers    workerPool
	stats      Stats
	// born is when the heap was made, and resumed when its last collection ended.
	born, resumed time.Time
}

// New reserves a heap. It lowers the limit if the process may not map enough for it.
func New(config Config) (*Heap, error) {
	const minSize = 4 * minNursery
	config.Limit = cmp.Or(config.Limit, DefaultLimit)
	// The program may raise its limit, but not its budget. Twice that leaves room to copy into, whatever the heap's shape.
	size := max(config.Limit+2*MaxNursery, DefaultLimit)
	if config.Budget != nil {
		size = min(size, max(2*config.Budget.Limit(), minSize))
	}
	// As on .NET, half of the addresses are left for stacks and native memory. Go's heap needs some too.
	addresses, writable := mem.Headroom()
	size = min(size, mem.Size(max(min(addresses/2, writable), minSize)))
	for ; ; size /= 2 {
		h := &Heap{config: config, born: time.Now(), resumed: time.Now()}
		err := h.reserve(mem.AlignUp(size, blockSize))
		if err == nil {
			h.config.Limit = min(config.Limit, h.capacity(), config.Budget.Limit())
			h.measureCeiling()
			h.startPacing()
			return h, nil
		}
		err = errors.Join(err, h.Close())
		if size <= minSize {
			return nil, fmt.Errorf("making the heap: %w", err)
		}
	}
}

// capacity returns the highest limit that leaves room to copy into.
func (h *Heap) capacity() mem.Size { return h.space.Size - min(h.space.Size/2, 2*MaxNursery) }

func (h *Heap) reserve(size mem.Size) error {
	reserved, err := mem.ReserveClosed(size + blockSize)
	if err != nil {
		return err
	}
	h.mappings = append(h.mappings, reserved)
	h.space.Region = mem.Region{Base: mem.AlignUp(reserved.Base, blockSize), Size: size}
	// A program that allocates little keeps its small pages.
	h.space.Sub(minNursery, size-minNursery).PreferHugePages()
	handleSpace := min(maxHandles*handleSize, mem.AlignUp(mem.Mappable()/32, mem.PageSize))
	tables, err := mem.Reserve(size/32 + handleSpace)
	if err != nil {
		return err
	}
	h.mappings = append(h.mappings, tables)
	next := tables.Base
	take := func(size int) mem.Addr {
		next = next.Add(mem.Offset(size))
		return next.Add(mem.Offset(-size))
	}
	// The barrier masks a card's index, so their number is a power of two.
	count := int(size / blockSize)
	cards := 1 << bits.Len(uint(size/cardSize-1))
	h.Handles.slots = mem.Region{Base: take(int(handleSpace)), Size: handleSpace}
	h.space.marks = mem.Slice[uint64](take(count*marksPerBlock*8), count*marksPerBlock)
	h.space.lines = mem.Slice[bool](take(count*linesPerBlock), count*linesPerBlock)
	h.space.cards = take(cards).Bytes(mem.Size(cards))
	h.space.blocks = mem.Slice[block](take(count*int(unsafe.Sizeof(block{}))), count)
	h.space.states = mem.Slice[blockState](take(count), count)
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
	return mem.AddrOf(h.space.cards), uintptr(len(h.space.cards) - 1)
}

// Store writes a reference through the write barrier.
func (h *Heap) Store(slot, object mem.Addr) {
	slot.StoreAddr(object)
	*h.space.card(slot) = 1
}

// Written is the write barrier of a range of bytes.
func (h *Heap) Written(start mem.Addr, size mem.Size) {
	for at := start &^ (cardSize - 1); at < start.After(size); at += cardSize {
		*h.space.card(at) = 1
	}
}

// Contains reports whether an address lies in the heap's range.
func (h *Heap) Contains(at mem.Addr) bool { return h.space.Contains(at) }

// Generation returns how many collections an object has survived, up to MaxGeneration. Large ones are born old.
func (h *Heap) Generation(object mem.Addr) int {
	if SizeOf(object) >= LargeObjectSize {
		return MaxGeneration
	}
	return int(abi.Header(Header(object).Load())&abi.HeaderGenerationMask) >> abi.HeaderGenerationShift
}
