package glibc

import (
	"os"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/linux"
	"github.com/vitro/vitro/internal/base/linux/signals"
	"github.com/vitro/vitro/internal/base/mem"
)

// Linux keeps privileges for each thread. To change them all, Go and the C library each signal the threads that they know, and use the
// same signal for it. In a static process neither knows all, so each change is repeated on the threads that were left out.

const (
	idSignal   unix.Signal = 33
	mostGroups             = 1 << 16
)

// credentials are a thread's real, effective and saved ids. Its other groups are in otherGroups.
type credentials struct {
	users, groups   [3]uint32
	otherGroupCount int
}

// A threadOrder asks one thread to make a system call. The thread then clears its id.
type threadOrder struct {
	thread atomic.Int32
	number uintptr
	args   [5]uintptr
}

// What the assembly uses.
var (
	libraryIDHandler uintptr //nolint:unused // Assembly reads it.
	otherGroups      [mostGroups]uint32
	order            threadOrder
)

var (
	// ordering guards order.
	ordering        sync.Mutex
	hasOtherThreads atomic.Bool
)

func shareIDSignal() {
	libraryIDHandler = signals.Handler(idSignal)
	_ = signals.SetHandler(idSignal, uintptr(signalCode.idRelay)) // It has a handler, so it can have another.
	hasOtherThreads.Store(true)
}

// OnAllThreads makes a system call on every thread of the process. The call must do no harm if it is made twice.
func OnAllThreads(number uintptr, args [5]uintptr) (uintptr, error) {
	ordering.Lock()
	defer ordering.Unlock()
	result, _, errno := syscall.AllThreadsSyscall6(number, args[0], args[1], args[2], args[3], args[4], 0)
	if errno != 0 {
		return result, errno
	}
	if !hasOtherThreads.Load() {
		return result, nil
	}
	order.number, order.args = number, args
	return result, orderAll()
}

// orderAll goes on until it finds no new thread, since one that has not had the order may start others.
func orderAll() error {
	isDone := map[int]bool{}
	for before := -1; before < len(isDone); {
		before = len(isDone)
		tasks, err := os.ReadDir("/proc/self/task")
		if err != nil {
			return err
		}
		for _, task := range tasks {
			id, _ := strconv.Atoi(task.Name()) // Each name is a number.
			if !isDone[id] {
				orderOne(id)
				isDone[id] = true
			}
		}
	}
	return nil
}

// orderOne returns when a thread has obeyed, or is gone. The kernel's own workers are listed too, and never answer.
func orderOne(id int) {
	deadline := time.Now().Add(time.Second)
	order.thread.Store(int32(id))
	err := unix.Tgkill(os.Getpid(), id, idSignal)
	for err == nil && order.thread.Load() != 0 && time.Now().Before(deadline) {
		linux.YieldProcessor()
		err = unix.Tgkill(os.Getpid(), id, 0)
	}
	order.thread.Store(0)
}

// followIDs gives Go's threads what the library's have now. They could make that change, so these can. Only the sleeping threads
// that keep control blocks are missed if the list of threads cannot be read.
func followIDs(wanted *credentials) {
	groups := make([]int, wanted.otherGroupCount)
	for i := range groups {
		groups[i] = int(otherGroups[i])
	}
	if own, err := os.Getgroups(); err != nil || !slices.Equal(own, groups) {
		_, _ = OnAllThreads(unix.SYS_SETGROUPS, [5]uintptr{uintptr(len(groups)), uintptr(mem.AddrOf(otherGroups[:]))})
	}
	follow := func(number uintptr, ids [3]uint32) {
		_, _ = OnAllThreads(number, [5]uintptr{uintptr(ids[0]), uintptr(ids[1]), uintptr(ids[2])})
	}
	follow(unix.SYS_SETRESGID, wanted.groups)
	follow(unix.SYS_SETRESUID, wanted.users)
}
