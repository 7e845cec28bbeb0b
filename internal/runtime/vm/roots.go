package vm

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/runtime/loaderheap"
)

// A threadSet is the threads that stand still for a collection.
//
// One that has not run since the last collection refers to nothing young, unless another thread has stored through a pointer to
// one of its locals. The write barrier's cards show that.
type threadSet struct {
	all, active []*Thread
	// known holds what contexts has returned for each scope.
	known [gc.AllThreads + 1][]*abi.Context
}

func newThreadSet(heap *gc.Heap, threads []*Thread) *threadSet {
	set := &threadSet{all: threads}
	for _, t := range threads {
		if t.hasRun || heap.MayBeWritten(t.Stack.scanned) {
			set.active = append(set.active, t)
		}
	}
	// Two stacks may share cards, so none is cleaned until all have been asked about.
	for _, t := range set.active {
		// One that is in C may call back, and so go on without saying so.
		t.hasRun = t.state.Load() == running
		t.Stack.scanned = t.Stack.inUse()
		heap.ForgetWrites(t.Stack.scanned)
	}
	return set
}

func (s *threadSet) in(scope gc.Scope) []*Thread {
	if scope == gc.AllThreads {
		return s.all
	}
	return s.active
}

func (s *threadSet) contexts(scope gc.Scope) []*abi.Context {
	if s.known[scope] == nil {
		for _, t := range s.in(scope) {
			s.known[scope] = append(s.known[scope], t.Context)
		}
	}
	return s.known[scope]
}

// roots implements [gc.Roots].
type roots struct {
	*loaderheap.Trace
	threads *threadSet
	isFull  bool
}

func (r roots) Ambiguous(scope gc.Scope, yield func([]mem.Addr)) {
	threads := r.threads.in(scope)
	frames := pauseFrames / max(len(threads), 1)
	if r.isFull {
		frames = fullFrames
	}
	for _, t := range threads {
		t.Stack.liveWords(frames, yield)
		yield(t.Objects.pins)
	}
}
