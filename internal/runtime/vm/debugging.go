package vm

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/typesys/types"
)

// Use runs a function for a goroutine that is no managed thread, and keeps the runtime from being freed meanwhile. It reports false, and
// does nothing, if the runtime has ended.
func (rt *Runtime) Use(run func()) bool {
	if !rt.ending.users.add() {
		return false
	}
	defer rt.ending.users.done()
	run()
	return true
}

// TripPolls makes the next poll of each thread leave for Go.
func (s *Threads) TripPolls() { s.tripPolls() }

// MethodTables yields those of the classes, structs and arrays that have one. No thread may be running.
func (h *Handles) MethodTables(yield func(*types.Type, mem.Addr) bool) {
	for _, id := range h.types.IDs() {
		t := h.rt.Types.TypeByID(id)
		table := h.types.Get(id).Peek()
		hasSlots := t != nil && table != 0 && (t.IsNamed() || t.IsArray()) && !t.IsAbstract() && !t.IsOpen()
		if hasSlots && !yield(t, table) {
			return
		}
	}
}
