package platform

import (
	"errors"
	"os"
	"runtime"
	"sync"

	"golang.org/x/sys/unix"
)

// waiters lists the system's threads on which a confined runtime is in a system call.
type waiters struct {
	mu      sync.Mutex
	threads map[int]bool
}

func (w *waiters) enter() (thread int) {
	runtime.LockOSThread()
	thread = unix.Gettid()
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

// InterruptCalls makes the system calls that are under way fail, or start again. Go ignores the signal that it uses.
func (p *Process) InterruptCalls() {
	p.waiters.mu.Lock()
	defer p.waiters.mu.Unlock()
	for thread := range p.waiters.threads {
		_ = unix.Tgkill(os.Getpid(), thread, unix.SIGURG) // A thread that is listed is alive.
	}
}

// Waiting runs a function that may block in system calls. When one is interrupted, it must return if the runtime has ended.
func (c Call) Waiting(wait func()) {
	c.Thread.Block(func() {
		if c.Process.IsConfined() {
			defer c.Process.waiters.leave(c.Process.waiters.enter())
		}
		wait()
	})
}

// Retry runs a system call that may block, again if a signal interrupts it.
func (c Call) Retry(call func() error) (err error) {
	c.Waiting(func() {
		for err = call(); errors.Is(err, unix.EINTR) && !c.Thread.Runtime.IsEnded(); {
			err = call()
		}
	})
	return err
}

// Status is Retry for a function that returns 0, or -1 and sets errno.
func (c Call) Status(call func() error) int32 { return c.Fail(c.Retry(call)) }

// Count is Retry for a function that returns a number, or -1 and sets errno.
func (c Call) Count(call func() (int, error)) (n int) {
	if c.Status(func() (err error) { n, err = call(); return err }) != 0 {
		return -1
	}
	return n
}
