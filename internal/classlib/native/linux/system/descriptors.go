package system

import (
	"errors"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/mem"
)

// A descriptor is an open file. The class library passes it as a native integer.
type descriptor struct{ number int }

var noDescriptor = descriptor{-1}

// descriptors lists those that a confined runtime has opened. It can use no others: its 0, 1 and 2 are not the process's.
type descriptors struct {
	mu    sync.RWMutex
	owned map[int]ownership
}

// An ownership says what the runtime may do with a descriptor. The system lets a file's owner change its permissions and times through
// any descriptor, even one that is only for reading, so that right has to be remembered from when the file was opened.
type ownership uint8

const (
	notOwned ownership = iota
	usable
	changeable
)

// fd returns the system's number for a descriptor, which is -1 if it is not the runtime's.
func (c call) fd(d descriptor) int {
	if !c.Process.IsConfined() {
		return d.number
	}
	if c.descriptors.ownershipOf(d.number) == notOwned {
		return -1
	}
	return d.number
}

func (d *descriptors) ownershipOf(fd int) ownership {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return d.owned[fd]
}

// changeFile makes a call that changes the permissions or times of an open file, if the grants allow it.
func (c call) changeFile(d descriptor, change func(fd int) error) int32 {
	return c.Status(func() error {
		if c.Process.IsConfined() && c.descriptors.ownershipOf(d.number) == usable {
			return unix.EROFS
		}
		return change(c.fd(d))
	})
}

// changeMode sets no special bits for a confined runtime.
func (c call) changeMode(d descriptor, mode uint32) int32 {
	if c.Process.IsConfined() {
		mode &= 0o777
	}
	return c.changeFile(d, func(fd int) error { return unix.Fchmod(fd, mode) })
}

func (c call) changeTimes(d descriptor, times mem.Addr) int32 {
	return c.changeFile(d, func(fd int) error { return setTimes(fd, mem.At[[2]unix.Timespec](times)) })
}

// openFile opens one for the program.
func (c call) openFile(name string, flags int, mode uint32) (int, error) {
	fd, err := c.Process.Files.Open(name, flags, mode)
	if c.Process.IsConfined() && !c.Process.Files.MayChange(name) {
		return c.ownAs(usable, fd, err)
	}
	return c.own(fd, err)
}

// duplicate runs a system call that returns a copy of a descriptor, which may take the place of another.
func (c call) duplicate(d descriptor, dup func(fd int) (int, error)) descriptor {
	return descriptor{c.Count(func() (int, error) {
		fd, err := dup(c.fd(d))
		return c.ownAs(c.descriptors.ownershipOf(d.number), fd, err)
	})}
}

// mostDescriptors keeps one runtime from using up the process's.
var mostDescriptors = sync.OnceValue(func() int {
	var limit unix.Rlimit
	_ = unix.Getrlimit(unix.RLIMIT_NOFILE, &limit) // It fails only for a bad address.
	return int(limit.Cur / 4)
})

// own makes the result of a system call the runtime's, unless that names a file or copies a descriptor.
// It must not be apart from that call by a poll.
func (c call) own(fd int, err error) (int, error) { return c.ownAs(changeable, fd, err) }

func (c call) ownAs(how ownership, fd int, err error) (int, error) {
	if err != nil || !c.Process.IsConfined() {
		return fd, err
	}
	d := &c.descriptors
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.owned) >= mostDescriptors() && d.owned[fd] == notOwned {
		return -1, errors.Join(unix.EMFILE, unix.Close(fd))
	}
	if d.owned == nil {
		d.owned = map[int]ownership{}
	}
	d.owned[fd] = how
	return fd, nil
}

// opening runs a system call that makes a descriptor. If that fails it sets errno.
func (c call) opening(open func() (int, error)) descriptor {
	return descriptor{c.Count(func() (int, error) { return c.own(open()) })}
}

func (c call) close(d descriptor) (err error) {
	if c.isStream(d) {
		return nil
	}
	fd := c.fd(d)
	c.descriptors.mu.Lock()
	delete(c.descriptors.owned, fd)
	c.descriptors.mu.Unlock()
	c.Thread.Block(func() { err = unix.Close(fd) })
	return err
}

// disconnect makes every descriptor one on which nothing waits, without freeing its number while a thread may use it.
func (d *descriptors) disconnect() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.owned) == 0 {
		return
	}
	if idle, err := unix.Eventfd(0, unix.EFD_NONBLOCK|unix.EFD_CLOEXEC); err == nil {
		for fd := range d.owned {
			_ = unix.Dup3(idle, fd, unix.O_CLOEXEC) // It is tried again while a thread is left.
		}
		_ = unix.Close(idle)
	}
}

func (d *descriptors) closeAll() (err error) {
	for fd := range d.owned {
		err = errors.Join(err, unix.Close(fd))
	}
	return err
}
