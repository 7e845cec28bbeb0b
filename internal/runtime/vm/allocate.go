package vm

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// Allocate returns a zeroed object, which is not pinned. The length counts only for arrays and strings.
func (x *Objects) Allocate(handle TypeHandle, length int) Object {
	table := mem.Addr(handle)
	limit := x.mutator.Buffer.Limit
	o := Object(x.heap.Alloc(&x.mutator, table, length, gc.WithinBudget))
	if x.mutator.Buffer.Limit != limit {
		x.thread.scheduling.renewSlice()
	}
	if o == 0 {
		o = x.collectAndAllocate(table, length)
	}
	if x.OnAllocate != nil {
		x.OnAllocate(o)
	}
	if mem.Load[abi.MTFlag](table.Add(abi.MTFlags))&abi.HasFinalizer != 0 {
		x.thread.Runtime.Finalizer.Register(x.thread, o)
	}
	return o
}

func (x *Objects) collectAndAllocate(table mem.Addr, length int) Object {
	// A compacting collection goes by what the full one before it found.
	for _, depth := range [...]gc.Depth{gc.AsNeeded, gc.Full, gc.Exhaustive} {
		generation := gc.MaxGeneration
		if depth == gc.AsNeeded {
			generation = 0
		}
		x.thread.Runtime.Collector.Collect(x.thread, depth, generation)
		if object := x.heap.Alloc(&x.mutator, table, length, gc.WithinLimit); object != 0 {
			return Object(object)
		}
	}
	panic(x.thread.Exceptions.outOfMemory())
}

// Allocated returns the exact size of all that the thread has allocated.
func (x *Objects) Allocated() mem.Size { return x.mutator.Allocated() }

// New returns an object whose constructor has not run.
func (x *Objects) New(class *types.Type) Object {
	return x.Pin(x.Allocate(x.handles.HandleOf(class), 0))
}

// NewSized is Allocate for a length that a program gave.
func (x *Objects) NewSized(handle TypeHandle, length int) Object {
	isString := mem.Load[uint32](mem.Addr(handle).Add(abi.MTBaseSize)) == abi.StringBaseSize
	switch {
	case isString && uint(length) > abi.MaxStringLength:
		panic(x.thread.Exceptions.outOfMemory())
	case length < 0:
		panic(Fail(contract.OverflowException))
	case length > abi.MaxArrayLength:
		panic(arrayTooLarge())
	}
	return x.Allocate(handle, length)
}
