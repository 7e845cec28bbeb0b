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

// signalActions holds what the program has asked to happen at each signal.
//
// A handler runs on the thread that raises its signal, or else on the class library's thread for signals.
// A confined runtime has only what it raises.
type signalActions struct {
	delivery   *system.Signals
	children   *system.Children
	marshaller *interop.Marshaller
	ending     *ending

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

func (s *signalActions) functions() table {
	onSet := func(do func(set *signalSet, bit uint64) int) function {
		return func(c call) int {
			if c.int(1) < 1 || c.int(1) > highestSignal {
				return c.fail(unix.EINVAL)
			}
			return do(at[signalSet](c, 0), 1<<(c.int(1)-1))
		}
	}
	assign := func(bits uint64) function {
		return func(c call) int {
			*at[signalSet](c, 0) = signalSet{bits}
			return 0
		}
	}
	return table{
		"kill":   func(c call) int { return s.kill(c, c.int(0), unix.Signal(c.int(1))) },
		"killpg": func(c call) int { return s.kill(c, -c.int(0), unix.Signal(c.int(1))) },
		"raise":  func(c call) int { return s.kill(c, c.process.ID(), unix.Signal(c.int(0))) },
		"signal": func(c call) int {
			old, err := s.replaceAction(c, unix.Signal(c.int(0)), &action{handler: c.pointer(1)})
			return c.result(int(old.handler), err)
		},
		"sigaction": func(c call) int {
			old, err := s.replaceAction(c, unix.Signal(c.int(0)), optional[action](c, 1))
			if err == nil && c.pointer(2) != 0 {
				*at[action](c, 2) = old
			}
			return c.fail(err)
		},
		"alarm": unconfined(func(c call) int {
			old, _ := unix.Setitimer(unix.ItimerReal, unix.Itimerval{Value: unix.Timeval{Sec: int64(c.mode(0))}}) // Any time is valid.
			return max(int(old.Value.Sec+old.Value.Usec/500_000), fromBool(old.Value.Usec > 0))
		}),
		"sigemptyset": assign(0),
		"sigfillset":  assign(1<<64 - 1),
		"sigaddset": onSet(func(set *signalSet, bit uint64) int {
			set[0] |= bit
			return 0
		}),
		"sigdelset": onSet(func(set *signalSet, bit uint64) int {
			set[0] &^= bit
			return 0
		}),
		"sigismember": onSet(func(set *signalSet, bit uint64) int { return fromBool(set[0]&bit != 0) }),
		"strsignal": func(c call) int {
			number := unix.Signal(c.int(0))
			if number >= firstRealTime && number <= highestSignal {
				return c.constant(fmt.Sprint("Real-time signal ", int(number-firstRealTime)))
			}
			if unix.SignalName(number) == "" {
				return c.constant(fmt.Sprint("Unknown signal ", c.int(0)))
			}
			return c.constant(strings.ToUpper(number.String()[:1]) + number.String()[1:])
		},
	}
}

// isFault reports whether the processor raises a signal, which then belongs to the runtime.
func isFault(number unix.Signal) bool { return slices.Contains(signals.Faults, os.Signal(number)) }

// replaceAction sets a signal's action, unless the next is nil, and returns the old one.
func (s *signalActions) replaceAction(c call, number unix.Signal, next *action) (action, error) {
	if number < 1 || number > highestSignal || next != nil && (!system.CanBeCaught(number) || signals.IsGos(number) || isFault(number)) {
		return action{}, unix.EINVAL
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	old, isKnown := s.actions[number]
	// SIGPIPE is ignored when .NET starts.
	if !isKnown && (number == unix.SIGPIPE || !c.process.IsConfined() && signals.IsIgnored(number)) {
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
		s.delivery.Intercept(c.platform(), number, nil)
	case next.handler != ignored:
		s.delivery.Intercept(c.platform(), number, func(t *vm.Thread) {
			s.handle(call{thread: t, process: c.process, descriptors: c.descriptors, static: c.static}, number)
		})
	case !c.process.IsConfined():
		signals.Ignore(number)
	}
	return old, nil
}

// handle runs a signal's action, unless that is the default.
func (s *signalActions) handle(c call, number unix.Signal) (isHandled bool) {
	current, _ := s.replaceAction(c, number, nil) // A number that is no signal has the default.
	if current.handler > ignored {
		if current.flags&resetsHandler != 0 {
			_, _ = s.replaceAction(c, number, &action{}) // It was accepted before.
		}
		const infoSize = 128
		info := c.thread.Stack.Scratch(infoSize)
		mem.Store(info, int32(number))
		s.marshaller.Caller(current.handler)(c.thread, mem.Word(number), info.Word(), 0)
	}
	return current.handler != byDefault
}

func (s *signalActions) kill(c call, pid int, number unix.Signal) int {
	if pid == c.process.ID() {
		if number == 0 {
			return 0
		}
		isHandled := s.handle(c, number)
		if isHandled {
			return 0
		}
		// Go would take these for a crash of its own.
		if number == unix.SIGABRT || isFault(number) {
			s.ending.die(c, vm.KilledBy(number).Status)
		}
	}
	return int(s.children.OnProcess(c.platform(), int32(pid), func() error { return unix.Kill(pid, number) }))
}
