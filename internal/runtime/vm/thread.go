package vm

import (
	"errors"
	"iter"
	"runtime/debug"
	"sync/atomic"

	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A Thread is a managed thread: a stack for managed code, with a goroutine of its own or one that has borrowed it.
// Only that goroutine may use it and its parts, except where they say otherwise.
type Thread struct {
	Runtime *Runtime
	// Types and Handles are the runtime's, which nearly every user of a thread needs.
	Types   *types.Universe
	Handles *Handles
	// Context is the part of the thread that generated code sees.
	Context *abi.Context

	Objects    Objects
	Exceptions Exceptions
	Memory     NativeMemory
	Stack      Stack
	Waits      Waits
	OS         SystemThread
	Loan       Loan
	C          CThread

	// ID is the managed id, which a later thread may get again. Serial is that of no other thread.
	ID     int32
	Serial uint32
	// Managed is the handle of its System.Threading.Thread, or zero until it has one.
	Managed gc.Handle
	// Activations is the engine's record of the calls from Go that are under way.
	Activations []Activation
	// CompilerWork is the part of the engine's that was done on this thread.
	CompilerWork CompilerWork
	// Activity is the id that EventSource gives the events of the thread.
	Activity [16]byte

	runner       Runner
	awaitedInit  *initialization // guarded by Initializers.mu
	deepLocks    map[Object]deepLock
	compilations compilationCounter
	state        atomic.Uint32
	runningTime  runningTime
	scheduling   scheduling
	// hasRun says that it has since the last collection. It is written while it runs, or while the world is stopped.
	hasRun       bool
	isBackground bool // guarded by Threads.mu
	isStarted    atomic.Bool
	done         chan struct{}
}

func newThread(rt *Runtime, id int32, serial uint32) *Thread {
	t := &Thread{Runtime: rt, Types: rt.Types, Handles: &rt.Handles, ID: id, Serial: serial, done: make(chan struct{})}
	t.Objects = Objects{thread: t, heap: rt.Heap, handles: &rt.Handles}
	t.Exceptions = Exceptions{thread: t, objects: &t.Objects, shared: &rt.exceptions}
	t.Memory = NativeMemory{thread: t, budget: rt.Budget, blocks: &rt.Blocks}
	t.Stack = Stack{thread: t, budget: rt.Budget}
	t.Waits = Waits{thread: t, wake: make(chan struct{}, 1)}
	t.OS = SystemThread{thread: t}
	t.Loan = Loan{thread: t}
	t.C = CThread{thread: t}
	return t
}

// Start runs a function on the thread. Any goroutine may call it. A stack size of zero asks for the usual one.
func (t *Thread) Start(stackSize int, run func(*Thread)) error {
	return t.start(stackSize, run, func() {})
}

// start also takes what to do when the thread is gone.
func (t *Thread) start(stackSize int, run func(*Thread), after func()) error {
	if err := t.attach(stackSize); err != nil {
		return err
	}
	go func() {
		defer after()
		t.run(run)
	}()
	return nil
}

func (t *Thread) run(body func(*Thread)) {
	defer t.detach()
	defer func() { t.EndOnPanic(recover()) }()
	debug.SetPanicOnFault(true)
	t.resumeRunning()
	t.crashIfThrown(t.Try(func() { body(t) }))
}

// crashIfThrown takes what Try has returned, where nothing further out could catch it.
func (t *Thread) crashIfThrown(err error) {
	if thrown, ok := errors.AsType[*Exception](err); ok {
		t.Exceptions.ReportUnhandled(thrown.Object)
		t.Crash(ErrUnhandled)
	}
}

// attach gives the thread its stack and its context, and lists it among the runtime's.
func (t *Thread) attach(stackSize int) error {
	rt := t.Runtime
	if !rt.ending.users.add() {
		return ErrEnded
	}
	if err := t.Stack.create(stackSize); err != nil {
		rt.ending.users.done()
		return err
	}
	const goldenRatio = 0x9E3779B9
	t.Context.ThreadID = t.ID
	t.Context.HashSeed = t.Serial * goldenRatio
	t.C.resetContext()
	t.Context.Cards, t.Context.Filter = rt.Heap.Barrier()
	t.Objects.mutator.Buffer = &t.Context.Buffer
	t.runner = rt.Checker.Attach(t, rt.Engine.Attach(t))
	if err := rt.Threads.add(t); err != nil {
		defer rt.ending.users.done()
		rt.Checker.Detach(t)
		return errors.Join(err, t.Stack.free())
	}
	return nil
}

// detach undoes attach.
func (t *Thread) detach() {
	rt := t.Runtime
	t.state.Store(blocked)
	t.C.unbind()
	t.OS.forget()
	if t.Waits.isWorker {
		rt.Workers.noteAsleep()
	}
	rt.Threads.remove(t)
	rt.Checker.Detach(t)
	if err := t.Stack.free(); err != nil {
		rt.End(Outcome{Status: StatusFailed, Err: err})
	}
	close(t.done)
	rt.ending.users.done()
}

// Frames yields the thread's managed frames, innermost first.
func (t *Thread) Frames() iter.Seq[Frame] { return t.Runtime.Engine.Frames(t) }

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
	t.Runtime.Threads.mu.Lock()
	defer t.Runtime.Threads.mu.Unlock()
	return t.isBackground
}

// SetBackground changes that.
func (t *Thread) SetBackground(isBackground bool) {
	threads := &t.Runtime.Threads
	threads.mu.Lock()
	defer threads.mu.Unlock()
	t.isBackground = isBackground
	threads.announceChange()
}

// countsTowardsLimit is false for the threads that the program did not ask for.
func (t *Thread) countsTowardsLimit() bool { return !t.Loan.isBorrowed && !t.IsFinalizer() }
