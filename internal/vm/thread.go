package vm

import (
	"errors"
	"fmt"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/vitro/vitro/internal/abi"
	"github.com/vitro/vitro/internal/heap"
	"github.com/vitro/vitro/internal/mem"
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
	ID      int32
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
	// Watch is nil unless the runtime has a Watcher.
	Watch Watch

	stack
	runner      Runner
	mutator     heap.Mutator
	pins        []mem.Addr
	hashSeed    uint32
	failing     int // how many exceptions are being made, one for the failure to make another
	awaitedInit *initialization
	deepLocks   map[Object]deepLock
	unhandled   error // what Runtime.DescribeUnhandled made of the exception that is ending the thread
	isBorrowed  bool

	state        atomic.Uint32
	isWaiting    atomic.Bool
	isBackground bool // guarded by world.mu
	isStarted    atomic.Bool
	interrupts   chan struct{}
	done         chan struct{}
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
	if w.hasMain {
		id, w.nextThreadID = w.nextThreadID, w.nextThreadID+1
	}
	w.hasMain = true
	return rt.threadNumbered(id)
}

func (rt *Runtime) threadNumbered(id int32) *Thread {
	return &Thread{Runtime: rt, ID: id, hashSeed: uint32(id) * 0x9E3779B9, interrupts: make(chan struct{}, 1), done: make(chan struct{})}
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
		if err = t.world.admit(t); err != nil {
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
	switch failure.(type) {
	case nil, ended:
	case memoryFault:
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

// IsStarted reports whether Start has succeeded.
func (t *Thread) IsStarted() bool { return t.isStarted.Load() }

// IsWaiting reports whether the thread is in an interruptible wait.
func (t *Thread) IsWaiting() bool { return t.isWaiting.Load() }

// Interrupt makes the thread's current or next interruptible wait throw.
func (t *Thread) Interrupt() { Signal(t.interrupts) }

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

// Signal leaves a token in a channel that has room for one, unless one is there.
func Signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// Forever is a timeout that never passes.
const Forever time.Duration = -1

// Milliseconds converts one of .NET's timeouts, where -1 is Forever.
func Milliseconds(timeout int32) time.Duration {
	return max(time.Duration(timeout)*time.Millisecond, Forever)
}

// A WaitMode says whether Thread.Interrupt ends a wait.
type WaitMode bool

// The modes.
const (
	Uninterruptible WaitMode = false
	Interruptible   WaitMode = true
)

// Await receives from a channel, which may be nil, and reports whether it did in time.
func (t *Thread) Await(signal <-chan struct{}, timeout time.Duration, mode WaitMode) (received bool) {
	var interrupts <-chan struct{}
	var expired <-chan time.Time
	if mode == Interruptible {
		t.CheckInterrupt()
		interrupts = t.interrupts
		t.isWaiting.Store(true)
		defer t.isWaiting.Store(false)
	}
	if timeout != Forever {
		timer := time.NewTimer(timeout)
		defer timer.Stop()
		expired = timer.C
	}
	isInterrupted := false
	t.Block(func() {
		select {
		case <-signal:
			received = true
		case <-interrupts:
			isInterrupted = true
		case <-expired:
		case <-t.Ended():
		}
	})
	if isInterrupted {
		panic(interruption())
	}
	return received
}

// CheckInterrupt throws if the thread has been interrupted.
func (t *Thread) CheckInterrupt() {
	select {
	case <-t.interrupts:
		panic(interruption())
	default:
	}
}

func interruption() *Failure { return Fail("System.Threading.ThreadInterruptedException") }
