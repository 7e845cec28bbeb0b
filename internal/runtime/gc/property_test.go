package gc_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/runtime/gc"
)

// A scenario does random things to a heap, and keeps beside it what must be true of each object and handle.
type scenario struct {
	*world
	random  *rand.Rand
	handles []modelHandle
	// registered has the objects whose finalizers have not been queued, by number.
	registered map[uint32]bool
	// newlyRegistered has the addresses of those since the last collection.
	newlyRegistered []mem.Addr
}

type modelHandle struct {
	gc.Handle
	kind              gc.HandleKind
	target, dependent uint32
	// address is where the target of a pinned handle must stay.
	address mem.Addr
}

// TestExactlyTheReachableObjectsSurvive compares every kind of root, handle and collection with reachability in the model.
func TestExactlyTheReachableObjectsSurvive(t *testing.T) {
	depths := []gc.Depth{gc.Minor, gc.Concurrent, gc.Concurrent, gc.Full, gc.Compacting, gc.Exhaustive}
	for seed := range uint64(8) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			s := scenario{world: newWorld(t, gc.Config{}), random: rand.New(rand.NewPCG(seed, 0)), registered: map[uint32]bool{}}
			for range 25 {
				for range 300 {
					s.step()
				}
				s.compareWalk()
				s.collectAndCompare(depths[s.random.IntN(len(depths))])
			}
		})
	}
}

// anyObject returns one that is a few steps from a root, or null.
func (s *scenario) anyObject() mem.Addr {
	o := s.roots[s.random.IntN(len(s.roots))]
	for o != 0 && s.random.IntN(3) > 0 {
		next := element(o, s.random.IntN(len(s.model[numberOf(o)]))).LoadAddr()
		if next == 0 {
			break
		}
		o = next
	}
	return o
}

// newObject never collects, so that only collectAndCompare does.
func (s *scenario) newObject() mem.Addr {
	longest := []int{4, 4, 40}[s.random.IntN(3)]
	if s.random.IntN(40) == 0 {
		longest = []int{700, 15000}[s.random.IntN(2)] // These take blocks of large objects.
	}
	length := 1 + s.random.IntN(longest)
	o := s.heap.Alloc(&s.mutator, s.table, length, gc.WithinLimit)
	mem.Store(o.Add(numberOffset), uint32(len(s.model)))
	s.model = append(s.model, make([]uint32, length))
	return o
}

func (s *scenario) link(holder, target mem.Addr) {
	if holder != 0 {
		index := s.random.IntN(len(s.model[numberOf(holder)]))
		s.heap.Store(element(holder, index), target)
		s.model[numberOf(holder)][index] = numberOf(target)
	}
}

func (s *scenario) step() {
	switch choice := s.random.IntN(100); {
	case choice < 50:
		s.link(s.anyObject(), s.newObject())
	case choice < 75:
		s.link(s.anyObject(), s.anyObject())
	case choice < 85:
		s.roots[s.random.IntN(len(s.roots))] = s.newObject()
	case choice < 91:
		s.addHandle()
	case choice < 95 && len(s.handles) > 0:
		index := s.random.IntN(len(s.handles))
		s.heap.Handles.Free(s.handles[index].Handle)
		s.handles = slices.Delete(s.handles, index, index+1)
	default:
		if o := s.anyObject(); o != 0 && !s.registered[numberOf(o)] {
			s.heap.Finalizers.Register(o, gc.Ordinary)
			s.registered[numberOf(o)] = true
			s.newlyRegistered = append(s.newlyRegistered, o)
		}
	}
}

func (s *scenario) addHandle() {
	target := s.anyObject()
	h := modelHandle{kind: gc.HandleKind(s.random.IntN(int(gc.DependentHandle) + 1)), target: numberOf(target), address: target}
	h.Handle = s.heap.Handles.New(h.kind, target)
	if h.kind == gc.DependentHandle && target != 0 {
		dependent := s.newObject()
		s.heap.Handles.SetDependent(h.Handle, dependent)
		h.dependent = numberOf(dependent)
	}
	s.handles = append(s.handles, h)
}

// reachable returns the objects that some others lead to, through references and dependent handles.
func (s *scenario) reachable(from []uint32) map[uint32]bool {
	dependents := map[uint32][]uint32{}
	for _, h := range s.handles {
		dependents[h.target] = append(dependents[h.target], h.dependent)
	}
	found := map[uint32]bool{}
	for len(from) > 0 {
		number := from[len(from)-1]
		from = from[:len(from)-1]
		if number != 0 && !found[number] {
			found[number] = true
			from = append(from, s.model[number]...)
			from = append(from, dependents[number]...)
		}
	}
	return found
}

// compareWalk comes between collections. A walk shows each object once, and with it all that it refers to, dead or alive.
func (s *scenario) compareWalk() {
	shown := map[mem.Addr]bool{0: true}
	s.heap.EachObject(func(object mem.Addr) {
		if shown[object] {
			s.Fatalf("object %d is shown twice", numberOf(object))
		}
		shown[object] = true
	})
	wanted := slices.Clone(s.roots[:])
	for object := range shown {
		if object != 0 {
			slots := gc.SlotsOf(object)
			for i := range slots.Count {
				wanted = append(wanted, slots.At(i).LoadAddr())
			}
		}
	}
	for _, object := range wanted {
		if !shown[object] {
			s.Fatalf("a walk leaves out the object at %v", object)
		}
	}
}

func (s *scenario) collectAndCompare(depth gc.Depth) {
	onStack := s.anyObject()
	roots := []uint32{numberOf(onStack)}
	s.stack = nil
	if onStack != 0 {
		s.stack = []mem.Addr{element(onStack, s.random.IntN(len(s.model[roots[0]])+1))}
	}
	for _, root := range s.roots {
		roots = append(roots, numberOf(root))
	}
	for _, h := range s.handles {
		if h.kind == gc.StrongHandle || h.kind == gc.PinnedHandle {
			roots = append(roots, h.target)
		}
	}
	alive := s.reachable(slices.Clone(roots))
	kept := s.reachable(slices.AppendSeq(roots, maps.Keys(s.registered)))

	if depth == gc.Concurrent {
		// What a cycle's first collection promotes would outlive the cycle. So would a young object's finalizer that it queues.
		s.promoteAll()
		s.runCycle()
	} else {
		s.collect(depth)
	}

	s.newlyRegistered = nil
	isExact := depth != gc.Minor // A minor collection takes all old objects to be alive.
	seen := map[mem.Addr]bool{}
	s.check(onStack, seen)
	for _, root := range s.roots {
		s.check(root, seen)
	}
	for i := range s.handles {
		s.compareHandle(&s.handles[i], alive, kept, isExact)
		s.check(s.handles[i].Target(), seen)
		s.check(s.handles[i].Dependent(), seen)
	}
	s.compareFinalized(alive, isExact, seen)
	size := mem.Size(0)
	for number := range kept {
		size += gc.SizeFor(s.table, len(s.model[number]))
	}
	if got := s.heap.Stats().InUse; got < size || isExact && got != size {
		s.Fatalf("%d bytes survived at depth %d, want %d", got, depth, size)
	}
}

// promoteAll has a minor collection keep every object that a handle or the list of finalizers knows.
func (s *scenario) promoteAll() {
	stack := s.stack
	s.stack = slices.Clone(stack)
	for _, h := range s.handles {
		s.stack = append(s.stack, h.Target())
	}
	s.stack = append(s.stack, s.newlyRegistered...)
	s.collect(gc.Minor)
	s.stack = stack
}

func (s *scenario) compareHandle(h *modelHandle, alive, kept map[uint32]bool, isExact bool) {
	mustStay := kept[h.target]
	if h.kind == gc.WeakHandle {
		mustStay = alive[h.target]
	}
	got := numberOf(h.Target())
	switch {
	case got == 0 && !mustStay:
		h.target, h.dependent = 0, 0
	case got != h.target, isExact && !mustStay:
		s.Fatalf("a handle of kind %d to object %d has %d; the object must stay: %v", h.kind, h.target, got, mustStay)
	case h.kind == gc.PinnedHandle && h.Target() != h.address:
		s.Fatalf("pinned object %d moved", h.target)
	}
	if got := numberOf(h.Dependent()); got != h.dependent {
		s.Fatalf("the dependent of object %d is %d, want %d", h.target, got, h.dependent)
	}
}

func (s *scenario) compareFinalized(alive map[uint32]bool, isExact bool, seen map[mem.Addr]bool) {
	for s.heap.Finalizers.HasQueued() {
		o := s.heap.Finalizers.Next()
		if !s.registered[numberOf(o)] || alive[numberOf(o)] {
			s.Fatalf("object %d was queued for its finalizer, though it is alive or was queued before", numberOf(o))
		}
		delete(s.registered, numberOf(o))
		s.check(o, seen)
	}
	for number := range s.registered {
		if isExact && !alive[number] {
			s.Fatalf("object %d is dead, and was not queued for its finalizer", number)
		}
	}
}
