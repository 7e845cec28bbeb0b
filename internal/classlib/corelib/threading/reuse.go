package threading

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
)

// HasLeftovers reports whether a thread that has a managed object differs from a new one in any way that Reset undoes.
func (s *Threads) HasLeftovers(t *vm.Thread) bool {
	object := vm.Object(t.Managed.Target())
	f := &s.fields
	hasContext := object.At(f.executionContext).LoadAddr() != 0 || object.At(f.synchronizationContext).LoadAddr() != 0
	return hasContext || mem.Load[bool](object.At(f.mayNeedReset))
}

// Reset does for a borrowed thread what the pool does for its own between two pieces of work.
func (s *Threads) Reset(t *vm.Thread) {
	if t.Managed == 0 {
		return
	}
	object := t.Objects.Pin(vm.Object(t.Managed.Target()))
	f := &s.fields
	defer func() {
		// These come last, and whatever happens: an AsyncLocal's handler could set any of them.
		t.Objects.Store(object.At(f.executionContext), 0)
		t.Objects.Store(object.At(f.synchronizationContext), 0)
		if mem.Load[bool](object.At(f.mayNeedReset)) {
			mem.Store(object.At(f.mayNeedReset), false)
			mem.Store[int32](t.Objects.Field(object, contract.ThreadPriority), normalPriority)
			t.Objects.Set(object, contract.ThreadName, 0)
			t.SetBackground(true)
		}
	}()
	// The cultures are kept in thread statics, which only the handlers of their AsyncLocals put back.
	if context := t.Objects.Load(object.At(f.executionContext)); context != 0 {
		restore := t.Types.CoreMethod(contract.ExecutionContextRestoreChangedContextToThread)
		t.Call(restore, object.Word(), 0, context.Word())
	}
}
