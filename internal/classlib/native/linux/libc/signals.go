package libc

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/linux/signals"
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/interop"
	"github.com/vitro/vitro/internal/classlib/native/linux/system"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// A handler runs on the thread that raises its signal, or else on the class library's thread for signals. A confined runtime has only what it raises.
type signalActions struct {
	mu      sync.Mutex
	actions map[unix.Signal]action
}

// A signalSet is sigset_t, whose first word has all that Linux knows.
type signalSet [16]uint64

// An action is struct sigaction.
type action struct {
	handler mem.Addr
	_       signalSet // The mask, which is only given back.
	flags   uint32
	_       mem.Addr
}

const (
	byDefault, ignored mem.Addr = 0, 1
	firstRealTime               = 34
	highestSignal               = 64
	resetsHandler               = 1 << 31
)

func signalFunctions() table {
	onSet := func(do func(set *signalSet, bit uint64) int) function {
		return func(c call) int {
			if c.int(1) < 1 || c.int(1) > highestSignal {
				return c.fail(unix.EINVAL)
			}
			return do(at[signalSet](c, 0), 1<<(c.int(1)-1))
		}
	}
	assign := func(bits uint64) function {
		return func(c call) int { *at[signalSet](c, 0) = signalSet{bits}; return 0 }
	}
	return table{
		"kill":   func(c call) int { return c.kill(c.int(0), unix.Signal(c.int(1))) },
		"killpg": func(c call) int { return c.kill(-c.int(0), unix.Signal(c.int(1))) },
		"raise":  func(c call) int { return c.kill(os.Getpid(), unix.Signal(c.int(0))) },
		"signal": func(c call) int {
			old, err := c.replaceAction(unix.Signal(c.int(0)), &action{handler: c.pointer(1)})
			return int(old.handler) | c.fail(err)
		},
		"sigaction": func(c call) int {
			old, err := c.replaceAction(unix.Signal(c.int(0)), optional[action](c, 1))
			if err == nil && c.pointer(2) != 0 {
				*at[action](c, 2) = old
			}
			return c.fail(err)
		},
		"alarm": unconfined(func(c call) int {
			old, _ := unix.Setitimer(unix.ItimerReal, unix.Itimerval{Value: unix.Timeval{Sec: int64(c.mode(0))}}) // Any time is valid.
			return max(int(old.Value.Sec+old.Value.Usec/500_000), fromBool(old.Value.Usec > 0))
		}),
		"sigemptyset": assign(0), "sigfillset": assign(1<<64 - 1),
		"sigaddset":   onSet(func(set *signalSet, bit uint64) int { set[0] |= bit; return 0 }),
		"sigdelset":   onSet(func(set *signalSet, bit uint64) int { set[0] &^= bit; return 0 }),
		"sigismember": onSet(func(set *signalSet, bit uint64) int { return fromBool(set[0]&bit != 0) }),
		"strsignal": func(c call) int {
			number := unix.Signal(c.int(0))
			if number >= firstRealTime && number <= highestSignal {
				return c.constant(fmt.Sprint("Real-time signal ", int(number-firstRealTime)))
			} else if unix.SignalName(number) == "" {
				return c.constant(fmt.Sprint("Unknown signal ", c.int(0)))
			}
			return c.constant(strings.ToUpper(number.String()[:1]) + number.String()[1:])
		},
	}
}

// isFault lists the signals that belong to the runtime.
func isFault(number unix.Signal) bool { return slices.Contains(signals.Faults, os.Signal(number)) }

// replaceAction returns the old one, and only does that if the new one is nil.
func (c call) replaceAction(number unix.Signal, next *action) (action, error) {
	if number < 1 || number > highestSignal || next != nil && (!system.CanBeCaught(number) || signals.IsGos(number) || isFault(number)) {
		return action{}, unix.EINVAL
	}
	s := &c.signals
	s.mu.Lock()
	defer s.mu.Unlock()
	old, isKnown := s.actions[number]
	// SIGPIPE is ignored when .NET starts.
	if !isKnown && (number == unix.SIGPIPE || !c.Process.IsConfined() && signals.IsIgnored(number)) {
		old.handler = ignored
	}
	if next == nil {
		return old, nil
	}
	if s.actions == nil {
		s.actions = map[unix.Signal]action{}
	}
	s.actions[number] = *next
	switch {
	case next.handler == byDefault:
		c.shared().Intercept(number, nil)
	case next.handler != ignored:
		c.shared().Intercept(number, func(t *vm.Thread) { c.callOn(t, interop.Arguments{}).handle(number) })
	case !c.Process.IsConfined():
		signals.Ignore(number)
	}
	return old, nil
}

// handle runs a signal's action, unless that is the default.
func (c call) handle(number unix.Signal) (isHandled bool) {
	current, _ := c.replaceAction(number, nil) // A number that is no signal has the default.
	if current.handler > ignored {
		if current.flags&resetsHandler != 0 {
			_, _ = c.replaceAction(number, &action{}) // It was accepted before.
		}
		const infoSize = 128
		info := c.Thread.Stack.Scratch(infoSize)
		mem.Store(info, int32(number))
		c.marshaller.Caller(current.handler)(c.Thread, mem.Addr(number), info, 0)
	}
	return current.handler != byDefault
}

func (c call) kill(pid int, number unix.Signal) int {
	if pid == os.Getpid() {
		if number == 0 || c.handle(number) {
			return 0
		}
		// Go would take these for a crash of its own.
		if number == unix.SIGABRT || isFault(number) {
			c.die(vm.KilledBy(number).Status)
		}
	}
	return c.shared().OnProcess(pid, func() error { return unix.Kill(pid, number) })
}
