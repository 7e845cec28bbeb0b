package system

import (
	"os"
	"os/signal"
	"slices"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/linux/signals"
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// Signals delivers the process's signals to managed code, on a thread that starts when the first one is asked for. A confined runtime
// gets none of them, and its thread hears only of its children.
type Signals struct {
	children *Children
	// onContinue runs when the process continues after a stop, unless a handler cancels that.
	onContinue func(call)

	mu       sync.Mutex
	received chan os.Signal
	// bySignal is nil until one has a listener.
	bySignal map[unix.Signal]*listener
	// The managed functions to call.
	onSignal, onChild, onTerminalChange *types.Method
}

// A listener says who needs a signal.
type listener struct {
	// isRegistered is for PosixSignalRegistration, and isWatched for the terminal and the children.
	isRegistered, isWatched bool
	// intercept is the action that the C library was given, or nil. It takes the place of the default.
	intercept func(*vm.Thread)
}

// listenerOf needs the lock.
func (s *Signals) listenerOf(number unix.Signal) *listener {
	if s.bySignal == nil {
		s.bySignal = map[unix.Signal]*listener{}
	}
	if s.bySignal[number] == nil {
		s.bySignal[number] = new(listener)
	}
	return s.bySignal[number]
}

// portableSignals lists the signals of PosixSignal, whose values count down from -1.
var portableSignals = [...]unix.Signal{
	unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGTERM, unix.SIGCHLD,
	unix.SIGCONT, unix.SIGWINCH, unix.SIGTTIN, unix.SIGTTOU, unix.SIGTSTP,
}

func (s *Signals) functions() table {
	return table{
		"SetPosixSignalHandler": binding.Proc1(func(c call, handler mem.Addr) { s.setHandler(c, &s.onSignal, handler) }),
		"RegisterForSigChld": binding.Proc1(func(c call, handler mem.Addr) {
			s.setHandler(c, &s.onChild, handler)
			s.watchChildren(c)
		}),
		"SetTerminalInvalidationHandler": binding.Proc1(func(c call, handler mem.Addr) {
			s.setHandler(c, &s.onTerminalChange, handler)
			s.watch(c, unix.SIGWINCH, unix.SIGCONT)
		}),
		"GetPlatformSignalNumber": binding.Func1(func(_ call, signal int32) int32 {
			switch {
			case signal < 0 && -int(signal) <= len(portableSignals):
				return int32(portableSignals[-signal-1])
			case signal > 0 && signal <= int32(signals.Highest):
				return signal
			}
			return 0
		}),
		"EnablePosixSignalHandling": binding.Func1(func(c call, number int32) int32 {
			if !CanBeCaught(unix.Signal(number)) {
				c.Fail(unix.EINVAL)
				return 0
			}
			if signals.IsGos(unix.Signal(number)) {
				panic(vm.Unsupported("handling " + unix.SignalName(unix.Signal(number)) + ", which Go keeps for itself"))
			}
			s.changeListener(c, unix.Signal(number), func(l *listener) { l.isRegistered = true })
			return 1
		}),
		"DisablePosixSignalHandling": binding.Proc1(func(c call, number int32) {
			if CanBeCaught(unix.Signal(number)) {
				s.changeListener(c, unix.Signal(number), func(l *listener) { l.isRegistered = false })
			}
		}),
		"HandleNonCanceledPosixSignal": binding.Proc1(func(c call, number int32) { s.actByDefault(c, unix.Signal(number)) }),
	}
}

// CanBeCaught reports whether the C library lets a program handle a signal.
func CanBeCaught(number unix.Signal) bool {
	const cancelsThread, setsIDs = 32, 33
	isSignal := number > 0 && number <= signals.Highest
	return isSignal && !slices.Contains([]unix.Signal{unix.SIGKILL, unix.SIGSTOP, cancelsThread, setsIDs}, number)
}

func (s *Signals) setHandler(c call, handler **types.Method, pointer mem.Addr) {
	s.mu.Lock()
	defer s.mu.Unlock()
	*handler = c.Thread.Runtime.MethodAt(pointer)
}

func (s *Signals) watch(c call, numbers ...unix.Signal) {
	for _, number := range numbers {
		s.changeListener(c, number, func(l *listener) { l.isWatched = true })
	}
}

func (s *Signals) watchChildren(c call) {
	if inheritsOrphans(c) {
		s.watch(c, unix.SIGCHLD)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.startDelivering(c)
}

// changeListener leaves a signal that is ignored as it is. Under nohup, for example, no registration hears of a hang-up.
func (s *Signals) changeListener(c call, number unix.Signal, change func(*listener)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(s.listenerOf(number))
	if !c.Process.IsConfined() && !signals.IsIgnored(number) {
		s.applyListener(c, number)
	}
}

// applyListener needs the lock.
func (s *Signals) applyListener(c call, number unix.Signal) {
	l := s.listenerOf(number)
	if !l.isRegistered && !l.isWatched && l.intercept == nil {
		signals.Release(number)
		return
	}
	s.startDelivering(c)
	signals.Catch(s.received, number)
}

// Intercept gives a signal an action in place of its default, or with nil the default back. The class library's handlers run too.
func (s *Signals) Intercept(c call, number unix.Signal, action func(*vm.Thread)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.listenerOf(number).intercept = action
	if !c.Process.IsConfined() {
		signals.RemoveLibraryHandler(number)
		s.applyListener(c, number)
	}
}

// startDelivering needs the lock.
func (s *Signals) startDelivering(c call) {
	if s.received != nil {
		return
	}
	received := make(chan os.Signal, signals.Highest)
	thread := c.Thread.Runtime.Threads.New()
	thread.SetBackground(true)
	thread.OS.SetName(".NET SigHandler")
	err := thread.Start(0, func(t *vm.Thread) {
		s.deliverSignals(call{Thread: t, Process: c.Process}, received)
	})
	if err != nil {
		panic(vm.Failf(contract.OutOfMemoryException, "The thread for signals could not start: %v.", err))
	}
	s.received = received
}

func (s *Signals) deliverSignals(c call, received chan os.Signal) {
	defer signal.Stop(received)
	scope := c.Thread.Scope()
	for {
		var next os.Signal
		c.Thread.Block(func() {
			select {
			case next = <-received:
			case <-s.children.exits:
			case <-c.Thread.Runtime.Ended():
			}
		})
		if number, ok := next.(unix.Signal); ok {
			s.deliver(c, number)
		} else {
			s.reportExits(c)
		}
		c.Thread.Release(scope)
	}
}

func (s *Signals) reportExits(c call) {
	s.mu.Lock()
	onChild, onTerminalChange := s.onChild, s.onTerminalChange
	s.mu.Unlock()
	if onTerminalChange != nil {
		c.Thread.CallAsRoot(onTerminalChange)
	}
	if onChild != nil {
		const reapsAll, configuresConsole = 0, 1
		c.Thread.CallAsRoot(onChild, reapsAll, configuresConsole)
	}
	if inheritsOrphans(c) {
		s.children.reapOrphans()
	}
}

func (s *Signals) deliver(c call, number unix.Signal) {
	s.mu.Lock()
	onSignal := s.onSignal
	onTerminalChange := s.onTerminalChange
	l := *s.listenerOf(number)
	s.mu.Unlock()
	if l.intercept != nil {
		l.intercept(c.Thread)
	}
	if onTerminalChange != nil && (number == unix.SIGWINCH || number == unix.SIGCONT || number == unix.SIGCHLD) {
		c.Thread.CallAsRoot(onTerminalChange)
	}
	if number == unix.SIGCHLD && inheritsOrphans(c) {
		s.children.reapOrphans()
	}
	portable := -1 - slices.Index(portableSignals[:], number)
	isTaken := false
	if l.isRegistered && onSignal != nil {
		result := c.Thread.CallAsRoot(onSignal, mem.Word(number), mem.Word(portable))
		isTaken = int32(result) != 0
	}
	if !isTaken {
		s.actByDefault(c, number)
	}
}

// actByDefault is for a signal that was caught, and that no registration has cancelled. As on .NET, it does not stop the process.
func (s *Signals) actByDefault(c call, number unix.Signal) {
	s.mu.Lock()
	isIntercepted := s.listenerOf(number).intercept != nil
	s.mu.Unlock()
	switch number {
	case unix.SIGCONT:
		s.onContinue(c)
	case unix.SIGTSTP, unix.SIGTTIN, unix.SIGTTOU, unix.SIGCHLD, unix.SIGURG, unix.SIGWINCH:
	default:
		if !isIntercepted && CanBeCaught(number) && !signals.IsIgnored(number) && !signals.HasLibraryHandler(number) {
			c.Thread.Exit(vm.KilledBy(number))
		}
	}
}
