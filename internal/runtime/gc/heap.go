package gc

import (
	"cmp"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
)

const (
	blockShift = abi.BlockShift
	blockSize  = 1 << blockShift
	lineShift  = 8
	lineSize   = 1 << lineShift
	cardSize   = 1 << abi.CardShift

	linesPerBlock = blockSize / lineSize
	cardsPerBlock = blockSize / cardSize

	// maxSmallSize is the size of the largest object that is made in the nursery. Seven of them nearly fill a block.
	maxSmallSize = abi.MaxInlineAlloc
	// LargeObjectSize is the size from which .NET counts a new object as old.
	LargeObjectSize = 85000

	// DefaultLimit is the size of a heap that is given no limit.
	DefaultLimit = 64 << 30
	// minSize is the least that a heap reserves.
	minSize = 4 * usualNursery
)

// MaxGeneration is the number of the oldest generation.
const MaxGeneration = 2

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
	recyclable, reusable blockList
	large                largeSpace
	// old counts the old objects that have not been found dead.
	old Census
	// ceiling is how large a limit on the process's data lets the heap grow, as last measured.
	ceiling mem.Size
	// compactionCursor is the last block that was looked at as a candidate, and chosenCandidates how many the last cycle took.
	compactionCursor blockIndex
	chosenCandidates int
	// prefaulted is the end of the blocks that have been touched ahead of top.
	prefaulted                      blockIndex
	wantsPrefault, areHugePagesSlow atomic.Bool
	pacer
	cycle cycle
	pool  markPool

	Handles    Handles
	Finalizers Finalizers
	// tracers has one for each thread that has traced. The first is that of the thread that collects.
	tracers  []*tracer
	workers  workerPool
	notifier notifier
	stats    Stats
	// born is when the heap was made, and resumed when its last collection ended.
	born, resumed time.Time
}

// New reserves a heap. It lowers the limit if the process may not map enough for it.
func New(config Config) (*Heap, error) {
	config.Limit = cmp.Or(config.Limit, DefaultLimit)
	// The program may raise its limit, but not its budget. Twice that leaves room to copy into, whatever the heap's shape.
	size := max(config.Limit+2*maxBatchNursery, DefaultLimit)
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
			config.Budget.Overdraw(reserveToCompact(config.Budget.Limit()))
			h.measureCeiling()
			h.SetMode(config.Mode)
			h.resizeNursery(usualNursery)
			return h, nil
		}
		err = errors.Join(err, h.Close())
		if size <= minSize {
			return nil, fmt.Errorf("making the heap: %w", err)
		}
	}
}

// capacity returns the highest limit that leaves room to copy into.
func (h *Heap) capacity() mem.Size { return h.space.Size - min(h.space.Size/2, 2*maxBatchNursery) }

func (h *Heap) reserve(size mem.Size) error {
	reserved, err := mem.ReserveClosed(size + hugePageBlocks*blockSize)
	if err != nil {
		return err
	}
	h.mappings = append(h.mappings, reserved)
	h.space.Region = mem.Region{Base: mem.AlignUp(reserved.Base, hugePageBlocks*blockSize), Size: size}
	handleSpace := mem.AlignUp(min(maxHandles*handleCost, size, mem.Mappable()/32), mem.PageSize)
	tables, err := mem.Reserve(handleSpace + tablesSize(size))
	if err != nil {
		return err
	}
	h.mappings = append(h.mappings, tables)
	h.Handles.place(h, tables.Sub(0, handleSpace))
	h.space.placeTables(tables.Sub(mem.Offset(handleSpace), tables.Size-handleSpace))
	h.Finalizers.table = &h.Handles
	h.pool.gray.budget = h.config.Budget
	h.pool.remembered.budget = h.config.Budget
	h.pool.sliceEnded.L = &h.pool.mu
	h.addTracer()
	return nil
}

// Close gives all of the heap's memory back. No other call may be under way.
func (h *Heap) Close() (err error) {
	h.pool.gray.reset()
	h.pool.remembered.reset()
	for _, mapping := range h.mappings {
		err = errors.Join(err, mapping.Release())
	}
	h.mappings = nil
	return err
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
