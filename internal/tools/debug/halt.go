package debug

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/tools/debug/eval"
)

// A halt is a time during which the program stands still. That is, each thread that has the user's code on its stack waits at its next
// stop or poll. The others go on, so that a server keeps its connections and an evaluation can use the thread pool.
type halt struct {
	cause cause
	// over is closed at its end, and arrived has a token once a thread waits.
	over, arrived chan struct{}
	waiting       map[*vm.Thread]*worker
	// helper is a thread of the debugger's own, or nil until one is needed.
	helper *worker
}

// A cause is why the program has stopped.
type cause struct {
	thread *vm.Thread
	// reason is the protocol's word.
	reason, description string
	breakpoints         []int
	// fault may be nil.
	fault *fault
}

// A worker is a thread that waits for a halt to end, and does jobs meanwhile.
type worker struct {
	thread *vm.Thread
	jobs   chan func(*eval.Evaluator)
	// stuck is closed when a job is given up.
	stuck chan struct{}
}

func newWorker(t *vm.Thread) *worker {
	return &worker{thread: t, jobs: make(chan func(*eval.Evaluator)), stuck: make(chan struct{})}
}

func (d *Debugger) currentHalt() *halt {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.halt
}

// begin returns nil if the program is halted already, or there is no session.
func (d *Debugger) begin(c cause) *halt {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.halt != nil || d.client == nil {
		return nil
	}
	d.halt = &halt{cause: c, over: make(chan struct{}), arrived: make(chan struct{}, 1), waiting: map[*vm.Thread]*worker{}}
	d.rt.IsHalted.Store(true)
	d.step = nil
	d.options.stopsAtEntry = false
	d.rearm()
	d.rt.Threads.TripPolls()
	return d.halt
}

// release ends the halt, if there is one. The step may be nil. It needs the lock.
func (d *Debugger) release(next *step) {
	if d.halt != nil {
		close(d.halt.over)
	}
	d.halt = nil
	d.rt.IsHalted.Store(false)
	d.step = next
	d.rearm()
}

func (d *Debugger) resume(next *step) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.release(next)
}

// stop halts the program for a thread's sake, once any other halt is over. It returns when the client lets it go on.
func (d *Debugger) stop(t *vm.Thread, c cause) {
	c.thread = t
	for d.currentClient() != nil {
		h := d.begin(c)
		if h == nil {
			if d.waitWhileHalted(t) && d.isStepping(t) && c.fault == nil {
				return
			}
			continue
		}
		w := d.join(h, t)
		if to := d.currentClient(); to != nil {
			t.Block(func() { to.stopped(c) })
		}
		d.work(h, w)
		return
	}
}

func (d *Debugger) stopUnlessEvaluating(t *vm.Thread, c cause) {
	if d.watchOf(t) == nil {
		d.stop(t, c)
	}
}

// waitWhileHalted reports whether it had to.
func (d *Debugger) waitWhileHalted(t *vm.Thread) (hasWaited bool) {
	for h := d.currentHalt(); h != nil; h = d.currentHalt() {
		d.work(h, d.join(h, t))
		hasWaited = true
	}
	return hasWaited
}

func (d *Debugger) join(h *halt, t *vm.Thread) *worker {
	d.mu.Lock()
	defer d.mu.Unlock()
	h.waiting[t] = newWorker(t)
	vm.Signal(h.arrived)
	return h.waiting[t]
}

// work keeps all that its jobs have pinned until the halt is over, since the client refers to it.
func (d *Debugger) work(h *halt, w *worker) {
	t := w.thread
	defer t.Release(t.Scope())
	defer d.lambdas.Forget(t)
	for {
		var job func(*eval.Evaluator)
		t.Block(func() {
			select {
			case job = <-w.jobs:
			case <-h.over:
			case <-d.rt.Ended():
			}
		})
		if job == nil {
			return
		}
		job(d.evaluatorUntil(t, w.stuck))
	}
}

// pause halts the program wherever it is.
func (d *Debugger) pause() {
	const grace = 100 * time.Millisecond
	h := d.begin(cause{reason: "pause"})
	if h == nil {
		return
	}
	// A thread that is busy is of more interest than one that sleeps.
	select {
	case <-h.arrived:
	case <-time.After(grace):
	}
	c := cause{reason: "pause"}
	best := -1
	for _, s := range d.snapshots() {
		score := 0
		if slices.ContainsFunc(s.frames, d.hasSource) {
			score = 1
		}
		if s.isWaiting {
			score = 2
		}
		if score > best {
			c.thread, best = s.thread, score
		}
	}
	if to := d.currentClient(); to != nil {
		to.stopped(c)
	}
}

var (
	errRunning = errors.New("the program is running")
	errStuck   = errors.New("the evaluation waits in a call that cannot be interrupted; its thread goes on when that returns")
)

// workerFor returns the thread itself if it waits, so that an evaluation has its locks and its context, and otherwise the helper.
func (d *Debugger) workerFor(t *vm.Thread) (*worker, error) {
	d.mu.Lock()
	h := d.halt
	var own, helper *worker
	if h != nil {
		own, helper = h.waiting[t], h.helper
	}
	d.mu.Unlock()
	switch {
	case h == nil:
		return nil, errRunning
	case own != nil && !vm.TryReceive(own.stuck):
		return own, nil
	case helper != nil && !vm.TryReceive(helper.stuck):
		return helper, nil
	}
	return d.startHelper(h)
}

func (d *Debugger) startHelper(h *halt) (*worker, error) {
	w := newWorker(d.rt.Threads.New())
	w.thread.SetBackground(true)
	err := w.thread.Start(0, func(t *vm.Thread) {
		d.work(h, w)
		d.rt.Host.EndThread(t)
	})
	if err != nil {
		return nil, fmt.Errorf("the debugger cannot start a thread: %w", err)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	h.helper = w
	return w, nil
}

// onThread runs a job on a managed thread, and if it can on a given one. A job that is given up may end at any later time, so it must
// change nothing but its result.
func onThread[T any](d *Debugger, t *vm.Thread, job func(*eval.Evaluator) T) (T, error) {
	type outcome struct {
		result T
		err    error
	}
	var none T
	w, err := d.workerFor(t)
	if err != nil {
		return none, err
	}
	done := make(chan outcome, 1)
	run := func(e *eval.Evaluator) {
		var o outcome
		o.err = e.Try(func() { o.result = job(e) })
		done <- o
	}
	select {
	case w.jobs <- run:
	case <-d.rt.Ended():
	}
	select {
	case o := <-done:
		return o.result, o.err
	case <-w.stuck:
		return none, errStuck
	case <-d.rt.Ended():
		return none, vm.ErrEnded
	}
}
