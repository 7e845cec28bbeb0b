package vm

import (
	"math/bits"

	"github.com/vitro/vitro/internal/base/mem"
)

// A domain's first chunk is small, since a dynamic method needs no more, and each next one doubles up to a limit.
const (
	leastChunk   = 256
	ordinaryMost = 16 << 10
)

// A chunkPool gives out parts of an arena to domains, and reuses them. Their sizes are powers of two.
type chunkPool struct {
	arena  *mem.Arena
	budget *mem.Budget
	// wipe makes a chunk read as zeros, and gives its whole pages back.
	wipe func(mem.Region) error
	free map[int][]mem.Addr
	// owners has an entry for each leastChunk of the arena. One that is freed keeps its dead owner until it is reused.
	owners []*domain
}

// A holding is what a domain has of one pool.
type holding struct {
	chunks []mem.Region
	unused mem.Region
}

// vacant owns the chunks that are free.
var vacant = &domain{isDead: true}

// alloc returns zeroed memory, and the size of the chunk that it had to take, if any.
func (p *chunkPool) alloc(d *domain, h *holding, size, alignment int) (start mem.Addr, taken int) {
	start = mem.AlignUp(h.unused.Base, mem.Addr(alignment))
	if h.chunks == nil || start.Add(size) > h.unused.End() {
		taken = min(leastChunk<<min(len(h.chunks), bits.Len(ordinaryMost)), ordinaryMost)
		taken = max(taken, 1<<bits.Len(uint(max(size, 1)-1)))
		h.unused = p.take(d, taken)
		h.chunks = append(h.chunks, h.unused)
		start = h.unused.Base
	}
	h.unused = mem.Region{Base: start.Add(size), Size: int(h.unused.End() - start.Add(size))}
	return start, taken
}

func (p *chunkPool) take(d *domain, size int) mem.Region {
	chunk := mem.Region{Size: size}
	if last := len(p.free[size]) - 1; last >= 0 {
		chunk.Base, p.free[size] = p.free[size][last], p.free[size][:last]
		p.budget.Overdraw(size)
	} else {
		var err error
		chunk.Base, err = p.arena.Alloc(size, min(size, mem.PageSize))
		if err != nil {
			panic(err)
		}
	}
	p.assign(chunk, d)
	return chunk
}

func (p *chunkPool) assign(chunk mem.Region, d *domain) {
	first := p.indexOf(chunk.Base)
	end := p.indexOf(chunk.End())
	for uint(len(p.owners)) < end {
		p.owners = append(p.owners, nil)
	}
	for i := first; i < end; i++ {
		p.owners[i] = d
	}
}

func (p *chunkPool) indexOf(at mem.Addr) uint { return uint(at-p.arena.Base()) / leastChunk }

// ownerOf returns nil for an address that no domain has ever had.
func (p *chunkPool) ownerOf(at mem.Addr) *domain {
	if i := p.indexOf(at); i < uint(len(p.owners)) {
		return p.owners[i]
	}
	return nil
}

// release takes back all that a domain holds. Without reuse, a stale pointer never finds anything else there.
func (p *chunkPool) release(h holding, mayReuse bool) error {
	if p.free == nil {
		p.free = map[int][]mem.Addr{}
	}
	for _, chunk := range h.chunks {
		p.assign(chunk, vacant)
		p.budget.Give(chunk.Size)
		if err := p.wipe(chunk); err != nil {
			return err
		}
		if mayReuse {
			p.free[chunk.Size] = append(p.free[chunk.Size], chunk.Base)
		}
	}
	return nil
}
