package vm

import (
	"sync"

	"github.com/vitro/vitro/internal/heap"
)

// The finalizer thread starts when it first has work.
type finalizerThread struct {
	start sync.Once
	wake  chan struct{}

	mu sync.Mutex
	// jobs run on the thread, each after the finalizers that were queued before it.
	jobs []func(*Thread)
}

// WatchForFinalization asks that an object's finalizer run once it is unreachable.
func (t *Thread) WatchForFinalization(o Object) {
	kind := heap.Ordinary
	switch class := t.TypeOf(o); {
	case class.Is("System", "WeakReference"), class.Is("System", "WeakReference`1"):
		kind = heap.FreeHandle
	case class.HasCriticalFinalizer():
		kind = heap.Critical
	}
	t.Heap.Watch(o.Addr(), kind)
}

func (t *Thread) wakeFinalizer() {
	f := &t.finalizers
	f.start.Do(func() {
		f.wake = make(chan struct{}, 1)
		thread := t.threadNumbered(finalizerThreadID)
		thread.isBackground = true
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
func (t *Thread) AfterFinalizers(run func(*Thread)) {
	if t.ID == finalizerThreadID {
		run(t)
		return
	}
	f, done := &t.finalizers, make(chan struct{})
	f.mu.Lock()
	f.jobs = append(f.jobs, func(t *Thread) {
		run(t)
		close(done)
	})
	f.mu.Unlock()
	t.wakeFinalizer()
	t.Await(done, Forever, Uninterruptible)
}
