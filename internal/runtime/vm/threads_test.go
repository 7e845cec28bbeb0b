package vm_test

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"math/rand/v2"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/types"
)

// TestNoThreadRunsWhileTheWorldIsStopped has threads allocate, poll, block, collect and walk the heap in a random order.
// Each keeps a string that only its pins lead to.
func TestNoThreadRunsWhileTheWorldIsStopped(t *testing.T) {
	forSeeds(t, 4, func(t *testing.T, seed uint64) {
		f := newFixture(t, 0)
		var working, stops atomic.Int32
		whileStopped := func() {
			stops.Add(1)
			if count := working.Load(); count != 0 {
				t.Errorf("%d threads ran while the world was stopped", count)
			}
		}
		f.inParallel(5, seed, func(thread *vm.Thread, random *rand.Rand) {
			for step := range 400 {
				scope := thread.Scope()
				want := fmt.Sprint(thread.ID, " at ", step)
				s := thread.Objects.NewString(want)
				working.Add(1)
				runtime.Gosched()
				working.Add(-1)
				switch random.IntN(12) {
				case 0:
					f.Collector.WalkHeap(thread, func(mem.Region) {}, whileStopped)
				case 1:
					f.Collector.Collect(thread, gc.Compacting, 0)
				case 2, 3:
					thread.Block(runtime.Gosched)
				default:
					thread.Checkpoint()
				}
				if s.Text() != want {
					t.Errorf("the pinned string %q became %q", want, s.Text())
				}
				thread.Release(scope)
			}
		})
		if stops.Load() == 0 {
			t.Error("the world was never stopped")
		}
	})
}

// TestAMonitorHasOneOwner mixes waits that end, waits that time out, and entering again.
func TestAMonitorHasOneOwner(t *testing.T) {
	forSeeds(t, 4, func(t *testing.T, seed uint64) {
		f := newFixture(t, 0)
		o := f.newPinned()
		var owners atomic.Int32
		f.inParallel(6, seed, func(thread *vm.Thread, random *rand.Rand) {
			for range 500 {
				timeout := []time.Duration{vm.Forever, vm.Forever, 0, 5 * time.Microsecond}[random.IntN(4)]
				isEntered := f.Monitors.Enter(thread, o, timeout, vm.Uninterruptible)
				if isEntered != f.Monitors.IsHeld(thread, o) || !isEntered && timeout == vm.Forever {
					t.Errorf("Enter with a timeout of %v gave %v", timeout, isEntered)
				}
				if !isEntered {
					continue
				}
				depth := random.IntN(3)
				for range depth {
					f.Monitors.Enter(thread, o, 0, vm.Uninterruptible)
				}
				if random.IntN(10) == 0 {
					f.Monitors.Wait(thread, o, 10*time.Microsecond)
				}
				if count := owners.Add(1); count != 1 {
					t.Errorf("the monitor has %d owners", count)
				}
				thread.Block(runtime.Gosched)
				owners.Add(-1)
				f.Monitors.Pulse(thread, o, 1)
				for range depth + 1 {
					f.Monitors.Leave(thread, o)
				}
			}
		})
		if f.Monitors.Contentions() == 0 {
			t.Error("no thread ever had to wait")
		}
	})
}

func TestAMonitorCountsMoreEntriesThanItsWordHolds(t *testing.T) {
	const entries = 40000
	f := newFixture(t, 0)
	o := f.newPinned()
	<-f.start(func(thread *vm.Thread) {
		for range entries {
			f.Monitors.Enter(thread, o, 0, vm.Uninterruptible)
		}
		left := 0
		for f.Monitors.IsHeld(thread, o) {
			f.Monitors.Leave(thread, o)
			left++
		}
		err := thread.Try(func() { f.Monitors.Leave(thread, o) })
		if left != entries || err == nil {
			t.Errorf("%d entries took %d exits, and one more gave %v", entries, left, err)
		}
	}).Done()
}

// TestInitializersRunOnceWithoutDeadlock makes initializers need each other at random, and so in cycles across threads.
func TestInitializersRunOnceWithoutDeadlock(t *testing.T) {
	forSeeds(t, 10, func(t *testing.T, seed uint64) {
		f := newFixture(t, 0)
		var classes []*types.Type
		for _, name := range strings.Fields("Decimal DateTime TimeSpan Guid DBNull Type Random TimeZoneInfo") {
			if class := f.Types.CoreLib.FindType("System." + name); class.Initializer() != nil {
				classes = append(classes, class)
			}
		}
		if len(classes) < 4 {
			t.Fatalf("only %d of the types have initializers", len(classes))
		}
		random := rand.New(rand.NewPCG(seed, 0))
		runs := make([]atomic.Int32, len(classes))
		for i, class := range classes {
			needed := classes[random.IntN(len(classes))]
			f.engine.bodies.Store(class.Initializer(), func(thread *vm.Thread) {
				runs[i].Add(1)
				thread.Waits.Await(nil, time.Millisecond, vm.Uninterruptible)
				f.Initializers.Run(thread, needed)
			})
		}
		f.inParallel(len(classes), seed, func(thread *vm.Thread, random *rand.Rand) {
			for _, i := range random.Perm(len(classes)) {
				f.Initializers.Run(thread, classes[i])
				if !f.Initializers.HasRun(classes[i]) {
					t.Errorf("%v was seen half made, outside any initializer", classes[i])
				}
			}
		})
		for i := range runs {
			if count := runs[i].Load(); count != 1 {
				t.Errorf("the initializer of %v ran %d times", classes[i], count)
			}
		}
	})
}

func TestThreadsAreLimitedAndTheirIDsReused(t *testing.T) {
	f := newFixture(t, 2)
	release := make(chan struct{})
	wait := func(thread *vm.Thread) { thread.Waits.Await(release, vm.Forever, vm.Uninterruptible) }
	main := f.start(wait)
	second := f.start(wait)
	if err := f.Threads.New().Start(0, wait); !errors.Is(err, vm.ErrTooManyThreads) {
		t.Errorf("a third thread gave %v", err)
	}
	close(release)
	<-second.Done()
	f.Threads.FreeID(second.ID)
	next := f.start(wait)
	if !main.IsMain() || second.IsFinalizer() || next.ID != second.ID || next.Serial == second.Serial {
		t.Errorf("the ids are %d, %d and %d, and the last two serials %d and %d", main.ID, second.ID, next.ID, second.Serial, next.Serial)
	}
}

func TestAnInterruptEndsOnlyAWaitThatAllowsIt(t *testing.T) {
	f := newFixture(t, 0)
	<-f.start(func(thread *vm.Thread) {
		thread.Waits.Interrupt()
		thread.Waits.Await(nil, time.Millisecond, vm.Uninterruptible)
		err := thread.Try(func() { thread.Waits.Await(nil, vm.Forever, vm.Interruptible) })
		thrown, ok := errors.AsType[*vm.Exception](err)
		if !ok || thread.Handles.TypeOf(thrown.Object).Name() != "ThreadInterruptedException" {
			t.Errorf("the wait gave %v", err)
		}
		if thread.Waits.TakeInterrupt() {
			t.Error("the interrupt is still there")
		}
	}).Done()
}

func TestEndStopsThreadsThatWaitOrPoll(t *testing.T) {
	f := newFixture(t, 0)
	waiting := f.start(func(thread *vm.Thread) {
		thread.Waits.Await(nil, vm.Forever, vm.Uninterruptible)
		t.Error("the wait returned")
	})
	polling := f.start(func(thread *vm.Thread) {
		for {
			thread.Checkpoint()
		}
	})
	f.End(vm.Outcome{Status: 3})
	f.End(vm.Outcome{Status: 4})
	<-waiting.Done()
	<-polling.Done()
	err := f.Threads.New().Start(0, func(*vm.Thread) {})
	if status := f.Wait().Status; status != 3 || !errors.Is(err, vm.ErrEnded) {
		t.Errorf("the status is %d, and a new thread gave %v", status, err)
	}
}

func TestABorrowedThreadHasOneBorrowerAndIsReused(t *testing.T) {
	const goroutines = 8
	f := newFixture(t, 0)
	var inUse, made sync.Map
	var all sync.WaitGroup
	for range goroutines {
		all.Go(func() {
			for step := range 300 {
				thread, err := f.Threads.Borrow()
				if err != nil {
					t.Error(err)
					return
				}
				thread.Loan.Begin()
				made.Store(thread, true)
				if _, isTaken := inUse.LoadOrStore(thread, true); isTaken {
					t.Errorf("thread %d has two borrowers", thread.ID)
				}
				thread.Objects.NewString("garbage")
				if step%50 == 0 {
					f.Collector.Collect(thread, gc.Minor, 0)
				}
				inUse.Delete(thread)
				thread.Loan.Return()
			}
		})
	}
	all.Wait()
	// A search for an idle thread can miss one that is returned behind it.
	if count := len(maps.Collect(iter.Seq2[any, any](made.Range))); count > 4*goroutines {
		t.Errorf("%d goroutines needed %d threads", goroutines, count)
	}
}
