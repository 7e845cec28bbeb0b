package waithandle

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/corelib/qcall"
	"github.com/vitro/vitro/internal/classlib/corelib/win32"
	"github.com/vitro/vitro/internal/classlib/namedmutex"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
)

func waitHandleFunctions() table {
	setEvent := func(count int32) binding.Function[call] {
		return binding.Func1(func(c call, h Handle) qcall.Bool {
			return c.change(h, func(w *waitable) win32.Error {
				if !w.isEvent {
					return win32.ErrorInvalidHandle
				}
				w.count = count
				return 0
			})
		})
	}
	return table{
		"CreateEventExW": binding.Func4(func(c call, _ mem.Addr, _ qcall.UTF16, flags, _ uint32) Handle {
			const isManual, isSet = 1, 2
			event := &waitable{kind: counting, count: int32(qcall.BoolOf(flags&isSet != 0)), isEvent: true}
			if flags&isManual != 0 {
				event.kind = manualEvent
			}
			return c.openHandle(event)
		}),
		"CreateSemaphoreExW": binding.Func6(func(c call, _ mem.Addr, count, most int32, _ qcall.UTF16, _, _ uint32) Handle {
			return c.openHandle(&waitable{kind: counting, count: count, most: most})
		}),
		"CloseHandle": binding.Func1(call.closeHandle),
		"SetEvent":    setEvent(1),
		"ResetEvent":  setEvent(0),
		"ReleaseSemaphore": binding.Func3(func(c call, h Handle, count int32, previous mem.Ptr[int32]) qcall.Bool {
			return c.change(h, func(w *waitable) win32.Error {
				if w.kind != counting || w.isEvent {
					return win32.ErrorInvalidHandle
				}
				if previous != 0 {
					previous.Set(w.count)
				}
				return w.signal(c.thread, count)
			})
		}),

		"WaitHandle_WaitOneCore": binding.Func3(func(c call, h Handle, timeout int32, isTrivial qcall.Bool) waitResult {
			return c.wait(&wait{mode: vm.WaitMode(isTrivial == 0)}, timeout, h)
		}),
		// The pool's thread that has waited least is woken first, so that those which are not needed time out and end.
		"WaitHandle_WaitOnePrioritized": binding.Func2(func(c call, h Handle, timeout int32) waitResult {
			c.thread.Waits.BecomeWorker()
			return c.wait(&wait{mode: vm.Uninterruptible, goesFirst: true}, timeout, h)
		}),
		"WaitHandle_WaitMultipleIgnoringSyncContext": binding.Func4(call.waitMultipleIgnoringSyncContext),
		"WaitHandle_SignalAndWait": binding.Func3(func(c call, signalled, awaited Handle, timeout int32) waitResult {
			switch {
			case c.signal(signalled) != 0:
				return c.wait(&wait{mode: vm.Interruptible}, timeout, awaited)
			case win32.LastError(c.thread) == win32.ErrorNotOwner:
				panic(vm.Failf(contract.ApplicationException, "%s\n (0x80070120)", win32.Message(win32.ErrorNotOwner)))
			case win32.LastError(c.thread) == win32.ErrorInvalidHandle:
				panic(invalidHandle())
			}
			return waitResult(win32.ErrorTooManyPosts)
		}),
	}
}

func (c call) waitMultipleIgnoringSyncContext(all mem.Ptr[Handle], count int32, forAll qcall.Bool, timeout int32) waitResult {
	return c.wait(&wait{mode: vm.Interruptible, forAll: forAll != 0}, timeout, all.Slice(count)...)
}

func (c call) openHandle(w *waitable) Handle {
	c.handles.mu.Lock()
	defer c.handles.mu.Unlock()
	return c.addWaitHandle(w)
}

func (c call) addWaitHandle(w *waitable) Handle {
	c.thread.Runtime.Budget.Overdraw(waitHandleCost)
	s := c.handles
	if s.open == nil {
		s.open, s.mutexes = map[Handle]*waitable{}, map[*waitable]bool{}
	}
	if w.kind == mutex {
		s.mutexes[w] = true
	}
	s.last++
	s.open[s.last] = w
	w.handles++
	return s.last
}

func (c call) closeHandle(h Handle) qcall.Bool {
	var shared *namedmutex.Mutex
	isClosed := c.change(h, func(w *waitable) win32.Error {
		s := c.handles
		delete(s.open, h)
		w.handles--
		if w.handles == 0 {
			delete(s.mutexes, w)
			delete(s.private, w.name)
		}
		shared = w.shared
		c.thread.Runtime.Budget.Give(waitHandleCost)
		return 0
	})
	if shared != nil {
		c.thread.Block(func() { isClosed = qcall.BoolOf(shared.Close(c.thread) == nil) })
	}
	return isClosed
}

// change edits an object with a function that returns an error code or 0.
func (c call) change(h Handle, edit func(*waitable) win32.Error) qcall.Bool {
	c.handles.mu.Lock()
	defer c.handles.mu.Unlock()
	win32.SetLastError(c.thread, win32.ErrorInvalidHandle)
	if w := c.handles.open[h]; w != nil {
		win32.SetLastError(c.thread, edit(w))
		w.satisfyWaits()
	}
	return qcall.BoolOf(win32.LastError(c.thread) == 0)
}

func (c call) signal(h Handle) qcall.Bool {
	return c.change(h, func(w *waitable) win32.Error { return w.signal(c.thread, 1) })
}

func invalidHandle() *vm.Failure {
	return &vm.Failure{Class: contract.InvalidOperationException, Message: win32.Message(win32.ErrorInvalidHandle)}
}

// waitHandleCost is about how much of Go's heap one takes. The runtime's budget pays for it.
const waitHandleCost = 256
