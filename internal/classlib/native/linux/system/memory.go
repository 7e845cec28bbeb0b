package system

import (
	"math/bits"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/runtime/vm"
)

func memoryFunctions() table {
	free := binding.Proc1(func(c call, block mem.Addr) { c.Thread.Memory.Free(block) })
	return table{
		"Malloc":       binding.Func1(func(c call, size uint) mem.Addr { return c.Thread.Memory.Realloc(0, size, 1) }),
		"AlignedAlloc": binding.Func2(func(c call, alignment, size uint) mem.Addr { return c.Thread.Memory.Realloc(0, size, alignment) }),
		"Calloc": binding.Func2(func(c call, count, size uint) (block mem.Addr) {
			if overflow, total := bits.Mul(count, size); overflow == 0 {
				block = c.Thread.Memory.Realloc(0, total, 1)
				if block != 0 {
					mem.Clear(block, int(total))
				}
			}
			return block
		}),
		"Realloc": binding.Func2(func(c call, block mem.Addr, size uint) mem.Addr { return c.Thread.Memory.Realloc(block, size, 1) }),
		"AlignedRealloc": binding.Func3(func(c call, block mem.Addr, alignment, size uint) mem.Addr {
			return c.Thread.Memory.Realloc(block, size, alignment)
		}),
		"Free":        free,
		"AlignedFree": free,
	}
}

// A monitor is a mutex with a condition, for CoreLib's lowest locks.
type monitor struct{ held, signalled chan struct{} }

func monitorFunctions() table {
	acquire := func(c call, m *monitor) { c.Thread.Waits.Await(m.held, vm.Forever, vm.Uninterruptible) }
	wait := func(c call, h platform.Handle, timeout int32) int32 {
		m := c.monitors.Get(h)
		vm.Signal(m.held)
		defer acquire(c, m)
		return boolean(c.Thread.Waits.Await(m.signalled, vm.Milliseconds(timeout), vm.Uninterruptible))
	}
	return table{
		"LowLevelMonitor_Create": binding.Func0(func(c call) platform.Handle {
			m := &monitor{make(chan struct{}, 1), make(chan struct{}, 1)}
			vm.Signal(m.held)
			return c.monitors.Add(m)
		}),
		"LowLevelMonitor_Destroy":   binding.Proc1(func(c call, h platform.Handle) { c.monitors.Take(h) }),
		"LowLevelMonitor_Acquire":   binding.Proc1(func(c call, h platform.Handle) { acquire(c, c.monitors.Get(h)) }),
		"LowLevelMonitor_Release":   binding.Proc1(func(c call, h platform.Handle) { vm.Signal(c.monitors.Get(h).held) }),
		"LowLevelMonitor_Wait":      binding.Proc1(func(c call, h platform.Handle) { wait(c, h, -1) }),
		"LowLevelMonitor_TimedWait": binding.Func2(wait),
		"LowLevelMonitor_Signal_Release": binding.Proc1(func(c call, h platform.Handle) {
			vm.Signal(c.monitors.Get(h).signalled)
			vm.Signal(c.monitors.Get(h).held)
		}),
	}
}
