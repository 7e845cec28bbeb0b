package vm

import "time"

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

// Await receives from a channel, which may be nil, and reports whether it did in time.
func (t *Thread) Await(signal <-chan struct{}, timeout time.Duration, mode WaitMode) (received bool) {
	var expired <-chan time.Time
	if timeout != Forever {
		timer := time.NewTimer(timeout)
		defer timer.Stop()
		expired = timer.C
	}
	if mode == Interruptible {
		t.SetWaiting(true)
		defer t.SetWaiting(false)
	}
	for isOver := false; !isOver; {
		if mode == Interruptible {
			t.CheckInterrupt()
		}
		t.Block(func() {
			select {
			case <-signal:
				received, isOver = true, true
			case <-expired:
				// A select picks at random among the cases that are ready.
				received = TryReceive(signal)
				isOver = true
			case <-t.attention:
			case <-t.Ended():
			}
		})
	}
	return received
}

// AwaitInContext is an interruptible Await that the thread's SynchronizationContext carries out, if it has asked to.
func (t *Thread) AwaitInContext(signal <-chan struct{}, timeout time.Duration) (received bool) {
	if t.Managed == 0 {
		return t.Await(signal, timeout, Interruptible)
	}
	return t.Host.AwaitInContext(t, signal, timeout)
}

// awaitAs leaves a wait that can be interrupted to the context.
func (t *Thread) awaitAs(mode WaitMode, signal <-chan struct{}, timeout time.Duration) (received bool) {
	if mode == Interruptible {
		return t.AwaitInContext(signal, timeout)
	}
	return t.Await(signal, timeout, mode)
}

// IsWaiting reports whether the thread is in a wait that its ThreadState shows. Any goroutine may ask.
func (t *Thread) IsWaiting() bool { return t.isWaiting.Load() }

// SetWaiting changes that.
func (t *Thread) SetWaiting(isWaiting bool) { t.isWaiting.Store(isWaiting) }

// Interrupt makes the thread's current or next interruptible wait throw. Any goroutine may call it.
func (t *Thread) Interrupt() {
	t.isInterrupted.Store(true)
	Signal(t.attention)
}

// TakeInterrupt reports whether the thread has been interrupted, and forgets it.
func (t *Thread) TakeInterrupt() bool { return t.isInterrupted.Load() && t.isInterrupted.Swap(false) }

// CheckInterrupt throws if the thread has been interrupted.
func (t *Thread) CheckInterrupt() {
	if t.TakeInterrupt() {
		panic(Fail("System.Threading.ThreadInterruptedException"))
	}
}
