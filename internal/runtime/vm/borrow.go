package vm

import (
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
)

// A goroutine of the embedding program runs managed code on a thread that it borrows for one call. Most such calls are
// over in less time than it takes to tell Go's scheduler about them, or to watch a context. So a call starts on credit:
// every poll fails, and only counts down. Whatever has to be done for a long call is done when the credit is used up or
// the thread first blocks.

// pollCredit keeps the polls on credit to about the time that they may save.
const pollCredit = 24

// A Borrower is the embedder's side of a borrowed thread.
type Borrower interface {
	// Linger says that the call may take long. It can be told more than once. It must not run managed code.
	Linger()
}

// lenders remembers which thread some goroutines had last, so that parallel callers do not contend for one.
type lenders struct {
	last [16]atomic.Pointer[Thread]
	// made counts the threads that were ever made to be borrowed.
	made atomic.Int64
}

// ofGoroutine tells goroutines apart by their stacks.
func (l *lenders) ofGoroutine() *atomic.Pointer[Thread] {
	var onStack byte
	const smallestStack, spread = 13, 0x9E3779B97F4A7C15
	return &l.last[uintptr(unsafe.Pointer(&onStack))>>smallestStack*spread>>60]
}

// Borrow returns a thread for the calling goroutine. Its first step must be Begin, and its last Return.
// The error is ErrEnded, or says why there is no room for a thread.
func (rt *Runtime) Borrow() (*Thread, error) {
	last := rt.lenders.ofGoroutine()
	if t := last.Load(); t != nil && t.state.CompareAndSwap(idle, running) {
		return t, nil
	}
	t, err := rt.borrowAnother()
	if err == nil && !t.isSpare {
		last.Store(t)
	}
	return t, err
}

func (rt *Runtime) borrowAnother() (*Thread, error) {
	w := &rt.world
	w.mu.Lock()
	index := slices.IndexFunc(w.threads, func(t *Thread) bool { return t.state.CompareAndSwap(idle, running) })
	if index >= 0 {
		defer w.mu.Unlock()
		return w.threads[index], nil
	}
	w.mu.Unlock()
	t := rt.NewThread()
	t.isBackground, t.isBorrowed = true, true
	if err := t.join(0); err != nil {
		rt.FreeThreadID(t.ID)
		return nil, err
	}
	t.isSpare = rt.lenders.made.Add(1) > rt.mostKept()
	t.state.Store(running)
	return t, nil
}

// mostKept is how many threads wait to be borrowed again. Their stacks take only a small part of the budget.
func (rt *Runtime) mostKept() int64 {
	const partOfBudget, least, most = 32, 2, 256
	return int64(min(max(rt.Budget.Limit()/partOfBudget/keptStackShare, least), most))
}

// IsSpare reports whether a borrowed thread was made for a burst of calls, and ends when it is returned.
func (t *Thread) IsSpare() bool { return t.isSpare }

// Begin starts a call on a thread that was just borrowed. Like any step, it panics if the runtime has ended.
func (t *Thread) Begin() {
	if t.world.isStopping.Load() || t.isEnded.Load() {
		t.resumeRunning()
	}
	t.TakeInterrupt() // It was meant for an earlier call.
	t.Context.Credit, t.Context.StackLimit = pollCredit, abi.TrippedPoll
}

// CallOutermost is CallEntrance for a borrowed thread that is running no managed code, and is returned if it panics.
func (t *Thread) CallOutermost(e Entrance, frame mem.Addr) {
	t.Activations = append(t.Activations, Activation{})
	t.runner.Run(e, frame)
	thrown := t.Activations[0].Escaped
	t.Activations = t.Activations[:0]
	if thrown != 0 {
		panic(&Exception{Object: t.Pin(thrown)})
	}
}

// Return gives a borrowed thread back, with all that it has pinned.
func (t *Thread) Return() {
	t.pins, t.Context.SP = t.pins[:0], t.Context.Self
	t.Activations = t.Activations[:0]
	t.Activity = [16]byte{}
	if t.isSpare {
		t.leave()
		return
	}
	if t.Context.Self-t.stackLimit > keptStackShare {
		t.shrinkStack()
	}
	t.setIdle()
	if t.isEnded.Load() {
		t.retireIfIdle()
	}
}

func (t *Thread) retireIfIdle() {
	if t.state.CompareAndSwap(idle, blocked) {
		t.leave()
	}
}

func (t *Thread) linger() {
	if t.Borrower != nil {
		t.Borrower.Linger()
	}
}

// Reenter runs managed code from within Block, on behalf of the function that the thread waits for.
func (t *Thread) Reenter(run func()) {
	defer t.state.Store(blocked)
	t.resumeRunning()
	scope := t.Scope()
	defer t.Release(scope)
	run()
}
