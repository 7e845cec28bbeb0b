package system

import (
	"errors"
	"math"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
)

// files has the functions on open files and pipes.
type files struct {
	descriptors *Descriptors
	streams     *Streams
}

// A fileStatus has no time of birth and no BSD flags.
type fileStatus struct {
	_, mode                        int32
	uid, gid                       uint32
	size                           int64
	accessed, modified, changed, _ syscall.Timespec
	device, rawDevice, inode       uint64
	_                              uint32
}

var openFlags = flagPairs{
	{0x1, unix.O_WRONLY}, {0x2, unix.O_RDWR}, {0x10, unix.O_CLOEXEC}, {0x20, unix.O_CREAT}, {0x40, unix.O_EXCL}, {0x80, unix.O_TRUNC},
	{0x100, unix.O_SYNC}, {0x200, unix.O_NOFOLLOW},
}

// onFile binds a call that takes a descriptor and one more argument.
func onFile[A any](descriptors *Descriptors, do func(fd int, arg A) error) binding.Function[call] {
	return binding.Func2(func(c call, fd Descriptor, arg A) int32 {
		return c.Status(func() error { return do(descriptors.Number(fd), arg) })
	})
}

// nativeOpenFlags translates the class library's flags, and reports whether they are valid.
func nativeOpenFlags(flags int32) (native int, ok bool) {
	return translate(flags, openFlags), areKnown(flags, openFlags) && flags&unix.O_ACCMODE != unix.O_ACCMODE
}

// atOffset binds a read or write at a position.
func (f *files) atOffset(number uintptr) binding.Function[call] {
	return binding.Func4(func(c call, fd Descriptor, data mem.Addr, size int32, offset int64) int32 {
		return int32(f.descriptors.Transfer(c, number, fd, data, size, offset))
	})
}

// scattered binds a read or write with several buffers. The class library comes back for those that are too many.
func (f *files) scattered(number uintptr) binding.Function[call] {
	return binding.Func4(func(c call, fd Descriptor, vectors mem.Addr, count int32, offset int64) int64 {
		return int64(f.descriptors.Transfer(c, number, fd, vectors, min(count, mostVectors), offset))
	})
}

// mostVectors is how many buffers the system takes in one call.
const mostVectors = 1024

func (f *files) functions() table {
	const lastAdvice = 5 // POSIX_FADV_NOREUSE
	return table{
		"Open":  binding.Func3(f.open),
		"Close": binding.Func1(func(c call, fd Descriptor) int32 { return c.Fail(f.descriptors.Close(c, fd)) }),
		"Dup": binding.Func1(func(c call, fd Descriptor) Descriptor {
			if f.descriptors.isStream(fd) {
				return fd
			}
			return f.descriptors.Duplicate(c, fd, func(fd int) (int, error) { return unix.FcntlInt(uintptr(fd), unix.F_DUPFD_CLOEXEC, 0) })
		}),
		"Read":    binding.Func3(f.streams.Read),
		"Write":   binding.Func3(f.streams.Write),
		"PRead":   f.atOffset(unix.SYS_PREAD64),
		"PWrite":  f.atOffset(unix.SYS_PWRITE64),
		"PReadV":  f.scattered(unix.SYS_PREADV),
		"PWriteV": f.scattered(unix.SYS_PWRITEV),
		"LSeek": binding.Func3(func(c call, fd Descriptor, offset int64, whence int32) int64 {
			position, err := unix.Seek(f.descriptors.Number(fd), offset, int(whence))
			return int64(c.Result(int(position), err))
		}),
		"FStat": onFile(f.descriptors, func(fd int, result mem.Ptr[fileStatus]) error {
			var s syscall.Stat_t
			err := syscall.Fstat(fd, &s)
			if err == nil {
				result.Set(statusOf(f.descriptors.process, &s))
			}
			return err
		}),
		"FTruncate": binding.Func2(func(c call, fd Descriptor, size int64) int32 {
			return c.Status(func() error { return f.descriptors.Truncate(fd, size) })
		}),
		"FChMod":   binding.Func2(f.descriptors.ChangeMode),
		"FLock":    onFile(f.descriptors, func(fd int, operation int32) error { return unix.Flock(fd, int(operation)) }),
		"FUTimens": binding.Func2(f.descriptors.ChangeTimes),
		"FSync": binding.Func1(func(c call, fd Descriptor) int32 {
			return c.Status(func() error { return unix.Fsync(f.descriptors.Number(fd)) })
		}),
		"FAllocate": binding.Func3(f.preallocate),
		"PosixFAdvise": binding.Func4(func(c call, fd Descriptor, offset, size int64, advice int32) int32 {
			if advice < unix.FADV_NORMAL || advice > lastAdvice {
				return int32(unix.EINVAL)
			}
			if err := unix.Fadvise(f.descriptors.Number(fd), offset, size, int(advice)); err != nil {
				c.Fail(err)
				return c.Thread.Context.Errno()
			}
			return 0
		}),
		"LockFileRegion": binding.Func4(func(c call, fd Descriptor, offset, size int64, kind int16) int32 {
			if offset < 0 || size < 0 {
				return c.Fail(unix.EINVAL)
			}
			if kind != unix.F_RDLCK && kind != unix.F_WRLCK {
				kind = unix.F_UNLCK
			}
			region := unix.Flock_t{Type: kind, Start: offset, Len: size}
			return c.Fail(unix.FcntlFlock(uintptr(f.descriptors.Number(fd)), unix.F_SETLK, &region))
		}),
		"GetFileSystemType": binding.Func1(func(c call, fd Descriptor) uint32 {
			var system unix.Statfs_t
			c.Fail(unix.Fstatfs(f.descriptors.Number(fd), &system))
			return uint32(system.Type)
		}),
		"CopyFile": binding.Func3(f.copyFile),
		"Poll":     binding.Func4(poll),
		// Linux has no flags of BSD's.
		"FChflags": binding.Func2(func(c call, _ Descriptor, _ uint32) int32 { return c.Fail(unix.ENOTSUP) }),
	}
}

func (f *files) open(c call, path text, flags int32, mode uint32) Descriptor {
	native, ok := nativeOpenFlags(flags)
	if !ok {
		return Descriptor(int(c.Fail(unix.EINVAL)))
	}
	name, err := c.Path(mem.Addr(path))
	if err != nil {
		return Descriptor(int(c.Fail(err)))
	}
	return f.descriptors.Open(c, name, native, mode)
}

// preallocate throws if the runtime's limit refuses it. The class library would ignore that error, and fail only halfway through the file.
func (f *files) preallocate(c call, fd Descriptor, offset, size int64) int32 {
	err := c.Retry(func() error { return f.descriptors.Allocate(fd, unix.FALLOC_FL_KEEP_SIZE, offset, size) })
	if errors.Is(err, unix.EDQUOT) && c.Process.Writing.HasRefused() {
		panic(vm.Failf(contract.IOException, "%s : preallocating %d bytes", f.descriptors.explain(int32(unix.EDQUOT)), size))
	}
	return c.Fail(err)
}

func poll(c call, events mem.Ptr[unix.PollFd], count uint32, timeout int32, triggered mem.Ptr[int32]) errorCode {
	switch {
	case events == 0 || triggered == 0:
		return badAddress
	case timeout < -1:
		return badArgument
	case count > math.MaxInt32:
		return codeOf(unix.ENOMEM)
	}
	return codeOf(c.Retry(func() error {
		n, err := unix.Poll(events.Slice(int32(count)), int(timeout))
		triggered.Set(int32(max(n, 0)))
		return err
	}))
}

func statusOf(process *platform.Process, s *syscall.Stat_t) fileStatus {
	process.ShowOwner(s)
	return fileStatus{mode: int32(s.Mode), uid: s.Uid, gid: s.Gid, size: s.Size, accessed: s.Atim, modified: s.Mtim, changed: s.Ctim,
		device: s.Dev, rawDevice: s.Rdev, inode: s.Ino}
}
