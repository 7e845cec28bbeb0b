package system

import (
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// A monitor is a mutex with a condition, for CoreLib's lowest locks.
type monitor struct{ held, signalled chan struct{} }

func monitorFunctions() table {
	var monitors platform.Handles[*monitor]
	acquire := func(c call, m *monitor) { c.Thread.Waits.Await(m.held, vm.Forever, vm.Uninterruptible) }
	wait := func(c call, h platform.Handle, timeout int32) int32 {
		m := monitors.Get(h)
		vm.Signal(m.held)
		defer acquire(c, m)
		return boolean(c.Thread.Waits.Await(m.signalled, vm.Milliseconds(timeout), vm.Uninterruptible))
	}
	return table{
		"LowLevelMonitor_Create": binding.Func0(func(c call) platform.Handle {
			m := &monitor{make(chan struct{}, 1), make(chan struct{}, 1)}
			vm.Signal(m.held)
			return monitors.Add(m)
		}),
		"LowLevelMonitor_Destroy":   binding.Proc1(func(_ call, h platform.Handle) { monitors.Take(h) }),
		"LowLevelMonitor_Acquire":   binding.Proc1(func(c call, h platform.Handle) { acquire(c, monitors.Get(h)) }),
		"LowLevelMonitor_Release":   binding.Proc1(func(_ call, h platform.Handle) { vm.Signal(monitors.Get(h).held) }),
		"LowLevelMonitor_Wait":      binding.Proc1(func(c call, h platform.Handle) { wait(c, h, -1) }),
		"LowLevelMonitor_TimedWait": binding.Func2(wait),
		"LowLevelMonitor_Signal_Release": binding.Proc1(func(c call, h platform.Handle) {
			vm.Signal(monitors.Get(h).signalled)
			vm.Signal(monitors.Get(h).held)
		}),
	}
}
