package eventpipe

import (
	"crypto/rand"
	"time"
	"unsafe"

	"github.com/vitro/vitro/internal/base/linux"
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/corelib/qcall"
	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// A provider stands for a source.
type provider int64

const (
	runtimeProvider provider = 1 + iota
	otherProvider

	runtimeProviderName = "Microsoft-Windows-DotNETRuntime"
)

type guid [16]byte

type traceSession struct {
	keywords eventKeywords
	level    eventLevel
	started  time.Time
	// ready has a token when there is something new to see.
	ready chan struct{}
	// payload is the block that holds that of the event which was taken last.
	payload mem.Addr

	// The pipe's lock guards these. An event that finds no room is dropped, as on .NET.
	queue []queuedEvent
	room  mem.Size
}

type queuedEvent struct {
	eventInstance
	payload []byte
}

func (e *queuedEvent) size() mem.Size { return mem.Size(int(unsafe.Sizeof(*e)) + len(e.payload)) }

// These three are the class library's structs.
type (
	providerFilter struct {
		name     qcall.UTF16
		keywords eventKeywords
		level    eventLevel
		_        qcall.UTF16
	}

	sessionInfo struct{ startAsFileTime, startStamp, stampsPerSecond int64 }

	eventInstance struct {
		provider      provider
		id, thread    uint32
		stamp         int64
		activity, _   guid
		payload       mem.Addr
		payloadLength uint32
	}
)

func eventPipeFunctions() table {
	return table{
		"EventPipeInternal_CreateProvider": binding.Func3(func(_ call, name qcall.UTF16, _, _ mem.Addr) provider {
			return providerNamed(name)
		}),
		"EventPipeInternal_GetProvider": binding.Func1(func(_ call, name qcall.UTF16) provider { return providerNamed(name) }),
		// A provider and its events would matter only to a session that included them.
		"EventPipeInternal_DeleteProvider": binding.Proc1(func(call, provider) {}),
		"EventPipeInternal_WriteEventData": binding.Proc5(func(call, provider, mem.Addr, uint32, mem.Addr, mem.Addr) {}),
		"EventPipeInternal_DefineEvent": binding.Func7(func(_ call, p provider, _ uint32, _ int64, _, _ uint32, _, _ mem.Addr) provider {
			return p
		}),
		// There is no LTTng to log to, and so no filter for what is logged.
		"IsEventSourceLoggingEnabled": binding.Constant[call, qcall.Bool](0),
		"EventSource_GetClrConfig":    binding.Func1(func(call, qcall.UTF16) qcall.UTF16 { return 0 }),

		"EventPipeInternal_EventActivityIdControl": binding.Func2(call.controlActivity),

		"EventPipeInternal_Enable":  binding.Func5(call.startSession),
		"EventPipeInternal_Disable": binding.Proc1(call.endSession),
		"EventPipeInternal_GetSessionInfo": binding.Func2(func(c call, h platform.Handle, info mem.Ptr[sessionInfo]) qcall.Bool {
			const fileTimeOf1970, nanosecondsPerTick = 116444736000000000, 100
			s := c.pipe.sessions.Get(h)
			if s != nil {
				info.Set(sessionInfo{fileTimeOf1970 + s.started.UnixNano()/nanosecondsPerTick, 0, int64(time.Second)})
			}
			return qcall.BoolOf(s != nil)
		}),
		"EventPipeInternal_GetNextEvent": binding.Func2(call.nextEvent),
		"EventPipeInternal_SignalSession": binding.Func1(func(c call, h platform.Handle) qcall.Bool {
			s := c.pipe.sessions.Get(h)
			if s != nil {
				vm.Signal(s.ready)
			}
			return qcall.BoolOf(s != nil)
		}),
		"EventPipeInternal_WaitForSessionSignal": binding.Func2(func(c call, h platform.Handle, timeout int32) qcall.Bool {
			s := c.pipe.sessions.Get(h)
			return qcall.BoolOf(s != nil && c.thread.Waits.Await(s.ready, vm.Milliseconds(timeout), vm.Uninterruptible))
		}),
	}
}

func providerNamed(name qcall.UTF16) provider {
	if name.String() == runtimeProviderName {
		return runtimeProvider
	}
	return otherProvider
}

// controlActivity returns 0, or 1 for an operation that it does not know.
func (c call) controlActivity(operation uint32, id mem.Ptr[guid]) int32 {
	const get, set, create, getAndSet, createAndSet = 1, 2, 3, 4, 5
	before := guid(c.thread.Activity)
	switch operation {
	case get:
		id.Set(before)
	case set:
		c.thread.Activity = id.Get()
	case create:
		_, _ = rand.Read(id.At()[:]) // It never fails.
	case getAndSet:
		c.thread.Activity = id.Get()
		id.Set(before)
	case createAndSet:
		_, _ = rand.Read(c.thread.Activity[:]) // It never fails.
		id.Set(before)
	default:
		return 1
	}
	return 0
}

func (c call) startSession(file qcall.UTF16, _ int32, megabytes uint32, wanted mem.Ptr[providerFilter], count int32) platform.Handle {
	if file != 0 || count != 1 || providerNamed(wanted.At().name) != runtimeProvider {
		panic(vm.Unsupported("EventPipe sessions, other than that of an EventListener"))
	}
	// The queue is in Go's heap, so a runtime with a limit gets only a part of that for it.
	const partOfLimit = 16
	s := &traceSession{keywords: wanted.At().keywords, level: wanted.At().level, started: time.Now(),
		ready: make(chan struct{}, 1), room: min(mem.Size(megabytes)<<20, c.thread.Runtime.Budget.Limit()/partOfLimit)}
	c.pipe.mu.Lock()
	defer c.pipe.mu.Unlock()
	c.pipe.current = s
	c.thread.Runtime.Observe(c.pipe)
	return c.pipe.sessions.Add(s)
}

func (c call) endSession(h platform.Handle) {
	s := c.pipe.sessions.Take(h)
	if s == nil {
		return
	}
	c.thread.Memory.Free(s.payload)
	c.pipe.mu.Lock()
	defer c.pipe.mu.Unlock()
	if c.pipe.current == s {
		c.pipe.current = nil
		c.thread.Runtime.Observe(nil)
	}
}

func (c call) nextEvent(h platform.Handle, result mem.Ptr[eventInstance]) qcall.Bool {
	s := c.pipe.sessions.Get(h)
	if s == nil {
		return 0
	}
	event, ok := c.pipe.take(s)
	if !ok {
		return 0
	}
	c.thread.Memory.Free(s.payload)
	s.payload = 0
	s.payload = c.thread.Memory.CString(string(event.payload))
	event.eventInstance.payload, event.payloadLength = s.payload, uint32(len(event.payload))
	result.Set(event.eventInstance)
	return 1
}

func (p *Pipe) take(s *traceSession) (event queuedEvent, ok bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(s.queue) == 0 {
		s.queue = nil
		return event, false
	}
	event, s.queue = s.queue[0], s.queue[1:]
	s.room += event.size()
	return event, true
}

// write queues an event if a session wants it.
func (p *Pipe) write(t *vm.Thread, kind eventKind, at time.Time, data payload) {
	p.mu.Lock()
	defer p.mu.Unlock()
	s := p.current
	if s == nil || !s.wants(kind) {
		return
	}
	thread := p.process.ID()
	switch {
	case t != nil && p.process.HidesHost():
		thread = p.process.ThreadID(t)
	case !p.process.HidesHost() && (t == nil || !t.IsMain()):
		thread = linux.ThreadID()
	}
	stamp := int64(at.Sub(s.started))
	event := queuedEvent{eventInstance{provider: runtimeProvider, id: kind.id, thread: uint32(thread), stamp: stamp}, data}
	if t != nil {
		event.activity = t.Activity
	}
	if event.size() <= s.room {
		s.room -= event.size()
		s.queue = append(s.queue, event)
		vm.Signal(s.ready)
	}
}

// wants takes a level of zero for all.
func (s *traceSession) wants(kind eventKind) bool {
	return s.keywords&kind.keywords != 0 && (s.level == 0 || kind.level <= s.level)
}
