package main

import (
	"os"
	"slices"

	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/runtime/engine"
	"github.com/vitro/vitro/internal/tools/compare"
)

// miscompilingMain is the command of testdata/compare.txtar: a vitro whose unroller is wrong in the runs of compare.
func miscompilingMain() {
	if len(os.Args) < 2 || os.Args[1] != trialName {
		main()
	}
	trial := trialCommand(func(g *compare.Guide) engine.Guide { return wrongUnroller{g} })
	trial.SilenceErrors, trial.SilenceUsage = true, true
	trial.SetArgs(os.Args[2:])
	os.Exit(report(os.Stderr, trial, trial.Execute()))
}

// A wrongUnroller adds a mistake to the end of the pass unroll, in every method and whatever else the guide has planned.
type wrongUnroller struct{ engine.Guide }

func (w wrongUnroller) Plan(target ir.Entity, loop int) engine.Plan {
	plan := w.Guide.Plan(target, loop)
	after := plan.After
	plan.After = func(step string, f *ir.Func) {
		if step == "unroll" {
			shareLastCounter(f)
		}
		if after != nil {
			after(step, f)
		}
	}
	return plan
}

// shareLastCounter makes every copy of an unrolled loop's body see the value that the counter has in the last. Each copy
// has a phi of one operand for the counter: a constant in the first, and in the others a step from the copy before.
func shareLastCounter(f *ir.Func) {
	var values []*ir.Value
	for _, b := range f.Blocks {
		values = append(values, b.Values...)
	}
	isCopy := func(v *ir.Value) bool { return v.Op == ir.OpPhi && len(v.Args) == 1 }
	isStepFrom := func(v, counter *ir.Value) bool {
		return v.Op == ir.OpAdd && v.Args[0] == counter && v.Args[1].Op == ir.OpConst
	}
	for _, first := range values {
		if !isCopy(first) || first.Args[0].Op != ir.OpConst {
			continue
		}
		counters := []*ir.Value{first}
		steps := []*ir.Value{}
		last := first.Args[0].Int
		for {
			next := slices.IndexFunc(values, func(v *ir.Value) bool {
				return isCopy(v) && isStepFrom(v.Args[0], counters[len(counters)-1])
			})
			if next < 0 {
				break
			}
			step := values[next].Args[0]
			counters = append(counters, values[next])
			steps = append(steps, step)
			last += step.Args[1].Int
		}
		for _, v := range values {
			for i, arg := range v.Args {
				if len(steps) > 0 && slices.Contains(counters, arg) && !slices.Contains(steps, v) {
					v.Args[i] = f.Const(arg.Type, last)
				}
			}
		}
	}
}
