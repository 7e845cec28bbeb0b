package threading

import (
	"math"

	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/corelib/qcall"
	"github.com/vitro/vitro/internal/runtime/vm"
)

func monitorFunctions() table {
	return table{
		"Monitor_Enter_Slowpath": binding.Proc1(func(c call, o qcall.Slot) {
			c.monitors.Enter(c.thread, o.Get(c.objects), vm.Forever, vm.Interruptible)
		}),
		"Monitor_TryEnter_Slowpath": binding.Func2(func(c call, o qcall.Slot, timeout int32) qcall.Bool {
			return qcall.BoolOf(c.monitors.Enter(c.thread, o.Get(c.objects), vm.Milliseconds(timeout), vm.Interruptible))
		}),
		"Monitor_Exit_Slowpath": binding.Proc2(func(c call, o qcall.Slot, _ int32) { c.monitors.Leave(c.thread, o.Get(c.objects)) }),
		"Monitor_Wait": binding.Func2(func(c call, o qcall.Slot, timeout int32) qcall.Bool {
			return qcall.BoolOf(c.monitors.Wait(c.thread, o.Get(c.objects), vm.Milliseconds(timeout)))
		}),
		"Monitor_Pulse": binding.Proc1(func(c call, o qcall.Slot) { c.monitors.Pulse(c.thread, o.Get(c.objects), 1) }),
		"Monitor_PulseAll": binding.Proc1(func(c call, o qcall.Slot) {
			c.monitors.Pulse(c.thread, o.Get(c.objects), math.MaxInt)
		}),
		"Monitor_GetLockContentionCount": binding.Func0(func(c call) int64 { return c.monitors.Contentions() }),
	}
}
