package corelib

import (
	"slices"
	"sync"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/namedmutex"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
)

// CoreLib asks for Win32's events, semaphores and mutexes, even on Linux. One lock guards them all, so that a wait can
// take several at once. Whoever signals an object hands it to the waits that it satisfies.

type waitHandle int64

type waitHandles struct {
	mu   sync.Mutex
	open map[waitHandle]*waitable
	last waitHandle
	// mutexes are those that are open, and private those of them whose names no other process shares.
	mutexes map[*waitable]bool
	private map[namedmutex.Name]*waitable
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
	// name is zero unless it is a named mutex. If shared is not nil, that has all of its state.
	name    namedmutex.Name
	shared  *namedmutex.Mutex
	handles int
	waits   []*wait
}

type wait struct {
	thread            *vm.Thread
	objects           []*waitable
	mode              vm.WaitMode
	forAll, goesFirst bool
	result            waitResult
	done              chan struct{}
}

type waitResult int32

// Win32's results, other than the index of what was signalled.
const (
	waitAbandoned waitResult = 0x80
	waitTimedOut  waitResult = 0x102
)

func waitHandleFunctions() table {
	setEvent := func(count int32) binding.Function[call] {
		return binding.Func1(func(c call, h waitHandle) flag {
			return c.change(h, func(w *waitable) int32 {
				if !w.isEvent {
					return errorInvalidHandle
				}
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
		"CloseHandle": binding.Func1(call.closeHandle),
		"SetEvent":    setEvent(1),
		"ResetEvent":  setEvent(0),
		"ReleaseSemaphore": binding.Func3(func(c call, h waitHandle, count int32, previous outInt) flag {
			return c.change(h, func(w *waitable) int32 {
				if w.kind != counting || w.isEvent {
					return errorInvalidHandle
				}
				if previous != 0 {
					previous.Set(w.count)
				}
				return w.signal(c.Thread, count)
			})
		}),

		"WaitHandle_WaitOneCore": binding.Func3(func(c call, h waitHandle, timeout int32, isTrivial flag) waitResult {
			return c.wait(&wait{mode: vm.WaitMode(isTrivial == 0)}, timeout, h)
		}),
		// The pool's thread that has waited least is woken first, so that those which are not needed time out and end.
		"WaitHandle_WaitOnePrioritized": binding.Func2(func(c call, h waitHandle, timeout int32) waitResult {
			return c.wait(&wait{mode: vm.Uninterruptible, goesFirst: true}, timeout, h)
		}),
		"WaitHandle_WaitMultipleIgnoringSyncContext": binding.Func4(func(c call, all mem.Ptr[waitHandle], count int32, forAll flag, timeout int32) waitResult {
			return c.wait(&wait{mode: vm.Interruptible, forAll: forAll != 0}, timeout, all.Slice(count)...)
		}),
		"WaitHandle_SignalAndWait": binding.Func3(func(c call, signalled, awaited waitHandle, timeout int32) waitResult {
			switch {
			case c.signal(signalled) != 0:
				return c.wait(&wait{mode: vm.Interruptible}, timeout, awaited)
			case c.Thread.Context.Errno == errorNotOwner:
				panic(vm.Failf(contract.ApplicationException, "%s\n (0x80070120)", win32Message(errorNotOwner)))
			case c.Thread.Context.Errno == errorInvalidHandle:
				panic(invalidHandle())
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
	c.Thread.Runtime.Budget.Overdraw(waitHandleCost)
	s := &c.waitHandles
	if s.open == nil {
		s.open, s.mutexes = map[waitHandle]*waitable{}, map[*waitable]bool{}
	}
	if w.kind == mutex {
		s.mutexes[w] = true
	}
	s.last++
	s.open[s.last] = w
	w.handles++
	return s.last
}

func (c call) closeHandle(h waitHandle) flag {
	var shared *namedmutex.Mutex
	isClosed := c.change(h, func(w *waitable) int32 {
		s := &c.waitHandles
		delete(s.open, h)
		w.handles--
		if w.handles == 0 {
			delete(s.mutexes, w)
			delete(s.private, w.name)
		}
		shared = w.shared
		c.Thread.Runtime.Budget.Give(waitHandleCost)
		return 0
	})
	if shared != nil {
		c.Thread.Block(func() { isClosed = flagOf(shared.Close(c.Thread) == nil) })
	}
	return isClosed
}

// change edits an object with a function that returns an error code or 0.
func (c call) change(h waitHandle, edit func(*waitable) int32) flag {
	c.waitHandles.mu.Lock()
	defer c.waitHandles.mu.Unlock()
	c.Thread.Context.Errno = errorInvalidHandle
	if w := c.waitHandles.open[h]; w != nil {
		c.Thread.Context.Errno = edit(w)
		w.satisfyWaits()
	}
	return flagOf(c.Thread.Context.Errno == 0)
}

func (c call) signal(h waitHandle) flag {
	return c.change(h, func(w *waitable) int32 { return w.signal(c.Thread, 1) })
}

func (w *waitable) signal(by *vm.Thread, count int32) int32 {
	switch {
	case w.shared != nil:
		if !w.shared.Unlock(by) {
			return errorNotOwner
		}
	case w.kind == mutex && w.owner != by:
		return errorNotOwner
	case w.kind == mutex:
		w.count--
		if w.count == 0 {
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
		w.owner, w.count = t, w.count+1
		if w.isAbandoned {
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

func (c call) wait(w *wait, timeout int32, handles ...waitHandle) (result waitResult) {
	if w.mode == vm.Interruptible {
		c.Thread.Waits.CheckInterrupt()
	}
	w.thread, w.result = c.Thread, waitTimedOut
	isListed := c.waitHandles.begin(w, handles, timeout)
	if shared := w.objects[0].shared; shared != nil {
		return c.awaitSharedMutex(shared, vm.Milliseconds(timeout))
	}
	if !isListed {
		return w.result
	}
	isInterrupted := true
	defer func() {
		c.waitHandles.mu.Lock()
		defer c.waitHandles.mu.Unlock()
		w.withdraw()
		result = w.result
		// What was handed over at the moment of an interruption must not be lost, so that is left for the next wait.
		if isInterrupted && result != waitTimedOut && !c.Thread.Runtime.IsEnded() {
			_ = recover()
			c.Thread.Waits.Interrupt()
		}
	}()
	c.Thread.Waits.Await(w.done, vm.Milliseconds(timeout), w.mode)
	isInterrupted = false
	return waitTimedOut
}

func invalidHandle() *vm.Failure {
	return &vm.Failure{Class: contract.InvalidOperationException, Message: win32Message(errorInvalidHandle)}
}

// begin finds the objects, and reports whether the wait has to block and has been listed for that. One for a shared mutex never is.
func (s *waitHandles) begin(w *wait, handles []waitHandle, timeout int32) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, h := range handles {
		switch o := s.open[h]; {
		case o == nil:
			panic(invalidHandle())
		case len(handles) > 1 && o.name != namedmutex.Name{}:
			panic(vm.Failf(contract.PlatformNotSupportedException,
				"Wait operations on multiple wait handles including a named synchronization primitive are not supported on this platform."))
		case w.forAll && slices.Contains(w.objects, o):
			panic(vm.Fail(contract.DuplicateWaitObjectException))
		default:
			w.objects = append(w.objects, o)
		}
	}
	if len(w.objects) == 0 {
		panic(vm.Fail(contract.ArgumentException))
	}
	if w.objects[0].shared != nil || w.try() || timeout == 0 {
		return false
	}
	w.done = make(chan struct{})
	for _, o := range w.objects {
		place := len(o.waits)
		if w.goesFirst {
			place = 0
		}
		o.waits = slices.Insert(o.waits, place, w)
	}
	return true
}

// waitHandleCost is about how much of Go's heap one takes. The runtime's budget pays for it.
const waitHandleCost = 256
