package system

import (
	"errors"
	"sync"

	"golang.org/x/sys/unix"
)

// A descriptor is an open file. The class library passes it as a native integer.
type descriptor struct{ number int }

var noDescriptor = descriptor{-1}

// descriptors lists those that a confined runtime has opened. It can use no others: its 0, 1 and 2 are not the process's.
type descriptors struct {
	mu    sync.RWMutex
	owned map[int]bool
}

// fd returns the system's number for a descriptor, which is -1 if it is not the runtime's.
func (c call) fd(d descriptor) int {
	if !c.World.IsConfined() {
		return d.number
	}
	c.descriptors.mu.RLock()
	defer c.descriptors.mu.RUnlock()
	if !c.descriptors.owned[d.number] {
		return -1
	}
	return d.number
}

// mostDescriptors keeps one runtime from using up the process's.
var mostDescriptors = sync.OnceValue(func() int {
	var limit unix.Rlimit
	_ = unix.Getrlimit(unix.RLIMIT_NOFILE, &limit) // It fails only for a bad address.
	return int(limit.Cur / 4)
})

// own makes the result of a system call the runtime's. It must not be apart from that call by a poll.
func (c call) own(fd int, err error) (int, error) {
	if err != nil || !c.World.IsConfined() {
		return fd, err
	}
	d := &c.descriptors
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.owned) >= mostDescriptors() {
		return -1, errors.Join(unix.EMFILE, unix.Close(fd))
	}
	if d.owned == nil {
		d.owned = map[int]bool{}
	}
	d.owned[fd] = true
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
	c.Block(func() { err = unix.Close(fd) })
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
