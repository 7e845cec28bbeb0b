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
	const firstAt32MB = 800
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(firstAt32MB)
		afterGoCollection(repace)
	}
}

func repace() {
	const leastGrowth, leastPercent, mostPercent = 16 << 20, 60, 400
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	percent := 100 * leastGrowth / max(int(live[0].Value.Uint64()), 1)
	debug.SetGCPercent(min(max(percent, leastPercent), mostPercent))
	afterGoCollection(repace)
}

func afterGoCollection(run func()) {
	runtime.AddCleanup(new([64]byte), func(struct{}) { run() }, struct{}{})
}
