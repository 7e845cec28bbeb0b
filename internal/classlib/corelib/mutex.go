package corelib

import (
	"errors"
	"time"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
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
		"PAL_OpenMutexW": binding.Func4(func(c call, name utf16Text, isForUser flag, details mem.Addr, size int32) waitHandle {
			return c.openMutex(mutexRequest{name.String(), isForUser != 0, false, false, details.Bytes(int(size))})
		}),
		"ReleaseMutex": binding.Func1(func(c call, h waitHandle) flag {
			return c.change(h, func(w *waitable) int32 {
				if w.kind != mutex {
					return errorInvalidHandle
				}
				return w.signal(c.Thread, 1)
			})
		}),
	}
}

func (c call) createMutex(isOwned flag, name utf16Text, isForUser flag, details mem.Addr, size int32) waitHandle {
	if name.String() == "" {
		return c.openHandle(newMutex(c.Thread, isOwned != 0))
	}
	return c.openMutex(mutexRequest{name.String(), isForUser != 0, true, isOwned != 0, details.Bytes(int(size))})
}

func newMutex(t *vm.Thread, isOwned bool) *waitable {
	w := &waitable{kind: mutex}
	if isOwned {
		w.take(t)
	}
	return w
}

func (c call) openMutex(request mutexRequest) (handle waitHandle) {
	isNew := false
	name, err := namedmutex.ParseName(request.name, request.isForUser)
	switch {
	case err != nil:
	case c.NamedMutexes.IsAvailable():
		handle, isNew, err = c.openSharedMutex(name, request)
	default:
		handle, isNew, err = c.openPrivateMutex(name, request)
	}
	c.Thread.Context.Errno = mutexError(err)
	if err == nil && request.mayCreate && !isNew {
		c.Thread.Context.Errno = errorAlreadyExists
	}
	clear(request.details)
	if c.Thread.Context.Errno == errorOpenFailed && len(request.details) > 0 {
		copy(request.details[:len(request.details)-1], err.Error())
	}
	return handle
}

func mutexError(err error) int32 {
	switch {
	case err == nil:
		return 0
	case errors.Is(err, namedmutex.ErrNotFound):
		return errorNotFound
	case errors.Is(err, namedmutex.ErrWrongKind):
		return errorInvalidHandle
	case errors.Is(err, namedmutex.ErrNameEmpty):
		return errorInvalidParameter
	case errors.Is(err, namedmutex.ErrNameInvalid):
		return errorInvalidName
	case errors.Is(err, namedmutex.ErrNameTooLong):
		return errorNameTooLong
	case errors.Is(err, unix.EMFILE), errors.Is(err, unix.ENFILE), errors.Is(err, unix.ENOMEM):
		return errorNoMemory
	}
	return errorOpenFailed
}

func (c call) openSharedMutex(name namedmutex.Name, request mutexRequest) (handle waitHandle, isNew bool, err error) {
	var firstOwner *vm.Thread
	if request.isOwned {
		firstOwner = c.Thread
	}
	var shared *namedmutex.Mutex
	c.Thread.Block(func() { shared, isNew, err = c.NamedMutexes.Open(name, request.mayCreate, firstOwner) })
	if err != nil {
		return 0, false, err
	}
	return c.openHandle(&waitable{kind: mutex, name: name, shared: shared}), isNew, nil
}

func (c call) openPrivateMutex(name namedmutex.Name, request mutexRequest) (handle waitHandle, isNew bool, err error) {
	s := &c.waitHandles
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
	w := newMutex(c.Thread, request.isOwned)
	w.name = name
	s.private[name] = w
	return c.addWaitHandle(w), true, nil
}

// awaitSharedMutex cannot be interrupted, as on .NET.
func (c call) awaitSharedMutex(shared *namedmutex.Mutex, timeout time.Duration) waitResult {
	var result namedmutex.Result
	c.Thread.Waits.SetWaiting(true)
	defer c.Thread.Waits.SetWaiting(false)
	platform.Call{Thread: c.Thread, World: c.world}.Waiting(func() { result = shared.Lock(c.Thread, timeout) })
	switch result {
	case namedmutex.Acquired:
		return 0
	case namedmutex.Abandoned:
		return waitAbandoned
	}
	return waitTimedOut
}

func (c call) abandonMutexes() {
	c.Thread.Block(func() { _ = c.NamedMutexes.Abandon(c.Thread) }) // A thread that is ending has nobody to tell that a file did not close.
	s := &c.waitHandles
	s.mu.Lock()
	defer s.mu.Unlock()
	for w := range s.mutexes {
		if w.owner == c.Thread {
			w.owner = nil
			w.count = 0
			w.isAbandoned = true
			w.satisfyWaits()
		}
	}
}
