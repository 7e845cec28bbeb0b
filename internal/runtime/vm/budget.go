package vm

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/runtime/gc"
)

// mostOverdraft is how far code and types may exceed the budget. It leaves room to compile what reports a full heap.
const mostOverdraft = 16 << 20

// Afford takes bytes from the budget. If they do not fit, it collects and tries again.
func (t *Thread) Afford(size int) bool {
	if t.Budget.Take(size) {
		return true
	}
	t.Collect(gc.Exhaustive, gc.MaxGeneration)
	return t.Budget.Take(size)
}

// Charge is Afford that throws.
func (t *Thread) Charge(size int) {
	if !t.Afford(size) {
		panic(t.outOfMemoryException())
	}
}

// CheckOverdraft crashes a runtime whose code and types have outgrown its budget, since nothing can free those.
func (t *Thread) CheckOverdraft() {
	if t.Budget.Left() < -mostOverdraft {
		t.Crash(ErrOutOfMemory)
	}
}

// Realloc is that of Blocks, after a collection if the budget needs one. A block of 0 asks for a new one.
func (t *Thread) Realloc(block mem.Addr, size, alignment uint) mem.Addr {
	if t.Watch != nil {
		return t.Watch.Realloc(block, size, func() mem.Addr { return t.realloc(0, size, alignment) })
	}
	return t.realloc(block, size, alignment)
}

func (t *Thread) realloc(block mem.Addr, size, alignment uint) mem.Addr {
	moved := t.Blocks.Realloc(block, size, alignment)
	if moved == 0 && t.Budget != nil {
		t.Collect(gc.Exhaustive, gc.MaxGeneration)
		moved = t.Blocks.Realloc(block, size, alignment)
	}
	return moved
}

// Free gives back a block of Blocks. Null is ignored.
func (t *Thread) Free(block mem.Addr) {
	if block == 0 || t.Watch != nil && t.Watch.Free(block) {
		return
	}
	if !t.Blocks.IsPlausible(block) {
		t.Report("free(): " + block.String() + " did not come from malloc. Text that an import returns is freed; if the library keeps it, return IntPtr.\n")
		t.Crash(ErrFault)
	}
	t.Blocks.Free(block)
}

// Malloc returns a block of Blocks, or throws.
func (t *Thread) Malloc(size int) mem.Addr {
	block := t.Realloc(0, uint(size), 1)
	if block == 0 {
		panic(t.outOfMemoryException())
	}
	return block
}

// CString returns a block that holds some text and a zero, or throws.
func (t *Thread) CString(text string) mem.Addr {
	block := t.Malloc(len(text) + 1)
	copy(block.Bytes(len(text)+1), text+"\x00")
	return block
}
