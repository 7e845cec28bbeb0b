package gc

import "github.com/vitro/vitro/internal/base/mem"

// A walk is a search for the objects that are alive: a tracer's, or a marker's.
type walk interface {
	// visit keeps the object of a slot alive.
	visit(slot mem.Addr)
	// drain follows the references of all that was visited. It fails if its time runs out first.
	drain() bool
	// survivor returns where an object is now, or 0 if nothing has reached it yet.
	survivor(object mem.Addr) mem.Addr
	// found returns the size of what it has reached.
	found() mem.Size
}

// A settlement ends a walk. It decides on the handles that are being examined, whose objects may be dead.
type settlement struct {
	heap *Heap
	walk walk
	// follow is [Roots.Follow], or nil if no memory outside the heap may die.
	follow func(Visitor) bool

	// reachable is the size of the survivors that do not just wait for a finalizer.
	reachable mem.Size
	// queued counts the objects that it has queued for their finalizers.
	queued int
}

// settle fails if the walk's time runs out. It may then be tried again, since each step holds whatever the program does next.
func (s *settlement) settle() bool {
	if !s.traceDependents() {
		return false
	}
	s.clearWeak(WeakHandle)
	s.reachable = s.walk.found()
	s.queued = s.heap.Finalizers.queueDead(s.walk)
	if s.queued > 0 && !s.traceDependents() {
		return false
	}
	s.clearWeak(TrackingHandle)
	s.clearWeak(CountedHandle)
	s.clearWeak(DependentHandle)
	return true
}

// traceDependents finishes the walk. A dependent can bring another handle's target to life, so it goes round until
// nothing new is found.
func (s *settlement) traceDependents() bool {
	for {
		if !s.walk.drain() {
			return false
		}
		before := s.walk.found()
		for _, h := range s.heap.Handles.examined[DependentHandle] {
			if s.walk.survivor(h.Target()) == 0 {
				continue
			}
			s.walk.visit(h.extra())
			if !s.walk.drain() {
				return false
			}
		}
		hasFollowed := s.follow != nil && s.follow(s.walk.visit)
		if !hasFollowed && s.walk.found() == before {
			return true
		}
	}
}

func (s *settlement) clearWeak(kind HandleKind) {
	for _, h := range s.heap.Handles.examined[kind] {
		now := s.walk.survivor(h.Target())
		mem.Addr(h).StoreAddr(now)
		if now == 0 {
			h.extra().StoreAddr(0)
		}
	}
}

// traceStrong visits the examined handles that keep their objects alive.
func (s *Handles) traceStrong(w walk) {
	for _, h := range s.examined[StrongHandle] {
		w.visit(mem.Addr(h))
	}
	for _, h := range s.examined[CountedHandle] {
		if h.isCounted() {
			w.visit(mem.Addr(h))
		}
	}
}

// examine needs the lock.
func (s *Handles) examine(index handleIndex) {
	if kind := s.kindOf(index); kind != freeHandle {
		s.examined[kind] = append(s.examined[kind], s.at(index))
	}
}

// examineChanged is for a minor collection.
func (s *Handles) examineChanged() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, index := range s.changed {
		s.states[index].isChanged = false
		s.examine(index)
	}
	s.changed = emptied(s.changed)
}

// examineAll is for a full one.
func (s *Handles) examineAll() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for index := range s.states {
		s.states[index].isChanged = false
		s.examine(handleIndex(index))
	}
	s.changed = emptied(s.changed)
}

func (s *Handles) endExamination() {
	for kind := range s.examined {
		s.examined[kind] = emptied(s.examined[kind])
	}
}

// emptied keeps the memory of a list, unless that is far more than it has just needed or than a minor collection may.
func emptied[T any](list []T) []T {
	const small, most = 1 << 10, 1 << 18
	if cap(list) > min(8*len(list)+small, most) {
		return nil
	}
	return list[:0]
}
