package corelib

import (
	"cmp"
	"maps"
	"unsafe"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A contextHandle is a load context's ID.
type contextHandle int64

// nameParts is NativeAssemblyNameParts.
type nameParts struct {
	name    utf16Text
	version metadata.Version
	culture utf16Text
	key     mem.Ptr[byte]
	keySize int32
	flags   metadata.AssemblyFlags
}

func (p nameParts) assemblyName() metadata.AssemblyName {
	return metadata.AssemblyName{Name: p.name.String(), Version: p.version, Culture: p.culture.String(), PublicKey: p.key.Slice(p.keySize), Flags: p.flags}
}

func loaderFunctions() table {
	return announcing(table{
		"AssemblyNative_InitializeAssemblyLoadContext": binding.Func3(func(c call, managed gc.Handle, isDefault, isCollectible flag) contextHandle {
			context := c.Thread.Types.Default
			if isDefault == 0 {
				context = c.Thread.Types.NewContext(c.Thread.Objects.Get(vm.Object(managed.Target()), contract.AssemblyLoadContextName).Text(), isCollectible != 0)
			}
			c.mu.Lock()
			defer c.mu.Unlock()
			c.contexts[context] = c.Thread.Runtime.LoaderHeap.FreeWith(context, managed)
			return contextHandle(context.ID())
		}),
		"AssemblyNative_PrepareForAssemblyLoadContextRelease": binding.Proc2(func(c call, id contextHandle, managed gc.Handle) {
			context := c.Thread.Types.ContextByID(types.ContextID(id))
			c.Thread.Runtime.Statics.Hold(context, vm.Object(managed.Target()))
			c.Thread.Runtime.Heap.Handles.Free(managed)
			c.Thread.Runtime.LoaderHeap.Unload(context)
		}),
		"AssemblyNative_GetLoadContextForAssembly": binding.Func1(func(c call, a assemblyRef) gc.Handle {
			if context := c.assemblyOf(a).Context().Binder(); context != c.Thread.Types.Default {
				return c.managedContext(context)
			}
			return 0
		}),
		"AssemblyNative_GetAssemblyCount": binding.Func0(func(c call) int32 { return int32(len(c.Thread.Types.Assemblies())) }),
		"AssemblyNative_GetLoadedAssemblies": binding.Proc1(func(c call, result slot) {
			c.set(result, vm.MapToVector(c.Thread, c.Thread.Types.CoreType(contract.RuntimeAssembly), c.Thread.Types.Assemblies(), c.assemblyObject))
		}),
		"AssemblyNative_GetEntryAssembly": binding.Proc1(func(c call, result slot) { c.set(result, c.assemblyObject(c.entry.Load())) }),
		"AssemblyNative_GetExecutingAssembly": binding.Proc2(func(c call, mark mem.Addr, result slot) {
			c.set(result, c.assemblyObject(c.callingAssembly(mark)))
		}),
		"AssemblyNative_InternalLoad":   binding.Proc6(call.loadByName),
		"AssemblyNative_LoadFromPath":   binding.Proc4(call.loadFromPath),
		"AssemblyNative_LoadFromStream": binding.Proc6(call.loadFromBytes),
	})
}

// announcing makes functions that may load assemblies raise the AssemblyLoad event before they return.
func announcing(functions table) table {
	for name, f := range functions {
		run := f.Call
		f.Call = func(c call, frame mem.Addr) {
			run(c, frame)
			c.AnnounceLoads(c.Thread)
		}
		functions[name] = f
	}
	return functions
}

// AnnounceLoads implements [vm.Host]. The type system and the compiler cannot run managed code, so the event comes when
// their work is done.
func (l *Library) AnnounceLoads(t *vm.Thread) {
	for last := l.announced.Load(); types.AssemblyID(last) < t.Types.NewestAssembly(); last = l.announced.Load() {
		a := t.Types.AssemblyByID(types.AssemblyID(last + 1))
		if l.announced.CompareAndSwap(last, last+1) && a != nil {
			call{t, l}.announce(a)
		}
	}
}

func (c call) announce(a *types.Assembly) {
	if c.Thread.Runtime.Statics.CoreCell(contract.AssemblyLoadContextAssemblyLoad).Word() == 0 {
		return
	}
	// The thread may be between a system call and the reading of its error.
	errno := c.Thread.Context.Errno
	lastError := c.Thread.Context.LastPInvokeError
	isForeignThrow := c.Thread.Exceptions.IsForeignThrow
	c.Thread.Exceptions.IsForeignThrow = false
	// As on .NET, what a handler throws is lost.
	_ = c.Thread.Try(func() {
		c.Thread.CallCore(contract.AssemblyLoadContextOnAssemblyLoad, c.assemblyObject(a).Addr())
	})
	c.Thread.Context.Errno = errno
	c.Thread.Context.LastPInvokeError = lastError
	c.Thread.Exceptions.IsForeignThrow = isForeignThrow
}

func (c call) callingAssembly(mark mem.Addr) *types.Assembly {
	if m := c.caller(mark); m != nil {
		return m.Assembly()
	}
	return cmp.Or(c.entry.Load(), c.Thread.Types.CoreLib)
}

func (c call) managedContext(context *types.Context) gc.Handle {
	if context == c.Thread.Types.Default {
		c.Thread.CallCore(contract.AssemblyLoadContextInitializeDefaultContext)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.contexts[context]
}

// contextOfObject returns the context of an AssemblyLoadContext.
func (c call) contextOfObject(o vm.Object) *types.Context {
	return c.Thread.Types.ContextByID(mem.Load[types.ContextID](c.Thread.Objects.Field(o, contract.AssemblyLoadContextHandle)))
}

// Forget implements [vm.Host].
func (l *Library) Forget(isFreed func(mem.Addr) bool) {
	l.Marshaller.Forget(isFreed)
	l.mu.Lock()
	defer l.mu.Unlock()
	maps.DeleteFunc(l.contexts, func(c *types.Context, _ gc.Handle) bool { return c.HasEnded() })
	maps.DeleteFunc(l.resolvers, func(m *types.Method, _ gc.Handle) bool { return m.Context().HasEnded() })
	maps.DeleteFunc(l.assemblies, func(a *types.Assembly, _ *assemblyState) bool { return a.Context().HasEnded() })
}

// nameObject returns an AssemblyName.
func (c call) nameObject(name types.AssemblyName) vm.Object {
	parts := mem.Ptr[nameParts](c.Thread.Stack.Scratch(int(unsafe.Sizeof(nameParts{}))))
	key := vm.VectorOf(c.Thread, c.Thread.Types.Core.UInt8, []byte(name.PublicKeyToken))
	parts.Set(nameParts{name: utf16Text(c.chars(name.Name)), version: name.Version, culture: utf16Text(c.chars(name.Culture)),
		key: mem.Ptr[byte](key.At(abi.ArrayDataOffset)), keySize: int32(key.Len()), flags: name.Flags})
	return c.Thread.Construct(c.Thread.Types.CoreMethod(contract.NewAssemblyName), mem.Addr(parts))
}
