// Package comwrappers has the functions of the class ComWrappers, by which native code calls managed objects as COM objects.
//
// CoreLib builds an object's wrapper and its tables of functions. The runtime supplies the three functions of IUnknown, and a handle
// that keeps the object alive while native code has references to it.
package comwrappers

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/corelib/qcall"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A call is what each function is given.
type call struct {
	thread *vm.Thread
	// made gives the function pointer for each name, since CoreLib knows its own wrappers by comparing those.
	made *sync.Map
}

type table = binding.Table[call]

var functions = binding.Lazy[call]{Tables: []func() table{wrapperFunctions}}

// Functions returns those that CoreLib calls.
func Functions() binding.Set {
	made := new(sync.Map)
	return functions.With(func(t *vm.Thread) call { return call{t, made} })
}

func wrapperFunctions() table {
	return table{
		"ComWrappers_GetIUnknownImpl": binding.Proc3(func(c call, query, addRef, release mem.Ptr[mem.Addr]) {
			pointers := c.unknown()
			query.Set(pointers[0])
			addRef.Set(pointers[1])
			release.Set(pointers[2])
		}),
		"ComWrappers_GetTaggedImpl":                   binding.Func0(call.versionTest),
		"ComWrappers_GetIReferenceTrackerTargetVftbl": binding.Func0(call.trackerTarget),
		"ComWrappers_RegisterIsRootedCallback":        binding.Proc0(func(call) {}),
		"ComWrappers_AllocateRefCountedHandle": binding.Func1(func(c call, slot qcall.Slot) gc.Handle {
			objects := &c.thread.Objects
			holder := slot.Get(objects)
			wrapper := objects.Field(holder, contract.ManagedObjectWrapperHolderWrapper).LoadAddr()
			handle := objects.NewHandle(gc.CountedHandle, holder)
			handle.SetCount(mem.Ptr[uint32](countOf(c.thread, wrapper)))
			return handle
		}),
	}
}

// A status is an HRESULT.
type status uint32

const (
	succeeded       status = 0
	noSuchInterface status = 0x80004002
	badPointer      status = 0x80004003
	failed          status = 0x80004005
)

// A method is one of an interface. Its first argument is the pointer to that.
type method func(t *vm.Thread, args []mem.Addr) uint32

// pointerTo returns a function pointer that native code can call.
func (c call) pointerTo(name string, paramCount int, body method) mem.Addr {
	if known, ok := c.made.Load(name); ok {
		return known.(mem.Addr)
	}
	rt, core := c.thread.Runtime, &c.thread.Types.Core
	signature := &types.Signature{Return: core.UInt32, Params: slices.Repeat([]*types.Type{core.IntPtr}, paramCount)}
	m := core.IntPtr.Assembly().NewDynamicMethod(name, signature, nil)
	rt.Natives.Set(m, func(t *vm.Thread, frame mem.Addr) {
		frame.StoreWord(mem.Word(body(t, mem.Slice[mem.Addr](frame, paramCount))))
	})
	first, _ := c.made.LoadOrStore(name, rt.Engine.PointerForC(m))
	return first.(mem.Addr)
}

// unknown returns the functions of IUnknown, in their order.
func (c call) unknown() []mem.Addr {
	return []mem.Addr{
		c.pointerTo("QueryInterface", 3, func(t *vm.Thread, args []mem.Addr) uint32 {
			return uint32(queryInterface(t, wrapperOf(args[0]), args[1], args[2]))
		}),
		c.pointerTo("AddRef", 1, func(t *vm.Thread, args []mem.Addr) uint32 { return addToCount(t, wrapperOf(args[0]), 1) }),
		c.pointerTo("Release", 1, func(t *vm.Thread, args []mem.Addr) uint32 { return addToCount(t, wrapperOf(args[0]), -1) }),
	}
}

// versionTest returns the function by which CoreLib asks a wrapper whether it is this runtime's. It passes that very function.
func (c call) versionTest() mem.Addr {
	return c.pointerTo("IsCurrentVersion", 2, func(t *vm.Thread, args []mem.Addr) uint32 {
		if args[1] != (call{t, c.made}).versionTest() {
			return uint32(failed)
		}
		return uint32(succeeded)
	})
}

// trackerTarget returns the table of IReferenceTrackerTarget, which CoreLib always asks for. Only Windows' XAML calls its own functions.
func (c call) trackerTarget() mem.Addr {
	const ownFunctions = 4
	refuse := c.pointerTo("IReferenceTrackerTarget", 1, func(*vm.Thread, []mem.Addr) uint32 {
		panic(vm.Unsupported("IReferenceTrackerTarget"))
	})
	pointers := append(c.unknown(), slices.Repeat([]mem.Addr{refuse}, ownFunctions)...)
	start := c.thread.Runtime.LoaderHeap.Alloc(mem.Words(len(pointers)))
	copy(mem.Slice[mem.Addr](start, len(pointers)), pointers)
	return start
}

// wrapperOf takes an interface pointer. CoreLib puts those in aligned groups, each of which starts with the wrapper's address.
func wrapperOf(pointer mem.Addr) mem.Addr {
	const groupSize = 64
	return (pointer &^ (groupSize - 1)).LoadAddr()
}

// countOf returns where a wrapper counts its references.
func countOf(t *vm.Thread, wrapper mem.Addr) mem.Addr {
	return wrapper.Add(t.Types.CoreField(contract.ManagedObjectWrapperRefCount).Offset())
}

func addToCount(t *vm.Thread, wrapper mem.Addr, change int32) uint32 {
	return uint32(mem.At[atomic.Int32](countOf(t, wrapper)).Add(change))
}

// The values of CustomQueryInterfaceResult that settle a query.
const (
	customHandled = 0
	customFailed  = 2
)

// queryInterface looks among the runtime's interfaces, then asks the object, and then looks among the program's.
func queryInterface(t *vm.Thread, wrapper, id, result mem.Addr) status {
	if result == 0 {
		return badPointer
	}
	found := t.CallCore(contract.ManagedObjectWrapperAsRuntimeDefined, wrapper.Word(), id.Word())
	if found == 0 {
		switch askObject(t, wrapper, id, result) {
		case customHandled:
			return succeeded
		case customFailed:
			result.StoreAddr(0)
			return noSuchInterface
		}
		found = t.CallCore(contract.ManagedObjectWrapperAsUserDefined, wrapper.Word(), id.Word())
	}
	result.StoreWord(found)
	if found == 0 {
		return noSuchInterface
	}
	addToCount(t, wrapper, 1)
	return succeeded
}

// askObject calls ICustomQueryInterface. It returns -1 if the object lacks that, or throws.
func askObject(t *vm.Thread, wrapper, id, result mem.Addr) int32 {
	answer := int32(-1)
	_ = t.Try(func() {
		holder := t.CallCore(contract.ManagedObjectWrapperGetHolder, wrapper.Word())
		answer = int32(t.CallCore(contract.ComWrappersCallICustomQueryInterface, holder, id.Word(), result.Word()))
	})
	return answer
}
