package live

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
)

// A poolReader reads the thread pool's queues from the heap. Asking the class library would start the pool of a program that has
// none, and would need a thread just when there may be none to spare.
type poolReader struct{ *vm.Standstill }

// queuedWork returns what ThreadPool.PendingWorkItemCount would.
func queuedWork(s *vm.Standstill) (count int) {
	r := poolReader{s}
	shared := r.static(contract.ThreadPoolQueue)
	if shared == 0 {
		return 0
	}
	count = r.queueLength(r.object(shared, contract.WorkQueueItems)) + r.queueLength(r.object(shared, contract.WorkQueueHighPriority))
	for _, queue := range vm.Elements[vm.Object](r.object(shared, contract.WorkQueueAssignable)) {
		count += r.queueLength(queue)
	}
	for _, own := range vm.Elements[vm.Object](r.static(contract.WorkStealingQueues)) {
		count += int(max(r.number(own, contract.WorkStealingQueueTail)-r.number(own, contract.WorkStealingQueueHead), 0))
	}
	return count
}

// queueLength returns that of a ConcurrentQueue. A segment that takes no more has had twice its size added to its tail.
func (r poolReader) queueLength(queue vm.Object) (count int) {
	if queue == 0 {
		return 0
	}
	u := r.Runtime.Types
	for segment := r.object(queue, contract.ConcurrentQueueHead); segment != 0; {
		ends := r.field(segment, contract.ConcurrentQueueSegmentHeadAndTail)
		length := mem.Load[int32](ends.Add(u.CoreField(contract.PaddedHeadAndTailTail).Offset()))
		length -= mem.Load[int32](ends.Add(u.CoreField(contract.PaddedHeadAndTailHead).Offset()))
		if mem.Load[bool](r.field(segment, contract.ConcurrentQueueSegmentIsFrozen)) {
			length -= 2 * (r.number(segment, contract.ConcurrentQueueSegmentMask) + 1)
		}
		count += int(max(length, 0))
		segment = r.object(segment, contract.ConcurrentQueueSegmentNext)
	}
	return count
}

func (r poolReader) static(f contract.Field) vm.Object {
	at := r.Static(nil, r.Runtime.Types.CoreField(f))
	if at == 0 {
		return 0
	}
	return vm.Object(at.LoadAddr())
}

// field is for one that the object's own class declares.
func (r poolReader) field(o vm.Object, f contract.Field) mem.Addr {
	return o.Data().Add(r.Runtime.Handles.TypeOf(o).CoreField(f).Offset())
}

func (r poolReader) object(o vm.Object, f contract.Field) vm.Object {
	return vm.Object(r.field(o, f).LoadAddr())
}

func (r poolReader) number(o vm.Object, f contract.Field) int32 {
	return mem.Load[int32](r.field(o, f))
}
