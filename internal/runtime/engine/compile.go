package engine

import (
	"fmt"
	"runtime/debug"
	"time"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/backend/amd64"
	"github.com/vitro/vitro/internal/compiler/backend/bytecode"
	"github.com/vitro/vitro/internal/compiler/code"
	"github.com/vitro/vitro/internal/compiler/importer"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/compiler/opt"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/lookup"
	"github.com/vitro/vitro/internal/typesys/types"
)

// Stats counts an engine's work.
type Stats struct {
	// Loops is the optimized code that adopts a frame.
	Quick, Optimized, Loops TierStats
	// Stored is the code that came from the store.
	Stored TierStats
}

// TierStats counts one kind of compilation. Its time includes loading what the code names.
type TierStats struct {
	Methods, CodeBytes int
	Time               time.Duration
}

// Stats returns the counts so far.
func (e *Engine) Stats() Stats {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.stats
}

// Work implements [vm.Engine].
func (e *Engine) Work() vm.CompilerWork {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.work
}

// A compiler is the memory that one compilation needs. Each thread that compiles borrows one.
type compiler struct {
	arena      ir.Arena
	importer   *importer.Importer
	optimizer  opt.Optimizer
	backEnd    amd64.Compiler
	bytecode   bytecode.Compiler
	generation int
}

// A job is one compilation.
type job struct {
	target ir.Entity
	importer.Options
	adopt *code.Frame
	// observe, if not nil, sees the IR after each step.
	observe func(step string, f *ir.Func)
	// admits is as in [opt.Options].
	admits func(pass string, f *ir.Func) bool
	// decisions, if not nil, gets the optimizer's.
	decisions *[]opt.Decision
	// thread is the one that waits for the code, or nil.
	thread *vm.Thread
}

// ImportStep is the name of the step before all passes.
const ImportStep = "import"

func (e *Engine) borrow() *compiler {
	e.mu.Lock()
	defer e.mu.Unlock()
	if last := len(e.idle) - 1; last >= 0 {
		c := e.idle[last]
		e.idle = e.idle[:last]
		return c
	}
	return &compiler{importer: importer.New(e.rt.Types, environment{e.rt}), generation: e.generation}
}

// giveBack drops a compiler that a large method has swollen.
func (e *Engine) giveBack(c *compiler) {
	const mostKeptValues = 16_000
	if c.arena.NumValues() > mostKeptValues {
		return
	}
	c.arena.Reset()
	e.mu.Lock()
	defer e.mu.Unlock()
	if c.generation == e.generation {
		e.idle = append(e.idle, c)
	}
}

// compile runs the pipeline. A fault in the compiler itself names the method and the step.
func (e *Engine) compile(j job) *code.Object {
	if !e.consultGuide(&j) {
		return nil
	}
	c := e.borrow()
	step := "nothing"
	defer func() {
		if failure := recover(); types.AsError(failure) != nil {
			panic(failure)
		} else if failure != nil {
			panic(&vm.InternalError{Reason: fmt.Sprintf("compiling %v, after %s: %v", j.target, step, failure), GoStack: debug.Stack()})
		}
		e.giveBack(c)
	}()
	after := func(name string, f *ir.Func) {
		step = name
		if j.observe != nil {
			j.observe(name, f)
		}
		if e.Verify {
			if err := f.Verify(); err != nil {
				panic(fmt.Errorf("%w, in\n%v", err, f))
			}
		}
	}
	f := c.importer.Import(&c.arena, j.target, j.Options)
	options := opt.Options{Oracle: c.importer, Disabled: e.Disabled, Admits: j.admits, After: after, Decisions: j.decisions, Spell: lookup.Name}
	after(ImportStep, f)
	if e.Checker != nil {
		e.optimizeChecked(c, j, f, options)
	} else if j.Optimize {
		c.optimizer.Run(f, options)
	}
	return e.lower(c, j, f)
}

// build compiles and links. It returns nil if the code does not fit the frame to adopt.
func (e *Engine) build(j job) *linked {
	began := time.Now()
	object := e.compile(j)
	if object == nil {
		return nil
	}
	return e.linkCounted(j, object, e.statsOf(j), began)
}

func (e *Engine) statsOf(j job) *TierStats {
	switch {
	case j.Resume:
		return &e.stats.Loops
	case j.Optimize:
		return &e.stats.Optimized
	}
	return &e.stats.Quick
}

func (e *Engine) linkCounted(j job, object *code.Object, stats *TierStats, began time.Time) *linked {
	var kept *Compilation
	if j.decisions != nil {
		kept = j.compilation(object)
	}
	l := e.link(calltarget.MethodOf(j.target).Context(), object, kept)
	// This is about what the code's tables, and the descriptions of what it names, take of Go's heap.
	const fixedCost = 1 << 10
	e.rt.LoaderHeap.ChargeWith(calltarget.MethodOf(j.target).Context(), fixedCost+len(object.Bytes))
	now := time.Now()
	work := vm.CompilerWork{Methods: 1, Time: now.Sub(began)}
	if m, ok := j.target.(*types.Method); ok && m.HasBody() {
		work.ILBytes = len(m.IL().Code)
	}
	if j.thread != nil {
		j.thread.CompilerWork.Add(work)
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.work.Add(work)
	*stats = TierStats{stats.Methods + 1, stats.CodeBytes + len(object.Bytes), stats.Time + now.Sub(began)}
	return l
}

func (e *Engine) newJob(target ir.Entity, options importer.Options) job {
	j := job{target: target, Options: options}
	if e.KeepsCode {
		j.decisions = new([]opt.Decision)
	}
	return j
}

func (e *Engine) optimizing(target ir.Entity) job {
	return e.newJob(target, importer.Options{Optimize: true, Facts: &facts{engine: e}})
}

// firstJob says how a target is compiled when it is first called.
func (e *Engine) firstJob(target ir.Entity) job {
	m, isMethod := target.(*types.Method)
	switch {
	case e.Checker != nil:
		return e.newJob(target, importer.Options{Optimize: true, IsUserCode: e.Checker.IsUserCode})
	case !isMethod && target.(calltarget.Thunk).Kind == calltarget.FromGo, isMethod && m.ImplFlags().Has(metadata.ImplNoOptimization):
		return e.newJob(target, importer.Options{})
	case e.Tier == Quick:
		return e.newJob(target, importer.Options{})
	case e.Tier == Optimized || !isMethod || m.ImplFlags().Has(metadata.ImplAggressiveOptimization):
		return e.optimizing(target)
	}
	return e.newJob(target, importer.Options{Count: true})
}

// ready returns an entry's code, which the thread compiles if there is none.
func (e *Engine) ready(t *vm.Thread, en *entry) mem.Addr {
	if current := mem.Addr(en.data.Atomic().Load()); current != en.trampoline {
		return current
	}
	var l *linked
	j := e.firstJob(en.target)
	j.thread = t
	t.Loading(func() {
		if m, ok := en.target.(*types.Method); ok && !m.HasBody() && t.Runtime.Natives.For(m) == nil {
			t.Runtime.Host.WriteBody(t, m)
		}
		t.BeginCompiling()
		defer t.EndCompiling()
		l = e.buildFirst(j)
	})
	t.Memory.CheckOverdraft()
	return e.install(en, l, !j.Count)
}
