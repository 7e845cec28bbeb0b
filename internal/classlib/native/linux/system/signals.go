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
	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// Signals reach managed code on a thread of its own, which starts when the first one is asked for. The process's signals are not
// those of a confined runtime, whose thread hears only of its children.
type listeners struct {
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

func (l *listeners) of(number unix.Signal) *listener {
	if l.bySignal == nil {
		l.bySignal = map[unix.Signal]*listener{}
	}
	if l.bySignal[number] == nil {
		l.bySignal[number] = new(listener)
	}
	return l.bySignal[number]
}

// portableSignals lists the signals of PosixSignal, whose values count down from -1.
var portableSignals = [...]unix.Signal{
	unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGTERM, unix.SIGCHLD, unix.SIGCONT, unix.SIGWINCH, unix.SIGTTIN, unix.SIGTTOU, unix.SIGTSTP,
}

func signalFunctions() table {
	return table{
		"SetPosixSignalHandler": binding.Proc1(func(c call, handler mem.Addr) { c.setHandler(&c.listeners.onSignal, handler) }),
		"RegisterForSigChld": binding.Proc1(func(c call, handler mem.Addr) {
			c.setHandler(&c.listeners.onChild, handler)
			c.watchChildren()
		}),
		"SetTerminalInvalidationHandler": binding.Proc1(func(c call, handler mem.Addr) {
			c.setHandler(&c.listeners.onTerminalChange, handler)
			c.watch(unix.SIGWINCH, unix.SIGCONT)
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
			c.changeListener(unix.Signal(number), func(l *listener) { l.isRegistered = true })
			return 1
		}),
		"DisablePosixSignalHandling": binding.Proc1(func(c call, number int32) {
			if CanBeCaught(unix.Signal(number)) {
				c.changeListener(unix.Signal(number), func(l *listener) { l.isRegistered = false })
			}
		}),
		"HandleNonCanceledPosixSignal": binding.Proc1(func(c call, number int32) { c.actByDefault(unix.Signal(number)) }),
	}
}

// CanBeCaught reports whether the C library lets a program handle a signal.
func CanBeCaught(number unix.Signal) bool {
	const cancelsThread, setsIDs = 32, 33
	isSignal := number > 0 && number <= signals.Highest
	return isSignal && !slices.Contains([]unix.Signal{unix.SIGKILL, unix.SIGSTOP, cancelsThread, setsIDs}, number)
}

func (c call) setHandler(handler **types.Method, pointer mem.Addr) {
	c.listeners.mu.Lock()
	defer c.listeners.mu.Unlock()
	*handler = c.Thread.Runtime.MethodAt(pointer)
}

func (c call) watch(numbers ...unix.Signal) {
	for _, number := range numbers {
		c.changeListener(number, func(l *listener) { l.isWatched = true })
	}
}

func (c call) watchChildren() {
	if c.inheritsOrphans() {
		c.watch(unix.SIGCHLD)
	}
	c.listeners.mu.Lock()
	defer c.listeners.mu.Unlock()
	c.startDelivering()
}

// changeListener leaves a signal that is ignored as it is. Under nohup, for example, no registration hears of a hang-up.
func (c call) changeListener(number unix.Signal, change func(*listener)) {
	c.listeners.mu.Lock()
	defer c.listeners.mu.Unlock()
	change(c.listeners.of(number))
	if !c.Process.IsConfined() && !signals.IsIgnored(number) {
		c.applyListener(number)
	}
}

// applyListener needs the lock.
func (c call) applyListener(number unix.Signal) {
	if l := c.listeners.of(number); !l.isRegistered && !l.isWatched && l.intercept == nil {
		signals.SetDefault(number)
		return
	}
	c.startDelivering()
	signals.Catch(c.listeners.received, number)
}

func (c call) intercept(number unix.Signal, action func(*vm.Thread)) {
	c.listeners.mu.Lock()
	defer c.listeners.mu.Unlock()
	c.listeners.of(number).intercept = action
	if !c.Process.IsConfined() {
		c.applyListener(number)
	}
}

// startDelivering needs the lock.
func (c call) startDelivering() {
	if c.listeners.received != nil {
		return
	}
	received := make(chan os.Signal, signals.Highest)
	thread := c.Thread.Runtime.Threads.New()
	thread.SetBackground(true)
	thread.OS.SetName(".NET SigHandler")
	err := thread.Start(0, func(t *vm.Thread) {
		call{platform.Call{Thread: t, Process: c.Process}, c.Library}.deliverSignals(received)
	})
	if err != nil {
		panic(vm.Failf(contract.OutOfMemoryException, "The thread for signals could not start: %v.", err))
	}
	c.listeners.received = received
}

func (c call) deliverSignals(received chan os.Signal) {
	defer signal.Stop(received)
	for scope := c.Thread.Scope(); ; c.Thread.Release(scope) {
		var next os.Signal
		c.Thread.Block(func() {
			select {
			case next = <-received:
			case <-c.children.exits:
			case <-c.Thread.Runtime.Ended():
			}
		})
		if number, ok := next.(unix.Signal); ok {
			c.deliver(number)
		} else {
			c.reportExits()
		}
	}
}

func (c call) reportExits() {
	c.listeners.mu.Lock()
	onChild, onTerminalChange := c.listeners.onChild, c.listeners.onTerminalChange
	c.listeners.mu.Unlock()
	if onTerminalChange != nil {
		c.Thread.CallAsRoot(onTerminalChange)
	}
	if onChild != nil {
		const reapsAll, configuresConsole = 0, 1
		c.Thread.CallAsRoot(onChild, reapsAll, configuresConsole)
	}
	if c.inheritsOrphans() {
		c.children.reapOrphans()
	}
}

func (c call) deliver(number unix.Signal) {
	c.listeners.mu.Lock()
	onSignal := c.listeners.onSignal
	onTerminalChange := c.listeners.onTerminalChange
	l := *c.listeners.of(number)
	c.listeners.mu.Unlock()
	if l.intercept != nil {
		l.intercept(c.Thread)
	}
	if onTerminalChange != nil && (number == unix.SIGWINCH || number == unix.SIGCONT || number == unix.SIGCHLD) {
		c.Thread.CallAsRoot(onTerminalChange)
	}
	if number == unix.SIGCHLD && c.inheritsOrphans() {
		c.children.reapOrphans()
	}
	portable := -1 - slices.Index(portableSignals[:], number)
	isTaken := l.isRegistered && onSignal != nil && int32(c.Thread.CallAsRoot(onSignal, mem.Addr(number), mem.Addr(portable))) != 0
	if !isTaken {
		c.actByDefault(number)
	}
}

// actByDefault is for a signal that was caught, and that no registration has cancelled. As on .NET, it does not stop the process.
func (c call) actByDefault(number unix.Signal) {
	c.listeners.mu.Lock()
	isIntercepted := c.listeners.of(number).intercept != nil
	c.listeners.mu.Unlock()
	switch number {
	case unix.SIGCONT:
		c.resumeTerminal()
	case unix.SIGTSTP, unix.SIGTTIN, unix.SIGTTOU, unix.SIGCHLD, unix.SIGURG, unix.SIGWINCH:
	default:
		if !isIntercepted && CanBeCaught(number) && !signals.IsIgnored(number) {
			c.Thread.Exit(vm.KilledBy(number))
		}
	}
}
