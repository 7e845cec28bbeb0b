package check

import (
	"math/bits"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// A reference has no tag, so an old owner's use of an array cannot be told from its next owner's. The pool therefore gets a
// copy, and the array itself stays returned for good. That costs what pools are there to save, so it is rationed.
const (
	copiesPerStack = 16
	largestCopy    = 1 << 20
	shortestPooled = 16
)

func (w *thread) rent(array mem.Addr) {
	gc.Header(array).And(^uint32(abi.HeaderReturned))
	history := w.memory.History(array)
	history.Pinned = w.here()
	history.Unpinned = 0
}

// giveBack passes over an array of a length that no pool keeps. It clears one in the pool's place, which could no longer touch it.
func (w *thread) giveBack(array vm.Object, clears bool) vm.Object {
	if array == 0 || array.Len() < shortestPooled || bits.OnesCount(uint(array.Len())) != 1 {
		return array
	}
	address := w.t.Objects.Pin(array).Addr()
	here := w.here()
	before := abi.Header(gc.Header(address).Or(uint32(abi.HeaderReturned)))
	if before&abi.HeaderReturned != 0 {
		w.reportObject(DoubleFree, "This returns "+w.objects.describe(address)+" to a pool that has it already.", address)
	}
	w.memory.History(address).Unpinned = here
	if contents := contentsOf(address); clears {
		mem.Clear(contents.Base, contents.Size)
		w.memory.Clear(contents)
	}
	w.checker.mu.Lock()
	w.checker.returns[here]++
	isRationed := w.checker.returns[here] > copiesPerStack
	w.checker.mu.Unlock()
	if isRationed || contentsOf(address).Size > largestCopy {
		return array
	}
	return w.copyOf(array)
}

func (w *thread) copyOf(array vm.Object) vm.Object {
	class := w.rt.Handles.TypeOf(array)
	copied := w.t.Objects.Allocate(w.t.Handles.HandleOf(class), array.Len())
	from := contentsOf(array.Addr())
	to := contentsOf(copied.Addr()).Base
	mem.Copy(to, from.Base, from.Size)
	if class.Elem().ContainsReferences() {
		w.rt.Heap.Written(to, from.Size)
	}
	w.memory.Copy(to, from.Base, from.Size)
	return copied
}
