// Package footprint keeps small the memory that a process of vitro needs outside the managed heap, and says where it goes.
//
// It acts on the whole process, Go's collector included. So only the command and built executables use it, and a Go program
// that embeds vitro is left alone.
package footprint

import (
	"runtime/debug"
	"sync"
	"time"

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
		mem.TrimFiles() // Go's initializers have touched a little of every package.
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
	w := watcher{lastBusy: start}
	for {
		interval := min(max(time.Since(start)/4, leastInterval), busyInterval)
		if w.isIdle {
			interval = idleInterval
		}
		time.Sleep(interval)
		switch w.observe(time.Now(), mem.Size(mem.Resident()), readGoHeap().allocated) {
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

// The runtime counts as idle when it has allocated less than busyAllocation in Go's heap for a quietPeriod. It then neither
// loads nor compiles, whatever the program does.
const (
	quietPeriod    = 5 * time.Second
	busyAllocation = 1 << 20
)

// A watcher decides when to give memory back.
type watcher struct {
	// largest is the most that has been seen resident.
	largest mem.Size
	// lastBusy is when the runtime was last found busy, and allocated how much it had allocated by then.
	lastBusy  time.Time
	allocated mem.Size
	isIdle    bool
}

// observe takes the resident size, and all that has ever been allocated in Go's heap. Files are trimmed only when the process is
// larger than ever, so that one of a steady size does not fetch the same pages over and over.
func (w *watcher) observe(now time.Time, resident, allocated mem.Size) action {
	hasGrown := resident > w.largest
	w.largest = max(w.largest, resident)
	switch {
	case allocated-w.allocated >= busyAllocation:
		w.isIdle = false
		w.lastBusy = now
		w.allocated = allocated
	case !w.isIdle && now.Sub(w.lastBusy) >= quietPeriod:
		w.isIdle = true
		return releaseAll
	}
	if hasGrown {
		return trimFiles
	}
	return doNothing
}
