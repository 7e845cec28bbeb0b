package namedmutex

import (
	"os"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/vitro/vitro/internal/base/linux"
	"github.com/vitro/vitro/internal/base/mem"
)

// A sharedMutex is the start of a mutex's file.
type sharedMutex struct {
	objectKind, version byte
	_                   [6]byte

	// These are a pthread_mutex_t of the GNU C library on x86-64, of which the kernel knows only the first.
	word                atomic.Uint32
	count, owner, users uint32
	attributes, _       uint32
	_, _                mem.Addr // The links of a C thread's robust list.

	ownerProcess uint32
	ownerThread  uint64
	// isAbandoned is set by a process that lets go of the mutex for a thread that did not.
	isAbandoned bool
}

const (
	sharedMutexSize = int64(unsafe.Sizeof(sharedMutex{}))

	mutexObject, mutexVersion = 0, 1
	// The attributes of the C library's mutex.
	recursive, robust, betweenProcesses = 1, 0x10, 0x80
	noProcess, noThread                 = 1<<32 - 1, 1<<64 - 1
)

func (s *sharedMutex) initialize() {
	s.objectKind, s.version = mutexObject, mutexVersion
	s.attributes = recursive | robust | betweenProcesses
	s.ownerProcess, s.ownerThread = noProcess, noThread
}

func (s *sharedMutex) isMutex() bool { return s.objectKind == mutexObject && s.version == mutexVersion }

// tryLock takes the mutex for one of the system's threads. A caller that has waited cannot tell whether others still do.
func (s *sharedMutex) tryLock(thread uint32, hasWaited bool) Result {
	for {
		word := s.word.Load()
		if word&linux.FutexOwnerMask != 0 {
			return TimedOut
		}
		next := thread | word&linux.FutexHasWaiters
		if hasWaited {
			next |= linux.FutexHasWaiters
		}
		if !s.word.CompareAndSwap(word, next) {
			continue
		}
		wasAbandoned := s.isAbandoned || word&linux.FutexOwnerDied != 0
		s.count = 1
		s.owner = thread
		s.users = 1
		s.ownerProcess = uint32(os.Getpid())
		s.ownerThread = uint64(thread)
		s.isAbandoned = false
		if wasAbandoned {
			return Abandoned
		}
		return Acquired
	}
}

// noticeDeath does what the kernel does for a robust list, if the owner's thread is gone.
func (s *sharedMutex) noticeDeath() {
	word := s.word.Load()
	if owner := int(word & linux.FutexOwnerMask); owner != 0 && linux.IsThreadGone(owner) {
		s.word.CompareAndSwap(word, word&linux.FutexHasWaiters|linux.FutexOwnerDied)
	}
}

// sleep returns when the mutex may have become free, when the time is up, or at a signal.
func (s *sharedMutex) sleep(timeout time.Duration) {
	word := s.word.Load()
	if word&linux.FutexOwnerMask != 0 && s.word.CompareAndSwap(word, word|linux.FutexHasWaiters) {
		linux.SleepOnFutex(&s.word, word|linux.FutexHasWaiters, timeout)
	}
}

func (s *sharedMutex) unlock(isAbandoned bool) {
	s.ownerProcess = noProcess
	s.ownerThread = noThread
	s.isAbandoned = isAbandoned
	s.count = 0
	s.owner = 0
	s.users = 0
	word := s.word.Swap(0)
	if word&linux.FutexHasWaiters != 0 {
		s.wakeOne()
	}
}

func (s *sharedMutex) wakeOne() { linux.WakeFutex(&s.word) }
