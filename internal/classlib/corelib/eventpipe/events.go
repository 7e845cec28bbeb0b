package eventpipe

import (
	"encoding/binary"
	"math"
	"time"
	"unicode/utf16"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
)

// The runtime's events are those of collections, exceptions, locks, waits and the thread pool. Their numbers and fields are as the
// methods of NativeRuntimeEventSource declare them.

type (
	eventKeywords uint64
	eventLevel    uint32

	eventKind struct {
		id       uint32
		level    eventLevel
		keywords eventKeywords
	}
)

const (
	errorLevel, informational, verbose eventLevel = 2, 4, 5

	gcKeyword             eventKeywords = 0x1
	contentionKeyword     eventKeywords = 0x4000
	exceptionKeyword      eventKeywords = 0x8000
	threadingKeyword      eventKeywords = 0x1_0000
	threadTransferKeyword eventKeywords = 0x8000_0000
	monitoringKeyword     eventKeywords = 0x2_0000_0000
	waitHandleKeyword     eventKeywords = 0x400_0000_0000
)

var (
	gcStart         = eventKind{1, informational, gcKeyword}
	gcEnd           = eventKind{2, informational, gcKeyword}
	gcRestartEnd    = eventKind{3, informational, gcKeyword}
	gcHeapStats     = eventKind{4, informational, gcKeyword}
	gcRestartBegin  = eventKind{7, informational, gcKeyword}
	gcSuspendEnd    = eventKind{8, informational, gcKeyword}
	gcSuspendBegin  = eventKind{9, informational, gcKeyword}
	gcTriggered     = eventKind{35, informational, gcKeyword}
	exceptionThrown = eventKind{80, errorLevel, exceptionKeyword | monitoringKeyword}
	contentionStart = eventKind{81, informational, contentionKeyword}
	contentionStop  = eventKind{91, informational, contentionKeyword}
)

// A payload is an event's fields, with no padding.
type payload []byte

// A width is the size of a field in bytes.
type width int

const (
	oneByte, twoBytes, fourBytes, eightBytes width = 1, 2, 4, 8
)

func (p payload) number(size width, value int) payload {
	return binary.LittleEndian.AppendUint64(p, uint64(value))[:len(p)+int(size)]
}

func (p payload) text(value string) payload {
	for _, char := range utf16.Encode([]rune(value + "\x00")) {
		p = p.number(twoBytes, int(char))
	}
	return p
}

// instance adds ClrInstanceID, which tells apart the runtimes of one process only on Windows.
func (p payload) instance() payload { return p.number(twoBytes, 0) }

func runtimeEventFunctions() table {
	const prefix = "NativeRuntimeEventSource_Log"
	const d, q, w = fourBytes, eightBytes, twoBytes
	pool := func(id uint32, level eventLevel) eventKind { return eventKind{id, level, threadingKeyword} }
	transfer := func(id uint32) eventKind { return eventKind{id, verbose, threadingKeyword | threadTransferKeyword} }
	return table{
		prefix + "ContentionLockCreated":                      logs(eventKind{90, informational, contentionKeyword}, q, q, w),
		prefix + "ContentionStart":                            logs(contentionStart, oneByte, w, q, q, q),
		prefix + "ContentionStop":                             logs(contentionStop, oneByte, w, q),
		prefix + "ThreadPoolWorkerThreadStart":                logs(pool(50, informational), d, d, w),
		prefix + "ThreadPoolWorkerThreadStop":                 logs(pool(51, informational), d, d, w),
		prefix + "ThreadPoolWorkerThreadAdjustmentSample":     logs(pool(54, informational), q, w),
		prefix + "ThreadPoolWorkerThreadAdjustmentAdjustment": logs(pool(55, informational), q, d, d, w),
		prefix + "ThreadPoolWorkerThreadAdjustmentStats":      logs(pool(56, verbose), q, q, q, q, q, q, q, q, q, w, w),
		prefix + "ThreadPoolWorkerThreadWait":                 logs(pool(57, informational), d, d, w),
		prefix + "ThreadPoolMinMaxThreads":                    logs(pool(59, informational), w, w, w, w, w),
		prefix + "ThreadPoolWorkingThreadCount":               logs(pool(60, verbose), d, w),
		prefix + "ThreadPoolIOEnqueue":                        logs(transfer(63), q, q, d, w),
		prefix + "ThreadPoolIODequeue":                        logs(transfer(64), q, q, w),
		prefix + "ThreadPoolIOPack":                           logs(pool(65, verbose), q, q, w),
		prefix + "WaitHandleWaitStart":                        logs(eventKind{301, verbose, waitHandleKeyword}, oneByte, q, w),
		prefix + "WaitHandleWaitStop":                         logs(eventKind{302, verbose, waitHandleKeyword}, w),
	}
}

// logs binds a call whose arguments are an event's fields.
func logs(kind eventKind, fields ...width) binding.Function[call] {
	return binding.Function[call]{
		Shape: binding.Shape{Params: len(fields), ParamBytes: mem.Words(len(fields))},
		Call: func(c call, frame mem.Addr) {
			var data payload
			for i, size := range fields {
				data = append(data, frame.After(mem.Words(i)).Bytes(mem.Size(size))...)
			}
			c.pipe.write(c.thread, kind, time.Now(), data)
		},
	}
}

// Collected implements [vm.Observer].
func (p *Pipe) Collected(t *vm.Thread, pause vm.Pause) {
	const forCollection, forAllocation, induced, blocking, inBackground = 1, 0, 1, 0, 1
	reason, kind := induced, blocking
	if pause.IsConcurrent {
		kind = inBackground
	}
	if pause.Depth == gc.AsNeeded {
		reason = forAllocation
	}
	var none payload
	p.write(t, gcSuspendBegin, pause.Requested, none.number(fourBytes, forCollection).number(fourBytes, pause.Index-1).instance())
	p.write(t, gcSuspendEnd, pause.Stopped, none.instance())
	p.write(t, gcTriggered, pause.Stopped, none.number(fourBytes, reason).instance())
	which := func() payload { return none.number(fourBytes, pause.Index).number(fourBytes, pause.Generation) }
	p.write(t, gcStart, pause.Stopped, which().number(fourBytes, reason).number(fourBytes, kind).instance().number(eightBytes, 0))
	p.write(t, gcEnd, pause.Finished, which().instance())
	p.write(t, gcHeapStats, pause.Finished, heapStatsOf(pause.Collection, pause.Handles))
	p.write(t, gcRestartBegin, pause.Finished, none.instance())
	p.write(t, gcRestartEnd, time.Now(), none.instance())
}

// heapStatsOf attributes all survivors to the generation that was collected. There are no sync blocks.
func heapStatsOf(collection gc.Collection, handles int) (data payload) {
	space := func(index int) {
		promoted := 0
		if index == collection.Generation {
			promoted = int(collection.Survivors)
		}
		data = data.number(eightBytes, int(collection.After.Objects[index])).number(eightBytes, promoted)
	}
	const pinnedSpace = gc.SpaceCount - 1
	for index := range int(pinnedSpace) {
		space(index)
	}
	data = data.number(eightBytes, 0).number(eightBytes, collection.Finalizable)
	data = data.number(fourBytes, collection.Pinned).number(fourBytes, 0).number(fourBytes, handles).instance()
	space(int(pinnedSpace))
	return data
}

// Thrown implements [vm.Observer].
func (p *Pipe) Thrown(t *vm.Thread, exception vm.Object) {
	const hasInner, isCompliant = 0x1, 0x10
	field := func(field contract.Field) mem.Addr { return t.Objects.Field(exception, field) }
	flags := isCompliant
	if field(contract.ExceptionInnerException).LoadAddr() != 0 {
		flags |= hasInner
	}
	data := payload{}.text(t.Handles.TypeOf(exception).FullName()).text(vm.Object(field(contract.ExceptionMessage).LoadAddr()).Text())
	status := mem.Load[int32](field(contract.ExceptionHResult))
	data = data.number(eightBytes, 0).number(fourBytes, int(status)).number(twoBytes, flags).instance()
	p.write(t, exceptionThrown, time.Now(), data)
}

// managedLock is the flags of contention for a monitor.
const managedLock = 0

// Contending implements [vm.Observer]. A monitor is part of its object, and does not know its owner's thread of the system.
func (p *Pipe) Contending(t *vm.Thread, o vm.Object) {
	data := payload{}.number(oneByte, managedLock).instance().number(eightBytes, int(o)).number(eightBytes, int(o)).number(eightBytes, 0)
	p.write(t, contentionStart, time.Now(), data)
}

// Contended implements [vm.Observer].
func (p *Pipe) Contended(t *vm.Thread, took time.Duration) {
	nanoseconds := math.Float64bits(float64(took))
	p.write(t, contentionStop, time.Now(), payload{}.number(oneByte, managedLock).instance().number(eightBytes, int(nanoseconds)))
}
