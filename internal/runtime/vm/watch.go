package vm

import (
	"slices"
	"unsafe"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A Watcher is told what Go code does to a program's memory, which checked code cannot see for itself.
type Watcher interface {
	// Attach is called before a thread runs.
	Attach(t *Thread) Watch
	// Wrap returns what stands for a method, given what otherwise would, which may be nil.
	Wrap(m *types.Method, native Native) Native
}

// A Watch is a watcher's side of one thread.
type Watch interface {
	// Enter makes a call from Go into managed code.
	Enter(call func())
	// Examine answers abi.HelperExamine.
	Examine(site, first, second mem.Addr) mem.Addr
	// GiveBack answers abi.HelperGiveBack.
	GiveBack(array Object) Object
	// Realloc takes the place of the thread's, and may ask for new blocks. Free reports whether it knew the block.
	Realloc(block mem.Addr, size uint, allocate func() mem.Addr) mem.Addr
	Free(block mem.Addr) bool
	// Access comes before Go code reads or writes memory that its arguments point to.
	Access(r mem.Region, isWrite bool)
	// Filled comes after Go code has written what may include pointers.
	Filled(r mem.Region)
	// Reuse is told of memory that has lost its old contents.
	Reuse(r mem.Region)
	// Export is told of the function pointer that a delegate is given.
	Export(pointer mem.Addr)
	// CallDead is told of a call to a collected delegate of a class, or with nil to no function.
	CallDead(pointer mem.Addr, class *types.Type)
	// Exit comes before a normal end of the runtime, and Detach after the end of the thread.
	Exit()
	Detach()
}

// ReserveInThreads returns the distance from each thread's context to some zeroed bytes.
func (rt *Runtime) ReserveInThreads(size int) int {
	return rt.statics.addThreadStatic(rt.Default, size, nil)
}

// Survey collects, and then shows a function each live object and all statics, while no other thread runs.
func (t *Thread) Survey(show func(mem.Region), finish func()) {
	t.whileStopped(func() bool { return false }, func(threads []*Thread) {
		for _, other := range threads {
			other.mutator.Retire()
			const contextSize = int(unsafe.Sizeof(abi.Context{}))
			show(mem.Region{Base: other.Context.Self.Add(contextSize), Size: t.statics.threadSize - contextSize})
		}
		if t.collectStopped(threads, gc.Full, 0) == nil {
			t.Heap.EachOld(show)
			show(t.near.Used())
			finish()
		}
	})
}

// LiteralAt returns the string literal that an address points into, or null. It is slow.
func (rt *Runtime) LiteralAt(address mem.Addr) Object {
	if !rt.near.Used().Contains(address) {
		return 0
	}
	rt.literals.mu.Lock()
	defer rt.literals.mu.Unlock()
	for _, cell := range rt.literals.cells {
		if s := cell.Word(); s <= address && address < s.Add(gc.SizeOf(s)-abi.HeaderSize) {
			return Object(s)
		}
	}
	return 0
}

// IsPinning reports whether the Go code on the thread has pinned an object.
func (t *Thread) IsPinning(o Object) bool { return slices.Contains(t.pins, o.Addr()) }
