package system

import (
	"errors"
	"fmt"
	"os"
	"os/user"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
)

type mountSpace struct{ available, free, total uint64 }

// mappingFunctions are those of memory-mapped files, watchers and drives.
func mappingFunctions() table {
	return table{
		"MMap": binding.Func6(call.mapFile),
		"MUnmap": binding.Func2(func(c call, start mem.Addr, size int) int32 {
			return int32(Shared{c}.Unmap(start, size))
		}),
		"MSync": binding.Func3(func(c call, start mem.Addr, size uintptr, flags int32) int32 {
			meanings := map[int32]int{1: unix.MS_ASYNC, 2: unix.MS_SYNC, 0x10: unix.MS_INVALIDATE}
			if !areKnown(flags, meanings) {
				return c.Fail(unix.EINVAL)
			}
			return c.Status(func() error {
				return errnoOf(unix.Syscall(unix.SYS_MSYNC, uintptr(start), size, uintptr(translate(flags, meanings))))
			})
		}),
		"MAdvise": binding.Func3(func(c call, start mem.Addr, size uintptr, advice int32) int32 {
			const doNotFork = 1
			if advice != doNotFork {
				return c.Fail(unix.EINVAL)
			}
			return c.Fail(errnoOf(unix.Syscall(unix.SYS_MADVISE, uintptr(start), size, unix.MADV_DONTFORK)))
		}),
		"IsMemfdSupported": binding.Func0(func(call) int32 { return 1 }),
		"MemfdCreate": binding.Func2(func(c call, name text, isReadOnly int32) descriptor {
			fd := descriptor{c.countOnPath(name, func(name string) (int, error) {
				return c.own(unix.MemfdCreate(name, unix.MFD_CLOEXEC|unix.MFD_ALLOW_SEALING))
			})}
			if fd != noDescriptor && isReadOnly != 0 {
				c.control(fd, unix.F_ADD_SEALS, unix.F_SEAL_WRITE)
			}
			return fd
		}),

		"INotifyInit": binding.Func0(func(c call) descriptor {
			return c.opening(func() (int, error) { return unix.InotifyInit1(unix.IN_CLOEXEC) })
		}),
		"INotifyAddWatch": binding.Func3(func(c call, fd descriptor, path text, mask uint32) int32 {
			return int32(c.countOnPath(path, func(name string) (int, error) {
				name, err := c.Process.Files.SystemPath(name)
				if err != nil {
					return 0, err
				}
				return unix.InotifyAddWatch(c.fd(fd), name, mask)
			}))
		}),
		"INotifyRemoveWatch": onFile(func(fd int, watch uint32) error {
			_, err := unix.InotifyRmWatch(fd, watch)
			return err
		}),

		"GetSpaceInfoForMountPoint": binding.Func2(func(c call, path text, result mem.Ptr[mountSpace]) int32 {
			s, err := c.fileSystemOf(path)
			result.Set(mountSpace{s.Bavail * uint64(s.Bsize), s.Bfree * uint64(s.Bsize), s.Blocks * uint64(s.Bsize)})
			return c.Fail(err)
		}),
		"GetFileSystemTypeNameForMountPoint": binding.Func4(func(c call, path text, name buffer, size int32, kind mem.Ptr[int64]) int32 {
			s, err := c.fileSystemOf(path)
			fill(name, size, "")
			kind.Set(s.Type)
			return c.Fail(err)
		}),
		"GetAllMountPoints": binding.Func2(func(c call, callback, context mem.Addr) int32 {
			points, err := c.mountPoints()
			for _, point := range points {
				path := c.Thread.Stack.Scratch(len(point) + 1)
				copy(path.Bytes(len(point)), point)
				c.Thread.Call(c.Thread.Runtime.MethodAt(callback), context, path)
			}
			return c.Fail(err)
		}),
		"GetDeviceIdentifiers": binding.Proc3(func(_ call, device uint64, major, minor mem.Ptr[uint32]) {
			major.Set(unix.Major(device))
			minor.Set(unix.Minor(device))
		}),
		"GetGroupName": binding.Func1(func(c call, gid uint32) mem.Addr {
			group, err := user.LookupGroupId(fmt.Sprint(gid))
			if err != nil || c.Process.IsConfined() {
				err = unix.ENOENT
			}
			if c.Fail(err) != 0 {
				return 0
			}
			return c.Thread.Memory.CString(group.Name)
		}),
	}
}

func (c call) fileSystemOf(path text) (s unix.Statfs_t, err error) {
	name, err := c.Path(mem.Addr(path))
	if err == nil {
		name, err = c.Process.Files.SystemPath(name)
	}
	if err == nil {
		err = unix.Statfs(name, &s)
	}
	return s, err
}

func (c call) mountPoints() (points []string, err error) {
	if c.Process.IsConfined() {
		for _, m := range c.Process.Grants.Mounts {
			points = append(points, m.At)
		}
		return points, nil
	}
	unescape := strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`)
	mounts, err := os.ReadFile("/proc/self/mounts")
	for line := range strings.Lines(string(mounts)) {
		if fields := strings.Fields(line); len(fields) > 1 {
			points = append(points, unescape.Replace(fields[1]))
		}
	}
	return points, err
}

// mappings lists those that the program has made, by their starts.
type mappings struct {
	mu  sync.Mutex
	all map[mem.Addr]mapped
}

type mapped struct {
	mem.Region
	// cost is what it takes from the budget: nothing if it cannot be written, since the system can drop its pages.
	cost int
}

func (c call) mapFile(hint mem.Addr, size int, protection, flags int32, fd descriptor, offset int64) mem.Addr {
	meanings := map[int32]int{1: unix.MAP_SHARED, 2: unix.MAP_PRIVATE, 0x10: unix.MAP_ANONYMOUS}
	if protection&^(unix.PROT_READ|unix.PROT_WRITE|unix.PROT_EXEC) != 0 || !areKnown(flags, meanings) {
		c.Fail(unix.EINVAL)
		return 0
	}
	return c.mapNative(hint, size, protection, translate(flags, meanings), fd, offset)
}

// mapNative takes the system's own flags.
func (c call) mapNative(hint mem.Addr, size int, protection int32, native int, fd descriptor, offset int64) mem.Addr {
	m := mapped{cost: max(size, 0) * int(boolean(protection&unix.PROT_WRITE != 0))}
	if !c.Thread.Memory.TryReserve(m.cost) {
		c.Fail(unix.ENOMEM)
		return 0
	}
	start, _, errno := unix.Syscall6(unix.SYS_MMAP, uintptr(hint), uintptr(size), uintptr(protection), uintptr(native), uintptr(c.fd(fd)), uintptr(offset))
	if c.Fail(errnoOf(0, 0, errno)) != 0 {
		c.Thread.Runtime.Budget.Give(m.cost)
		return 0
	}
	m.Region = mem.Region{Base: mem.Addr(start), Size: size}
	c.mappings.mu.Lock()
	defer c.mappings.mu.Unlock()
	if c.mappings.all == nil {
		c.mappings.all = map[mem.Addr]mapped{}
	}
	c.mappings.all[m.Base] = m
	return m.Base
}

func (m *mappings) forget(start mem.Addr) (cost int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	cost = m.all[start].cost
	delete(m.all, start)
	return cost
}

func (m *mappings) releaseAll() (err error) {
	for _, each := range m.all {
		err = errors.Join(err, each.Release())
	}
	return err
}
