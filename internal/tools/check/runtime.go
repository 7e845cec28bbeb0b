package check

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/types"
)

// The methods here, with Attach and Wrap, implement [vm.Checker], which describes them.

// Detach gives back a thread's share of the records.
func (c *Checker) Detach(t *vm.Thread) { c.threadOf(t).detach() }

// Exit reports leaks.
func (c *Checker) Exit(t *vm.Thread) { c.threadOf(t).reportLeaks() }

// Examine judges what checked code could not pass by itself.
func (c *Checker) Examine(t *vm.Thread, site, first, second mem.Word) mem.Word {
	return c.threadOf(t).examine(site, first, second)
}

// GiveBack returns the array that a pool keeps in place of one that was returned to it.
func (c *Checker) GiveBack(t *vm.Thread, array vm.Object, clears bool) vm.Object {
	return c.threadOf(t).giveBack(array, clears)
}

// Realloc records a native block.
func (c *Checker) Realloc(t *vm.Thread, block mem.Addr, size, alignment uint) mem.Addr {
	return c.threadOf(t).realloc(block, size, alignment)
}

// Free ends the record of one.
func (c *Checker) Free(t *vm.Thread, block mem.Addr) bool { return c.threadOf(t).free(block) }

// Access judges an access by Go code.
func (c *Checker) Access(t *vm.Thread, r mem.Region, isWrite bool) { c.threadOf(t).access(r, isWrite) }

// Filled gives tags to the pointers that Go code has written.
func (c *Checker) Filled(t *vm.Thread, r mem.Region) { c.threadOf(t).filled(r) }

// Reuse clears the shadow of some memory.
func (c *Checker) Reuse(r mem.Region) { c.memory.Clear(r) }

// EnterFromC prepares the shadow for a callback.
func (c *Checker) EnterFromC(t *vm.Thread, frame mem.Addr) { c.threadOf(t).enterFromC(frame) }

// Export notes where a delegate got its function pointer.
func (c *Checker) Export(t *vm.Thread, pointer mem.Addr) { c.threadOf(t).export(pointer) }

// CallDead reports a call through a function pointer that is no longer valid.
func (c *Checker) CallDead(t *vm.Thread, pointer mem.Addr, class *types.Type) {
	c.threadOf(t).callDead(pointer, class)
}

// Quarantines is always true.
func (c *Checker) Quarantines() bool { return true }
