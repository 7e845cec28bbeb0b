package platform

import (
	"errors"
	"runtime"
	"sync"
	"syscall"

	"github.com/vitro/vitro/internal/base/linux"
)

// waiters lists the system's threads on which a confined runtime is in a system call.
type waiters struct {
	mu      sync.Mutex
	threads map[int]bool
}

func (w *waiters) enter() (thread int) {
	runtime.LockOSThread()
	thread = linux.ThreadID()
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.threads == nil {
		w.threads = map[int]bool{}
	}
	w.threads[thread] = true
	return thread
}

func (w *waiters) leave(thread int) {
	defer runtime.UnlockOSThread()
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.threads, thread)
}

// InterruptCalls makes the system calls that are under way fail, or start again.
func (p *Process) InterruptCalls() {
	p.waiters.mu.Lock()
	defer p.waiters.mu.Unlock()
	for thread := range p.waiters.threads {
		_ = linux.InterruptThread(thread) // A thread that is listed is alive.
	}
}

// Waiting runs a function that may block in system calls. When one is interrupted, it must return if the runtime has ended.
func (c Call) Waiting(wait func()) {
	c.Thread.Block(func() {
		if c.Process.IsConfined() {
			thread := c.Process.waiters.enter()
			defer c.Process.waiters.leave(thread)
		}
		wait()
	})
}

// Retry runs a system call that may block, again if a signal interrupts it.
func (c Call) Retry(call func() error) (err error) {
	c.Waiting(func() {
		err = call()
		for errors.Is(err, syscall.EINTR) && !c.Thread.Runtime.IsEnded() {
			err = call()
		}
	})
	return err
}

// Status is Retry for a function that returns 0, or -1 and sets errno.
func (c Call) Status(call func() error) int32 { return c.Fail(c.Retry(call)) }

// Count is Retry for a function that returns a number, or -1 and sets errno.
func (c Call) Count(call func() (int, error)) (n int) {
	err := c.Retry(func() (err error) {
		n, err = call()
		return err
	})
	return c.Result(n, err)
}
