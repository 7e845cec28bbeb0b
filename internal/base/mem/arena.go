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
			return a.region.Base + Addr(start), nil
		}
	}
}

// Base returns where the region starts.
func (a *Arena) Base() Addr { return a.region.Base }

// Used returns the part of the region that has been handed out.
func (a *Arena) Used() Region { return a.region.Sub(0, Size(a.used.Load())) }
