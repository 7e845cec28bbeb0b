package waithandle

import (
	"errors"
	"syscall"
	"time"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/corelib/qcall"
	"github.com/vitro/vitro/internal/classlib/corelib/win32"
	"github.com/vitro/vitro/internal/classlib/namedmutex"
	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// A named mutex is shared with other processes. In a runtime that cannot reach their files, as in a container with a /tmp of its
// own, only its own threads share the name.

// A mutexRequest is what the program asks of a name.
type mutexRequest struct {
	name                          string
	isForUser, mayCreate, isOwned bool
	// details gets the reason for a failure, as a C string.
	details []byte
}

func mutexFunctions() table {
	return table{
		"PAL_CreateMutexW": binding.Func5(call.createMutex),
		"PAL_OpenMutexW": binding.Func4(func(c call, name qcall.UTF16, isForUser qcall.Bool, details mem.Addr, size int32) Handle {
			return c.openMutex(mutexRequest{name.String(), isForUser != 0, false, false, details.Bytes(mem.Size(size))})
		}),
		"ReleaseMutex": binding.Func1(func(c call, h Handle) qcall.Bool {
			return c.change(h, func(w *waitable) win32.Error {
				if w.kind != mutex {
					return win32.ErrorInvalidHandle
				}
				return w.signal(c.thread, 1)
			})
		}),
	}
}

func (c call) createMutex(isOwned qcall.Bool, name qcall.UTF16, isForUser qcall.Bool, details mem.Addr, size int32) Handle {
	if name.String() == "" {
		return c.openHandle(newMutex(c.thread, isOwned != 0))
	}
	return c.openMutex(mutexRequest{name.String(), isForUser != 0, true, isOwned != 0, details.Bytes(mem.Size(size))})
}

func newMutex(t *vm.Thread, isOwned bool) *waitable {
	w := &waitable{kind: mutex}
	if isOwned {
		w.take(t)
	}
	return w
}

func (c call) openMutex(request mutexRequest) (handle Handle) {
	isNew := false
	name, err := namedmutex.ParseName(request.name, request.isForUser)
	switch {
	case err != nil:
	case c.handles.named.IsAvailable():
		handle, isNew, err = c.openSharedMutex(name, request)
	default:
		handle, isNew, err = c.openPrivateMutex(name, request)
	}
	win32.SetLastError(c.thread, mutexError(err))
	if err == nil && request.mayCreate && !isNew {
		win32.SetLastError(c.thread, win32.ErrorAlreadyExists)
	}
	clear(request.details)
	if win32.LastError(c.thread) == win32.ErrorOpenFailed && len(request.details) > 0 {
		copy(request.details[:len(request.details)-1], err.Error())
	}
	return handle
}

func mutexError(err error) win32.Error {
	switch {
	case err == nil:
		return 0
	case errors.Is(err, namedmutex.ErrNotFound):
		return win32.ErrorNotFound
	case errors.Is(err, namedmutex.ErrWrongKind):
		return win32.ErrorInvalidHandle
	case errors.Is(err, namedmutex.ErrNameEmpty):
		return win32.ErrorInvalidParameter
	case errors.Is(err, namedmutex.ErrNameInvalid):
		return win32.ErrorInvalidName
	case errors.Is(err, namedmutex.ErrNameTooLong):
		return win32.ErrorNameTooLong
	case errors.Is(err, syscall.EMFILE), errors.Is(err, syscall.ENFILE), errors.Is(err, syscall.ENOMEM):
		return win32.ErrorNoMemory
	}
	return win32.ErrorOpenFailed
}

func (c call) openSharedMutex(name namedmutex.Name, request mutexRequest) (handle Handle, isNew bool, err error) {
	var firstOwner *vm.Thread
	if request.isOwned {
		firstOwner = c.thread
	}
	var shared *namedmutex.Mutex
	c.thread.Block(func() { shared, isNew, err = c.handles.named.Open(name, request.mayCreate, firstOwner) })
	if err != nil {
		return 0, false, err
	}
	return c.openHandle(&waitable{kind: mutex, name: name, shared: shared}), isNew, nil
}

func (c call) openPrivateMutex(name namedmutex.Name, request mutexRequest) (handle Handle, isNew bool, err error) {
	s := c.handles
	s.mu.Lock()
	defer s.mu.Unlock()
	if known := s.private[name]; known != nil {
		return c.addWaitHandle(known), false, nil
	}
	if !request.mayCreate {
		return 0, false, namedmutex.ErrNotFound
	}
	if s.private == nil {
		s.private = map[namedmutex.Name]*waitable{}
	}
	w := newMutex(c.thread, request.isOwned)
	w.name = name
	s.private[name] = w
	return c.addWaitHandle(w), true, nil
}

// awaitSharedMutex cannot be interrupted, as on .NET.
func (c call) awaitSharedMutex(shared *namedmutex.Mutex, timeout time.Duration) waitResult {
	var result namedmutex.Result
	c.thread.Waits.SetWaiting(true)
	defer c.thread.Waits.SetWaiting(false)
	platform.Call{Thread: c.thread, Process: c.handles.process}.Waiting(func() { result = shared.Lock(c.thread, timeout) })
	switch result {
	case namedmutex.Acquired:
		return 0
	case namedmutex.Abandoned:
		return waitAbandoned
	}
	return waitTimedOut
}

// AbandonMutexes releases those that a thread still owns as it ends.
func (h *Handles) AbandonMutexes(t *vm.Thread) {
	// A thread that is ending has nobody to tell that a file did not close.
	t.Block(func() { _ = h.named.Abandon(t) })
	h.mu.Lock()
	defer h.mu.Unlock()
	for w := range h.mutexes {
		if w.owner == t {
			w.owner = nil
			w.count = 0
			w.isAbandoned = true
			w.satisfyWaits()
		}
	}
}

// A HeldMutex is one that a thread of this runtime owns.
type HeldMutex struct {
	Owner *vm.Thread
	// Waiters are the threads that cannot go on without it.
	Waiters []*vm.Thread
}

// HeldMutexes leaves out those that are shared with other processes.
func (h *Handles) HeldMutexes() (all []HeldMutex) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for w := range h.mutexes {
		if w.owner == nil {
			continue
		}
		held := HeldMutex{Owner: w.owner}
		for _, waiting := range w.waits {
			if waiting.thread != w.owner && (waiting.forAll || len(waiting.objects) == 1) {
				held.Waiters = append(held.Waiters, waiting.thread)
			}
		}
		all = append(all, held)
	}
	return all
}
