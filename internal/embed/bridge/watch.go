//go:build linux

package bridge

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/vitro/vitro/internal/runtime/vm"
)

// A watch ends a call that outlasts its context. A call that only awaits a task stops waiting. Any other stops the runtime once its
// grace is used up.
//
// Only a long call is watched (see package vm, borrow.go). Its context stays registered afterwards, so that further calls with the same
// context allocate nothing.
type watch struct {
	thread      *vm.Thread
	graceLength time.Duration

	isLongCall bool
	// registered is the Done channel of the context that is registered, and stopWaiting undoes that.
	registered  <-chan struct{}
	stopWaiting func() bool

	mu sync.Mutex
	// watched is the Done channel of the call that is under way, and grace is nil until that is closed.
	watched              <-chan struct{}
	grace                *grace
	hasToken, isAwaiting bool
	// isInGo says that the call waits for a stream or a sequence of Go's.
	isInGo bool
}

// begin starts to watch the call that is under way, unless it has already.
func (w *watch) begin(ctx context.Context) {
	if w.isLongCall {
		return
	}
	w.isLongCall = true
	done := ctx.Done()
	if done == nil {
		return
	}
	w.mu.Lock()
	w.watched = done
	w.mu.Unlock()
	if done != w.registered {
		w.register(ctx)
	} else if ctx.Err() != nil {
		w.beginGrace(ctx)
	}
}

func (w *watch) register(ctx context.Context) {
	w.unregister()
	w.registered = ctx.Done()
	w.stopWaiting = context.AfterFunc(ctx, func() { w.beginGrace(ctx) })
}

func (w *watch) unregister() {
	if w.stopWaiting != nil {
		w.stopWaiting()
	}
}

func (w *watch) beginGrace(ctx context.Context) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.watched != ctx.Done() || w.grace != nil {
		return
	}
	g := newGrace(w.thread, w.graceLength)
	w.grace = g
	g.timer = time.AfterFunc(g.interval(), func() { w.checkGrace(g, ctx.Err()) })
	w.abandonTaskWithoutToken()
}

func (w *watch) checkGrace(g *grace, reason error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.grace != g {
		return
	}
	if w.isInGo {
		g.excuse()
	} else if g.isUsedUp() {
		hadTask := w.abandonTask()
		if !hadTask {
			err := fmt.Errorf("%w, since a call went on after its context had ended (%s)", ErrClosed, reason.Error())
			w.thread.Runtime.End(vm.Outcome{Err: err})
			return
		}
	}
	g.timer.Reset(g.interval())
}

// abandonTaskWithoutToken needs the lock. A task that has a token gets the grace to end by itself, but no other knows that it should.
func (w *watch) abandonTaskWithoutToken() {
	if w.grace != nil && !w.hasToken {
		w.abandonTask()
	}
}

// abandonTask needs the lock. It reports whether there was a wait to end.
func (w *watch) abandonTask() bool {
	if !w.isAwaiting {
		return false
	}
	// What is left to run is the class library's way out, which is not the program's time.
	const wayOut = time.Second
	w.isAwaiting = false
	w.grace.extend(wayOut)
	w.thread.Waits.Interrupt()
	return true
}

func (w *watch) setAwaiting(is bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.isAwaiting = is
	w.abandonTaskWithoutToken()
}

func (w *watch) setInGo(is bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.isInGo = is
}

// end gives a call that was cancelled its context's error, however it ended.
func (w *watch) end(ctx context.Context, err *error) {
	w.isLongCall = false
	if ctx.Done() == nil {
		return
	}
	w.mu.Lock()
	if w.grace != nil {
		w.grace.timer.Stop()
	}
	w.watched = nil
	w.grace = nil
	w.hasToken = false
	w.isAwaiting = false
	w.mu.Unlock()
	if cancelled := ctx.Err(); cancelled != nil {
		*err = cancelled
	}
}

// noteToken says that the call has a CancellationToken.
func (w *watch) noteToken() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.hasToken = true
}
