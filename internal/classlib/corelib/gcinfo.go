package corelib

import (
	"math"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
)

// gcInfoFunctions describe the collector's work and the memory that it has.
func gcInfoFunctions() table {
	return table{
		"GC::GetMemoryInfo": binding.Proc2(call.memoryInfo),
		"GC::GetGenerationSize": binding.Func1(func(c call, space int32) int64 {
			return generationInfoOf(c.Thread.Runtime.Heap.Stats().Last, gc.Space(space)).sizeAfter
		}),
		"GC::GetLastGCPercentTimeInGC": binding.Func0(func(c call) int32 { return int32(c.Thread.Runtime.Heap.Stats().Last.RecentShare * 100) }),
		"GCInterface_GetGenerationBudget": binding.Func1(func(c call, generation int32) int64 {
			if generation == 0 {
				return int64(c.Thread.Runtime.Heap.Stats().NurseryBudget)
			}
			return int64(c.Thread.Runtime.Heap.Stats().OldBudget)
		}),
		// MemoryFailPoint refuses a request for more than this, and the heap is one piece.
		"GC::GetSegmentSize":                       binding.Func0(func(c call) int64 { return int64(c.Thread.Runtime.Heap.Stats().Limit) }),
		"GCInterface_RefreshMemoryLimit":           binding.Func1(call.refreshMemoryLimit),
		"GCInterface_EnumerateConfigurationValues": binding.Proc2(call.enumerateConfiguration),
	}
}

// SetMemory says what the heap's limit was derived from. It must come before a thread starts.
func (l *Library) SetMemory(m platform.Memory) { l.settings.memory.Store(&m) }

// A gcKind is a System.GCKind.
type gcKind int32

const (
	anyKind gcKind = iota
	ephemeralKind
	fullBlockingKind
	backgroundKind
)

// A generationInfo is a System.GCGenerationInfo.
type generationInfo struct{ sizeBefore, gapsBefore, sizeAfter, gapsAfter int64 }

// generationInfoOf gives all gaps to the oldest generation, since old objects of all kinds share their blocks.
func generationInfoOf(c gc.Collection, space gc.Space) (info generationInfo) {
	if space == gc.MaxGeneration {
		info.gapsBefore, info.gapsAfter = int64(c.Before.Gaps), int64(c.After.Gaps)
	}
	info.sizeBefore = int64(c.Before.Objects[space]) + info.gapsBefore
	info.sizeAfter = int64(c.After.Objects[space]) + info.gapsAfter
	return info
}

var generationFields = [gc.SpaceCount]contract.Field{
	contract.MemoryInfoGeneration0,
	contract.MemoryInfoGeneration1,
	contract.MemoryInfoGeneration2,
	contract.MemoryInfoGeneration3,
	contract.MemoryInfoGeneration4,
}

func (c call) memoryInfo(info vm.Object, kind gcKind) {
	stats := c.Thread.Runtime.Heap.Stats()
	memory := c.settings.memory.Load()
	// No collection runs in the background, so that kind has never happened.
	last := [...]gc.Collection{anyKind: stats.Last, ephemeralKind: stats.LastYoung, fullBlockingKind: stats.LastFull, backgroundKind: {}}[kind]
	available, size := stats.Limit, 0
	if memory.HeapLimit == 0 && c.Thread.Runtime.Budget == nil {
		available = memory.Total
	}
	for space := range gc.SpaceCount {
		generation := generationInfoOf(last, space)
		mem.Store(c.Thread.Objects.Field(info, generationFields[space]), generation)
		size += int(generation.sizeAfter)
	}
	for field, value := range map[contract.Field]int{
		contract.MemoryInfoHighMemoryLoadThresholdBytes: memory.HighLoad(),
		contract.MemoryInfoTotalAvailableMemoryBytes:    available,
		contract.MemoryInfoMemoryLoadBytes:              c.memoryLoad(last, stats.Last),
		contract.MemoryInfoHeapSizeBytes:                size,
		contract.MemoryInfoFragmentedBytes:              last.After.Gaps,
		contract.MemoryInfoTotalCommittedBytes:          last.Resident,
		contract.MemoryInfoPromotedBytes:                last.Survivors,
		contract.MemoryInfoPinnedObjectsCount:           last.Pinned,
		contract.MemoryInfoFinalizationPendingCount:     last.Finalizable,
		contract.MemoryInfoIndex:                        last.Index,
		contract.MemoryInfoPauseDuration0:               int(last.Pause / tick),
	} {
		mem.Store(c.Thread.Objects.Field(info, field), value)
	}
	const hundredthsOfPercent = 10000
	mem.Store(c.Thread.Objects.Field(info, contract.MemoryInfoGeneration), int32(last.Generation))
	mem.Store(c.Thread.Objects.Field(info, contract.MemoryInfoPauseTimePercentage), int32(last.PauseShare*hundredthsOfPercent))
	mem.Store(c.Thread.Objects.Field(info, contract.MemoryInfoCompacted), last.Compacted)
}

// A loadSample is the memory load when it was first asked for after a collection. Reading it in each would lengthen them all.
type loadSample struct{ collection, bytes int }

func (c call) memoryLoad(asked, latest gc.Collection) int {
	if asked.Index == 0 {
		return 0
	}
	sample := c.settings.load.Load()
	if sample == nil || sample.collection != latest.Index {
		sample = &loadSample{latest.Index, c.settings.memory.Load().Load()}
		c.settings.load.Store(sample)
	}
	return sample.bytes
}

// A limitRequest is a GC.GCHeapHardLimitInfo. The parts are the limits of .NET's three heaps.
type limitRequest struct {
	bytes, percent      uint64
	parts, partPercents [3]uint64
}

// A refreshStatus is a GC.RefreshMemoryStatus.
type refreshStatus int32

const (
	refreshSucceeded refreshStatus = iota
	limitTooLow
	limitInvalid
)

// sumGiven adds up the values that a limitRequest has, and reports whether there are any.
func sumGiven(values ...uint64) (sum int, isGiven bool) {
	const absent, most = math.MaxUint64, 1 << 46
	for _, value := range values {
		if value != absent {
			sum = sum + int(min(value, most))
			isGiven = true
		}
	}
	return sum, isGiven
}

func (c call) refreshMemoryLimit(request limitRequest) refreshStatus {
	settings := c.settings.memory.Load().Settings
	if bytes, ok := sumGiven(request.bytes); ok {
		settings.HardLimit = bytes
	}
	if percent, ok := sumGiven(request.percent); ok {
		settings.HardLimitPercent = percent
	}
	bytes, hasBytes := sumGiven(request.parts[:]...)
	percent, hasPercent := sumGiven(request.partPercents[:]...)
	if hasPercent && percent >= 100 {
		return limitInvalid
	}
	if hasBytes || hasPercent {
		settings.HardLimit, settings.HardLimitPercent = bytes, percent
	}
	memory := platform.MeasureMemory(settings)
	if !c.Thread.Runtime.Heap.SetLimit(memory.HeapLimit) {
		return limitTooLow
	}
	c.SetMemory(memory)
	return refreshSucceeded
}

// A configurationKind is a GC.GCConfigurationType.
type configurationKind int32

const (
	numberSetting  configurationKind = 0
	booleanSetting configurationKind = 2
)

// enumerateConfiguration lists, by .NET's names, the settings that mean something to this collector.
func (c call) enumerateConfiguration(context, callback mem.Addr) {
	memory := c.settings.memory.Load()
	for _, setting := range []struct {
		name  string
		kind  configurationKind
		value int
	}{
		{"ServerGC", booleanSetting, 0},
		{"ConcurrentGC", booleanSetting, 0},
		{"HeapCount", numberSetting, 1},
		{"LOHThreshold", numberSetting, gc.LargeObjectSize},
		{"GCGen0MaxBudget", numberSetting, gc.MaxNursery},
		{"GCHighMemPercent", numberSetting, memory.HighLoadPercent},
		{"GCHeapHardLimit", numberSetting, memory.HeapLimit},
		{"GCHeapHardLimitPercent", numberSetting, memory.Settings.HardLimitPercent},
	} {
		name := mem.Addr(c.cString(setting.name))
		c.Thread.Call(c.Thread.Runtime.MethodAt(callback), context, name, name, mem.Addr(setting.kind), mem.Addr(setting.value))
	}
}
