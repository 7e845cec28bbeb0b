package engine

import (
	"cmp"
	"maps"
	"runtime/debug"
	"slices"
	"time"

	"github.com/vitro/vitro/internal/compiler/importer"
	"github.com/vitro/vitro/internal/runtime/engine/link"
	"github.com/vitro/vitro/internal/runtime/vm"
)

const (
	// longestLoopWait is how long a thread waits for the code of its loop. After that it asks again every turnsWhileLate.
	longestLoopWait = time.Millisecond
	turnsWhileLate  = 500
)

// A takeover is a loop at which some code gives its frame to other code.
type takeover struct {
	from   *link.Code
	offset int
}

// A lateLoop is one whose code is built while its thread goes on.
type lateLoop struct {
	at    takeover
	built chan struct{}
	// detoursLeft counts the turns of other loops that may still pass, once it is built.
	detoursLeft int
}

func (l *lateLoop) isBuilt() bool {
	select {
	case <-l.built:
		return true
	default:
		return false
	}
}

// AwaitLoops waits for the code of the loops that went on without it, so that a program which ends first has it in its next run.
func (e *Engine) AwaitLoops() {
	var all []*lateLoop
	e.tiers.mu.Lock()
	for _, state := range e.tiers.hot {
		if state.late != nil {
			all = append(all, state.late)
		}
	}
	e.tiers.mu.Unlock()
	for _, late := range all {
		<-late.built
	}
}

// loopCode returns the code that takes over a frame of quick code at a loop, or nil. During a method's first call, the rest of it has
// no profile yet. So all of it is optimized only once it is called again.
func (ts *tiers) loopCode(t *vm.Thread, entry link.Entry, quick *link.Code, offset int) *link.Code {
	if ts.hasStored.Load() && ts.claimAudit(entry, quick) {
		ts.trials.auditIfCheap()
		entry.Counters().Turns = auditTurns
		return nil
	}
	at := takeover{quick, offset}
	if ts.awaitsLateLoop(entry, at) {
		return nil
	}
	const mostTakeovers = 16
	isFirstCall := entry.Counters().Calls == link.HotCalls-1
	if !isFirstCall || isLarge(entry) {
		ts.promote(t, entry, true)
	}
	isSlow := isLarge(entry) && ts.builder.candidateFor(entry.Target, offset) == nil
	linked, isWanted := ts.claimLoop(entry, at, isSlow)
	if !isWanted {
		return linked
	}
	j := ts.hotJob(entry)
	j.takeOver(at)
	j.LeavesNewLoops = !isLarge(entry) && len(ts.loopsOf(entry)) < mostTakeovers
	t.Block(func() { linked = ts.buildLoop(entry, at, j) })
	return linked
}

// buildLoop returns nil if the thread is to go on in quick code meanwhile, since a wait for the optimizer is a pause like any other.
func (ts *tiers) buildLoop(entry link.Entry, at takeover, j job) *link.Code {
	var linked *link.Code
	build := func() {
		linked = ts.builder.reuse(j)
		if linked == nil {
			linked = ts.builder.buildBetter(j)
		}
		ts.keepLoop(entry, at, linked)
	}
	if ts.waitsForHot || !ts.config.IsUsual() || entry.Context().IsCollectible() {
		build()
		return linked
	}
	late := &lateLoop{at: at, built: make(chan struct{}), detoursLeft: link.HotTurns}
	ts.workers.Go(func() {
		defer close(late.built)
		debug.SetPanicOnFault(true)
		defer ts.rt.EndOnPanic()
		build()
	})
	select {
	case <-late.built:
		return linked
	case <-time.After(ts.loopWait):
	}
	ts.mu.Lock()
	defer ts.mu.Unlock()
	ts.stateOf(entry).late = late
	entry.Counters().Turns = turnsWhileLate
	return nil
}

// awaitsLateLoop keeps a method's other loops from getting code of their own, until the late one's is built and the thread has had
// time to come round to it.
func (ts *tiers) awaitsLateLoop(entry link.Entry, at takeover) bool {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	state := ts.stateOf(entry)
	late := state.late
	switch {
	case late == nil:
		return false
	case !late.isBuilt():
		entry.Counters().Turns = turnsWhileLate
		return true
	case at != late.at && late.detoursLeft > 0:
		late.detoursLeft--
		entry.Counters().Turns = 1
		return true
	}
	state.late = nil
	return false
}

// countingCode returns the quick code that takes over a frame of optimized code, at a loop that has no profile.
func (ts *tiers) countingCode(t *vm.Thread, entry link.Entry, optimized *link.Code, offset int) *link.Code {
	at := takeover{optimized, offset}
	entry.Counters().Turns = ts.firstTurns()
	ts.mu.Lock()
	linked := ts.stateOf(entry).loops[at]
	ts.mu.Unlock()
	if linked == nil {
		j := ts.builder.pipeline.newJob(entry.Target, importer.Options{Count: true})
		j.takeOver(at)
		t.Loading(func() { linked = ts.builder.buildCounting(j, ts.entries.Quick(entry)) })
		ts.keepLoop(entry, at, linked)
	}
	return linked
}

func (j *job) takeOver(at takeover) {
	j.Resume, j.ResumeAt = true, at.offset
	j.osrFrame = at.from.Tables().Frame()
}

func (ts *tiers) keepLoop(entry link.Entry, at takeover, linked *link.Code) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	ts.stateOf(entry).loops[at] = linked
}

// claimAudit is true once for each quick code of a method. What its loop calls may have started in stored code,
// and have no profile of this run.
func (ts *tiers) claimAudit(entry link.Entry, quick *link.Code) bool {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	state := ts.stateOf(entry)
	if slices.Contains(state.audited, quick) {
		return false
	}
	state.audited = append(state.audited, quick)
	return true
}

// firstTurns is what the counter of turns starts at. The wait for an audit makes up for what it lacks. So a loop gets hot at the same turn
// in each run, and finds the code that was stored for that place.
func (ts *tiers) firstTurns() int32 {
	if ts.hasStored.Load() {
		return link.HotTurns - auditTurns - 1
	}
	return link.HotTurns
}

// claimLoop returns the code that a hot loop has, and whether the caller is to compile some. Other threads stay in quick code meanwhile.
// Compiling is slow for a large method that has no stored code.
func (ts *tiers) claimLoop(entry link.Entry, at takeover, isSlow bool) (known *link.Code, isWanted bool) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	state := ts.stateOf(entry)
	counters := entry.Counters()
	counters.Turns = link.HotTurns
	if known, ok := state.loops[at]; ok {
		return known, false
	}
	// Turns that are spread over several calls need no code of their own, which the thread would have to wait for. Later calls
	// get the optimized method, and one that does go on for long comes here again.
	const fewCalls = 2
	calls := state.callsLeft - counters.Calls
	state.callsLeft = counters.Calls
	if calls > fewCalls {
		return nil, false
	}
	// A large method is compiled for a loop only when it is found hot for the second time since it was optimized.
	if isSlow && !state.isStillHot {
		const turnsBetween = 100 * link.HotTurns
		state.isStillHot = state.wasOptimized
		counters.Turns = turnsBetween
		return nil, false
	}
	state.loops[at] = nil
	return nil, true
}

// loopsOf returns the code of a method's loops, in their order.
func (ts *tiers) loopsOf(entry link.Entry) (all []*link.Code) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	state := ts.hot[entry]
	if state == nil {
		return nil
	}
	inOrder := func(a, b takeover) int { return cmp.Or(a.offset-b.offset, cmp.Compare(a.from.Start(), b.from.Start())) }
	for _, at := range slices.SortedFunc(maps.Keys(state.loops), inOrder) {
		if linked := state.loops[at]; linked != nil {
			all = append(all, linked)
		}
	}
	return all
}
