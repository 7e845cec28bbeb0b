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

// Hold runs a function while no thread runs, unless the runtime has ended. The caller is a thread that is blocked, or none.
func (s *Threads) Hold(run func(threads []*Thread)) {
	s.rt.Use(func() { s.stopWorldIf(func() bool { return true }, run) })
}

// TripPolls makes the next poll of each thread leave for Go.
func (s *Threads) TripPolls() { s.tripPolls() }

// MethodTables yields those of the classes, structs and arrays that have one. No thread may be running.
func (h *Handles) MethodTables(yield func(*types.Type, mem.Addr) bool) {
	for _, t := range h.rt.Types.Types() {
		cell := h.types.Get(t.ID())
		hasSlots := (t.IsNamed() || t.IsArray()) && cell != nil && cell.Peek() != 0 && !t.IsAbstract() && !t.IsOpen()
		if hasSlots && !yield(t, cell.Peek()) {
			return
		}
	}
}
