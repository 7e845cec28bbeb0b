package loaderheap

import (
	"math/bits"
	"sync/atomic"

	"github.com/vitro/vitro/internal/base/mem"
)

// An allocator's first chunk is small, since a dynamic method needs no more. Each next one doubles, up to a limit that only a
// larger block passes.
const (
	minChunk      = 256
	maxUsualChunk = 16 << 10
)

// A chunkPool gives out parts of an arena to allocators, and reuses them. Their sizes are powers of two.
type chunkPool struct {
	arena  *mem.Arena
	budget *mem.Budget
	// wipe makes a chunk read as zeros, and gives its whole pages back.
	wipe func(mem.Region) error
	free map[mem.Size][]mem.Addr
	// owners has an entry for each minChunk of the arena. The collector reads it without the lock.
	owners atomic.Pointer[ownerTable]
}

type ownerTable []atomic.Pointer[allocator]

// A chunkList is what an allocator has of one pool.
type chunkList struct {
	chunks []mem.Region
	unused mem.Region
}

// vacant owns the chunks that are free.
var vacant = &allocator{isDead: true}

// allocForever returns zeroed memory that has no owner. It needs no lock.
func (p *chunkPool) allocForever(size, alignment mem.Size) mem.Addr {
	start, err := p.arena.Alloc(size, alignment)
	if err != nil {
		panic(err)
	}
	return start
}

// alloc returns zeroed memory, and the size of the chunk that it had to take, if any.
func (p *chunkPool) alloc(a *allocator, list *chunkList, size, alignment mem.Size) (start mem.Addr, taken mem.Size) {
	start = mem.AlignUp(list.unused.Base, mem.Addr(alignment))
	if list.chunks == nil || start.After(size) > list.unused.End() {
		taken = min(mem.Size(minChunk)<<min(len(list.chunks), bits.Len(maxUsualChunk)), maxUsualChunk)
		taken = max(taken, 1<<bits.Len(uint(max(size, 1)-1)))
		list.unused = p.take(a, taken)
		list.chunks = append(list.chunks, list.unused)
		start = list.unused.Base
	}
	end := start.After(size)
	list.unused = mem.Region{Base: end, Size: mem.Size(list.unused.End() - end)}
	return start, taken
}

func (p *chunkPool) take(a *allocator, size mem.Size) mem.Region {
	chunk := mem.Region{Size: size}
	if last := len(p.free[size]) - 1; last >= 0 {
		chunk.Base = p.free[size][last]
		p.free[size] = p.free[size][:last]
		p.budget.Overdraw(size)
	} else {
		chunk.Base = p.allocForever(size, min(size, mem.PageSize))
	}
	p.assign(chunk, a)
	return chunk
}

func (p *chunkPool) assign(chunk mem.Region, a *allocator) {
	end := p.indexOf(chunk.End())
	owners := p.ownersUpTo(end)
	for i := p.indexOf(chunk.Base); i < end; i++ {
		owners[i].Store(a)
	}
}

func (p *chunkPool) currentOwners() ownerTable {
	if owners := p.owners.Load(); owners != nil {
		return *owners
	}
	return nil
}

func (p *chunkPool) ownersUpTo(end uint) ownerTable {
	owners := p.currentOwners()
	if uint(len(owners)) >= end {
		return owners
	}
	grown := make(ownerTable, end+end/4)
	for i := range owners {
		grown[i].Store(owners[i].Load())
	}
	p.owners.Store(&grown)
	return grown
}

func (p *chunkPool) indexOf(at mem.Addr) uint { return uint(at-p.arena.Base()) / minChunk }

// ownerOf returns nil for an address that no allocator has ever had.
func (p *chunkPool) ownerOf(at mem.Addr) *allocator {
	owners := p.currentOwners()
	if i := p.indexOf(at); i < uint(len(owners)) {
		return owners[i].Load()
	}
	return nil
}

// release takes back all the chunks of a list.
func (p *chunkPool) release(list chunkList, policy Policy) error {
	if p.free == nil {
		p.free = map[mem.Size][]mem.Addr{}
	}
	for _, chunk := range list.chunks {
		p.assign(chunk, vacant)
		p.budget.Give(chunk.Size)
		if err := p.wipe(chunk); err != nil {
			return err
		}
		if policy == Reuse {
			p.free[chunk.Size] = append(p.free[chunk.Size], chunk.Base)
		}
	}
	return nil
}
