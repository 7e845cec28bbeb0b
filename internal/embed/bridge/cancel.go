package bridge

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
)

// A watch ends a call that outlasts its context. One that only awaits a task stops waiting, and any other stops the runtime once its
// grace is used up. Only a call that lingers is watched, and the context stays registered afterwards, so that calls with one context
// allocate nothing.
type watch struct {
	isLongCall  bool
	registered  <-chan struct{}
	stopWaiting func() bool

	mu sync.Mutex
	// watched is the Done channel of the call that is under way, and grace is nil until that is closed.
	watched              <-chan struct{}
	grace                *grace
	hasToken, isAwaiting bool
}

// BeginLongCall implements [vm.Borrower].
func (s *session) BeginLongCall() {
	if s.isLongCall {
		return
	}
	s.isLongCall = true
	ctx, done := s.ctx, s.ctx.Done()
	if done == nil {
		return
	}
	s.mu.Lock()
	s.watched = done
	s.mu.Unlock()
	if done != s.registered {
		s.register(ctx)
	} else if ctx.Err() != nil {
		s.beginGrace(ctx)
	}
}

func (s *session) register(ctx context.Context) {
	s.unregister()
	s.registered, s.stopWaiting = ctx.Done(), context.AfterFunc(ctx, func() { s.beginGrace(ctx) })
}

func (s *session) unregister() {
	if s.stopWaiting != nil {
		s.stopWaiting()
	}
}

func (s *session) beginGrace(ctx context.Context) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.watched != ctx.Done() || s.grace != nil {
		return
	}
	g := newGrace(s.Thread, s.rt.config.Grace)
	s.grace = g
	g.timer = time.AfterFunc(g.interval(), func() { s.checkGrace(g, ctx.Err()) })
	s.giveUpUnheededTask()
}

func (s *session) checkGrace(g *grace, reason error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.grace != g {
		return
	}
	if g.isUsedUp() && !s.giveUpTask() {
		s.Thread.Runtime.End(vm.Outcome{Err: fmt.Errorf("%w, since a call went on after its context had ended (%s)", ErrClosed, reason.Error())})
		return
	}
	g.timer.Reset(g.interval())
}

// giveUpUnheededTask needs the lock. A task that has a token gets the grace to end by itself, but no other knows that it should.
func (s *session) giveUpUnheededTask() {
	if s.grace != nil && !s.hasToken {
		s.giveUpTask()
	}
}

// giveUpTask needs the lock. It reports whether there was a wait to end.
func (s *session) giveUpTask() bool {
	if !s.isAwaiting {
		return false
	}
	// What is left to run is the class library's way out, which is not the program's time.
	const wayOut = time.Second
	s.isAwaiting = false
	s.grace.extend(wayOut)
	s.Thread.Waits.Interrupt()
	return true
}

// awaitWithinContext returns when a task is complete. If the context ends first so does the call, and the task goes on.
func (s *session) awaitWithinContext(task vm.Object) {
	const forever, noToken = 1<<32 - 1, 0
	if s.ctx.Done() == nil || byte(s.Thread.CallCore(contract.TaskGetIsCompleted, task.Addr())) != 0 {
		return
	}
	s.BeginLongCall()
	s.setAwaiting(true)
	err := s.Thread.Try(func() {
		s.Thread.CallCore(contract.TaskSpinThenBlockingWait, task.Addr(), forever, noToken)
	})
	s.setAwaiting(false)
	if cancelled := s.ctx.Err(); cancelled != nil {
		s.Thread.Waits.TakeInterrupt()
		refuse(cancelled)
	}
	if err != nil {
		panic(err)
	}
}

func (s *session) setAwaiting(is bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.isAwaiting = is
	s.giveUpUnheededTask()
}

// unwatch gives a call that was cancelled its context's error, however it ended.
func (s *session) unwatch(err *error) {
	s.isLongCall = false
	if s.ctx.Done() == nil {
		return
	}
	s.mu.Lock()
	if s.grace != nil {
		s.grace.timer.Stop()
	}
	s.watched = nil
	s.grace = nil
	s.hasToken = false
	s.isAwaiting = false
	s.mu.Unlock()
	if cancelled := s.ctx.Err(); cancelled != nil {
		*err = cancelled
	}
}

// token writes a CancellationToken that follows the context, until the function that it returns is called.
func (s *session) token(at mem.Addr) (unlink func()) {
	s.BeginLongCall()
	s.mu.Lock()
	s.hasToken = true
	s.mu.Unlock()
	rt := s.rt
	at.SetWord(s.Thread.Construct(s.Thread.Types.CoreMethod(contract.NewCancellationTokenSource)).Addr())
	source := rt.wrap(s.Thread, s.Thread.Objects.Load(at))
	stop := context.AfterFunc(s.ctx, func() {
		defer source.Release()
		// Callbacks on the token run here. What they throw has nobody to go to, and they too must end.
		ctx, cancel := context.WithTimeout(context.Background(), rt.config.Grace+time.Second)
		defer cancel()
		_ = rt.do(ctx, func(s *session) {
			s.Thread.CallCore(contract.CancellationTokenSourceCancel, rt.unwrap(s.Thread, source).Addr())
		})
	})
	return func() {
		if stop() {
			rt.objects.release(s.Thread, source)
		}
	}
}
