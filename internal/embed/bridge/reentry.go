//go:build linux

package bridge

import (
	"context"
	"fmt"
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
		s.lease.Settle(ctx, err)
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

// runGo runs Go code for what has some name. That may call back on the thread meanwhile. Its panic becomes an error.
func (r *reentry) runGo(name string, run func() error) (err error) {
	lend := func() {
		r.rt.inCallbacks.Add(1)
		defer r.rt.inCallbacks.Add(-1)
		defer r.mu.Lock()
		r.mu.Unlock()
		err = r.rt.guard(name, run)
	}
	r.thread.Block(func() { r.thread.C.Without(lend) })
	return err
}

func (rt *Runtime) guard(name string, run func() error) (err error) {
	hasReturned := false
	defer func() {
		switch failure := recover(); {
		case failure != nil:
			err = panicError(name, failure)
		case !hasReturned:
			// The managed frames below are abandoned, with their locks.
			rt.vm.End(vm.Outcome{Err: fmt.Errorf("%w, since the Go function behind %s ended its goroutine", ErrClosed, name)})
		}
	}()
	err = run()
	hasReturned = true
	return err
}

func panicError(name string, failure any) error {
	if cause, isError := failure.(error); isError {
		return fmt.Errorf("the Go function behind %s panicked: %w", name, cause)
	}
	return fmt.Errorf("the Go function behind %s panicked: %v", name, failure)
}

// awaitGo is runGo for a reader, a writer or an iterator. Those know no context, so their time does not count against a call's grace.
// The function gets the context of the call that the thread serves.
func (rt *Runtime) awaitGo(t *vm.Thread, name string, run func(context.Context) error) error {
	if s, ok := t.Loan.Borrower.(*session); ok {
		s.watch.setInGo(true)
		defer s.watch.setInGo(false)
	}
	r := rt.newReentry(t)
	return r.runGo(name, func() error { return run(r.ctx) })
}

// newReentry returns one that cannot be taken until runGo starts.
func (rt *Runtime) newReentry(t *vm.Thread) *reentry {
	r := &reentry{thread: t, rt: rt, ctx: contextOf(t)}
	r.mu.Lock()
	return r
}

// contextOf returns that of the call which a thread is serving.
func contextOf(t *vm.Thread) context.Context {
	switch b := t.Loan.Borrower.(type) {
	case *session:
		return b.ctx
	case callbackBorrower:
		return b.reentry.ctx
	}
	return context.Background()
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
