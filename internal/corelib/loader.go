package corelib

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"strings"
	"unsafe"

	"github.com/vitro/vitro/internal/abi"
	"github.com/vitro/vitro/internal/binding"
	"github.com/vitro/vitro/internal/heap"
	"github.com/vitro/vitro/internal/mem"
	"github.com/vitro/vitro/internal/metadata"
	"github.com/vitro/vitro/internal/types"
	"github.com/vitro/vitro/internal/vm"
)

// A contextHandle is a load context's ID.
type contextHandle int64

const loadContextClass = "System.Runtime.Loader.AssemblyLoadContext"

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
	return table{
		"AssemblyNative_InitializeAssemblyLoadContext": binding.Func3(func(c call, managed heap.Handle, isDefault, isCollectible flag) contextHandle {
			context := c.Default
			if isDefault == 0 {
				context = c.NewContext(c.Get(vm.Object(managed.Target()), "_name").Text(), isCollectible != 0)
			}
			c.mu.Lock()
			defer c.mu.Unlock()
			c.contexts[context] = c.FreeWith(context, managed)
			return contextHandle(context.ID())
		}),
		"AssemblyNative_PrepareForAssemblyLoadContextRelease": binding.Proc2(func(c call, id contextHandle, managed heap.Handle) {
			context := c.ContextByID(types.ContextID(id))
			c.Hold(context, vm.Object(managed.Target()))
			c.Heap.Handles.Free(managed)
			c.Unload(context)
		}),
		"AssemblyNative_GetLoadContextForAssembly": binding.Func1(func(c call, a assemblyRef) heap.Handle {
			if context := c.assemblyOf(a).Context(); context != c.Default {
				return c.managedContext(context)
			}
			return 0
		}),
		"AssemblyNative_GetAssemblyCount": binding.Func0(func(c call) int32 { return int32(len(c.Assemblies())) }),
		"AssemblyNative_GetLoadedAssemblies": binding.Proc1(func(c call, result slot) {
			c.set(result, vm.MapToVector(c.Thread, c.CoreType("System.Reflection.RuntimeAssembly"), c.Assemblies(), c.assemblyObject))
		}),
		"AssemblyNative_GetEntryAssembly": binding.Proc1(func(c call, result slot) { c.set(result, c.assemblyObject(c.entry.Load())) }),
		"AssemblyNative_GetExecutingAssembly": binding.Proc2(func(c call, mark mem.Addr, result slot) {
			c.set(result, c.assemblyObject(c.callingAssembly(mark)))
		}),
		"AssemblyNative_InternalLoad": binding.Proc6(call.loadByName),
		"AssemblyNative_LoadFromPath": binding.Proc4(func(c call, context contextHandle, path, _ utf16Text, result slot) {
			module, err := c.world.OpenAssembly(path.String())
			c.set(result, c.assemblyObject(c.addAssembly(context, path.String(), module, err)))
		}),
		"AssemblyNative_LoadFromStream": binding.Proc6(func(c call, context contextHandle, image mem.Ptr[byte], size int32, symbols mem.Ptr[byte], symbolSize int32, result slot) {
			module, err := metadata.OpenBytes(image.Slice(size))
			a := c.addAssembly(context, "", module, err)
			if a.Module() == module {
				c.ChargeWith(a.Context(), int(size))
			}
			state := c.stateOf(a)
			state.symbolsOnce.Do(func() { state.symbols = c.keep(a, symbols.Slice(symbolSize)) })
			c.set(result, state.assembly)
		}),
	}
}

func (c call) callingAssembly(mark mem.Addr) *types.Assembly {
	if m := c.caller(mark); m != nil {
		return m.Assembly()
	}
	return cmp.Or(c.entry.Load(), c.CoreLib)
}

func (c call) managedContext(context *types.Context) heap.Handle {
	if context == c.Default {
		c.Call(c.CoreMethod(loadContextClass, "InitializeDefaultContext", 0))
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.contexts[context]
}

// contextOfObject returns the context of an AssemblyLoadContext.
func (c call) contextOfObject(o vm.Object) *types.Context {
	return c.ContextByID(mem.Load[types.ContextID](c.Field(o, "_nativeAssemblyLoadContext")))
}

// OpenFailure returns the error for an assembly file that could not be opened.
func OpenFailure(name types.AssemblyName, err error) *types.Error {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return types.NewLoadError(types.FileNotFound, name, "The system cannot find the file specified.\n", err)
	case errors.Is(err, fs.ErrPermission):
		return types.NewLoadError(types.FileLoad, name, "Access is denied.\n", err)
	}
	return types.NewLoadError(types.BadImage, name, "An attempt was made to load a program with an incorrect format.\n", err)
}

func (c call) addAssembly(context contextHandle, path string, module *metadata.Module, err error) *types.Assembly {
	if err != nil {
		failure := OpenFailure(types.AssemblyName{}, err)
		failure.Message = strings.Replace(failure.Message, failure.Assembly.String(), path, 1)
		if failure.FileName = path; failure.Kind == types.BadImage {
			failure.Message = "Bad IL format."
		}
		panic(failure)
	}
	a, err := c.ContextByID(types.ContextID(context)).Add(module)
	if a == nil || a.Module() != module {
		err = errors.Join(err, module.Close())
	} else {
		c.announceLoad(a)
	}
	var failure *types.Error
	if errors.As(err, &failure) {
		panic(failure)
	}
	return a
}

func (c call) announceLoad(a *types.Assembly) {
	if c.StaticCell(c.CoreType(loadContextClass).FieldNamed("AssemblyLoad")).Word() != 0 {
		c.Call(c.CoreMethod(loadContextClass, "OnAssemblyLoad", 1), c.assemblyObject(a).Addr())
	}
}

func (c call) loadByName(parts mem.Ptr[nameParts], requesterObject slot, mark mem.Addr, mustExist flag, contextObject, result slot) {
	name, requester, context := types.NameOf(parts.Get().assemblyName()), c.assemblyOfObject(c.get(requesterObject)), c.Default
	if requester == nil && c.get(contextObject) == 0 && mark != 0 {
		requester = c.callingAssembly(mark)
	}
	if c.get(contextObject) != 0 {
		context = c.contextOfObject(c.get(contextObject))
	} else if requester != nil {
		context = requester.Context()
	}
	a, err := context.Load(name, requester)
	var failure *types.Error
	if errors.As(err, &failure) && (failure.Kind == types.Unresolved || failure.Kind == types.FileNotFound) {
		if a = c.askContext(context, name, requester); a != nil || mustExist == 0 {
			failure = nil
		} else if failure.Kind == types.Unresolved {
			failure = types.NotFound(name, nil)
		}
	}
	if failure != nil {
		panic(failure)
	}
	c.set(result, c.assemblyObject(a))
}

// ResolveAssembly implements [vm.Host].
func (l *Library) ResolveAssembly(t *vm.Thread, request *types.Error) {
	if (call{t, l}).askContext(request.Context, request.Assembly, request.Requester) == nil {
		request.Context.RecordFailure(request.Assembly, nil)
	}
}

// Forget implements [vm.Host].
func (l *Library) Forget(context *types.Context) {
	l.Marshaller.Forget(context)
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.contexts, context)
	maps.DeleteFunc(l.resolvers, func(m *types.Method, _ heap.Handle) bool { return m.Context() == context })
	maps.DeleteFunc(l.assemblies, func(a *types.Assembly, _ *assemblyState) bool { return a.Context() == context })
}

// askContext looks for an assembly in the ways that need managed code, in .NET's order, and records what it finds.
func (c call) askContext(context *types.Context, name types.AssemblyName, requester *types.Assembly) *types.Assembly {
	ask := func(method string, applies bool) func() *types.Assembly {
		return func() *types.Assembly {
			if !applies {
				return nil
			}
			return c.assemblyOfObject(vm.Object(c.Call(c.CoreMethod(loadContextClass, method, 2), mem.Addr(c.managedContext(context)), c.nameObject(name).Addr())))
		}
	}
	for _, attempt := range []func() *types.Assembly{
		ask("Resolve", context != c.Default),
		func() *types.Assembly {
			a, _ := c.Default.Load(name, requester)
			return a
		},
		ask("ResolveSatelliteAssembly", name.Culture != ""),
		ask("ResolveUsingResolvingEvent", true),
		func() *types.Assembly {
			event := c.CoreMethod(loadContextClass, "OnAssemblyResolve", 2)
			return c.assemblyOfObject(vm.Object(c.Call(event, c.assemblyObject(requester).Addr(), c.NewString(name.String()).Addr())))
		},
	} {
		if a := attempt(); a != nil {
			if a.Context().IsCollectible() && !context.IsCollectible() {
				panic(types.NewLoadError(types.FileLoad, name, "A non-collectible assembly may not reference a collectible assembly.", nil))
			}
			c.NoteNeed(context, a.Context())
			context.Record(name, a)
			return a
		}
	}
	return nil
}

// nameObject returns an AssemblyName.
func (c call) nameObject(name types.AssemblyName) vm.Object {
	parts := mem.Ptr[nameParts](c.Scratch(int(unsafe.Sizeof(nameParts{}))))
	key := vm.VectorOf(c.Thread, c.Core.UInt8, []byte(name.PublicKeyToken))
	parts.Set(nameParts{name: utf16Text(c.chars(name.Name)), version: name.Version, culture: utf16Text(c.chars(name.Culture)),
		key: mem.Ptr[byte](key.At(abi.ArrayDataOffset)), keySize: int32(key.Len())})
	class := c.CoreType("System.Reflection.AssemblyName")
	return c.Construct(class.MethodTaking(".ctor", c.CoreType("System.Reflection.NativeAssemblyNameParts").Pointer()), mem.Addr(parts))
}
