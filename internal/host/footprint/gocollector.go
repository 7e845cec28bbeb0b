package footprint

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"

	"github.com/vitro/vitro/internal/base/mem"
)

// paceGoCollector keeps Go's collector from running over and over while a program starts, when nearly all that is
// allocated stays alive, and paces it by the size of the process afterwards. GOGC overrides it.
func paceGoCollector() {
	const firstAt28MB = 700
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(firstAt28MB)
		afterGoCollection(repace)
	}
}

// repace sets how far Go's heap may grow before its next collection, in proportion to the memory that the whole process
// needs. So a small program stays small, and a large one, which loads much, is seldom collected.
func repace() {
	const (
		smallProcess, sharePercent = 52 << 20, 80
		leastGrowth, beyondDouble  = 8 << 20, 16 << 20
		mostPercent                = 400
	)
	samples := []metrics.Sample{
		{Name: "/gc/heap/live:bytes"},
		{Name: "/memory/classes/total:bytes"},
		{Name: "/memory/classes/heap/released:bytes"},
	}
	metrics.Read(samples)
	live := max(int(samples[0].Value.Uint64()), 1)
	ofGo := int(samples[1].Value.Uint64() - samples[2].Value.Uint64())
	needed := mem.Resident() - ofGo + live
	growth := min(max((needed-smallProcess)*sharePercent/100, leastGrowth), live+beyondDouble)
	debug.SetGCPercent(min(100*growth/live, mostPercent))
	afterGoCollection(repace)
}

func afterGoCollection(run func()) {
	runtime.AddCleanup(new([64]byte), func(struct{}) { run() }, struct{}{})
}

// goAllocated returns how many bytes have ever been allocated in Go's heap.
func goAllocated() mem.Size {
	samples := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(samples)
	return mem.Size(samples[0].Value.Uint64())
}
