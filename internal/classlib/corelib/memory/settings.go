package memory

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/corelib/qcall"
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

// A noGCRegion lasts from GC.TryStartNoGCRegion to the next collection.
type noGCRegion struct{ collections int }

func gcSettingFunctions() table {
	return table{
		"GCSettings::get_IsServerGC":   binding.Constant[call](false),
		"GCSettings::GetGCLatencyMode": binding.Func0(call.latency),
		"GCSettings::SetGCLatencyMode": binding.Func1(call.setLatency),
		"GCSettings::GetLOHCompactionMode": binding.Func0(func(c call) compactionMode {
			if c.heap.IsNextFullExhaustive() {
				return compactOnce
			}
			return usualCompaction
		}),
		"GCSettings::SetLOHCompactionMode": binding.Proc1(func(c call, mode compactionMode) {
			c.heap.SetNextFullExhaustive(mode == compactOnce)
		}),
		"GCInterface_StartNoGCRegion": binding.Func4(call.startRegion),
		"GCInterface_EndNoGCRegion":   binding.Func0(call.endRegion),
	}
}

func (c call) isWithin(region *noGCRegion) bool {
	return region != nil && region.collections == c.heap.Stats().Collections[0]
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

func (c call) setLatency(mode latencyMode) (isRefused qcall.Bool) {
	isConcurrent := c.settings.memory.Load().Settings.IsConcurrent
	switch {
	case c.latency() == noGCLatency:
		return 1
	case mode == sustainedLowLatency && !isConcurrent:
		// .NET too keeps its mode if it may not collect in the background.
		return 0
	case mode == sustainedLowLatency:
		c.heap.SetMode(gc.Patient)
	case mode == lowLatency:
		c.heap.SetMode(gc.UntilShort)
	case mode == batchLatency || !isConcurrent:
		c.heap.SetMode(gc.Batch)
	default:
		c.heap.SetMode(gc.Interactive)
	}
	c.settings.latency.Store(&mode)
	return 0
}

// startRegion need not know how much of the size is for large objects, which come from the same blocks.
func (c call) startRegion(size int64, _ qcall.Bool, _ int64, mustNotCollect qcall.Bool) regionStatus {
	switch {
	case c.latency() == noGCLatency:
		return regionAlreadyStarted
	case mem.Size(size) > c.heap.Stats().Limit:
		return regionTooLarge
	}
	c.thread.Runtime.Collector.Collect(c.thread, gc.Minor, 0)
	isPromised := c.heap.Promise(mem.Size(size))
	if !isPromised && mustNotCollect == 0 {
		c.thread.Runtime.Collector.Collect(c.thread, gc.Exhaustive, gc.MaxGeneration)
		isPromised = c.heap.Promise(mem.Size(size))
	}
	if !isPromised {
		return regionLacksMemory
	}
	c.settings.region.Store(&noGCRegion{collections: c.heap.Stats().Collections[0]})
	return regionSucceeded
}

// endRegion finds none if a collection has ended it, as .NET does.
func (c call) endRegion() regionStatus {
	region := c.settings.region.Swap(nil)
	if !c.isWithin(region) {
		return regionNotStarted
	}
	return regionSucceeded
}
