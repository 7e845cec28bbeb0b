package memory

import (
	"math"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/corelib/qcall"
	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/runtime/gc"
)

func limitFunctions() table {
	return table{
		// MemoryFailPoint refuses a request for more than this, and the heap is one piece.
		"GC::GetSegmentSize":                       binding.Func0(func(c call) int64 { return int64(c.heap.Stats().Limit) }),
		"GCInterface_RefreshMemoryLimit":           binding.Func1(call.refreshMemoryLimit),
		"GCInterface_EnumerateConfigurationValues": binding.Proc2(call.enumerateConfiguration),
	}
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
			sum += int(min(value, most))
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
	isSet := c.heap.SetLimit(mem.Size(memory.HeapLimit))
	if !isSet {
		return limitTooLow
	}
	c.settings.SetMemory(memory)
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
		{"ConcurrentGC", booleanSetting, int(qcall.BoolOf(memory.Settings.IsConcurrent))},
		{"GCConserveMem", numberSetting, memory.Settings.ConserveMemory},
		{"HeapCount", numberSetting, 1},
		{"LOHThreshold", numberSetting, gc.LargeObjectSize},
		{"GCGen0MaxBudget", numberSetting, int(c.heap.MaxNursery())},
		{"GCHighMemPercent", numberSetting, memory.HighLoadPercent},
		{"GCHeapHardLimit", numberSetting, memory.HeapLimit},
		{"GCHeapHardLimitPercent", numberSetting, memory.Settings.HardLimitPercent},
	} {
		name := mem.Addr(c.settings.names.Get(c.thread, setting.name))
		report := c.thread.Runtime.MethodAt(callback)
		c.thread.Call(report, context.Word(), name.Word(), name.Word(), mem.Word(setting.kind), mem.Word(setting.value))
	}
}
