//go:build linux

package bridge

import (
	"context"
	"maps"
	"runtime"
	"runtime/metrics"
	"slices"
	"sync"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/runtime/gc"
)

// A managed object of a few bytes can keep a Go value of any size alive, so managed heaps might not be collected in time. Therefore they
// all are whenever what is alive in Go has doubled. Go's heap is the process's, and so there is one watch on it.
var goHeap = goHeapWatch{holders: map[Holder]bool{}}

type goHeapWatch struct {
	mu sync.Mutex
	// isOn says that check is running, or will after Go's next collection.
	isOn    bool
	holders map[Holder]bool
}

// A Holder is a runtime, which keeps Go's values alive.
type Holder interface {
	// FreeGoValues takes the most bytes that there are to gain.
	FreeGoValues(mostToGain mem.Size) (hasFreed bool)
}

// UnwatchGoHeap undoes WatchGoHeap.
func UnwatchGoHeap(h Holder) {
	goHeap.mu.Lock()
	defer goHeap.mu.Unlock()
	delete(goHeap.holders, h)
}

// WatchGoHeap has a holder asked for its values when Go's heap has grown.
func WatchGoHeap(h Holder) {
	w := &goHeap
	w.mu.Lock()
	defer w.mu.Unlock()
	w.holders[h] = true
	if !w.isOn {
		w.isOn = true
		w.checkLater(liveInGo())
	}
}

// watched switches the watch off if it returns none.
func (w *goHeapWatch) watched() []Holder {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.isOn = len(w.holders) > 0
	return slices.Collect(maps.Keys(w.holders))
}

func (w *goHeapWatch) checkLater(least mem.Size) {
	runtime.AddCleanup(new([64]byte), func(least mem.Size) { go w.check(least) }, least)
}

// check takes the least that has been alive since the runtimes were last collected.
func (w *goHeapWatch) check(least mem.Size) {
	const leastGrowth = 32 << 20
	runtimes := w.watched()
	if len(runtimes) == 0 {
		return
	}
	live := liveInGo()
	growth := live - least
	if growth < max(least, leastGrowth) {
		w.checkLater(min(least, live))
		return
	}
	hasFreed := false
	for _, rt := range runtimes {
		hasFreed = rt.FreeGoValues(growth) || hasFreed
	}
	if hasFreed {
		runtime.GC() // Without a new measure, each round would allow more than the last.
	}
	w.checkLater(liveInGo())
}

// liveInGo includes the stacks, since an iterator has one.
func liveInGo() mem.Size {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	metrics.Read(samples)
	return mem.Size(samples[0].Value.Uint64() + samples[1].Value.Uint64())
}

// FreeGoValues looks at the old objects too, unless they are more than there is to gain.
func (rt *Runtime) FreeGoValues(mostToGain mem.Size) (hasFreed bool) {
	if rt.goValues.isEmpty() {
		return false
	}
	// If there is no thread for this, the runtime has ended or is about to collect anyway.
	_ = rt.do(context.Background(), func(s *session) {
		if rt.vm.Heap.Stats().InUse < mostToGain {
			rt.vm.Collector.Collect(s.thread, gc.Full, gc.MaxGeneration)
		} else {
			rt.vm.Collector.Collect(s.thread, gc.Minor, 0)
		}
		hasFreed = rt.goValues.sweepNow(s.thread)
	})
	return hasFreed
}
