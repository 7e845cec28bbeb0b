package check

import (
	"github.com/vitro/vitro/internal/compiler/guard"
	"github.com/vitro/vitro/internal/compiler/importer"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/compiler/opt"
	"github.com/vitro/vitro/internal/typesys/calltarget"
)

// guardStep is the name of the step that inserts the guards.
const guardStep = "guard"

// FirstCall implements [engine.Strategy]. Checked code is compiled once.
func (c *Checker) FirstCall(calltarget.Target) importer.Options {
	return importer.Options{Optimize: true, IsUserCode: c.IsUserCode}
}

// Optimize implements [engine.Strategy]. Only passes that keep every access, and every step by which a pointer is derived, come
// before the guards.
func (c *Checker) Optimize(o *opt.Optimizer, target calltarget.Target, f *ir.Func, options opt.Options) {
	options.Elides = guard.Elides
	thunk, isThunk := target.(calltarget.Thunk)
	isFromGo := isThunk && (thunk.Kind == calltarget.FromGo || thunk.Kind == calltarget.FromC)
	if !isFromGo {
		o.RunPasses(f, options, "inline", "promote", "simplify", "inline")
	}
	o.RunPasses(f, options, "promote", "simplify", "dead")
	guard.Insert(f, c, isFromGo)
	options.After(guardStep, f)
	options.Oracle = unrefining{options.Oracle}
	options.Elides = nil
	o.RunPasses(f, options, "dead", "promote", "simplify", "number", "dead", "simplify", "layout")
}

// An unrefining oracle adds no code, which would have no guards.
type unrefining struct{ opt.Oracle }

func (unrefining) Refine(*ir.Value) *ir.Value { return nil }
