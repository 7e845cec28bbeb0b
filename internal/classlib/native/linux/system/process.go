package system

import (
	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/linux"
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/runtime/vm"
)

func processFunctions(mainProgram func(*vm.Thread) platform.Handle) table {
	return table{
		"GetNonCryptographicallySecureRandomBytes": binding.Proc2(func(c call, to buffer, size int32) {
			randomBytes(c, to, size, c.Process.FillSeed)
		}),
		"GetCryptographicallySecureRandomBytes": binding.Func2(func(c call, to buffer, size int32) int32 {
			return randomBytes(c, to, size, c.Process.FillRandom)
		}),

		"GetDefaultSearchOrderPseudoHandle": binding.Func0(func(c call) platform.Handle { return mainProgram(c.Thread) }),

		"GetPid":                 binding.Func0(func(c call) int32 { return int32(c.Process.ID()) }),
		"TryGetUInt32OSThreadId": binding.Func0(func(c call) int32 { return int32(c.Process.ThreadID(c.Thread)) }),
		"GetUInt64OSThreadId":    binding.Func0(func(c call) int64 { return int64(c.Process.ThreadID(c.Thread)) }),
		"SchedGetCpu":            binding.Func0(func(call) int32 { return int32(linux.CurrentProcessor()) }),
		"GetProcessPath": binding.Func0(func(c call) mem.Addr {
			path, err := c.Process.Executable()
			if c.Fail(err) != 0 {
				return 0
			}
			return c.Thread.Memory.CString(path)
		}),
	}
}

func randomBytes(c call, to buffer, size int32, fill func(*vm.Thread, []byte)) int32 {
	if size < 0 || to == 0 && size > 0 {
		return c.Fail(unix.EFAULT)
	}
	fill(c.Thread, to.Slice(size))
	return 0
}
