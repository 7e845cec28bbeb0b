package debug

import (
	"slices"

	"github.com/google/go-dap"

	"github.com/vitro/vitro/internal/runtime/engine"
	"github.com/vitro/vitro/internal/runtime/engine/unwind"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/lookup"
)

// An exceptionFilter says which exceptions stop the program.
type exceptionFilter struct {
	// thrown is for all that reach the user's code, and leaving for those that go on from there into code that catches them.
	thrown, leaving, unhandled bool
}

// A fault is the exception or the finding that a thread has stopped at.
type fault struct {
	name, message, details string
	// mode is the protocol's word for why it stops the program.
	mode dap.ExceptionBreakMode
	// exception is pinned, or null for a finding.
	exception vm.Object
}

func (d hooks) Thrown(t *vm.Thread, exception vm.Object, fate unwind.Fate) {
	if d.currentClient() == nil || d.watchOf(t) != nil {
		return
	}
	t.Objects.Pin(exception)
	frames := slices.Collect(d.engine.DebugFrames(t))
	// The client may be reading the frames that are about to go.
	if slices.ContainsFunc(frames, d.hasSource) {
		d.waitWhileHalted(t)
	}
	mode := d.breakMode(t, frames, fate)
	if mode == "" || d.isRepeatedEnd(t.Objects.HashCode(exception), mode, fate) {
		return
	}
	f := &fault{name: lookup.Spell(t.Handles.TypeOf(exception)), mode: mode, exception: exception}
	e := d.evaluator(t)
	_ = e.Try(func() { f.message = e.Object(e.Member(e.Reference(exception), "Message")).Text() }) // Its type still says much.
	what := map[dap.ExceptionBreakMode]string{
		"always": "Thrown", "userUnhandled": "Not handled by your code", "unhandled": "Unhandled",
	}[mode]
	d.stop(t, cause{reason: "exception", description: what + ": " + f.name, fault: f})
}

// isRepeatedEnd reports whether an exception that ends the program has stopped it already, in an async Main.
func (d *Debugger) isRepeatedEnd(hash int32, mode dap.ExceptionBreakMode, fate unwind.Fate) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	if mode == "unhandled" && !fate.IsUnhandled {
		d.fatal = hash
	}
	return fate.IsUnhandled && hash == d.fatal
}

// breakMode returns why an exception stops the program, or "".
func (d *Debugger) breakMode(t *vm.Thread, frames []engine.DebugFrame, fate unwind.Fate) dap.ExceptionBreakMode {
	o := d.currentOptions()
	isUsers := func(f engine.DebugFrame) bool { return o.isUsers(d.symbols.routineOf(f.Method)) }
	beyond := slices.IndexFunc(frames, func(f engine.DebugFrame) bool { return f.Top > fate.Top })
	if beyond < 0 {
		beyond = len(frames)
	}
	reachesUser := slices.ContainsFunc(frames[:beyond], isUsers)
	leavesMain := reachesUser && fate.IsCaught && fate.IsOutermost && isUsers(frames[beyond-1]) &&
		d.symbols.routineOf(frames[beyond-1].Method).isAsyncMain
	switch {
	case (fate.IsUnhandled || leavesMain) && o.exceptions.unhandled:
		return "unhandled"
	case o.exceptions.thrown && (reachesUser || !o.justMyCode):
		return "always"
	case !o.exceptions.leaving || !reachesUser:
		return ""
	case !fate.IsCaught || !isUsers(frames[beyond-1]):
		return "userUnhandled"
	}
	// The compiler's own handler passes it to the method's task. It is thrown again wherever that is awaited.
	catcher := frames[beyond-1]
	isForTask := fate.IsOutermost && d.symbols.routineOf(catcher.Method).isAsync && catcher.Compilation != nil
	if !isForTask {
		return ""
	}
	e := d.evaluator(t)
	isAwaited := slices.ContainsFunc(d.awaiters(e, machineOf(catcher)), func(a awaiter) bool { return a.routine != nil })
	if isAwaited || !isResumed(frames[beyond:]) && slices.ContainsFunc(frames[beyond:], isUsers) {
		return ""
	}
	return "userUnhandled"
}

// isResumed takes the frames outside an async method's, and reports whether that has been suspended since it was called.
func isResumed(outside []engine.DebugFrame) bool {
	return len(outside) == 0 || outside[0].Method.Name() != "Start"
}
