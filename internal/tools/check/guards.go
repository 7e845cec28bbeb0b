package check

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/guard"
	"github.com/vitro/vitro/internal/compiler/importer"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/lookup"
	"github.com/vitro/vitro/internal/typesys/types"
)

// judgeGuard serves the guards that are no accesses. It reports whether the same would be lawful for good.
func (w *thread) judgeGuard(site *guard.Site, subject mem.Addr) bool {
	if site.Guard == ir.GuardRequest {
		w.requested, w.hasRequest = uint(subject), true
	}
	if subject == 0 {
		return false
	}
	switch site.Guard {
	case ir.GuardFirstField:
		if class := w.rt.Handles.TypeOf(vm.Object(subject)); class.IsArray() || class == w.rt.Types.Core.String {
			message := "This writes a field of another class over the length of " + w.objects.describe(subject) + "."
			return w.reportObject(HeaderWrite, message, subject)
		}
		fallthrough
	case ir.GuardClass:
		wanted := site.About.(*types.Type)
		return w.rt.Handles.TypeOf(vm.Object(subject)).CastsTo(wanted) ||
			w.reportObject(TypeConfusion, "This uses "+w.objects.describe(subject)+" as a "+lookup.Spell(wanted)+".", subject)
	case ir.GuardCall:
		return w.judgeCall(site.About.(importer.CallSite).Signature, subject)
	case ir.GuardRent:
		w.rent(subject)
	case ir.GuardUndefined:
		w.memory.Undefine(contentsOf(subject))
		w.memory.Status(subject).Allocated = w.here()
	}
	return false
}

func (w *thread) export(pointer mem.Addr) {
	here := w.here()
	w.checker.mu.Lock()
	defer w.checker.mu.Unlock()
	w.checker.exports[pointer] = here
}

func (w *thread) callDead(pointer mem.Addr, class *types.Type) {
	w.checker.mu.Lock()
	exported := w.checker.exports[pointer]
	w.checker.mu.Unlock()
	if class == nil {
		w.report(DanglingFunction, "This calls through a pointer to code that was unloaded, or to none.", nil)
	} else {
		message := "This calls the function pointer of a " + lookup.Spell(class) + " that was collected."
		w.report(DanglingFunction, message, []event{{"turned into a pointer", exported}})
	}
}
