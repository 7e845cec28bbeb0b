package gc

import (
	"time"

	"github.com/vitro/vitro/internal/base/mem"

	"github.com/vitro/vitro/internal/compiler/abi"
)

// A Space is one of the parts into which .NET divides its heap when it reports on it. The first are the generations.
type Space int

// The spaces after the generations.
const (
	LargeObjects Space = MaxGeneration + 1 + iota
	PinnedObjects
	SpaceCount
)

func spaceOf(header abi.Header, size mem.Size) Space {
	switch {
	case header&abi.HeaderImmovable != 0:
		return PinnedObjects
	case size >= LargeObjectSize:
		return LargeObjects
	}
	return Space(header&abi.HeaderGenerationMask) >> abi.HeaderGenerationShift
}

// Stats counts what a heap has done.
type Stats struct {
	// Collections counts, for each generation, the collections that included it.
	Collections              [MaxGeneration + 1]int
	TotalPause, LongestPause time.Duration
	// Last describes the latest collection, LastYoung the latest that left out the oldest generation,
	// and LastFull the latest that did not.
	Last, LastYoung, LastFull Collection
	// InUse is the size of all objects that have not been found dead, and Committed that of the blocks that hold them.
	InUse, Committed, Limit mem.Size
	// NurseryBudget and OldBudget are how far each may grow between two collections of it.
	NurseryBudget, OldBudget mem.Size
}

// Collection describes one collection.
type Collection struct {
	// Index counts from 1.
	Index, Generation int
	Pause             time.Duration
	// PauseShare is the part of the heap's life that all pauses so far took. RecentShare is the part that this one took of
	// the time since the one before.
	PauseShare, RecentShare float64
	// Compacted says that it set out to move what it examined, and not just to empty the sparsest blocks.
	Compacted bool
	// Survivors is the size of what it found alive, and Resident that of the blocks that it left in memory.
	Survivors, Resident mem.Size
	Pinned, Finalizable int
	Before, After       Occupancy
}

// Occupancy says what the blocks in use hold.
type Occupancy struct {
	Objects [SpaceCount]mem.Size
	Gaps    mem.Size
}

// Stats returns the heap's counters.
func (h *Heap) Stats() Stats {
	h.mu.Lock()
	defer h.mu.Unlock()
	s := h.stats
	s.InUse = h.oldSize + h.youngSize
	s.Committed = sizeOfBlocks(h.inUse)
	s.Limit = h.config.Limit
	s.NurseryBudget = h.nurseryBudget
	s.OldBudget = max(h.oldBudget()-h.live, 0)
	return s
}

// occupancy takes all of the nursery for objects.
func (h *Heap) occupancy() Occupancy {
	o := Occupancy{Objects: h.stats.Last.After.Objects, Gaps: max(h.oldBlocksSize()-h.oldSize, 0)}
	o.Objects[0] = h.youngSize - h.large.bornOld
	o.Objects[LargeObjects] += h.large.bornOld
	return o
}

// record completes the description of a collection that has just ended.
func (h *Heap) record(c Collection, began time.Time) {
	s := &h.stats
	t := &h.tracer
	now := time.Now()
	for generation := range c.Generation + 1 {
		s.Collections[generation]++
	}
	c.Index = s.Collections[0]
	c.Pause = now.Sub(began)
	s.TotalPause += c.Pause
	s.LongestPause = max(s.LongestPause, c.Pause)
	c.PauseShare = float64(s.TotalPause) / float64(now.Sub(h.born))
	c.RecentShare = float64(c.Pause) / float64(now.Sub(h.resumed))
	h.resumed = now

	c.Survivors = t.survivors
	c.Pinned = t.pinned
	c.Resident = sizeOfBlocks(h.inUse + h.spare)
	c.After = Occupancy{Objects: t.sizes, Gaps: sizeOfBlocks(h.inUse) - h.oldSize}
	if !t.full {
		for part, size := range s.Last.After.Objects {
			c.After.Objects[part] += size
		}
	}
	s.Last = c
	if c.Generation == MaxGeneration {
		s.LastFull = c
	} else {
		s.LastYoung = c
	}
}
