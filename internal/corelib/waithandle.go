package corelib

import (
	"slices"
	"sync"

	"github.com/vitro/vitro/internal/binding"
	"github.com/vitro/vitro/internal/mem"
	"github.com/vitro/vitro/internal/vm"
)

// CoreLib asks for Win32's events, semaphores and mutexes, even on Linux. One lock guards them all, so that a wait can
// take several at once. Whoever signals an object hands it to the waits that it satisfies.

type waitHandle int64

type waitHandles struct {
	mu      sync.Mutex
	open    map[waitHandle]*waitable
	last    waitHandle
	mutexes map[string]*waitable // those that have names
}

type waitableKind uint8

const (
	manualEvent waitableKind = iota
	// counting is a semaphore, or an event that resets itself.
	counting
	mutex
)

type waitable struct {
	kind waitableKind
	// count is how many waits it would satisfy, or how often a mutex's owner has taken it.
	count, most int32
	isEvent     bool
	owner       *vm.Thread
	isAbandoned bool
	name        string
	handles     int
	waits       []*wait
}

type wait struct {
	thread  *vm.Thread
	objects []*waitable
	forAll  bool
	result  waitResult
	done    chan struct{}
}

type waitResult int32

// Win32's results and errors.
const (
	waitAbandoned waitResult = 0x80
	waitTimedOut  waitResult = 0x102

	errorNotFound      = 2
	errorInvalidHandle = 6
	errorAlreadyExists = 183
	errorNotOwner      = 288
	errorTooManyPosts  = 298
)

func waitHandleFunctions() table {
	setEvent := func(count int32) binding.Function[call] {
		return binding.Func1(func(c call, h waitHandle) flag {
			return c.change(h, func(w *waitable) int32 {
				w.count = count
				return 0
			})
		})
	}
	return table{
		"CreateEventExW": binding.Func4(func(c call, _ mem.Addr, _ utf16Text, flags, _ uint32) waitHandle {
			const isManual, isSet = 1, 2
			event := &waitable{kind: counting, count: int32(flagOf(flags&isSet != 0)), isEvent: true}
			if flags&isManual != 0 {
				event.kind = manualEvent
			}
			return c.openHandle(event)
		}),
		"CreateSemaphoreExW": binding.Func6(func(c call, _ mem.Addr, count, most int32, _ utf16Text, _, _ uint32) waitHandle {
			return c.openHandle(&waitable{kind: counting, count: count, most: most})
		}),
		"PAL_CreateMutexW": binding.Func5(func(c call, isOwned flag, name utf16Text, _ flag, _ mem.Addr, _ uint32) waitHandle {
			return c.openMutex(name.String(), true, isOwned != 0)
		}),
		"PAL_OpenMutexW": binding.Func4(func(c call, name utf16Text, _ flag, _ mem.Addr, _ uint32) waitHandle {
			return c.openMutex(name.String(), false, false)
		}),
		"CloseHandle": binding.Func1(func(c call, h waitHandle) flag {
			return c.change(h, func(w *waitable) int32 {
				if delete(c.waitHandles.open, h); w.handles == 1 {
					delete(c.waitHandles.mutexes, w.name)
				}
				w.handles--
				c.Budget.Give(waitHandleCost)
				return 0
			})
		}),
		"SetEvent":   setEvent(1),
		"ResetEvent": setEvent(0),
		"ReleaseSemaphore": binding.Func3(func(c call, h waitHandle, count int32, previous outInt) flag {
			return c.change(h, func(w *waitable) int32 {
				if previous != 0 {
					previous.Set(w.count)
				}
				return w.signal(c.Thread, count)
			})
		}),
		"ReleaseMutex": binding.Func1(call.signal),

		"WaitHandle_WaitOneCore": binding.Func3(func(c call, h waitHandle, timeout int32, isTrivial flag) waitResult {
			return c.wait([]waitHandle{h}, false, timeout, vm.WaitMode(isTrivial == 0))
		}),
		"WaitHandle_WaitOnePrioritized": binding.Func2(func(c call, h waitHandle, timeout int32) waitResult {
			return c.wait([]waitHandle{h}, false, timeout, vm.Uninterruptible)
		}),
		"WaitHandle_WaitMultipleIgnoringSyncContext": binding.Func4(func(c call, all mem.Ptr[waitHandle], count int32, forAll flag, timeout int32) waitResult {
			return c.wait(all.Slice(count), forAll != 0, timeout, vm.Interruptible)
		}),
		"WaitHandle_SignalAndWait": binding.Func3(func(c call, signalled, awaited waitHandle, timeout int32) waitResult {
			switch {
			case c.signal(signalled) != 0:
				return c.wait([]waitHandle{awaited}, false, timeout, vm.Interruptible)
			case c.Context.Errno == errorNotOwner:
				panic(c.failure("System.ApplicationException", "Arg_SynchronizationLockException"))
			}
			return errorTooManyPosts
		}),
	}
}

func (c call) openHandle(w *waitable) waitHandle {
	c.waitHandles.mu.Lock()
	defer c.waitHandles.mu.Unlock()
	return c.addWaitHandle(w)
}

func (c call) addWaitHandle(w *waitable) waitHandle {
	c.Budget.Overdraw(waitHandleCost)
	s := &c.waitHandles
	if s.open == nil {
		s.open = map[waitHandle]*waitable{}
	}
	s.last++
	s.open[s.last] = w
	w.handles++
	return s.last
}

// openMutex shares a name within the runtime, and not with other processes.
func (c call) openMutex(name string, mayCreate, isOwned bool) waitHandle {
	s := &c.waitHandles
	s.mu.Lock()
	defer s.mu.Unlock()
	w := s.mutexes[name]
	switch {
	case w != nil && mayCreate:
		c.Context.Errno = errorAlreadyExists
	case w != nil:
	case !mayCreate:
		c.Context.Errno = errorNotFound
		return 0
	default:
		if w = (&waitable{kind: mutex, name: name}); isOwned {
			w.take(c.Thread)
		}
		if s.mutexes == nil {
			s.mutexes = map[string]*waitable{}
		}
		if name != "" {
			s.mutexes[name] = w
		}
	}
	return c.addWaitHandle(w)
}

// change edits an object with a function that returns an error code or 0.
func (c call) change(h waitHandle, edit func(*waitable) int32) flag {
	c.waitHandles.mu.Lock()
	defer c.waitHandles.mu.Unlock()
	c.Context.Errno = errorInvalidHandle
	if w := c.waitHandles.open[h]; w != nil {
		c.Context.Errno = edit(w)
		w.satisfyWaits()
	}
	return flagOf(c.Context.Errno == 0)
}

func (c call) signal(h waitHandle) flag {
	return c.change(h, func(w *waitable) int32 { return w.signal(c.Thread, 1) })
}

func (w *waitable) signal(by *vm.Thread, count int32) int32 {
	switch {
	case w.kind == mutex && w.owner != by:
		return errorNotOwner
	case w.kind == mutex:
		if w.count--; w.count == 0 {
			w.owner = nil
		}
	case w.isEvent:
		w.count = 1
	case count > w.most-w.count:
		return errorTooManyPosts
	default:
		w.count += count
	}
	return 0
}

func (c call) abandonMutexes() {
	c.waitHandles.mu.Lock()
	defer c.waitHandles.mu.Unlock()
	for _, w := range c.waitHandles.open {
		if w.owner == c.Thread {
			w.owner, w.count, w.isAbandoned = nil, 0, true
			w.satisfyWaits()
		}
	}
}

func (w *waitable) isReadyFor(t *vm.Thread) bool {
	if w.kind == mutex {
		return w.owner == nil || w.owner == t
	}
	return w.count > 0
}

func (w *waitable) take(t *vm.Thread) (result waitResult) {
	switch w.kind {
	case counting:
		w.count--
	case mutex:
		if w.owner, w.count = t, w.count+1; w.isAbandoned {
			w.isAbandoned, result = false, waitAbandoned
		}
	}
	return result
}

func (w *waitable) satisfyWaits() {
	for i := 0; i < len(w.waits); i++ {
		if next := w.waits[i]; next.try() {
			next.withdraw()
			close(next.done)
			i = -1
		}
	}
}

// try takes what a wait is for if it can, and sets its result.
func (w *wait) try() bool {
	first := slices.IndexFunc(w.objects, func(o *waitable) bool { return o.isReadyFor(w.thread) != w.forAll })
	switch {
	case w.forAll && first < 0:
		w.result = 0
		for _, o := range w.objects {
			w.result |= o.take(w.thread)
		}
	case !w.forAll && first >= 0:
		w.result = waitResult(first) | w.objects[first].take(w.thread)
	}
	return w.result != waitTimedOut
}

func (w *wait) withdraw() {
	for _, o := range w.objects {
		o.waits = slices.DeleteFunc(o.waits, func(other *wait) bool { return other == w })
	}
}

func (c call) wait(handles []waitHandle, forAll bool, timeout int32, mode vm.WaitMode) (result waitResult) {
	if mode == vm.Interruptible {
		c.CheckInterrupt()
	}
	w := &wait{thread: c.Thread, forAll: forAll, result: waitTimedOut}
	if !c.waitHandles.begin(w, handles, timeout) {
		return w.result
	}
	defer func() {
		c.waitHandles.mu.Lock()
		defer c.waitHandles.mu.Unlock()
		w.withdraw()
		result = w.result
	}()
	c.Await(w.done, vm.Milliseconds(timeout), mode)
	return waitTimedOut
}

// begin reports whether the wait has to block, and has been listed for that.
func (s *waitHandles) begin(w *wait, handles []waitHandle, timeout int32) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, h := range handles {
		switch o := s.open[h]; {
		case o == nil:
			panic(vm.Failf("System.InvalidOperationException", "The handle is invalid."))
		case w.forAll && slices.Contains(w.objects, o):
			panic(vm.Fail("System.DuplicateWaitObjectException"))
		default:
			w.objects = append(w.objects, o)
		}
	}
	if w.try() || timeout == 0 {
		return false
	}
	w.done = make(chan struct{})
	for _, o := range w.objects {
		o.waits = append(o.waits, w)
	}
	return true
}

// waitHandleCost is about how much of Go's heap one takes. The runtime's budget pays for it.
const waitHandleCost = 256
