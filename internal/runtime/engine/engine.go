// Package engine runs managed code, as machine code or as the interpreter's bytecode.
//
// Every call target has an entry (package link): a cell that calls go through, and a trampoline that is its function pointer.
// The cell starts at the trampoline, which asks for the target to be compiled. Quick code counts its calls and loops. A hot
// method is optimized on a goroutine of its own and swapped into the cell. A hot loop gets optimized code that takes over the
// running frame, which is known as on-stack replacement (OSR).
//
// The parts: the pipeline turns a target into relocatable code, the builder links that or takes it from a store, the tiers
// decide when, and a server for each thread answers what generated code asks of Go. Package unwind handles exceptions, and
// package profiler counts allocations and samples.
//
// Optimized code outlasts its run. facts.go records what it relies on, candidate.go tests that in a later run, and trials.go decides when
// the code runs there. preloader.go and lookahead.go prepare code on another core.
//
// debugger.go and attach.go have what a debugger needs.
package engine

import (
	"iter"
	"slices"
	"sync/atomic"
	"time"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/runtime/codecache"
	"github.com/vitro/vitro/internal/runtime/engine/link"
	"github.com/vitro/vitro/internal/runtime/engine/native"
	"github.com/vitro/vitro/internal/runtime/engine/profiler"
	"github.com/vitro/vitro/internal/runtime/engine/unwind"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/types"
)

// Code and data must lie within 2 GB of each other.
const (
	codeSpace = 1 << 30
	dataSpace = 1<<30 - 1<<20
	// Under a limit on the process, each takes this part of what is left, but no less than a program needs to start.
	limitedSpaceShare = 20
	minSpace          = 8 << 20
)

// Engine compiles and runs the code of one runtime. It implements [vm.Engine].
type Engine struct {
	config    Config
	rt        *vm.Runtime
	processor processor
	space     *native.Space

	linker   *link.Linker
	pipeline *pipeline
	builder  *builder
	tiers    *tiers

	// These are nil unless they were asked for.
	allocations *profiler.Allocations
	perfMap     *perfMap
	sampler     atomic.Pointer[profiler.Sampler]
}

// New returns an engine, which Drive then gives its runtime.
func New(config Config) (*Engine, error) {
	p, err := newProcessor(config)
	if err != nil {
		return nil, err
	}
	share := max(mem.Mappable()/limitedSpaceShare&^(minSpace-1), minSpace)
	space, err := native.NewSpace(min(codeSpace, share), min(dataSpace, share), !config.Interprets())
	if err != nil {
		return nil, err
	}
	return &Engine{config: config, processor: p, space: space}, nil
}

// Near returns the memory that the runtime must keep its tables and statics in.
func (e *Engine) Near() mem.Region { return e.space.Data }

// HasVectors reports whether the machine can run vector operations.
func (e *Engine) HasVectors() bool { return e.processor.hasVectors() }

// Features names the instructions that the engine's code may use.
func (e *Engine) Features() string { return e.processor.features() }

// Drive makes e the engine of a runtime.
func (e *Engine) Drive(rt *vm.Runtime) {
	e.rt = rt
	rt.Engine = e
	rt.KeepsEmittedCode = e.config.KeepsCode || e.config.CountsAllocations
	e.linker = link.New(rt, e.space, e.processor)
	e.pipeline = &pipeline{config: e.config, rt: rt, processor: e.processor}
	e.builder = &builder{rt: rt, pipeline: e.pipeline, linker: e.linker, kept: map[*link.Code]*Compilation{}}
	e.builder.perfMap = e.perfMap
	e.linker.Shared.IsOff = e.perfMap != nil
	e.tiers = &tiers{config: e.config, rt: rt, builder: e.builder, entries: &e.linker.Entries, waitsForHot: e.config.WaitsForHot}
	e.tiers.loopWait = longestLoopWait
	e.tiers.trials = &trials{rt: rt, builder: e.builder, entries: &e.linker.Entries, byEntry: map[link.Entry]*trial{}}
	e.pipeline.strategy = e.tiers
	e.builder.idle.onIdle = e.trim
	if e.config.CountsAllocations {
		e.allocations = profiler.NewAllocations(&e.linker.Map)
	}
}

// SetChecker puts the runtime under a checker. It must come before the first thread, as must SetStore and StartSampler.
func (e *Engine) SetChecker(c Checker) {
	e.rt.Checker = c
	e.pipeline.strategy = c
}

// SetStore has code taken from a store, and given to it.
func (e *Engine) SetStore(store *codecache.Cache) { e.builder.store = store }

// SetProgram has the store keep optimized code and profiles, as those of a program. Only the first call counts.
func (e *Engine) SetProgram(main *types.Assembly) {
	if store := e.builder.store; store != nil && e.pipeline.debugger.get() == nil {
		store.SetProgram(main)
		e.tiers.hasStored.CompareAndSwap(false, store.HasOptimized())
	}
}

// KeepJournal has all first calls noted in a journal. If it may, it links ahead what the journal has from the last run.
// It must come before the first thread.
func (e *Engine) KeepJournal(journal *codecache.Journal, mayWorkAhead bool) {
	p := &preloader{rt: e.rt, builder: e.builder, journal: journal, ready: map[mem.Addr]preloaded{}}
	if mayWorkAhead && journal.Len() > 0 {
		p.forecast = journal.Forecast()
	}
	e.tiers.preloader = p
	p.wake()
}

// CompileAhead has the likely callees of new code compiled on another core. It must come before the first thread.
func (e *Engine) CompileAhead() { e.builder.lookahead.builder = e.builder }

// WaitForHot is [Config.WaitsForHot] for a run that trains, so that nothing hot is left out of the store when it ends.
// It must come before the first thread.
func (e *Engine) WaitForHot() { e.tiers.waitsForHot = true }

// StartSampler starts to sample where the runtime spends its time.
func (e *Engine) StartSampler(period time.Duration) (*profiler.Sampler, error) {
	e.rt.KeepsEmittedCode = true
	e.rt.IsSampled = true
	e.linker.Shared.IsOff = true
	return e.AttachSampler(period)
}

// Owns reports whether a sample is of this engine's code, or of what that has called.
func (e *Engine) Owns(s native.Sample) bool {
	return e.space.Code.Contains(s.PC) || slices.ContainsFunc(s.Callers, e.space.Code.Contains)
}

// Describe gives such samples their stacks. The caller is a thread that is running, which keeps code from being unloaded.
func (e *Engine) Describe(taken []native.Sample) []profiler.Sample {
	return profiler.Describe(&e.linker.Map, taken)
}

// Allocations returns what was allocated under Config.CountsAllocations.
func (e *Engine) Allocations() []profiler.Allocation { return e.allocations.All() }

// Attach implements [vm.Engine].
func (e *Engine) Attach(t *vm.Thread) vm.Runner {
	e.processor.Attach(t.Context)
	s := &server{thread: t, processor: e.processor, linker: e.linker, tiers: e.tiers, debugger: &e.pipeline.debugger}
	s.unwinder = unwind.Unwinder{Thread: t, Code: &e.linker.Map, Machine: e.processor, Server: &s.hook}
	s.unwinder.Watcher = &s.debugger.watcher
	s.resumption = e.processor.Resumption()
	s.hook.Serve = s.serve
	s.sampler = &e.sampler
	if e.allocations != nil {
		s.allocations = e.allocations.Attach(t)
	}
	return s
}

// Prepare implements [vm.Engine].
func (e *Engine) Prepare(t *vm.Thread, m *types.Method) { e.tiers.ready(t, e.linker.Entries.Of(m)) }

// EntryStub implements [vm.Engine].
func (e *Engine) EntryStub(t *vm.Thread, m *types.Method) vm.EntryStub {
	entry := e.linker.Entries.Of(calltarget.Thunk{Kind: calltarget.FromGo, Method: m})
	return vm.EntryStub(e.tiers.ready(t, entry))
}

// FunctionPointer implements [vm.Engine].
func (e *Engine) FunctionPointer(target calltarget.Target) mem.Addr {
	return e.linker.Entries.Of(target).FunctionPointer()
}

// TargetOf implements [vm.Engine].
func (e *Engine) TargetOf(pointer mem.Addr) (calltarget.Target, bool) {
	if entry, ok := e.linker.Entries.ByFunctionPointer(pointer); ok {
		return entry.Target, true
	}
	if m := e.linker.Gates.MethodAt(pointer); m != nil {
		return calltarget.Thunk{Kind: calltarget.FromC, Method: m}, true
	}
	return nil, false
}

// WasCode reports whether an address lies where code is or was.
func (e *Engine) WasCode(at mem.Addr) bool { return e.linker.Entries.WasCode(at) || native.IsGate(at) }

// EmptySlot implements [vm.Engine].
func (e *Engine) EmptySlot(slot int) mem.Addr { return e.linker.Entries.EmptySlot(slot) }

// Frames implements [vm.Engine].
func (e *Engine) Frames(t *vm.Thread) iter.Seq[vm.Frame] { return unwind.Methods(&e.linker.Map, t) }

// DeadWords implements [vm.Engine].
func (e *Engine) DeadWords(t *vm.Thread, frames int, found func(mem.Addr)) {
	if !e.config.Interprets() {
		unwind.DeadWords(&e.linker.Map, t, frames, found)
	}
}

// Forget implements [vm.Engine].
func (e *Engine) Forget(isFreed func(mem.Addr) bool) {
	if sampler := e.sampler.Load(); sampler != nil {
		sampler.Settle()
	}
	e.linker.Forget(isFreed)
	e.tiers.forget(isFreed)
	e.builder.forget(isFreed)
	e.pipeline.forget()
	if d := e.pipeline.debugger.get(); d != nil {
		d.Forget(isFreed)
	}
}

// trim frees the memory that only makes the next compilation faster.
func (e *Engine) trim() {
	defer e.rt.EndOnPanic()
	e.pipeline.forget()
	e.builder.lookahead.forget()
	e.space.Trim()
	if e.tiers.preloader != nil {
		e.tiers.preloader.trim()
	}
	if e.builder.store != nil {
		e.builder.store.Trim()
	}
}

// Work implements [vm.Engine].
func (e *Engine) Work() vm.CompilerWork {
	_, work := e.builder.counts()
	return work
}

// Stats returns the counts so far.
func (e *Engine) Stats() Stats {
	stats, _ := e.builder.counts()
	stats.Shared = e.linker.Shared.Saved()
	return stats
}

// Close frees all code, once the runtime is drained.
func (e *Engine) Close() error {
	if e.tiers != nil {
		e.tiers.workers.Wait()
		e.builder.lookahead.workers.Wait()
		e.tiers.trials.stop()
		if e.tiers.preloader != nil {
			e.tiers.preloader.workers.Wait()
		}
		e.builder.idle.stop()
		e.linker.Gates.Close()
		if d := e.pipeline.debugger.get(); d != nil {
			d.Forget(func(mem.Addr) bool { return true })
		}
	}
	return e.space.Close()
}
