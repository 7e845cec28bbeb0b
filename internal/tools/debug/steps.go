package debug

import (
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/runtime/engine"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/tools/debug/eval"
)

type stepKind uint8

const (
	stepOver stepKind = iota
	stepIn
	stepOut
)

// A frameID names a running call. No two threads' stacks overlap.
type frameID struct {
	routine *routine
	top     mem.Addr
}

// A machineID names a call of an async method, on whichever thread it goes on.
type machineID struct {
	routine *routine
	hash    int32
}

// A step is one that is under way.
type step struct {
	kind stepKind
	// line, if not zero, is one on which a step does not end in the frame where it began.
	line int
	// frame is where it began, and machine the same call if that is async.
	frame   frameID
	machine machineID
	// callers are those on the stack at that time, and starters those of them that are async. Only the nearest is kept once the call has
	// been suspended. It may not have come to its await by the time that the call completes.
	callers  []frameID
	starters []machineID

	// thread is nil while the async method is suspended.
	thread *vm.Thread
	// isLeft says that the call has ended. awaiters then has the async methods that waited for it.
	isLeft   bool
	awaiters []machineID
	// promise, if not zero, is the hash code of what has the call's result, which nothing has awaited yet.
	promise int32
}

// An ending is what a call of an async method leaves behind.
type ending struct {
	awaiters []machineID
	promise  int32
}

// newStep plans one from the innermost frame of a thread that can stop. The last step may be nil.
func (d *Debugger) newStep(t *vm.Thread, kind stepKind, isByLine bool, last *step) (*step, error) {
	s := &step{kind: kind, thread: t}
	o := d.currentOptions()
	var frames []engine.DebugFrame
	for _, f := range d.snapshotOf(t).frames {
		r := d.symbols.routineOf(f.Method)
		switch {
		case f.Compilation == nil:
		case s.frame.routine == nil:
			frames = append(frames, f)
			s.frame = frameID{r, f.Top}
		case o.isUsers(r):
			frames = append(frames, f)
			s.callers = append(s.callers, frameID{r, f.Top})
		}
	}
	r := s.frame.routine
	if r == nil {
		s.kind = stepIn
		return s, nil
	}
	if isByLine {
		s.line = r.statementAt(frames[0].Offset).Line
	}
	if !r.isAsync {
		return s, nil
	}
	machines, err := onThread(d, t, func(e *eval.Evaluator) []machineID { return d.identifyAll(e, frames) })
	if err != nil {
		return nil, err
	}
	s.machine, s.starters = machines[0], machines[1:]
	// Once the call has been resumed, the stack no longer says who has started it.
	if last != nil && last.machine == s.machine {
		s.callers, s.starters = last.callers, last.starters
	}
	return s, nil
}

// identifyAll returns the calls of those frames that are async.
func (d *Debugger) identifyAll(e *eval.Evaluator, frames []engine.DebugFrame) (all []machineID) {
	for _, f := range frames {
		if r := d.symbols.routineOf(f.Method); r.isAsync {
			giveTask(e, machineOf(f))
			all = append(all, identify(e, r, machineOf(f)))
		}
	}
	return all
}

func (d *Debugger) isStepping(t *vm.Thread) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.step != nil && d.step.thread == t
}

// endsAnywhere reports whether the thread's next statement ends the step. After a lambda has returned into the class library, its next
// call is as good a place as its caller's caller.
func (s *step) endsAnywhere() bool {
	if s.machine.routine != nil {
		return s.kind == stepIn && !s.isLeft
	}
	return s.kind == stepIn || s.kind == stepOver && s.isLeft
}

// concerns reports whether the step must hear of a stop. All others are passed at the usual speed.
func (s *step) concerns(a arrival) bool {
	if a.stop.kind == atResult {
		return s.promise != 0
	}
	r := a.routine
	return s.endsAnywhere() || r == s.frame.routine || s.mayBeAwaitedBy(r) ||
		slices.ContainsFunc(s.callers, func(f frameID) bool { return f.routine == r })
}

func (s *step) mayBeAwaitedBy(r *routine) bool {
	return slices.ContainsFunc(s.awaiters, func(m machineID) bool { return m.routine == r })
}

// endsStep follows the step, if there is one, and reports whether a thread has come to its end.
func (d *Debugger) endsStep(a arrival) bool {
	d.mu.Lock()
	s := d.step
	needsMachine := s != nil && (a.routine == s.machine.routine || s.mayBeAwaitedBy(a.routine))
	d.mu.Unlock()
	if s == nil {
		return false
	}
	if a.stop.kind == atResult {
		d.followResult(s, a)
		return false
	}
	var machine machineID
	var end ending
	if needsMachine {
		machine, end = d.machinesAt(a)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.step != s {
		return false
	}
	if a.stop.kind == atStatement || a.stop.kind == afterCall {
		return s.endsAt(a, machine, d.options)
	}
	wasLeft := s.isLeft
	s.follow(a, machine, end)
	if s.isLeft != wasLeft {
		d.rearm()
	}
	if s.isLeft && len(s.callers)+len(s.awaiters) == 0 && s.promise == 0 {
		d.step = nil // Nothing of the user's waits for the call.
	}
	return false
}

// followResult passes a step on to the async method that takes the result of its call.
func (d *Debugger) followResult(s *step, a arrival) {
	d.mu.Lock()
	promise := s.promise
	d.mu.Unlock()
	e := d.evaluator(a.thread)
	f := d.innermost(a.thread).DebugFrame
	if promise == 0 || !refersTo(e, localOf(f, a.stop.awaiter), promise) {
		return
	}
	taker := identify(e, a.routine, machineOf(f))
	d.mu.Lock()
	defer d.mu.Unlock()
	s.awaiters = append(slices.Clip(s.awaiters), taker)
	d.rearm()
}

// machinesAt returns the call that a thread is in, and its ending if it is about to complete.
func (d *Debugger) machinesAt(a arrival) (own machineID, end ending) {
	e := d.evaluator(a.thread)
	machine := machineOf(d.innermost(a.thread).DebugFrame)
	own = identify(e, a.routine, machine)
	if a.stop.kind != atCompletion {
		return own, end
	}
	for _, each := range d.awaiters(e, machine) {
		if each.routine != nil {
			end.awaiters = append(end.awaiters, identify(e, each.routine, each.machine))
		}
	}
	if promise := promiseOf(e, machine); !promise.IsNull() {
		end.promise = e.Thread.Objects.HashCode(e.Object(promise))
	}
	return own, end
}

func (s *step) isOwn(a arrival, machine machineID) bool {
	if s.machine.routine != nil {
		return !s.isLeft && machine == s.machine
	}
	return !s.isLeft && s.frame == frameID{a.routine, a.top}
}

// follow notes that the call is suspended, or ends.
func (s *step) follow(a arrival, machine machineID, end ending) {
	switch {
	case !s.isOwn(a, machine):
	case s.machine.routine == nil:
		s.isLeft = true
	case a.stop.kind == atReturn:
		s.suspend()
	case len(end.awaiters) > 0:
		s.isLeft = true
		s.awaiters, s.callers = end.awaiters, nil
	default:
		s.isLeft = true
		s.awaiters, s.promise = s.starters, end.promise
	}
}

// suspend forgets the further callers. They go on by themselves from now on, and not because the call has ended.
func (s *step) suspend() {
	s.thread = nil
	s.callers = s.callers[:min(len(s.callers), 1)]
	if len(s.callers) > 0 && s.callers[0].routine.isAsync {
		s.starters = s.starters[:min(len(s.starters), 1)]
	} else {
		s.starters = nil
	}
}

func (s *step) endsAt(a arrival, machine machineID, o options) bool {
	isStatement := a.stop.kind == atStatement
	switch {
	case s.isOwn(a, machine):
		return isStatement && s.kind != stepOut && a.routine.statementAt(a.stop.offset).Line != s.line
	case slices.Contains(s.awaiters, machine):
		return true
	case slices.Contains(s.callers, frameID{a.routine, a.top}):
		// An async method returns to its caller at its first await, and the step stays with it.
		return s.machine.routine == nil || s.isLeft
	}
	return isStatement && a.thread == s.thread && s.endsAnywhere() && o.isUsers(a.routine)
}
