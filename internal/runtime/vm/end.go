package vm

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"syscall"
)

// An Outcome is how a runtime ended.
type Outcome struct {
	Status int
	// Err is nil if the program chose its status itself.
	Err error
	// Signal is the one that ended the program, or zero.
	Signal syscall.Signal
	// Thread is the one that ended it, or nil if that was done from outside.
	Thread *Thread
}

// KilledBy returns the outcome of a signal that ends a program. Its status is the one that a shell would show.
func KilledBy(signal syscall.Signal) Outcome {
	const firstStatus = 128
	return Outcome{Status: firstStatus + int(signal), Signal: signal}
}

// The reasons for which a runtime crashes.
var (
	ErrUnhandled     = errors.New("unhandled exception")
	ErrStackOverflow = errors.New("stack overflow")
	ErrFault         = errors.New("access to protected memory")
	ErrFailFast      = errors.New("the program called FailFast")
	ErrOutOfMemory   = errors.New("the memory limit is reached")
)

// StatusAborted is the exit status of a crash, as on .NET. StatusFailed is that of a fault in the runtime itself.
const (
	StatusAborted = 134
	StatusFailed  = 125
)

// ErrEnded reports that a runtime takes no more threads.
var ErrEnded = errors.New("the runtime has ended")

// An ending is how far a runtime is on its way out.
type ending struct {
	once    sync.Once
	outcome Outcome
	isEnded atomic.Bool
	// lifetime is done once outcome is set.
	lifetime context.Context
	cancel   context.CancelFunc
	users    users
}

func (e *ending) init() {
	e.lifetime, e.cancel = context.WithCancel(context.Background())
	e.users.gone = make(chan struct{})
}

// users counts the threads that may touch a runtime's memory.
type users struct {
	mu       sync.Mutex
	count    int
	isClosed bool
	gone     chan struct{}
}

// add reports false once the runtime has ended.
func (u *users) add() bool {
	u.mu.Lock()
	defer u.mu.Unlock()
	if !u.isClosed {
		u.count++
	}
	return !u.isClosed
}

func (u *users) done() { u.change(func() { u.count-- }) }

func (u *users) close() { u.change(func() { u.isClosed = true }) }

func (u *users) change(edit func()) {
	u.mu.Lock()
	defer u.mu.Unlock()
	edit()
	if u.isClosed && u.count == 0 {
		close(u.gone)
	}
}

// End stops the runtime, unless it has already ended. Its threads stop at their next poll, and run no finally blocks.
func (rt *Runtime) End(outcome Outcome) {
	e := &rt.ending
	e.once.Do(func() {
		if rt.BeforeEnd != nil {
			rt.BeforeEnd()
		}
		e.outcome = outcome
		e.isEnded.Store(true)
		e.users.close()
		e.cancel()
		rt.Threads.tripPolls()
	})
}

// EndOnPanic is deferred by a goroutine that works for the runtime, so that a fault there ends that and not the process.
func (rt *Runtime) EndOnPanic() {
	if failure := recover(); failure != nil {
		rt.End(Outcome{Status: StatusFailed, Err: FatalError(failure)})
	}
}

// Lifetime is done when the runtime has ended.
func (rt *Runtime) Lifetime() context.Context { return rt.ending.lifetime }

// Ended is closed when the runtime has ended.
func (rt *Runtime) Ended() <-chan struct{} { return rt.ending.lifetime.Done() }

// IsEnded reports whether the runtime has begun to end.
func (rt *Runtime) IsEnded() bool { return rt.ending.isEnded.Load() }

// Wait returns how the runtime ended, once it has.
func (rt *Runtime) Wait() Outcome {
	<-rt.Ended()
	return rt.ending.outcome
}

// Drain returns a channel that is closed when the last thread has left a runtime that has ended. It must be
// repeated until then, since it can miss a borrowed thread that is just being returned.
func (rt *Runtime) Drain() <-chan struct{} {
	for _, t := range rt.Threads.tripPolls() {
		t.Loan.retireIfIdle()
	}
	return rt.ending.users.gone
}
