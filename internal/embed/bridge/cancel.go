//go:build linux

package bridge

import (
	"context"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
)

// BeginLongCall implements [vm.Borrower].
func (s *session) BeginLongCall() { s.watch.begin(s.ctx) }

// awaitWithinContext returns when a task is complete. If the context ends first it returns that error, and the task goes on.
func (s *session) awaitWithinContext(task vm.Object) error {
	const forever, noToken = 1<<32 - 1, 0
	if s.ctx.Done() == nil || isCompleted(s.thread, task) {
		return nil
	}
	s.BeginLongCall()
	s.watch.setAwaiting(true)
	err := s.thread.Try(func() {
		s.thread.CallCore(contract.TaskSpinThenBlockingWait, task.Word(), forever, noToken)
	})
	s.watch.setAwaiting(false)
	if cancelled := s.ctx.Err(); cancelled != nil {
		s.thread.Waits.TakeInterrupt()
		return cancelled
	}
	if err != nil {
		panic(err)
	}
	return nil
}

func isCompleted(t *vm.Thread, task vm.Object) bool {
	return byte(t.CallCore(contract.TaskGetIsCompleted, task.Word())) != 0
}

// token writes a CancellationToken that follows the context, until the function that it returns is called.
func (s *session) token(at mem.Addr) (unlink func()) {
	s.BeginLongCall()
	s.watch.noteToken()
	rt := s.rt
	at.StoreAddr(s.thread.Construct(s.thread.Types.CoreMethod(contract.NewCancellationTokenSource)).Addr())
	source := rt.wrap(s.thread, s.thread.Objects.Load(at))
	stop := context.AfterFunc(s.ctx, func() {
		defer source.Release()
		// Callbacks on the token run here. What they throw has nobody to go to.
		ctx, cancel := rt.lastChance()
		defer cancel()
		_ = rt.do(ctx, func(s *session) {
			s.thread.CallCore(contract.CancellationTokenSourceCancel, rt.unwrap(s.thread, source).Word())
		})
	})
	return func() {
		wasPending := stop()
		if wasPending {
			rt.objects.release(s.thread, source)
		}
	}
}
