// Package backend turns IR into relocatable machine code, for any processor that is a [Target].
//
//	select     the target chooses instructions, which package mir holds
//	allocate   package regalloc gives their operands registers and slots, and package frame places those
//	arrange    package layout orders the blocks and opens the frame, and the target improves what it can
//	           the target encodes the result
//
// Both tiers take these steps. Quick code leaves out the estimates, and all that depends on them.
package backend

import (
	"fmt"

	"github.com/vitro/vitro/internal/compiler/backend/frame"
	"github.com/vitro/vitro/internal/compiler/backend/layout"
	"github.com/vitro/vitro/internal/compiler/backend/mir"
	"github.com/vitro/vitro/internal/compiler/backend/regalloc"
	"github.com/vitro/vitro/internal/compiler/code"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// A Target is all that depends on the processor. It works on one function at a time.
type Target interface {
	// Machine describes the registers that some kind of code may use.
	Machine(options mir.Options) *mir.Machine
	// Select fills the builder's blocks with instructions.
	Select(b *mir.Builder)
	// Improve makes optimized code better where it takes the registers to see how.
	Improve(f *mir.Func)
	// Encode returns the finished code.
	Encode(f *mir.Func, fr *frame.Frame) *code.Object
}

// The steps after which the machine IR can be seen.
const (
	SelectStep   = "select-instructions"
	AllocateStep = "allocate-registers"
	ArrangeStep  = "arrange-code"
)

// Options says how to compile one function.
type Options struct {
	mir.Options
	// Verifies has the allocation of registers checked. A fault is a panic.
	Verifies bool
	// After, if not nil, is called after each step.
	After func(step string, f *mir.Func)
}

// A Compiler compiles one function at a time, and reuses its memory.
type Compiler struct {
	target    Target
	f         mir.Func
	builder   mir.Builder
	allocator regalloc.Allocator
	frame     frame.Frame
	arranger  layout.Arranger
}

// New returns a compiler, which has the target to itself.
func New(target Target) *Compiler { return &Compiler{target: target} }

// Compile returns the code of a function, which it uses up. It returns nil if the code does not fit the frame to take over.
func (c *Compiler) Compile(source *ir.Func, options Options) *code.Object {
	f := &c.f
	f.Reset(source, c.target.Machine(options.Options), options.Options)
	c.builder.Begin(f)
	c.target.Select(&c.builder)
	options.show(SelectStep, f)

	c.allocator.Allocate(f)
	if options.Verifies {
		if err := c.allocator.Verify(); err != nil {
			panic(fmt.Errorf("%w, in\n%v", err, f))
		}
	}
	if fits := c.frame.LayOut(f); !fits {
		return nil
	}
	c.frame.HideDead(c.allocator.EachLiveSlot)
	options.show(AllocateStep, f)

	c.arranger.Arrange(f, &c.frame)
	if options.Optimize {
		c.target.Improve(f)
	}
	options.show(ArrangeStep, f)
	return c.target.Encode(f, &c.frame)
}

func (o *Options) show(step string, f *mir.Func) {
	if o.After != nil {
		o.After(step, f)
	}
}
