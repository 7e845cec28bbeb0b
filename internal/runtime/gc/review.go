package gc

import "github.com/vitro/vitro/internal/base/mem"

// A cycle reviews every handle once, while the program runs, and again whenever a minor collection finds it changed. An object that
// is marked stays so, and so the pause that ends the marking needs to look only at the handles that were left undecided.

// reviewSlice is how many handles are reviewed under one hold of the lock.
const reviewSlice = 1 << 10

// A handleReview is how far that is. Handles.mu guards it.
type handleReview struct {
	// The handles from unseen to end are yet to be reviewed. Later ones were made in this cycle, and so count as changed.
	unseen, end handleIndex
	undecided   []handleIndex
	// Markers go round the undecided ones, and are at next.
	next int
}

func (s *Handles) beginReview() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.review = handleReview{end: handleIndex(len(s.states))}
}

func (s *Handles) endReview() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, index := range s.review.undecided {
		s.states[index].isUndecided = false
	}
	s.review = handleReview{}
}

func (s *Handles) isAnyUnseen() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.review.unseen < s.review.end
}

// reviewSome is for a marker that has nothing gray. It reports whether there was anything to do.
func (s *Handles) reviewSome(m *marker) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := &s.review
	switch {
	case r.unseen < r.end:
		for end := min(r.unseen+reviewSlice, r.end); r.unseen < end; r.unseen++ {
			s.reviewOne(m, r.unseen)
		}
	case r.next > 0:
		s.reviewAgain(m)
	case len(r.undecided) > 0 && s.isRoundOwed.Load():
		s.isRoundOwed.Store(false)
		r.next = len(r.undecided)
	default:
		return false
	}
	return true
}

// reviewAgain goes on with a round, from the list's end to its start, and drops the handles that are decided.
func (s *Handles) reviewAgain(m *marker) {
	r := &s.review
	for end := max(r.next-reviewSlice, 0); r.next > end; {
		r.next--
		index := r.undecided[r.next]
		if s.decide(m, index) {
			s.states[index].isUndecided = false
			last := len(r.undecided) - 1
			r.undecided[r.next] = r.undecided[last]
			r.undecided = r.undecided[:last]
		}
	}
}

// reviewExamined comes at the end of a minor collection.
func (s *Handles) reviewExamined(m *marker) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for kind := range freeHandle {
		for h := range s.each(kind) {
			s.reviewOne(m, s.indexOf(h))
		}
	}
}

func (s *Handles) reviewOne(m *marker, index handleIndex) {
	h := s.at(index)
	if m.hasCandidates {
		m.noteReference(mem.Addr(h), h.Target())
		if s.kindOf(index) == DependentHandle {
			m.noteReference(mem.Addr(h), h.Dependent())
		}
	}
	if m.isMarking && !s.decide(m, index) && !s.states[index].isUndecided {
		s.states[index].isUndecided = true
		s.review.undecided = append(s.review.undecided, index)
	}
}

// decide shades what a handle keeps alive, and reports whether its target is known to survive.
func (s *Handles) decide(m *marker, index handleIndex) bool {
	h := s.at(index)
	target := h.Target()
	switch s.kindOf(index) {
	case PinnedHandle:
		m.notePin(target)
		s.shade(m, target)
	case StrongHandle:
		s.shade(m, target)
	case CountedHandle:
		if h.isCounted() {
			s.shade(m, target)
		}
	case DependentHandle:
		// The target is asked about only once, since another marker may reach it at any moment.
		if m.survivor(target) == 0 {
			return target == 0 && h.Dependent() == 0
		}
		s.shade(m, h.Dependent())
		return true
	}
	return target == 0 || m.survivor(target) != 0
}

// shade also marks a little way on, so that a chain of dependent handles does not take a round for each link.
func (s *Handles) shade(m *marker, object mem.Addr) {
	const littleWay = 16
	before := len(m.gray.entries)
	m.shade(object)
	if len(m.gray.entries) > before {
		s.isRoundOwed.Store(true)
		if before == 0 {
			m.mark(littleWay)
		}
	}
}

// examineUndecided is for the pause that may end the marking.
func (s *Handles) examineUndecided() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, index := range s.review.undecided {
		s.examine(index)
	}
}
