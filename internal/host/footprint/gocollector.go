package footprint

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"

	"github.com/vitro/vitro/internal/base/mem"
)

// paceGoCollector decides how far Go's heap grows between collections. GOGC overrides it.
func paceGoCollector(limit mem.Size) {
	// A collection itself takes about 3 MB, of tables and of the executable's pages, so an earlier one would save nothing.
	const firstAt12MB = 300
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(firstAt12MB)
		afterGoCollection((&pacer{limit: limit}).repace)
	}
}

// A goHeap describes Go's heap at one time.
type goHeap struct {
	// live is what the last collection found, and allocated all that has ever been allocated.
	live, allocated mem.Size
	// held is what Go's runtime has not given back to the system.
	held mem.Size
}

func readGoHeap() goHeap {
	samples := []metrics.Sample{
		{Name: "/gc/heap/live:bytes"},
		{Name: "/gc/heap/allocs:bytes"},
		{Name: "/memory/classes/total:bytes"},
		{Name: "/memory/classes/heap/released:bytes"},
	}
	metrics.Read(samples)
	size := func(index int) mem.Size { return mem.Size(samples[index].Value.Uint64()) }
	return goHeap{live: size(0), allocated: size(1), held: size(2) - size(3)}
}

// A pacer bounds the garbage in Go's heap by the size of the process, and not by the size of that heap, as Go would. So a small
// program stays small, and a large one is seldom collected.
type pacer struct {
	// limit is the runtime's, or zero.
	limit mem.Size
	// last is the heap after the collection before.
	last goHeap
}

func (p *pacer) repace() {
	heap := readGoHeap()
	growth := p.growth(heap, mem.Size(mem.Resident()))
	if loading := mem.Size(loadingSize.Load()); heap.live+growth < loading && heap.allocated < 2*loading {
		growth = loading - heap.live
	}
	debug.SetGCPercent(percentFor(heap.live, growth))
	afterGoCollection(p.repace)
}

// percentFor returns the GOGC that lets a heap grow by so much. Go also scales its least heap by that.
func percentFor(live, growth mem.Size) int {
	const leastHeap = 4 << 20
	return int(min(100*growth/max(live, 1), 100*(live+growth)/leastHeap)) + 1
}

// growth returns how much may be allocated before the next collection.
func (p *pacer) growth(heap goHeap, resident mem.Size) mem.Size {
	const (
		leastGarbage = 3 << 20
		largeProcess = 100 << 20
		beyondDouble = 4 << 20
	)
	needed := resident - heap.held + heap.live
	garbage := max(needed/8, leastGarbage) + max(needed-largeProcess, 0)/2

	// While a program loads, most of what is allocated stays alive, and a collection would find little. So the heap may grow until
	// it has that much garbage, if as much of it dies as in the last cycle.
	allocated := heap.allocated - p.last.allocated
	died := max(allocated-max(heap.live-p.last.live, 0), 1)
	p.last = heap
	factor := min(max(float64(allocated)/float64(died), 1), 2)

	// One that has been spared the collections of its loading is past that.
	if loading := mem.Size(loadingSize.Load()); loading != 0 && heap.allocated >= loading/2 {
		factor = 1
	}

	growth := min(mem.Size(float64(garbage)*factor), heap.live+beyondDouble)
	if p.limit != 0 {
		return min(growth, max(p.limit/8, leastGarbage))
	}
	return growth
}

func afterGoCollection(run func()) {
	runtime.AddCleanup(new([64]byte), func(struct{}) { run() }, struct{}{})
}
