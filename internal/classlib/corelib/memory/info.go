package memory

import (
	"time"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/corelib/qcall"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
)

// gcInfoFunctions describe the collector's work and the memory that it has.
func gcInfoFunctions() table {
	return table{
		"GC::GetMemoryInfo": binding.Proc2(call.memoryInfo),
		"GC::GetGenerationSize": binding.Func1(func(c call, space int32) int64 {
			return generationInfoOf(c.heap.Stats().Last, gc.Space(space)).sizeAfter
		}),
		"GC::GetLastGCPercentTimeInGC": binding.Func0(func(c call) int32 { return int32(c.heap.Stats().Last.RecentShare * 100) }),
		"GCInterface_GetGenerationBudget": binding.Func1(func(c call, generation int32) int64 {
			if generation == 0 {
				return int64(c.heap.Stats().NurseryBudget)
			}
			return int64(c.heap.Stats().OldBudget)
		}),
	}
}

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
	stats := c.heap.Stats()
	memory := c.settings.memory.Load()
	var last gc.Collection
	switch kind {
	case anyKind:
		last = stats.Last
	case ephemeralKind:
		last = stats.LastYoung
	case fullBlockingKind:
		last = stats.LastFull
	case backgroundKind:
		last = stats.LastCycle
	}
	available, size := int(stats.Limit), 0
	if memory.HeapLimit == 0 && c.thread.Runtime.Budget == nil {
		available = memory.Total
	}
	for space := range gc.SpaceCount {
		generation := generationInfoOf(last, space)
		mem.Store(c.objects.Field(info, generationFields[space]), generation)
		size += int(generation.sizeAfter)
	}
	pauses := [2]time.Duration{last.Pause}
	if last.FirstPause > 0 {
		pauses = [2]time.Duration{last.FirstPause, last.Pause}
	}
	for field, value := range map[contract.Field]int{
		contract.MemoryInfoHighMemoryLoadThresholdBytes: memory.HighLoad(),
		contract.MemoryInfoTotalAvailableMemoryBytes:    available,
		contract.MemoryInfoMemoryLoadBytes:              c.memoryLoad(last, stats.Last),
		contract.MemoryInfoHeapSizeBytes:                size,
		contract.MemoryInfoFragmentedBytes:              int(last.After.Gaps),
		contract.MemoryInfoTotalCommittedBytes:          int(last.Resident),
		contract.MemoryInfoPromotedBytes:                int(last.Survivors),
		contract.MemoryInfoPinnedObjectsCount:           last.Pinned,
		contract.MemoryInfoFinalizationPendingCount:     last.Finalizable,
		contract.MemoryInfoIndex:                        last.Index,
		contract.MemoryInfoPauseDuration0:               int(pauses[0] / qcall.Tick),
		contract.MemoryInfoPauseDuration1:               int(pauses[1] / qcall.Tick),
	} {
		mem.Store(c.objects.Field(info, field), value)
	}
	const hundredthsOfPercent = 10000
	mem.Store(c.objects.Field(info, contract.MemoryInfoGeneration), int32(last.Generation))
	mem.Store(c.objects.Field(info, contract.MemoryInfoPauseTimePercentage), int32(last.PauseShare*hundredthsOfPercent))
	mem.Store(c.objects.Field(info, contract.MemoryInfoCompacted), last.Compacted)
	mem.Store(c.objects.Field(info, contract.MemoryInfoConcurrent), last.IsConcurrent)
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
