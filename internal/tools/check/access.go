package check

import (
	"fmt"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/guard"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/compiler/shadow"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/lookup"
)

// Each function that judges reports whether the access was lawful. It returns from a finding only if that is suppressed.

type access struct {
	*guard.Site
	Base mem.Addr
	Size mem.Size
}

func (a access) End() mem.Addr { return a.Base.After(a.Size) }

func (a access) isRead() bool { return a.Guard == ir.GuardRead }

func (a access) String() string {
	if a.isRead() {
		return "This reads " + bytesText(a.Size)
	}
	return "This writes " + bytesText(a.Size)
}

func (a access) isWithin(r mem.Region) bool {
	return r.Base <= a.Base && a.Base <= r.End() && uint(a.Size) <= uint(r.End()-a.Base)
}

func (a access) overlaps(from, to mem.Addr) bool {
	return a.Base < to && (from <= a.Base || uint(from-a.Base) < uint(a.Size))
}

func bytesText(size mem.Size) string {
	if size == 1 {
		return "1 byte"
	}
	return fmt.Sprintf("%d bytes", uint(size))
}

func placeText(address mem.Addr, r mem.Region) string {
	if address < r.Base {
		return "starting " + bytesText(mem.Size(r.Base-address)) + " before"
	}
	return fmt.Sprintf("at offset %d of", address-r.Base)
}

func (w *thread) judge(a access, tag shadow.Tag) bool {
	switch {
	case a.Size == 0 || a.Base < abi.NullPageSize || tag == shadow.Trusted:
		return true
	case tag.Object() != 0:
		return w.judgeInObject(a, tag.Object(), tag&shadow.IsRaw != 0)
	case tag < shadow.FirstFree:
		return w.judgeByAddress(a, tag)
	case tag.Offset() >= firstFrameRecord:
		return w.judgeInFrame(a, tag)
	}
	w.checker.mu.Lock()
	b := w.checker.blocks.withKey(tag)
	w.checker.mu.Unlock()
	if b == nil {
		return w.report(UseAfterFree, a.String()+" of a block that was freed long before.", nil)
	}
	return w.judgeInBlock(a, b)
}

// judgeByAddress is for a pointer whose allocation is not known. The runtime's own memory is always lawful.
func (w *thread) judgeByAddress(a access, tag shadow.Tag) bool {
	isHidden := w.checker.Safety == Strict && (tag == shadow.Hidden || tag == shadow.None && !a.IsManaged)
	if object := w.rt.Heap.ObjectAt(a.Base); object != 0 {
		if isHidden && !w.checker.isDeclared(object) && !w.t.Objects.IsPinning(vm.Object(object)) {
			return w.reportHidden(a, w.objects.describe(object), w.objects.historyOf(object))
		}
		return w.judgeInObject(a, object, !a.IsManaged)
	}
	b := w.find(a.Base)
	switch {
	case b == nil:
		return w.judgeOutsideBlocks(a, isHidden)
	case isHidden && b.isUsers && !b.isMarshalled && !b.isFreed && b.class == nativeBlock && !w.checker.isDeclared(b.Base):
		return w.reportHidden(a, b.String(), b.life())
	}
	return w.judgeInBlock(a, b)
}

func (w *thread) judgeOutsideBlocks(a access, isHidden bool) bool {
	if isHidden && a.IsUsers {
		if r := w.localAt(a.Base); r != nil && !w.checker.isDeclared(r.Start) {
			what, events := w.localText(r.Key.Local())
			return w.reportHidden(a, what, events)
		}
	}
	if context := w.t.Context; a.IsUsers && context.StackBottom <= a.Base && a.Base < context.SP {
		return w.report(DanglingStack, a.String()+" of the stack, where the frame has returned.", nil)
	}
	if a.isRead() {
		return true
	}
	literal := vm.Object(w.rt.LoaderHeap.Literals.At(a.Base))
	return literal == 0 || w.judgeInObject(a, literal.Addr(), false)
}

func (w *thread) judgeInBlock(a access, b *block) bool {
	switch forbids := w.memory.Record(b.key.Offset()).Forbids; {
	case b.isFreed && b.class == gcHandle:
		return w.report(UseAfterFree, "This uses a GC handle that was freed.", b.life())
	case b.isFreed:
		return w.report(UseAfterFree, a.String()+" of "+b.String()+" that was freed.", b.life())
	case b.class == constantData && !a.isRead():
		return w.report(LiteralWrite, a.String()+" to "+b.String()+", which is part of the program.", nil)
	case !a.isWithin(b.Region):
		return w.isLibrarySearch(a, b.Region) || w.reportBounds(a, b.Region, b.String(), b.life())
	case a.HasReferences && forbids&shadow.AsReferences != 0:
		return w.reportUntraced(a, b.String(), b.life())
	}
	return true
}

func (w *thread) reportBounds(a access, bounds mem.Region, what string, events []event) bool {
	return w.report(OutOfBounds, fmt.Sprintf("%v %s %s.", a, placeText(a.Base, bounds), what), events)
}

func (w *thread) reportHidden(a access, what string, events []event) bool {
	return w.report(HiddenPointer, a.String()+" of "+what+" through a pointer that was not safely derived.", events)
}

func (w *thread) reportUntraced(a access, where string, events []event) bool {
	if a.isRead() {
		return w.report(TypeConfusion, "This reads a reference from "+where+", where the collector keeps none.", events)
	}
	return w.report(TypeConfusion, "This stores a reference in "+where+", where the collector does not look.", events)
}

// isLibrarySearch recognizes an aligned word or vector that begins in bounds, which cannot reach another page.
func (w *thread) isLibrarySearch(a access, bounds mem.Region) bool {
	isAligned := int(a.Size) <= ir.V256.Size() && a.Base%mem.Addr(a.Size) == 0
	return a.isRead() && a.About != nil && isAligned && bounds.Contains(a.Base) && w.isExempt(alignedOverread)
}

func (w *thread) localText(id shadow.LocalID) (what string, events []event) {
	w.checker.mu.Lock()
	l := w.checker.locals[min(int(id), len(w.checker.locals)-1)]
	w.checker.mu.Unlock()
	switch {
	case id == 0:
		return "a local", nil
	case l.class == nil:
		return "a stackalloc", []event{{"allocated", l.declared}}
	}
	return "a local of type " + lookup.Spell(l.class), []event{{"declared in the method that starts", l.declared}}
}

func (w *thread) judgeInFrame(a access, tag shadow.Tag) bool {
	r := *w.memory.Record(tag.Offset())
	bounds := mem.Region{Base: r.Start, Size: r.Size}
	isUntraced := a.HasReferences && r.Forbids&shadow.AsReferences != 0
	if r.Key == tag && (a.isWithin(bounds) && !isUntraced || w.isLibrarySearch(a, bounds)) {
		return true
	}
	what, events := w.localText(tag.Local())
	switch {
	case r.Key != tag:
		return w.report(DanglingStack, a.String()+" of "+what+" whose method has returned.", events)
	case !a.isWithin(bounds):
		return w.reportBounds(a, bounds, what+", which has "+bytesText(r.Size), events)
	default:
		return w.reportUntraced(a, what, events)
	}
}

func (w *thread) judgeInObject(a access, object mem.Addr, isRaw bool) bool {
	if isRaw && !w.objects.isPinned(object) && !w.t.Objects.IsPinning(vm.Object(object)) {
		what := "an object that is not pinned, and has moved or died"
		if w.rt.Heap.ObjectAt(object) == object {
			what = w.objects.describe(object) + " that is not pinned"
		}
		return w.reportObject(UnpinnedPointer, a.String()+" through a raw pointer into "+what+".", object)
	}
	l := w.objects.layoutOf(object)
	header := abi.Header(gc.Header(object).Load())
	headerStart := object.Add(-abi.HeaderSize)
	length := object.Add(abi.LengthOffset)
	isOfOneHeaderField := headerStart <= a.Base && a.Base <= length && a.Base < l.lengthEnd && a.Base%4 == 0 && a.Size <= mem.WordSize
	coversBounds := l.readable.Base < l.contents.Base && a.overlaps(l.readable.Base, l.contents.Base)
	switch {
	case a.Base == length && a.End() <= headerStart.After(gc.SizeOf(object)) && w.isExempt(HeaderWrite):
		return true
	case a.isRead() && isOfOneHeaderField:
		return true
	case !a.isRead() && (a.overlaps(headerStart, l.lengthEnd) || coversBounds):
		return w.reportHeaderWrite(a, object)
	case !a.isWithin(l.contents) && (!a.isRead() || !a.isWithin(l.readable)):
		return w.isLibrarySearch(a, l.readable) || w.reportObjectBounds(a, l.contents, object)
	case header&abi.HeaderReturned != 0:
		return w.reportObject(UseAfterFree, a.String()+" of "+w.objects.describe(object)+" that was returned to its pool.", object)
	case header&abi.HeaderInterned != 0 && !a.isRead():
		message := fmt.Sprintf("%v to the string %.40q, which is a literal or was interned.", a, vm.Object(object).Text())
		return w.reportObject(LiteralWrite, message, object)
	}
	return true
}

// reportObject adds the object's history.
func (w *thread) reportObject(kind Kind, message string, object mem.Addr) bool {
	return w.report(kind, message, w.objects.historyOf(object))
}

func (w *thread) reportObjectBounds(a access, bounds mem.Region, object mem.Addr) bool {
	return w.reportBounds(a, bounds, w.objects.describeWithSize(object, bounds.Size), w.objects.historyOf(object))
}

func (w *thread) reportHeaderWrite(a access, object mem.Addr) bool {
	part := "type pointer"
	if a.Base >= object.Add(abi.LengthOffset) {
		part = "length"
	} else if a.End() <= object {
		part = "header"
	}
	return w.reportObject(HeaderWrite, fmt.Sprintf("%v over the %s of %s.", a, part, w.objects.describe(object)), object)
}

// reportUndefined takes the address that the value was loaded from, or 0. The class library's own buffers go unnamed,
// since the value was only copied there.
func (w *thread) reportUndefined(use string, from mem.Addr) {
	var where string
	var events []event
	if object := w.rt.Heap.ObjectAt(from); object != 0 && w.memory.Status(object).Allocated != 0 {
		where = placeText(from, contentsOf(object)) + " " + w.objects.describe(object)
		events = w.objects.historyOf(object)
	} else if b := w.find(from); b != nil && b.isUsers {
		where = placeText(from, b.Region) + " " + b.String()
		events = b.life()
	} else if r := w.localAt(from); r != nil {
		where, events = w.localText(r.Key.Local())
		where = placeText(from, mem.Region{Base: r.Start, Size: r.Size}) + " " + where
	}
	if where != "" {
		where = ", found " + where + ","
	}
	w.report(UninitializedRead, "An uninitialized value"+where+" "+use+".", events)
}
