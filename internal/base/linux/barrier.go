package linux

import (
	"sync"

	"golang.org/x/sys/unix"
)

// The commands of membarrier(2). All but the first are also the bits by which that says which there are.
const (
	barrierQuery    = 0
	barrierRun      = 1 << 3
	barrierRegister = 1 << 4
)

func barrier(command uintptr) (uintptr, unix.Errno) {
	result, _, errno := unix.Syscall(unix.SYS_MEMBARRIER, command, 0, 0)
	return result, errno
}

// HasProcessBarrier reports whether the system can run [ProcessBarrier].
func HasProcessBarrier() bool {
	commands, errno := barrier(barrierQuery)
	return errno == 0 && commands&barrierRun != 0
}

var registration sync.Once

// PrepareProcessBarrier takes the step that the first barrier otherwise would, which lasts some milliseconds.
func PrepareProcessBarrier() {
	registration.Do(func() { _, _ = barrier(barrierRegister) }) // If it fails, so does the barrier.
}

// ProcessBarrier has every thread of the process pass a memory barrier, so that their own code needs none.
func ProcessBarrier() error {
	PrepareProcessBarrier()
	_, errno := barrier(barrierRun)
	if errno != 0 {
		return errno
	}
	return nil
}
