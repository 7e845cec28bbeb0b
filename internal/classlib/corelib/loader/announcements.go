package loader

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/types"
)

// announcements decides which thread raises the AssemblyLoad event for each assembly.
type announcements struct {
	// last is the ID up to which all have been taken. It is read without the lock.
	last atomic.Uint32

	mu sync.Mutex
	// early has those after last that were taken out of turn.
	early map[types.AssemblyID]bool
	holds []*hold
}

// A hold keeps other threads from taking the assemblies after some ID, since one of them may be what its thread has asked for.
type hold struct {
	thread *vm.Thread
	after  types.AssemblyID
}

func (s *announcements) holdBack(t *vm.Thread, after types.AssemblyID) (release func()) {
	h := &hold{t, after}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.holds = append(s.holds, h)
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.holds = slices.DeleteFunc(s.holds, func(other *hold) bool { return other == h })
	}
}

// next takes the oldest assembly that has not been taken, unless that is held back from the thread.
func (s *announcements) next(t *vm.Thread, newest types.AssemblyID) (_ types.AssemblyID, ok bool) {
	if types.AssemblyID(s.last.Load()) >= newest {
		return 0, false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for id := types.AssemblyID(s.last.Load() + 1); id <= newest; id++ {
		if slices.ContainsFunc(s.holds, func(h *hold) bool { return h.thread != t && id > h.after }) {
			break
		}
		s.last.Store(uint32(id))
		if !s.early[id] {
			return id, true
		}
		delete(s.early, id)
	}
	return 0, false
}

// take takes an assembly out of turn, and reports whether it was still to be taken.
func (s *announcements) take(id types.AssemblyID) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if id <= types.AssemblyID(s.last.Load()) || s.early[id] {
		return false
	}
	if s.early == nil {
		s.early = map[types.AssemblyID]bool{}
	}
	s.early[id] = true
	return true
}
