package threading

import (
	"time"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/corelib/waithandle"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
)

// AwaitInContext waits for a channel, through the thread's SynchronizationContext if that has asked to carry out waits. Such a
// context waits for handles, and may add its own to them, so it is given an event that follows the channel.
func (s *Threads) AwaitInContext(t *vm.Thread, signal <-chan struct{}, timeout time.Duration) bool {
	managed := vm.Object(t.Managed.Target())
	context := vm.Object(managed.At(s.fields.synchronizationContext).LoadAddr())
	if context == 0 || !mem.Load[bool](t.Objects.Field(context, contract.SynchronizationContextRequireWaitNotification)) {
		return t.Waits.Await(signal, timeout, vm.Interruptible)
	}
	defer t.Release(t.Scope())
	t.Objects.Pin(context)
	event, closeEvent := s.waitHandles.OpenEventFor(t, signal)
	defer closeEvent()
	handles := vm.VectorOf(t, t.Types.Core.IntPtr, []waithandle.Handle{event})
	milliseconds := int32(-1)
	if timeout != vm.Forever {
		milliseconds = int32((timeout + time.Millisecond - 1) / time.Millisecond)
	}
	result := t.CallCore(contract.SynchronizationContextInvokeWaitMethodHelper, context.Word(), handles.Word(), 0, mem.Word(milliseconds))
	return !waithandle.TimedOut(int32(result))
}
