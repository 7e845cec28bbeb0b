package system

import (
	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
)

func schedulingFunctions(children *Children) table {
	return table{
		"GetPriority": binding.Func2(func(c call, which, who int32) int32 {
			const kernelBias = 20
			id, err := c.Process.SystemID(int(who))
			if err != nil {
				return c.Fail(err)
			}
			priority, err := unix.Getpriority(int(which), id)
			c.Thread.Context.SetErrno(0)
			return int32(c.Result(kernelBias-priority, err))
		}),
		"SetPriority": binding.Func3(func(c call, which, who, nice int32) int32 {
			return children.OnProcess(c, who, func() error { return unix.Setpriority(int(which), int(who), int(nice)) })
		}),
		"SchedGetAffinity": binding.Func2(func(c call, pid int32, mask mem.Addr) int32 {
			// The system refuses a set that has no room for all of its processors, of which the class library wants the first 64.
			var set unix.CPUSet
			id, err := c.Process.SystemID(int(pid))
			if err == nil {
				err = unix.SchedGetaffinity(id, &set)
			}
			mask.StoreAddr(mem.Addr(set[0]))
			return c.Fail(err)
		}),
		"SchedSetAffinity": binding.Func2(func(c call, pid int32, mask mem.Addr) int32 {
			return children.OnProcess(c, pid, func() error {
				return errnoOf(unix.RawSyscall(unix.SYS_SCHED_SETAFFINITY, uintptr(pid), mem.WordSize, uintptr(mask)))
			})
		}),
	}
}
