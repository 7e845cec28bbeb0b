package regalloc

import (
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
)

type slot struct {
	offset, size int32
	busyUntil    position
}

// AssignSlots sets the Slot of each interval that needs one. It reuses a slot whose last user ended before the interval
// starts, or else asks reserve for a new one of some size.
func (a *Allocator[R]) AssignSlots(reserve func(size int32) (offset int32)) {
	const searched = 16
	a.slots = a.slots[:0]
	for i := range a.intervals {
		iv := &a.intervals[i]
		if !iv.NeedsSlot {
			continue
		}
		start := a.spans[iv.first].start
		end := a.spans.end(iv.first)
		size := int32(max(iv.Type().Size(), mem.WordSize))
		recent := a.slots[max(len(a.slots)-searched, 0):]
		free := slices.IndexFunc(recent, func(s slot) bool { return s.busyUntil < start && s.size == size })
		if free >= 0 {
			iv.Slot, recent[free].busyUntil = recent[free].offset, end
		} else {
			iv.Slot = reserve(size)
			a.slots = append(a.slots, slot{iv.Slot, size, end})
		}
	}
}
