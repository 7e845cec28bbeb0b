package vm_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/vitro/vitro/internal/runtime/vm"
)

// TestAFeederWakesWhenAWorkerRunsOut would wait for an hour if a wake-up were lost.
func TestAFeederWakesWhenAWorkerRunsOut(t *testing.T) {
	for name, runOut := range map[string]func(*vm.Thread){
		"yields": (*vm.Thread).Yield,
		"waits":  func(thread *vm.Thread) { thread.Waits.Await(nil, time.Millisecond, vm.Uninterruptible) },
		"ends":   nil,
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, 0)
			fed := make(chan struct{})
			f.inParallel(1, 0, func(thread *vm.Thread, _ *rand.Rand) {
				workers := &thread.Runtime.Workers
				thread.Waits.BecomeWorker()
				workers.AwaitIdle(2, time.Hour) // A processor is free.
				go func() {
					workers.AwaitIdle(1, time.Hour)
					close(fed)
				}()
				time.Sleep(5 * time.Millisecond)
				if vm.TryReceive(fed) {
					t.Error("the feeder did not wait for the busy worker")
				}
				for runOut != nil && !vm.TryReceive(fed) {
					runOut(thread)
				}
			})
			<-fed
		})
	}
}
