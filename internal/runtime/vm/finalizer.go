package vm

import (
	"sync"
	"sync/atomic"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// The Finalizer is the thread that runs finalizers. It starts when it first has work.
type Finalizer struct {
	rt    *Runtime
	kinds types.SideTable[types.TypeID, atomic.Pointer[finalization]]

	start   sync.Once
	hasWork chan struct{}

	mu sync.Mutex
	// jobs run on the thread, each after the finalizers that were queued before it.
	jobs []func(*Thread)
}

// A finalization is how the objects of one type are finalized.
type finalization struct {
	kind gc.Finalization
	code mem.Addr
}

func (f *Finalizer) finalizationOf(o Object) *finalization {
	cell := f.kinds.At(mem.Load[types.TypeID](o.Addr().LoadAddr().Add(abi.MTTypeID)))
	if known := cell.Load(); known != nil {
		return known
	}
	class := f.rt.Handles.TypeOf(o)
	how := &finalization{kind: gc.Ordinary, code: f.rt.Engine.FunctionPointer(class.Finalizer())}
	switch {
	case class.Is(contract.WeakReference), class.Is(contract.WeakReferenceOfT):
		how.kind = gc.FreeHandle
	case class.HasCriticalFinalizer():
		how.kind = gc.Critical
	}
	cell.Store(how)
	return how
}

// Register asks that an object's finalizer run once it is unreachable.
func (f *Finalizer) Register(t *Thread, o Object) {
	isRegistered := f.rt.Heap.Finalizers.Register(o.Addr(), f.finalizationOf(o).kind)
	if !isRegistered {
		panic(t.Exceptions.outOfMemory())
	}
}

// CodeOf returns the function pointer of an object's finalizer.
func (f *Finalizer) CodeOf(o Object) mem.Addr { return f.finalizationOf(o).code }

func (f *Finalizer) wake() {
	f.start.Do(func() {
		f.hasWork = make(chan struct{}, 1)
		t := f.rt.Threads.newNumbered(finalizerThreadID)
		t.isBackground = true
		t.OS.SetName(".NET Finalizer")
		if err := t.Start(0, f.run); err != nil {
			f.rt.End(Outcome{Status: StatusFailed, Err: err})
		}
	})
	Signal(f.hasWork)
}

func (f *Finalizer) run(t *Thread) {
	for {
		t.Waits.Await(f.hasWork, Forever, Uninterruptible)
		jobs := f.takeJobs()
		scope := t.Scope()
		if f.rt.Heap.Finalizers.HasQueued() {
			t.CallAsRoot(f.rt.Types.CoreMethod(contract.GCRunFinalizers))
		}
		for _, job := range jobs {
			job(t)
		}
		t.Release(scope)
	}
}

func (f *Finalizer) takeJobs() []func(*Thread) {
	f.mu.Lock()
	defer f.mu.Unlock()
	jobs := f.jobs
	f.jobs = nil
	return jobs
}

// AfterQueue runs a function on the finalizer thread once its queue is empty, and has a thread wait for that.
func (f *Finalizer) AfterQueue(t *Thread, mode WaitMode, run func(*Thread)) {
	if t.IsFinalizer() {
		run(t)
		return
	}
	done := make(chan struct{})
	f.mu.Lock()
	f.jobs = append(f.jobs, func(finalizer *Thread) {
		run(finalizer)
		close(done)
	})
	f.mu.Unlock()
	f.wake()
	t.Waits.awaitAs(mode, done, Forever)
}
