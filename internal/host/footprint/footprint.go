// Package footprint keeps small the memory that a process of vitro needs outside the managed heap, and says where it goes.
//
// It acts on the whole process, Go's collector included. So only the command and built executables use it, and a Go program
// that embeds vitro is left alone.
package footprint

import (
	"runtime/debug"
	"sync"
	"time"

	"github.com/vitro/vitro/internal/base/linux"
	"github.com/vitro/vitro/internal/base/mem"
)

// Manage paces Go's collector, and starts a goroutine that gives memory back for as long as the process runs. It must be called
// before a runtime is made, with the limit on that runtime's memory, or zero.
func Manage(limit int) { managing.Do(func() { manage(mem.Size(limit)) }) }

var managing sync.Once

func manage(limit mem.Size) {
	paceGoCollector(limit)
	executable := adoptExecutable()
	go func() {
		for _, part := range executable {
			subdivide(part)
		}
		mem.TrimFiles()           // Go's initializers have touched a little of every package.
		time.Sleep(leastInterval) // That stops Go's world, which a short program is spared.
		addSpareProcessors()
		watch()
	}()
}

// The process is looked at often while it is young, since that is when it grows.
const (
	leastInterval = 20 * time.Millisecond
	busyInterval  = 250 * time.Millisecond
	idleInterval  = 2 * time.Second
)

func watch() {
	start := time.Now()
	w := watcher{lastBusy: sample{time: start}}
	for {
		interval := min(max(time.Since(start)/4, leastInterval), busyInterval)
		if w.isIdle {
			interval = idleInterval
		}
		time.Sleep(interval)
		switch w.observe(takeSample()) {
		case trimFiles:
			mem.TrimFiles()
		case releaseAll:
			debug.FreeOSMemory()
			mem.TrimFiles()
		case doNothing:
		}
	}
}

// An action is what to do about the process's size.
type action uint8

const (
	doNothing action = iota
	// trimFiles drops the pages of mapped files.
	trimFiles
	// releaseAll also collects Go's heap, and gives its free pages back.
	releaseAll
)

// The process is idle once it has used less than busyTime of the processor in a quietPeriod. A busy one is not collected out of
// turn, which would take a processor from its work.
const (
	quietPeriod = 5 * time.Second
	busyTime    = 250 * time.Millisecond
	// leastToCollect is how much must have been allocated in Go's heap for another release to be worth a collection.
	leastToCollect = 1 << 20
)

// A sample describes the process at one time.
type sample struct {
	time time.Time
	// worked is all the processor time that it has used, and allocated all that it has ever allocated in Go's heap.
	worked              time.Duration
	resident, allocated mem.Size
}

func takeSample() sample {
	return sample{time: time.Now(), worked: linux.ProcessorTime(), resident: mem.Size(mem.Resident()), allocated: readGoHeap().allocated}
}

// A watcher decides when to give memory back.
type watcher struct {
	// largest is the most that has been seen resident, and trimmedAt what that was when it last led to trimFiles.
	largest, trimmedAt mem.Size
	// lastBusy is the sample that last found the process busy, and lastRelease the one that last led to releaseAll.
	lastBusy, lastRelease sample
	isIdle                bool
}

// observe has the files of a busy process trimmed only when it is larger than ever. So one of a steady size does not fetch the
// same pages over and over.
func (w *watcher) observe(now sample) action {
	hasGrown := now.resident > w.largest
	w.largest = max(w.largest, now.resident)
	switch {
	case now.worked-w.lastBusy.worked >= busyTime:
		w.isIdle = false
		w.lastBusy = now
	case w.isIdle && now.allocated-w.lastRelease.allocated >= leastToCollect:
		// Little work can leave much garbage, as saving the code cache does.
		w.isIdle = false
		w.lastBusy = now
	case !w.isIdle && now.time.Sub(w.lastBusy.time) >= quietPeriod:
		w.isIdle = true
		if now.allocated-w.lastRelease.allocated < leastToCollect {
			return trimFiles
		}
		w.lastRelease = now
		return releaseAll
	}
	// A program that loads would fetch most of the pages again at once.
	loading := mem.Size(loadingSize.Load())
	if hasGrown && (now.allocated >= loading || now.resident > w.trimmedAt+2*loading) {
		w.trimmedAt = now.resident
		return trimFiles
	}
	return doNothing
}
