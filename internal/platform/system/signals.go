package system

import (
	"os"
	"os/signal"
	"slices"
	"sync"

	"github.com/vitro/vitro/internal/binding"
	"github.com/vitro/vitro/internal/mem"
	"github.com/vitro/vitro/internal/platform"
	"github.com/vitro/vitro/internal/types"
	"github.com/vitro/vitro/internal/vm"
	"golang.org/x/sys/unix"
)

// Signals reach managed code on a thread of its own, which starts when the first one is asked for.
type signals struct {
	mu       sync.Mutex
	received chan os.Signal
	wanted   map[unix.Signal]bool
	// intercepted has the actions that the C library was given. Each takes the place of a signal's default.
	intercepted map[unix.Signal]func(*vm.Thread)
	// The managed functions to call.
	onSignal, onChild, onTerminalChange *types.Method
}

// portableSignals lists the signals of PosixSignal, whose values count down from -1.
var portableSignals = [...]unix.Signal{
	unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGTERM, unix.SIGCHLD, unix.SIGCONT, unix.SIGWINCH, unix.SIGTTIN, unix.SIGTTOU, unix.SIGTSTP,
}

func signalFunctions() table {
	registers := func(handler func(*signals) **types.Method, needed ...unix.Signal) binding.Function[call] {
		return binding.Proc1(func(c call, pointer mem.Addr) {
			c.signals.mu.Lock()
			defer c.signals.mu.Unlock()
			*handler(&c.signals) = c.MethodAt(pointer)
			if c.listen(needed...); c.signals.onChild != nil {
				c.startDelivering()
			}
		})
	}
	want := func(c call, number int32, isWanted bool) {
		c.signals.mu.Lock()
		defer c.signals.mu.Unlock()
		c.listen(unix.Signal(number))
		if c.signals.wanted == nil {
			c.signals.wanted = map[unix.Signal]bool{}
		}
		c.signals.wanted[unix.Signal(number)] = isWanted
	}
	return table{
		"InitializeTerminalAndSignalHandling": binding.Func0(func(call) int32 { return 1 }),
		"SetPosixSignalHandler":               registers(func(s *signals) **types.Method { return &s.onSignal }),
		"RegisterForSigChld":                  registers(func(s *signals) **types.Method { return &s.onChild }),
		"SetTerminalInvalidationHandler": registers(func(s *signals) **types.Method { return &s.onTerminalChange },
			unix.SIGWINCH, unix.SIGCONT, unix.SIGINT, unix.SIGTERM, unix.SIGQUIT),
		"GetPlatformSignalNumber": binding.Func1(func(_ call, signal int32) int32 {
			const highest = 64
			switch {
			case signal < 0 && int(-signal) <= len(portableSignals):
				return int32(portableSignals[-signal-1])
			case signal > 0 && signal <= highest:
				return signal
			}
			return 0
		}),
		"EnablePosixSignalHandling": binding.Func1(func(c call, number int32) int32 {
			if signal := unix.Signal(number); signal == unix.SIGKILL || signal == unix.SIGSTOP {
				return c.Fail(unix.EINVAL) + 1
			}
			want(c, number, true)
			return 1
		}),
		"DisablePosixSignalHandling": binding.Proc1(func(c call, number int32) { want(c, number, false) }),
		"HandleNonCanceledPosixSignal": binding.Proc1(func(c call, number int32) {
			c.signals.mu.Lock()
			intercept := c.signals.intercepted[unix.Signal(number)]
			if c.signals.mu.Unlock(); intercept == nil {
				c.actByDefault(unix.Signal(number))
			}
		}),
	}
}

// listen needs the lock. The process's signals are not those of a confined runtime.
func (c call) listen(to ...unix.Signal) {
	if c.World.IsConfined() {
		return
	}
	for _, one := range to {
		c.startDelivering()
		signal.Notify(c.signals.received, one)
	}
}

// intercept goes on listening when the action is nil, since Go cannot give back the default of a signal that was ignored.
func (c call) intercept(number unix.Signal, action func(*vm.Thread)) {
	s := &c.signals
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.intercepted == nil {
		s.intercepted = map[unix.Signal]func(*vm.Thread){}
	}
	s.intercepted[number] = action
	// Only the system can stop the process.
	if action == nil && stopsProcess(number) && !s.wanted[number] && !c.World.IsConfined() {
		signal.Reset(number)
		return
	}
	c.listen(number)
}

func stopsProcess(number unix.Signal) bool {
	return number == unix.SIGTTIN || number == unix.SIGTTOU || number == unix.SIGTSTP
}

func (c call) startDelivering() {
	if s := &c.signals; s.received == nil {
		s.received = make(chan os.Signal, 64)
		thread := c.NewThread()
		thread.SetBackground(true)
		if err := thread.Start(0, func(t *vm.Thread) { call{platform.Call{Thread: t, World: c.World}, c.Library}.deliverSignals() }); err != nil {
			panic(vm.Failf("System.OutOfMemoryException", "The thread for signals could not start: %v.", err))
		}
	}
}

func (c call) deliverSignals() {
	s := &c.signals
	defer signal.Stop(s.received)
	for scope := c.Scope(); ; c.Release(scope) {
		var next os.Signal = unix.SIGCHLD
		isExit := false
		c.Block(func() {
			select {
			case next = <-s.received:
			case <-c.children.exits:
				isExit = true
			case <-c.Ended():
			}
		})
		number := next.(unix.Signal)
		s.mu.Lock()
		onSignal, onChild, onTerminalChange, isWanted := s.onSignal, s.onChild, s.onTerminalChange, s.wanted[number]
		intercept := s.intercepted[number]
		s.mu.Unlock()
		if intercept != nil && !isExit {
			intercept(c.Thread)
		}
		if onTerminalChange != nil && (number == unix.SIGWINCH || number == unix.SIGCONT || number == unix.SIGCHLD) {
			c.CallAsRoot(onTerminalChange)
		}
		if isExit {
			c.CallAsRoot(onChild, 0, 1)
			continue
		}
		portable := -1 - slices.Index(portableSignals[:], number)
		if isTaken := isWanted && int32(c.CallAsRoot(onSignal, mem.Addr(number), mem.Addr(portable))) != 0; !isTaken && intercept == nil {
			c.actByDefault(number)
		}
	}
}

// actByDefault ends the program, unless the signal is one that is ignored or only stops it.
func (c call) actByDefault(number unix.Signal) {
	if !stopsProcess(number) && !slices.Contains([]unix.Signal{unix.SIGCHLD, unix.SIGCONT, unix.SIGWINCH, unix.SIGURG, unix.SIGPIPE}, number) {
		c.Exit(vm.Outcome{Status: killedBy + int(number)})
	}
}
