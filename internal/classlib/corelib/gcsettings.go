package corelib

import (
	"sync/atomic"

	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/runtime/gc"
)

// A latencyMode is a System.Runtime.GCLatencyMode.
type latencyMode int32

const (
	batchLatency latencyMode = iota
	interactiveLatency
	lowLatency
	sustainedLowLatency
	noGCLatency
)

// A compactionMode is a System.Runtime.GCLargeObjectHeapCompactionMode.
type compactionMode int32

const (
	usualCompaction compactionMode = 1
	compactOnce     compactionMode = 2
)

// A regionStatus is how starting or ending a region without collections went.
type regionStatus int32

const (
	regionSucceeded      regionStatus = 0
	regionLacksMemory    regionStatus = 1
	regionTooLarge       regionStatus = 2
	regionAlreadyStarted regionStatus = 3

	regionNotStarted regionStatus = 1
)

// gcSettings holds what programs may set and read back.
type gcSettings struct {
	latency atomic.Pointer[latencyMode]
	region  atomic.Pointer[noGCRegion]
	memory  atomic.Pointer[platform.Memory]
	load    atomic.Pointer[loadSample]
}

// A noGCRegion lasts from GC.TryStartNoGCRegion to the next collection.
type noGCRegion struct{ collections int }

func gcSettingFunctions() table {
	return table{
		"GCSettings::get_IsServerGC":   constant(false),
		"GCSettings::GetGCLatencyMode": binding.Func0(call.latency),
		"GCSettings::SetGCLatencyMode": binding.Func1(call.setLatency),
		"GCSettings::GetLOHCompactionMode": binding.Func0(func(c call) compactionMode {
			if c.Thread.Runtime.Heap.IsNextFullExhaustive() {
				return compactOnce
			}
			return usualCompaction
		}),
		"GCSettings::SetLOHCompactionMode": binding.Proc1(func(c call, mode compactionMode) { c.Thread.Runtime.Heap.SetNextFullExhaustive(mode == compactOnce) }),
		"GCInterface_StartNoGCRegion":      binding.Func4(call.startRegion),
		"GCInterface_EndNoGCRegion":        binding.Func0(call.endRegion),
	}
}

func (c call) isWithin(region *noGCRegion) bool {
	return region != nil && region.collections == c.Thread.Runtime.Heap.Stats().Collections[0]
}

func (c call) latency() latencyMode {
	if c.isWithin(c.settings.region.Load()) {
		return noGCLatency
	}
	if mode := c.settings.latency.Load(); mode != nil {
		return *mode
	}
	if !c.settings.memory.Load().Settings.IsConcurrent {
		return batchLatency
	}
	return interactiveLatency
}

func (c call) setLatency(mode latencyMode) (isRefused flag) {
	switch {
	case c.latency() == noGCLatency:
		return 1
	case mode == lowLatency:
		c.Thread.Runtime.Heap.SetPatience(gc.UntilShort)
	case mode != sustainedLowLatency:
		c.Thread.Runtime.Heap.SetPatience(gc.Usual)
	case c.settings.memory.Load().Settings.IsConcurrent:
		c.Thread.Runtime.Heap.SetPatience(gc.Patient)
	default:
		// .NET too keeps its mode if it may not collect in the background.
		return 0
	}
	c.settings.latency.Store(&mode)
	return 0
}

// startRegion need not know how much of the size is for large objects, which come from the same blocks.
func (c call) startRegion(size int64, _ flag, _ int64, mustNotCollect flag) regionStatus {
	switch {
	case c.latency() == noGCLatency:
		return regionAlreadyStarted
	case int(size) > c.Thread.Runtime.Heap.Stats().Limit:
		return regionTooLarge
	}
	c.Thread.Runtime.Collector.Collect(c.Thread, gc.Minor, 0)
	isPromised := c.Thread.Runtime.Heap.Promise(int(size))
	if !isPromised && mustNotCollect == 0 {
		c.Thread.Runtime.Collector.Collect(c.Thread, gc.Exhaustive, gc.MaxGeneration)
		isPromised = c.Thread.Runtime.Heap.Promise(int(size))
	}
	if !isPromised {
		return regionLacksMemory
	}
	c.settings.region.Store(&noGCRegion{collections: c.Thread.Runtime.Heap.Stats().Collections[0]})
	return regionSucceeded
}

// endRegion finds none if a collection has ended it, as .NET does.
func (c call) endRegion() regionStatus {
	if !c.isWithin(c.settings.region.Swap(nil)) {
		return regionNotStarted
	}
	return regionSucceeded
}
