package bridge

import (
	"cmp"
	"context"
	"runtime/debug"
	"sync"

	"github.com/vitro/vitro/internal/runtime/vm"
)

// A session is the Go side of a thread while it serves a call. One that is borrowed keeps its session from call to call.
type session struct {
	Thread *vm.Thread
	rt     *Runtime
	ctx    context.Context
	// converting is the parameter that a failure would be about.
	converting *param
	// panicsOnFault is the goroutine's own setting.
	panicsOnFault bool
	// targets holds what names mean, by their slots.
	targets []*target
	watch
}

// do runs a function in a session, and returns the error for whatever ends it early.
func (rt *Runtime) do(ctx context.Context, run func(*session)) (err error) {
	if err := ctx.Err(); err != nil {
		return err
	}
	if rt.loans.Load() > 0 {
		if l, ok := ctx.Value(loanKey{rt}).(*loan); ok && l.take() {
			return l.do(ctx, run)
		}
	}
	t, err := rt.vm.Threads.Borrow()
	if err != nil {
		return rt.borrowError(err)
	}
	s := rt.sessionOf(t)
	s.ctx, s.panicsOnFault = ctx, debug.SetPanicOnFault(true)
	defer s.finish(&err)
	t.Loan.Begin()
	run(s)
	return nil
}

func (rt *Runtime) sessionOf(t *vm.Thread) *session {
	if s, ok := t.Loan.Borrower.(*session); ok {
		return s
	}
	return rt.newSession(t)
}

func (rt *Runtime) newSession(t *vm.Thread) *session {
	s := &session{Thread: t, rt: rt}
	t.Loan.Borrower = s
	rt.mu.Lock()
	defer rt.mu.Unlock()
	rt.sessions[s] = true
	return s
}

func (s *session) finish(err *error) {
	if failure := recover(); failure != nil {
		*err = s.errorFor(failure)
	}
	if s.Thread.Loan.IsSpare() || s.Thread.Managed != 0 && s.rt.host.Threads.HasLeftovers(s.Thread) {
		s.clean(err)
	}
	if s.isLongCall {
		s.unwatch(err)
	}
	debug.SetPanicOnFault(s.panicsOnFault)
	s.ctx = nil
	if s.Thread.Loan.IsSpare() {
		s.forget()
	}
	s.Thread.Loan.Return()
}

// clean keeps what a call has left on its thread from reaching the next, which may be somebody else's.
func (s *session) clean(err *error) {
	defer func() {
		if failure := recover(); failure != nil {
			*err = cmp.Or(*err, s.errorFor(failure))
		}
	}()
	if s.Thread.Runtime.IsEnded() {
		return
	}
	s.rt.host.Threads.Reset(s.Thread)
	if s.Thread.Loan.IsSpare() {
		s.rt.host.Threads.End(s.Thread)
	}
}

func (s *session) forget() {
	s.unregister()
	s.rt.mu.Lock()
	defer s.rt.mu.Unlock()
	delete(s.rt.sessions, s)
}

// A loan is a thread that waits for a Go function. A call that the function makes runs on it, so that the locks which
// the thread holds let it in, and so that recursion through Go ends as any other does.
type loan struct {
	thread *vm.Thread
	rt     *Runtime
	// mu is held during such a call, and from when the function has returned.
	mu sync.Mutex
	// ctx is that of the call which the thread is serving.
	ctx context.Context
}

// A loanKey finds a runtime's loan in a context.
type loanKey struct{ rt *Runtime }

func (l *loan) take() bool { return l.mu.TryLock() }

// do needs take to have succeeded.
func (l *loan) do(ctx context.Context, run func(*session)) (err error) {
	defer l.mu.Unlock()
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	t, outer := l.thread, l.thread.Loan.Borrower
	s := &session{Thread: t, rt: l.rt, ctx: ctx}
	t.Loan.Borrower = s
	defer func() {
		if failure := recover(); failure != nil {
			err = s.endedBy(failure)
		}
		s.unwatch(&err)
		s.unregister()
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

// lend runs a Go function with a loan of the thread.
func (l *loan) lend(run func()) {
	l.thread.Block(func() {
		l.rt.loans.Add(1)
		defer l.rt.loans.Add(-1)
		defer l.mu.Lock()
		l.mu.Unlock()
		run()
	})
}

// newLoan returns one that cannot be taken until it is lent.
func (rt *Runtime) newLoan(t *vm.Thread) *loan {
	l := &loan{thread: t, rt: rt, ctx: context.Background()}
	switch b := t.Loan.Borrower.(type) {
	case *session:
		l.ctx = b.ctx
	case borrower:
		l.ctx = b.loan.ctx
	}
	l.mu.Lock()
	return l
}

// context returns the one for a Go function. It also ends with the runtime, and when the function has returned.
func (l *loan) context() (ctx context.Context, release func()) {
	ctx, cancel := context.WithCancel(context.WithValue(l.ctx, loanKey{l.rt}, l))
	stop := context.AfterFunc(l.rt.vm.Lifetime(), cancel)
	return ctx, func() {
		stop()
		cancel()
	}
}
