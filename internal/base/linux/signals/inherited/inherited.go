// Package inherited gives a process that only runs one program the signal state that .NET's has.
//
// Go replaces nearly every signal's action before any package is initialized, even one that was ignored. Without cgo, this package
// supplies the hook through which Go's runtime offers each sigaction call to the C library, and there notes what the process
// started with. With cgo the hook is taken, and only an ignored SIGHUP or SIGINT is known, since Go leaves those alone.
//
// Importing it sets the hook, so a package that other programs embed must not.
package inherited

import (
	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/linux/signals"
)

// first holds each signal's action from before Go's first call about it. The assembly fills it, and marks the signal in isNoted.
var (
	first   [signals.Highest + 1]signals.Action
	isNoted [signals.Highest + 1]bool
)

// Restore ignores what was ignored when the process started, and SIGPIPE, and gives all else its default. Children inherit that.
// It must come before any use of os/signal.
func Restore() {
	for number := unix.Signal(1); number <= signals.Highest; number++ {
		wasIgnored := first[number].IsIgnored()
		if !isNoted[number] {
			wasIgnored = signals.IsIgnored(number)
		}
		switch {
		case number == unix.SIGCHLD: // With this one ignored, no child could be waited for.
		case number == unix.SIGPIPE, wasIgnored:
			signals.Ignore(number)
		default:
			signals.SetDefault(number)
		}
	}
	signals.DieOfSentFaults()
}
