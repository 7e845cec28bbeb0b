// Package namedmutex shares mutexes between processes in the way that .NET does on Linux, so that each excludes the other.
//
// A mutex is a file under /tmp/.dotnet, which every process that has it open maps. It holds a robust futex, in the form of a mutex of
// the GNU C library.
//
// mutex.go has the locking, futex.go what the file holds, files.go how it is made and removed, and owner.go the thread that the
// kernel watches.
//
// Any call may block, so a managed thread must be in [vm.Thread.Block].
package namedmutex

import (
	"errors"
	"runtime/debug"
	"sync"
	"time"

	"github.com/vitro/vitro/internal/base/linux"
	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// A Registry is the mutexes that one runtime has open.
type Registry struct {
	process *platform.Process
	storage storage

	// files is held while one is opened or closed, and guards the next two and each mutex's handles.
	files    sync.Mutex
	open     map[Name]*Mutex
	isExited bool

	// owners guards the owner thread's list, and each mutex's owner and count. It is taken after files.
	owners      sync.Mutex
	ownerThread *ownerThread
}

// NewRegistry returns an empty registry. It touches no file and starts no thread until a mutex is opened.
func NewRegistry(process *platform.Process) *Registry {
	return &Registry{process: process, storage: storage{process.Files}}
}

// IsAvailable reports whether the runtime may write where the files lie.
func (r *Registry) IsAvailable() bool {
	return !r.process.IsConfined() || r.process.Files.Access(temporaryFolder, linux.CanWrite) == nil
}

// A Mutex is a named mutex that the runtime has open.
type Mutex struct {
	registry *Registry
	name     Name
	file     *file
	handles  int
	owner    *vm.Thread
	count    int
}

// A Result is how an attempt to take a mutex ended.
type Result int

// The results. A mutex that was Abandoned has been acquired too.
const (
	TimedOut Result = iota
	Acquired
	Abandoned
)

// Open returns a handle, which must be closed. If the mutex is new, it belongs to the first owner, unless that is nil.
func (r *Registry) Open(name Name, mayCreate bool, firstOwner *vm.Thread) (m *Mutex, isNew bool, err error) {
	r.files.Lock()
	defer r.files.Unlock()
	if known := r.open[name]; known != nil {
		known.handles++
		return known, false, nil
	}
	if r.isExited {
		return nil, false, vm.ErrEnded
	}
	if err := r.storage.prepareScope(name, mayCreate); err != nil {
		return nil, false, err
	}
	if r.ownerThread == nil {
		r.ownerThread, err = startOwnerThread()
		if err != nil {
			return nil, false, err
		}
		r.open = map[Name]*Mutex{}
	}
	unlock, err := r.storage.lockScope(name.scopeFolder())
	if err != nil {
		return nil, false, err
	}
	defer unlock()
	f, isNew, err := r.storage.openFile(name, mayCreate)
	if err != nil {
		return nil, false, err
	}
	m = &Mutex{registry: r, name: name, file: f, handles: 1}
	r.open[name] = m
	if isNew && firstOwner != nil {
		m.try(firstOwner, false)
	}
	return m, isNew, nil
}

func (m *Mutex) try(t *vm.Thread, hasWaited bool) Result {
	r := m.registry
	r.owners.Lock()
	defer r.owners.Unlock()
	if m.owner == t {
		m.count++
		return Acquired
	}
	if m.owner != nil {
		return TimedOut
	}
	if r.ownerThread.lacksRobustLists {
		m.file.shared().noticeDeath()
	}
	r.ownerThread.link(m.file.pages.Base)
	result := m.file.shared().tryLock(r.ownerThread.id, hasWaited)
	if result == TimedOut {
		r.ownerThread.unlink(m.file.pages.Base)
	} else {
		m.owner, m.count = t, 1
	}
	return result
}

// Lock takes the mutex for a thread, which may have it already. It gives up at a signal once the runtime has ended.
func (m *Mutex) Lock(t *vm.Thread, timeout time.Duration) Result {
	// A wait with no limit would start again after a signal.
	longestSleep := time.Hour
	if m.registry.ownerThread.lacksRobustLists {
		longestSleep = 100 * time.Millisecond
	}
	deadline := time.Now().Add(timeout)
	for hasWaited := false; ; hasWaited = true {
		if result := m.try(t, hasWaited); result != TimedOut {
			return result
		}
		left := longestSleep
		if timeout != vm.Forever {
			left = min(time.Until(deadline), left)
		}
		if left <= 0 || t.Runtime.IsEnded() {
			if hasWaited {
				m.file.shared().wakeOne() // This thread may have used up the wake-up that the next one needs.
			}
			return TimedOut
		}
		m.file.shared().sleep(left)
	}
}

// Unlock undoes one Lock, and reports whether the thread was the owner.
func (m *Mutex) Unlock(t *vm.Thread) bool {
	m.registry.owners.Lock()
	defer m.registry.owners.Unlock()
	if m.owner != t {
		return false
	}
	m.count--
	if m.count == 0 {
		m.release(false)
	}
	return true
}

// release needs the lock on owners.
func (m *Mutex) release(isAbandoned bool) {
	m.owner, m.count = nil, 0
	m.file.shared().unlock(isAbandoned)
	m.registry.ownerThread.unlink(m.file.pages.Base)
}

// abandonFor lets go of the mutex if a thread has it, and reports whether it is free of this runtime's threads.
func (m *Mutex) abandonFor(t *vm.Thread) (isFree bool) {
	m.registry.owners.Lock()
	defer m.registry.owners.Unlock()
	if m.owner == t {
		m.release(true)
	}
	return m.owner == nil
}

// Close closes one handle. As on .NET, the last abandons a mutex that the calling thread has. One that another thread has stays open.
func (m *Mutex) Close(t *vm.Thread) error {
	r := m.registry
	r.files.Lock()
	defer r.files.Unlock()
	m.handles--
	if m.handles > 0 {
		return nil
	}
	isFree := m.abandonFor(t)
	if isFree {
		return r.discard(m)
	}
	return nil
}

// Abandon lets go of the mutexes that a thread has.
func (r *Registry) Abandon(t *vm.Thread) (err error) {
	r.files.Lock()
	defer r.files.Unlock()
	for _, m := range r.open {
		isFree := m.abandonFor(t)
		if isFree && m.handles == 0 {
			err = errors.Join(err, r.discard(m))
		}
	}
	return err
}

// discard needs the lock on files.
func (r *Registry) discard(m *Mutex) error {
	delete(r.open, m.name)
	if !r.isExited {
		r.storage.drop(m.file)
	}
	return m.file.close()
}

// Exit removes the files that no other process has, while threads may still run. The end of the process does the rest.
func (r *Registry) Exit() {
	r.files.Lock()
	defer r.files.Unlock()
	if r.isExited {
		return
	}
	r.isExited = true
	for _, m := range r.open {
		r.storage.drop(m.file)
	}
}

// Close abandons and closes all mutexes of a runtime that has no threads left.
func (r *Registry) Close() (err error) {
	for _, m := range r.open {
		if m.owner != nil {
			m.abandonIfMapped()
		}
		err = errors.Join(err, r.discard(m))
	}
	if r.ownerThread != nil {
		err = errors.Join(err, r.ownerThread.close())
	}
	return err
}

// abandonIfMapped survives a file that somebody has cut short, which leaves nobody to tell.
func (m *Mutex) abandonIfMapped() {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() { _ = recover() }()
	m.release(true)
}
