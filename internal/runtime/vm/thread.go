package vm

import (
	"errors"
	"fmt"
	"runtime/debug"
	"sync/atomic"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/runtime/gc"
)

const (
	mainThreadID      = 1
	finalizerThreadID = 2
)

// A threadState says what the collector may assume.
type threadState = uint32

const (
	blocked threadState = iota // it touches only pinned memory
	running                    // the collector must wait for it
	idle                       // it waits to be borrowed
)

// A Thread is a managed thread: a stack for managed code, with a goroutine of its own or one that has borrowed it.
// Only that goroutine may use its methods, except where they say otherwise.
type Thread struct {
	*Runtime
	Context *abi.Context
	// ID is the managed id, which a later thread may get again. Serial is that of no other thread.
	ID     int32
	Serial uint32
	// Managed is the handle of its System.Threading.Thread, or zero until it has one.
	Managed gc.Handle
	// Activations is the engine's record of the calls from Go that are under way.
	Activations []Activation
	// IsForeignThrow says that the next throw adds to its exception's stack trace.
	IsForeignThrow bool
	// Allocating, if not nil, is shown each object that Go code makes.
	Allocating func(Object)
	// CopiedOut counts the bytes of Go's heap that the values of one call have been copied into.
	CopiedOut int
	// CompilerWork is the part of the engine's that was done on this thread.
	CompilerWork CompilerWork
	// Borrower is nil unless the thread is one that is borrowed.
	Borrower Borrower
	// Activity is the id that EventSource gives the events of the thread.
	Activity [16]byte
	// Watch is nil unless the runtime has a Watcher.
	Watch Watch

	stack
	runner          Runner
	mutator         gc.Mutator
	pins            []mem.Addr
	handlings       []Handling // outermost frames first
	hashSeed        uint32
	failing         int // how many exceptions are being made, one for the failure to make another
	awaitedInit     *initialization
	deepLocks       map[Object]deepLock
	unhandled       error // what Runtime.DescribeUnhandled made of the exception that is ending the thread
	isBorrowed      bool
	isSpare         bool
	system          systemThread
	ownCompilations compilationCounter

	state        atomic.Uint32
	isWaiting    atomic.Bool
	isBackground bool // guarded by world.mu
	isStarted    atomic.Bool
	// attention wakes the thread from a wait, to look at isInterrupted and system.
	attention     chan struct{}
	isInterrupted atomic.Bool
	done          chan struct{}
}

// An Activation is one call from Go into managed code.
type Activation struct {
	// Exit is the stack pointer at which the managed code last left for Go.
	Exit mem.Addr
	// Filter is the frame pointer that an exception filter runs on, or 0 for an ordinary call.
	Filter mem.Addr
	// IsRoot says that nothing outside will catch an exception.
	IsRoot bool
	// Escaped is the exception that left the call.
	Escaped Object
}

// NewThread returns a thread that has not started. The first is the main thread.
func (rt *Runtime) NewThread() *Thread {
	w := &rt.world
	w.mu.Lock()
	defer w.mu.Unlock()
	id := int32(mainThreadID)
	switch last := len(w.freeThreadIDs) - 1; {
	case last >= 0:
		id, w.freeThreadIDs = w.freeThreadIDs[last], w.freeThreadIDs[:last]
	case w.hasMain:
		id, w.nextThreadID = w.nextThreadID, w.nextThreadID+1
	}
	w.hasMain = true
	return rt.threadNumbered(id)
}

// FreeThreadID lets a new thread have the id of one that nothing can ask about any more.
func (rt *Runtime) FreeThreadID(id int32) {
	w := &rt.world
	w.mu.Lock()
	defer w.mu.Unlock()
	if id > finalizerThreadID {
		w.freeThreadIDs = append(w.freeThreadIDs, id)
	}
}

func (rt *Runtime) threadNumbered(id int32) *Thread {
	serial := rt.world.lastSerial.Add(1)
	return &Thread{Runtime: rt, ID: id, Serial: serial, hashSeed: serial * 0x9E3779B9,
		attention: make(chan struct{}, 1), done: make(chan struct{})}
}

// Start runs a function on the thread. Any goroutine may call it. A stack size of zero asks for the usual one.
func (t *Thread) Start(stackSize int, run func(*Thread)) error {
	if err := t.join(stackSize); err != nil {
		return err
	}
	go t.live(run)
	return nil
}

// join gives the thread its stack and its place in the world.
func (t *Thread) join(stackSize int) error {
	if !t.users.add() {
		return ErrEnded
	}
	err := t.mapStack(stackSize)
	if err == nil {
		err = t.world.admit(t)
		if err != nil {
			err = errors.Join(err, t.unmapStack())
		}
	}
	if err != nil {
		t.users.done()
	}
	return err
}

// leave undoes join.
func (t *Thread) leave() {
	t.state.Store(blocked)
	t.system.forget()
	t.world.dismiss(t)
	if err := t.unmapStack(); err != nil {
		t.End(Outcome{Status: StatusFailed, Err: err})
	}
	close(t.done)
	t.users.done()
}

// ended is what a thread panics with to leave a runtime that has ended.
type ended struct{}

func (t *Thread) live(run func(*Thread)) {
	defer t.leave()
	defer func() { t.Abandon(recover()) }()
	debug.SetPanicOnFault(true)
	t.resumeRunning()
	var thrown *Exception
	if errors.As(t.Try(func() { run(t) }), &thrown) {
		t.ReportUnhandled(thrown.Object)
		t.Crash(ErrUnhandled)
	}
}

// Abandon takes what recover returned at the bottom of a thread, and ends the runtime if that is a fault of its own.
func (t *Thread) Abandon(failure any) {
	if fault, ok := mem.AsOutsideFault(failure); ok {
		failure = fault
	}
	switch failure.(type) {
	case nil, ended:
	case mem.Fault:
		t.End(Outcome{Status: StatusAborted, Err: ErrFault, Thread: t})
	default:
		t.End(Outcome{Status: StatusFailed, Err: AsInternalError(failure), Thread: t})
	}
}

// An InternalError is a fault in the runtime itself.
type InternalError struct {
	Reason string
	// GoStack says where in the runtime it happened.
	GoStack []byte
}

func (e *InternalError) Error() string { return "internal error: " + e.Reason }

// AsInternalError returns the error for a panic that is being recovered.
func AsInternalError(failure any) *InternalError {
	if known, ok := failure.(*InternalError); ok {
		return known
	}
	return &InternalError{fmt.Sprint(failure), debug.Stack()}
}

// Exit ends the runtime, and does not return.
func (t *Thread) Exit(outcome Outcome) {
	outcome.Thread = t
	t.End(outcome)
	panic(ended{})
}

// Done is closed when the thread has finished. Any goroutine may use it, and the next five methods.
func (t *Thread) Done() <-chan struct{} { return t.done }

// IsMain reports whether it is the runtime's first thread.
func (t *Thread) IsMain() bool { return t.ID == mainThreadID }

// IsFinalizer reports whether it is the one that runs finalizers.
func (t *Thread) IsFinalizer() bool { return t.ID == finalizerThreadID }

// IsStarted reports whether Start has succeeded.
func (t *Thread) IsStarted() bool { return t.isStarted.Load() }

// IsBackground reports whether the program may end while the thread runs.
func (t *Thread) IsBackground() bool {
	t.world.mu.Lock()
	defer t.world.mu.Unlock()
	return t.isBackground
}

// SetBackground changes that.
func (t *Thread) SetBackground(isBackground bool) {
	t.world.mu.Lock()
	defer t.world.mu.Unlock()
	t.isBackground = isBackground
	t.world.announce()
}
