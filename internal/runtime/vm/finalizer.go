package vm

import (
	"sync"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/typesys/types"
)

// The finalizer thread starts when it first has work.
type finalizerThread struct {
	start sync.Once
	wake  chan struct{}

	mu sync.Mutex
	// jobs run on the thread, each after the finalizers that were queued before it.
	jobs []func(*Thread)
}

// A finalization is how the objects of one type are finalized.
type finalization struct {
	kind gc.Finalization
	code mem.Addr
}

func (rt *Runtime) finalizationOf(o Object) *finalization {
	known := &rt.types.At(mem.Load[types.TypeID](o.Addr().Word() + abi.MTTypeID)).finalization
	if f := known.Load(); f != nil {
		return f
	}
	class := rt.TypeOf(o)
	f := &finalization{kind: gc.Ordinary, code: rt.Engine.FunctionPointer(class.Finalizer())}
	switch {
	case class.Is("System", "WeakReference"), class.Is("System", "WeakReference`1"):
		f.kind = gc.FreeHandle
	case class.HasCriticalFinalizer():
		f.kind = gc.Critical
	}
	known.Store(f)
	return f
}

// WatchForFinalization asks that an object's finalizer run once it is unreachable.
func (t *Thread) WatchForFinalization(o Object) { t.Heap.Watch(o.Addr(), t.finalizationOf(o).kind) }

// FinalizerOf returns the function pointer of an object's finalizer.
func (rt *Runtime) FinalizerOf(o Object) mem.Addr { return rt.finalizationOf(o).code }

func (t *Thread) wakeFinalizer() {
	f := &t.finalizers
	f.start.Do(func() {
		f.wake = make(chan struct{}, 1)
		thread := t.threadNumbered(finalizerThreadID)
		thread.isBackground = true
		thread.SetSystemName(".NET Finalizer")
		if err := thread.Start(0, (*Thread).finalize); err != nil {
			t.End(Outcome{Status: StatusFailed, Err: err})
		}
	})
	Signal(f.wake)
}

func (t *Thread) finalize() {
	for f := &t.finalizers; ; {
		t.Await(f.wake, Forever, Uninterruptible)
		f.mu.Lock()
		jobs := f.jobs
		f.jobs = nil
		f.mu.Unlock()
		scope := t.Scope()
		if t.Heap.HasFinalizable() {
			t.CallAsRoot(t.CoreMethod("System.GC", "RunFinalizers", 0))
		}
		for _, job := range jobs {
			job(t)
		}
		t.Release(scope)
	}
}

// AfterFinalizers runs a function on the finalizer thread once its queue is empty, and waits for that.
func (t *Thread) AfterFinalizers(mode WaitMode, run func(*Thread)) {
	if t.IsFinalizer() {
		run(t)
		return
	}
	f := &t.finalizers
	done := make(chan struct{})
	f.mu.Lock()
	f.jobs = append(f.jobs, func(t *Thread) {
		run(t)
		close(done)
	})
	f.mu.Unlock()
	t.wakeFinalizer()
	t.awaitAs(mode, done, Forever)
}
