package engine

import (
	"cmp"
	"maps"
	"math"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/importer"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/compiler/opt"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/runtime/engine/link"
	"github.com/vitro/vitro/internal/runtime/feedback"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/types"
)

// tiers decides when a target is compiled, and how well. It is the [Strategy] of a plain run.
type tiers struct {
	config  Config
	rt      *vm.Runtime
	builder *builder
	entries *link.Entries
	trials  *trials
	// preloader is nil unless the program has a journal.
	preloader *preloader
	// waitsForHot is as in [Config].
	waitsForHot bool
	// hasStored says that an earlier run has left optimized code.
	hasStored atomic.Bool
	workers   sync.WaitGroup

	// mu guards the rest.
	mu  sync.Mutex
	hot map[link.Entry]*hotMethod
	// A large method has a queue of its own, so that it holds up no small one.
	smallQueue, largeQueue queue
}

// A hotMethod is one whose quick code has asked to be optimized.
type hotMethod struct {
	// isPromoted says that the optimizer has been asked for all of it, and wasOptimized that it is done.
	isPromoted, wasOptimized bool
	// isStillHot says that its quick code has been hot since.
	isStillHot bool
	// audited lists its quick code whose loops have waited for an audit.
	audited []*link.Code
	// hasHotLoop says that a loop has made it hot.
	hasHotLoop bool
	// loops holds the code for on-stack replacement. It is nil where there can be none, or is none yet.
	loops map[takeover]*link.Code
	// callsLeft is what its counter of calls said when a loop was last found hot.
	callsLeft int32
}

// A takeover is a loop at which some code gives its frame to other code.
type takeover struct {
	from   *link.Code
	offset int
}

// A queue lists methods that wait to be optimized, by a goroutine that runs while there are any.
type queue struct {
	waiting   []link.Entry
	hasWorker bool
}

// FirstCall implements [Strategy].
func (ts *tiers) FirstCall(target calltarget.Target) importer.Options {
	m, isMethod := target.(*types.Method)
	thunk, isThunk := target.(calltarget.Thunk)
	switch {
	case ts.config.Tier == Quick,
		isThunk && thunk.Kind == calltarget.FromGo,
		isMethod && m.ImplFlags().Has(metadata.ImplNoOptimization):
		return importer.Options{}
	case ts.config.Tier == Optimized, isThunk, m.ImplFlags().Has(metadata.ImplAggressiveOptimization):
		return ts.optimized()
	}
	return importer.Options{Count: true}
}

// Optimize implements [Strategy].
func (ts *tiers) Optimize(o *opt.Optimizer, _ calltarget.Target, f *ir.Func, options opt.Options) {
	o.Run(f, options)
}

func (ts *tiers) optimized() importer.Options {
	ask := func(q feedback.Question, subject ir.Entity) feedback.Answer { return answer(ts.rt, q, subject) }
	return importer.Options{Optimize: true, Facts: &recorder{answer: ask, profileOf: ts.profileOf}}
}

// profileOf fills the gaps in this run's profile from a stored one. A method that started in optimized code has only that.
func (ts *tiers) profileOf(m *types.Method) feedback.Profile {
	profile := ts.entries.ProfileOf(m)
	if ts.hasStored.Load() {
		return profile.Over(ts.builder.store.Profile(m))
	}
	return profile
}

// countedOut is told that a method's counter of calls has run out.
func (ts *tiers) countedOut(t *vm.Thread, entry link.Entry) {
	isOnTrial := ts.hasStored.Load() && ts.trials.judge(entry)
	if !isOnTrial {
		ts.promote(t, entry, false)
	}
}

// isLarge reports whether optimizing a method takes so long that nothing else should wait for it.
func isLarge(entry link.Entry) bool {
	const minIL = 4000
	m := calltarget.MethodOf(entry.Target)
	return m.HasBody() && len(m.IL().Code) >= minIL
}

// promote has a method optimized, once, and in the background if it can be. That would put off the unloading of a collectible
// context, so a small method of one is optimized by the thread that runs it, which lets collections go on meanwhile.
func (ts *tiers) promote(t *vm.Thread, entry link.Entry, isByLoop bool) {
	ts.trials.forget(entry)
	isNew := ts.markPromoted(entry, isByLoop)
	switch {
	case !isNew:
	case ts.waitsForHot, entry.Context().IsCollectible() && !isLarge(entry) && !ts.mayQueueDynamic(entry):
		t.Block(func() { ts.optimize(entry) })
	case isLarge(entry):
		ts.enqueue(&ts.largeQueue, entry)
	default:
		ts.enqueue(&ts.smallQueue, entry)
	}
}

// mayQueueDynamic is true for a DynamicMethod while the queue is short. A program waits for the unloading of a context, and not of that.
func (ts *tiers) mayQueueDynamic(entry link.Entry) bool {
	const short = 32
	m := calltarget.MethodOf(entry.Target)
	ts.mu.Lock()
	defer ts.mu.Unlock()
	return m.IsDynamic() && !m.Owner().Context().IsCollectible() && len(ts.smallQueue.waiting) < short
}

func (ts *tiers) markPromoted(entry link.Entry, isByLoop bool) (isNew bool) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	state := ts.stateOf(entry)
	if state.isPromoted {
		// A thread that was counting when the counter was raised may have undone that.
		if entry.Counters().Calls <= link.HotCalls {
			entry.Counters().Calls = math.MaxInt32
		}
		return false
	}
	state.isPromoted = true
	state.hasHotLoop = isByLoop || len(state.loops) > 0
	// The counter goes on from high up, so that it still tells how many calls there have been.
	calls := max(link.HotCalls-entry.Counters().Calls, 0)
	entry.Counters().Calls = math.MaxInt32 - calls
	state.callsLeft = math.MaxInt32 - max(link.HotCalls-state.callsLeft, 0)
	return true
}

// stateOf needs the lock.
func (ts *tiers) stateOf(entry link.Entry) *hotMethod {
	if ts.hot == nil {
		ts.hot = map[link.Entry]*hotMethod{}
	}
	if ts.hot[entry] == nil {
		ts.hot[entry] = &hotMethod{callsLeft: link.HotCalls, loops: map[takeover]*link.Code{}}
	}
	return ts.hot[entry]
}

func (ts *tiers) enqueue(q *queue, entry link.Entry) {
	ts.rt.LoaderHeap.Retain(entry.Context(), 1)
	ts.mu.Lock()
	defer ts.mu.Unlock()
	q.waiting = append(q.waiting, entry)
	if !q.hasWorker {
		q.hasWorker = true
		ts.workers.Go(func() { ts.work(q) })
	}
}

func (ts *tiers) work(q *queue) {
	debug.SetPanicOnFault(true)
	defer ts.rt.EndOnPanic()
	for {
		entry, ok := ts.dequeue(q)
		if !ok {
			return
		}
		ts.optimize(entry)
		ts.rt.LoaderHeap.Retain(entry.Context(), -1)
	}
}

// dequeue fails when the worker is to end.
func (ts *tiers) dequeue(q *queue) (_ link.Entry, ok bool) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	q.hasWorker = len(q.waiting) > 0 && !ts.rt.IsEnded()
	if !q.hasWorker {
		q.waiting = nil
		return link.Entry{}, false
	}
	entry := q.waiting[0]
	q.waiting = q.waiting[1:]
	return entry, true
}

func (ts *tiers) hotJob(entry link.Entry) job {
	j := ts.builder.pipeline.newJob(entry.Target, ts.optimized())
	j.isHot = true
	return j
}

func (ts *tiers) optimize(entry link.Entry) {
	ts.mu.Lock()
	state := ts.hot[entry]
	ts.mu.Unlock()
	j := ts.hotJob(entry)
	j.hasHotLoop = state.hasHotLoop
	linked := ts.builder.reuse(j)
	if linked == nil {
		linked = ts.builder.buildBetter(j)
	}
	if linked != nil {
		ts.entries.Install(entry, linked, link.Final)
	}
	ts.mu.Lock()
	defer ts.mu.Unlock()
	state.wasOptimized = true
}

// loopCode returns the code that takes over a frame of quick code at a loop, or nil. During a method's first call, the rest of it has
// no profile yet. So all of it is optimized only once it is called again.
func (ts *tiers) loopCode(t *vm.Thread, entry link.Entry, quick *link.Code, offset int) *link.Code {
	if ts.hasStored.Load() && ts.claimAudit(entry, quick) {
		ts.trials.auditIfCheap()
		entry.Counters().Turns = auditTurns
		return nil
	}
	const mostTakeovers = 16
	isFirstCall := entry.Counters().Calls == link.HotCalls-1
	if !isFirstCall || isLarge(entry) {
		ts.promote(t, entry, true)
	}
	at := takeover{quick, offset}
	isSlow := isLarge(entry) && ts.builder.candidateFor(entry.Target, offset) == nil
	linked, isWanted := ts.claimLoop(entry, at, isSlow)
	if !isWanted {
		return linked
	}
	j := ts.hotJob(entry)
	j.takeOver(at)
	j.LeavesNewLoops = !isLarge(entry) && len(ts.loopsOf(entry)) < mostTakeovers
	t.Block(func() {
		linked = ts.builder.reuse(j)
		if linked == nil {
			linked = ts.builder.buildBetter(j)
		}
	})
	ts.keepLoop(entry, at, linked)
	return linked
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

func (ts *tiers) forget(isFreed func(mem.Addr) bool) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	maps.DeleteFunc(ts.hot, func(entry link.Entry, _ *hotMethod) bool { return entry.IsFreed(isFreed) })
}
