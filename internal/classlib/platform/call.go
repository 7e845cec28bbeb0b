package platform

import (
	"errors"
	"syscall"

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
	errno, isErrno := errors.AsType[syscall.Errno](err)
	if !isErrno {
		errno = syscall.EIO
	}
	c.Thread.Context.SetErrno(int32(errno))
	return -1
}

// Result returns a number, or sets errno and returns -1 if there is an error.
func (c Call) Result(n int, err error) int {
	if err != nil {
		return int(c.Fail(err))
	}
	return n
}

// Bool is a truth value as C returns it.
type Bool int32

// BoolOf converts a truth value of Go.
func BoolOf(value bool) Bool {
	if value {
		return 1
	}
	return 0
}
