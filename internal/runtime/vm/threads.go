package vm

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
)

const (
	mainThreadID      = 1
	finalizerThreadID = 2
)

// ErrTooManyThreads reports that a thread could not start.
var ErrTooManyThreads = errors.New("too many threads")

// Threads lists and numbers a runtime's threads. safepoint.go stops them, and borrow.go lends them to an embedding program.
type Threads struct {
	rt *Runtime
	// stop is held for writing while the world is stopped. It is taken before mu.
	stop       sync.RWMutex
	isStopping atomic.Bool
	// stoppingSince is when the holder of stop began to stop the threads.
	stoppingSince time.Time
	lastSerial    atomic.Uint32
	pool          borrowPool

	// mu guards the rest.
	mu   sync.Mutex
	list []*Thread
	// counted is how many of them count towards the limit, which is zero for none.
	counted, limit int
	hasMain        bool
	nextID         int32
	freeIDs        []int32
	// A lock owner is the number by which a monitor knows a thread.
	lastLockOwner  uint32
	freeLockOwners []uint32
	// changed, if not nil, is closed when a thread ends or moves to the background.
	changed chan struct{}
	// allocatedByDead is what the threads that have ended allocated.
	allocatedByDead   mem.Size
	runningTimeOfDead time.Duration
}

func (s *Threads) init(rt *Runtime, limit int) {
	s.rt = rt
	s.limit = limit
	s.nextID = finalizerThreadID + 1
}

// New returns a thread that has not started. The first is the main thread.
func (s *Threads) New() *Thread { return s.newNumbered(s.takeID()) }

func (s *Threads) newNumbered(id int32) *Thread { return newThread(s.rt, id, s.lastSerial.Add(1)) }

func (s *Threads) takeID() (id int32) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch last := len(s.freeIDs) - 1; {
	case !s.hasMain:
		id = mainThreadID
		s.hasMain = true
	case last >= 0:
		id = s.freeIDs[last]
		s.freeIDs = s.freeIDs[:last]
	default:
		id = s.nextID
		s.nextID++
	}
	return id
}

// FreeID lets a new thread have the id of one that nothing can ask about any more.
func (s *Threads) FreeID(id int32) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if id > finalizerThreadID {
		s.freeIDs = append(s.freeIDs, id)
	}
}

func (s *Threads) add(t *Thread) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if t.countsTowardsLimit() && s.limit > 0 && s.counted == s.limit {
		return fmt.Errorf("%w: the limit is %d", ErrTooManyThreads, s.limit)
	}
	// The number of a thread that has ended comes back as late as possible, since the monitors that it left held still have it.
	switch {
	case s.lastLockOwner < abi.LockOwnerMask:
		s.lastLockOwner++
		t.Context.LockOwner = s.lastLockOwner
	case len(s.freeLockOwners) > 0:
		t.Context.LockOwner = s.freeLockOwners[0]
		s.freeLockOwners = s.freeLockOwners[1:]
	default:
		return ErrTooManyThreads
	}
	s.list = append(s.list, t)
	if t.countsTowardsLimit() {
		s.counted++
	}
	t.isStarted.Store(true)
	return nil
}

// remove waits while the world is stopped, since the collector may be reading the thread's stack.
func (s *Threads) remove(t *Thread) {
	s.stop.RLock()
	defer s.stop.RUnlock()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.list = slices.DeleteFunc(s.list, func(other *Thread) bool { return other == t })
	s.freeLockOwners = append(s.freeLockOwners, t.Context.LockOwner)
	if t.countsTowardsLimit() {
		s.counted--
	}
	t.Objects.returnSpareHandles()
	s.rt.Blocks.pool.Empty(&t.Context.BlockCache)
	s.runningTimeOfDead += t.runningTime.total()
	s.allocatedByDead += t.Objects.Allocated()
	s.announceChange()
}

// Stacks returns the mappings of the threads that are running.
func (s *Threads) Stacks() (all []mem.Region) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, t := range s.list {
		all = append(all, t.Stack.mapping)
	}
	return all
}

// announceChange needs the lock.
func (s *Threads) announceChange() {
	if s.changed != nil {
		close(s.changed)
		s.changed = nil
	}
}

// AwaitForeground has a thread wait until no other keeps the program from ending.
func (s *Threads) AwaitForeground(t *Thread) {
	isForeground := func(other *Thread) bool { return other != t && !other.isBackground }
	for {
		s.mu.Lock()
		isAlone := !slices.ContainsFunc(s.list, isForeground)
		if s.changed == nil {
			s.changed = make(chan struct{})
		}
		changed := s.changed
		s.mu.Unlock()
		if isAlone {
			return
		}
		t.Waits.Await(changed, Forever, Uninterruptible)
	}
}
