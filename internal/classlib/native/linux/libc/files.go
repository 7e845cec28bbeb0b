package libc

import (
	"math"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/linux"
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/native/linux/system"
	"github.com/vitro/vitro/internal/classlib/platform"
)

func fileFunctions(streams *system.Streams) table {
	return table{
		"open":         func(c call) int { return openArgument(c, c.int(1), c.mode(2)) },
		"creat":        func(c call) int { return openArgument(c, unix.O_WRONLY|unix.O_CREAT|unix.O_TRUNC, c.mode(1)) },
		"close":        func(c call) int { return closeFile(c, c.int(0)) },
		"read":         transfers(streams.Read),
		"write":        transfers(streams.Write),
		"pread":        onFile(unix.SYS_PREAD64),
		"pwrite":       writes(unix.SYS_PWRITE64),
		"readv":        onFile(unix.SYS_READV),
		"writev":       writes(unix.SYS_WRITEV),
		"preadv":       onFile(unix.SYS_PREADV),
		"pwritev":      writes(unix.SYS_PWRITEV),
		"syncfs":       unconfined(onFile(unix.SYS_SYNCFS)),
		"lockf":        lockRegion,
		"fgetxattr":    unconfined(onFile(unix.SYS_FGETXATTR)),
		"fsetxattr":    unconfined(onFile(unix.SYS_FSETXATTR)),
		"flistxattr":   unconfined(onFile(unix.SYS_FLISTXATTR)),
		"fremovexattr": unconfined(onFile(unix.SYS_FREMOVEXATTR)),
		"copy_file_range": func(c call) int {
			return c.count(func() (int, error) {
				fromOffset := optional[int64](c, 1)
				toOffset := optional[int64](c, 3)
				return c.descriptors.CopyRange(c.descriptor(0), fromOffset, c.descriptor(2), toOffset, c.long(4), c.int(5))
			})
		},
		"lseek": onFile(unix.SYS_LSEEK),
		"ftruncate": func(c call) int {
			return c.status(func() error { return c.descriptors.Truncate(c.descriptor(0), int64(c.long(1))) })
		},
		"flock":           onFile(unix.SYS_FLOCK),
		"fsync":           onFile(unix.SYS_FSYNC),
		"fdatasync":       onFile(unix.SYS_FDATASYNC),
		"sync":            unconfined(direct(unix.SYS_SYNC)),
		"fstat":           describeFile,
		"fstatfs":         onFile(unix.SYS_FSTATFS),
		"__fxstat":        func(c call) int { return describeFile(c.after(1)) },
		"fchmod":          func(c call) int { return int(c.descriptors.ChangeMode(c.platform(), c.descriptor(0), c.mode(1))) },
		"fchown":          unconfined(onFile(unix.SYS_FCHOWN)),
		"fchdir":          unconfined(onFile(unix.SYS_FCHDIR)),
		"futimens":        func(c call) int { return int(c.descriptors.ChangeTimes(c.platform(), c.descriptor(0), c.pointer(1))) },
		"fallocate":       func(c call) int { return allocate(c, c.mode(1), c.long(2), c.long(3)) },
		"posix_fadvise":   returningErrno(onFile(unix.SYS_FADVISE64)),
		"posix_fallocate": returningErrno(func(c call) int { return allocate(c, 0, c.long(1), c.long(2)) }),
		"sendfile": func(c call) int {
			return c.count(func() (int, error) {
				return c.descriptors.SendFile(c.descriptor(0), c.descriptor(1), optional[int64](c, 2), c.long(3))
			})
		},

		"dup": func(c call) int { return duplicate(c, unix.Dup) },
		"dup2": func(c call) int {
			if c.int(0) == c.int(1) {
				_, err := unix.FcntlInt(uintptr(c.fd(0)), unix.F_GETFD, 0)
				return c.result(c.int(1), err)
			}
			return replaceDescriptor(c, 0)
		},
		"dup3": func(c call) int { return replaceDescriptor(c, c.int(2)) },
		"fcntl": func(c call) int {
			switch c.int(1) {
			case unix.F_DUPFD, unix.F_DUPFD_CLOEXEC:
				return duplicate(c, func(fd int) (int, error) { return c.systemCall(unix.SYS_FCNTL, fd) })
			case unix.F_SETOWN, unix.F_SETOWN_EX:
				return unconfined(onFile(unix.SYS_FCNTL))(c)
			}
			return onFile(unix.SYS_FCNTL)(c)
		},
		"pipe":         func(c call) int { return makePipe(c, 0) },
		"pipe2":        func(c call) int { return makePipe(c, c.int(1)) },
		"memfd_create": makeMemoryFile,
		"eventfd":      makesFile(unix.SYS_EVENTFD2),

		"poll": poll,
		"select": unconfined(func(c call) int {
			return c.count(func() (int, error) {
				set := func(index int) *unix.FdSet { return optional[unix.FdSet](c, index) }
				return unix.Select(c.int(0), set(1), set(2), set(3), optional[unix.Timeval](c, 4))
			})
		}),
		"epoll_create1": makesFile(unix.SYS_EPOLL_CREATE1),
		"epoll_create":  func(c call) int { return c.opening(func() (int, error) { return unix.EpollCreate(c.int(0)) }) },
		"epoll_ctl": func(c call) int {
			return c.fail(unix.EpollCtl(c.fd(0), c.int(1), c.fd(2), optional[unix.EpollEvent](c, 3)))
		},
		"epoll_wait": func(c call) int {
			return c.count(func() (int, error) {
				return unix.EpollWait(c.fd(0), mem.Slice[unix.EpollEvent](c.pointer(1), max(c.int(2), 0)), c.int(3))
			})
		},
		"inotify_init":     func(c call) int { return c.opening(func() (int, error) { return unix.InotifyInit1(0) }) },
		"inotify_init1":    makesFile(unix.SYS_INOTIFY_INIT1),
		"inotify_rm_watch": onFile(unix.SYS_INOTIFY_RM_WATCH),
		"inotify_add_watch": func(c call) int {
			return onSystemPath(c.after(1), func(path string) (int, error) { return unix.InotifyAddWatch(c.fd(0), path, c.mode(2)) })
		},
	}
}

func openFile(c call, path string, flags int, mode uint32) int {
	return int(c.descriptors.Open(c.platform(), path, flags, mode))
}

func closeFile(c call, fd int) int {
	return c.fail(c.descriptors.Close(c.platform(), system.Descriptor(fd)))
}

// duplicate copies the descriptor in the first argument, by some system call.
func duplicate(c call, dup func(fd int) (int, error)) int {
	return int(c.descriptors.Duplicate(c.platform(), c.descriptor(0), dup))
}

// transfers is read(2) or write(2).
func transfers(transfer func(platform.Call, system.Descriptor, mem.Ptr[byte], int32) int32) function {
	return func(c call) int {
		size := int32(min(c.size(2), math.MaxInt32))
		return int(transfer(c.platform(), c.descriptor(0), mem.Ptr[byte](c.pointer(1)), size))
	}
}

// writes is a function that takes a descriptor, bytes or buffers with their number, and perhaps an offset.
func writes(number uintptr) function {
	return func(c call) int {
		count := c.size(2)
		if number != unix.SYS_PWRITE64 {
			count = uint(c.mode(2))
		}
		size := int32(min(count, math.MaxInt32))
		return c.descriptors.Transfer(c.platform(), number, c.descriptor(0), c.pointer(1), size, int64(c.long(3)))
	}
}

func allocate(c call, mode uint32, offset, size int) int {
	return c.status(func() error { return c.descriptors.Allocate(c.descriptor(0), mode, int64(offset), int64(size)) })
}

func describeFile(c call) int {
	status := onFile(unix.SYS_FSTAT)(c)
	if status == 0 {
		c.process.ShowOwner(at[syscall.Stat_t](c, 1))
	}
	return status
}

func replaceDescriptor(c call, flags int) int {
	return duplicate(c, func(fd int) (int, error) { return c.int(1), unix.Dup3(fd, c.fd(1), flags) })
}

func makePipe(c call, flags int) int {
	if c.pointer(0) == 0 {
		return c.fail(unix.EFAULT)
	}
	ends, err := c.descriptors.Pipe(flags)
	if err == nil {
		*at[[2]int32](c, 0) = ends
	}
	return c.fail(err)
}

// lockRegion locks so many bytes from a file's position.
func lockRegion(c call) int {
	const unlock, wait, try, test = 0, 1, 2, 3
	command, ok := map[int]int{unlock: unix.F_SETLK, wait: unix.F_SETLKW, try: unix.F_SETLK, test: unix.F_GETLK}[c.int(1)]
	if !ok {
		return c.fail(unix.EINVAL)
	}
	region := unix.Flock_t{Type: unix.F_WRLCK, Whence: unix.SEEK_CUR, Len: int64(c.long(2))}
	if c.int(1) == unlock {
		region.Type = unix.F_UNLCK
	}
	return c.status(func() error {
		err := unix.FcntlFlock(uintptr(c.fd(0)), command, &region)
		if err == nil && c.int(1) == test && region.Type != unix.F_UNLCK {
			return unix.EACCES
		}
		return err
	})
}

func poll(c call) int {
	asked := mem.Slice[unix.PollFd](c.pointer(0), int(c.mode(1)))
	events := slices.Clone(asked)
	for i, each := range events {
		if each.Fd >= 0 && c.descriptors.Number(system.Descriptor(each.Fd)) < 0 {
			events[i].Fd = 1<<31 - 1 // The system says that it is not open.
		}
	}
	ready := c.count(func() (int, error) { return unix.Poll(events, c.int(2)) })
	for i := range events {
		asked[i].Revents = events[i].Revents
	}
	return ready
}

// makeMemoryFile heeds no flags in a confined runtime, whose host may have to make the file.
func makeMemoryFile(c call) int {
	if !c.process.IsConfined() {
		return makesFile(unix.SYS_MEMFD_CREATE)(c)
	}
	return c.opening(func() (int, error) { return linux.NewMemoryFile("libc") })
}
