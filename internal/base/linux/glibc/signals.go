package glibc

import (
	"fmt"
	"os"
	"strings"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/linux/signals"
	"github.com/vitro/vitro/internal/base/mem"
)

// The kernel gives a signal to whichever thread it likes, and in a static process not every handler can run on every thread. So a
// relay stands in front of each handler, on the stack for signals.
//
//   - Go's handler cannot run on a library's thread. Its relay sends the signal on to the process's first thread.
//   - A library's handler needs a control block, and expects to interrupt the main thread. On a thread that has no block, its relay
//     sends the signal on to the main managed thread. Where that cannot be done, it lends the handler the spare block.

// signalSlots is a power of two, so that any number can be masked into an index.
const signalSlots = 128 //nolint:unused // Assembly reads it.

// A signal that was sent on has one of these as its si_code, and its own code in si_errno.
//
//nolint:unused // Assembly reads them.
const (
	sentOnForGo      = -0x7A50
	sentOnForLibrary = -0x7A51
)

// threadsOwnSignals has a bit for each signal that is about the thread which gets it, and so is never sent on to the main one.
//
//nolint:unused // Assembly reads it.
const threadsOwnSignals = uint64(1<<unix.SIGILL | 1<<unix.SIGTRAP | 1<<unix.SIGABRT | 1<<unix.SIGBUS | 1<<unix.SIGFPE | 1<<unix.SIGSEGV |
	1<<unix.SIGPIPE | 1<<unix.SIGURG | 1<<unix.SIGXFSZ | 1<<unix.SIGVTALRM | 1<<unix.SIGPROF | 1<<unix.SIGSYS)

// What the assembly uses.
//
//nolint:unused // Assembly reads them.
var (
	signalCode      struct{ goRelay, libraryRelay, idRelay, actByDefault mem.Addr }
	goHandler       uintptr
	processID       int
	isShared        *atomic.Bool // the first of those in signals.Relays
	libraryHandlers [signalSlots]mem.Addr
	// isForMain marks the signals that are sent on to mainThreadID, unless that is zero.
	isForMain    [signalSlots]bool
	mainThreadID atomic.Int32
)

// relaySignals must come before any library's initializer runs.
func relaySignals() {
	relays := &signals.Relays{ForGo: uintptr(signalCode.goRelay), ForLibrary: uintptr(signalCode.libraryRelay)}
	processID = os.Getpid()
	goHandler = signals.GoHandler()
	isShared = &relays.IsShared[0]
	signals.UseRelays(relays)
}

// ActByDefault returns a signal handler that does what the system would do without one.
func (l *Library) ActByDefault() mem.Addr { return signalCode.actByDefault }

// dieOfCrash ends the process for a thread that runs no managed code.
func dieOfCrash(r *Request) {
	number := unix.Signal(r.Args[0])
	text := DescribeCrash(number, r.Args[1].Addr(), r.Args[2].Addr())
	fmt.Fprintf(os.Stderr, "Fatal error.\n%s, on a thread that a library started.\n", text)
	signals.Die(number)
	const firstSignalStatus = 128
	os.Exit(firstSignalStatus + int(number))
}

// DescribeCrash says what stopped an instruction of C, which for some signals has touched an address.
func DescribeCrash(number unix.Signal, instruction, touched mem.Addr) string {
	text := "Native code was stopped by " + unix.SignalName(number)
	if number == unix.SIGSEGV || number == unix.SIGBUS {
		text += " on the address " + touched.String()
	}
	return text + ", at " + placeOf(instruction)
}

// placeOf names an address by the file that is mapped there. It does not ask the library, whose locks may be held for good.
func placeOf(address mem.Addr) string {
	mappings, _ := os.ReadFile("/proc/self/maps") // Without them, the address has to do.
	for line := range strings.Lines(string(mappings)) {
		var start, end, offset mem.Addr
		var rights string
		_, err := fmt.Sscanf(line, "%x-%x %s %x", &start, &end, &rights, &offset)
		if _, path, isFile := strings.Cut(line, " /"); err == nil && isFile && start <= address && address < end {
			return fmt.Sprintf("/%s+%v", strings.TrimSuffix(strings.TrimSpace(path), " (deleted)"), address-start+offset)
		}
	}
	return address.String()
}
