//go:build linux

package bridge

import (
	"cmp"
	"context"
	"runtime/debug"

	"github.com/vitro/vitro/internal/runtime/vm"
)

// A session is the Go side of a thread while it serves a call. One that is borrowed keeps its session from call to call.
type session struct {
	thread *vm.Thread
	rt     *Runtime
	ctx    context.Context
	// converting is the parameter that a failure would be about.
	converting *param
	// panicsOnFault is the goroutine's own setting.
	panicsOnFault bool
	// targets holds what names mean, by their slots.
	targets []*target
	watch   watch
	// lease is nil unless the call can be cancelled, and has passed a stream or a sequence.
	lease *Lease
}

// do runs a function in a session, and returns the error for whatever ends it early.
func (rt *Runtime) do(ctx context.Context, run func(*session)) (err error) {
	if err := ctx.Err(); err != nil {
		return err
	}
	if rt.inCallbacks.Load() > 0 {
		l, ok := ctx.Value(reentryKey{rt}).(*reentry)
		isTaken := ok && l.take()
		if isTaken {
			return l.do(ctx, run)
		}
	}
	t, err := rt.vm.Threads.Borrow()
	if err != nil {
		return rt.borrowError(err)
	}
	s := rt.sessionOf(t)
	s.ctx = ctx
	s.panicsOnFault = debug.SetPanicOnFault(true)
	defer s.finish(&err)
	t.Loan.Begin()
	run(s)
	return nil
}

func (rt *Runtime) sessionOf(t *vm.Thread) *session {
	if s, ok := t.Loan.Borrower.(*session); ok {
		return s
	}
	return rt.addSession(t)
}

func (rt *Runtime) newSession(t *vm.Thread) *session {
	return &session{thread: t, rt: rt, watch: watch{thread: t, graceLength: rt.config.Grace}}
}

// addSession gives a borrowed thread the session that it keeps.
func (rt *Runtime) addSession(t *vm.Thread) *session {
	s := rt.newSession(t)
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
	if s.thread.Loan.IsSpare() || s.thread.Managed != 0 && s.rt.host.Core.Threads.HasLeftovers(s.thread) {
		s.clean(err)
	}
	if s.watch.isLongCall {
		s.watch.end(s.ctx, err)
	}
	debug.SetPanicOnFault(s.panicsOnFault)
	ctx, lease := s.ctx, s.lease
	s.ctx = nil
	s.lease = nil
	if s.thread.Loan.IsSpare() {
		s.forget()
	}
	s.thread.Loan.Return()
	if lease != nil {
		lease.Settle(ctx, *err)
	}
}

// clean keeps what a call has left on its thread from reaching the next, which may be somebody else's.
func (s *session) clean(err *error) {
	defer func() {
		if failure := recover(); failure != nil {
			*err = cmp.Or(*err, s.errorFor(failure))
		}
	}()
	if s.thread.Runtime.IsEnded() {
		return
	}
	s.rt.host.Core.Threads.Reset(s.thread)
	if s.thread.Loan.IsSpare() {
		s.rt.host.Core.Threads.End(s.thread)
	}
}

func (s *session) forget() {
	s.watch.unregister()
	s.rt.mu.Lock()
	defer s.rt.mu.Unlock()
	delete(s.rt.sessions, s)
}
