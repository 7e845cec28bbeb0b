package check

import (
	"slices"
	"strings"
	"sync/atomic"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/shadow"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// isForUser reports whether the user's code is asking for memory, with nothing in between but the classes that sell it.
func (w *thread) isForUser(asked shadow.TraceID) bool {
	for _, f := range w.checker.traces.at(asked).frames {
		if w.checker.IsUserCode(f.Method) {
			return true
		}
		if !f.Method.IsDynamic() && !slices.Contains([]string{"NativeMemory", "Marshal", "Sys"}, f.Method.Owner().Name()) &&
			!strings.HasPrefix(f.Method.Owner().FullName(), "System.Runtime.InteropServices.Marshalling.") {
			return false
		}
	}
	return false
}

func (w *thread) begin(b *block, forbids shadow.Uses) {
	b.allocated = w.here()
	b.isUsers = w.isForUser(b.allocated)
	b.isMarshalled = true
	w.checker.mu.Lock()
	defer w.checker.mu.Unlock()
	w.checker.blocks.add(b, forbids)
	w.call.fresh = b
}

// realloc always moves the block, so that no old pointer works by luck.
func (w *thread) realloc(address mem.Addr, size, alignment uint) mem.Addr {
	asked := size
	var old *block
	if w.hasRequest && w.call.effects.isRounded {
		size = min(size, w.requested)
		w.hasRequest = false
	}
	if address != 0 {
		var isKnown bool
		old, isKnown = w.toRelease(address, nativeBlock, UseAfterFree)
		if !isKnown {
			return w.t.Memory.ReallocUnchecked(address, asked, alignment) // It is a library's.
		}
	}
	b := &block{Region: mem.Region{Base: w.t.Memory.ReallocUnchecked(0, asked, alignment), Size: mem.Size(size)}}
	if b.Base == 0 {
		return 0
	}
	w.begin(b, shadow.AsReferences)
	if b.isUsers && w.call.effects.leavesUndefined {
		w.memory.Undefine(b.Region)
	}
	if old != nil {
		mem.Copy(b.Base, old.Base, min(old.Size, b.Size))
		w.memory.Copy(b.Base, old.Base, min(old.Size, b.Size))
		w.finish(old)
	}
	return b.Base
}

func (w *thread) free(address mem.Addr) bool {
	b, isKnown := w.toRelease(address, nativeBlock, DoubleFree)
	if b != nil {
		w.finish(b)
	}
	return isKnown
}

// toRelease returns the live block that starts at an address. If the address is known but no such, that is a finding.
func (w *thread) toRelease(address mem.Addr, class blockClass, kindIfFreed Kind) (_ *block, isKnown bool) {
	tag := w.call.tagOf(w.memory, address)
	w.checker.mu.Lock()
	b := w.checker.blocks.withKey(tag)
	isKeyed := tag.Object() == 0 && tag.Offset() >= shadow.FirstFree.Offset() && tag.Offset() < firstFrameRecord
	if b == nil && !isKeyed {
		b = w.checker.blocks.at(address)
	}
	isFreed := b != nil && b.isFreed
	w.checker.mu.Unlock()
	switch {
	case b == nil && isKeyed:
		w.report(kindIfFreed, "This releases a block that was freed long before.", nil)
	case b == nil && class == nativeBlock && !w.mayBeFromC(address, tag):
		w.report(OutOfBounds, "This frees an address that does not belong to a native block.", nil)
	case b == nil:
		return nil, false
	case isFreed:
		w.report(kindIfFreed, "This releases "+b.String()+" that was already freed.", b.life())
	case b.Base != address || b.class != class:
		place := placeText(address, b.Region) + " " + b.String()
		w.report(OutOfBounds, "This frees an address "+place+", which no allocation returned.", b.life())
	default:
		return b, true
	}
	return nil, true
}

// mayBeFromC reports whether a library may have allocated what is at an address. The checker has no record of such blocks.
func (w *thread) mayBeFromC(address mem.Addr, tag shadow.Tag) bool {
	isOnStack := w.t.Context.StackBottom <= address && address < w.t.Context.Self
	return tag < shadow.FirstFree && !isOnStack && w.rt.Heap.ObjectAt(address) == 0 && w.rt.Blocks.IsFromC(address)
}

func (w *thread) finish(b *block) {
	freed := w.here()
	w.checker.mu.Lock()
	defer w.checker.mu.Unlock()
	if !b.isFreed {
		delete(w.checker.declarations.reachable, b.Base)
		w.checker.declarations.forgetRanges(b.Region)
		w.checker.blocks.end(b, freed, b.class != mapping, w.checker.release)
	}
}

func (c *Checker) release(b *block) {
	switch b.class {
	case nativeBlock:
		c.rt.Blocks.Free(b.Base)
	case gcHandle:
		c.rt.Heap.Handles.Free(gc.Handle(b.Base))
	}
}

func (b *block) life() []event { return []event{{"allocated", b.allocated}, {"freed", b.freed}} }

func (w *thread) find(address mem.Addr) *block {
	w.checker.mu.Lock()
	defer w.checker.mu.Unlock()
	return w.checker.blocks.at(address)
}

// noteMapping follows mmap. One that is laid over another stays part of that.
func (w *thread) noteMapping(size mem.Size) {
	if start := w.call.frame.LoadAddr(); int(start) > 0 && w.find(start) == nil {
		w.begin(&block{Region: mem.Region{Base: start, Size: size}, class: mapping}, shadow.AsReferences)
	}
}

// noteUnmapping ends a mapping only when all of it goes.
func (w *thread) noteUnmapping(gone mem.Region) {
	if b := w.find(gone.Base); b != nil && b.class == mapping && b.Base == gone.Base && mem.AlignUp(gone.Size, mem.PageSize) >= b.Size {
		w.finish(b)
	}
}

func (w *thread) countPin(object mem.Addr, change int32) {
	if object == 0 {
		return
	}
	atomic.AddInt32(&w.memory.Status(object).Pins, change)
	if change > 0 {
		w.memory.History(object).Pinned = w.here()
	} else {
		w.memory.History(object).Unpinned = w.here()
	}
}

// handleWrappers gives what stands for each of GCHandle's functions.
var handleWrappers = map[string]func(w *thread, native vm.Native, frame mem.Addr){
	"_InternalAlloc": (*thread).allocateHandle, "_InternalFree": (*thread).freeHandle,
	"InternalSet": (*thread).changeHandle, "InternalCompareExchange": (*thread).changeHandle,
}

func (w *thread) allocateHandle(native vm.Native, frame mem.Addr) {
	object := frame.LoadAddr()
	kind := mem.Load[gc.HandleKind](frame + mem.WordSize)
	native(w.t, frame)
	// The collector frees the handles of weak references itself, so those cannot be followed.
	if kind <= gc.TrackingHandle && w.isForWeakReference() {
		return
	}
	b := &block{Region: mem.Region{Base: frame.LoadAddr(), Size: mem.WordSize}, class: gcHandle, isPin: kind == gc.PinnedHandle}
	w.begin(b, 0)
	if b.isPin {
		w.countPin(object, 1)
	}
}

func (w *thread) isForWeakReference() bool {
	for f := range w.t.Frames() {
		if name := f.Method.Owner().Name(); name != "GCHandle" {
			return strings.HasPrefix(name, "WeakReference")
		}
	}
	return false
}

func (w *thread) freeHandle(native vm.Native, frame mem.Addr) {
	b, isKnown := w.toRelease(frame.LoadAddr(), gcHandle, DoubleFree)
	if !isKnown {
		native(w.t, frame)
		return
	}
	frame.StoreAddr(1)
	if b == nil {
		return
	}
	if b.isPin {
		w.countPin(b.Base.LoadAddr(), -1)
	}
	w.rt.Heap.Handles.SetTarget(gc.Handle(b.Base), 0)
	w.finish(b)
}

func (w *thread) changeHandle(native vm.Native, frame mem.Addr) {
	handle := frame.LoadAddr()
	w.judge(goAccess(writes, mem.Region{Base: handle, Size: mem.WordSize}), *w.memory.Tag(frame))
	before := handle.LoadAddr()
	native(w.t, frame)
	if b := w.find(handle); b != nil && b.isPin {
		w.countPin(handle.LoadAddr(), 1)
		w.countPin(before, -1)
	}
}
