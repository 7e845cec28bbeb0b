package memory

import (
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/corelib/qcall"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// handleFunctions are those of GCHandle and DependentHandle.
func handleFunctions() table {
	free := binding.Func1(func(c call, h gc.Handle) bool {
		c.heap.Handles.Free(h)
		return true
	})
	return table{
		"GCHandle::_InternalAlloc": binding.Func2(func(c call, o vm.Object, kind gc.HandleKind) gc.Handle {
			h := c.objects.NewHandle(kind, o)
			c.objects.StockSpareHandles(kind)
			return h
		}),
		"GCHandle::_InternalFree": free,
		"GCHandle::InternalSet":   binding.Proc2(func(c call, h gc.Handle, o vm.Object) { c.heap.Handles.SetTarget(h, o.Addr()) }),
		"GCHandle::InternalCompareExchange": binding.Func3(func(c call, h gc.Handle, o, expected vm.Object) vm.Object {
			return vm.Object(c.heap.Handles.CompareExchange(h, o.Addr(), expected.Addr()))
		}),
		"QCall_GetGCHandleForTypeHandle": binding.Func2(func(c call, t qcall.Type, kind gc.HandleKind) gc.Handle {
			return c.thread.Runtime.LoaderHeap.FreeWith(t.Resolve(c.thread.Handles).Context(), c.objects.NewHandle(kind, 0))
		}),
		"QCall_FreeGCHandleForTypeHandle": binding.Func2(func(c call, t qcall.Type, h gc.Handle) gc.Handle {
			if !t.Resolve(c.thread.Handles).Context().IsCollectible() {
				c.heap.Handles.Free(h)
			}
			return 0
		}),

		"DependentHandle::InternalAlloc": binding.Func2(func(c call, target, dependent vm.Object) gc.Handle {
			h := c.objects.NewHandle(gc.DependentHandle, target)
			c.heap.Handles.SetDependent(h, dependent.Addr())
			return h
		}),
		"DependentHandle::InternalFree":         free,
		"DependentHandle::InternalGetDependent": binding.Func1(func(_ call, h gc.Handle) vm.Object { return dependentOf(h) }),
		"DependentHandle::InternalGetTargetAndDependent": binding.Func2(func(c call, h gc.Handle, dependent qcall.Slot) vm.Object {
			dependent.Set(c.objects, dependentOf(h))
			return vm.Object(h.Target())
		}),
		"DependentHandle::InternalSetDependent": binding.Proc2(func(c call, h gc.Handle, o vm.Object) {
			c.heap.Handles.SetDependent(h, o.Addr())
		}),
		"DependentHandle::InternalSetTargetToNull": binding.Proc1(func(c call, h gc.Handle) { c.heap.Handles.SetTarget(h, 0) }),
	}
}

func dependentOf(h gc.Handle) vm.Object {
	if h.Target() == 0 {
		return 0
	}
	return vm.Object(h.Dependent())
}
