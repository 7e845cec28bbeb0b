package mem

import (
	"errors"
	"sync/atomic"
)

// ErrArenaFull reports that an arena has no room for a block.
var ErrArenaFull = errors.New("the runtime's space for types, statics and code is full")

// Arena hands out zeroed blocks of a region that live as long as it does. It is safe for concurrent use.
type Arena struct {
	region Region
	budget *Budget
	used   atomic.Int64
	// Prepare, if not nil, is given the next few pages that a large arena will hand out. It must be set before the first Alloc.
	Prepare func(Region)
}

// NewArena returns an arena over a region of zeros. It may overdraw the budget.
func NewArena(region Region, budget *Budget) *Arena { return &Arena{region: region, budget: budget} }

// Alloc returns size bytes at a multiple of alignment.
func (a *Arena) Alloc(size, alignment Size) (Addr, error) {
	for {
		used := a.used.Load()
		start := int64(AlignUp(a.region.Base.Add(Offset(used)), Addr(alignment)) - a.region.Base)
		if size < 0 || int64(size) > int64(a.region.Size)-start {
			return 0, ErrArenaFull
		}
		if a.used.CompareAndSwap(used, start+int64(size)) {
			a.budget.Overdraw(size)
			a.prepareAhead(used, start+int64(size))
			return a.region.Base + Addr(start), nil
		}
	}
}

// prepareAhead is told that the used part has grown.
func (a *Arena) prepareAhead(from, to int64) {
	const step, leastUsed = 64 << 10, 512 << 10
	next := to/step*step + step
	if from/step != to/step && to >= leastUsed && next+step <= int64(a.region.Size) && a.Prepare != nil {
		a.Prepare(a.region.Sub(Offset(next), step))
	}
}

// Base returns where the region starts.
func (a *Arena) Base() Addr { return a.region.Base }

// Used returns the part of the region that has been handed out.
func (a *Arena) Used() Region { return a.region.Sub(0, Size(a.used.Load())) }
