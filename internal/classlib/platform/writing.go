package platform

import (
	"sync/atomic"
	"syscall"
)

// An Allowance counts the bytes that a runtime writes to files against a limit. The methods of a nil one allow all.
type Allowance struct {
	left       atomic.Int64
	hasRefused atomic.Bool
}

func newAllowance(grants *Grants) *Allowance {
	if grants == nil || grants.MaxBytesWritten == 0 {
		return nil
	}
	a := new(Allowance)
	a.left.Store(grants.MaxBytesWritten)
	return a
}

// Take counts all of some bytes, or none. A negative number is a sum that has overflowed.
func (a *Allowance) Take(bytes int64) error {
	for a != nil {
		left := a.left.Load()
		if bytes < 0 || bytes > left {
			a.hasRefused.Store(true)
			return syscall.EDQUOT
		}
		if a.left.CompareAndSwap(left, left-bytes) {
			break
		}
	}
	return nil
}

// Give takes back bytes that were not written after all.
func (a *Allowance) Give(bytes int64) {
	if a != nil {
		a.left.Add(bytes)
	}
}

// HasRefused reports whether Take has ever failed.
func (a *Allowance) HasRefused() bool { return a != nil && a.hasRefused.Load() }
