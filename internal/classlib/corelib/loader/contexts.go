package loader

import (
	"cmp"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/corelib/qcall"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A contextHandle is a load context's ID.
type contextHandle int64

func loaderFunctions() table {
	return table{
		"AssemblyNative_InitializeAssemblyLoadContext": binding.Func3(call.initializeAssemblyLoadContext),
		"AssemblyNative_PrepareForAssemblyLoadContextRelease": binding.Proc2(func(c call, id contextHandle, managed gc.Handle) {
			context := c.types.ContextByID(types.ContextID(id))
			c.thread.Runtime.Statics.Hold(context, vm.Object(managed.Target()))
			c.thread.Runtime.Heap.Handles.Free(managed)
			c.thread.Runtime.LoaderHeap.Unload(context)
		}),
		"AssemblyNative_GetLoadContextForAssembly": binding.Func1(func(c call, a qcall.Assembly) gc.Handle {
			if context := a.Resolve(c.types).Context().Binder(); context != c.types.Default {
				return c.loader.ManagedContext(c.thread, context)
			}
			return 0
		}),
		"AssemblyNative_GetAssemblyCount": binding.Func0(func(c call) int32 { return int32(len(c.types.Assemblies())) }),
		"AssemblyNative_GetLoadedAssemblies": binding.Proc1(func(c call, result qcall.Slot) {
			objectOf := func(a *types.Assembly) vm.Object { return c.loader.AssemblyObject(c.thread, a) }
			result.Set(c.objects, vm.MapToVector(c.thread, c.types.CoreType(contract.RuntimeAssembly), c.types.Assemblies(), objectOf))
		}),
		"AssemblyNative_GetEntryAssembly": binding.Proc1(func(c call, result qcall.Slot) {
			result.Set(c.objects, c.loader.AssemblyObject(c.thread, c.loader.entry.Load()))
		}),
		"AssemblyNative_GetExecutingAssembly": binding.Proc2(func(c call, mark mem.Addr, result qcall.Slot) {
			result.Set(c.objects, c.loader.AssemblyObject(c.thread, c.callingAssembly(mark)))
		}),
		"AssemblyNative_InternalLoad":   binding.Proc6(call.loadByName),
		"AssemblyNative_LoadFromPath":   binding.Proc4(call.loadFromPath),
		"AssemblyNative_LoadFromStream": binding.Proc6(call.loadFromBytes),
	}.Then(call.announceLoads)
}

func (c call) initializeAssemblyLoadContext(managed gc.Handle, isDefault, isCollectible qcall.Bool) contextHandle {
	context := c.types.Default
	if isDefault == 0 {
		name := c.objects.Get(vm.Object(managed.Target()), contract.AssemblyLoadContextName)
		context = c.types.NewContext(name.Text(), isCollectible != 0)
		c.thread.Runtime.LoaderHeap.ChargeWith(context, mem.Len(context.Name()))
	}
	c.loader.mu.Lock()
	defer c.loader.mu.Unlock()
	c.loader.contexts[context] = c.thread.Runtime.LoaderHeap.FreeWith(context, managed)
	return contextHandle(context.ID())
}

func (c call) callingAssembly(mark mem.Addr) *types.Assembly {
	if m := qcall.Caller(c.thread, mark); m != nil {
		return m.Assembly()
	}
	return cmp.Or(c.loader.entry.Load(), c.types.CoreLib)
}

// ManagedContext returns the handle of a context's AssemblyLoadContext.
func (l *Loader) ManagedContext(t *vm.Thread, context *types.Context) gc.Handle {
	if context == t.Types.Default {
		t.CallCore(contract.AssemblyLoadContextInitializeDefaultContext)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.contexts[context]
}

// ContextOf returns the context of an AssemblyLoadContext.
func ContextOf(t *vm.Thread, o vm.Object) *types.Context {
	return t.Types.ContextByID(mem.Load[types.ContextID](t.Objects.Field(o, contract.AssemblyLoadContextHandle)))
}
