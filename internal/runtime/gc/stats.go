package gc

import (
	"time"

	"github.com/vitro/vitro/internal/base/mem"
)

// Stats counts what a heap has done.
type Stats struct {
	// Collections counts, for each generation, the collections that included it. A cycle counts where its marking ends.
	Collections [MaxGeneration + 1]int
	// Cycles counts those of the oldest generation that did not stop the world throughout.
	Cycles                   int
	TotalPause, LongestPause time.Duration
	// Last describes the latest collection, and LastYoung the latest that left out the oldest generation. Of the others, LastCycle
	// is the latest that was concurrent, and LastFull the latest that was not.
	Last, LastYoung, LastCycle, LastFull Collection
	// InUse is the size of all objects that have not been found dead, and Committed that of the blocks that hold them.
	InUse, Committed, Limit mem.Size
	// Nursery is the part of Committed that new objects take. Spare is the size of the free blocks that are still in memory,
	// and Tables about that of what describes them all.
	Nursery, Spare, Tables mem.Size
	// NurseryBudget and OldBudget are how far each may grow between two collections of it.
	NurseryBudget, OldBudget mem.Size
}

// Collection describes one collection.
type Collection struct {
	// Index counts from 1.
	Index, Generation int
	// IsConcurrent says that it ended the marking of a cycle, which it then stands for.
	IsConcurrent bool
	// Pause is how long the world stood still for it. FirstPause is that of the collection in which its cycle began, if that
	// was another.
	Pause, FirstPause time.Duration
	// PauseShare is the part of the heap's life that all pauses so far took. RecentShare is the part that this one took of
	// the time since the one before.
	PauseShare, RecentShare float64
	// Compacted says that it set out to move what it examined, and not just to empty the sparsest blocks.
	Compacted bool
	// Survivors is the size of what it found alive, and Resident that of the blocks that it left in memory.
	Survivors, Resident mem.Size
	Pinned, Finalizable int
	Before, After       Occupancy

	beginsCycle bool
}

// Occupancy says what the blocks in use hold.
type Occupancy struct {
	Objects Census
	Gaps    mem.Size
}

// Stats returns the heap's counters.
func (h *Heap) Stats() Stats {
	h.mu.Lock()
	defer h.mu.Unlock()
	s := h.stats
	s.InUse = h.old.Total() + h.youngSize
	s.Committed = sizeOfBlocks(h.inUse)
	s.Limit = h.config.Limit
	s.Nursery = h.youngSize
	s.Spare = sizeOfBlocks(h.spare)
	s.Tables = mem.Size(h.inUse+h.spare) * tablesPerBlock
	s.NurseryBudget = h.nurseryBudget
	s.OldBudget = h.trigger()
	return s
}

// occupancy takes all of the nursery for objects.
func (h *Heap) occupancy() Occupancy {
	o := Occupancy{Objects: h.old, Gaps: max(h.oldBlocksSize()-h.old.Total(), 0)}
	o.Objects[0] = h.youngSize - h.large.countedOld
	o.Objects[LargeObjects] += h.large.countedOld
	return o
}

// record completes the description of a collection that has just ended, but for its pause.
func (h *Heap) record(c Collection) {
	s := &h.stats
	for generation := range c.Generation + 1 {
		s.Collections[generation]++
	}
	c.Index = s.Collections[0]
	c.Resident = sizeOfBlocks(h.inUse + h.spare)
	c.After = h.occupancy()
	if c.IsConcurrent {
		s.Cycles++
		c.Survivors = h.old.Total()
		c.Before = h.cycle.before
		if !c.beginsCycle {
			c.FirstPause = h.cycle.firstPause
		}
	}
	s.Last = c
	*s.lastOfKind() = c
}

func (s *Stats) lastOfKind() *Collection {
	switch {
	case s.Last.IsConcurrent:
		return &s.LastCycle
	case s.Last.Generation == MaxGeneration:
		return &s.LastFull
	}
	return &s.LastYoung
}

// recordSweep takes what the sweep has freed out of its cycle's gaps.
func (h *Heap) recordSweep() {
	s := &h.stats
	s.LastCycle.After.Gaps = h.occupancy().Gaps
	if s.Last.IsConcurrent {
		s.Last = s.LastCycle
	}
}

// RecordPause says since when the world has stood still for the last collection, and returns that.
func (h *Heap) RecordPause(since time.Time) Collection {
	h.mu.Lock()
	defer h.mu.Unlock()
	s := &h.stats
	c := &s.Last
	now := time.Now()
	c.Pause = now.Sub(since)
	s.TotalPause += c.Pause
	s.LongestPause = max(s.LongestPause, c.Pause)
	c.PauseShare = float64(s.TotalPause) / float64(now.Sub(h.born))
	c.RecentShare = float64(c.Pause) / float64(now.Sub(h.resumed))
	h.resumed = now
	if c.beginsCycle {
		h.cycle.firstPause = c.Pause
	}
	*s.lastOfKind() = *c
	return *c
}
