package corelib

import (
	"sync/atomic"

	"github.com/vitro/vitro/internal/binding"
)

// A latencyMode is a System.Runtime.GCLatencyMode.
type latencyMode int32

const (
	interactiveLatency latencyMode = 1
	noGCLatency        latencyMode = 4
)

// A regionStatus is how starting or ending a region without collections went.
type regionStatus int32

const (
	regionSucceeded      regionStatus = 0
	regionLacksMemory    regionStatus = 1
	regionTooLarge       regionStatus = 2
	regionAlreadyStarted regionStatus = 3

	regionNotStarted regionStatus = 1
	regionInduced    regionStatus = 2
	regionExceeded   regionStatus = 3
)

// gcSettings holds what programs may set and read back. Only a region changes how the collector works.
type gcSettings struct {
	latency    atomic.Pointer[latencyMode]
	compaction atomic.Int32
	region     atomic.Pointer[noGCRegion]
}

// A noGCRegion lasts from GC.TryStartNoGCRegion to the next collection.
type noGCRegion struct {
	collections int
	wasInduced  atomic.Bool
}

func gcSettingFunctions() table {
	return table{
		"GCSettings::get_IsServerGC":   constant(false),
		"GCSettings::GetGCLatencyMode": binding.Func0(call.latency),
		"GCSettings::SetGCLatencyMode": binding.Func1(func(c call, mode latencyMode) (isRefused int32) {
			if c.latency() == noGCLatency {
				return 1
			}
			c.settings.latency.Store(&mode)
			return 0
		}),
		"GCSettings::GetLOHCompactionMode": binding.Func0(func(c call) int32 { return max(c.settings.compaction.Load(), 1) }),
		"GCSettings::SetLOHCompactionMode": binding.Proc1(func(c call, mode int32) { c.settings.compaction.Store(mode) }),
		"GCInterface_StartNoGCRegion":      binding.Func4(call.startRegion),
		"GCInterface_EndNoGCRegion":        binding.Func0(call.endRegion),
	}
}

func (s *gcSettings) noteInduced() {
	s.compaction.Store(0)
	if region := s.region.Load(); region != nil {
		region.wasInduced.Store(true)
	}
}

func (c call) isWithin(region *noGCRegion) bool {
	return region != nil && region.collections == c.Heap.Stats().Collections[0]
}

func (c call) latency() latencyMode {
	if c.isWithin(c.settings.region.Load()) {
		return noGCLatency
	}
	if mode := c.settings.latency.Load(); mode != nil {
		return *mode
	}
	return interactiveLatency
}

func (c call) startRegion(size int64, _ int32, _ int64, _ int32) regionStatus {
	switch {
	case c.latency() == noGCLatency:
		return regionAlreadyStarted
	case int(size) > c.Heap.Stats().Limit:
		return regionTooLarge
	case !c.Heap.Promise(int(size)):
		return regionLacksMemory
	}
	c.settings.region.Store(&noGCRegion{collections: c.Heap.Stats().Collections[0]})
	return regionSucceeded
}

func (c call) endRegion() regionStatus {
	switch region := c.settings.region.Swap(nil); {
	case region == nil:
		return regionNotStarted
	case region.wasInduced.Load():
		return regionInduced
	case !c.isWithin(region):
		return regionExceeded
	}
	return regionSucceeded
}
