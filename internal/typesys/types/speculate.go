package types

import (
	"runtime"
	"slices"
	"sync"

	"github.com/vitro/vitro/internal/base/linux"
)

// speculators lists the system's threads that are inside [Universe.Speculate]. Any question about a type may come to need an assembly,
// so the thread is all that tells who asks.
type speculators struct {
	mu      sync.Mutex
	threads []int
}

// Speculate runs work that the program has not asked for, and may never. A program can tell which assemblies are loaded, so the work
// loads none: where it needs one, it fails with [Unresolved].
func (u *Universe) Speculate(work func()) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	thread := linux.ThreadID()
	u.speculators.add(thread)
	defer u.speculators.remove(thread)
	work()
}

func (s *speculators) add(thread int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.threads = append(s.threads, thread)
}

func (s *speculators) remove(thread int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	index := slices.Index(s.threads, thread)
	s.threads = slices.Delete(s.threads, index, index+1)
}

func (s *speculators) includeCaller() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.threads) > 0 && slices.Contains(s.threads, linux.ThreadID())
}
