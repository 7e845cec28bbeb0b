package engine

import (
	"github.com/vitro/vitro/internal/compiler/importer"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// A Guide decides how far each target is optimized, so that a fault can be searched for.
type Guide interface {
	// Plan is called on any goroutine that is about to optimize. The loop is as in [Compilation].
	Plan(target ir.Entity, loop int) Plan
}

// A Plan is for one compilation. The zero value changes nothing.
type Plan struct {
	StaysQuick bool
	// Admits, if not nil, says whether an optional pass is to run this time.
	Admits func(pass string, f *ir.Func) bool
	// After, if not nil, is given the IR after each step.
	After func(step string, f *ir.Func)
}

// consultGuide reports whether there is still something to compile.
func (e *Engine) consultGuide(j *job) bool {
	if e.Guide == nil || !j.Optimize {
		return true
	}
	loop := -1
	if j.Resume {
		loop = j.ResumeAt
	}
	plan := e.Guide.Plan(j.target, loop)
	if plan.StaysQuick {
		j.Options = importer.Options{}
		return loop < 0
	}
	j.admits, j.observe = plan.Admits, plan.After
	return true
}
