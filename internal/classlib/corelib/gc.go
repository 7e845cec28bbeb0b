package corelib

import (
	"math"
	"time"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// tick is the unit of a TimeSpan.
const tick = 100 * time.Nanosecond

func gcFunctions() table {
	return table{
		"GCInterface_Collect":  binding.Proc3(call.collect),
		"GC::GetMaxGeneration": constant[int32](gc.MaxGeneration),
		"GC::GetGenerationInternal": binding.Func1(func(c call, o vm.Object) int32 {
			if !c.Thread.Runtime.Heap.Contains(o.Addr()) {
				return math.MaxInt32
			}
			return int32(c.Thread.Runtime.Heap.Generation(o.Addr()))
		}),
		"GC::_CollectionCount": binding.Func2(func(c call, generation, isSpecial int32) int32 {
			if generation > gc.MaxGeneration || isSpecial != 0 {
				return 0
			}
			return int32(c.Thread.Runtime.Heap.Stats().Collections[generation])
		}),
		"GC::GetAllocatedBytesForCurrentThread":     binding.Func0(func(c call) int64 { return int64(c.Thread.Objects.Allocated()) }),
		"GC::GetTotalAllocatedBytesApproximate":     binding.Func0(call.totalAllocated),
		"GCInterface_GetTotalAllocatedBytesPrecise": binding.Func0(call.totalAllocated),
		"GCInterface_GetTotalMemory": binding.Func0(func(c call) int64 {
			_, inUse := c.Thread.Runtime.Collector.Totals(c.Thread)
			return int64(inUse)
		}),
		"GC::_GetTotalPauseDuration": binding.Func0(func(c call) int64 { return int64(c.Thread.Runtime.Heap.Stats().TotalPause / tick) }),
		"GCInterface_AddMemoryPressure": binding.Proc1(func(c call, size int64) {
			if c.Thread.Runtime.Heap.AddPressure(int(size)) {
				c.Thread.Runtime.Collector.Collect(c.Thread, gc.Full, gc.MaxGeneration)
			}
		}),
		"GCInterface_RemoveMemoryPressure": binding.Proc1(func(c call, size int64) { c.Thread.Runtime.Heap.AddPressure(-int(size)) }),

		"GC::SuppressFinalizeInternal": binding.Proc1(func(_ call, o vm.Object) { gc.Header(o.Addr()).Or(uint32(abi.HeaderNoFinalize)) }),
		"GCInterface_ReRegisterForFinalize": binding.Proc1(func(c call, s slot) {
			o := c.get(s)
			if abi.Header(gc.Header(o.Addr()).And(^uint32(abi.HeaderNoFinalize)))&abi.HeaderNoFinalize == 0 {
				c.Thread.Runtime.Finalizer.Register(o)
			}
		}),
		"GCInterface_GetNextFinalizableObject": binding.Func1(func(c call, result slot) mem.Addr {
			o := vm.Object(c.Thread.Runtime.Heap.NextToFinalize())
			c.set(result, o)
			if o == 0 {
				return 0
			}
			return c.Thread.Runtime.Finalizer.CodeOf(o)
		}),
		"GCInterface_WaitForPendingFinalizers": binding.Proc0(func(c call) { c.Thread.Runtime.Finalizer.AfterQueue(c.Thread, vm.Interruptible, func(*vm.Thread) {}) }),

		// Stacks are scanned whole, so references in memory on them need no registration.
		"GCFrameRegistration::RegisterForGCReporting":   binding.Proc1(func(call, mem.Addr) {}),
		"GCFrameRegistration::UnregisterForGCReporting": binding.Proc1(func(call, mem.Addr) {}),
	}
}

func (c call) totalAllocated() int64 {
	allocated, _ := c.Thread.Runtime.Collector.Totals(c.Thread)
	return int64(allocated)
}

// A collectionMode is a GC.InternalGCCollectionMode.
type collectionMode int32

const (
	onlyIfWorthwhile collectionMode = 4
	compacting       collectionMode = 8
	aggressive       collectionMode = 16
)

// collect always blocks, as .NET may too when it is asked not to.
func (c call) collect(asked int32, mode collectionMode, _ bool) {
	generation := int(min(uint32(asked), gc.MaxGeneration))
	if mode&onlyIfWorthwhile != 0 && !c.Thread.Runtime.Heap.IsWorthCollecting(generation) {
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
	}
	c.Thread.Runtime.Collector.Collect(c.Thread, depth, generation)
}

// handleFunctions are those of GCHandle and DependentHandle.
func handleFunctions() table {
	free := binding.Func1(func(c call, h gc.Handle) bool {
		c.Thread.Runtime.Heap.Handles.Free(h)
		return true
	})
	return table{
		"GCHandle::_InternalAlloc": binding.Func2(func(c call, o vm.Object, kind gc.HandleKind) gc.Handle { return c.Thread.Objects.NewHandle(kind, o) }),
		"GCHandle::_InternalFree":  free,
		"GCHandle::InternalSet":    binding.Proc2(func(_ call, h gc.Handle, o vm.Object) { h.SetTarget(o.Addr()) }),
		"GCHandle::InternalCompareExchange": binding.Func3(func(_ call, h gc.Handle, o, expected vm.Object) vm.Object {
			return vm.Object(h.CompareExchange(o.Addr(), expected.Addr()))
		}),
		"QCall_GetGCHandleForTypeHandle": binding.Func2(func(c call, t typeRef, kind gc.HandleKind) gc.Handle {
			return c.Thread.Runtime.LoaderHeap.FreeWith(c.typeOf(t).Context(), c.Thread.Objects.NewHandle(kind, 0))
		}),
		"QCall_FreeGCHandleForTypeHandle": binding.Func2(func(c call, t typeRef, h gc.Handle) gc.Handle {
			if !c.typeOf(t).Context().IsCollectible() {
				c.Thread.Runtime.Heap.Handles.Free(h)
			}
			return 0
		}),

		"DependentHandle::InternalAlloc": binding.Func2(func(c call, target, dependent vm.Object) gc.Handle {
			h := c.Thread.Objects.NewHandle(gc.DependentHandle, target)
			h.SetDependent(dependent.Addr())
			return h
		}),
		"DependentHandle::InternalFree":         free,
		"DependentHandle::InternalGetDependent": binding.Func1(func(_ call, h gc.Handle) vm.Object { return dependentOf(h) }),
		"DependentHandle::InternalGetTargetAndDependent": binding.Func2(func(c call, h gc.Handle, dependent slot) vm.Object {
			c.set(dependent, dependentOf(h))
			return vm.Object(h.Target())
		}),
		"DependentHandle::InternalSetDependent":    binding.Proc2(func(_ call, h gc.Handle, o vm.Object) { h.SetDependent(o.Addr()) }),
		"DependentHandle::InternalSetTargetToNull": binding.Proc1(func(_ call, h gc.Handle) { h.SetTarget(0) }),
	}
}

func dependentOf(h gc.Handle) vm.Object {
	if h.Target() == 0 {
		return 0
	}
	return vm.Object(h.Dependent())
}
