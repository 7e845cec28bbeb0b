package live

import (
	"time"

	"github.com/vitro/vitro/internal/base/linux"
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/host"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/tools/stacks"
)

// Counters say what a runtime has now, and what it has done since it started. Sizes are in bytes, and times in nanoseconds.
type Counters struct {
	// Clock only tells how far apart two readings are.
	Clock time.Duration `json:"clock"`
	// ProcessorTime and Resident are those of the whole process.
	ProcessorTime time.Duration `json:"processorTime"`
	Resident      int64         `json:"resident"`

	Heap            int64         `json:"heap"`
	Allocated       int64         `json:"allocated"`
	Collections     int           `json:"collections"`
	FullCollections int           `json:"fullCollections"`
	Paused          time.Duration `json:"paused"`

	// Exceptions wraps around.
	Exceptions  uint32 `json:"exceptions"`
	Contentions int64  `json:"contentions"`
	Threads     int    `json:"threads"`
	PoolThreads int    `json:"poolThreads"`
	PoolQueue   int    `json:"poolQueue"`

	Compiled    int           `json:"compiled"`
	CompileTime time.Duration `json:"compileTime"`
}

// poolThreadName is what the class library calls each of its workers.
const poolThreadName = ".NET TP Worker"

// readCounters stops the threads for a moment, since they count their own allocations and have their own queues.
func readCounters(h *host.Host) (*Counters, error) {
	rt := h.Runtime
	c := &Counters{Resident: int64(mem.Resident())}
	err := rt.Inspect(func(s *vm.Standstill) error {
		c.Clock = time.Duration(linux.MonotonicClock.Nanoseconds())
		c.ProcessorTime = linux.ProcessorTime()
		allocated, inUse := s.Totals()
		c.Allocated, c.Heap = int64(allocated), int64(inUse)
		heap := rt.Heap.Stats()
		c.Collections = heap.Collections[0]
		c.FullCollections = heap.Collections[gc.MaxGeneration]
		c.Paused = heap.TotalPause
		c.Exceptions = rt.ThrowCount()
		c.Contentions = rt.Monitors.Contentions()
		for _, t := range s.Threads {
			if !s.ActivityOf(t).IsIdle {
				c.Threads++
			}
			if stacks.NameOf(t) == poolThreadName {
				c.PoolThreads++
			}
		}
		c.PoolQueue = queuedWork(s)
		code := h.Engine.Stats()
		c.Compiled = code.Quick.Methods + code.Optimized.Methods + code.Loops.Methods
		c.CompileTime = code.Quick.Time + code.Optimized.Time + code.Loops.Time
		return nil
	})
	return c, err
}
