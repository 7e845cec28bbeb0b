package vm

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/runtime/gc"
)

// An object's lock word holds its owner, how often that has entered again, and whether others wait. Generated code
// handles the case of one owner alone. Waiting threads are listed by the object's address, since their stacks pin it.
const (
	lockOwnerMask = 1<<16 - 1
	lockReentry   = 1 << 16
	lockReentries = lockContended - lockReentry
	lockContended = 1 << 31
)

type monitors struct {
	mu          sync.Mutex
	queues      map[Object]*monitorQueues
	contentions atomic.Int64
}

type (
	waiter        chan struct{}
	monitorQueues struct{ entering, waiting []waiter }
)

// A deepLock counts the entries that do not fit the lock word. Its handle keeps the object in place.
type deepLock struct {
	pin   gc.Handle
	count int
}

func lockOf(o Object) *atomic.Uint32 { return mem.At[atomic.Uint32](o.At(abi.LockOffset)) }

// edit changes an object's queues under the lock.
func (m *monitors) edit(o Object, change func(*monitorQueues)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	q := m.queues[o]
	if q == nil {
		q = new(monitorQueues)
	}
	change(q)
	if len(q.entering)+len(q.waiting) == 0 {
		delete(m.queues, o)
	} else {
		m.queues[o] = q
	}
}

// without takes a waiter from a queue, and reports whether it was there.
func without(queue *[]waiter, w waiter) bool {
	before := len(*queue)
	*queue = slices.DeleteFunc(*queue, func(other waiter) bool { return other == w })
	return len(*queue) < before
}

func wakeFirst(queue *[]waiter) {
	if len(*queue) > 0 {
		Signal((*queue)[0])
		*queue = (*queue)[1:]
	}
}

// Holds reports whether the thread is in an object's monitor.
func (t *Thread) Holds(o Object) bool { return lockOf(o).Load()&lockOwnerMask == t.Context.LockOwner }

// Contentions returns how often a thread has had to wait for a monitor.
func (rt *Runtime) Contentions() int64 { return rt.monitors.contentions.Load() }

// Enter enters an object's monitor, and reports whether it did in time.
func (t *Thread) Enter(o Object, timeout time.Duration, mode WaitMode) bool {
	if t.Holds(o) {
		t.reenter(o)
		return true
	}
	const spins = 300
	for lock, i := lockOf(o), 0; i < spins; i++ {
		if lock.Load() == 0 && lock.CompareAndSwap(0, t.Context.LockOwner) {
			return true
		}
	}
	return timeout != 0 && t.contend(o, timeout, mode)
}

func (t *Thread) reenter(o Object) {
	if lock := lockOf(o); lock.Load()&lockReentries != lockReentries {
		lock.Add(lockReentry)
		return
	}
	deep, ok := t.deepLocks[o]
	if !ok {
		deep.pin = t.NewHandle(gc.PinnedHandle, o)
	}
	deep.count++
	if t.deepLocks == nil {
		t.deepLocks = map[Object]deepLock{}
	}
	t.deepLocks[o] = deep
}

func (t *Thread) contend(o Object, timeout time.Duration, mode WaitMode) (isEntered bool) {
	t.monitors.contentions.Add(1)
	if observer := t.currentObserver(); observer != nil {
		began := time.Now()
		observer.Contending(t, o)
		defer func() { observer.Contended(t, time.Since(began)) }()
	}
	lock := lockOf(o)
	w := make(waiter, 1)
	deadline := time.Now().Add(timeout)
	defer t.monitors.edit(o, func(q *monitorQueues) {
		// A thread that gives up may have been woken, and then owes the next one its turn.
		if !isEntered && !without(&q.entering, w) {
			wakeFirst(&q.entering)
		}
	})
	for isRetry := false; ; isRetry = true {
		t.monitors.edit(o, func(q *monitorQueues) {
			if isRetry {
				without(&q.entering, w) // A SynchronizationContext can end a wait that nobody has woken.
			}
			for !isEntered {
				switch word := lock.Load(); {
				case word == 0:
					isEntered = lock.CompareAndSwap(0, t.Context.LockOwner|min(uint32(len(q.entering)), 1)*lockContended)
				case lock.CompareAndSwap(word, word|lockContended):
					q.entering = append(q.entering, w)
					return
				}
			}
		})
		if timeout != Forever {
			timeout = max(time.Until(deadline), 0)
		}
		if isEntered || !t.awaitAs(mode, w, timeout) {
			return isEntered
		}
	}
}

func (t *Thread) checkHolds(o Object) {
	if !t.Holds(o) {
		panic(Fail("System.Threading.SynchronizationLockException"))
	}
}

// Leave undoes one Enter.
func (t *Thread) Leave(o Object) {
	t.checkHolds(o)
	switch deep := t.deepLocks[o]; {
	case deep.count > 1:
		t.deepLocks[o] = deepLock{deep.pin, deep.count - 1}
	case deep.count == 1:
		t.Heap.Handles.Free(deep.pin)
		delete(t.deepLocks, o)
	case lockOf(o).Load()&lockReentries != 0:
		lockOf(o).Add(^uint32(lockReentry - 1))
	default:
		t.release(o)
	}
}

// release frees a monitor however often it was entered, and returns the count for the lock word.
func (t *Thread) release(o Object) (reentries uint32) {
	word := lockOf(o).Swap(0)
	if word&lockContended != 0 {
		t.monitors.edit(o, func(q *monitorQueues) { wakeFirst(&q.entering) })
	}
	return word & lockReentries
}

// WaitForPulse leaves a monitor until it is pulsed, and reports whether that was in time.
func (t *Thread) WaitForPulse(o Object, timeout time.Duration) (isPulsed bool) {
	t.checkHolds(o)
	w := make(waiter, 1)
	t.monitors.edit(o, func(q *monitorQueues) { q.waiting = append(q.waiting, w) })
	reentries := t.release(o)
	defer func() {
		t.monitors.edit(o, func(q *monitorQueues) { isPulsed = !without(&q.waiting, w) })
		t.Enter(o, Forever, Uninterruptible)
		lockOf(o).Or(reentries)
	}()
	return t.AwaitInContext(w, timeout)
}

// Pulse wakes up to so many of the threads that wait on a monitor.
func (t *Thread) Pulse(o Object, most int) {
	t.checkHolds(o)
	t.monitors.edit(o, func(q *monitorQueues) {
		for range min(most, len(q.waiting)) {
			wakeFirst(&q.waiting)
		}
	})
}
