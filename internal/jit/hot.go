package jit

import (
	"math"
	"runtime/debug"

	"github.com/vitro/vitro/internal/mem"
	"github.com/vitro/vitro/internal/types"
	"github.com/vitro/vitro/internal/vm"
)

// A hotQueue lists methods that wait to be optimized, by a goroutine that runs while there are any.
type hotQueue struct {
	waiting   []*entry
	isWorking bool
}

// largeMethod is the size of IL from which a method waits in a queue of its own, so that it holds up no ordinary one.
const largeMethod = 4000

// promote has a method optimized. That happens in the background, unless what it uses could be unloaded meanwhile.
// Then the thread that runs it does so, and lets collections go on.
func (e *Engine) promote(t *vm.Thread, en *entry) {
	m, queue := methodOf(en.target), &e.hot
	if m.HasBody() && len(m.IL().Code) >= largeMethod {
		queue = &e.hotAndLarge
	}
	mustBeNow := e.WaitsForHot || m.Context().IsCollectible()
	e.mu.Lock()
	isNew := !en.isQueued
	en.fields().calls, en.isQueued = math.MaxInt32, true
	if isNew && !mustBeNow {
		e.enqueue(queue, en)
	}
	e.mu.Unlock()
	if isNew && mustBeNow {
		t.Block(func() { e.optimize(en) })
	}
}

// enqueue needs the lock.
func (e *Engine) enqueue(q *hotQueue, en *entry) {
	q.waiting = append(q.waiting, en)
	if !q.isWorking {
		q.isWorking = true
		e.optimizer.Go(func() { e.workThrough(q) })
	}
}

func (e *Engine) workThrough(q *hotQueue) {
	debug.SetPanicOnFault(true)
	defer e.rt.Contain()
	for en := e.dequeue(q); en != nil; en = e.dequeue(q) {
		e.optimize(en)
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
	e.promote(t, en)
	j := e.optimizing(en.target)
	j.Resume, j.ResumeAt, j.adopt = true, offset, quick.Frame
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
