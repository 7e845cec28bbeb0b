package glibc

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/linux/signals"
	"github.com/vitro/vitro/internal/base/mem"
)

// The kernel gives a signal to whichever thread it likes. In a static process Go's handler cannot run on a library's thread, so a
// relay sends the signal on to the process's first thread. A library's handler needs a control block and more stack than a goroutine
// has, so another relay lends it the spare block, on the stack for signals.

// signalSlots is a power of two, so that any number can be masked into an index.
const signalSlots = 128

// What the assembly uses.
var (
	signalCode      struct{ goRelay, idRelay mem.Addr }
	goHandler       uintptr
	processID       int                   //nolint:unused // Assembly reads it.
	libraryHandlers [signalSlots]mem.Addr //nolint:unused // Likewise.
)

func relayGosSignals() {
	processID = os.Getpid()
	goHandler = signals.Handler(unix.SIGURG)
	for number := unix.Signal(1); number <= signals.Highest; number++ {
		if signals.Handler(number) == goHandler {
			_ = signals.SetHandler(number, uintptr(signalCode.goRelay)) // It has a handler, so it can have another.
		}
	}
}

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
