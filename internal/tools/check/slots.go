package check

import (
	"fmt"
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/guard"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/compiler/shadow"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/types"
)

// judgeSlots compares where an access that is in bounds has references with where its allocation has.
func (w *thread) judgeSlots(a access, tag shadow.Tag) bool {
	if object := tag.Object(); object != 0 {
		return w.judgePadding(a, object) && (a.Guard == ir.GuardClear || a.isRead() && !a.HasReferences || w.judgeObjectSlots(a, object))
	}
	offset := int(a.Base - w.memory.Record(tag.Offset()).Start)
	w.checker.mu.Lock()
	b := w.checker.blocks.withKey(tag)
	class := w.checker.locals[tag.Local()].class
	w.checker.mu.Unlock()
	if b != nil {
		class = b.field.Type()
	}
	if class == nil || !guard.OverlapsReference(class, offset, a.Size) {
		return a.Site.Size != 0
	}
	if b != nil {
		return w.reportPlain(a, b.String(), nil)
	}
	what, events := w.localText(tag.Local())
	return w.reportPlain(a, what, events)
}

func (w *thread) reportPlain(a access, where string, events []event) bool {
	return w.report(TypeConfusion, fmt.Sprintf("%v of plain data over a reference in %s.", a, where), events)
}

// judgePadding lets the class library touch what follows the last field, as it does when it copies whole words.
func (w *thread) judgePadding(a access, object mem.Addr) bool {
	class := w.rt.Handles.TypeOf(vm.Object(object))
	if !a.IsUsers || class.IsArray() || class == w.rt.Types.Core.String {
		return true
	}
	fields := mem.Region{Base: object.Add(abi.FieldsOffset), Size: class.Layout().Size}
	return a.isWithin(fields) || w.reportObjectBounds(a, fields, object)
}

func (w *thread) judgeObjectSlots(a access, object mem.Addr) bool {
	class, _ := a.About.(*types.Type)
	var wanted []mem.Offset
	switch {
	case a.HasReferences && class == nil:
		isArray := w.rt.Handles.TypeOf(vm.Object(object)).IsArray()
		hasReferences := mem.Load[abi.MTFlag](object.LoadAddr())&abi.ContainsReferences != 0
		return !isArray || hasReferences || w.reportUntraced(a, w.objects.describe(object), w.objects.historyOf(object))
	case a.HasReferences && class.IsReference():
		wanted = []mem.Offset{0}
	case a.HasReferences:
		wanted = class.Layout().Refs
	}
	for _, offset := range wanted {
		if !gc.IsSlot(object, a.Base.Add(offset)) {
			return w.reportUntraced(a, w.objects.describe(object), w.objects.historyOf(object))
		}
	}
	for slot := a.Base &^ (mem.WordSize - 1); slot < a.End() && !a.isRead(); slot += mem.WordSize {
		if gc.IsSlot(object, slot) && !slices.Contains(wanted, mem.Offset(slot-a.Base)) {
			return w.reportPlain(a, w.objects.describe(object), w.objects.historyOf(object))
		}
	}
	return true
}
