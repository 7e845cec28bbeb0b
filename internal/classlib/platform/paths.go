package platform

import (
	"syscall"

	"github.com/vitro/vitro/internal/base/mem"
)

// Path reads a C string that names a file. As the system does, it answers a bad address with an error.
func (c Call) Path(at mem.Addr) (name string, err error) {
	defer func() {
		// Only reading the string can panic.
		if recover() != nil {
			err = syscall.EFAULT
		}
	}()
	if at == 0 {
		return "", syscall.EFAULT
	}
	return c.ownThreadPath(at.CString()), nil
}

// OnPath is Status for a call on the file that a C string names.
func (c Call) OnPath(at mem.Addr, call func(name string) error) int32 {
	name, err := c.Path(at)
	if err != nil {
		return c.Fail(err)
	}
	return c.Status(func() error { return call(name) })
}

// OnPaths is OnPath for two files.
func (c Call) OnPaths(first, second mem.Addr, call func(first, second string) error) int32 {
	other, err := c.Path(second)
	if err != nil {
		return c.Fail(err)
	}
	return c.OnPath(first, func(name string) error { return call(name, other) })
}

// CountOnPath is OnPath for a call that returns a number.
func (c Call) CountOnPath(at mem.Addr, call func(name string) (int, error)) int {
	name, err := c.Path(at)
	if err != nil {
		return int(c.Fail(err))
	}
	return c.Count(func() (int, error) { return call(name) })
}
