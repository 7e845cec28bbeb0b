package engine

import (
	"errors"

	"github.com/vitro/vitro/internal/compiler/importer"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/compiler/opt"
	"github.com/vitro/vitro/internal/runtime/engine/native"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/calltarget"
)

// A Tier is a way to compile.
type Tier uint8

// The tiers. Auto starts quick and optimizes what is hot. Interpreter does the same in bytecode.
const (
	Auto Tier = iota
	Quick
	Optimized
	Interpreter
)

// Config says how an engine compiles. The zero value works.
type Config struct {
	Tier Tier
	// Disabled lists optimization passes not to run.
	Disabled opt.PassSet
	// Verify checks the IR after each step.
	Verify bool
	// CountsAllocations is for [Engine.Allocations], and KeepsCode for [Engine.Current].
	CountsAllocations, KeepsCode bool
	// Guide may be nil.
	Guide Guide
	// WaitsForHot optimizes a hot method on the thread that finds it so. Its code and profile then depend on no timing.
	WaitsForHot bool
}

// IsUsual reports whether the configuration is that of a plain run.
func (c Config) IsUsual() bool { return c == Config{} || c == Config{Tier: Interpreter} }

// Interprets reports whether the code is bytecode, as it always is where there is no back end.
func (c Config) Interprets() bool { return c.Tier == Interpreter || !native.IsAvailable }

// ErrInterpreted reports that something needs machine code.
var ErrInterpreted = errors.New("the interpreter makes no machine code; this needs another tier, on linux/amd64")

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

// A Strategy says how targets are compiled.
type Strategy interface {
	// FirstCall returns how a target is imported when it is first called.
	FirstCall(target calltarget.Target) importer.Options
	// Optimize runs the passes over IR that was imported to be optimized.
	Optimize(o *opt.Optimizer, target calltarget.Target, f *ir.Func, options opt.Options)
}

// A Checker is all that a runtime and its engine know of the checker. It has all code compiled so that it checks itself.
type Checker interface {
	vm.Checker
	Strategy
	// Close frees it, once no thread is left.
	Close() error
}
