package engine

import (
	"maps"
	"math"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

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
	loopWait    time.Duration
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
	// late is nil unless a thread has gone on without the code that it asked for.
	late *lateLoop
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
	// Its calls that began before the debugger came still count.
	if ts.builder.pipeline.debugger.claims(calltarget.MethodOf(entry.Target)) {
		return
	}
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

func (ts *tiers) forget(isFreed func(mem.Addr) bool) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	maps.DeleteFunc(ts.hot, func(entry link.Entry, _ *hotMethod) bool { return entry.IsFreed(isFreed) })
}
