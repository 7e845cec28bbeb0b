// Package engine is the engine that runs managed code, as machine code or as the interpreter's bytecode.
//
// Every call target has an entry: a cell that calls go through, and a trampoline that is its function pointer. The cell
// starts at the trampoline, which asks for the target to be compiled. Quick code counts its calls and loops. A hot
// method is optimized on a goroutine of its own and swapped into the cell; a hot loop gets code that adopts its frame.
package engine

import (
	"sync"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/backend/amd64"
	"github.com/vitro/vitro/internal/compiler/guard"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/compiler/opt"
	"github.com/vitro/vitro/internal/runtime/engine/native"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A Tier is a way to compile.
type Tier uint8

// The tiers. Auto starts quick and optimizes what is hot. Interpreter does the same in bytecode.
const (
	Auto Tier = iota
	Quick
	Optimized
	Interpreter
)

// Config says how an engine compiles. The zero value works.
type Config struct {
	Tier Tier
	// Disabled lists optimization passes not to run.
	Disabled opt.PassSet
	// Verify checks the IR after each step.
	Verify bool
	// CountsAllocations is for [Engine.Allocations], and KeepsCode for [Engine.Current].
	CountsAllocations, KeepsCode bool
	// Guide may be nil.
	Guide Guide
	// WaitsForHot optimizes a hot method on the thread that finds it so. Its code and profile then depend on no timing.
	WaitsForHot bool
}

// Code and data must lie within 2 GB of each other.
const (
	codeSpace = 1 << 30
	dataSpace = 1<<30 - 1<<20
	// Under a limit on the process, each takes this part of what is left, but no less than a program needs to start.
	limitedSpaceShare = 20
	leastSpace        = 8 << 20
)

// Engine compiles and runs the code of one runtime.
type Engine struct {
	Config
	// Store may be nil. It must be set before a thread starts.
	Store Store
	// StoresClassLibrary optimizes the class library's first code without facts about this run, so that all of it is stored.
	StoresClassLibrary bool
	// Checker, if not nil, makes all code checked. It must be set as early.
	Checker  guard.Checker
	rt       *vm.Runtime
	machine  processor
	features amd64.Features
	space    *native.Space
	paths    paths
	sampling sampling

	// mu guards the rest, and all changes to entries and caches. Nothing that can run managed code holds it.
	mu          sync.Mutex
	code        *mem.Arena
	entries     map[ir.Entity]*entry
	numbered    []*entry
	freeNumbers []abi.LinkID
	slotStubs   []mem.Addr
	caches      map[mem.Addr]*typeCache
	addresses   map[ir.Symbol]mem.Addr
	idle        []*compiler
	// generation counts unloadings. A compiler from before one may remember what has gone.
	generation       int
	stats            Stats
	work             vm.CompilerWork
	linked           codeMap
	hot, hotAndLarge hotQueue
	optimizer        sync.WaitGroup
}

// New returns an engine, which Drive then gives its runtime.
func New(config Config) (e *Engine, err error) {
	e = &Engine{Config: config,
		entries: map[ir.Entity]*entry{}, caches: map[mem.Addr]*typeCache{}, addresses: map[ir.Symbol]mem.Addr{}}
	err = e.chooseProcessor()
	if err == nil {
		share := max(mem.Mappable()/limitedSpaceShare&^(leastSpace-1), leastSpace)
		e.space, err = native.NewSpace(min(codeSpace, share), min(dataSpace, share), !e.Interprets())
	}
	if err != nil {
		return nil, err
	}
	return e, nil
}

// Near returns the memory that the runtime must keep its tables and statics in.
func (e *Engine) Near() mem.Region { return e.space.Data }

// HasVectors reports whether the machine can run vector operations.
func (e *Engine) HasVectors() bool { return e.features.Vectors }

// Drive makes e the engine of a runtime.
func (e *Engine) Drive(rt *vm.Runtime) {
	e.rt, e.code, rt.Engine = rt, mem.NewArena(e.space.Code, rt.Budget), e
	e.linked.space = e.space.Code
	rt.LoaderHeap.SetCodeSpace(e.code, e.space.Wipe)
	rt.KeepsEmittedCode = e.KeepsCode || e.CountsAllocations
}

// Attach implements [vm.Engine].
func (e *Engine) Attach(t *vm.Thread) vm.Runner {
	e.machine.Attach(t.Context)
	s := &server{Engine: e, t: t}
	s.Serve = s.serve
	if e.sampling.isOn {
		s.Serve = s.serveSampled
	}
	if e.CountsAllocations {
		s.startTallies()
	}
	return s
}

// Prepare implements [vm.Engine].
func (e *Engine) Prepare(t *vm.Thread, m *types.Method) { e.ready(t, e.entryOf(m)) }

// EntryStub implements [vm.Engine].
func (e *Engine) EntryStub(t *vm.Thread, m *types.Method) vm.EntryStub {
	return vm.EntryStub(e.ready(t, e.entryOf(calltarget.Thunk{Kind: calltarget.FromGo, Method: m})))
}

// Close frees all code, once the runtime is vacated.
func (e *Engine) Close() error {
	e.optimizer.Wait()
	return e.space.Close()
}
