package memory

import (
	"math"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/corelib/qcall"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/runtime/vm"
)

func gcFunctions() table {
	return table{
		"GCInterface_Collect":  binding.Proc3(call.collect),
		"GC::GetMaxGeneration": binding.Constant[call, int32](gc.MaxGeneration),
		"GC::GetGenerationInternal": binding.Func1(func(c call, o vm.Object) int32 {
			if !c.heap.Contains(o.Addr()) {
				return math.MaxInt32
			}
			return int32(c.heap.Generation(o.Addr()))
		}),
		"GC::_CollectionCount":                      binding.Func2(call.collectionCount),
		"GC::GetAllocatedBytesForCurrentThread":     binding.Func0(func(c call) int64 { return int64(c.objects.Allocated()) }),
		"GC::GetTotalAllocatedBytesApproximate":     binding.Func0(call.totalAllocated),
		"GCInterface_GetTotalAllocatedBytesPrecise": binding.Func0(call.totalAllocated),
		"GCInterface_GetTotalMemory": binding.Func0(func(c call) int64 {
			_, inUse := c.thread.Runtime.Collector.Totals(c.thread)
			return int64(inUse)
		}),
		"GC::_GetTotalPauseDuration": binding.Func0(func(c call) int64 { return int64(c.heap.Stats().TotalPause / qcall.Tick) }),
		"GCInterface_AddMemoryPressure": binding.Proc1(func(c call, size int64) {
			c.thread.Runtime.Collector.AddPressure(c.thread, mem.Size(size))
		}),
		"GCInterface_RemoveMemoryPressure": binding.Proc1(func(c call, size int64) { c.heap.AddPressure(-mem.Size(size)) }),

		"GC::SuppressFinalizeInternal": binding.Proc1(func(_ call, o vm.Object) { gc.Header(o.Addr()).Or(uint32(abi.HeaderNoFinalize)) }),
		"GCInterface_ReRegisterForFinalize": binding.Proc1(func(c call, s qcall.Slot) {
			o := s.Get(c.objects)
			before := abi.Header(gc.Header(o.Addr()).And(^uint32(abi.HeaderNoFinalize)))
			if before&abi.HeaderNoFinalize == 0 {
				c.thread.Runtime.Finalizer.Register(c.thread, o)
			}
		}),
		"GCInterface_GetNextFinalizableObject": binding.Func1(func(c call, result qcall.Slot) mem.Addr {
			o := vm.Object(c.heap.Finalizers.Next())
			result.Set(c.objects, o)
			if o == 0 {
				return 0
			}
			return c.thread.Runtime.Finalizer.CodeOf(o)
		}),
		"GCInterface_WaitForPendingFinalizers": binding.Proc0(func(c call) {
			c.thread.Runtime.Finalizer.AfterQueue(c.thread, vm.Interruptible, func(*vm.Thread) {})
		}),

		// Stacks are scanned whole, so references in memory on them need no registration.
		"GCFrameRegistration::RegisterForGCReporting":   binding.Proc1(func(call, mem.Addr) {}),
		"GCFrameRegistration::UnregisterForGCReporting": binding.Proc1(func(call, mem.Addr) {}),
	}
}

// collectionCount may be asked for just those that were special, which for the oldest generation are the concurrent ones.
func (c call) collectionCount(generation, isSpecial int32) int32 {
	switch {
	case generation == gc.MaxGeneration && isSpecial != 0:
		return int32(c.heap.Stats().Cycles)
	case generation > gc.MaxGeneration || isSpecial != 0:
		return 0
	}
	return int32(c.heap.Stats().Collections[generation])
}

func (c call) totalAllocated() int64 {
	allocated, _ := c.thread.Runtime.Collector.Totals(c.thread)
	return int64(allocated)
}

// A collectionMode is a GC.InternalGCCollectionMode.
type collectionMode int32

const (
	nonBlocking      collectionMode = 1
	onlyIfWorthwhile collectionMode = 4
	compacting       collectionMode = 8
	aggressive       collectionMode = 16
)

func (c call) collect(asked int32, mode collectionMode, _ bool) {
	generation := int(min(uint32(asked), gc.MaxGeneration))
	if mode&onlyIfWorthwhile != 0 && !c.heap.IsWorthCollecting(generation) {
		return
	}
	depth := gc.Full
	switch {
	case generation == 0:
		depth = gc.Minor
	case mode&aggressive != 0:
		depth = gc.Exhaustive
	case mode&compacting != 0:
		depth = gc.Compacting
	case mode&nonBlocking != 0 && generation == gc.MaxGeneration:
		// A cycle is counted when its marking ends.
		depth, generation = gc.Concurrent, 0
	}
	c.thread.Runtime.Collector.Collect(c.thread, depth, generation)
}
