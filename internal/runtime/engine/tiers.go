package engine

import (
	"maps"
	"math"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/importer"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/compiler/opt"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/runtime/engine/link"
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
	// near is where MethodTables lie.
	near    mem.Region
	workers sync.WaitGroup

	// mu guards the rest.
	mu  sync.Mutex
	hot map[link.Entry]*hotMethod
	// A large method has a queue of its own, so that it holds up no small one.
	smallQueue, largeQueue queue
}

// A hotMethod is one whose quick code has asked to be optimized.
type hotMethod struct {
	// wasOptimized says that the optimizer is done with it, and isStillHot that its quick code has been hot since.
	wasOptimized, isStillHot bool
	// loops holds the code for on-stack replacement, by IL offset. It is nil where there can be none.
	loops map[int]*link.Code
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
	return importer.Options{Optimize: true, Facts: &facts{rt: ts.rt, entries: ts.entries, near: ts.near}}
}

// ready returns an entry's code, which the thread compiles if there is none.
func (ts *tiers) ready(t *vm.Thread, entry link.Entry) mem.Addr {
	if start := entry.Start(); start != 0 {
		return start
	}
	j := ts.builder.pipeline.firstJob(entry.Target)
	j.thread = t
	var linked *link.Code
	t.Loading(func() {
		if m, ok := entry.Target.(*types.Method); ok && !m.HasBody() && ts.rt.Natives.For(m) == nil {
			ts.rt.Host.WriteBody(t, m)
		}
		t.BeginCompiling()
		defer t.EndCompiling()
		linked = ts.builder.buildFirst(j)
	})
	t.Memory.CheckOverdraft()
	return ts.entries.Install(entry, linked, !j.Count)
}

// isLarge reports whether optimizing a method takes so long that nothing else should wait for it.
func isLarge(entry link.Entry) bool {
	const minIL = 4000
	m := calltarget.MethodOf(entry.Target)
	return m.HasBody() && len(m.IL().Code) >= minIL
}

// promote has a method optimized, once, and in the background if it can be. That would put off the unloading of a collectible
// context, so a small method of one is optimized by the thread that runs it, which lets collections go on meanwhile.
func (ts *tiers) promote(t *vm.Thread, entry link.Entry) *hotMethod {
	state, isNew := ts.markHot(entry)
	switch {
	case !isNew:
	case ts.config.WaitsForHot, entry.Context().IsCollectible() && !isLarge(entry):
		t.Block(func() { ts.optimize(entry) })
	case isLarge(entry):
		ts.enqueue(&ts.largeQueue, entry)
	default:
		ts.enqueue(&ts.smallQueue, entry)
	}
	return state
}

func (ts *tiers) markHot(entry link.Entry) (state *hotMethod, isNew bool) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	entry.Counters().Calls = math.MaxInt32
	if known := ts.hot[entry]; known != nil {
		return known, false
	}
	if ts.hot == nil {
		ts.hot = map[link.Entry]*hotMethod{}
	}
	ts.hot[entry] = new(hotMethod)
	return ts.hot[entry], true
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

func (ts *tiers) optimize(entry link.Entry) {
	j := ts.builder.pipeline.newJob(entry.Target, ts.optimized())
	if linked := ts.builder.buildBetter(j); linked != nil {
		ts.entries.Install(entry, linked, true)
	}
	ts.mu.Lock()
	defer ts.mu.Unlock()
	ts.hot[entry].wasOptimized = true
}

// loopCode returns the code that takes over a frame of quick code at a loop, or nil.
func (ts *tiers) loopCode(t *vm.Thread, entry link.Entry, quick *link.Code, offset int) *link.Code {
	state := ts.promote(t, entry)
	ts.mu.Lock()
	entry.Counters().Turns = link.HotTurns
	linked, isKnown := state.loops[offset]
	ts.mu.Unlock()
	if isKnown {
		return linked
	}
	// A large method gets here by many short loops more often than by a long one. It is compiled for a loop only if it
	// goes on turning once new calls have their optimized code.
	if isLarge(entry) && !ts.staysHot(entry, state) {
		return nil
	}
	j := ts.builder.pipeline.newJob(entry.Target, ts.optimized())
	j.Resume = true
	j.ResumeAt = offset
	j.osrFrame = quick.Tables().Frame()
	t.Block(func() { linked = ts.builder.buildBetter(j) })
	ts.mu.Lock()
	defer ts.mu.Unlock()
	if state.loops == nil {
		state.loops = map[int]*link.Code{}
	}
	state.loops[offset] = linked
	return linked
}

// staysHot reports whether a method's quick code has now been found hot twice since it was optimized.
func (ts *tiers) staysHot(entry link.Entry, state *hotMethod) bool {
	const turnsBetween = 100 * link.HotTurns
	ts.mu.Lock()
	defer ts.mu.Unlock()
	if state.isStillHot {
		return true
	}
	state.isStillHot = state.wasOptimized
	entry.Counters().Turns = turnsBetween
	return false
}

// loopsOf returns the code of a method's loops, in their order.
func (ts *tiers) loopsOf(entry link.Entry) (all []*link.Code) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	state := ts.hot[entry]
	if state == nil {
		return nil
	}
	for _, offset := range slices.Sorted(maps.Keys(state.loops)) {
		if linked := state.loops[offset]; linked != nil {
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
