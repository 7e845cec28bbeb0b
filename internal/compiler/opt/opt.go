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
	// After, if not nil, is called after each pass that ran.
	After func(pass string, f *ir.Func)
}

type pass struct {
	name       string
	run        func(*Optimizer)
	isRequired bool
}

var passes = []pass{
	{name: "inline", run: (*Optimizer).inline},
	{name: "promote", run: (*Optimizer).promote},
	{name: "simplify", run: (*Optimizer).simplify},
	{name: "resume", run: (*Optimizer).resume, isRequired: true},
	{name: "number", run: (*Optimizer).number},
	{name: "hoist", run: (*Optimizer).hoist},
	{name: "bounds", run: (*Optimizer).removeBoundsChecks},
	{name: "divide", run: (*Optimizer).lowerDivisions},
	{name: "barriers", run: (*Optimizer).removeBarriers},
	{name: "dead", run: (*Optimizer).removeDead},
}

// schedule is the order of the passes. Promotion and numbering show which objects flow where, and that uncovers more
// calls to inline. A frame is adopted only when inlining has shown which addresses escape.
var schedule = []string{
	"inline", "promote", "simplify", "number", "inline", "promote", "resume", "simplify",
	"number", "hoist", "number", "bounds", "divide", "barriers", "dead", "simplify",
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

	uses []int32 // by ValueID, as countUses last left it
	promoter
	numberer
}

// Run optimizes a function.
func (o *Optimizer) Run(f *ir.Func, options Options) { o.RunPasses(f, options, schedule...) }

// RunPasses runs only some passes.
func (o *Optimizer) RunPasses(f *ir.Func, options Options, names ...string) {
	o.f, o.Options = f, options
	f.Prune()
	for _, name := range names {
		index := passNamed(name)
		if o.Disabled&(1<<index) != 0 {
			continue
		}
		passes[index].run(o)
		if f.Compact(); o.After != nil {
			o.After(name, f)
		}
	}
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

// An inserter adds values before one that is being rewritten.
type inserter struct {
	f      *ir.Func
	before *ir.Value
}

func (in inserter) add(v *ir.Value) *ir.Value {
	if folded := in.f.Fold(v); folded != nil {
		return folded
	}
	v.Pos = in.before.Pos
	return in.before.Block.Insert(slices.Index(in.before.Block.Values, in.before), v)
}

func (in inserter) op(op ir.Op, t ir.Type, flags ir.Flags, args ...*ir.Value) *ir.Value {
	v := in.f.NewValue(op, t, args...)
	v.Flags = flags
	return in.add(v)
}

func (in inserter) extend(t, part ir.Type, from *ir.Value) *ir.Value {
	v := in.f.NewValue(ir.OpExtend, t, from)
	v.Mem = part
	return in.add(v)
}
