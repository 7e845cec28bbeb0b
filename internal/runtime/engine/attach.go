package engine

import (
	"time"

	"github.com/vitro/vitro/internal/compiler/code"
	"github.com/vitro/vitro/internal/runtime/engine/link"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/types"
)

// SetDebugger gives the engine its one debugger. If the program is running, the next call of each method that the debugger claims, or
// that has one inlined, gets new code. The calls that are under way go on in the code that they have. The caller is no managed thread.
func (e *Engine) SetDebugger(d Debugger) error {
	const pause = 5 * time.Millisecond
	e.pipeline.debugger.set(d)
	e.pipeline.forget() // An importer remembers what it may inline.
	e.tiers.hasStored.Store(false)
	// What the optimizer has begun knows nothing of the debugger, and must be installed before it is revoked.
	for e.tiers.isOptimizing() && !e.rt.IsEnded() {
		time.Sleep(pause)
	}
	return e.rt.Inspect(func(*vm.Standstill) error {
		var stale []link.Entry
		for _, entry := range e.linker.Entries.Compiled() {
			if e.runsClaimed(entry, d) {
				stale = append(stale, entry)
			}
		}
		e.linker.Entries.Revoke(stale)
		e.tiers.cool(stale)
		return nil
	})
}

// runsClaimed reports whether an entry's code is that of a method that the debugger claims, or has one inlined.
func (e *Engine) runsClaimed(entry link.Entry, d Debugger) bool {
	if m, ok := entry.Target.(*types.Method); ok && d.Claims(m) {
		return true
	}
	linked := e.linker.Map.Find(entry.Start() + 1)
	if linked == nil {
		return false // It is shared, and so quick.
	}
	for origin := range code.Origin(linked.Tables().OriginCount()) {
		if m := linked.MethodOf(e.rt.Types, origin+1); m != nil && d.Claims(m) {
			return true
		}
	}
	return false
}

func (ts *tiers) isOptimizing() bool {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	return ts.smallQueue.hasWorker || ts.largeQueue.hasWorker
}

// cool lets some methods get hot again, and drops the code of their loops.
func (ts *tiers) cool(entries []link.Entry) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	for _, entry := range entries {
		if state := ts.hot[entry]; state != nil {
			state.isPromoted = false
			clear(state.loops)
		}
		entry.Counters().Calls = link.HotCalls
	}
}

// CanDebug returns why the engine can have no debugger, or nil.
func (e *Engine) CanDebug() error {
	if e.config.Interprets() {
		return ErrInterpreted
	}
	return nil
}

// HasDebugger reports whether SetDebugger has been called.
func (e *Engine) HasDebugger() bool { return e.pipeline.debugger.get() != nil }
