package namedmutex

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/runtime/vm"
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

// The word of a robust futex holds its owner's thread id, and two flags.
const (
	hasWaiters = 1 << 31
	ownerDied  = 1 << 30
	ownerMask  = ownerDied - 1
)

// The operations of futex(2).
const futexWait, futexWake = 0, 1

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
		if word&ownerMask != 0 {
			return TimedOut
		}
		next := thread | word&hasWaiters
		if hasWaited {
			next |= hasWaiters
		}
		if !s.word.CompareAndSwap(word, next) {
			continue
		}
		wasAbandoned := s.isAbandoned || word&ownerDied != 0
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
	if owner := int(word & ownerMask); owner != 0 && errors.Is(unix.Kill(owner, 0), unix.ESRCH) {
		s.word.CompareAndSwap(word, word&hasWaiters|ownerDied)
	}
}

// sleep returns when the mutex may have become free, when the time is up, or at a signal.
func (s *sharedMutex) sleep(timeout time.Duration) {
	word := s.word.Load()
	if word&ownerMask == 0 || !s.word.CompareAndSwap(word, word|hasWaiters) {
		return
	}
	limit := unix.NsecToTimespec(int64(timeout))
	// Whatever ends the wait, the caller looks again.
	_, _, _ = unix.Syscall6(unix.SYS_FUTEX, uintptr(unsafe.Pointer(&s.word)), futexWait, uintptr(word|hasWaiters),
		uintptr(unsafe.Pointer(&limit)), 0, 0)
}

func (s *sharedMutex) unlock(isAbandoned bool) {
	s.ownerProcess = noProcess
	s.ownerThread = noThread
	s.isAbandoned = isAbandoned
	s.count = 0
	s.owner = 0
	s.users = 0
	if s.word.Swap(0)&hasWaiters != 0 {
		s.wakeOne()
	}
}

func (s *sharedMutex) wakeOne() {
	_, _, _ = unix.RawSyscall(unix.SYS_FUTEX, uintptr(unsafe.Pointer(&s.word)), futexWake, 1) // It fails only for a bad address.
}

// A keeper is a thread of the system that only sleeps, and in whose name a runtime holds its mutexes. When it dies, as it does with
// the process, the kernel walks its robust list and marks those as abandoned. An entry of that list is the first word of a file's pages.
type keeper struct {
	id      uint32
	page    mem.Region
	entries []mem.Addr
	// isUnheeded says that the system has no robust lists, as under qemu's emulation of a process. Waiters then look for themselves.
	isUnheeded bool
	stop       chan struct{}
	stopped    chan struct{}
}

// A robustHead is the kernel's robust_list_head. The list is a ring.
type robustHead struct {
	first mem.Addr
	// toWord is the distance from an entry to its futex.
	toWord int
	_      mem.Addr // the entry that is being added or removed
}

func startKeeper() (*keeper, error) {
	page, err := mem.Reserve(mem.PageSize)
	if err != nil {
		return nil, err
	}
	mem.Store(page.Base, robustHead{first: page.Base, toWord: mem.PageSize + int(unsafe.Offsetof(sharedMutex{}.word))})
	k := &keeper{page: page, stop: make(chan struct{}), stopped: make(chan struct{})}
	started := make(chan error)
	go k.run(started)
	if err := <-started; err != nil {
		_ = page.Release() // The first error says more.
		return nil, fmt.Errorf("set_robust_list: %w", err)
	}
	return k, nil
}

func setRobustList(head mem.Addr) error {
	if _, _, errno := unix.RawSyscall(unix.SYS_SET_ROBUST_LIST, uintptr(head), unsafe.Sizeof(robustHead{}), 0); errno != 0 {
		return errno
	}
	return nil
}

// run ends locked, so Go ends the thread too.
func (k *keeper) run(started chan<- error) {
	defer close(k.stopped)
	vm.LockOtherThanFirstThread()
	k.id = uint32(unix.Gettid())
	err := setRobustList(k.page.Base)
	if errors.Is(err, unix.ENOSYS) {
		k.isUnheeded, err = true, nil
	}
	started <- err
	if err == nil {
		<-k.stop
		_ = setRobustList(0) // It fails only where there never was a list.
	}
}

func (k *keeper) close() error {
	close(k.stop)
	<-k.stopped
	return k.page.Release()
}

// link must come before the mutex is taken, and unlink after it is freed. Each changes the list with one store.
func (k *keeper) link(entry mem.Addr) {
	entry.SetWord(k.page.Base.Word())
	k.page.Base.Publish(entry)
	k.entries = append(k.entries, entry)
}

func (k *keeper) unlink(entry mem.Addr) {
	index := slices.Index(k.entries, entry)
	before := k.page.Base
	if index < len(k.entries)-1 {
		before = k.entries[index+1]
	}
	before.Publish(entry.Word())
	k.entries = slices.Delete(k.entries, index, index+1)
}
