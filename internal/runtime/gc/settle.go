package gc

import (
	"iter"
	"time"

	"github.com/vitro/vitro/internal/base/mem"
)

// A deadline is when a pause has gone on long enough.
type deadline time.Time

var never deadline

func (d deadline) hasPassed() bool { return d != never && time.Now().After(time.Time(d)) }

// A walk is a search for the objects that are alive: a tracer's, or a marker's.
type walk interface {
	// visit keeps the object of a slot alive.
	visit(slot mem.Addr)
	// drain follows the references of all that was visited. It fails if its time runs out first.
	drain(limit deadline) bool
	// survivor returns where an object is now, or 0 if nothing has reached it yet.
	survivor(object mem.Addr) mem.Addr
	// found returns the size of what it has reached.
	found() mem.Size
}

// A settlement ends a walk. It decides on the handles that are being examined, whose objects may be dead.
type settlement struct {
	heap  *Heap
	walk  walk
	limit deadline
	// follow is [Roots.Follow], or nil if no memory outside the heap may die.
	follow func(Visitor) bool

	// reachable is the size of the survivors that do not just wait for a finalizer.
	reachable mem.Size
	// queued counts the objects that it has queued for their finalizers.
	queued int
}

// settle fails if the time runs out. The program then runs, and the walk goes on beside it until the next try.
func (s *settlement) settle() bool {
	if !s.traceDependents() {
		return false
	}
	s.clearWeak(WeakHandle)
	s.reachable = s.walk.found()
	s.queued = s.heap.Finalizers.queueDead(s.walk)
	if s.queued > 0 {
		if s.canExposeDead() {
			s.limit = never
		}
		if !s.traceDependents() {
			return false
		}
	}
	for _, kind := range trackingKinds {
		s.clearWeak(kind)
	}
	return true
}

// trackingKinds are cleared only once it is known what finalizers will see.
var trackingKinds = [...]HandleKind{TrackingHandle, CountedHandle, DependentHandle}

// canExposeDead reports whether the program, if it ran now, could get an object that is dead and whose parts are being finalized.
func (s *settlement) canExposeDead() bool {
	for _, kind := range trackingKinds {
		for h := range s.heap.Handles.each(kind) {
			if h.Target() != 0 && s.walk.survivor(h.Target()) == 0 {
				return true
			}
		}
	}
	return false
}

// traceDependents finishes the walk. A dependent can bring another handle's target to life, so it goes round until
// nothing new is found.
func (s *settlement) traceDependents() bool {
	for {
		if !s.walk.drain(s.limit) {
			return false
		}
		before := s.walk.found()
		for h := range s.heap.Handles.each(DependentHandle) {
			if s.walk.survivor(h.Target()) == 0 {
				continue
			}
			s.walk.visit(h.extra())
			if !s.walk.drain(s.limit) {
				return false
			}
		}
		hasFollowed := s.follow != nil && s.follow(s.walk.visit)
		switch hasFound := s.walk.found() != before; {
		case hasFound && s.limit.hasPassed():
			return false
		case !hasFound && !hasFollowed:
			return true
		}
	}
}

func (s *settlement) clearWeak(kind HandleKind) {
	for h := range s.heap.Handles.each(kind) {
		now := s.walk.survivor(h.Target())
		mem.Addr(h).StoreAddr(now)
		if now == 0 {
			h.extra().StoreAddr(0)
		}
	}
}

// each yields the examined handles of a kind.
func (s *Handles) each(kind HandleKind) iter.Seq[Handle] {
	return func(yield func(Handle) bool) {
		for _, h := range s.examined[kind].entries {
			if !yield(Handle(h)) {
				return
			}
		}
	}
}

// traceStrong visits the examined handles that keep their objects alive.
func (s *Handles) traceStrong(w walk) {
	for h := range s.each(StrongHandle) {
		w.visit(mem.Addr(h))
	}
	for h := range s.each(CountedHandle) {
		if h.isCounted() {
			w.visit(mem.Addr(h))
		}
	}
}

// examine needs the lock.
func (s *Handles) examine(index handleIndex) {
	if kind := s.kindOf(index); kind != freeHandle {
		s.examined[kind].push(mem.Addr(s.at(index)))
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
	s.changed = s.changed[:0]
}

// examineAll is for a full one.
func (s *Handles) examineAll() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for index := range s.states {
		s.states[index].isChanged = false
		s.examine(handleIndex(index))
	}
	s.changed = s.changed[:0]
}

func (s *Handles) endExamination() {
	for kind := range s.examined {
		s.examined[kind].reset()
	}
}
