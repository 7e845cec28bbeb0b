// Package opt makes IR better. It is a table of named passes, each in a file that opens with its algorithm.
//
// Between passes a function is compact and has no unreachable block. The optimizer knows no types: it asks an [Oracle].
package opt

import (
	"fmt"
	"slices"
	"strings"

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
}

// Options says how to optimize.
type Options struct {
	Oracle   Oracle
	Disabled PassSet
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

type pass struct {
	name       string
	run        func(*Optimizer)
	isRequired bool
	// isLast says that it runs even when the budget is spent, since it runs once.
	isLast bool
}

var passes = []pass{
	{name: "inline", run: (*Optimizer).inline},
	{name: "promote", run: (*Optimizer).promote},
	{name: "simplify", run: (*Optimizer).simplify},
	{name: "resume", run: (*Optimizer).resume, isRequired: true},
	{name: "number", run: (*Optimizer).number},
	{name: "thread", run: (*Optimizer).thread},
	{name: "split", run: (*Optimizer).splitPaths},
	{name: "finally", run: (*Optimizer).removeHandlers},
	{name: "escape", run: (*Optimizer).escape},
	{name: "unroll", run: (*Optimizer).unroll},
	{name: "hoist", run: (*Optimizer).hoist},
	{name: "bounds", run: (*Optimizer).removeBoundsChecks},
	{name: "clone", run: (*Optimizer).clone},
	{name: "reduce", run: (*Optimizer).reduce},
	{name: "divide", run: (*Optimizer).lowerDivisions},
	{name: "select", run: (*Optimizer).selectValues},
	{name: "stores", run: (*Optimizer).removeStores},
	{name: "barriers", run: (*Optimizer).removeBarriers},
	{name: "dead", run: (*Optimizer).removeDead, isLast: true},
	{name: "layout", run: (*Optimizer).layOut, isLast: true},
}

// A PassSet is some of the passes.
type PassSet uint32

func passNamed(name string) int {
	return slices.IndexFunc(passes, func(p pass) bool { return p.name == name })
}

// Names lists all passes.
func Names() (names []string) {
	for _, p := range passes {
		names = append(names, p.name)
	}
	return names
}

// Optional lists the passes that can be switched off.
func Optional() []string {
	return slices.DeleteFunc(Names(), func(name string) bool { return passes[passNamed(name)].isRequired })
}

// ParsePasses returns the set of some optional passes.
func ParsePasses(names []string) (set PassSet, err error) {
	for _, name := range names {
		if !slices.Contains(Optional(), name) {
			return 0, fmt.Errorf("there is no pass %q; the passes are %s", name, strings.Join(Optional(), ", "))
		}
		set |= 1 << passNamed(name)
	}
	return set, nil
}

// Optimizer optimizes one function at a time, and reuses its memory. The zero value is ready.
type Optimizer struct {
	Options
	f *ir.Func

	// hasChanged is how a pass that is repeated says that it found something.
	hasChanged bool
	onStack    int64 // the bytes of the objects that have become locals

	refusals map[subject]refusal
	told     map[Decision]bool

	uses []int32 // by ValueID, as countUses last left it
	budget
	promoter
	numberer
}

// Run optimizes a function. Promotion and numbering show which objects flow where, and that uncovers more to inline, so
// several passes are tried again while they find something.
func (o *Optimizer) Run(f *ir.Func, options Options) {
	o.RunPasses(f, options, "inline", "promote", "simplify", "number")
	o.repeat(2, "inline")
	// A frame is adopted only when inlining has shown which addresses escape.
	o.repeat(1, "resume")
	if o.repeat(4, "split") {
		o.repeat(2, "inline")
	}
	o.repeat(1, "finally")
	for range 2 {
		if !o.repeat(3, "escape") || !o.repeat(2, "inline") {
			break
		}
	}
	o.repeat(2, "thread")
	if o.repeat(2, "unroll") {
		o.repeat(1, "escape")
	}
	if len(f.Analyze().Loops) > 0 {
		o.run("hoist", "number", "bounds")
		if o.repeat(1, "clone") {
			o.run("hoist", "number")
		}
		o.run("reduce")
	}
	o.run("bounds", "divide", "select", "stores", "barriers", "dead", "simplify", "layout")
	if o.Decisions != nil {
		o.explainRest()
	}
}

// RunPasses runs only some passes.
func (o *Optimizer) RunPasses(f *ir.Func, options Options, names ...string) {
	o.f, o.Options, o.onStack, o.budget = f, options, 0, newBudget(f)
	o.shortenBlocks()
	f.Prune()
	if o.Decisions != nil {
		o.refusals = map[subject]refusal{}
		o.told = map[Decision]bool{}
	}
	o.run(names...)
}

func (o *Optimizer) run(names ...string) {
	for _, name := range names {
		index := passNamed(name)
		o.hasChanged = false
		if o.Disabled&(1<<index) != 0 {
			continue
		}
		if !o.spendSweep() && !passes[index].isRequired && !passes[index].isLast {
			continue
		}
		if o.Admits != nil && !passes[index].isRequired && !o.Admits(name, o.f) {
			continue
		}
		passes[index].run(o)
		o.f.Compact()
		if o.After != nil {
			o.After(name, o.f)
		}
	}
}

// repeat runs a pass until it finds nothing, and cleans up each time. It reports whether the pass found anything.
func (o *Optimizer) repeat(most int, name string) (hasChanged bool) {
	for range most {
		o.run(name)
		if !o.hasChanged {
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

func (o *Optimizer) countUses() {
	o.uses = cleared(o.uses, o.f.Arena().NumValues())
	for _, b := range o.f.Blocks {
		for _, v := range b.Values {
			for _, arg := range v.Args {
				o.uses[arg.ID]++
			}
		}
	}
}
