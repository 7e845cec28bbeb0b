package debug

import (
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/tools/debug/eval"
	"github.com/vitro/vitro/internal/typesys/contract"
)

// A watch limits the time of one call that the debugger makes. When that is up, it tries ever harder to end the call:
//
//  1. Waits are interrupted, and the user's code throws at its next stop. Finally blocks run, so locks are released.
//  2. After a grace period, the call is left at its next poll, and runs no handler.
//  3. After a longer one, it is given up: it must be in the system, where nothing reaches it.
type watch struct {
	thread *vm.Thread
	// base lies above all frames of the call.
	base mem.Addr
	// ticks counts how often the timer has run out, and isDue says that it has since the last throw.
	ticks atomic.Int32
	isDue atomic.Bool
}

const (
	usualPatience = 5 * time.Second
	tick          = 50 * time.Millisecond
	graceTicks    = 20
	lastTick      = 100
)

// evaluator returns one for the calling thread.
func (d *Debugger) evaluator(t *vm.Thread) *eval.Evaluator {
	return d.evaluatorUntil(t, make(chan struct{}))
}

// evaluatorUntil also takes a channel to close if a call is given up. After one call has run out of time the evaluator makes no
// more, so that an object with many properties that hang costs one wait.
func (d *Debugger) evaluatorUntil(t *vm.Thread, stuck chan struct{}) *eval.Evaluator {
	hasTimedOut := false
	return &eval.Evaluator{Thread: t, Lambdas: &d.lambdas, Watch: func(call func()) error {
		if hasTimedOut {
			return errors.New("not evaluated, since another took too long")
		}
		err := d.watched(t, stuck, call)
		hasTimedOut = err != nil
		return err
	}}
}

func (d *Debugger) watched(t *vm.Thread, stuck chan struct{}, call func()) (err error) {
	w := &watch{thread: t, base: t.Context.SP}
	d.mu.Lock()
	d.watches[t] = w
	patience := d.options.patience
	d.mu.Unlock()
	timer := time.AfterFunc(patience, func() { d.hurry(w, stuck) })
	// What the program has arranged for its own next throw or wait is not for this call.
	isForeignThrow := t.Exceptions.IsForeignThrow
	wasInterrupted := t.Waits.TakeInterrupt()
	defer func() {
		timer.Stop()
		d.mu.Lock()
		defer d.mu.Unlock()
		delete(d.watches, t)
		if w.ticks.Load() > 0 {
			t.Waits.TakeInterrupt()
			err = fmt.Errorf("the evaluation was ended after %v", patience)
		}
		if wasInterrupted {
			t.Waits.Interrupt()
		}
		t.Exceptions.IsForeignThrow = isForeignThrow
	}()
	call()
	return nil
}

// hurry is a tick of a watch whose time is up.
func (d *Debugger) hurry(w *watch, stuck chan struct{}) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.watches[w.thread] != w || d.rt.IsEnded() {
		return
	}
	if w.ticks.Add(1) == lastTick {
		close(stuck)
	}
	w.isDue.Store(true)
	w.thread.Waits.Interrupt()
	d.rearm()
	d.rt.Threads.TripPolls()
	time.AfterFunc(tick, func() { d.hurry(w, stuck) })
}

// watchOf returns nil unless a thread runs code for the debugger.
func (d *Debugger) watchOf(t *vm.Thread) *watch {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.watches[t]
}

// IsEvaluating reports whether a thread runs code for the debugger.
func (d *Debugger) IsEvaluating(t *vm.Thread) bool { return d.watchOf(t) != nil }

// isAborting needs the lock.
func (d *Debugger) isAborting() bool {
	for _, w := range d.watches {
		if w.ticks.Load() > 0 {
			return true
		}
	}
	return false
}

func abortion() *vm.Failure {
	return vm.Failf(contract.ThreadInterruptedException, "The debugger has ended the evaluation.")
}

// throwIfOverdue throws once for each tick, which leaves finally blocks the time to run.
func (w *watch) throwIfOverdue() {
	if w.isDue.Swap(false) {
		panic(abortion())
	}
}

// exceptionIfHopeless returns null during the grace period. The exception is a bare one, since a constructor would poll in its turn.
func (w *watch) exceptionIfHopeless() vm.Object {
	if w.ticks.Load() < graceTicks {
		return 0
	}
	return w.thread.Objects.New(w.thread.Types.CoreType(contract.ThreadInterruptedException))
}
