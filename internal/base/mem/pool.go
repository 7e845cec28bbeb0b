package mem

import (
	"errors"
	"maps"
	"math/bits"
	"slices"
	"sync"

	"github.com/vitro/vitro/internal/base/linux"
)

// Pool is malloc and free. A small block comes from a free list for its size, and a large one is a mapping of its own.
// It is safe for concurrent use, and its zero value is ready.
type Pool struct {
	// Budget must be set before the first block is taken.
	Budget *Budget

	mu     sync.Mutex
	free   [sizeClasses]Addr
	unused Region
	// mappings holds every chunk and large block, by its base.
	mappings map[Addr]Region
}

// A blockHeader lies before each block. Both its words have PoolMark above their numbers.
type blockHeader struct{ markedPadding, markedCapacity Size }

// padding is how far the block is from the start of what was allocated for it, and capacity is the size of that.
func (h blockHeader) padding() Size  { return h.markedPadding ^ PoolMark }
func (h blockHeader) capacity() Size { return h.markedCapacity ^ PoolMark }

// BlockHeaderSize is also the least alignment of a block.
const BlockHeaderSize = 16

// PoolMark tells a pool's blocks from those of C's malloc.
const (
	PoolMark      = 0x7A5C << PoolMarkShift
	PoolMarkShift = 48
)

const (
	sizeClasses = 48
	largeBlock  = 64 << 10
	chunkSize   = 256 << 10
	// maxBlock is more than any machine has, and keeps sizes from overflowing.
	maxBlock = 1 << 46
)

// sizeClass rounds a size up to one of four steps in each doubling.
func sizeClass(size Size) (class int, rounded Size) {
	shift := max(bits.Len(uint(size-1))-3, 4)
	steps := (size-1)>>shift + 1
	return 4*(shift-4) + int(steps) - 1, steps << shift
}

// Alloc returns a block of at least a word with undefined contents, or 0 if there is no memory. The alignment is a power of two.
func (p *Pool) Alloc(size, alignment uint) Addr {
	if size > maxBlock || alignment > maxBlock {
		return 0
	}
	padding := max(Size(alignment), BlockHeaderSize)
	start, capacity := p.take(max(Size(size), WordSize) + padding)
	if start == 0 {
		return 0
	}
	block := AlignUp(start+BlockHeaderSize, Addr(padding))
	Store(block-BlockHeaderSize, blockHeader{Size(block-start) | PoolMark, Size(capacity) | PoolMark})
	return block
}

func (p *Pool) take(size Size) (start Addr, capacity int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if size > largeBlock {
		return p.mapping(size).Base, int(size)
	}
	class, size := sizeClass(size)
	start = p.free[class]
	if start != 0 {
		p.free[class] = start.LoadAddr()
		return start, int(size)
	}
	if p.unused.Size < size {
		p.unused = p.mapping(chunkSize)
		if p.unused.Base == 0 {
			return 0, 0
		}
	}
	start = p.unused.Base
	p.unused = p.unused.Sub(Offset(size), p.unused.Size-size)
	return start, int(size)
}

func (p *Pool) mapping(size Size) Region {
	if !p.Budget.Take(size) {
		return Region{}
	}
	pages, err := linux.Commit(int(size))
	if err != nil {
		p.Budget.Give(size)
		return Region{}
	}
	if p.mappings == nil {
		p.mappings = map[Addr]Region{}
	}
	r := regionOf(pages)
	p.mappings[r.Base] = r
	return r
}

// Size returns how many bytes a block has room for.
func (p *Pool) Size(block Addr) Size {
	h := Load[blockHeader](block - BlockHeaderSize)
	return h.capacity() - h.padding()
}

// IsPlausible reports whether what lies before an address could be its block's header.
func (p *Pool) IsPlausible(block Addr) bool {
	h := Load[blockHeader](block - BlockHeaderSize)
	return (h.padding()|h.capacity())>>PoolMarkShift == 0 && p.Size(block) >= 0
}

// Free gives a block back. Null is ignored.
func (p *Pool) Free(block Addr) {
	if block == 0 {
		return
	}
	h := Load[blockHeader](block - BlockHeaderSize)
	start := block.Before(h.padding())
	p.mu.Lock()
	defer p.mu.Unlock()
	if h.capacity() > largeBlock {
		_ = p.mappings[start].Release() // free has no way to report a block that never was one.
		p.Budget.Give(p.mappings[start].Size)
		delete(p.mappings, start)
		return
	}
	p.push(start, h.capacity())
}

// push needs the lock.
func (p *Pool) push(start Addr, capacity Size) {
	class, _ := sizeClass(capacity)
	start.StoreAddr(p.free[class])
	p.free[class] = start
}

// Realloc returns a block that begins as another does, and frees that. If it returns 0, the old block is kept.
func (p *Pool) Realloc(block Addr, size, alignment uint) Addr {
	moved := p.Alloc(size, alignment)
	if moved != 0 && block != 0 {
		Copy(moved, block, min(p.Size(block), Size(size)))
		p.Free(block)
	}
	return moved
}

// Mappings returns the memory that the pool has from the system.
func (p *Pool) Mappings() []Region {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Collect(maps.Values(p.mappings))
}

// Close frees all blocks.
func (p *Pool) Close() (err error) {
	for _, r := range p.mappings {
		err = errors.Join(err, r.Release())
	}
	p.mappings = nil
	return err
}

// Empty takes back the blocks of a cache.
func (p *Pool) Empty(cache *BlockCache) {
	if cache.Bytes == 0 {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for index, start := range cache.First {
		for start != 0 {
			next := start.LoadAddr()
			p.push(start, Size(index)*BlockHeaderSize)
			start = next
		}
	}
	*cache = BlockCache{}
}
