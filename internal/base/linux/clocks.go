package linux

import (
	"debug/elf"
	"io"
	"math"
	"sync"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A Clock is the number by which clock_gettime knows one.
type Clock int32

// The clocks. The coarse one moves only with the system's tick, and is faster to read.
const (
	RealClock            Clock = unix.CLOCK_REALTIME
	MonotonicClock       Clock = unix.CLOCK_MONOTONIC
	CoarseMonotonicClock Clock = unix.CLOCK_MONOTONIC_COARSE
	bootClock            Clock = unix.CLOCK_BOOTTIME
)

// Nanoseconds reads a clock.
func (c Clock) Nanoseconds() int64 {
	// Go reads these two without a system call.
	switch c {
	case RealClock:
		return time.Now().UnixNano()
	case MonotonicClock:
		return nanotime()
	}
	var now unix.Timespec
	_ = unix.ClockGettime(int32(c), &now) // It fails only for a clock that does not exist.
	return now.Nano()
}

// nanotime is the monotonic clock itself, where package time gives only differences. Go's source promises to keep it.
//
//go:linkname nanotime runtime.nanotime
func nanotime() int64

// ClockFunction returns the address of clock_gettime in the code that the system maps into each process, or 0 if there is none.
// That function has C's convention, and needs neither the C library nor a system call.
var ClockFunction = sync.OnceValue(func() uintptr {
	const sharedObjectKey = 33 // AT_SYSINFO_EHDR
	pairs, _ := unix.Auxv()
	for _, pair := range pairs {
		if pair[0] == sharedObjectKey && pair[1] != 0 {
			return mappedObject(pair[1]).find("__vdso_clock_gettime")
		}
	}
	return 0
})

// A mappedObject is the address of an ELF file that lies whole in memory.
type mappedObject uintptr

func (o mappedObject) ReadAt(to []byte, offset int64) (int, error) {
	start := (*byte)(unsafe.Add(nil, uintptr(o)+uintptr(offset)))
	return copy(to, unsafe.Slice(start, len(to))), nil
}

// find returns the address of a function, or 0.
func (o mappedObject) find(name string) uintptr {
	file, err := elf.NewFile(io.NewSectionReader(o, 0, math.MaxInt32))
	if err != nil {
		return 0
	}
	symbols, _ := file.DynamicSymbols()
	for _, symbol := range symbols {
		if symbol.Name == name && int(symbol.Section) < len(file.Sections) {
			section := file.Sections[symbol.Section]
			return uintptr(o) + uintptr(section.Offset+symbol.Value-section.Addr)
		}
	}
	return 0
}
