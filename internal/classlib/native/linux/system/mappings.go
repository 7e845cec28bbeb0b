package system

import (
	"errors"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/linux"
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
)

// Mappings lists the memory that the program has mapped, so that it is counted against the budget and ends with the runtime.
type Mappings struct {
	descriptors *Descriptors

	mu  sync.Mutex
	all map[mem.Addr]mapped
}

type mapped struct {
	region mem.Region
	// cost is what it takes from the budget: nothing if it cannot be written, since the system can drop its pages.
	cost mem.Size
}

func (ms *Mappings) functions() table {
	return table{
		"MMap":   binding.Func6(ms.mapFile),
		"MUnmap": binding.Func2(ms.Unmap),
		"MSync": binding.Func3(func(c call, start mem.Addr, size uintptr, flags int32) int32 {
			meanings := flagPairs{{1, unix.MS_ASYNC}, {2, unix.MS_SYNC}, {0x10, unix.MS_INVALIDATE}}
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
		"MemfdCreate": binding.Func2(func(c call, name text, isReadOnly int32) Descriptor {
			fd := Descriptor(countOnPath(c, name, func(name string) (int, error) {
				return ms.descriptors.Own(linux.NewMemoryFile(name))
			}))
			if fd != noDescriptor && isReadOnly != 0 {
				ms.descriptors.control(c, fd, unix.F_ADD_SEALS, unix.F_SEAL_WRITE)
			}
			return fd
		}),
	}
}

func (ms *Mappings) mapFile(c call, hint mem.Addr, size int, protection, flags int32, fd Descriptor, offset int64) mem.Addr {
	meanings := flagPairs{{1, unix.MAP_SHARED}, {2, unix.MAP_PRIVATE}, {0x10, unix.MAP_ANONYMOUS}}
	if protection&^(unix.PROT_READ|unix.PROT_WRITE|unix.PROT_EXEC) != 0 || !areKnown(flags, meanings) {
		c.Fail(unix.EINVAL)
		return 0
	}
	return ms.mapNative(c, hint, mem.Size(size), protection, translate(flags, meanings), fd, offset)
}

// mapNative takes the system's own flags.
func (ms *Mappings) mapNative(c call, hint mem.Addr, size mem.Size, protection int32, native int, fd Descriptor, offset int64) mem.Addr {
	var m mapped
	if protection&unix.PROT_WRITE != 0 {
		m.cost = max(size, 0)
	}
	if !c.Thread.Memory.TryReserve(m.cost) {
		c.Fail(unix.ENOMEM)
		return 0
	}
	var start uintptr
	mapPages := func() error {
		var errno unix.Errno
		start, _, errno = unix.Syscall6(unix.SYS_MMAP, uintptr(hint), uintptr(size), uintptr(protection), uintptr(native),
			uintptr(ms.descriptors.Number(fd)), uintptr(offset))
		return errnoOf(0, 0, errno)
	}
	var err error
	if protection&unix.PROT_WRITE != 0 && native&(unix.MAP_SHARED|unix.MAP_ANONYMOUS) == unix.MAP_SHARED {
		err = ms.descriptors.mapping(fd, offset, int64(size), mapPages)
	} else {
		err = mapPages()
	}
	if err != nil {
		c.Fail(err)
		c.Thread.Runtime.Budget.Give(m.cost)
		return 0
	}
	m.region = mem.Region{Base: mem.Addr(start), Size: size}
	ms.mu.Lock()
	defer ms.mu.Unlock()
	if ms.all == nil {
		ms.all = map[mem.Addr]mapped{}
	}
	ms.all[m.region.Base] = m
	return m.region.Base
}

func (ms *Mappings) forget(start mem.Addr) (cost mem.Size) {
	ms.mu.Lock()
	defer ms.mu.Unlock()
	cost = ms.all[start].cost
	delete(ms.all, start)
	return cost
}

func (ms *Mappings) releaseAll() (err error) {
	for _, each := range ms.all {
		err = errors.Join(err, each.region.Release())
	}
	return err
}

// Map is mmap(2). A confined runtime cannot replace what is mapped already.
func (ms *Mappings) Map(c call, hint mem.Addr, size mem.Size, protection int32, flags int, fd Descriptor, offset int64) int {
	if size <= 0 {
		return int(c.Fail(unix.EINVAL))
	}
	if c.Process.IsConfined() && flags&unix.MAP_FIXED != 0 {
		return int(c.Fail(unix.EPERM))
	}
	start := ms.mapNative(c, hint, size, protection, flags, fd, offset)
	if start == 0 {
		return -1
	}
	return int(start)
}

// Unmap is munmap(2). A confined runtime can remove only a whole mapping of its own, since releaseAll removes the rest.
func (ms *Mappings) Unmap(c call, start mem.Addr, size int) int32 {
	ms.mu.Lock()
	known := ms.all[start].region
	ms.mu.Unlock()
	if c.Process.IsConfined() && mem.AlignUp(known.Size, mem.PageSize) != mem.AlignUp(mem.Size(size), mem.PageSize) {
		return c.Fail(unix.EINVAL)
	}
	c.Thread.Runtime.Budget.Give(ms.forget(start))
	return c.Fail(errnoOf(unix.Syscall(unix.SYS_MUNMAP, uintptr(start), uintptr(size), 0)))
}
