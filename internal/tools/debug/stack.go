package debug

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/vitro/vitro/internal/runtime/engine"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/tools/debug/eval"
	"github.com/vitro/vitro/internal/typesys/contract"
)

// A snapshot is a thread at one moment. During a halt its frames of the debug tier stay as they are.
type snapshot struct {
	thread *vm.Thread
	name   string
	frames []engine.DebugFrame
	// isWaiting says that it is held by the halt.
	isWaiting bool
}

// snapshots returns those of the threads that are in managed code.
func (d *Debugger) snapshots() (all []snapshot) {
	const attempts, pause = 50, 2 * time.Millisecond
	// Such a thread may be in a prologue, and will soon wait at a stop.
	isUnsettled := func(s snapshot) bool { return !s.isWaiting && len(s.frames) > 0 && s.frames[0].Compilation != nil }
	for range attempts {
		all = d.takeSnapshots()
		if d.currentHalt() == nil || !slices.ContainsFunc(all, isUnsettled) {
			break
		}
		time.Sleep(pause)
	}
	for _, s := range all {
		if isUnsettled(s) {
			s.frames[0].Compilation = nil
		}
	}
	return all
}

func (d *Debugger) takeSnapshots() (all []snapshot) {
	_ = d.rt.Inspect(func(world *vm.Standstill) error { // A runtime that has ended has no threads.
		for _, t := range world.Threads {
			if len(t.Activations) > 0 || t.IsMain() && !world.ActivityOf(t).IsIdle {
				all = append(all, d.takeSnapshot(world, t))
			}
		}
		return nil
	})
	return all
}

func (d *Debugger) takeSnapshot(world *vm.Standstill, t *vm.Thread) snapshot {
	s := snapshot{thread: t, name: threadName(t)}
	if t.IsBlocked() {
		s.frames = slices.Collect(d.engine.DebugFrames(t))
	} else {
		// It is in C.
		for f := range world.Frames(t) {
			s.frames = append(s.frames, engine.DebugFrame{Frame: f})
		}
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	s.isWaiting = d.halt != nil && d.halt.waiting[t] != nil
	// What runs for the debugger, such as for a condition, is not held by the halt.
	if w := d.watches[t]; w != nil {
		s.frames = slices.DeleteFunc(s.frames, func(f engine.DebugFrame) bool { return f.Top < w.base })
	}
	return s
}

// threadName needs the world to stand still.
func threadName(t *vm.Thread) string {
	var name string
	if t.Managed != 0 && t.Managed.Target() != 0 {
		name = vm.Object(t.Managed.Target().Add(vm.OffsetOf(t.Types, contract.ThreadName)).LoadAddr()).Text()
	}
	if t.IsMain() {
		return cmp.Or(name, "Main thread")
	}
	return cmp.Or(name, fmt.Sprint("Thread ", t.ID))
}

// snapshotOf has no frames if the thread has ended.
func (d *Debugger) snapshotOf(t *vm.Thread) snapshot {
	for _, s := range d.snapshots() {
		if s.thread == t {
			return s
		}
	}
	return snapshot{thread: t}
}

// A frame is a row of a stack: a running call, or an async method that waits for the row above. A label has no method.
type frame struct {
	engine.DebugFrame
	thread *vm.Thread
	// routine is nil unless it has source.
	routine *routine
	// machine is null unless it waits.
	machine eval.Value
}

func (d *Debugger) frameOf(t *vm.Thread, f engine.DebugFrame) frame {
	return frame{DebugFrame: f, thread: t, routine: d.symbols.routineOf(f.Method)}
}

// innermost is for the calling thread.
func (d *Debugger) innermost(t *vm.Thread) frame {
	for f := range d.engine.DebugFrames(t) {
		return d.frameOf(t, f)
	}
	return frame{thread: t}
}

// stackOf returns the rows of a thread's stack. Below an async method that has been resumed are those who await it, since the
// frames that happened to resume it say little.
func (d *Debugger) stackOf(s snapshot) (rows []frame) {
	for _, physical := range s.frames {
		f := d.frameOf(s.thread, physical)
		rows = append(rows, f)
		if logical := d.logicalCallers(f); len(logical) > 0 {
			rows = slices.Concat(rows, []frame{{thread: s.thread}}, logical)
			break
		}
	}
	if d.currentOptions().justMyCode && slices.ContainsFunc(rows, func(f frame) bool { return f.routine != nil }) {
		rows = d.ownRows(rows)
		// An editor shows an exception at the first row.
		if h := d.currentHalt(); h != nil && h.cause.fault != nil && h.cause.thread == s.thread {
			return rows[slices.IndexFunc(rows, func(f frame) bool { return f.routine != nil }):]
		}
	}
	return rows
}

func (d *Debugger) logicalCallers(f frame) (rows []frame) {
	if f.Compilation == nil || !f.routine.isAsync {
		return nil
	}
	awaiters, _ := onThread(d, f.thread, func(e *eval.Evaluator) []awaiter { return d.awaiters(e, machineOf(f.DebugFrame)) })
	for _, a := range awaiters {
		row := frame{thread: f.thread, routine: a.routine, machine: a.machine}
		row.Method, row.Offset = a.method, a.offset
		rows = append(rows, row)
	}
	return rows
}

// ownRows keeps those with source, and of the others only what such a row has called or awaits.
func (d *Debugger) ownRows(rows []frame) (kept []frame) {
	isPlumbing := func(f frame) bool {
		if f.Method == nil || f.routine != nil || f.Method.IsDynamic() {
			return false
		}
		hasSymbols := !f.Method.Assembly().IsFramework() && d.symbols.moduleOf(f.Method.Assembly()) != nil
		return hasSymbols || d.replaced[f.Method] != nil || f.Method.Owner().Namespace() == "System.Runtime.CompilerServices"
	}
	rows = slices.DeleteFunc(rows, isPlumbing)
	for i, f := range rows {
		if f.routine != nil || f.Method == nil || i+1 < len(rows) && rows[i+1].routine != nil {
			kept = append(kept, f)
		}
	}
	if kept[len(kept)-1].Method == nil {
		return kept[:len(kept)-1]
	}
	return kept
}
