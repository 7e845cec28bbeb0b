package system

import (
	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
)

func (f *files) pipeFunctions() table {
	return table{
		"Pipe": binding.Func2(func(c call, result mem.Ptr[[2]int32], flags int32) int32 {
			const closesOnExec = 0x10
			if flags&^closesOnExec != 0 {
				return c.Fail(unix.EINVAL)
			}
			if result == 0 {
				return c.Fail(unix.EFAULT)
			}
			ends, err := f.descriptors.Pipe(translate(flags, openFlags))
			if err == nil {
				result.Set(ends)
			}
			return c.Fail(err)
		}),
		"FcntlCanGetSetPipeSz": binding.Func0(func(call) int32 { return 1 }),
		"FcntlGetPipeSz": binding.Func1(func(c call, fd Descriptor) int32 {
			return f.descriptors.control(c, fd, unix.F_GETPIPE_SZ, 0)
		}),
		"FcntlSetPipeSz": binding.Func2(func(c call, fd Descriptor, size int32) int32 {
			return f.descriptors.control(c, fd, unix.F_SETPIPE_SZ, int(size))
		}),
		"FcntlGetFD": binding.Func1(func(c call, fd Descriptor) int32 { return f.descriptors.control(c, fd, unix.F_GETFD, 0) }),
		"FcntlSetFD": binding.Func2(func(c call, fd Descriptor, flags int32) int32 {
			return f.descriptors.control(c, fd, unix.F_SETFD, int(boolean(flags != 0)))
		}),
		"FcntlSetIsNonBlocking": binding.Func2(func(c call, fd Descriptor, is int32) int32 {
			return c.Fail(unix.SetNonblock(f.descriptors.Number(fd), is != 0))
		}),
		"FcntlGetIsNonBlocking": binding.Func2(func(c call, fd Descriptor, result mem.Ptr[int32]) int32 {
			if result == 0 {
				return int32(badAddress)
			}
			flags := f.descriptors.control(c, fd, unix.F_GETFL, 0)
			result.Set(boolean(flags >= 0 && flags&unix.O_NONBLOCK != 0))
			return min(flags, 0)
		}),
	}
}
