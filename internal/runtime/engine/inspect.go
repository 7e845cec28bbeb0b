package engine

import (
	"maps"
	"slices"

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
	// Loop is the IL offset at which the code adopts a quick frame, or -1.
	Loop      int
	Decisions []opt.Decision
}

func (j *job) compilation(object *code.Object) *Compilation {
	c := &Compilation{Method: calltarget.MethodOf(j.target), Object: object, IsOptimized: j.Optimize, Loop: -1, Decisions: *j.decisions}
	if j.Resume {
		c.Loop = j.ResumeAt
	}
	return c
}

// Inspect compiles a method as its first call would, but without linking it, and shows its IR after each step to a
// function, which may be nil.
func (e *Engine) Inspect(m *types.Method, observe func(step string, f *ir.Func)) *Compilation {
	j := e.firstJob(m)
	j.observe = observe
	j.decisions = new([]opt.Decision)
	return j.compilation(e.compile(j))
}

// Current returns the code that each method now runs, and that of its loops. It needs Config.KeepsCode.
func (e *Engine) Current() (all []*Compilation) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, en := range e.numbered {
		if en == nil || en.code == nil {
			continue
		}
		if _, isMethod := en.target.(*types.Method); isMethod {
			all = append(all, en.code.kept)
		}
		for _, offset := range slices.Sorted(maps.Keys(en.loops)) {
			if l := e.linked.find(en.loops[offset] + 1); l != nil {
				all = append(all, l.kept)
			}
		}
	}
	return all
}

// Compiled returns the methods that have code of their own, or have been inlined into some.
func (e *Engine) Compiled() map[*types.Method]bool {
	found := map[*types.Method]bool{}
	for l := range e.linked.all {
		for _, site := range l.Sites {
			for origin := site.Pos.Origin; origin != nil; origin = origin.Caller.Origin {
				found[calltarget.MethodOf(origin.Method)] = true
			}
		}
	}
	return found
}
