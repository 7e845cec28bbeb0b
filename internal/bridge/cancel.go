package bridge

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/vitro/vitro/internal/mem"
	"github.com/vitro/vitro/internal/vm"
)

// A watch stops the runtime if a call outlasts its context by more than the grace. Only a call that lingers is watched,
// and the context stays registered afterwards, so that calls with one context allocate nothing.
type watch struct {
	isLingering bool
	registered  <-chan struct{}
	stopWaiting func() bool

	mu sync.Mutex
	// watched is the Done channel of the call that is under way, and grace its timer once that is closed.
	watched  <-chan struct{}
	grace    *time.Timer
	hasToken bool
}

// Linger implements [vm.Borrower].
func (s *session) Linger() {
	if s.isLingering {
		return
	}
	s.isLingering = true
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
	// The first call to honour a token has to compile its way out, which is not the program's time.
	const recently, mostExtra = 5 * time.Millisecond, time.Second
	latest := time.Now().Add(s.rt.config.Grace + mostExtra)
	var timer *time.Timer
	timer = time.AfterFunc(s.rt.config.Grace, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		switch {
		case s.grace != timer:
		case s.hasToken && s.rt.host.Engine.CompiledWithin(4*recently) && time.Now().Before(latest):
			timer.Reset(recently)
		default:
			s.End(vm.Outcome{Err: fmt.Errorf("%w, since a call went on after its context had ended (%s)", ErrClosed, ctx.Err().Error())})
		}
	})
	s.grace = timer
}

// unwatch gives a call that was cancelled its context's error, however it ended.
func (s *session) unwatch(err *error) {
	if s.isLingering = false; s.ctx.Done() == nil {
		return
	}
	s.mu.Lock()
	if s.grace != nil {
		s.grace.Stop()
	}
	s.watched, s.grace, s.hasToken = nil, nil, false
	s.mu.Unlock()
	if cancelled := s.ctx.Err(); cancelled != nil {
		*err = cancelled
	}
}

// token writes a CancellationToken that follows the context, until the function that it returns is called.
func (s *session) token(at mem.Addr) (unlink func()) {
	s.Linger()
	s.mu.Lock()
	s.hasToken = true
	s.mu.Unlock()
	class, rt := s.CoreType("System.Threading.CancellationTokenSource"), s.rt
	at.SetWord(s.Construct(class.DefaultConstructor()).Addr())
	source := rt.wrap(s.Thread, s.Load(at))
	stop := context.AfterFunc(s.ctx, func() {
		defer source.Release()
		// Callbacks on the token run here. What they throw has nobody to go to, and they too must end.
		ctx, cancel := context.WithTimeout(context.Background(), rt.config.Grace+time.Second)
		defer cancel()
		_ = rt.do(ctx, func(s *session) { s.Call(class.MethodNamed("Cancel", 0), rt.unwrap(s.Thread, source).Addr()) })
	})
	return func() {
		if stop() {
			rt.objects.release(s.Thread, source)
		}
	}
}
