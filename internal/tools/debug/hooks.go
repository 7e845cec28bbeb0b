package debug

import (
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/runtime/engine"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/types"
)

// hooks is a debugger as its engine sees it. It implements [engine.Debugger].
type hooks struct{ *Debugger }

func (d hooks) Claims(m *types.Method) bool {
	return d.replaced[m] != nil || d.symbols.routineOf(m) != nil
}

func (d hooks) Stops(m *types.Method) (offsets []int) {
	if r := d.symbols.routineOf(m); r != nil {
		for _, s := range r.stopsOf(m) {
			offsets = append(offsets, s.offset)
		}
	}
	return offsets
}

func (d hooks) Forget(isFreed func(mem.Addr) bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.passed = slices.DeleteFunc(d.passed, isFreed)
}

// An arrival is that of a thread at a stop.
type arrival struct {
	thread  *vm.Thread
	routine *routine
	stop    stop
	top     mem.Addr
}

func (d hooks) Reached(t *vm.Thread, at engine.Stop) {
	r := d.symbols.routineOf(at.Method)
	a := arrival{thread: t, routine: r, stop: r.stopsOf(at.Method)[at.Index], top: at.Top}
	if !d.isOfInterest(a, at.Flag) {
		return
	}
	if w := d.watchOf(t); w != nil {
		w.throwIfOverdue()
		return
	}
	// A step that begins while the thread waits here begins at this stop.
	if d.waitWhileHalted(t) && d.isStepping(t) {
		return
	}
	hit := d.hitBreakpoints(a)
	switch {
	case len(hit) > 0:
		d.stop(t, cause{reason: "breakpoint", breakpoints: hit})
	case d.takeEntry(a):
		d.stop(t, cause{reason: "entry"})
	case d.endsStep(a):
		d.stop(t, cause{reason: "step"})
	}
}

// isOfInterest lets code pass a stop from now on, unless some thread may have to stop there.
func (d *Debugger) isOfInterest(a arrival, flag mem.Addr) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	is := d.halt != nil || d.options.stopsAtEntry || d.step != nil && d.step.concerns(a) ||
		len(d.breakpoints.at[place{a.routine, a.stop.offset}]) > 0 || d.isAborting()
	if !is {
		d.pass(flag)
	}
	return is
}

// takeEntry is true once, for the first statement.
func (d *Debugger) takeEntry(a arrival) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	is := d.options.stopsAtEntry && a.stop.kind == atStatement && d.options.isUsers(a.routine)
	if is {
		d.options.stopsAtEntry = false
	}
	return is
}

// isUsers takes nil too.
func (o options) isUsers(r *routine) bool { return r != nil && (!o.justMyCode || !r.isMarked) }

// Polled holds a thread that works for the user's code in other code. Code of the debug tier will come to a stop by itself, and here
// its variables may not be ready.
func (d hooks) Polled(t *vm.Thread) vm.Object {
	if w := d.watchOf(t); w != nil {
		return w.exceptionIfHopeless()
	}
	if d.currentHalt() == nil {
		return 0
	}
	frames := slices.Collect(d.engine.DebugFrames(t))
	if slices.ContainsFunc(frames, d.hasSource) && frames[0].Compilation == nil {
		d.waitWhileHalted(t)
	}
	return 0
}

func (d *Debugger) hasSource(f engine.DebugFrame) bool { return d.symbols.routineOf(f.Method) != nil }
