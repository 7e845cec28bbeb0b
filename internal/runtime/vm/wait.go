package vm

import (
	"sync/atomic"
	"time"

	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// Signal leaves a token in a channel that has room for one, unless one is there.
func Signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// TryReceive receives from a channel if that needs no wait.
func TryReceive(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// Forever is a timeout that never passes.
const Forever time.Duration = -1

// Milliseconds converts one of .NET's timeouts, where -1 is Forever.
func Milliseconds(timeout int32) time.Duration {
	return max(time.Duration(timeout)*time.Millisecond, Forever)
}

// A WaitMode says whether Thread.Interrupt ends a wait.
type WaitMode bool

// The modes.
const (
	Uninterruptible WaitMode = false
	Interruptible   WaitMode = true
)

// Waits is how a thread waits, and how others interrupt that.
type Waits struct {
	thread *Thread
	// wake ends a wait, so that the thread looks whether it has been interrupted or asked to bind itself.
	wake          chan struct{}
	isWaiting     atomic.Bool
	isInterrupted atomic.Bool
	// isWorker says that the thread is one of the pool's, and counts among the runtime's [Workers] unless it waits.
	isWorker bool
	// cause and isEndless are for a [Standstill]. The latter says that the thread is in a wait that has no timeout.
	cause     Cause
	isEndless bool
}

// A Cause is what a thread waits for, as far as the runtime knows. At most one field is set.
type Cause struct {
	// Entry is an object whose monitor it wants, and Pulse one on whose monitor it waits.
	Entry, Pulse Object
	// End is a thread that it has joined.
	End *Thread
	// Initializer is a type whose initializer another thread runs.
	Initializer *types.Type
}

// SetCause says why the thread's next waits happen, and returns the cause that the caller must put back after them.
func (w *Waits) SetCause(cause Cause) (outer Cause) {
	outer = w.cause
	w.cause = cause
	return outer
}

// BecomeWorker says that the thread is one of the pool's.
func (w *Waits) BecomeWorker() {
	if !w.isWorker {
		w.isWorker = true
		w.thread.Runtime.Workers.noteAwake()
	}
}

// Await receives from a channel, which may be nil, and reports whether it did in time.
func (w *Waits) Await(signal <-chan struct{}, timeout time.Duration, mode WaitMode) (received bool) {
	var expired <-chan time.Time
	if timeout != Forever {
		timer := time.NewTimer(timeout)
		defer timer.Stop()
		expired = timer.C
	}
	if mode == Interruptible {
		w.SetWaiting(true)
		defer w.SetWaiting(false)
	}
	if w.isWorker {
		workers := &w.thread.Runtime.Workers
		workers.noteAsleep()
		defer workers.noteAwake()
	}
	for isOver := false; !isOver; {
		if mode == Interruptible {
			w.CheckInterrupt()
		}
		w.isEndless = timeout == Forever
		w.thread.Block(func() {
			select {
			case <-signal:
				received, isOver = true, true
			case <-expired:
				// A select picks at random among the cases that are ready.
				received = TryReceive(signal)
				isOver = true
			case <-w.wake:
			case <-w.thread.Runtime.Ended():
			}
		})
		w.isEndless = false
	}
	return received
}

// AwaitInContext is an interruptible Await that the thread's SynchronizationContext carries out, if it has asked to.
func (w *Waits) AwaitInContext(signal <-chan struct{}, timeout time.Duration) (received bool) {
	if w.thread.Managed == 0 {
		return w.Await(signal, timeout, Interruptible)
	}
	return w.thread.Runtime.Host.AwaitInContext(w.thread, signal, timeout)
}

// awaitAs leaves a wait that can be interrupted to the context.
func (w *Waits) awaitAs(mode WaitMode, signal <-chan struct{}, timeout time.Duration) (received bool) {
	if mode == Interruptible {
		return w.AwaitInContext(signal, timeout)
	}
	return w.Await(signal, timeout, mode)
}

// IsWaiting reports whether the thread is in a wait that its ThreadState shows. Any goroutine may ask.
func (w *Waits) IsWaiting() bool { return w.isWaiting.Load() }

// SetWaiting changes that.
func (w *Waits) SetWaiting(isWaiting bool) { w.isWaiting.Store(isWaiting) }

// Interrupt makes the thread's current or next interruptible wait throw. Any goroutine may call it.
func (w *Waits) Interrupt() {
	w.isInterrupted.Store(true)
	Signal(w.wake)
}

// TakeInterrupt reports whether the thread has been interrupted, and forgets it.
func (w *Waits) TakeInterrupt() bool { return w.isInterrupted.Load() && w.isInterrupted.Swap(false) }

// CheckInterrupt throws if the thread has been interrupted.
func (w *Waits) CheckInterrupt() {
	if w.TakeInterrupt() {
		panic(Fail(contract.ThreadInterruptedException))
	}
}
