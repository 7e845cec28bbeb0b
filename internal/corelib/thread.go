package corelib

import (
	"math"
	"sync"
	"time"

	"github.com/vitro/vitro/internal/binding"
	"github.com/vitro/vitro/internal/heap"
	"github.com/vitro/vitro/internal/mem"
	"github.com/vitro/vitro/internal/platform"
	"github.com/vitro/vitro/internal/vm"
)

// A threadHandle is a thread's managed id, which its object holds in place of a pointer.
type threadHandle int64

type threads struct {
	mu  sync.Mutex
	all map[threadHandle]*thread
}

type thread struct {
	*vm.Thread
	// object keeps the managed object alive while the thread runs.
	object heap.Handle
}

const normalPriority = 2

func threadFunctions() table {
	return table{
		"ThreadNative_Initialize": binding.Proc1(func(c call, object slot) { c.adopt(c.NewThread(), c.get(object)) }),
		"ThreadNative_GetCurrentThread": binding.Proc1(func(c call, result slot) {
			t := c.thread(threadHandle(c.ID))
			if t == nil {
				object := c.New(c.CoreType("System.Threading.Thread"))
				t = c.adopt(c.Thread, object)
				t.object = c.NewHandle(heap.StrongHandle, object)
			}
			c.set(result, vm.Object(t.object.Target()))
		}),
		"ThreadNative_Start": binding.Proc5(call.startThread),
		"Thread::InternalFinalize": binding.Proc1(func(c call, object vm.Object) {
			c.threads.mu.Lock()
			defer c.threads.mu.Unlock()
			delete(c.threads.all, c.handleOfThread(object))
		}),
		"ThreadNative_Join": binding.Func2(func(c call, object slot, timeout int32) flag {
			t := c.thread(c.handleOfThread(c.get(object)))
			if !t.IsStarted() {
				panic(c.failure("System.Threading.ThreadStateException", "ThreadState_NotStarted"))
			}
			return flagOf(c.Await(t.Done(), vm.Milliseconds(timeout), vm.Interruptible))
		}),
		"ThreadNative_GetThreadState":  binding.Func1(call.threadState),
		"ThreadNative_GetIsBackground": binding.Func1(func(c call, h threadHandle) flag { return flagOf(c.thread(h).IsBackground()) }),
		"ThreadNative_SetIsBackground": binding.Proc2(func(c call, h threadHandle, is flag) { c.thread(h).SetBackground(is != 0) }),
		"ThreadNative_Interrupt":       binding.Proc1(func(c call, h threadHandle) { c.thread(h).Interrupt() }),
		// A goroutine has neither a name nor a priority, and Linux gives .NET's threads no priority either.
		"ThreadNative_InformThreadNameChange": binding.Proc3(func(call, threadHandle, utf16Text, int32) {}),
		"ThreadNative_SetPriority": binding.Proc2(func(c call, object slot, priority int32) {
			const highest = 4
			if priority < 0 || priority > highest {
				panic(c.failure("System.ArgumentOutOfRangeException", "Argument_InvalidFlag"))
			}
			mem.Store(c.Field(c.get(object), "_priority"), priority)
		}),
		"ThreadNative_GetCurrentOSThreadId": binding.Func0(func(c call) uint64 { return uint64(c.ID) }),

		"ThreadNative_Sleep": binding.Proc1(func(c call, timeout int32) {
			if c.CheckInterrupt(); timeout == 0 {
				c.Block(platform.Yield)
			} else {
				c.Await(nil, vm.Milliseconds(timeout), vm.Interruptible)
			}
		}),
		"ThreadNative_YieldThread": binding.Func0(func(c call) flag {
			c.Block(platform.Yield)
			return 1
		}),
		"ThreadNative_SpinWait": binding.Proc1(func(c call, turns int32) {
			const turn = 30 * time.Nanosecond
			c.Block(func() {
				for start := time.Now(); time.Since(start) < time.Duration(turns-2)*turn; {
				}
			})
		}),
		"Thread::get_OptimalMaxSpinWaitsPerSpinIteration": constant[int32](8),
		"Thread::CatchAtSafePoint":                        constant(false),
		"ThreadNative_PollGC":                             binding.Proc0(func(c call) { c.Block(func() {}) }),
		// Stopping every thread makes each of them pass a barrier.
		"Interlocked_MemoryBarrierProcessWide": binding.Proc0(func(c call) { c.Totals() }),
	}
}

func (c call) thread(h threadHandle) *thread {
	c.threads.mu.Lock()
	defer c.threads.mu.Unlock()
	return c.threads.all[h]
}

func (c call) handleOfThread(object vm.Object) threadHandle {
	return mem.Load[threadHandle](c.Field(object, "_DONT_USE_InternalThread"))
}

// adopt joins a thread with its managed object. That is held weakly, so that one that never starts can be collected.
func (c call) adopt(native *vm.Thread, object vm.Object) *thread {
	t := &thread{native, c.NewHandle(heap.WeakHandle, object)}
	mem.Store(c.Field(object, "_DONT_USE_InternalThread"), threadHandle(t.ID))
	mem.Store(c.Field(object, "_managedThreadId"), t.ID)
	mem.Store[int32](c.Field(object, "_priority"), normalPriority)
	c.threads.mu.Lock()
	defer c.threads.mu.Unlock()
	if c.threads.all == nil {
		c.threads.all = map[threadHandle]*thread{}
	}
	c.threads.all[threadHandle(t.ID)] = t
	return t
}

func (c call) startThread(h threadHandle, stackSize, _ int32, _ flag, _ utf16Text) {
	t := c.thread(h)
	if t.IsStarted() {
		panic(c.failure("System.Threading.ThreadStateException", "ThreadState_AlreadyStarted"))
	}
	weak := t.object
	t.object = c.NewHandle(heap.StrongHandle, vm.Object(weak.Target()))
	c.Heap.Handles.Free(weak)
	err := t.Start(int(stackSize), func(native *vm.Thread) {
		own, object := call{native, c.Library}, native.Pin(vm.Object(t.object.Target()))
		own.CallAsRoot(own.CoreMethod("System.Threading.Thread", "StartCallback", 0), object.Addr())
		own.abandonMutexes()
		mem.Store(own.Field(object, "_isDead"), true)
		own.Heap.Handles.Free(t.object)
	})
	if err != nil {
		panic(vm.Failf("System.OutOfMemoryException", "The thread could not start: %v.", err))
	}
}

func (c call) threadState(h threadHandle) (state int32) {
	const background, unstarted, stopped, waiting = 4, 8, 16, 32
	t := c.thread(h)
	select {
	case <-t.Done():
		return stopped
	default:
	}
	return background*int32(flagOf(t.IsBackground())) | unstarted*int32(flagOf(!t.IsStarted())) | waiting*int32(flagOf(t.IsWaiting()))
}

func monitorFunctions() table {
	return table{
		"Monitor::IsEnteredNative": binding.Func1(call.Holds),
		"Monitor_Enter_Slowpath":   binding.Proc1(func(c call, o slot) { c.Enter(c.get(o), vm.Forever, vm.Interruptible) }),
		"Monitor_TryEnter_Slowpath": binding.Func2(func(c call, o slot, timeout int32) flag {
			return flagOf(c.Enter(c.get(o), vm.Milliseconds(timeout), vm.Interruptible))
		}),
		"Monitor_Exit_Slowpath": binding.Proc2(func(c call, o slot, _ int32) { c.Leave(c.get(o)) }),
		"Monitor_Wait": binding.Func2(func(c call, o slot, timeout int32) flag {
			return flagOf(c.WaitForPulse(c.get(o), vm.Milliseconds(timeout)))
		}),
		"Monitor_Pulse":                  binding.Proc1(func(c call, o slot) { c.Pulse(c.get(o), 1) }),
		"Monitor_PulseAll":               binding.Proc1(func(c call, o slot) { c.Pulse(c.get(o), math.MaxInt) }),
		"Monitor_GetLockContentionCount": binding.Func0(call.Contentions),
	}
}
