package gc_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/runtime/gc"
)

// fill makes an array in a root, with a new array of some length in each element.
func (w *world) fill(root, count, length int) {
	w.roots[root] = w.alloc(count)
	for i := range count {
		child := w.alloc(length)
		w.heap.Store(element(w.roots[root], i), child)
		w.model[numberOf(w.roots[root])][i] = numberOf(child)
	}
}

func (w *world) drop(root, index int) {
	w.heap.Store(element(w.roots[root], index), 0)
	w.model[numberOf(w.roots[root])][index] = 0
}

// markWithoutPause works until the markers have run out.
func (w *world) markWithoutPause() {
	for w.heap.Demand() == gc.MoreWork {
		w.heap.Work()
	}
}

// TestEachBarrierTellsTheMarker gives a white object's only reference to something that the marker is done with.
func TestEachBarrierTellsTheMarker(t *testing.T) {
	type holders struct {
		object            mem.Addr
		strong, dependent gc.Handle
	}
	for name, hide := range map[string]func(h *gc.Heap, in holders, white mem.Addr){
		"store": func(h *gc.Heap, in holders, white mem.Addr) { h.Store(element(in.object, 0), white) },
		"copy": func(h *gc.Heap, in holders, white mem.Addr) {
			element(in.object, 0).StoreAddr(white)
			h.Written(element(in.object, 0), mem.WordSize)
		},
		"new handle": func(h *gc.Heap, _ holders, white mem.Addr) { h.Handles.New(gc.StrongHandle, white) },
		"target":     func(h *gc.Heap, in holders, white mem.Addr) { h.Handles.SetTarget(in.strong, white) },
		"exchange":   func(h *gc.Heap, in holders, white mem.Addr) { h.Handles.CompareExchange(in.strong, white, 0) },
		"dependent":  func(h *gc.Heap, in holders, white mem.Addr) { h.Handles.SetDependent(in.dependent, white) },
		"none":       func(_ *gc.Heap, in holders, white mem.Addr) { element(in.object, 0).StoreAddr(white) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, gc.Config{StressCycles: true})
			w.roots[0] = w.alloc(1)
			w.roots[1] = w.alloc(1)
			in := holders{strong: w.heap.Handles.New(gc.StrongHandle, 0), dependent: w.heap.Handles.New(gc.DependentHandle, w.roots[0])}
			weak := w.heap.Handles.New(gc.WeakHandle, w.roots[1])
			w.collect(gc.Full)
			w.roots[1] = 0
			w.collect(gc.Concurrent)
			w.markWithoutPause()

			in.object = w.roots[0]
			hide(w.heap, in, weak.Target())
			err := w.heap.Collect(w, gc.AsNeeded, 0)
			_, isMissed := errors.AsType[*gc.CorruptionError](err)
			if isLost := weak.Target() == 0; isLost != (name == "none") || isMissed != isLost || w.heap.Stats().Cycles != 1 {
				t.Errorf("lost: %v, with the error %v after %d cycles", isLost, err, w.heap.Stats().Cycles)
			}
		})
	}
}

func TestCyclesCompactInSteps(t *testing.T) {
	const count = 400_000
	w := newWorld(t, gc.Config{})
	w.fill(0, count, 4)
	for i := range count {
		if i%8 != 0 {
			w.drop(0, i)
		}
	}
	pinned := w.heap.Handles.New(gc.PinnedHandle, element(w.roots[0], 800).LoadAddr())
	weak := w.heap.Handles.New(gc.WeakHandle, element(w.roots[0], 80_000).LoadAddr())
	w.runCycle()
	address := pinned.Target()
	before := w.heap.Stats()
	for range 2 {
		w.collect(gc.Idle)
		w.finishCycle()
	}
	after := w.heap.Stats()
	if after.Committed > after.InUse*5/4 || after.Spare > 0 || after.Collections[gc.MaxGeneration] != after.Cycles {
		t.Errorf("%d bytes in %d became %d in %d, with %d spare", before.InUse, before.Committed, after.InUse, after.Committed, after.Spare)
	}
	if steps := after.Collections[1] - after.Cycles; steps < 10 {
		t.Errorf("it took %d steps", steps)
	}
	if pinned.Target() != address || weak.Target() != element(w.roots[0], 80_000).LoadAddr() {
		t.Error("a handle has the wrong address")
	}
	w.check(w.roots[0], map[mem.Addr]bool{})
}

// TestAllocationAloneKeepsTheHeapBounded has nobody work in the background, so that the one who allocates must.
func TestAllocationAloneKeepsTheHeapBounded(t *testing.T) {
	const count, length = 100_000, 30
	w := newWorld(t, gc.Config{})
	w.fill(0, count, length)
	live := w.heap.Stats().InUse
	var most mem.Size
	for i := range 15 * count {
		child := w.heap.Alloc(&w.mutator, w.table, length, gc.WithinBudget)
		if child == 0 {
			w.collect(gc.AsNeeded)
			most = max(most, w.heap.Stats().Committed)
			continue
		}
		w.heap.Store(element(w.roots[0], i%count), child)
	}
	if s := w.heap.Stats(); most > 4*live || s.Cycles < 3 || s.Cycles != s.Collections[gc.MaxGeneration] {
		t.Errorf("%d live bytes took up to %d, in %d cycles and %d full collections", live, most, s.Cycles, s.Collections[gc.MaxGeneration])
	}
}

func TestTheBudgetBoundsWhatIsResident(t *testing.T) {
	const limit = 24 << 20
	budget := mem.NewBudget(limit)
	w := newWorld(t, gc.Config{Budget: budget})
	random := rand.New(rand.NewPCG(5, 6))
	w.roots[0] = w.alloc(3000)
	for range 30_000 {
		length := 1 + random.IntN(1500)
		child := w.heap.Alloc(&w.mutator, w.table, length, gc.WithinBudget)
		for _, depth := range []gc.Depth{gc.AsNeeded, gc.Full, gc.Exhaustive} {
			if child == 0 {
				w.collect(depth)
				child = w.heap.Alloc(&w.mutator, w.table, length, gc.WithinLimit)
			}
		}
		w.heap.Store(element(w.roots[0], random.IntN(3000)), child)
		if s := w.heap.Stats(); child == 0 || s.Committed+s.Spare+s.Tables > limit {
			t.Fatalf("got %v with %d bytes in use, %d spare and %d of tables", child, s.Committed, s.Spare, s.Tables)
		}
	}
}

// A crowd is several threads in one heap. Each has a root of its own, and holds the lock except at its safepoints.
type crowd struct {
	*world
	running  sync.RWMutex
	mutators [4]gc.Mutator
}

func (c *crowd) stopAndCollect() {
	c.running.Lock()
	defer c.running.Unlock()
	for i := range c.mutators {
		c.mutators[i].Retire()
	}
	if err := c.heap.Collect(c, gc.AsNeeded, 0); err != nil {
		c.Error(err)
	}
}

// A shuffler is a thread that moves the leaves of a tree around. It knows each by a number that its array also holds.
type shuffler struct {
	*crowd
	index  int
	random *rand.Rand
	// numbers is the model: what each branch's elements lead to.
	numbers [branches][branchLength]uint32
	handle  gc.Handle
	// inHandle is the number of the handle's object.
	inHandle, made uint32
}

const branches, branchLength = 300, 24

func (s *shuffler) slot(branch, index int) mem.Addr {
	return element(element(s.roots[s.index], branch).LoadAddr(), index)
}

// step reports false if a collection must come first.
func (s *shuffler) step() bool {
	s.running.RLock()
	defer s.running.RUnlock()
	to := s.random.IntN(branches)
	from := s.random.IntN(branches)
	i := s.random.IntN(branchLength)
	switch s.random.IntN(4) {
	case 0:
		leaf := s.heap.Alloc(&s.mutators[s.index], s.table, 1+s.random.IntN(40), gc.WithinBudget)
		if leaf == 0 {
			return false
		}
		s.made++
		mem.Store(leaf.Add(numberOffset), s.made)
		s.heap.Store(s.slot(to, i), leaf)
		s.numbers[to][i] = s.made
	case 1:
		leaf := s.slot(from, i).LoadAddr()
		s.heap.Store(s.slot(from, i), s.slot(to, i).LoadAddr())
		s.heap.Store(s.slot(to, i), leaf)
		s.numbers[from][i], s.numbers[to][i] = s.numbers[to][i], s.numbers[from][i]
	case 2:
		mem.Copy(s.slot(to, 0), s.slot(from, 0), mem.Words(i))
		s.heap.Written(s.slot(to, 0), mem.Words(i))
		copy(s.numbers[to][:i], s.numbers[from][:i])
	default:
		leaf := s.handle.Target()
		s.heap.Handles.SetTarget(s.handle, s.slot(to, i).LoadAddr())
		s.heap.Store(s.slot(to, i), leaf)
		s.inHandle, s.numbers[to][i] = s.numbers[to][i], s.inHandle
	}
	return true
}

func (s *shuffler) compare() {
	for branch, numbers := range s.numbers {
		for i, want := range numbers {
			if got := numberOf(s.slot(branch, i).LoadAddr()); got != want {
				s.Fatalf("thread %d has leaf %d at %d of branch %d, want %d", s.index, got, i, branch, want)
			}
		}
	}
}

// TestThreadsMutateBesideTheMarker goes on until several cycles have each been verified.
func TestThreadsMutateBesideTheMarker(t *testing.T) {
	const cycles = 6
	for seed := range uint64(2) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			c := &crowd{world: newWorld(t, gc.Config{StressCycles: true})}
			var shufflers []*shuffler
			for i := range c.mutators {
				c.mutators[i].Buffer = new(abi.AllocBuffer)
				c.fill(i, branches, branchLength)
				shufflers = append(shufflers, &shuffler{
					crowd: c, index: i, random: rand.New(rand.NewPCG(seed, uint64(i))), handle: c.heap.Handles.New(gc.StrongHandle, 0),
				})
			}
			c.collect(gc.Minor)
			c.runUntil(cycles, shufflers)
			for _, s := range shufflers {
				s.compare()
			}
		})
	}
}

func (c *crowd) runUntil(cycles int, shufflers []*shuffler) {
	var isOver atomic.Bool
	var all sync.WaitGroup
	for _, s := range shufflers {
		all.Go(func() {
			for !isOver.Load() {
				if isDone := s.step(); !isDone {
					c.stopAndCollect()
				}
			}
		})
	}
	for c.heap.Stats().Cycles < cycles && !c.Failed() {
		c.heap.Work()
	}
	isOver.Store(true)
	all.Wait()
}
