package vm

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/typesys/contract"
)

// An object's lock word holds its owner, how often that has entered again, and whether others wait. Generated code
// handles the case of one owner alone. Waiting threads are listed by the object's address, since their stacks pin it.
const (
	lockReentry   = abi.LockOwnerMask + 1
	lockReentries = lockContended - lockReentry
	lockContended = 1 << 31
)

// Monitors is the slow path of the locks that every object has.
type Monitors struct {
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
func (m *Monitors) edit(o Object, change func(*monitorQueues)) {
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

// dequeue takes a waiter from a queue, and reports whether it was there.
func dequeue(queue *[]waiter, w waiter) bool {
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

// IsHeld reports whether a thread is in an object's monitor.
func (m *Monitors) IsHeld(t *Thread, o Object) bool {
	return lockOf(o).Load()&abi.LockOwnerMask == t.Context.LockOwner
}

// LockOwnerOf returns the [abi.Context.LockOwner] of the thread that is in an object's monitor, or zero.
func LockOwnerOf(o Object) uint32 { return lockOf(o).Load() & abi.LockOwnerMask }

// Contentions returns how often a thread has had to wait for a monitor.
func (m *Monitors) Contentions() int64 { return m.contentions.Load() }

// Enter enters an object's monitor, and reports whether it did in time.
func (m *Monitors) Enter(t *Thread, o Object, timeout time.Duration, mode WaitMode) bool {
	if m.IsHeld(t, o) {
		m.reenter(t, o)
		return true
	}
	const spins = 300
	lock := lockOf(o)
	for range spins {
		if lock.Load() == 0 && lock.CompareAndSwap(0, t.Context.LockOwner) {
			return true
		}
	}
	return timeout != 0 && m.contend(t, o, timeout, mode)
}

func (m *Monitors) reenter(t *Thread, o Object) {
	if lock := lockOf(o); lock.Load()&lockReentries != lockReentries {
		lock.Add(lockReentry)
		return
	}
	deep, ok := t.deepLocks[o]
	if !ok {
		deep.pin = t.Objects.NewHandle(gc.PinnedHandle, o)
	}
	deep.count++
	if t.deepLocks == nil {
		t.deepLocks = map[Object]deepLock{}
	}
	t.deepLocks[o] = deep
}

func (m *Monitors) contend(t *Thread, o Object, timeout time.Duration, mode WaitMode) (isEntered bool) {
	m.contentions.Add(1)
	if observer := t.Runtime.currentObserver(); observer != nil {
		began := time.Now()
		observer.Contending(t, o)
		defer func() { observer.Contended(t, time.Since(began)) }()
	}
	outer := t.Waits.SetCause(Cause{Entry: o})
	defer t.Waits.SetCause(outer)
	w := make(waiter, 1)
	deadline := time.Now().Add(timeout)
	defer m.edit(o, func(q *monitorQueues) {
		if !isEntered {
			q.giveUp(w)
		}
	})
	m.edit(o, func(q *monitorQueues) { isEntered = q.enterOrEnqueue(t, o, w) })
	for !isEntered {
		if timeout != Forever {
			timeout = max(time.Until(deadline), 0)
		}
		isWoken := t.Waits.awaitAs(mode, w, timeout)
		if !isWoken {
			break
		}
		m.edit(o, func(q *monitorQueues) {
			dequeue(&q.entering, w) // A SynchronizationContext can end a wait that nobody has woken.
			isEntered = q.enterOrEnqueue(t, o, w)
		})
	}
	return isEntered
}

// enterOrEnqueue reports whether the monitor was free. If not, its owner will wake a waiter when it leaves.
func (q *monitorQueues) enterOrEnqueue(t *Thread, o Object, w waiter) bool {
	lock := lockOf(o)
	owned := t.Context.LockOwner
	if len(q.entering) > 0 {
		owned |= lockContended
	}
	for {
		word := lock.Load()
		if word == 0 && lock.CompareAndSwap(0, owned) {
			return true
		}
		if word != 0 && lock.CompareAndSwap(word, word|lockContended) {
			q.entering = append(q.entering, w)
			return false
		}
	}
}

// giveUp ends a wait to enter. A thread that has been woken meanwhile owes the next one its turn.
func (q *monitorQueues) giveUp(w waiter) {
	wasQueued := dequeue(&q.entering, w)
	if !wasQueued {
		wakeFirst(&q.entering)
	}
}

func (m *Monitors) checkHeld(t *Thread, o Object) {
	if !m.IsHeld(t, o) {
		panic(Fail(contract.SynchronizationLockException))
	}
}

// Leave undoes one Enter.
func (m *Monitors) Leave(t *Thread, o Object) {
	m.checkHeld(t, o)
	switch deep := t.deepLocks[o]; {
	case deep.count > 1:
		t.deepLocks[o] = deepLock{deep.pin, deep.count - 1}
	case deep.count == 1:
		t.Runtime.Heap.Handles.Free(deep.pin)
		delete(t.deepLocks, o)
	case lockOf(o).Load()&lockReentries != 0:
		lockOf(o).Add(^uint32(lockReentry - 1))
	default:
		m.release(o)
	}
}

// release frees a monitor however often it was entered, and returns the count for the lock word.
func (m *Monitors) release(o Object) (reentries uint32) {
	word := lockOf(o).Swap(0)
	if word&lockContended != 0 {
		m.edit(o, func(q *monitorQueues) { wakeFirst(&q.entering) })
	}
	return word & lockReentries
}

// Wait leaves a monitor until it is pulsed, and reports whether that was in time.
func (m *Monitors) Wait(t *Thread, o Object, timeout time.Duration) (isPulsed bool) {
	m.checkHeld(t, o)
	w := make(waiter, 1)
	m.edit(o, func(q *monitorQueues) { q.waiting = append(q.waiting, w) })
	reentries := m.release(o)
	defer func() {
		m.edit(o, func(q *monitorQueues) { isPulsed = !dequeue(&q.waiting, w) })
		m.Enter(t, o, Forever, Uninterruptible)
		lockOf(o).Or(reentries)
	}()
	outer := t.Waits.SetCause(Cause{Pulse: o})
	defer t.Waits.SetCause(outer)
	return t.Waits.AwaitInContext(w, timeout)
}

// Pulse wakes up to so many of the threads that wait on a monitor.
func (m *Monitors) Pulse(t *Thread, o Object, most int) {
	m.checkHeld(t, o)
	m.edit(o, func(q *monitorQueues) {
		for range min(most, len(q.waiting)) {
			wakeFirst(&q.waiting)
		}
	})
}
