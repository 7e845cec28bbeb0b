package engine

import (
	"fmt"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/vitro/vitro/internal/compiler/backend"
	"github.com/vitro/vitro/internal/compiler/backend/bytecode"
	"github.com/vitro/vitro/internal/compiler/backend/mir"
	"github.com/vitro/vitro/internal/compiler/code"
	"github.com/vitro/vitro/internal/compiler/importer"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/compiler/opt"
	"github.com/vitro/vitro/internal/runtime/codecache"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/lookup"
	"github.com/vitro/vitro/internal/typesys/types"
)

// ImportStep is the name of the step before all passes.
const ImportStep = "import"

// A job is one compilation.
type job struct {
	target calltarget.Target
	importer.Options
	// isHot says that the code is to replace quick code, and hasHotLoop that a loop of that has asked for it.
	isHot, hasHotLoop bool
	// osrFrame is the frame of quick code that the code takes over, or nil.
	osrFrame *code.Frame
	// observe, if not nil, sees the IR after each step.
	observe func(step string, f *ir.Func)
	// observeMachine likewise sees the machine IR.
	observeMachine func(step string, f *mir.Func)
	// admits is as in [opt.Options].
	admits func(pass string, f *ir.Func) bool
	// decisions, if not nil, gets the optimizer's.
	decisions *[]opt.Decision
	// thread is the one that waits for the code, or nil.
	thread *vm.Thread
}

// loop returns the IL offset at which the code takes over a frame, or [codecache.WholeMethod].
func (j *job) loop() int {
	if j.Resume {
		return j.ResumeAt
	}
	return codecache.WholeMethod
}

// frame describes the frame that the code takes over, if it does.
func (j *job) frame() string {
	if j.osrFrame == nil {
		return ""
	}
	return fmt.Sprint(*j.osrFrame)
}

// waitsUntilHot reports whether a later run is to start the method in quick code. One long call could not leave code that was made for
// other work. And a debug build may count on its variables to live to the end of a call.
func (j *job) waitsUntilHot() bool {
	return j.isHot && (j.hasHotLoop || calltarget.MethodOf(j.target).Assembly().IsDebugBuild())
}

// recorder returns nil if the compiler is told nothing of the run.
func (j *job) recorder() *recorder {
	r, _ := j.Facts.(*recorder)
	return r
}

// isShareable reports whether the code is likely to be the same for other instantiations. That is so for quick code with a reference
// among its type arguments: only its symbols tell such types apart. A view shows code that names its symbols itself.
func (j *job) isShareable() bool {
	m, isMethod := j.target.(*types.Method)
	if !isMethod || j.Optimize || j.Resume || j.decisions != nil || m.Context().IsCollectible() {
		return false
	}
	return namesReference(m.Owner().Args()) || namesReference(m.Args())
}

// namesReference looks at some type arguments, and at their own.
func namesReference(args []*types.Type) bool {
	return slices.ContainsFunc(args, func(arg *types.Type) bool {
		return arg.IsReference() || slices.ContainsFunc(arg.Args(), (*types.Type).IsReference)
	})
}

// A workspace is the memory that one compilation needs, which the next uses again.
type workspace struct {
	arena      ir.Arena
	env        environment
	importer   *importer.Importer
	optimizer  opt.Optimizer
	native     *backend.Compiler
	bytecode   bytecode.Compiler
	generation int
}

// A pipeline takes a target from IL to relocatable code. Any number of goroutines may use it at once.
type pipeline struct {
	config    Config
	rt        *vm.Runtime
	processor processor
	strategy  Strategy
	debugger  debuggerSlot

	mu   sync.Mutex
	idle []*workspace
	// generation counts the times that all workspaces were dropped. One from before an unloading may remember what has gone.
	generation int
}

func (p *pipeline) newJob(target calltarget.Target, options importer.Options) job {
	j := job{target: target, Options: options}
	if d := p.debugger.get(); d != nil {
		j.IsDebugged = d.Claims
	}
	if p.config.KeepsCode || len(options.Stops) > 0 {
		j.decisions = new([]opt.Decision)
	}
	return j
}

// firstJob is that of a target's first call.
func (p *pipeline) firstJob(target calltarget.Target) job {
	options := p.strategy.FirstCall(target)
	if m, ok := target.(*types.Method); ok && p.debugger.claims(m) {
		options = debugOptions(options, p.debugger.get().Stops(m))
	}
	return p.newJob(target, options)
}

// compile returns nil if there is to be no code for a loop. A fault in the compiler itself names the method and the step.
func (p *pipeline) compile(j job) *code.Object {
	if p.config.Guide != nil && j.Optimize {
		plan := p.config.Guide.Plan(j.target, j.loop())
		switch {
		case !plan.StaysQuick:
			j.admits, j.observe = plan.Admits, plan.After
		case j.Resume:
			return nil
		default:
			j.Options = importer.Options{}
		}
	}
	step := "nothing"
	defer func() {
		if failure := recover(); types.AsError(failure) != nil || contract.AsError(failure) != nil {
			panic(failure)
		} else if failure != nil {
			reason := fmt.Sprintf("compiling %v, after %s: %v", j.target, step, failure)
			panic(&vm.InternalError{Reason: reason, GoStack: debug.Stack()})
		}
	}()
	after := func(name string, f *ir.Func) {
		step = name
		p.afterStep(&j, name, f)
	}
	w := p.takeWorkspace()
	w.env.recorder = j.recorder()
	f := w.importer.Import(&w.arena, j.target, j.Options)
	after(ImportStep, f)
	if j.Optimize {
		options := opt.Options{
			Oracle: w.importer, Disabled: p.config.Disabled, Admits: j.admits, After: after, Decisions: j.decisions, Spell: lookup.Name,
			HasVectors: p.rt.Types.HasVectors,
		}
		p.strategy.Optimize(&w.optimizer, j.target, f, options)
	}
	object := p.processor.lower(w, j, f)
	p.returnWorkspace(w) // One that a panic has left half used is dropped.
	if m, ok := j.target.(*types.Method); ok && m.HasBody() && object != nil {
		object.ILSize = int32(len(m.IL().Code))
	}
	return object
}

func (p *pipeline) afterStep(j *job, step string, f *ir.Func) {
	if j.observe != nil {
		j.observe(step, f)
	}
	if !p.config.Verify {
		return
	}
	if err := f.Verify(); err != nil {
		panic(fmt.Errorf("%w, in\n%v", err, f))
	}
}

func (p *pipeline) takeWorkspace() *workspace {
	p.mu.Lock()
	defer p.mu.Unlock()
	if last := len(p.idle) - 1; last >= 0 {
		w := p.idle[last]
		p.idle = slices.Delete(p.idle, last, last+1)
		return w
	}
	w := &workspace{env: environment{rt: p.rt}, generation: p.generation}
	w.importer = importer.New(p.rt.Types, &w.env)
	return w
}

// returnWorkspace drops one that a large method has swollen, or that only a rush of threads has needed.
func (p *pipeline) returnWorkspace(w *workspace) {
	const maxKeptValues, maxIdle = 16_000, 2
	if w.arena.NumValues() > maxKeptValues {
		return
	}
	w.arena.Reset()
	p.mu.Lock()
	defer p.mu.Unlock()
	if w.generation == p.generation && len(p.idle) < maxIdle {
		p.idle = append(p.idle, w)
	}
}

func (p *pipeline) forget() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = nil
	p.generation++
}
