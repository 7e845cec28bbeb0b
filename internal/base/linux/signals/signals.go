// Package signals sets what the system does with the process's signals.
//
// Go handles nearly all of them from the start: it drops some that would end a C program, and answers others with a dump of its
// goroutines. So this package can give a signal the system's own default, and put Go's handler back while somebody listens.
package signals

import (
	"os"
	"os/signal"
	"slices"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Highest is the last of the real-time signals.
const Highest unix.Signal = 64

// An Action is the kernel's struct sigaction.
type Action struct {
	handler, flags, restorer uintptr
	mask                     uint64
}

// The handlers that are no functions.
const byDefault, ignored = 0, 1

// IsIgnored reports whether it drops its signal.
func (a Action) IsIgnored() bool { return a.handler == ignored }

// sigaction only reads if next is nil.
func sigaction(number unix.Signal, next *Action) (old Action, err error) {
	_, _, errno := unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(number), uintptr(unsafe.Pointer(next)), uintptr(unsafe.Pointer(&old)),
		unsafe.Sizeof(old.mask), 0, 0)
	if errno != 0 {
		return old, errno
	}
	return old, nil
}

// exchange ignores the failure for a signal that takes no action, which then keeps its default.
func exchange(number unix.Signal, next *Action) Action {
	old, _ := sigaction(number, next)
	return old
}

// IsGos reports whether Go would mix a signal with its own, or never pass it on.
func IsGos(number unix.Signal) bool { return number == unix.SIGURG || number == unix.SIGPROF }

// Faults lists the signals that the processor raises.
var Faults = []os.Signal{unix.SIGSEGV, unix.SIGBUS, unix.SIGFPE, unix.SIGILL, unix.SIGTRAP}

// Crashes adds the one with which C gives up.
var Crashes = []os.Signal{unix.SIGSEGV, unix.SIGBUS, unix.SIGFPE, unix.SIGILL, unix.SIGTRAP, unix.SIGABRT}

// isReserved reports whether Go or the runtime cannot do without a signal's handler.
func isReserved(number unix.Signal) bool {
	const firstOfThreads, lastOfThreads = 32, 34
	return slices.Contains(Faults, os.Signal(number)) || number == unix.SIGURG || number >= firstOfThreads && number <= lastOfThreads
}

// IsIgnored reports whether the system drops a signal.
func IsIgnored(number unix.Signal) bool { return exchange(number, nil).IsIgnored() }

// Ignore makes the system drop a signal.
func Ignore(number unix.Signal) {
	if !isReserved(number) {
		signal.Ignore(number)
		exchange(number, &Action{handler: ignored})
	}
}

// SetDefault leaves a signal to the system.
func SetDefault(number unix.Signal) {
	if !isReserved(number) {
		exchange(number, &Action{handler: byDefault})
	}
}

// Die ends the process by a signal, so that its parent can tell: a shell stops a script only if Ctrl+C has killed the command.
// It returns if the system refuses, as it does for the first process of a container.
func Die(number unix.Signal) {
	exchange(number, &Action{handler: byDefault})
	if unix.Kill(os.Getpid(), number) == nil {
		const delivery = 100 * time.Millisecond
		time.Sleep(delivery)
	}
}

// DieOfSentFaults gives the signals of faults their default where another process sends them. Go would answer with its dump.
func DieOfSentFaults() {
	sent := make(chan os.Signal, 1)
	signal.Notify(sent, Faults...)
	go func() { Die((<-sent).(unix.Signal)) }()
}
