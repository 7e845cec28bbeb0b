package vm

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vitro/vitro/internal/base/linux"
)

// A goroutine moves between the system's threads, which is what makes waking it cheap. So a managed thread is bound to one of them
// only when something depends on which: its name, its id, or a setting that the system keeps for each thread. It then stays there,
// and the system's thread ends with it.

// A SystemThread is what a managed thread knows of the system's.
type SystemThread struct {
	thread *Thread
	// isWanted asks the thread to bind itself when it next polls or wakes.
	isWanted atomic.Bool

	mu sync.Mutex
	// id is zero until the thread is bound, and again once it has left.
	id int
	// name is nil until it is given one.
	name *string
	// bound, if not nil, is closed when id is set.
	bound chan struct{}
}

// Bind keeps the thread on the system's thread that it is on, and returns the id of that. It must not be a borrowed one.
func (s *SystemThread) Bind() int {
	s.isWanted.Store(false)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.id != 0 {
		return s.id
	}
	if s.thread.IsMain() {
		runtime.LockOSThread()
	} else {
		linux.LockOtherThanFirstThread()
	}
	s.id = linux.ThreadID()
	s.showName()
	if s.bound != nil {
		close(s.bound)
	}
	return s.id
}

// showName needs the lock.
func (s *SystemThread) showName() {
	if s.id != 0 && s.name != nil {
		// As on .NET, a name that cannot be shown is no failure.
		_ = linux.NameThread(s.id, *s.name)
	}
}

func (s *SystemThread) forget() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.id = 0
}

// SetName gives the name that the system shows once the thread is bound. Any goroutine may call it, and RequestBinding.
func (s *SystemThread) SetName(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.name = &name
	s.showName()
}

// RequestBinding has a thread bind itself before it runs more managed code. The channel is closed when it has.
func (s *SystemThread) RequestBinding() <-chan struct{} {
	s.mu.Lock()
	if s.bound == nil {
		s.bound = make(chan struct{})
		if s.id != 0 {
			close(s.bound)
		}
	}
	bound := s.bound
	s.mu.Unlock()

	s.isWanted.Store(true)
	Signal(s.thread.Waits.wake)
	threads := &s.thread.Runtime.Threads
	threads.mu.Lock()
	defer threads.mu.Unlock()
	if slices.Contains(threads.list, s.thread) {
		s.thread.tripPoll()
	}
	return bound
}

// AwaitBinding binds a thread that has started. It gives up waiting after a moment, since one in a system call cannot answer.
func (s *SystemThread) AwaitBinding(other *Thread) {
	const maxWait = 50 * time.Millisecond
	if other == s.thread {
		s.Bind()
		return
	}
	bound := other.OS.RequestBinding()
	timer := time.NewTimer(maxWait)
	defer timer.Stop()
	s.thread.Block(func() {
		select {
		case <-bound:
		case <-other.done:
		case <-timer.C:
		}
	})
}
