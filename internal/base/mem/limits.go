package mem

import (
	"fmt"
	"math"
	"os"

	"golang.org/x/sys/unix"
)

// Limit returns the process's limit on a resource that is counted in bytes, or math.MaxInt if it has none.
func Limit(resource int) int {
	var limit unix.Rlimit
	if unix.Getrlimit(resource, &limit) != nil {
		return math.MaxInt
	}
	return int(min(limit.Cur, math.MaxInt))
}

// Headroom returns how many more bytes the process's limits let it map at all, and how many of them writable. Each is
// vast if there is no limit.
func Headroom() (addresses, writable int) {
	addresses = Limit(unix.RLIMIT_AS)
	writable = Limit(unix.RLIMIT_DATA)
	if min(addresses, writable) == math.MaxInt {
		return addresses, writable
	}
	mapped, _, private := usage()
	return max(addresses-mapped, 0), max(writable-private, 0)
}

// Resident returns how many bytes of the process are in memory.
func Resident() int {
	_, resident, _ := usage()
	return resident
}

// usage gives zeros without /proc. A mapping that is then too large still fails cleanly.
func usage() (mapped, resident, private int) {
	if text, err := os.ReadFile("/proc/self/statm"); err == nil {
		var other int
		_, _ = fmt.Sscan(string(text), &mapped, &resident, &other, &other, &other, &private)
	}
	return mapped * PageSize, resident * PageSize, private * PageSize
}

// Mappable returns how many more bytes Reserve may map.
func Mappable() int {
	addresses, writable := Headroom()
	return min(addresses, writable)
}

// mappingError names the limits that may be why a mapping failed.
func mappingError(size int, err error) error {
	const kilobyte = 1 << 10
	err = fmt.Errorf("reserving %d bytes of address space: %w", size, err)
	if limit := Limit(unix.RLIMIT_AS); limit < math.MaxInt {
		err = fmt.Errorf("%w; the process's address space is limited to %d KB (ulimit -v)", err, limit/kilobyte)
	}
	if limit := Limit(unix.RLIMIT_DATA); limit < math.MaxInt {
		err = fmt.Errorf("%w; the process's data is limited to %d KB (ulimit -d)", err, limit/kilobyte)
	}
	return err
}
