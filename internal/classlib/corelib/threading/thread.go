package threading

import (
	"strings"
	"time"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/corelib/qcall"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
)

const (
	normalPriority, highestPriority = 2, 4
)

func threadFunctions() table {
	return table{
		"ThreadNative_Initialize": binding.Proc1(func(c call, object qcall.Slot) {
			c.attachObject(c.thread.Runtime.Threads.New(), object.Get(c.objects))
		}),
		"ThreadNative_GetCurrentThread": binding.Proc1(func(c call, result qcall.Slot) {
			if c.thread.Managed == 0 {
				object := c.objects.New(c.thread.Types.CoreType(contract.Thread))
				c.attachObject(c.thread, object)
				c.changeHandle(c.thread, gc.StrongHandle)
				if c.thread.IsFinalizer() {
					mem.Store[int32](c.objects.Field(object, contract.ThreadPriority), highestPriority)
				}
			}
			result.Set(c.objects, vm.Object(c.thread.Managed.Target()))
		}),
		"ThreadNative_Start":       binding.Proc5(call.startThread),
		"Thread::InternalFinalize": binding.Proc1(call.finalizeThread),
		"ThreadNative_Join": binding.Func2(func(c call, object qcall.Slot, timeout int32) qcall.Bool {
			t := c.threads.find(c.handleOfThread(object.Get(c.objects)))
			if t == nil {
				return 1 // Its object has been finalized, and brought back.
			}
			if !t.IsStarted() {
				panic(qcall.Fail(c.thread, contract.ThreadStateException, contract.MsgThreadStateNotStarted))
			}
			outer := c.thread.Waits.SetCause(vm.Cause{End: t})
			defer c.thread.Waits.SetCause(outer)
			return qcall.BoolOf(vm.TryReceive(t.Done()) || c.thread.Waits.AwaitInContext(t.Done(), vm.Milliseconds(timeout)))
		}),
		"ThreadNative_GetThreadState": binding.Func1(call.threadState),
		"ThreadNative_GetIsBackground": binding.Func1(func(c call, h threadHandle) qcall.Bool {
			return qcall.BoolOf(c.threads.find(h).IsBackground())
		}),
		"ThreadNative_SetIsBackground": binding.Proc2(func(c call, h threadHandle, is qcall.Bool) {
			c.threads.find(h).SetBackground(is != 0)
		}),
		"ThreadNative_Interrupt": binding.Proc1(func(c call, h threadHandle) { c.threads.find(h).Waits.Interrupt() }),
		"ThreadNative_InformThreadNameChange": binding.Proc3(func(c call, h threadHandle, name qcall.UTF16, _ int32) {
			t := c.threads.find(h)
			if !t.IsStarted() {
				return
			}
			needsBinding := c.nameThread(t, name)
			if needsBinding {
				c.thread.OS.AwaitBinding(t)
			}
		}),
		// Under Linux's usual policy all of .NET's priorities come to the same one of the system's.
		"ThreadNative_SetPriority": binding.Proc2(func(c call, object qcall.Slot, priority int32) {
			if mem.Load[bool](c.objects.Field(object.Get(c.objects), contract.ThreadIsDead)) {
				panic(qcall.Fail(c.thread, contract.ThreadStateException, contract.MsgThreadStateDeadPriority))
			}
			if priority < 0 || priority > highestPriority {
				panic(qcall.Fail(c.thread, contract.ArgumentOutOfRangeException, contract.MsgArgumentInvalidFlag))
			}
			mem.Store(c.objects.Field(object.Get(c.objects), contract.ThreadPriority), priority)
		}),
		// ControlledExecution withdraws an abort after each run, but ThreadNative_Abort throws, so there never is one.
		"ThreadNative_ResetAbort":           binding.Proc0(func(call) {}),
		"ThreadNative_GetCurrentOSThreadId": binding.Func0(func(c call) uint64 { return uint64(c.threads.process.ThreadID(c.thread)) }),

		"ThreadNative_Sleep": binding.Proc1(func(c call, timeout int32) {
			c.thread.Waits.CheckInterrupt()
			if timeout == 0 {
				c.thread.Yield()
			} else {
				c.thread.Waits.Await(nil, vm.Milliseconds(timeout), vm.Interruptible)
			}
		}),
		"ThreadNative_YieldThread": binding.Func0(func(c call) qcall.Bool {
			c.thread.Yield()
			return 1
		}),
		"ThreadNative_SpinWait": binding.Proc1(func(c call, turns int32) {
			c.thread.Runtime.Workers.NoteIdle()
			const turn = 30 * time.Nanosecond
			const turnsInCall = 2
			length := (time.Duration(turns) - turnsInCall) * turn
			c.thread.Block(func() {
				start := time.Now()
				for time.Since(start) < length && !c.thread.Runtime.IsEnded() {
				}
			})
		}),
		"Thread::CatchAtSafePoint": binding.Constant[call](false),
		"ThreadNative_PollGC":      binding.Proc0(func(c call) { c.thread.Block(func() {}) }),
		// Stopping every thread makes each of them pass a barrier.
		"Interlocked_MemoryBarrierProcessWide": binding.Proc0(func(c call) { c.thread.Runtime.Collector.Totals(c.thread) }),
	}
}

func (c call) handleOfThread(object vm.Object) threadHandle {
	return mem.Load[threadHandle](c.objects.Field(object, contract.ThreadInternalThread))
}

// threadCost is what Go's heap holds for a thread from when it has an object until that is finalized, even if it never starts.
const threadCost = 1 << 10

// attachObject gives a thread its managed object.
func (c call) attachObject(t *vm.Thread, object vm.Object) {
	fields := threadFields{
		executionContext:       vm.OffsetOf(t.Types, contract.ThreadExecutionContext),
		synchronizationContext: vm.OffsetOf(t.Types, contract.ThreadSynchronizationContext),
		mayNeedReset:           vm.OffsetOf(t.Types, contract.ThreadMayNeedResetForThreadPool),
	}
	t.Managed = c.objects.NewHandle(gc.WeakHandle, object)
	t.Runtime.Budget.Overdraw(threadCost)
	mem.Store(c.objects.Field(object, contract.ThreadInternalThread), threadHandle(t.ID))
	mem.Store(c.objects.Field(object, contract.ThreadManagedThreadId), t.ID)
	mem.Store[int32](c.objects.Field(object, contract.ThreadPriority), normalPriority)
	c.threads.mu.Lock()
	defer c.threads.mu.Unlock()
	if c.threads.all == nil {
		c.threads.all, c.threads.fields = map[threadHandle]*vm.Thread{}, fields
	}
	c.threads.all[threadHandle(t.ID)] = t
}

func (c call) changeHandle(t *vm.Thread, kind gc.HandleKind) {
	old := t.Managed
	t.Managed = c.objects.NewHandle(kind, vm.Object(old.Target()))
	c.thread.Runtime.Heap.Handles.Free(old)
}

func (c call) finalizeThread(object vm.Object) {
	h := c.handleOfThread(object)
	mem.Store(c.objects.Field(object, contract.ThreadInternalThread), threadHandle(0))
	c.threads.mu.Lock()
	t := c.threads.all[h]
	delete(c.threads.all, h)
	c.threads.mu.Unlock()
	if t == nil {
		return // Its constructor threw.
	}
	if !t.IsStarted() {
		c.thread.Runtime.Heap.Handles.Free(t.Managed)
	}
	c.thread.Runtime.Threads.FreeID(t.ID)
	c.thread.Runtime.Budget.Give(threadCost)
}

// nameThread reports whether the thread should be bound, for the system to show the name. Binding makes each wait dearer, so the
// class library's own threads, such as the pool's, show theirs only once something else has bound them.
func (c call) nameThread(t *vm.Thread, name qcall.UTF16) bool {
	// As on .NET the main thread's name stays, since it is the process's.
	if t.IsMain() || c.threads.process.IsConfined() {
		return false
	}
	text := ""
	if name != 0 {
		text = name.String()
	}
	t.OS.SetName(text)
	return text != "" && !strings.HasPrefix(text, ".NET ")
}

func (c call) startThread(h threadHandle, stackSize, _ int32, _ qcall.Bool, name qcall.UTF16) {
	t := c.threads.find(h)
	if t.IsStarted() {
		panic(qcall.Fail(c.thread, contract.ThreadStateException, contract.MsgThreadStateAlreadyStarted))
	}
	isNamed := name != 0 && c.nameThread(t, name)
	if isNamed {
		t.OS.RequestBinding()
	}
	c.changeHandle(t, gc.StrongHandle)
	err := t.Start(int(stackSize), func(t *vm.Thread) {
		t.CallAsRoot(t.Types.CoreMethod(contract.ThreadStartCallback), t.Managed.Target().Word())
		c.threads.End(t)
	})
	if err != nil {
		c.changeHandle(t, gc.WeakHandle)
		panic(vm.Failf(contract.OutOfMemoryException, "The thread could not start: %v.", err))
	}
	if isNamed {
		c.thread.OS.AwaitBinding(t)
	}
}

// End is the last step of a thread that ends before its runtime does.
func (s *Threads) End(t *vm.Thread) {
	s.waitHandles.AbandonMutexes(t)
	if t.Managed == 0 {
		t.Runtime.Threads.FreeID(t.ID)
		return
	}
	mem.Store(t.Objects.Field(vm.Object(t.Managed.Target()), contract.ThreadIsDead), true)
	t.Runtime.Heap.Handles.Free(t.Managed)
	t.Managed = 0
}

// A threadState is a System.Threading.ThreadState.
type threadState int32

const (
	background threadState = 4
	unstarted  threadState = 8
	stopped    threadState = 16
	waiting    threadState = 32
)

func (c call) threadState(h threadHandle) (state threadState) {
	t := c.threads.find(h)
	switch {
	case vm.TryReceive(t.Done()):
		return stopped
	case t.IsMain() && c.threads.hasMainReturned.Load():
		return background | stopped | waiting
	}
	if t.IsBackground() {
		state |= background
	}
	if !t.IsStarted() {
		state |= unstarted
	}
	if t.Waits.IsWaiting() {
		state |= waiting
	}
	return state
}
