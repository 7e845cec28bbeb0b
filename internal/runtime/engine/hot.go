package engine

import (
	"math"
	"runtime/debug"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A hotQueue lists methods that wait to be optimized, by a goroutine that runs while there are any.
type hotQueue struct {
	waiting   []*entry
	isWorking bool
}

// isLarge reports whether optimizing a method takes so long that nothing else should wait for it.
func isLarge(m *types.Method) bool {
	const leastIL = 4000
	return m.HasBody() && len(m.IL().Code) >= leastIL
}

// promote has a method optimized, in the background if it can be. That would put off the unloading of a collectible
// context, so a small method of one is optimized by the thread that runs it, which lets collections go on meanwhile.
func (e *Engine) promote(t *vm.Thread, en *entry) {
	e.mu.Lock()
	isNew := !en.isQueued
	en.fields().calls, en.isQueued = math.MaxInt32, true
	e.mu.Unlock()
	switch m := calltarget.MethodOf(en.target); {
	case !isNew:
	case e.WaitsForHot, m.Context().IsCollectible() && !isLarge(m):
		t.Block(func() { e.optimize(en) })
	case isLarge(m):
		e.enqueue(&e.hotAndLarge, en)
	default:
		e.enqueue(&e.hot, en)
	}
}

func (e *Engine) enqueue(q *hotQueue, en *entry) {
	e.rt.LoaderHeap.Retain(calltarget.MethodOf(en.target).Context(), 1)
	e.mu.Lock()
	defer e.mu.Unlock()
	q.waiting = append(q.waiting, en)
	if !q.isWorking {
		q.isWorking = true
		e.optimizer.Go(func() { e.workThrough(q) })
	}
}

func (e *Engine) workThrough(q *hotQueue) {
	debug.SetPanicOnFault(true)
	defer e.rt.EndOnPanic()
	for en := e.dequeue(q); en != nil; en = e.dequeue(q) {
		e.optimize(en)
		e.rt.LoaderHeap.Retain(calltarget.MethodOf(en.target).Context(), -1)
	}
}

func (e *Engine) dequeue(q *hotQueue) (en *entry) {
	e.mu.Lock()
	defer e.mu.Unlock()
	q.isWorking = len(q.waiting) > 0 && !e.rt.IsEnded()
	if q.isWorking {
		en, q.waiting = q.waiting[0], q.waiting[1:]
	}
	return en
}

func (e *Engine) optimize(en *entry) {
	if l := e.tryBuild(e.optimizing(en.target)); l != nil {
		e.install(en, l, true)
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	en.wasOptimized = true
}

// isOverdue reports whether a method's quick code has now been found hot twice since it was optimized.
func (e *Engine) isOverdue(en *entry) bool {
	const turnsBetween = 100 * hotTurns
	e.mu.Lock()
	defer e.mu.Unlock()
	is := en.hasOutstayed
	if !is {
		en.hasOutstayed, en.fields().turns = en.wasOptimized, turnsBetween
	}
	return is
}

// tryBuild is build for code that is only better: if it needs something that cannot be loaded, the quick code stays.
func (e *Engine) tryBuild(j job) *linked {
	l, _ := types.Try(func() *linked { return e.build(j) })
	return l
}

// loopCode returns the code that adopts a quick frame at a loop, or 0.
func (e *Engine) loopCode(t *vm.Thread, en *entry, quick *linked, offset int) mem.Addr {
	e.mu.Lock()
	start, isKnown := en.loops[offset]
	en.fields().turns = hotTurns
	e.mu.Unlock()
	if isKnown {
		return start
	}
	// A large method gets here by many short loops more often than by a long one. It is compiled for a loop only if it
	// goes on turning once new calls have their optimized code.
	e.promote(t, en)
	if isLarge(calltarget.MethodOf(en.target)) && !e.isOverdue(en) {
		return 0
	}
	j := e.optimizing(en.target)
	j.Resume = true
	j.ResumeAt = offset
	j.adopt = quick.Frame
	t.Block(func() {
		if l := e.tryBuild(j); l != nil {
			start = l.start
		}
	})
	e.mu.Lock()
	defer e.mu.Unlock()
	if en.loops == nil {
		en.loops = map[int]mem.Addr{}
	}
	en.loops[offset] = start
	return start
}
