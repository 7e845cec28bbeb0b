package importer

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/importer/irgen"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A call whose target varies first tests for the targets that the profile saw most, so that it can call those directly.

// A guess is a call to make directly if a test holds.
type guess struct {
	// samples is how many of the samples would have passed.
	samples int
	test    func() *ir.Value
	call    func()
}

// guessesFrom turns the most frequent samples into guesses. The function declines with the zero value.
func guessesFrom[T comparable](samples []T, guessFor func(T) guess) (guesses []guess) {
	const most, smallestShare = 3, 0.2
	var none T
	for i, sample := range samples {
		if sample == none || slices.Index(samples, sample) < i {
			continue
		}
		count := 0
		for _, other := range samples[i:] {
			if other == sample {
				count++
			}
		}
		if float64(count) < smallestShare*float64(len(samples)) {
			continue
		}
		if g, _ := types.Try(func() guess { return guessFor(sample) }); g.test != nil {
			g.samples = count
			guesses = append(guesses, g)
		}
	}
	slices.SortStableFunc(guesses, func(a, b guess) int { return b.samples - a.samples })
	return guesses[:min(len(guesses), most)]
}

// tryGuesses makes a call in the first way whose test holds, or else as otherwise does. Each way pushes the result.
func (c *caller) tryGuesses(p irgen.Prototype, guesses []guess, samples int, otherwise func()) {
	if len(guesses) == 0 {
		otherwise()
		return
	}
	var result irgen.Place
	if p.Result.Size > 0 {
		result = c.mem.Temp(p.Result)
	}
	c.stack.items = slices.Clip(c.stack.items) // The arguments still lie just past its end.
	var ends []*ir.Block
	finish := func(call func()) {
		call()
		if result.Base != nil {
			c.mem.Store(p.Result, result, c.stack.pop())
		}
		ends = append(ends, c.b.Block)
	}
	for _, g := range guesses {
		test := g.test()
		from := c.b.Block
		c.b.End(ir.OpIf, test).SetChance(float64(g.samples) / float64(samples))
		samples -= g.samples
		c.b.Block = c.b.NewBlock(from.Handler)
		from.AddEdge(c.b.Block)
		finish(g.call)
		for _, v := range c.b.Block.Values {
			if v.Op == ir.OpCall {
				v.Flags |= ir.Guessed
			}
		}
		c.b.Block = c.b.NewBlock(from.Handler)
		from.AddEdge(c.b.Block)
	}
	finish(otherwise)
	after := c.b.NewBlock(c.b.Block.Handler)
	for _, end := range ends {
		c.b.Block = end
		c.b.JumpTo(after)
	}
	c.b.Block = after
	if result.Base != nil {
		c.stack.push(c.mem.View(p.Result, result))
	}
}

// isWorthGuessing is false for a call that could not be inlined, since the processor predicts those itself.
func (c *caller) isWorthGuessing(m *types.Method) bool {
	const largest = 250
	callee := c.im.Describe(m)
	return callee.Obstacle == "" && callee.Size <= largest
}

// guessType guesses that the object of a virtual call is of a class.
func (c *caller) guessType(class *types.Type, m *types.Method, args []irgen.Item) guess {
	target := dispatchOn(class, m)
	if target == nil || !c.isWorthGuessing(target) {
		return guess{}
	}
	p := c.im.callee(m).Prototype
	return guess{
		test: func() *ir.Value { return c.b.Compare(ir.Eq, c.b.MethodTable(args[0].Parts[0]), c.b.TypeHandle(class)) },
		call: func() {
			if target.Owner().IsValueType() {
				c.callEntry(p, target, c.unboxed(args))
			} else {
				c.callEntry(p, target, args)
			}
		},
	}
}

// guessTarget guesses that a function pointer is that of a method, or of its unboxing thunk.
func (c *caller) guessTarget(target ir.Entity, p irgen.Prototype, args []irgen.Item, pointer func() *ir.Value) guess {
	m, isMethod := target.(*types.Method)
	if thunk, ok := target.(calltarget.Thunk); ok && thunk.Kind == calltarget.Unboxing {
		m = thunk.Method
	}
	if m == nil || !c.isWorthGuessing(m) || !c.im.callee(m).Call.Signature.Matches(p.Call.Signature) {
		return guess{}
	}
	return guess{
		test: func() *ir.Value { return c.b.Compare(ir.Eq, pointer(), c.b.F.Symbol(ir.Ptr, ir.SymFunction, target)) },
		call: func() {
			if isMethod {
				c.callEntry(p, m, args)
			} else {
				c.callEntry(p, m, c.unboxed(args))
			}
		},
	}
}
