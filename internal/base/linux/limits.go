package linux

import (
	"fmt"
	"math"
	"os"

	"golang.org/x/sys/unix"
)

// A Resource is something of which the process may have only so much.
type Resource int

// The resources. All but OpenFiles are counted in bytes.
const (
	AddressSpace Resource = unix.RLIMIT_AS
	WritableData Resource = unix.RLIMIT_DATA
	FileSize     Resource = unix.RLIMIT_FSIZE
	StackSize    Resource = unix.RLIMIT_STACK
	OpenFiles    Resource = unix.RLIMIT_NOFILE
)

// Unlimited is the limit of a resource that has none.
const Unlimited = math.MaxInt

// Limit returns how much of a resource the process may have.
func Limit(resource Resource) int {
	var limit unix.Rlimit
	if unix.Getrlimit(int(resource), &limit) != nil {
		return Unlimited
	}
	return int(min(limit.Cur, Unlimited))
}

// MemoryUsage is what the process has mapped, in bytes.
type MemoryUsage struct {
	// Mapped counts against AddressSpace, and Writable against WritableData.
	Mapped, Writable int
	Resident         int
}

// UsedMemory returns zeros on a system that has not mounted /proc.
func UsedMemory() MemoryUsage {
	var mapped, resident, writable, other int
	if text, err := os.ReadFile("/proc/self/statm"); err == nil {
		_, _ = fmt.Sscan(string(text), &mapped, &resident, &other, &other, &other, &writable)
	}
	pageSize := os.Getpagesize()
	return MemoryUsage{Mapped: mapped * pageSize, Writable: writable * pageSize, Resident: resident * pageSize}
}

// MachineMemory returns how many bytes the machine has.
func MachineMemory() int {
	var machine unix.Sysinfo_t
	_ = unix.Sysinfo(&machine) // It fails only for a bad pointer.
	return int(machine.Totalram) * int(machine.Unit)
}
