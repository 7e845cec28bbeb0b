package corelib

import (
	"time"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
)

// AwaitInContext implements [vm.Host]. A SynchronizationContext waits for handles, and may add its own to them, so it is given
// an event that follows the channel.
func (l *Library) AwaitInContext(t *vm.Thread, signal <-chan struct{}, timeout time.Duration) bool {
	c := call{t, l}
	context := vm.Object(vm.Object(t.Managed.Target()).At(l.threads.fields.synchronizationContext).Word())
	if context == 0 || !mem.Load[bool](c.Thread.Objects.Field(context, contract.SynchronizationContextRequireWaitNotification)) {
		return t.Waits.Await(signal, timeout, vm.Interruptible)
	}
	defer c.Thread.Release(c.Thread.Scope())
	c.Thread.Objects.Pin(context)
	event := &waitable{kind: manualEvent, isEvent: true}
	handle := c.openHandle(event)
	defer c.closeHandle(handle)
	defer l.waitHandles.follow(event, signal)()

	handles := c.Thread.Objects.NewVector(c.Thread.Types.Core.IntPtr, 1)
	mem.Store(handles.At(abi.ArrayDataOffset), handle)
	milliseconds := int32(-1)
	if timeout != vm.Forever {
		milliseconds = int32((timeout + time.Millisecond - 1) / time.Millisecond)
	}
	wait := c.Thread.Types.CoreMethod(contract.SynchronizationContextInvokeWaitMethodHelper)
	return waitResult(c.Thread.Call(wait, context.Addr(), handles.Addr(), 0, mem.Addr(milliseconds))) != waitTimedOut
}

// follow sets an event when a channel can be received from, until the function that it returns is called.
func (s *waitHandles) follow(event *waitable, signal <-chan struct{}) (stop func()) {
	stopped := make(chan struct{})
	go func() {
		select {
		case <-signal:
			s.mu.Lock()
			defer s.mu.Unlock()
			event.count = 1
			event.satisfyWaits()
		case <-stopped:
		}
	}()
	return func() { close(stopped) }
}
