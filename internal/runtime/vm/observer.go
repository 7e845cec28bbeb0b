package vm

import (
	"time"

	"github.com/vitro/vitro/internal/runtime/gc"
)

// An Observer hears of what the runtime does, on the thread that does it. It must neither allocate objects nor call managed code.
type Observer interface {
	// Collected comes once the other threads may run again. The thread is nil if the collector made the pause by itself.
	Collected(t *Thread, pause Pause)
	Thrown(t *Thread, exception Object)
	// Contending comes before a thread waits for a monitor, and Contended after.
	Contending(t *Thread, o Object)
	Contended(t *Thread, took time.Duration)
}

// A Pause is one stop of the world for a collection.
type Pause struct {
	gc.Collection
	Depth gc.Depth
	// Handles counts those in use afterwards.
	Handles int
	// Requested is when the threads were asked to stop, Stopped when they all had, and Finished when the collection was over.
	Requested, Stopped, Finished time.Time
}

// Observe gives the runtime an observer, or with nil takes it away.
func (rt *Runtime) Observe(o Observer) {
	if o == nil {
		rt.observer.Store(nil)
	} else {
		rt.observer.Store(&o)
	}
}

func (rt *Runtime) currentObserver() Observer {
	if o := rt.observer.Load(); o != nil {
		return *o
	}
	return nil
}
