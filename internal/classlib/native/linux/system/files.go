package system

import (
	"math"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
)

// A fileStatus has no time of birth and no BSD flags.
type fileStatus struct {
	_, mode                        int32
	uid, gid                       uint32
	size                           int64
	accessed, modified, changed, _ syscall.Timespec
	device, rawDevice, inode       uint64
	_                              uint32
}

var openFlags = map[int32]int{
	0x1: unix.O_WRONLY, 0x2: unix.O_RDWR, 0x10: unix.O_CLOEXEC, 0x20: unix.O_CREAT, 0x40: unix.O_EXCL, 0x80: unix.O_TRUNC,
	0x100: unix.O_SYNC, 0x200: unix.O_NOFOLLOW,
}

// onFile binds a call that takes a descriptor and one more argument.
func onFile[A any](do func(fd int, arg A) error) binding.Function[call] {
	return binding.Func2(func(c call, fd descriptor, arg A) int32 { return c.Status(func() error { return do(c.fd(fd), arg) }) })
}

// nativeOpenFlags reports whether they are valid.
func nativeOpenFlags(flags int32) (native int, ok bool) {
	return translate(flags, openFlags), areKnown(flags, openFlags) && flags&unix.O_ACCMODE != unix.O_ACCMODE
}

// transfer makes a system call that reads or writes so many bytes or buffers, at an offset if it takes one.
func (c call) transfer(number uintptr, fd descriptor, data mem.Addr, count int32, offset int64) int {
	return c.Count(func() (int, error) {
		n, _, errno := unix.Syscall6(number, uintptr(c.fd(fd)), uintptr(data), uintptr(uint32(count)), uintptr(offset), 0, 0)
		return int(n), errnoOf(0, 0, errno)
	})
}

// atOffset binds a read or write at a position.
func atOffset(number uintptr) binding.Function[call] {
	return binding.Func4(func(c call, fd descriptor, data mem.Addr, size int32, offset int64) int32 {
		return int32(c.transfer(number, fd, data, size, offset))
	})
}

// scattered binds one with several buffers. The class library comes back for those that are too many.
func scattered(number uintptr) binding.Function[call] {
	return binding.Func4(func(c call, fd descriptor, vectors mem.Addr, count int32, offset int64) int64 {
		return int64(c.transfer(number, fd, vectors, min(count, mostVectors), offset))
	})
}

// mostVectors is how many buffers the system takes in one call.
const mostVectors = 1024

func fileFunctions() table {
	const lastAdvice = 5 // POSIX_FADV_NOREUSE
	return table{
		"Open":  binding.Func3(call.open),
		"Close": binding.Func1(func(c call, fd descriptor) int32 { return c.Fail(c.close(fd)) }),
		"Dup": binding.Func1(func(c call, fd descriptor) descriptor {
			if c.isStream(fd) {
				return fd
			}
			return c.duplicate(fd, func(fd int) (int, error) { return unix.FcntlInt(uintptr(fd), unix.F_DUPFD_CLOEXEC, 0) })
		}),
		"Read":    binding.Func3(call.read),
		"Write":   binding.Func3(call.write),
		"PRead":   atOffset(unix.SYS_PREAD64),
		"PWrite":  atOffset(unix.SYS_PWRITE64),
		"PReadV":  scattered(unix.SYS_PREADV),
		"PWriteV": scattered(unix.SYS_PWRITEV),
		"LSeek": binding.Func3(func(c call, fd descriptor, offset int64, whence int32) int64 {
			position, err := unix.Seek(c.fd(fd), offset, int(whence))
			return position | int64(c.Fail(err))
		}),
		"FStat": onFile(func(fd int, result mem.Ptr[fileStatus]) error {
			var s syscall.Stat_t
			err := syscall.Fstat(fd, &s)
			if err == nil {
				result.Set(statusOf(&s))
			}
			return err
		}),
		"FTruncate": onFile(unix.Ftruncate),
		"FChMod":    binding.Func2(call.changeMode),
		"FLock":     onFile(func(fd int, operation int32) error { return unix.Flock(fd, int(operation)) }),
		"FUTimens":  binding.Func2(call.changeTimes),
		"FSync":     binding.Func1(func(c call, fd descriptor) int32 { return c.Status(func() error { return unix.Fsync(c.fd(fd)) }) }),
		"FAllocate": binding.Func3(func(c call, fd descriptor, offset, size int64) int32 {
			return c.Status(func() error { return unix.Fallocate(c.fd(fd), unix.FALLOC_FL_KEEP_SIZE, offset, size) })
		}),
		"PosixFAdvise": binding.Func4(func(c call, fd descriptor, offset, size int64, advice int32) int32 {
			if advice < unix.FADV_NORMAL || advice > lastAdvice {
				return int32(unix.EINVAL)
			}
			return -c.Fail(unix.Fadvise(c.fd(fd), offset, size, int(advice))) * c.Thread.Context.Errno
		}),
		"LockFileRegion": binding.Func4(func(c call, fd descriptor, offset, size int64, kind int16) int32 {
			if offset < 0 || size < 0 {
				return c.Fail(unix.EINVAL)
			}
			if kind != unix.F_RDLCK && kind != unix.F_WRLCK {
				kind = unix.F_UNLCK
			}
			return c.Fail(unix.FcntlFlock(uintptr(c.fd(fd)), unix.F_SETLK, &unix.Flock_t{Type: kind, Start: offset, Len: size}))
		}),
		"GetFileSystemType": binding.Func1(func(c call, fd descriptor) uint32 {
			var system unix.Statfs_t
			c.Fail(unix.Fstatfs(c.fd(fd), &system))
			return uint32(system.Type)
		}),
		"CopyFile": binding.Func3(call.copyFile),
		"Poll":     binding.Func4(call.poll),
		// Linux has no flags of BSD's.
		"FChflags": binding.Func2(func(c call, _ descriptor, _ uint32) int32 { return c.Fail(unix.ENOTSUP) }),
	}
}

func (c call) open(path text, flags int32, mode uint32) descriptor {
	native, ok := nativeOpenFlags(flags)
	if !ok {
		return descriptor{int(c.Fail(unix.EINVAL))}
	}
	return descriptor{c.countOnPath(path, func(name string) (int, error) { return c.openFile(name, native, mode) })}
}

func (c call) poll(events mem.Ptr[unix.PollFd], count uint32, timeout int32, triggered mem.Ptr[int32]) errorCode {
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

func errnoOf(_, _ uintptr, errno unix.Errno) error {
	if errno == 0 {
		return nil
	}
	return errno
}

func (c call) control(fd descriptor, command, argument int) int32 {
	result, err := unix.FcntlInt(uintptr(c.fd(fd)), command, argument)
	return int32(result) | c.Fail(err)
}

func statusOf(s *syscall.Stat_t) fileStatus {
	return fileStatus{mode: int32(s.Mode), uid: s.Uid, gid: s.Gid, size: s.Size, accessed: s.Atim, modified: s.Mtim, changed: s.Ctim,
		device: s.Dev, rawDevice: s.Rdev, inode: s.Ino}
}
