package importer

import (
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/types"
)

// newDelegate pops a target and a function pointer. It fills the delegate in place if ldftn said what the method is.
func (t *translator) newDelegate(class *types.Type) {
	function := t.pop()
	target := t.popAddress()
	m := function.method
	code := t.widen(function.integer(), false)
	invoke := calltarget.InvokeMethod(class)
	if m != nil && !m.IsStatic() && len(m.Signature().Params) == len(invoke.Signature().Params) {
		t.check(t.nonZero(target), abi.FaultNullDelegateTarget)
	}
	if m != nil && m.Context().IsCollectible() {
		m = nil // The runtime makes the delegate keep that context alive.
	}
	delegate := t.alloc(class)
	set := func(offset int, mem ir.Type, v *ir.Value) {
		t.storeScalar(mem, place{base: delegate, offset: offset}, v)
	}
	switch {
	case m != nil && len(m.AllParams()) == len(invoke.AllParams()):
		if code.Op == ir.OpSymbol {
			code = t.f.Symbol(ir.Ptr, ir.SymFunction, calltarget.Boxed(m))
		}
		set(abi.DelegateTarget, ir.Ref, target)
		set(abi.DelegateMethodPtr, ir.Ptr, code)
	case m != nil && m.IsStatic():
		set(abi.DelegateTarget, ir.Ref, delegate)
		set(abi.DelegateMethodPtr, ir.Ptr, t.f.Symbol(ir.Ptr, ir.SymFunction, calltarget.Thunk{Kind: calltarget.OpenDelegate, Method: invoke}))
		set(abi.DelegateMethodPtrAux, ir.Ptr, code)
	default:
		t.helper(abi.HelperBindDelegate, ir.Void, delegate, target, code)
	}
	t.push(object(delegate, class))
}

// delegateMethod expands the methods that the runtime gives every delegate type.
func delegateMethod(t *translator, m *types.Method) bool {
	switch m.Name() {
	case "Invoke":
		t.invokeDelegate(m, t.take(len(t.callee(m).params)))
	case ".ctor":
		code := t.popAddress()
		target := t.popAddress()
		delegate := t.popAddress()
		t.helper(abi.HelperBindDelegate, ir.Void, delegate, target, code)
	default:
		return unsupported(t, m)
	}
	return true
}

// invokeDelegate samples the second pointer if there is one, since the first is then only a thunk.
func (t *translator) invokeDelegate(invoke *types.Method, args []item) {
	p := t.callee(invoke).prototype
	delegate := t.widen(args[0].integer(), false)
	pointerAt := func(offset int) func() *ir.Value {
		return func() *ir.Value { return t.loadScalar(ir.Ptr, invariant(delegate, offset, 0)) }
	}
	first := pointerAt(abi.DelegateMethodPtr)
	second := pointerAt(abi.DelegateMethodPtrAux)
	args[0] = scalar(t.loadScalar(ir.Ref, invariant(delegate, abi.DelegateTarget, ir.MayFault)))
	samples := t.sampledTargets(func() *ir.Value {
		aux := second()
		return t.op(ir.OpSelect, ir.Ptr, aux, aux, first())
	})
	guesses := guessesFrom(samples, func(sample ir.Entity) guess {
		if m, ok := sample.(*types.Method); ok && len(m.AllParams()) < len(args) {
			return t.guessTarget(m, t.prototype(invoke.Signature().Params, p.result.t), args[1:], second)
		}
		return t.guessTarget(sample, p, args, first)
	})
	t.tryGuesses(p, guesses, len(samples), func() { t.emitCall(p, args, ir.Symbol{}, first(), p.call) })
}
