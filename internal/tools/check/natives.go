package check

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/native/linux/libc"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/guard"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/compiler/shadow"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A function that is written in Go keeps no shadow. Where its effects are known, its accesses are judged and its writes
// mirrored. Any other is assumed to have filled whatever it could reach.

// No allocation lies below this.
const lowestAddress = 1 << 32

// A binding is what is known of a method that Go stands for.
type binding struct {
	method *types.Method
	native vm.Native
	once   sync.Once
	effects
	params  []*types.Type
	offsets []mem.Offset
	// pointers lists the arguments that may be addresses, and floats those that a floating result is computed from.
	pointers, floats []int
	frameSize        mem.Size
	isImport         bool
	// mayKeep says that it is a library's function, which may keep a pointer where no search for leaks looks.
	mayKeep bool
}

type nativeCall struct {
	*binding
	frame mem.Addr
	// fresh is the last block that it has made.
	fresh *block
	// derived, if any, is the tag of its result.
	derived shadow.Tag
	// effects are the binding's, or empty outside any call.
	effects effects
}

// tagOf returns that of an argument that has some value.
func (c *nativeCall) tagOf(memory *shadow.Memory, value mem.Addr) shadow.Tag {
	if c.binding != nil {
		for _, i := range c.pointers {
			if at := c.frame.Add(c.offsets[i]); at.LoadAddr() == value {
				return *memory.Tag(at)
			}
		}
	}
	return shadow.None
}

func (c *nativeCall) argument(index int) mem.Addr {
	at := c.frame.Add(c.offsets[index])
	if c.params[index].Size() < mem.WordSize {
		return mem.Addr(mem.Load[int32](at))
	}
	return at.LoadAddr()
}

// Wrap implements [vm.Checker].
func (c *Checker) Wrap(m *types.Method, native vm.Native) vm.Native {
	b := &binding{method: m, native: native}
	declare := declarationOf(m)
	wrapper := handleWrappers[m.Name()]
	switch {
	case declare != nil:
		b.native = func(t *vm.Thread, frame mem.Addr) { declare(c.threadOf(t), frame) }
	case native == nil:
		return nil
	case wrapper != nil && m.Owner().Is(contract.GCHandle):
		b.native = func(t *vm.Thread, frame mem.Addr) { wrapper(c.threadOf(t), native, frame) }
	}
	return func(t *vm.Thread, frame mem.Addr) { c.threadOf(t).callNative(b, frame) }
}

func mayBeAddress(t *types.Type) bool {
	switch t.Underlying().Kind() {
	case types.Pointer, types.ByRef, types.IntPtr, types.UIntPtr:
		return true
	}
	return false
}

// isPassedOn reports whether an argument is an address that the function gets as it is. The marshaller converts a byref.
func (b *binding) isPassedOn(index int) bool {
	return slices.Contains(b.pointers, index) && b.params[index].Kind() != types.ByRef
}

// study finds the effects of a stub's Go side by the import that is calling it.
func (b *binding) study(caller *types.Method) {
	b.params = b.method.AllParams()
	for i, param := range b.params {
		b.offsets = append(b.offsets, mem.Offset(b.frameSize))
		if mayBeAddress(param) {
			b.pointers = append(b.pointers, i)
		} else if isFloat(param) && isFloat(b.method.Signature().Return) {
			b.floats = append(b.floats, i)
		}
		b.frameSize += calltarget.FrameSlot(param)
	}
	declared := b.method
	if b.method.IsDynamic() {
		declared = caller
		if declared == nil || declared.IsDynamic() {
			b.isImport, b.mayKeep = true, true
			return
		}
	}
	imported, isImport := declared.Import()
	b.isImport = isImport && imported.Library != "QCall"
	b.mayKeep = b.isImport && b.method.IsDynamic() && !libc.Serves(imported.Library)
	if b.mayKeep {
		return
	}
	known := knownEffects()[strings.TrimPrefix(imported.Entry, "SystemNative_")]
	fits := !slices.ContainsFunc(known.buffers, func(each buffer) bool {
		return each.size >= len(b.params) || !b.isPassedOn(each.address)
	})
	if fits && (len(b.params) >= 2 || !known.maps && !known.unmaps) && (len(b.params) >= 3 || !known.sorts) {
		b.effects = known
	}
	if declarationOf(b.method) != nil || !b.method.IsDynamic() && b.method.Owner().Is(contract.GCHandle) {
		b.touchesNothing = true
	}
}

func (w *thread) callNative(b *binding, frame mem.Addr) {
	b.once.Do(func() { b.study(w.innermost()) })
	outer := w.call
	defer func() { w.call = outer }()
	w.call = nativeCall{binding: b, frame: frame, effects: b.effects}
	if b.texts != nil {
		w.judgeTexts(b)
	} else if b.sorts {
		w.prepareSort(b)
	}
	// A result is written over the arguments.
	isUndefined := slices.ContainsFunc(b.floats, func(i int) bool {
		return w.checker.firstUndefined(mem.Region{Base: frame.Add(b.offsets[i]), Size: b.params[i].Size()}) >= 0
	})
	switch {
	case b.maps, b.unmaps:
		region := mem.Region{Base: w.call.argument(0), Size: mem.Size(w.call.argument(1))}
		b.native(w.t, frame)
		if b.maps {
			w.noteMapping(region.Size)
		} else if mem.Load[int32](frame) == 0 {
			w.noteUnmapping(region)
		}
	case b.buffers != nil:
		w.callWithBuffers(b, frame)
	case b.touchesNothing || len(b.pointers) == 0:
		b.native(w.t, frame)
	default:
		w.callUnknown(b, frame)
	}
	w.shadeResult(b, frame)
	if isUndefined {
		w.memory.Undefine(mem.Region{Base: frame, Size: b.method.Signature().Return.Size()})
	}
}

// firstUndefined returns the offset of a byte, or -1.
func (c *Checker) firstUndefined(r mem.Region) int {
	return slices.IndexFunc(c.memory.Undefined(r), func(mask byte) bool { return mask != 0 })
}

// judgeArgument judges an access at some distance from a pointer that the function was given.
func (w *thread) judgeArgument(u use, index int, offset mem.Offset, size mem.Size) bool {
	r := mem.Region{Base: w.call.argument(index).Add(offset), Size: size}
	return w.judge(goAccess(u, r), *w.memory.Tag(w.call.frame.Add(w.call.offsets[index])))
}

func goAccess(u use, r mem.Region) access {
	site := &guard.Site{Guard: ir.GuardRead}
	if u >= writes {
		site.Guard = ir.GuardWrite
	}
	return access{site, r.Base, r.Size}
}

func (w *thread) access(r mem.Region, isWrite bool) {
	u := reads
	if isWrite {
		u = writes
	}
	if w.judge(goAccess(u, r), w.call.tagOf(w.memory, r.Base)) && isWrite {
		w.memory.Clear(r)
	}
}

func (w *thread) filled(r mem.Region) {
	for at := mem.AlignUp(r.Base, mem.WordSize); at+mem.WordSize <= r.End(); at += mem.WordSize {
		*w.memory.Tag(at) = tagOfStored(at.LoadAddr())
	}
}

// tagOfStored takes for a safe pointer whatever Go has stored that could be one.
func tagOfStored(value mem.Addr) shadow.Tag {
	if lowestAddress <= value && value <= addressBits {
		return shadow.Loose
	}
	return shadow.None
}

func (w *thread) callWithBuffers(b *binding, frame mem.Addr) {
	var regions [2]mem.Region
	for i, each := range b.buffers {
		r := mem.Region{Base: w.call.argument(each.address), Size: mem.Size(w.call.argument(each.size))}
		if r.Base < abi.NullPageSize || r.Size <= 0 || !w.judgeArgument(each.use, each.address, 0, r.Size) {
			continue
		}
		regions[i] = r
		if each.use == outputs {
			if first := w.checker.firstUndefined(r); first >= 0 {
				w.reportUndefined(fmt.Sprintf("is written out, as byte %d of %d", first, r.Size), r.Base.Add(mem.Offset(first)))
			}
		}
	}
	b.native(w.t, frame)
	switch filled := regions[0]; {
	case b.copies:
		w.memory.Copy(filled.Base, regions[1].Base, min(filled.Size, regions[1].Size))
	case b.buffers[0].use == inputs:
		w.memory.Clear(filled.Sub(0, min(max(mem.Size(mem.Load[int32](frame)), 0), filled.Size)))
	case b.buffers[0].use == writes:
		w.memory.Clear(filled)
	}
}

// reachOf returns what lies from a pointer to the end of its allocation, if that is known and alive.
func (w *thread) reachOf(address mem.Addr, tag shadow.Tag) mem.Region {
	var whole mem.Region
	switch object := tag.Object(); {
	case object != 0:
		if tag&shadow.IsRaw == 0 || w.memory.Status(object).Pins > 0 {
			whole = mem.Region{Base: object, Size: gc.SizeOf(object) - abi.HeaderSize}
		}
	case tag >= shadow.FirstFree:
		if r := w.memory.Record(tag.Offset()); r.Key == tag {
			whole = mem.Region{Base: r.Start, Size: r.Size}
		}
	case tag != shadow.Trusted && address >= lowestAddress:
		if b := w.find(address); b != nil {
			whole = b.Region
		}
	}
	if !whole.Contains(address) {
		return mem.Region{}
	}
	return mem.Region{Base: address, Size: mem.Size(whole.End() - address)}
}

// A heldWord is one that lies in memory that a function is given.
type heldWord struct{ at, value mem.Addr }

// callUnknown looks one level deep, for the buffers in a structure, and for pointers that the function stores.
func (w *thread) callUnknown(b *binding, frame mem.Addr) {
	const structureSize = 16 * mem.WordSize
	reached := make([]mem.Region, 0, 8)
	held := make([]heldWord, 0, 32)
	for _, i := range b.pointers {
		at := frame.Add(b.offsets[i])
		address := at.LoadAddr()
		r := w.reachOf(address, *w.memory.Tag(at))
		reached = append(reached, r)
		if r.Size == 0 && w.t.Context.SP <= address && address < w.t.Context.Self {
			r = mem.Region{Base: address, Size: structureSize}
		}
		for inner := address; b.isImport && inner+mem.WordSize <= r.Base.After(min(r.Size, structureSize)); inner += mem.WordSize {
			held = append(held, heldWord{inner, inner.LoadAddr()})
			// A stale tag in a dead part of the stack must not be followed to an object.
			if tag := *w.memory.Tag(inner); tag != shadow.None && tag != shadow.Trusted && (tag.Object() == 0 || tag&shadow.IsRaw != 0) {
				reached = append(reached, w.reachOf(inner.LoadAddr(), tag))
			}
		}
	}
	b.native(w.t, frame)
	for _, r := range reached {
		w.memory.Define(r)
		if b.mayKeep && w.rt.C.Loaded() != nil {
			w.disown(r.Base)
		}
	}
	for _, p := range held {
		value := p.at.LoadAddr()
		if fresh := w.call.fresh; fresh != nil && value == fresh.Base {
			*w.memory.Tag(p.at) = fresh.key
			fresh.isMarshalled = false
		} else if value != p.value {
			*w.memory.Tag(p.at) = tagOfStored(value)
		}
	}
}

// disown makes the block at an address, if there is one, no longer the user's to leak.
func (w *thread) disown(address mem.Addr) {
	w.checker.mu.Lock()
	defer w.checker.mu.Unlock()
	if b := w.checker.blocks.at(address); b != nil {
		b.isUsers = false
	}
}

func (w *thread) shadeResult(b *binding, frame mem.Addr) {
	result := b.method.Signature().Return
	if result.Size() == 0 {
		return
	}
	w.memory.Clear(mem.Region{Base: frame, Size: result.Size()})
	switch fresh := w.call.fresh; {
	case result.Size() != mem.WordSize || frame.LoadAddr() < lowestAddress:
	case fresh != nil && fresh.Base == frame.LoadAddr():
		*w.memory.Tag(frame) = fresh.key
		fresh.isMarshalled = false
	case w.call.derived != shadow.None:
		*w.memory.Tag(frame) = w.call.derived
	case !mayBeAddress(result):
	case b.method.IsDynamic() || !b.method.Assembly().IsCoreLib():
		*w.memory.Tag(frame) = shadow.Loose
	default:
		*w.memory.Tag(frame) = shadow.Trusted
	}
}

// prepareSort leaves nothing in the array's shadow that belongs to one place, since the elements will move without it.
func (w *thread) prepareSort(b *binding) {
	array := mem.Region{Base: w.call.argument(0), Size: mem.Size(w.call.argument(1) * w.call.argument(2))}
	if !b.isPassedOn(0) || array.Base < abi.NullPageSize || array.Size <= 0 || !w.judgeArgument(writes, 0, 0, array.Size) {
		return
	}
	w.memory.Define(array)
	if tags := w.memory.Tags(array); slices.ContainsFunc(tags, func(t shadow.Tag) bool { return t != shadow.None }) {
		for i := range tags {
			tags[i] = shadow.Loose
		}
	}
}
