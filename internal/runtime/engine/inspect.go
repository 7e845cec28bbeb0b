package engine

import (
	"time"

	"github.com/vitro/vitro/internal/compiler/backend/mir"
	"github.com/vitro/vitro/internal/compiler/code"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/compiler/opt"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A Compilation is a method's code, as a view shows it.
type Compilation struct {
	Method      *types.Method
	Object      *code.Object
	IsOptimized bool
	// Loop is the IL offset at which the code takes over a frame of quick code, or -1.
	Loop      int
	Decisions []opt.Decision
	// IsDebuggable says that it is of the debug tier.
	IsDebuggable bool
}

func (j *job) compilation(object *code.Object) *Compilation {
	m := calltarget.MethodOf(j.target)
	return &Compilation{
		Method: m, Object: object, IsOptimized: j.Optimize, Loop: j.loop(), Decisions: *j.decisions, IsDebuggable: len(j.Stops) > 0,
	}
}

// Inspect compiles a method as its first call would, but without linking it, and shows its IR after each step to a
// function, which may be nil.
func (e *Engine) Inspect(m *types.Method, observe func(step string, f *ir.Func)) *Compilation {
	j := e.pipeline.firstJob(m)
	j.observe = observe
	j.decisions = new([]opt.Decision)
	return j.compilation(e.pipeline.compile(j))
}

// InspectMachine is Inspect for the machine IR.
func (e *Engine) InspectMachine(m *types.Method, observe func(step string, f *mir.Func)) *Compilation {
	j := e.pipeline.firstJob(m)
	j.observeMachine = observe
	j.decisions = new([]opt.Decision)
	return j.compilation(e.pipeline.compile(j))
}

// Precompile saves the code of a target's first call, and shows its IR to a function. It returns the code's size.
func (e *Engine) Precompile(target calltarget.Target, observe func(*ir.Func)) int {
	j := e.pipeline.firstJob(target)
	j.observe = func(step string, f *ir.Func) {
		if step == ImportStep {
			observe(f)
		}
	}
	j.Facts = nil
	object := e.pipeline.compile(j)
	e.builder.store.Save(target, object, time.Second)
	return len(object.Bytes)
}

// Current returns the code that each method now runs, and that of its loops. It needs Config.KeepsCode.
func (e *Engine) Current() (all []*Compilation) {
	for _, entry := range e.linker.Entries.Compiled() {
		if _, isMethod := entry.Target.(*types.Method); isMethod {
			all = append(all, e.builder.compilationOf(e.linker.Map.Find(entry.Start()+1)))
		}
		for _, loop := range e.tiers.loopsOf(entry) {
			all = append(all, e.builder.compilationOf(loop))
		}
	}
	return all
}

// Compiled returns the methods that have code of their own, or have been inlined into some.
func (e *Engine) Compiled() map[*types.Method]bool {
	found := map[*types.Method]bool{}
	for linked := range e.linker.Map.All {
		for origin := range code.Origin(linked.Tables().OriginCount()) {
			if m := linked.MethodOf(e.rt.Types, origin+1); m != nil {
				found[m] = true
			}
		}
	}
	return found
}
