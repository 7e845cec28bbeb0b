package signals

import (
	"os"
	"os/signal"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// A front hears of a signal before the program does, and takes the place of its default.
type front struct {
	received chan os.Signal
	// listener is the channel that Catch was given, or nil.
	listener atomic.Pointer[chan<- os.Signal]
}

var fronts [Highest + 1]atomic.Pointer[front]

// Precede has a function called each time that a signal arrives. After it comes whoever catches the signal, or else a second function.
// It must come before the program starts, and does nothing for a signal that is ignored.
func Precede(number unix.Signal, first, byDefault func()) {
	if IsIgnored(number) {
		return
	}
	f := &front{received: make(chan os.Signal, 1)}
	fronts[number].Store(f)
	f.listen(number)
	go func() {
		for range f.received {
			first()
			if to := f.listener.Load(); to != nil {
				*to <- number
			} else if !HasLibraryHandler(number) {
				byDefault()
			}
		}
	}()
}

func (f *front) listen(number unix.Signal) {
	signal.Notify(f.received, number)
	giveToGo(number)
}
