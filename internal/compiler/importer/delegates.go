package importer

import (
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/importer/irgen"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/types"
)

// newDelegate pops a target and a function pointer. It fills the delegate in place if ldftn said what the method is.
func (c *caller) newDelegate(class *types.Type) {
	function := c.stack.pop()
	target := c.stack.popAddress()
	m := function.Method
	code := c.b.Widen(function.Integer(), false)
	invoke := calltarget.InvokeMethod(class)
	if m != nil && !m.IsStatic() && len(m.Signature().Params) == len(invoke.Signature().Params) {
		c.b.Check(c.b.NonZero(target), abi.FaultNullDelegateTarget)
	}
	if m != nil && m.Context().IsCollectible() {
		m = nil // The runtime makes the delegate keep that context alive.
	}
	delegate := c.mem.Alloc(class)
	set := func(offset mem.Offset, mem ir.Type, v *ir.Value) {
		c.b.StoreScalar(mem, irgen.Place{Base: delegate, Offset: offset}, v)
	}
	switch {
	case m != nil && len(m.AllParams()) == len(invoke.AllParams()):
		if code.Op == ir.OpSymbol {
			code = c.b.F.Symbol(ir.Ptr, ir.SymFunction, calltarget.Boxed(m))
		}
		set(abi.DelegateTarget, ir.Ref, target)
		set(abi.DelegateMethodPtr, ir.Ptr, code)
	case m != nil && m.IsStatic():
		set(abi.DelegateTarget, ir.Ref, delegate)
		thunk := calltarget.Thunk{Kind: calltarget.OpenDelegate, Method: invoke}
		set(abi.DelegateMethodPtr, ir.Ptr, c.b.F.Symbol(ir.Ptr, ir.SymFunction, thunk))
		set(abi.DelegateMethodPtrAux, ir.Ptr, code)
	default:
		c.b.Helper(abi.HelperBindDelegate, ir.Void, delegate, target, code)
	}
	c.stack.push(irgen.Object(delegate, class))
}

// delegateMethod translates a call to Invoke or the constructor, which the runtime gives every delegate type. It reports
// false for any other method.
func (c *caller) delegateMethod(m *types.Method) bool {
	switch m.Name() {
	case "Invoke":
		c.invokeDelegate(m, c.popArgs(m))
	case ".ctor":
		code := c.stack.popAddress()
		target := c.stack.popAddress()
		delegate := c.stack.popAddress()
		c.b.Helper(abi.HelperBindDelegate, ir.Void, delegate, target, code)
	default:
		return false
	}
	return true
}

// invokeDelegate samples the second pointer if there is one, since the first is then only a thunk.
func (c *caller) invokeDelegate(invoke *types.Method, args []irgen.Item) {
	p := c.im.callee(invoke).Prototype
	delegate := c.b.Widen(args[0].Integer(), false)
	pointerAt := func(offset mem.Offset) func() *ir.Value {
		return func() *ir.Value { return c.b.LoadScalar(ir.Ptr, irgen.Invariant(delegate, offset, 0)) }
	}
	first := pointerAt(abi.DelegateMethodPtr)
	second := pointerAt(abi.DelegateMethodPtrAux)
	args[0] = irgen.Scalar(c.b.LoadScalar(ir.Ref, irgen.Invariant(delegate, abi.DelegateTarget, ir.MayFault)))
	samples := c.profiler.sampleTarget(func() *ir.Value {
		aux := second()
		return c.b.Op(ir.OpSelect, ir.Ptr, aux, aux, first())
	})
	isOpen := func(sample ir.Entity) bool {
		m, ok := sample.(*types.Method)
		return ok && len(m.AllParams()) < len(args)
	}
	open := func() irgen.Prototype { return c.im.shapes.Prototype(invoke.Signature().Params, p.Result.Type) }
	guesses := guessesFrom(samples, func(sample ir.Entity) guess {
		if isOpen(sample) {
			return c.guessTarget(sample, open(), args[1:], second)
		}
		return c.guessTarget(sample, p, args, first)
	})
	// Where the rest may be static methods, as emitted ones are, their thunk is skipped.
	rest := len(samples)
	for _, g := range guesses {
		rest -= g.samples
	}
	if 2*rest > len(samples) && !slices.ContainsFunc(samples, func(sample ir.Entity) bool { return sample != nil && !isOpen(sample) }) {
		thunk := c.b.F.Symbol(ir.Ptr, ir.SymFunction, calltarget.Thunk{Kind: calltarget.OpenDelegate, Method: invoke})
		guesses = append(guesses, guess{
			samples: rest - 1,
			test:    func() *ir.Value { return c.b.Compare(ir.Eq, first(), thunk) },
			call:    func() { c.emitCall(open(), args[1:], ir.Symbol{}, second(), open().Call) },
		})
	}
	c.tryGuesses(p, guesses, len(samples), func() { c.emitCall(p, args, ir.Symbol{}, first(), p.Call) })
}
