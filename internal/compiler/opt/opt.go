// Package opt makes IR better.
//
// passes.go has the table of passes, and [Optimizer.Run] their order. Each pass is a function of a unit, in a file that
// opens with its algorithm. One that needs memory of its own has a type for it, which the unit keeps for reuse.
// The other files serve several passes: alias.go says which accesses may overlap, loops.go shapes loops, duplicate.go
// copies blocks, phis.go and inserter.go edit values, summary.go looks into callees, budget.go
// bounds the work, and decisions.go explains it.
//
// Between passes a function is compact and has no unreachable block. The optimizer knows no types: it asks an [Oracle].
package opt

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// An Oracle knows what the entities in a function mean.
type Oracle interface {
	// Describe and Inline are about the target of a direct call.
	Describe(target ir.Entity) ir.Callee
	Inline(call *ir.Value) (ir.Inlined, bool)
	// Devirtualize returns the target of an indirect call, or nil, and what to add to its first argument.
	Devirtualize(call *ir.Value) (target ir.Entity, thisOffset int)
	// Refine returns a replacement for a value, the value itself if it changed or removed it, or nil.
	Refine(v *ir.Value) *ir.Value

	// Summarize returns what a function makes of a call target's IR, or nil if that cannot be had. It may remember the result.
	// While the function runs, the other methods are about that IR.
	Summarize(target ir.Entity, summarize func(*ir.Func) ir.Summary) ir.Summary
	// Override returns what a virtual call runs on an object of a class, or nil.
	Override(class, virtual ir.Entity) ir.Entity
	// MayLend is false for a class whose objects even a cast could keep.
	MayLend(class ir.Entity) bool
}

// Options says how to optimize.
type Options struct {
	Oracle   Oracle
	Disabled PassSet
	// HasVectors says that the code may use operations on lanes.
	HasVectors bool
	// Elides, which the checker sets, reports whether a guard need not test an address that lies in a local.
	Elides func(guard *ir.Value, local *ir.Local, offset int64) bool
	// Admits, if not nil, is asked before each run of an optional pass that is not disabled.
	Admits func(pass string, f *ir.Func) bool
	// After, if not nil, is called after each pass that ran.
	After func(pass string, f *ir.Func)
	// Decisions, if not nil, gets them. Spell then names the entities in them.
	Decisions *[]Decision
	Spell     func(ir.Entity) string
}

// Optimizer optimizes one function at a time, and reuses its memory. The zero value is ready.
type Optimizer struct {
	options Options
	unit    unit
}

// A unit is a function that is being optimized, with what its passes may use.
type unit struct {
	f      *ir.Func
	oracle Oracle
	elides elider // nil in a plain run
	budget budget
	log    decisionLog

	hasVectors bool
	// inlinesLittle says that the function is only to be summarized.
	inlinesLittle bool
	// isResuming says that the code takes over a frame, and still has the paths that it will never take.
	isResuming bool
	// provesBounds says that the pass which removes bounds checks is not switched off.
	provesBounds bool

	// hasChanged is how a pass that is repeated says that it found something.
	hasChanged bool
	hasPeeled  bool  // vectorizing has peeled turns off loops
	onStack    int64 // the bytes of the objects that have become locals

	// These belong to one pass each. They are here only so that their memory is reused.
	pieces   pieceTable
	ssa      ssaBuilder
	numberer numberer
	sweeper  sweeper
	tidier   tidier
	// forCallees is nil until one is summarized.
	forCallees *unit
}

// An elider is [Options.Elides].
type elider = func(guard *ir.Value, local *ir.Local, offset int64) bool

// Run optimizes a function. Promotion and numbering show which objects flow where, and that uncovers more to inline, so
// several passes are tried again while they find something.
func (o *Optimizer) Run(f *ir.Func, options Options) {
	o.RunPasses(f, options, "inline", "promote", "simplify", "number")
	o.repeat(2, "inline")
	// A frame is taken over only when inlining has shown which addresses escape.
	hasResumed := o.repeat(1, "resume")
	if hasResumed {
		o.repeat(2, "inline")
	}
	hasSplit := o.repeat(4, "split")
	if hasSplit {
		o.repeat(2, "inline")
	}
	o.repeat(1, "finally")
	for range 2 {
		hasProgressed := o.repeat(3, "escape") && o.repeat(2, "inline")
		if !hasProgressed {
			break
		}
	}
	o.repeat(2, "thread")
	hasUnrolled := o.repeat(2, "unroll")
	if hasUnrolled {
		o.repeat(1, "escape")
	}
	o.repeat(1, "lend")
	if len(f.Analyze().Loops) > 0 {
		o.run("hoist", "number")
		o.repeat(2, "vectorize")
		o.run("bounds")
		hasCloned := o.repeat(1, "clone")
		if hasCloned {
			o.run("hoist", "number")
		}
		o.run("reduce")
	}
	o.run("bounds", "divide", "select", "stores", "dead", "simplify", "sink", "barriers", "nulls", "layout")
	if options.Decisions != nil {
		o.unit.log.explainRest(options.Disabled, o.unit.budget.isSpent())
	}
}

// RunPasses runs only some passes.
func (o *Optimizer) RunPasses(f *ir.Func, options Options, names ...string) {
	o.options = options
	o.unit.begin(f, options)
	o.unit.provesBounds = !options.Disabled.has(passNamed("bounds"))
	o.run(names...)
}

func (u *unit) begin(f *ir.Func, options Options) {
	u.f = f
	u.oracle, u.elides = options.Oracle, options.Elides
	u.hasVectors = options.HasVectors
	u.isResuming = slices.ContainsFunc(f.Entry().Values, func(v *ir.Value) bool { return v.Op == ir.OpResumed })
	u.budget = newBudget(f)
	u.log = newDecisionLog(f, options)
	u.onStack, u.hasPeeled = 0, false
	shortenBlocks(f)
	f.Prune()
}

func (o *Optimizer) run(names ...string) {
	u := &o.unit
	for _, name := range names {
		index := passNamed(name)
		p := passes[index]
		u.hasChanged = false
		if o.options.Disabled.has(index) {
			continue
		}
		isAffordable := u.budget.spendSweep(u.f)
		if !isAffordable && !p.isRequired && !p.isLast {
			continue
		}
		if o.options.Admits != nil && !p.isRequired && !o.options.Admits(name, u.f) {
			continue
		}
		p.run(u)
		u.f.Compact()
		if o.options.After != nil {
			o.options.After(name, u.f)
		}
	}
}

// repeat runs a pass until it finds nothing, and cleans up each time. It reports whether the pass found anything.
func (o *Optimizer) repeat(most int, name string) (hasChanged bool) {
	for range most {
		o.run(name)
		if !o.unit.hasChanged {
			break
		}
		o.run("promote", "simplify", "number", "simplify")
		hasChanged = true
	}
	return hasChanged
}

// cleared returns n zeros, in the memory of s if it has room.
func cleared[T any](s []T, n int) []T {
	s = slices.Grow(s[:0], n)[:n]
	clear(s)
	return s
}
