package vm

import (
	"sync/atomic"
	"unsafe"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
)

// A goroutine of the embedding program runs managed code on a thread that it borrows for one call.
//
// Most such calls are over in less time than it takes to tell Go's scheduler about them, or to watch a context. So those steps
// are put off: a call starts with every poll failing, and a stub counts those polls. Once it has made shortCallPolls of them, or
// blocks, it is a long call, and the steps are taken.

// shortCallPolls keeps the cost of counting to about the time that it may save.
const shortCallPolls = 24

// A Borrower is the embedder's side of a borrowed thread.
type Borrower interface {
	// BeginLongCall says that the call may take long. It can be told more than once. It must not run managed code.
	BeginLongCall()
}

// A borrowPool remembers which thread some goroutines had last, so that parallel callers do not contend for one.
type borrowPool struct {
	last [16]atomic.Pointer[Thread]
	// made counts the threads that were ever made to be borrowed.
	made atomic.Int64
}

// ofGoroutine tells goroutines apart by a hash of where their stacks lie.
func (p *borrowPool) ofGoroutine() *atomic.Pointer[Thread] {
	const minStackBits, goldenRatio, indexBits = 13, 0x9E3779B97F4A7C15, 4
	var onStack byte
	stack := uintptr(unsafe.Pointer(&onStack)) >> minStackBits
	return &p.last[stack*goldenRatio>>(64-indexBits)]
}

// Borrow returns a thread for the calling goroutine. Its first step must be [Loan.Begin], and its last [Loan.Return].
// The error is ErrEnded, or says why there is no room for a thread.
func (s *Threads) Borrow() (*Thread, error) {
	last := s.pool.ofGoroutine()
	if t := last.Load(); t != nil && t.Loan.tryBorrow() {
		return t, nil
	}
	t, err := s.borrowAnother()
	if err == nil && !t.Loan.isSpare {
		last.Store(t)
	}
	return t, err
}

func (s *Threads) borrowAnother() (*Thread, error) {
	if t := s.borrowIdle(); t != nil {
		return t, nil
	}
	t := s.New()
	t.isBackground = true
	t.Loan.isBorrowed = true
	if err := t.attach(0); err != nil {
		s.FreeID(t.ID)
		return nil, err
	}
	t.Loan.isSpare = s.pool.made.Add(1) > s.maxIdle()
	t.state.Store(running)
	return t, nil
}

func (s *Threads) borrowIdle() *Thread {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, t := range s.list {
		if t.Loan.tryBorrow() {
			return t
		}
	}
	return nil
}

// maxIdle is how many threads wait to be borrowed again. Their stacks take only a small part of the budget.
func (s *Threads) maxIdle() int64 {
	const partOfBudget, least, most = 32, 2, 256
	return int64(min(max(s.rt.Budget.Limit()/partOfBudget/idleStackCharge, least), most))
}

// A Loan is the state of a thread that goroutines borrow.
type Loan struct {
	// Borrower is nil on any other thread.
	Borrower Borrower
	// CopiedOut counts the bytes of Go's heap that the values of one call have been copied into.
	CopiedOut mem.Size

	thread              *Thread
	isBorrowed, isSpare bool
}

func (l *Loan) tryBorrow() bool { return l.thread.state.CompareAndSwap(idle, running) }

// IsBorrowed reports whether the thread is one that goroutines borrow. Any goroutine may ask.
func (l *Loan) IsBorrowed() bool { return l.isBorrowed }

// IsSpare reports whether the thread was made for a burst of calls, and ends when it is returned.
func (l *Loan) IsSpare() bool { return l.isSpare }

// Begin starts a call on a thread that was just borrowed. Like any step, it panics if the runtime has ended.
func (l *Loan) Begin() {
	t := l.thread
	if t.Runtime.Threads.isStopping.Load() || t.Runtime.IsEnded() {
		t.resumeRunning()
	}
	t.hasRun = true
	t.Waits.TakeInterrupt() // It was meant for an earlier call.
	t.Context.PollsLeft = shortCallPolls
	t.Context.StackLimit = abi.TrippedPoll
}

// Call is [Thread.CallStub] for a thread that is running no managed code, and that is returned even if the call panics.
func (l *Loan) Call(stub EntryStub, frame mem.Addr) {
	t := l.thread
	t.Activations = append(t.Activations, Activation{})
	t.runner.Run(stub, frame)
	thrown := t.Activations[0].Escaped
	t.Activations = t.Activations[:0]
	if thrown != 0 {
		panic(&Exception{Object: t.Objects.Pin(thrown)})
	}
}

// Return gives the thread back, and lets go of all that it has pinned.
func (l *Loan) Return() {
	t := l.thread
	t.C.unbind()
	t.Release(Scope{sp: t.Context.Self})
	t.Activations = t.Activations[:0]
	t.Activity = [16]byte{}
	t.runningTime.stop()
	if l.isSpare {
		t.detach()
		return
	}
	if t.Stack.charged() > idleStackCharge {
		t.Stack.shrink()
	}
	t.setIdle()
	if t.Runtime.IsEnded() {
		l.retireIfIdle()
	}
}

func (l *Loan) retireIfIdle() {
	if l.thread.state.CompareAndSwap(idle, blocked) {
		l.thread.detach()
	}
}

func (l *Loan) beginLongCall() {
	if l.Borrower != nil {
		l.Borrower.BeginLongCall()
	}
}

// Reenter runs managed code from within [Thread.Block], on behalf of the function that the thread waits for. That must
// be inside [CThread.Without].
func (l *Loan) Reenter(run func()) {
	t := l.thread
	defer t.state.Store(blocked)
	defer t.runningTime.stop()
	defer t.C.unbind()
	t.resumeRunning()
	scope := t.Scope()
	defer t.Release(scope)
	run()
}
