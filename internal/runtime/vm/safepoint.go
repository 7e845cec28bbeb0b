package vm

import (
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/vitro/vitro/internal/base/linux"
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
)

// To stop the world, a thread takes the stop lock, sets isStopping, trips the poll of each that is running, and waits until none is
// running. A thread says that it is running before it reads isStopping, so one of the two always sees the other.
//
// A thread in C counts as stopped. It says that it has left C before it polls, but with no barrier in between. So before the one that
// stops the world believes it to be in C, it has the system run a barrier on all threads.

// A threadState says what the collector may assume.
type threadState = uint32

const (
	blocked threadState = iota // it touches only pinned memory
	running                    // the collector must wait for it
	idle                       // it waits to be borrowed
)

// Block runs a function that may take long. Meanwhile the collector may run, so it must touch only pinned memory.
func (t *Thread) Block(wait func()) {
	t.Loan.beginLongCall()
	t.runningTime.stop()
	t.state.Store(blocked)
	defer t.resumeRunning()
	t.scheduling.renewSlice()
	wait()
}

// IsBlocked reports whether the thread is in Block, or waits for a collection. Any goroutine may ask.
func (t *Thread) IsBlocked() bool { return t.state.Load() == blocked }

func (t *Thread) resumeRunning() {
	threads := &t.Runtime.Threads
	t.state.Store(running)
	for threads.isStopping.Load() {
		t.state.Store(blocked)
		threads.stop.RLock()
		threads.stop.RUnlock() //nolint:staticcheck // Taking the lock is the wait.
		t.state.Store(running)
	}
	t.hasRun = true
	t.runningTime.start()
	t.LeaveIfEnded()
	if t.OS.isWanted.Load() {
		t.OS.Bind()
	}
}

// Checkpoint is the poll of Go code that may run long. Like Block, it lets the collector run.
func (t *Thread) Checkpoint() {
	switch c := t.Context; {
	case c.PollsLeft > 1:
		c.PollsLeft--
	case mem.Addr(c.Self.Atomic().Load()) == abi.TrippedPoll:
		t.Poll(c.SP)
	}
}

// Poll answers a failed comparison with the stack limit, by code that needs the stack down to an address.
func (t *Thread) Poll(needed mem.Addr) {
	t.resetPoll()
	t.resumeRunning()
	if needed <= t.Stack.limit {
		t.Stack.grow(needed)
		t.Poll(needed)
	}
	if t.Context.DirtiedCards >= abi.MaxDirtiedCards {
		t.Runtime.Collector.collectForCards(t)
	}
}

// tripPoll makes the thread's next poll leave for Go. The caller holds Threads.mu, and has found the thread in the list.
func (t *Thread) tripPoll() { t.Context.Self.Publish(abi.TrippedPoll) }

func (t *Thread) resetPoll() {
	t.Loan.beginLongCall()
	t.Context.PollsLeft = 0
	t.Context.Self.Publish(t.Stack.limit)
}

// tripPolls trips those of all threads, and returns the threads.
func (s *Threads) tripPolls() []*Thread {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, t := range s.list {
		t.tripPoll()
	}
	return slices.Clone(s.list)
}

// tripRunning is tripPolls for those that are running. The others will see that the world is stopping before they do.
func (s *Threads) tripRunning() (all, tripped []*Thread) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, t := range s.list {
		if t.state.Load() == running {
			t.tripPoll()
			tripped = append(tripped, t)
		}
	}
	return slices.Clone(s.list), tripped
}

// stopWorld has a thread run a function while no other runs.
func (s *Threads) stopWorld(t *Thread, run func(threads []*Thread)) {
	t.Block(func() { s.stopWorldIf(func() bool { return true }, run) })
}

// stopWorldIf asks whether there is still a need once it is the caller's turn, since another may have stopped the world first.
// If the caller is a thread, it must be blocked.
func (s *Threads) stopWorldIf(isNeeded func() bool, run func(threads []*Thread)) {
	s.stop.Lock()
	defer s.stop.Unlock()
	if !isNeeded() || s.rt.IsEnded() {
		return
	}
	s.stoppingSince = time.Now()
	s.isStopping.Store(true)
	defer s.isStopping.Store(false)
	threads, tripped := s.tripRunning()
	passBarrier := sync.OnceFunc(func() {
		if err := linux.ProcessBarrier(); err != nil {
			s.rt.End(Outcome{Status: StatusFailed, Err: fmt.Errorf("stopping the threads that are in native code: %w", err)})
		}
	})
	for _, t := range tripped {
		awaitSafepoint(t, passBarrier)
	}
	if !s.rt.IsEnded() {
		run(threads)
	}
}

// awaitSafepoint spins at first, since a thread is seldom more than microseconds from its next poll.
func awaitSafepoint(t *Thread, passBarrier func()) {
	const maxSpins, nap = 200, 20 * time.Microsecond
	for spins := 0; t.state.Load() == running; spins++ {
		// Without the C library it can only be reading the clock.
		if t.C.isInC() && t.Runtime.C.Loaded() != nil {
			passBarrier()
			if t.C.isInC() {
				return
			}
		}
		runtime.Gosched()
		if spins > maxSpins {
			time.Sleep(nap)
		}
	}
}
