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
	endOnce sync.Once
	outcome Outcome
	isEnded atomic.Bool
	// lifetime is done once outcome is set.
	lifetime    context.Context
	endLifetime context.CancelFunc
	users       users
}

// users counts the threads that may touch a runtime's memory.
type users struct {
	mu       sync.Mutex
	count    int
	isClosed bool
	gone     chan struct{}
}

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
	rt.endOnce.Do(func() {
		rt.outcome = outcome
		rt.isEnded.Store(true)
		rt.users.close()
		rt.endLifetime()
		rt.world.interruptAll()
	})
}

// Contain is deferred by a goroutine that works for the runtime, so that a fault there ends that and not the process.
func (rt *Runtime) Contain() {
	if failure := recover(); failure != nil {
		rt.End(Outcome{Status: StatusFailed, Err: AsInternalError(failure)})
	}
}

// Lifetime is done when the runtime has ended.
func (rt *Runtime) Lifetime() context.Context { return rt.lifetime }

// Ended is closed then.
func (rt *Runtime) Ended() <-chan struct{} { return rt.lifetime.Done() }

// IsEnded reports whether it is about to be.
func (rt *Runtime) IsEnded() bool { return rt.isEnded.Load() }

// LeaveIfEnded is for Go code that works long with no poll. Unlike one, it lets no collection in.
func (t *Thread) LeaveIfEnded() {
	if t.IsEnded() {
		panic(ended{})
	}
}

// Wait returns how the runtime ended, once it has.
func (rt *Runtime) Wait() Outcome {
	<-rt.Ended()
	return rt.outcome
}

// Vacate returns a channel that is closed when the last thread has left a runtime that has ended. It must be
// repeated until then, since it can miss a thread that is just being returned.
func (rt *Runtime) Vacate() <-chan struct{} {
	for _, t := range rt.world.interruptAll() {
		t.retireIfIdle()
	}
	return rt.users.gone
}

// Close frees the memory of a runtime that is vacated.
func (rt *Runtime) Close() error { return errors.Join(rt.Heap.Close(), rt.Blocks.Close()) }
