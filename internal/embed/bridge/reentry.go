package bridge

import (
	"context"
	"runtime/debug"
	"sync"

	"github.com/vitro/vitro/internal/runtime/vm"
)

// A reentry is the way back into a thread that waits for a Go function. A call that the function makes runs on it, so that the locks which
// the thread holds let it in, and so that recursion through Go ends as any other does.
type reentry struct {
	thread *vm.Thread
	rt     *Runtime
	// mu is held during such a call, and from when the function has returned.
	mu sync.Mutex
	// ctx is that of the call which the thread is serving.
	ctx context.Context
}

// A reentryKey finds a runtime's reentry in a context.
type reentryKey struct{ rt *Runtime }

// take reports whether the thread was free for a call, and reserves it.
func (r *reentry) take() bool { return r.mu.TryLock() }

// do needs take to have succeeded.
func (r *reentry) do(ctx context.Context, run func(*session)) (err error) {
	defer r.mu.Unlock()
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	t := r.thread
	outer := t.Loan.Borrower
	s := r.rt.newSession(t)
	s.ctx = ctx
	t.Loan.Borrower = s
	defer func() {
		if failure := recover(); failure != nil {
			err = s.endedBy(failure)
		}
		s.watch.end(s.ctx, &err)
		s.watch.unregister()
		t.Loan.Borrower = outer
	}()
	s.BeginLongCall()
	t.Loan.Reenter(func() {
		defer func() {
			if failure := recover(); failure != nil {
				err = s.errorFor(failure)
			}
		}()
		run(s)
	})
	return err
}

// runGo runs a Go function, which may call back on the thread meanwhile.
func (r *reentry) runGo(run func()) {
	lend := func() {
		r.rt.inCallbacks.Add(1)
		defer r.rt.inCallbacks.Add(-1)
		defer r.mu.Lock()
		r.mu.Unlock()
		run()
	}
	r.thread.Block(func() { r.thread.C.Without(lend) })
}

// newReentry returns one that cannot be taken until runGo starts.
func (rt *Runtime) newReentry(t *vm.Thread) *reentry {
	r := &reentry{thread: t, rt: rt, ctx: context.Background()}
	switch b := t.Loan.Borrower.(type) {
	case *session:
		r.ctx = b.ctx
	case callbackBorrower:
		r.ctx = b.reentry.ctx
	}
	r.mu.Lock()
	return r
}

// context returns the one for a Go function. It also ends with the runtime, and when the function has returned.
func (r *reentry) context() (ctx context.Context, release func()) {
	ctx, cancel := context.WithCancel(context.WithValue(r.ctx, reentryKey{r.rt}, r))
	stop := context.AfterFunc(r.rt.vm.Lifetime(), cancel)
	return ctx, func() {
		stop()
		cancel()
	}
}

// A callbackBorrower lets what is converted for a Go function find the reentry of its thread.
type callbackBorrower struct {
	outer   vm.Borrower
	reentry *reentry
}

func (b callbackBorrower) BeginLongCall() {
	if b.outer != nil {
		b.outer.BeginLongCall()
	}
}

func reentryOf(t *vm.Thread) *reentry {
	b, _ := t.Loan.Borrower.(callbackBorrower)
	return b.reentry
}
