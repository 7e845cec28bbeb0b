package signals

import (
	"os"
	"os/signal"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// A native library may handle a signal before Go is asked to catch it. Both then hear of it, as they do on .NET.

// Relays are the pieces of machine code that stand in front of the handlers, once a process can have native libraries.
type Relays struct {
	// ForGo leads to Go's handler, and ForLibrary to whichever a library has installed.
	ForGo, ForLibrary uintptr
	// IsShared marks the signals for which ForLibrary goes on to Go's handler.
	IsShared [Highest + 1]atomic.Bool
}

var (
	relays   atomic.Pointer[Relays]
	isCaught [Highest + 1]atomic.Bool
)

// firstGoAction is read before a library can have replaced it. Go has the same action for all signals, and always has one for SIGURG.
var firstGoAction = sync.OnceValue(func() Action { return exchange(unix.SIGURG, nil) })

// GoHandler returns the address of Go's own handler.
func GoHandler() uintptr { return firstGoAction().handler }

// goAction is what to install for a signal that Go is to get.
func goAction() Action {
	action := firstGoAction()
	if r := relays.Load(); r != nil {
		action.handler = r.ForGo
	}
	return action
}

// UseRelays puts one in front of Go's handler, now and wherever that is installed later.
func UseRelays(r *Relays) {
	// A library that is written in Go takes this one for its own scheduler.
	r.IsShared[unix.SIGURG].Store(true)
	relays.Store(r)
	for number := unix.Signal(1); number <= Highest; number++ {
		if Handler(number) == GoHandler() {
			giveToGo(number)
		}
	}
}

func giveToGo(number unix.Signal) {
	action := goAction()
	exchange(number, &action)
}

// HasLibraryHandler reports whether a native library handles a signal.
func HasLibraryHandler(number unix.Signal) bool {
	r := relays.Load()
	return r != nil && Handler(number) == r.ForLibrary
}

// RemoveLibraryHandler gives Go a signal that a native library handles, and leaves any other alone.
func RemoveLibraryHandler(number unix.Signal) {
	if !isReserved(number) && HasLibraryHandler(number) {
		giveToGo(number)
	}
}

// Catch sends a signal to a channel from now on.
func Catch(to chan<- os.Signal, number unix.Signal) {
	if f := fronts[number].Load(); f != nil {
		f.listener.Store(&to)
		signal.Notify(f.received, number)
	} else {
		signal.Notify(to, number)
	}
	wasCaught := isCaught[number].Swap(true)
	switch {
	case isReserved(number):
	case !HasLibraryHandler(number):
		giveToGo(number)
	case !wasCaught: // Otherwise the library has replaced Go's handler, and calls that if it wants to.
		relays.Load().IsShared[number].Store(true)
	}
}

// Release undoes Catch. The signal is left to the library that handles it, or else to its front or the system.
func Release(number unix.Signal) {
	isCaught[number].Store(false)
	if r := relays.Load(); r != nil && !isReserved(number) {
		r.IsShared[number].Store(false)
	}
	f := fronts[number].Load()
	if f != nil {
		f.listener.Store(nil)
	}
	switch {
	case HasLibraryHandler(number):
	case f != nil:
		f.listen(number)
	default:
		SetDefault(number)
	}
}
