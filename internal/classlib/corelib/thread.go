package corelib

import (
	"math"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
)

// A threadHandle is a thread's managed id, which its object holds in place of a pointer.
type threadHandle int64

// threads has each one from when it gets a managed object until that is finalized. A thread's handle to its object is weak until it
// starts, so that one that never does can be collected.
type threads struct {
	mu  sync.Mutex
	all map[threadHandle]*vm.Thread
	// fields is set with the first of them.
	fields threadFields
	// hasMainReturned says that the main thread only waits for the others.
	hasMainReturned atomic.Bool
}

// threadFields holds the offsets of those that are read at each wait, or after each call from Go.
type threadFields struct{ executionContext, synchronizationContext, mayNeedReset int }

const (
	normalPriority, highestPriority = 2, 4
)

func threadFunctions() table {
	return table{
		"ThreadNative_Initialize": binding.Proc1(func(c call, object slot) { c.adopt(c.Thread.Runtime.Threads.New(), c.get(object)) }),
		"ThreadNative_GetCurrentThread": binding.Proc1(func(c call, result slot) {
			if c.Thread.Managed == 0 {
				object := c.Thread.Objects.New(c.Thread.Types.CoreType(contract.Thread))
				c.adopt(c.Thread, object)
				c.changeHandle(c.Thread, gc.StrongHandle)
				if c.Thread.IsFinalizer() {
					mem.Store[int32](c.Thread.Objects.Field(object, contract.ThreadPriority), highestPriority)
				}
			}
			c.set(result, vm.Object(c.Thread.Managed.Target()))
		}),
		"ThreadNative_Start":       binding.Proc5(call.startThread),
		"Thread::InternalFinalize": binding.Proc1(call.finalizeThread),
		"ThreadNative_Join": binding.Func2(func(c call, object slot, timeout int32) flag {
			t := c.thread(c.handleOfThread(c.get(object)))
			if t == nil {
				return 1 // Its object has been finalized, and brought back.
			}
			if !t.IsStarted() {
				panic(c.failure(contract.ThreadStateException, contract.MsgThreadStateNotStarted))
			}
			return flagOf(vm.TryReceive(t.Done()) || c.Thread.Waits.AwaitInContext(t.Done(), vm.Milliseconds(timeout)))
		}),
		"ThreadNative_GetThreadState":  binding.Func1(call.threadState),
		"ThreadNative_GetIsBackground": binding.Func1(func(c call, h threadHandle) flag { return flagOf(c.thread(h).IsBackground()) }),
		"ThreadNative_SetIsBackground": binding.Proc2(func(c call, h threadHandle, is flag) { c.thread(h).SetBackground(is != 0) }),
		"ThreadNative_Interrupt":       binding.Proc1(func(c call, h threadHandle) { c.thread(h).Waits.Interrupt() }),
		"ThreadNative_InformThreadNameChange": binding.Proc3(func(c call, h threadHandle, name utf16Text, _ int32) {
			t := c.thread(h)
			if t.IsStarted() && c.nameThread(t, name) {
				c.Thread.OS.AwaitBinding(t)
			}
		}),
		// Under Linux's usual policy all of .NET's priorities come to the same one of the system's.
		"ThreadNative_SetPriority": binding.Proc2(func(c call, object slot, priority int32) {
			if mem.Load[bool](c.Thread.Objects.Field(c.get(object), contract.ThreadIsDead)) {
				panic(c.failure(contract.ThreadStateException, contract.MsgThreadStateDeadPriority))
			}
			if priority < 0 || priority > highestPriority {
				panic(c.failure(contract.ArgumentOutOfRangeException, contract.MsgArgumentInvalidFlag))
			}
			mem.Store(c.Thread.Objects.Field(c.get(object), contract.ThreadPriority), priority)
		}),
		// ControlledExecution withdraws an abort after each run, but ThreadNative_Abort throws, so there never is one.
		"ThreadNative_ResetAbort":           binding.Proc0(func(call) {}),
		"ThreadNative_GetCurrentOSThreadId": binding.Func0(func(c call) uint64 { return uint64(c.world.ThreadID(c.Thread)) }),

		"ThreadNative_Sleep": binding.Proc1(func(c call, timeout int32) {
			c.Thread.Waits.CheckInterrupt()
			if timeout == 0 {
				c.Thread.Block(platform.Yield)
			} else {
				c.Thread.Waits.Await(nil, vm.Milliseconds(timeout), vm.Interruptible)
			}
		}),
		"ThreadNative_YieldThread": binding.Func0(func(c call) flag {
			c.Thread.Block(platform.Yield)
			return 1
		}),
		"ThreadNative_SpinWait": binding.Proc1(func(c call, turns int32) {
			const turn = 30 * time.Nanosecond
			const turnsInCall = 2
			length := (time.Duration(turns) - turnsInCall) * turn
			c.Thread.Block(func() {
				for start := time.Now(); time.Since(start) < length && !c.Thread.Runtime.IsEnded(); {
				}
			})
		}),
		"Thread::get_OptimalMaxSpinWaitsPerSpinIteration": constant[int32](8),
		"Thread::CatchAtSafePoint":                        constant(false),
		"ThreadNative_PollGC":                             binding.Proc0(func(c call) { c.Thread.Block(func() {}) }),
		// Stopping every thread makes each of them pass a barrier.
		"Interlocked_MemoryBarrierProcessWide": binding.Proc0(func(c call) { c.Thread.Runtime.Collector.Totals(c.Thread) }),
	}
}

func (c call) thread(h threadHandle) *vm.Thread {
	c.threads.mu.Lock()
	defer c.threads.mu.Unlock()
	return c.threads.all[h]
}

func (c call) handleOfThread(object vm.Object) threadHandle {
	return mem.Load[threadHandle](c.Thread.Objects.Field(object, contract.ThreadInternalThread))
}

// adopt joins a thread with its managed object.
func (c call) adopt(t *vm.Thread, object vm.Object) {
	fields := threadFields{vm.OffsetOf(t.Types, contract.ThreadExecutionContext), vm.OffsetOf(t.Types, contract.ThreadSynchronizationContext),
		vm.OffsetOf(t.Types, contract.ThreadMayNeedResetForThreadPool)}
	t.Managed = c.Thread.Objects.NewHandle(gc.WeakHandle, object)
	mem.Store(c.Thread.Objects.Field(object, contract.ThreadInternalThread), threadHandle(t.ID))
	mem.Store(c.Thread.Objects.Field(object, contract.ThreadManagedThreadId), t.ID)
	mem.Store[int32](c.Thread.Objects.Field(object, contract.ThreadPriority), normalPriority)
	c.threads.mu.Lock()
	defer c.threads.mu.Unlock()
	if c.threads.all == nil {
		c.threads.all, c.threads.fields = map[threadHandle]*vm.Thread{}, fields
	}
	c.threads.all[threadHandle(t.ID)] = t
}

func (c call) changeHandle(t *vm.Thread, kind gc.HandleKind) {
	old := t.Managed
	t.Managed = c.Thread.Objects.NewHandle(kind, vm.Object(old.Target()))
	c.Thread.Runtime.Heap.Handles.Free(old)
}

func (c call) finalizeThread(object vm.Object) {
	h := c.handleOfThread(object)
	mem.Store(c.Thread.Objects.Field(object, contract.ThreadInternalThread), threadHandle(0))
	c.threads.mu.Lock()
	t := c.threads.all[h]
	delete(c.threads.all, h)
	c.threads.mu.Unlock()
	if t == nil {
		return // Its constructor threw.
	}
	if !t.IsStarted() {
		c.Thread.Runtime.Heap.Handles.Free(t.Managed)
	}
	c.Thread.Runtime.Threads.FreeID(t.ID)
}

// nameThread reports whether the thread should be bound, for the system to show the name. Binding makes each wait dearer, so the
// class library's own threads, such as the pool's, show theirs only once something else has bound them.
func (c call) nameThread(t *vm.Thread, name utf16Text) bool {
	// As on .NET the main thread's name stays, since it is the process's.
	if t.IsMain() || c.world.IsConfined() {
		return false
	}
	text := ""
	if name != 0 {
		text = name.String()
	}
	t.OS.SetName(text)
	return text != "" && !strings.HasPrefix(text, ".NET ")
}

func (c call) startThread(h threadHandle, stackSize, _ int32, _ flag, name utf16Text) {
	t := c.thread(h)
	if t.IsStarted() {
		panic(c.failure(contract.ThreadStateException, contract.MsgThreadStateAlreadyStarted))
	}
	isNamed := name != 0 && c.nameThread(t, name)
	if isNamed {
		t.OS.RequestBinding()
	}
	c.changeHandle(t, gc.StrongHandle)
	err := t.Start(int(stackSize), func(t *vm.Thread) {
		t.CallAsRoot(t.Types.CoreMethod(contract.ThreadStartCallback), t.Managed.Target())
		c.EndThread(t)
	})
	if err != nil {
		c.changeHandle(t, gc.WeakHandle)
		panic(vm.Failf(contract.OutOfMemoryException, "The thread could not start: %v.", err))
	}
	if isNamed {
		c.Thread.OS.AwaitBinding(t)
	}
}

// EndThread is the last step of a thread that ends before its runtime does.
func (l *Library) EndThread(t *vm.Thread) {
	c := call{t, l}
	c.abandonMutexes()
	if t.Managed == 0 {
		t.Runtime.Threads.FreeID(t.ID)
		return
	}
	mem.Store(c.Thread.Objects.Field(vm.Object(t.Managed.Target()), contract.ThreadIsDead), true)
	t.Runtime.Heap.Handles.Free(t.Managed)
	t.Managed = 0
}

// HasLeftovers reports whether a thread that has a managed object differs from a new one in any way that ResetThread undoes.
func (l *Library) HasLeftovers(t *vm.Thread) bool {
	object := vm.Object(t.Managed.Target())
	f := &l.threads.fields
	hasContext := object.At(f.executionContext).Word() != 0 || object.At(f.synchronizationContext).Word() != 0
	return hasContext || mem.Load[bool](object.At(f.mayNeedReset))
}

// ResetThread does for a borrowed thread what the pool does for its own between two pieces of work.
func (l *Library) ResetThread(t *vm.Thread) {
	if t.Managed == 0 {
		return
	}
	object := t.Objects.Pin(vm.Object(t.Managed.Target()))
	f := &l.threads.fields
	defer func() {
		// These come last, and whatever happens: an AsyncLocal's handler could set any of them.
		t.Objects.Store(object.At(f.executionContext), 0)
		t.Objects.Store(object.At(f.synchronizationContext), 0)
		if mem.Load[bool](object.At(f.mayNeedReset)) {
			mem.Store(object.At(f.mayNeedReset), false)
			mem.Store[int32](t.Objects.Field(object, contract.ThreadPriority), normalPriority)
			t.Objects.Set(object, contract.ThreadName, 0)
			t.SetBackground(true)
		}
	}()
	// The cultures are kept in thread statics, which only the handlers of their AsyncLocals put back.
	if context := t.Objects.Load(object.At(f.executionContext)); context != 0 {
		restore := t.Types.CoreMethod(contract.ExecutionContextRestoreChangedContextToThread)
		t.Call(restore, object.Addr(), 0, context.Addr())
	}
}

func (c call) threadState(h threadHandle) (state int32) {
	const background, unstarted, stopped, waiting = 4, 8, 16, 32
	t := c.thread(h)
	switch {
	case vm.TryReceive(t.Done()):
		return stopped
	case t.IsMain() && c.threads.hasMainReturned.Load():
		return background | stopped | waiting
	}
	return background*int32(flagOf(t.IsBackground())) | unstarted*int32(flagOf(!t.IsStarted())) | waiting*int32(flagOf(t.Waits.IsWaiting()))
}

func monitorFunctions() table {
	return table{
		"Monitor::IsEnteredNative": binding.Func1(func(c call, o vm.Object) bool { return c.Thread.Runtime.Monitors.IsHeld(c.Thread, o) }),
		"Monitor_Enter_Slowpath": binding.Proc1(func(c call, o slot) {
			c.Thread.Runtime.Monitors.Enter(c.Thread, c.get(o), vm.Forever, vm.Interruptible)
		}),
		"Monitor_TryEnter_Slowpath": binding.Func2(func(c call, o slot, timeout int32) flag {
			return flagOf(c.Thread.Runtime.Monitors.Enter(c.Thread, c.get(o), vm.Milliseconds(timeout), vm.Interruptible))
		}),
		"Monitor_Exit_Slowpath": binding.Proc2(func(c call, o slot, _ int32) { c.Thread.Runtime.Monitors.Leave(c.Thread, c.get(o)) }),
		"Monitor_Wait": binding.Func2(func(c call, o slot, timeout int32) flag {
			return flagOf(c.Thread.Runtime.Monitors.Wait(c.Thread, c.get(o), vm.Milliseconds(timeout)))
		}),
		"Monitor_Pulse":                  binding.Proc1(func(c call, o slot) { c.Thread.Runtime.Monitors.Pulse(c.Thread, c.get(o), 1) }),
		"Monitor_PulseAll":               binding.Proc1(func(c call, o slot) { c.Thread.Runtime.Monitors.Pulse(c.Thread, c.get(o), math.MaxInt) }),
		"Monitor_GetLockContentionCount": binding.Func0(func(c call) int64 { return c.Thread.Runtime.Monitors.Contentions() }),
	}
}
