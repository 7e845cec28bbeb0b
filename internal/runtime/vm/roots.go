package vm

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/runtime/loaderheap"
)

// A threadSet is the threads that stand still for a collection.
//
// Only a thread itself puts references on its stack and in its statics: .NET's memory model leaves it undefined what happens
// when another does. So one that has not run since the last collection refers to nothing young.
type threadSet struct {
	all, active []*Thread
	// known holds what contexts has returned for each scope.
	known [gc.AllThreads + 1][]*abi.Context
}

func newThreadSet(threads []*Thread) *threadSet {
	set := &threadSet{all: threads}
	for _, t := range threads {
		if t.hasRun {
			set.active = append(set.active, t)
			// One that is in C may call back, and so go on without saying so.
			t.hasRun = t.state.Load() == running
		}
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
