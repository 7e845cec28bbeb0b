package mem

import (
	"fmt"

	"github.com/vitro/vitro/internal/base/linux"
)

// Headroom returns how many more bytes the process's limits let it map at all, and how many of them writable. Each is
// vast if there is no limit.
func Headroom() (addresses, writable int) {
	addresses = linux.Limit(linux.AddressSpace)
	writable = linux.Limit(linux.WritableData)
	if min(addresses, writable) == linux.Unlimited {
		return addresses, writable
	}
	used := linux.UsedMemory() // If that is not known, a mapping that is too large still fails cleanly.
	return max(addresses-used.Mapped, 0), max(writable-used.Writable, 0)
}

// Resident returns how many bytes of the process are in memory.
func Resident() int { return linux.UsedMemory().Resident }

// Mappable returns how many more bytes Reserve may map.
func Mappable() Size {
	addresses, writable := Headroom()
	return Size(min(addresses, writable))
}

// mappingError names the limits that may be why a mapping failed.
func mappingError(size Size, err error) error {
	const kilobyte = 1 << 10
	err = fmt.Errorf("reserving %d bytes of address space: %w", size, err)
	if limit := linux.Limit(linux.AddressSpace); limit < linux.Unlimited {
		err = fmt.Errorf("%w; the process's address space is limited to %d KB (ulimit -v)", err, limit/kilobyte)
	}
	if limit := linux.Limit(linux.WritableData); limit < linux.Unlimited {
		err = fmt.Errorf("%w; the process's data is limited to %d KB (ulimit -d)", err, limit/kilobyte)
	}
	return err
}
