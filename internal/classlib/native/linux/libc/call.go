package libc

import (
	"math"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/interop"
	"github.com/vitro/vitro/internal/classlib/native/linux/system"
	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// A call is what every function is given: its arguments, and the ways to read them and to give a result or an error.
type call struct {
	thread  *vm.Thread
	process *platform.Process
	// descriptors checks an argument that is one, and static holds a result that the caller must not free.
	descriptors *system.Descriptors
	static      *staticMemory

	args interop.Arguments
	// second is the other word of a result that has two.
	second mem.Ptr[int]
}

// platform returns the call as package system takes it.
func (c call) platform() platform.Call { return platform.Call{Thread: c.thread, Process: c.process} }

// wordAt gives zero for an argument that the program left out.
func wordAt(row []mem.Word, index int) mem.Word {
	if index < len(row) {
		return row[index]
	}
	return 0
}

func (c call) pointer(index int) mem.Addr { return wordAt(c.args.Integers, index).Addr() }
func (c call) long(index int) int         { return int(c.pointer(index)) }
func (c call) int(index int) int          { return int(int32(c.pointer(index))) }
func (c call) size(index int) uint        { return uint(c.pointer(index)) }
func (c call) mode(index int) uint32      { return uint32(c.pointer(index)) }
func (c call) text(index int) string      { return string(c.chars(index)) }

func (c call) descriptor(index int) system.Descriptor { return system.Descriptor(c.int(index)) }

// fd returns the system's number for an argument that is a descriptor, or -1 if the runtime may not use it.
func (c call) fd(index int) int { return c.descriptors.Number(c.descriptor(index)) }

// chars views a string without its zero.
func (c call) chars(index int) []byte { return mem.Terminated[byte](c.pointer(index)) }

func (c call) double(index int) float64 {
	return math.Float64frombits(uint64(wordAt(c.args.Floats, index)))
}
func (c call) float(index int) float32 {
	return math.Float32frombits(uint32(wordAt(c.args.Floats, index)))
}

// after returns the call without its first integers.
func (c call) after(skipped int) call {
	c.args.Integers = c.args.Integers[min(skipped, len(c.args.Integers)):]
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
func (c call) fail(err error) int { return int(c.platform().Fail(err)) }

// null is fail for a function that returns a pointer.
func (c call) null(err error) int {
	c.fail(err)
	return 0
}

// status runs a system call that may block.
func (c call) status(do func() error) int { return int(c.platform().Status(do)) }

// count is status for a call that returns a number.
func (c call) count(do func() (int, error)) int { return c.platform().Count(do) }

// result returns a number, or is fail if there is an error.
func (c call) result(n int, err error) int { return c.platform().Result(n, err) }

// opening is status for a call that makes a descriptor.
func (c call) opening(open func() (int, error)) int {
	return c.count(func() (int, error) { return c.descriptors.Own(open()) })
}

// put writes text and its zero.
func put[T string | []byte](to mem.Addr, text T) {
	room := to.Bytes(mem.Len(text) + 1)
	room[copy(room, text)] = 0
}

// putAtMost writes as much as fits, and reports whether all did.
func putAtMost(to mem.Addr, size uint, text string) bool {
	if size > 0 {
		put(to, text[:min(uint(len(text)), size-1)])
	}
	return uint(len(text)) < size
}
