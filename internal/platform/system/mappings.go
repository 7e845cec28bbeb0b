package system

import (
	"fmt"
	"os"
	"os/user"
	"strings"

	"github.com/vitro/vitro/internal/binding"
	"github.com/vitro/vitro/internal/mem"
	"golang.org/x/sys/unix"
)

type mountSpace struct{ available, free, total uint64 }

// mappingFunctions are those of memory-mapped files, watchers and drives.
func mappingFunctions() table {
	onRange := func(systemCall uintptr, meanings map[int32]int) binding.Function[call] {
		return binding.Func3(func(c call, start mem.Addr, size uintptr, flags int32) int32 {
			return c.Status(func() error {
				return errnoOf(unix.Syscall(systemCall, uintptr(start), size, uintptr(translate(flags, meanings))))
			})
		})
	}
	return table{
		"MMap": binding.Func6(func(c call, hint mem.Addr, size uintptr, protection, flags int32, fd descriptor, offset int64) mem.Addr {
			native := translate(flags, map[int32]int{1: unix.MAP_SHARED, 2: unix.MAP_PRIVATE, 0x10: unix.MAP_ANONYMOUS})
			start, _, errno := unix.Syscall6(unix.SYS_MMAP, uintptr(hint), size, uintptr(protection), uintptr(native), uintptr(fd), uintptr(offset))
			if c.Fail(errnoOf(0, 0, errno)) != 0 {
				return 0
			}
			return mem.Addr(start)
		}),
		"MUnmap": binding.Func2(func(c call, start mem.Addr, size int) int32 {
			return c.Fail(mem.Region{Base: start, Size: size}.Release())
		}),
		"MSync":            onRange(unix.SYS_MSYNC, map[int32]int{1: unix.MS_ASYNC, 2: unix.MS_SYNC, 0x10: unix.MS_INVALIDATE}),
		"MAdvise":          onRange(unix.SYS_MADVISE, map[int32]int{1: unix.MADV_DONTFORK}),
		"IsMemfdSupported": binding.Func0(func(call) int32 { return 1 }),
		"MemfdCreate": binding.Func2(func(c call, name text, isReadOnly int32) descriptor {
			fd := descriptor(c.Count(func() (int, error) { return unix.MemfdCreate(name.String(), unix.MFD_CLOEXEC|unix.MFD_ALLOW_SEALING) }))
			if fd >= 0 && isReadOnly != 0 {
				c.control(fd, unix.F_ADD_SEALS, unix.F_SEAL_WRITE)
			}
			return fd
		}),

		"INotifyInit": binding.Func0(func(c call) descriptor {
			return descriptor(c.Count(func() (int, error) { return unix.InotifyInit1(unix.IN_CLOEXEC) }))
		}),
		"INotifyAddWatch": binding.Func3(func(c call, fd descriptor, path text, mask uint32) int32 {
			return int32(c.Count(func() (int, error) { return unix.InotifyAddWatch(int(fd), path.String(), mask) }))
		}),
		"INotifyRemoveWatch": onFile(func(fd int, watch uint32) error {
			_, err := unix.InotifyRmWatch(fd, watch)
			return err
		}),

		"GetSpaceInfoForMountPoint": onPathWith(func(path string, result mem.Ptr[mountSpace]) error {
			var s unix.Statfs_t
			err := unix.Statfs(path, &s)
			result.Set(mountSpace{s.Bavail * uint64(s.Bsize), s.Bfree * uint64(s.Bsize), s.Blocks * uint64(s.Bsize)})
			return err
		}),
		"GetFileSystemTypeNameForMountPoint": binding.Func4(func(c call, path text, name buffer, size int32, kind mem.Ptr[int64]) int32 {
			var s unix.Statfs_t
			err := unix.Statfs(path.String(), &s)
			fill(name, size, "")
			kind.Set(s.Type)
			return c.Fail(err)
		}),
		"GetAllMountPoints": binding.Func2(func(c call, callback, context mem.Addr) int32 {
			mounts, err := os.ReadFile("/proc/self/mounts")
			for line := range strings.Lines(string(mounts)) {
				if fields := strings.Fields(line); len(fields) > 1 {
					path := c.Scratch(len(fields[1]) + 1)
					copy(path.Bytes(len(fields[1])), strings.ReplaceAll(fields[1], `\040`, " "))
					c.Thread.Call(c.MethodAt(callback), context, path)
				}
			}
			return c.Fail(err)
		}),
		"GetDeviceIdentifiers": binding.Proc3(func(_ call, device uint64, major, minor mem.Ptr[uint32]) {
			major.Set(unix.Major(device))
			minor.Set(unix.Minor(device))
		}),
		"MkNod": binding.Func4(func(c call, path text, mode, major, minor uint32) int32 {
			return c.Fail(unix.Mknod(path.String(), mode, int(unix.Mkdev(major, minor))))
		}),
		"GetGroupName": binding.Func1(func(c call, gid uint32) mem.Addr {
			group, err := user.LookupGroupId(fmt.Sprint(gid))
			if c.Fail(err) != 0 {
				return 0
			}
			return c.Blocks.CString(group.Name)
		}),
	}
}
