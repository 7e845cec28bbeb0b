package footprint

import (
	"os"
	"runtime"
)

// addSpareProcessors gives Go's scheduler more of them than the machine has. A thread in generated code holds on to one. While none
// is idle, Go's monitor wakes every 20 µs to take them away, and each call into Go must then find another. GOMAXPROCS overrides it.
func addSpareProcessors() {
	const leastSpare = 6
	if os.Getenv("GOMAXPROCS") == "" {
		count := runtime.GOMAXPROCS(0)
		runtime.GOMAXPROCS(count + max(count, leastSpare))
	}
}
