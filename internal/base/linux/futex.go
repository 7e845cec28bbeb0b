package linux

import (
	"math"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A futex is a word, in memory that processes may share, on which threads sleep. A robust one is a lock that the kernel frees when
// its owner dies. Its word holds the owner's thread id and two flags.
const (
	FutexHasWaiters = 1 << 31
	FutexOwnerDied  = 1 << 30
	FutexOwnerMask  = FutexOwnerDied - 1
)

// The operations of futex(2).
const futexWait, futexWake = 0, 1

// SleepOnFutex sleeps if a word has some value. It does not say whether a wake-up, a signal or the timeout ended that.
func SleepOnFutex(word *atomic.Uint32, value uint32, timeout time.Duration) {
	limit := unix.NsecToTimespec(int64(timeout))
	_, _, _ = unix.Syscall6(unix.SYS_FUTEX, uintptr(unsafe.Pointer(word)), futexWait, uintptr(value), uintptr(unsafe.Pointer(&limit)), 0, 0)
}

// WakeFutex wakes one thread that sleeps on a word.
func WakeFutex(word *atomic.Uint32) { wakeFutex(word, 1) }

// WakeAllOnFutex wakes all of them.
func WakeAllOnFutex(word *atomic.Uint32) { wakeFutex(word, math.MaxInt32) }

func wakeFutex(word *atomic.Uint32, count uintptr) {
	_, _, _ = unix.RawSyscall(unix.SYS_FUTEX, uintptr(unsafe.Pointer(word)), futexWake, count) // It fails only for a bad address.
}

// A RobustList heads a ring of the robust futexes that a thread holds. Each entry is a word with the address of the next.
type RobustList struct {
	First uintptr
	// ToFutex is the distance from an entry to its futex.
	ToFutex int
	_       uintptr // the entry that is being added or removed
}

// SetRobustList gives the calling thread a list, which must lie outside Go's heap, or with nil takes it away.
// It fails with ENOSYS on a system that has no such lists.
func SetRobustList(list *RobustList) error {
	_, _, errno := unix.RawSyscall(unix.SYS_SET_ROBUST_LIST, uintptr(unsafe.Pointer(list)), unsafe.Sizeof(RobustList{}), 0)
	if errno != 0 {
		return errno
	}
	return nil
}
