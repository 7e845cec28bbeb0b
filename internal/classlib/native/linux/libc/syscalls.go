package libc

import (
	"golang.org/x/sys/unix"
)

func (c call) systemCall(number uintptr, first int) (int, error) {
	result, _, errno := unix.Syscall6(number, uintptr(first), uintptr(c.long(1)), uintptr(c.long(2)),
		uintptr(c.long(3)), uintptr(c.long(4)), uintptr(c.long(5)))
	if errno != 0 {
		return -1, errno
	}
	return int(result), nil
}

// direct is a function that is just a system call, and one that any runtime may make.
func direct(number uintptr) function {
	return func(c call) int { return c.count(func() (int, error) { return c.systemCall(number, c.long(0)) }) }
}

// onFile is direct for a call whose first argument is a descriptor.
func onFile(number uintptr) function {
	return func(c call) int { return c.count(func() (int, error) { return c.systemCall(number, c.fd(0)) }) }
}

// makesFile is direct for a call that returns a descriptor.
func makesFile(number uintptr) function {
	return func(c call) int { return c.opening(func() (int, error) { return c.systemCall(number, c.long(0)) }) }
}

// unconfined refuses a function to a confined runtime: it acts on the whole process, or goes where no grant is checked.
func unconfined(f function) function {
	return func(c call) int {
		if c.process.IsConfined() {
			return c.fail(unix.EPERM)
		}
		return f(c)
	}
}

// returningErrno is for a function that gives its error as its result, and leaves errno alone.
func returningErrno(f function) function {
	return func(c call) (errno int) {
		before := c.thread.Context.Errno()
		result := f(c)
		if result < 0 {
			errno = int(c.thread.Context.Errno())
		}
		c.thread.Context.SetErrno(before)
		return errno
	}
}
