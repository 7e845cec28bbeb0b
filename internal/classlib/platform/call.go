package platform

import (
	"errors"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/runtime/vm"
)

// Call is what each native function is given.
type Call struct {
	Thread  *vm.Thread
	Process *Process
}

// Fail leaves an error in the thread's errno, and returns -1. For nil it returns 0.
func (c Call) Fail(err error) int32 {
	if err == nil {
		return 0
	}
	errno := unix.EIO
	errors.As(err, &errno)
	c.Thread.Context.Errno = int32(errno)
	return -1
}

// Bool is a truth value as C returns it.
type Bool int32

// BoolOf converts one.
func BoolOf(value bool) Bool {
	if value {
		return 1
	}
	return 0
}
