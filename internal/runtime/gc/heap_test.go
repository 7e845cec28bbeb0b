package gc_test

import (
	"errors"
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/runtime/gc"
)

// A world is a heap of reference arrays, with a model of it in Go. Each array has its number in the padding after its
// length, so that it is known wherever it moves.
type world struct {
	*testing.T
	nothingOutside
	heap    *gc.Heap
	mutator gc.Mutator
	table   mem.Addr
	roots   []mem.Addr // exact
	stack   []mem.Addr // ambiguous
	model   [][]uint32 // by number; 0 is null
}

const numberOffset = abi.LengthOffset + 4

func newWorld(t *testing.T, config gc.Config) *world {
	h, err := gc.New(config)
	memory, memErr := mem.Reserve(mem.PageSize)
	if err != nil || memErr != nil {
		t.Fatal(err, memErr)
	}
	t.Cleanup(func() { _ = errors.Join(h.Close(), memory.Release()) })
	table, refs := memory.Base, memory.Base+128
	mem.Store(table.Add(abi.MTFlags), abi.HasComponentSize|abi.ContainsReferences|mem.WordSize)
	mem.Store[uint32](table.Add(abi.MTBaseSize), abi.ArrayBaseSize)
	mem.Store(refs, [2]uint32{1, 0})
	(table.Add(abi.MTRefMap)).StoreAddr(refs)
	w := &world{T: t, heap: h, table: table, roots: mem.Slice[mem.Addr](table+256, 32), model: [][]uint32{nil}}
	w.mutator.Buffer = new(abi.AllocBuffer)
	return w
}

func (w *world) Ambiguous(_ gc.Scope, yield func([]mem.Addr)) { yield(w.stack) }

func (w *world) Exact(_ gc.Scope, visit gc.Visitor) {
	for i := range w.roots {
		visit(mem.AddrOf(w.roots[i:]))
	}
}

// nothingOutside is the part of [gc.Roots] for a runtime that can unload nothing.
type nothingOutside struct{}

func (nothingOutside) Conditional(gc.Scope, gc.Visitor) {}
func (nothingOutside) Search() gc.Outside               { return nil }
func (nothingOutside) Follow(gc.Visitor) bool           { return false }

// finishCycle does what a runtime does in the background.
func (w *world) finishCycle() {
	for {
		switch w.heap.Demand() {
		case gc.Nothing:
			return
		case gc.MoreWork:
			w.heap.Work()
		case gc.APause:
			w.collect(gc.AsNeeded)
		}
	}
}

// runCycle runs one from its start, and ends any that is under way first.
func (w *world) runCycle() {
	w.finishCycle()
	w.collect(gc.Concurrent)
	w.finishCycle()
}

func (w *world) collect(depth gc.Depth) {
	w.mutator.Retire()
	if err := w.heap.Collect(w, depth, 0); err != nil {
		w.Fatal(err)
	}
}

func (w *world) alloc(length int) mem.Addr {
	o := w.heap.Alloc(&w.mutator, w.table, length, gc.WithinBudget)
	if o == 0 {
		w.collect(gc.AsNeeded)
		o = w.heap.Alloc(&w.mutator, w.table, length, gc.WithinLimit)
	}
	mem.Store(o.Add(numberOffset), uint32(len(w.model)))
	w.model = append(w.model, make([]uint32, length))
	return o
}

func numberOf(o mem.Addr) uint32 {
	if o == 0 {
		return 0
	}
	return mem.Load[uint32](o.Add(numberOffset))
}

func element(o mem.Addr, index int) mem.Addr {
	return o.Add(abi.ArrayDataOffset + mem.WordOffset(index))
}

func (w *world) check(o mem.Addr, seen map[mem.Addr]bool) {
	if seen[o] {
		return
	}
	seen[o] = true
	for i, want := range w.model[numberOf(o)] {
		if got := numberOf(element(o, i).LoadAddr()); got != want {
			w.Fatalf("element %d of object %d is %d, want %d", i, numberOf(o), got, want)
		}
		w.check(element(o, i).LoadAddr(), seen)
	}
}

func TestRandomGraphsSurvive(t *testing.T) {
	w := newWorld(t, gc.Config{Stress: 150})
	random := rand.New(rand.NewPCG(1, 2))
	for step := range 60000 {
		o := w.alloc(1 + random.IntN([]int{4, 4, 4, 100, 9000}[random.IntN(5)])>>random.IntN(6))
		if holder := w.roots[random.IntN(len(w.roots))]; holder != 0 {
			index := random.IntN(len(w.model[numberOf(holder)]))
			w.heap.Store(element(holder, index), o)
			w.model[numberOf(holder)][index] = numberOf(o)
		}
		w.roots[random.IntN(len(w.roots))] = o
		if step%50 == 0 {
			w.stack = []mem.Addr{element(o, random.IntN(2)), o.Add(mem.Offset(random.IntN(1 << 16)))}
		}
		if step%1000 == 0 {
			seen := map[mem.Addr]bool{}
			for _, root := range w.roots {
				w.check(root, seen)
			}
		}
	}
}

func TestStackWordsPin(t *testing.T) {
	w := newWorld(t, gc.Config{})
	pinned := w.alloc(3)
	moved := w.alloc(3)
	dead := w.alloc(3)
	weak := func(o mem.Addr) gc.Handle { return w.heap.Handles.New(gc.WeakHandle, o) }
	handles := []gc.Handle{weak(pinned), weak(moved), weak(dead)}
	w.stack = []mem.Addr{element(pinned, 3)} // just past its end
	w.roots[0] = moved
	w.collect(gc.Compacting)
	if handles[0].Target() != pinned || handles[1].Target() != w.roots[0] || w.roots[0] == moved || handles[2].Target() != 0 {
		t.Errorf("pinned, moved and dead objects were at %v %v %v, and are at %v %v %v",
			pinned, moved, dead, handles[0].Target(), handles[1].Target(), handles[2].Target())
	}
}

func TestLimit(t *testing.T) {
	w := newWorld(t, gc.Config{Limit: 8 << 20})
	if o := w.heap.Alloc(&w.mutator, w.table, 2<<20, gc.WithinLimit); o != 0 {
		t.Error("16 MB fit into a heap of 8")
	}
}

// TestSharedGraphSurvivesParallelTracing makes so much survive at once that several threads trace it, and meet at the same objects.
func TestSharedGraphSurvivesParallelTracing(t *testing.T) {
	const count = 200000
	w := newWorld(t, gc.Config{})
	random := rand.New(rand.NewPCG(3, 4))
	w.heap.Promise(count * 64)
	all := make([]mem.Addr, count)
	for i := range all {
		all[i] = w.alloc(4)
		for index := range min(i, 4) {
			target := all[i-1-random.IntN(min(i, 5000))]
			w.heap.Store(element(all[i], index), target)
			w.model[numberOf(all[i])][index] = numberOf(target)
		}
	}
	copy(w.roots, all[count-len(w.roots):])
	reached := func() int {
		seen := map[mem.Addr]bool{}
		for _, root := range w.roots {
			w.check(root, seen)
		}
		return len(seen)
	}
	want := reached()
	for _, depth := range []gc.Depth{gc.Minor, gc.Full, gc.Compacting} {
		w.collect(depth)
		if reached() != want {
			t.Fatalf("%d objects became %d", want, reached())
		}
	}
}

func TestNoSizeWastesMoreThanAnEighth(t *testing.T) {
	const total = 24 << 20
	for length := 300; length < 80000; length += length/5 + 1 {
		w := newWorld(t, gc.Config{})
		size := gc.SizeFor(w.table, length)
		w.roots[0] = w.alloc(int(total / size))
		for i := range int(total / size) {
			o := w.heap.Alloc(&w.mutator, w.table, length, gc.WithinLimit)
			w.heap.Store(element(w.roots[0], i), o)
		}
		w.collect(gc.Full)
		// The last run of blocks is not full yet.
		if s := w.heap.Stats(); s.Committed-s.InUse > s.Committed/8+size {
			t.Errorf("%d bytes in objects of %d take %d", s.InUse, size, s.Committed)
		}
		_ = w.heap.Close()
	}
}

func TestRoomAroundPinsIsReused(t *testing.T) {
	const count = 20000
	w := newWorld(t, gc.Config{})
	var pinned []mem.Addr
	for range count {
		o := w.alloc(2)
		w.heap.Handles.New(gc.PinnedHandle, o)
		pinned = append(pinned, o)
		for range 20 {
			w.stack = []mem.Addr{o + 64}
			child := w.alloc(40)
			w.heap.Store(element(o, 0), child)
			w.model[numberOf(o)][0] = numberOf(child)
		}
	}
	for _, o := range pinned {
		w.check(o, map[mem.Addr]bool{})
	}
	// Without reuse each would hold the garbage up to the next, which is 7 KB.
	if each := w.heap.Stats().Committed / count; each > 2500 {
		t.Errorf("each pinned object holds %d bytes", each)
	}
}

func TestCompactingClosesGapsBetweenLargeObjects(t *testing.T) {
	const count, length = 400, 12000
	w := newWorld(t, gc.Config{})
	w.roots[0] = w.alloc(count)
	for i := range 4 * count {
		o := w.heap.Alloc(&w.mutator, w.table, length, gc.WithinLimit)
		w.heap.Store(element(o, length-1), o)
		w.heap.Store(element(w.roots[0], i/4), o)
	}
	w.collect(gc.Compacting)
	first := element(w.roots[0], 0).LoadAddr()
	before := w.heap.Stats()
	w.collect(gc.Compacting)
	if element(w.roots[0], 0).LoadAddr() != first {
		t.Error("an object of 96 KB moved unasked")
	}
	w.collect(gc.Exhaustive)
	after := w.heap.Stats()
	if after.InUse != before.InUse || after.Committed > after.InUse/7*8 || after.Last.Resident != after.Committed {
		t.Errorf("%d bytes in %d became %d in %d", before.InUse, before.Committed, after.InUse, after.Last.Resident)
	}
	for i := range count {
		if o := element(w.roots[0], i).LoadAddr(); element(o, length-1).LoadAddr() != o {
			t.Fatalf("object %d lost its reference to itself", i)
		}
	}
}

func TestTracingNeedsLittleMemoryAndKeepsNone(t *testing.T) {
	const count = 1 << 20
	budget := mem.NewBudget(1 << 30)
	w := newWorld(t, gc.Config{Budget: budget})
	left := budget.Left()
	w.roots[0] = w.heap.Alloc(&w.mutator, w.table, count, gc.WithinLimit)
	for i := range count {
		// Beside the wide array, a list whose nodes each leave one object gray.
		node := w.heap.Alloc(&w.mutator, w.table, 2, gc.WithinLimit)
		element(node, 0).StoreAddr(w.heap.Alloc(&w.mutator, w.table, 1, gc.WithinLimit))
		element(node, 1).StoreAddr(w.roots[1])
		w.roots[1] = node
		w.heap.Store(element(w.roots[0], i), w.heap.Alloc(&w.mutator, w.table, 1, gc.WithinLimit))
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	w.collect(gc.Minor)
	w.collect(gc.Full)
	runtime.GC()
	runtime.ReadMemStats(&after)
	s := w.heap.Stats()
	if want := mem.Size(count*(40+32+32+8) + abi.ArrayBaseSize); s.InUse != want {
		t.Errorf("%d bytes survived, want %d", s.InUse, want)
	}
	beyondHeap := left - budget.Left() - s.Committed
	if after.HeapAlloc > before.HeapAlloc+4<<20 || beyondHeap > s.Tables {
		t.Errorf("Go's heap grew from %d to %d, and the budget counts %d beyond the heap", before.HeapAlloc, after.HeapAlloc, beyondHeap)
	}
}

func TestAMissingBarrierIsReportedUnderStress(t *testing.T) {
	w := newWorld(t, gc.Config{Stress: 1 << 30})
	w.roots[0] = w.alloc(2)
	w.collect(gc.Minor)
	young := w.heap.Alloc(&w.mutator, w.table, 1, gc.WithinLimit)
	element(w.roots[0], 1).StoreAddr(young)
	w.mutator.Retire()
	err := w.heap.Collect(w, gc.Minor, 0)
	want := gc.CorruptionError{Object: w.roots[0], Offset: abi.ArrayDataOffset + mem.WordSize, Target: young}
	if got, ok := errors.AsType[*gc.CorruptionError](err); !ok || *got != want {
		t.Errorf("got %v, want %v", err, &want)
	}
}
