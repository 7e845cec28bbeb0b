package engine

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/guard"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/compiler/opt"
	"github.com/vitro/vitro/internal/typesys/calltarget"
)

// Checked code is compiled once. Only passes that keep every access, and every step by which a pointer is derived, come
// before the guards.

// GuardStep is the name of the step that inserts them.
const GuardStep = "guard"

func (e *Engine) optimizeChecked(c *compiler, j job, f *ir.Func, options opt.Options) {
	options.Elides = guard.Elides
	thunk, isThunk := j.target.(calltarget.Thunk)
	isFromGo := isThunk && thunk.Kind == calltarget.FromGo
	if !isFromGo {
		c.optimizer.RunPasses(f, options, "inline", "promote", "simplify", "inline")
	}
	c.optimizer.RunPasses(f, options, "promote", "simplify", "dead")
	guard.Insert(f, e.Checker, isFromGo)
	options.After(GuardStep, f)
	options.Oracle = unrefining{options.Oracle}
	options.Elides = nil
	c.optimizer.RunPasses(f, options, "dead", "promote", "simplify", "number", "dead", "simplify", "layout")
}

// An unrefining oracle adds no code, which would have no guards.
type unrefining struct{ opt.Oracle }

func (unrefining) Refine(*ir.Value) *ir.Value { return nil }

// WasCode reports whether an address lies where code is or was.
func (e *Engine) WasCode(at mem.Addr) bool { return e.code.Used().Contains(at) }
