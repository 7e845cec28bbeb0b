package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// paceGoCollector keeps Go's collector from running over and over while a program starts, when nearly all that is
// allocated stays alive, and from doubling a heap that is mostly loaded types afterwards. GOGC overrides it.
func paceGoCollector() {
	const firstAt28MB = 700
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(firstAt28MB)
		afterGoCollection(repace)
	}
}

// repace lets a small heap grow by a fixed amount, which keeps a small program small, and a large one in proportion.
func repace() {
	const leastGrowth, growthPercent, mostPercent = 8 << 20, 75, 400
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	live := max(int(sample[0].Value.Uint64()), 1)
	growth := max(leastGrowth, (live-2*leastGrowth)*growthPercent/100)
	debug.SetGCPercent(min(100*growth/live, mostPercent))
	afterGoCollection(repace)
}

func afterGoCollection(run func()) {
	runtime.AddCleanup(new([64]byte), func(struct{}) { run() }, struct{}{})
}
