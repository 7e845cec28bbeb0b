package system

import (
	"math"
	"os/exec"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// Shared is what the C library has in common with the class library: descriptors, streams, mappings, children and signals.
// A method that returns a number gives -1 and sets errno if it fails.
type Shared struct{ c call }

// Share returns it for one call.
func (l *Library) Share(c platform.Call) Shared { return Shared{call{c, l}} }

// Descriptor returns the system's number for one of the program's, which is -1 if it may not use it.
func (s Shared) Descriptor(fd int) int { return s.c.fd(descriptor{fd}) }

// Own makes the result of a system call the runtime's descriptor. It is not for one that may be of a read-only folder.
func (s Shared) Own(fd int, err error) (int, error) { return s.c.own(fd, err) }

// Open is open(2).
func (s Shared) Open(name string, flags int, mode uint32) int {
	return s.c.Count(func() (int, error) { return s.c.openFile(name, flags, mode) })
}

// Duplicate runs a system call that returns a copy of a descriptor, which may take the place of another.
func (s Shared) Duplicate(fd int, dup func(fd int) (int, error)) int {
	return s.c.duplicate(descriptor{fd}, dup).number
}

// ChangeMode is fchmod(2).
func (s Shared) ChangeMode(fd int, mode uint32) int { return int(s.c.changeMode(descriptor{fd}, mode)) }

// ChangeTimes is futimens(3).
func (s Shared) ChangeTimes(fd int, times mem.Addr) int {
	return int(s.c.changeTimes(descriptor{fd}, times))
}

// Close closes one.
func (s Shared) Close(fd int) int { return int(s.c.Fail(s.c.close(descriptor{fd}))) }

// Read is read(2), also for the standard input of a confined runtime.
func (s Shared) Read(fd int, to mem.Addr, size uint) int {
	return int(s.c.read(descriptor{fd}, buffer(to), int32(min(size, math.MaxInt32))))
}

// Write is write(2), also for the standard outputs of a confined runtime.
func (s Shared) Write(fd int, from mem.Addr, size uint) int {
	return int(s.c.write(descriptor{fd}, buffer(from), int32(min(size, math.MaxInt32))))
}

// Map is mmap(2). A confined runtime cannot replace what is mapped already.
func (s Shared) Map(hint mem.Addr, size int, protection int32, flags, fd int, offset int64) int {
	if size <= 0 {
		return int(s.c.Fail(unix.EINVAL))
	}
	if s.c.Process.IsConfined() && flags&unix.MAP_FIXED != 0 {
		return int(s.c.Fail(unix.EPERM))
	}
	if start := s.c.mapNative(hint, size, protection, flags, descriptor{fd}, offset); start != 0 {
		return int(start)
	}
	return -1
}

// Unmap is munmap(2). A confined runtime can remove only a whole mapping of its own, since Close removes the rest.
func (s Shared) Unmap(start mem.Addr, size int) int {
	m := &s.c.mappings
	m.mu.Lock()
	known := m.all[start]
	m.mu.Unlock()
	if s.c.Process.IsConfined() && mem.AlignUp(known.Size, mem.PageSize) != mem.AlignUp(size, mem.PageSize) {
		return int(s.c.Fail(unix.EINVAL))
	}
	s.c.Thread.Runtime.Budget.Give(m.forget(start))
	return int(s.c.Fail(errnoOf(unix.Syscall(unix.SYS_MUNMAP, uintptr(start), uintptr(size), 0))))
}

// OnProcess acts on a process if the runtime may.
func (s Shared) OnProcess(pid int, act func() error) int { return int(s.c.onProcess(int32(pid), act)) }

// Command returns a program with the runtime's streams and working folder, if it may start one.
func (s Shared) Command(program string) (*exec.Cmd, error) { return s.c.command(program, "") }

// CreateUnique fills the six characters before a template's suffix until the name is new.
func (s Shared) CreateUnique(template mem.Addr, suffixLength int, create func(path string) (int, error)) int {
	return s.c.createUnique(text(template), int32(suffixLength), create)
}

// Intercept gives a signal an action in place of its default, or with nil the default back. The class library's handlers run too.
func (s Shared) Intercept(number unix.Signal, action func(*vm.Thread)) { s.c.intercept(number, action) }

// Log writes to the system's log, which a confined runtime cannot. The priority has the facility and the severity.
func (s Shared) Log(priority int, tag, message string) { s.c.log(priority, tag, message) }

// Describe words an error number as the C library does.
func Describe(errno int) string { return describe(int32(errno)) }
