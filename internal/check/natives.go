package check

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/vitro/vitro/internal/abi"
	"github.com/vitro/vitro/internal/compiler/guard"
	"github.com/vitro/vitro/internal/compiler/importer"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/heap"
	"github.com/vitro/vitro/internal/mem"
	"github.com/vitro/vitro/internal/shadow"
	"github.com/vitro/vitro/internal/types"
	"github.com/vitro/vitro/internal/vm"
)

// A function that is written in Go keeps no shadow. Where its contract is known, its accesses are judged and its writes
// mirrored. Any other is assumed to have filled whatever it could reach.

// No allocation lies below this.
const lowestAddress = 1 << 32

// A use is what a function does with a buffer.
type use uint8

const (
	reads   use = iota + 1
	outputs     // reads, and sends out of the program
	writes
	inputs // writes as many bytes as the result says
)

// A buffer is given by the indices of two arguments.
type buffer struct {
	use           use
	address, size int
}

type contract struct {
	buffers []buffer
	// copies says that the first buffer gets the bytes of the second.
	copies, leavesUndefined, maps, unmaps bool
	// touchesNothing is for a function that takes an address only to name a block.
	touchesNothing bool
}

// contracts has the functions of the class library's native layer without their prefix, and those of libc.
var contracts = sync.OnceValue(func() map[string]contract {
	all := map[string]contract{}
	add := func(c contract, names string) {
		for name := range strings.FieldsSeq(names) {
			all[name] = c
		}
	}
	add(contract{leavesUndefined: true, touchesNothing: true}, "Malloc AlignedAlloc Realloc AlignedRealloc malloc realloc reallocarray aligned_alloc memalign")
	add(contract{touchesNothing: true}, "Free AlignedFree free")
	add(contract{maps: true, touchesNothing: true}, "MMap mmap mmap64")
	add(contract{unmaps: true, touchesNothing: true}, "MUnmap munmap")
	add(contract{buffers: []buffer{{inputs, 1, 2}}}, "Read PRead read pread pread64 recv")
	add(contract{buffers: []buffer{{inputs, 0, 1}}}, "ReadStdin getrandom")
	add(contract{buffers: []buffer{{writes, 1, 2}}}, "Receive")
	add(contract{buffers: []buffer{{outputs, 1, 2}}}, "Write PWrite Send write pwrite pwrite64 send")
	add(contract{buffers: []buffer{{writes, 0, 2}, {reads, 1, 2}}, copies: true}, "memcpy memmove")
	add(contract{buffers: []buffer{{reads, 0, 2}, {reads, 1, 2}}}, "memcmp")
	add(contract{buffers: []buffer{{writes, 0, 2}}}, "memset strncpy")
	add(contract{buffers: []buffer{{writes, 0, 1}}}, "bzero explicit_bzero GetNonCryptographicallySecureRandomBytes")
	return all
})

// A binding is what is known of a method that Go stands for.
type binding struct {
	method *types.Method
	native vm.Native
	once   sync.Once
	contract
	params  []*types.Type
	offsets []int
	// pointers lists the arguments that may be addresses.
	pointers  []int
	frameSize int
	isImport  bool
}

type nativeCall struct {
	*binding
	frame mem.Addr
	// fresh is the last block that it has made.
	fresh *block
	// derived, if any, is the tag of its result.
	derived shadow.Tag
	// contract is the binding's, or empty outside any call.
	contract contract
}

// tagOf returns that of an argument that has some value.
func (c *nativeCall) tagOf(memory *shadow.Memory, value mem.Addr) shadow.Tag {
	if c.binding != nil {
		for _, i := range c.pointers {
			if at := c.frame.Add(c.offsets[i]); at.Word() == value {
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
	return at.Word()
}

// Wrap implements [vm.Watcher].
func (c *Checker) Wrap(m *types.Method, native vm.Native) vm.Native {
	if declare := declarationOf(m); declare != nil {
		native = func(t *vm.Thread, frame mem.Addr) { declare(t.Watch.(*thread), frame) }
	} else if native == nil {
		return nil
	} else if inner, wrapper := native, handleWrappers[m.Name()]; wrapper != nil && m.Owner().Is("System.Runtime.InteropServices", "GCHandle") {
		native = func(t *vm.Thread, frame mem.Addr) { wrapper(t.Watch.(*thread), inner, frame) }
	}
	b := &binding{method: m, native: native}
	return func(t *vm.Thread, frame mem.Addr) { t.Watch.(*thread).callNative(b, frame) }
}

func mayBeAddress(t *types.Type) bool {
	switch t.Underlying().Kind() {
	case types.Pointer, types.ByRef, types.IntPtr, types.UIntPtr:
		return true
	}
	return false
}

// study finds the contract of a stub's Go side by the import that is calling it.
func (b *binding) study(caller *types.Method) {
	b.params = b.method.AllParams()
	for i, param := range b.params {
		if b.offsets = append(b.offsets, b.frameSize); mayBeAddress(param) {
			b.pointers = append(b.pointers, i)
		}
		b.frameSize += importer.FrameSlot(param)
	}
	declared := b.method
	if b.method.IsDynamic() {
		if declared = caller; declared == nil || declared.IsDynamic() {
			b.isImport = true
			return
		}
	}
	imported, isImport := declared.Import()
	b.isImport = isImport && imported.Library != "QCall"
	known := contracts()[strings.TrimPrefix(imported.Entry, "SystemNative_")]
	fits := !slices.ContainsFunc(known.buffers, func(each buffer) bool {
		return each.size >= len(b.params) || !slices.Contains(b.pointers, each.address)
	})
	if fits && (len(b.params) >= 2 || !known.maps && !known.unmaps) {
		b.contract = known
	}
	b.touchesNothing = b.touchesNothing || declarationOf(b.method) != nil || !b.method.IsDynamic() && b.method.Owner().Name() == "GCHandle"
}

func (w *thread) callNative(b *binding, frame mem.Addr) {
	b.once.Do(func() { b.study(w.innermost()) })
	outer := w.call
	defer func() { w.call = outer }()
	w.call = nativeCall{binding: b, frame: frame, contract: b.contract}
	switch {
	case b.maps, b.unmaps:
		region := mem.Region{Base: w.call.argument(0), Size: int(w.call.argument(1))}
		if b.native(w.t, frame); b.maps {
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
}

func goAccess(u use, r mem.Region) access {
	site := &guard.Site{Guard: ir.GuardRead}
	if u >= writes {
		site.Guard = ir.GuardWrite
	}
	return access{site, r.Base, r.Size}
}

func (w *thread) Access(r mem.Region, isWrite bool) {
	u := reads
	if isWrite {
		u = writes
	}
	if w.judge(goAccess(u, r), w.call.tagOf(w.memory, r.Base)) && isWrite {
		w.memory.Clear(r)
	}
}

func (w *thread) callWithBuffers(b *binding, frame mem.Addr) {
	var regions [2]mem.Region
	for i, each := range b.buffers {
		r := mem.Region{Base: w.call.argument(each.address), Size: int(w.call.argument(each.size))}
		if r.Base < abi.NullPageSize || r.Size <= 0 || !w.judge(goAccess(each.use, r), *w.memory.Tag(frame.Add(b.offsets[each.address]))) {
			continue
		}
		if regions[i] = r; each.use == outputs {
			if first := slices.IndexFunc(w.memory.Undefined(r), func(mask byte) bool { return mask != 0 }); first >= 0 {
				w.reportUndefined("is written out, as byte "+strconv.Itoa(first)+" of "+strconv.Itoa(r.Size), r.Base.Add(first))
			}
		}
	}
	b.native(w.t, frame)
	switch filled := regions[0]; {
	case b.copies:
		w.memory.Copy(filled.Base, regions[1].Base, min(filled.Size, regions[1].Size))
	case b.buffers[0].use == inputs:
		w.memory.Clear(filled.Sub(0, min(max(int(mem.Load[int32](frame)), 0), filled.Size)))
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
			whole = mem.Region{Base: object, Size: heap.SizeOf(object) - abi.HeaderSize}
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
	return mem.Region{Base: address, Size: int(whole.End() - address)}
}

// A heldPointer is one that lies in memory that a function is given.
type heldPointer struct{ at, value mem.Addr }

// callUnknown looks one level deep, for the buffers in a structure, and for pointers that the function replaces.
func (w *thread) callUnknown(b *binding, frame mem.Addr) {
	const structureSize = 16 * mem.WordSize
	reached, held := make([]mem.Region, 0, 8), make([]heldPointer, 0, 8)
	for _, i := range b.pointers {
		at := frame.Add(b.offsets[i])
		address := at.Word()
		r := w.reachOf(address, *w.memory.Tag(at))
		if reached = append(reached, r); r.Size == 0 && w.t.Context.SP <= address && address < w.t.Context.Self {
			r = mem.Region{Base: address, Size: structureSize}
		}
		for inner := address; b.isImport && inner+mem.WordSize <= r.Base.Add(min(r.Size, structureSize)); inner += mem.WordSize {
			// A stale tag in a dead part of the stack must not be followed to an object.
			if tag := *w.memory.Tag(inner); tag != shadow.None && tag != shadow.Trusted && (tag.Object() == 0 || tag&shadow.IsRaw != 0) {
				reached, held = append(reached, w.reachOf(inner.Word(), tag)), append(held, heldPointer{inner, inner.Word()})
			}
		}
	}
	b.native(w.t, frame)
	for _, r := range reached {
		w.memory.Define(r)
	}
	for _, p := range held {
		if p.at.Word() != p.value {
			*w.memory.Tag(p.at) = shadow.Loose
		}
	}
}

func (w *thread) shadeResult(b *binding, frame mem.Addr) {
	result := b.method.Signature().Return
	if result.Size() == 0 {
		return
	}
	w.memory.Clear(mem.Region{Base: frame, Size: result.Size()})
	switch fresh := w.call.fresh; {
	case result.Size() != mem.WordSize || frame.Word() < lowestAddress:
	case fresh != nil && fresh.Base == frame.Word():
		*w.memory.Tag(frame) = fresh.key
	case w.call.derived != shadow.None:
		*w.memory.Tag(frame) = w.call.derived
	case !mayBeAddress(result):
	case b.method.IsDynamic() || !b.method.Assembly().IsCoreLib():
		*w.memory.Tag(frame) = shadow.Loose
	default:
		*w.memory.Tag(frame) = shadow.Trusted
	}
}
