package vm

import (
	"github.com/vitro/vitro/internal/base/linux/glibc"
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/runtime/gc"
)

// maxOverdraft is how far code and types may exceed the budget. It leaves room to compile what reports a full heap.
const maxOverdraft = 16 << 20

// freeingAdvice names the commonest way to free what is no block.
const freeingAdvice = "Text that an import returns is freed; if the library keeps it, return IntPtr"

// NativeMemory is how a thread takes memory outside the managed heap. Where the budget is short, it collects first.
type NativeMemory struct {
	thread *Thread
	budget *mem.Budget
	blocks *Blocks
}

// TryReserve takes bytes from the budget, and reports whether they fit.
func (m *NativeMemory) TryReserve(size mem.Size) bool {
	defer m.takeFromHeap()
	if m.budget.Take(size) {
		return true
	}
	m.collect()
	return m.budget.Take(size)
}

// takeFromHeap follows a charge to the budget, which does not count the free memory that the heap holds on to.
func (m *NativeMemory) takeFromHeap() {
	if m.budget != nil {
		m.thread.Runtime.Heap.YieldToBudget()
	}
}

func (m *NativeMemory) collect() {
	m.thread.Runtime.Collector.Collect(m.thread, gc.Exhaustive, gc.MaxGeneration)
}

// Reserve is TryReserve that throws.
func (m *NativeMemory) Reserve(size mem.Size) {
	if !m.TryReserve(size) {
		panic(m.thread.Exceptions.outOfMemory())
	}
}

// RefuseIfOverdrawn throws unless a collection can bring the runtime within its budget. It comes before work that overdraws,
// and that a program could repeat without allocating an object.
func (m *NativeMemory) RefuseIfOverdrawn() { m.Reserve(0) }

// CheckOverdraft crashes a runtime whose code and types have outgrown its budget, since nothing can free those.
func (m *NativeMemory) CheckOverdraft() {
	if m.budget.Left() < -maxOverdraft {
		m.thread.Crash(ErrOutOfMemory)
	}
}

// Realloc resizes a block, or with 0 makes one. It returns 0 if there is no room.
func (m *NativeMemory) Realloc(block mem.Addr, size, alignment uint) mem.Addr {
	m.Reclaim()
	return m.thread.Runtime.Checker.Realloc(m.thread, block, size, alignment)
}

// ReallocUnchecked is Realloc for a [Checker] to use.
func (m *NativeMemory) ReallocUnchecked(block mem.Addr, size, alignment uint) mem.Addr {
	defer m.takeFromHeap()
	moved := m.blocks.Realloc(block, size, alignment)
	if moved == 0 && m.budget != nil {
		m.collect()
		moved = m.blocks.Realloc(block, size, alignment)
	}
	return moved
}

// Free gives back a block. Null is ignored.
func (m *NativeMemory) Free(block mem.Addr) {
	if block == 0 {
		return
	}
	t := m.thread
	isDone := t.Runtime.Checker.Free(t, block)
	if isDone {
		return
	}
	if m.blocks.IsFromC(block) && !glibc.IsHosted() {
		t.C.free(block)
		return
	}
	// A cache that is full of sizes which nobody asks for would stay so.
	if cache := &t.Context.BlockCache; cache.IsFull() {
		m.blocks.pool.Empty(cache)
	}
	isFreed := m.blocks.Free(block)
	if !isFreed {
		t.Runtime.Report("free(): " + block.String() + " did not come from malloc. " + freeingAdvice + ".\n")
		t.Crash(ErrFault)
	}
}

// Reclaim frees the blocks that libraries have given back.
func (m *NativeMemory) Reclaim() {
	if m.blocks.pool != &sharedPool {
		return
	}
	for block := range glibc.TakeFreed {
		m.Free(block)
	}
}

// Malloc returns a block, or throws.
func (m *NativeMemory) Malloc(size mem.Size) mem.Addr {
	block := m.Realloc(0, uint(size), 1)
	if block == 0 {
		panic(m.thread.Exceptions.outOfMemory())
	}
	return block
}

// CString returns a block that holds some text and a zero, or throws.
func (m *NativeMemory) CString(text string) mem.Addr {
	block := m.Malloc(mem.Len(text) + 1)
	copy(block.Bytes(mem.Len(text)+1), text+"\x00")
	return block
}
