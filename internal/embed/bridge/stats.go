//go:build linux

package bridge

import (
	"context"

	"github.com/vitro/vitro/internal/runtime/gc"
)

// Stats returns zeros for a runtime that has ended.
func (rt *Runtime) Stats() (stats Stats) {
	_ = rt.do(context.Background(), func(*session) {
		heap := rt.vm.Heap.Stats()
		threads := rt.vm.Threads.Census()
		code := rt.host.Engine.Stats()
		stats = Stats{
			Memory:          int64(rt.vm.Budget.Limit() - rt.vm.Budget.Left()),
			Heap:            int64(heap.InUse),
			Threads:         threads.Started,
			Calls:           threads.Borrowed - 1, // This is one.
			Collections:     heap.Collections[0],
			FullCollections: heap.Collections[gc.MaxGeneration],
			Paused:          heap.TotalPause,
			LongestPause:    heap.LongestPause,
			ProcessorTime:   threads.RunningTime,
			Compiled:        code.Quick.Methods + code.Optimized.Methods + code.Loops.Methods,
			Reused:          code.Stored.Methods + code.Reused.Methods,
		}
	})
	return stats
}

// Done is closed when the runtime has ended.
func (rt *Runtime) Done() <-chan struct{} { return rt.vm.Ended() }

// Err returns nil until then, and afterwards what a call would.
func (rt *Runtime) Err() error {
	if !rt.vm.IsEnded() {
		return nil
	}
	return rt.endError(nil)
}
