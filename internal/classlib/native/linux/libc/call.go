package libc

import (
	"math"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/interop"
	"github.com/vitro/vitro/internal/classlib/native/linux/system"
	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// A call is what every function is given.
type call struct {
	platform.Call
	*Library
	args interop.Arguments
	// second is the other word of a result that has two.
	second mem.Ptr[int]
}

func (l *Library) callOn(t *vm.Thread, args interop.Arguments) call {
	return call{Call: platform.Call{Thread: t, Process: l.process}, Library: l, args: args}
}

func (c call) shared() system.Shared { return c.system.Share(c.Call) }

// wordAt gives zero for an argument that the program left out.
func wordAt(row []mem.Addr, index int) mem.Addr {
	if index < len(row) {
		return row[index]
	}
	return 0
}

func (c call) pointer(index int) mem.Addr { return wordAt(c.args.Integers, index) }
func (c call) long(index int) int         { return int(c.pointer(index)) }
func (c call) int(index int) int          { return int(int32(c.pointer(index))) }
func (c call) size(index int) uint        { return uint(c.pointer(index)) }
func (c call) mode(index int) uint32      { return uint32(c.pointer(index)) }
func (c call) fd(index int) int           { return c.shared().Descriptor(c.int(index)) }
func (c call) text(index int) string      { return string(c.chars(index)) }

// chars views a string without its zero.
func (c call) chars(index int) []byte { return mem.Terminated[byte](c.pointer(index)) }

func (c call) double(index int) float64 {
	return math.Float64frombits(uint64(wordAt(c.args.Floats, index)))
}
func (c call) float(index int) float32 {
	return math.Float32frombits(uint32(wordAt(c.args.Floats, index)))
}

// after returns the call without its first integers.
func (c call) after(count int) call {
	c.args.Integers = c.args.Integers[min(count, len(c.args.Integers)):]
	return c
}

// at views what an argument points to.
func at[T any](c call, index int) *T { return mem.Ptr[T](c.pointer(index)).At() }

// optional is at for a pointer that may be null, or that goes to the system as it is.
func optional[T any](c call, index int) *T { return mem.At[T](c.pointer(index)) }

func fromDouble(x float64) int { return int(math.Float64bits(x)) }
func fromFloat(x float32) int  { return int(math.Float32bits(x)) }
func fromBool(is bool) int     { return int(platform.BoolOf(is)) }

// fail sets errno and returns -1, or returns 0 for nil.
func (c call) fail(err error) int { return int(c.Fail(err)) }

// null is fail for a function that returns a pointer.
func (c call) null(err error) int {
	c.Fail(err)
	return 0
}

// status runs a system call that may block.
func (c call) status(do func() error) int { return int(c.Status(do)) }

// opening runs one that makes a descriptor.
func (c call) opening(open func() (int, error)) int {
	return c.Count(func() (int, error) { return c.shared().Own(open()) })
}

// put writes text and its zero.
func put[T string | []byte](to mem.Addr, text T) {
	room := to.Bytes(len(text) + 1)
	room[copy(room, text)] = 0
}

// putAtMost writes as much as fits, and reports whether all did.
func putAtMost(to mem.Addr, size uint, text string) bool {
	if size > 0 {
		put(to, text[:min(uint(len(text)), size-1)])
	}
	return uint(len(text)) < size
}

func (c call) systemCall(number uintptr, first int) (int, error) {
	result, _, errno := unix.Syscall6(number, uintptr(first), uintptr(c.long(1)), uintptr(c.long(2)), uintptr(c.long(3)), uintptr(c.long(4)), uintptr(c.long(5)))
	if errno != 0 {
		return -1, errno
	}
	return int(result), nil
}

// direct is a function that is just a system call, and one that any runtime may make.
func direct(number uintptr) function {
	return func(c call) int { return c.Count(func() (int, error) { return c.systemCall(number, c.long(0)) }) }
}

// onFile is direct for a call whose first argument is a descriptor.
func onFile(number uintptr) function {
	return func(c call) int { return c.Count(func() (int, error) { return c.systemCall(number, c.fd(0)) }) }
}

// makesFile is direct for a call that returns a descriptor.
func makesFile(number uintptr) function {
	return func(c call) int { return c.opening(func() (int, error) { return c.systemCall(number, c.long(0)) }) }
}

// unconfined refuses a function to a confined runtime: it acts on the whole process, or goes where no grant is checked.
func unconfined(f function) function {
	return func(c call) int {
		if c.Process.IsConfined() {
			return c.fail(unix.EPERM)
		}
		return f(c)
	}
}

// returningErrno is for a function that gives its error as its result, and leaves errno alone.
func returningErrno(f function) function {
	return func(c call) (errno int) {
		before := c.Thread.Context.Errno
		if f(c) < 0 {
			errno = int(c.Thread.Context.Errno)
		}
		c.Thread.Context.Errno = before
		return errno
	}
}
