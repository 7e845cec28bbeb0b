package eval

import (
	"cmp"

	"github.com/vitro/vitro/internal/typesys/types"
)

// A cost says how bad a fit an argument is for a parameter.
type cost int

const (
	exact cost = 4 * iota
	byNumber
	byReference
	byObject
	byOperator
	impossible cost = 1000
)

// costOf returns that of an implicit conversion.
func (e *Evaluator) costOf(v Value, to *types.Type) cost {
	if v.lambda != nil {
		return e.lambdaCost(v.lambda, to)
	}
	if v.declared != nil {
		return impossible
	}
	standard := e.standardCost(v, to)
	if standard == impossible && e.conversion(v, to, "op_Implicit") != nil {
		return byOperator
	}
	return standard
}

// standardCost leaves out the operators that types declare.
func (e *Evaluator) standardCost(v Value, to *types.Type) cost {
	switch {
	case v.Type == to:
		return exact
	case v.Type == nil && (to.IsReference() || to.IsNullable()):
		return byReference
	case v.Type == nil, v.Type.IsByRefLike(), v.Type.Kind() == types.Void:
		return impossible
	case to.IsNullable():
		return min(e.standardCost(v, to.NullableValue())+byReference, impossible)
	case isNumeric(v.Type) && isNumeric(to):
		return numberCost(v, to.Kind())
	case to == e.core().Object:
		return byObject
	case to.IsReference() && e.Actual(v).Type.CastsTo(to), e.convertsAsTuple(v, to):
		return byReference
	}
	return impossible
}

// numberCost prefers an integer to a float, and a narrow or signed one to the others.
func numberCost(v Value, to types.Kind) cost {
	n := numberOf(v)
	fitsAsLiteral := v.isLiteral && to != types.Char && n.fits(to)
	switch {
	case !widens(n.kind, to) && !fitsAsLiteral:
		return impossible
	case to == types.Float64:
		return byNumber + 3
	case to == types.Float32:
		return byNumber + 2
	case to == types.Int32 || to == types.Int64:
		return byNumber
	}
	return byNumber + 1
}

// conversion returns the best operator of a name that leads from a value to a type, or nil.
func (e *Evaluator) conversion(v Value, to *types.Type, name string) (best *types.Method) {
	least := impossible
	for _, owner := range []*types.Type{v.Type, to} {
		for _, m := range methodsOf(owner, name) {
			if sig := m.Signature(); sig.Return == to && len(sig.Params) == 1 && e.standardCost(v, sig.Params[0]) < least {
				best = m
				least = e.standardCost(v, sig.Params[0])
			}
		}
	}
	return best
}

// convert makes an implicit conversion.
func (e *Evaluator) convert(v Value, to *types.Type) Value {
	if v.lambda != nil && v.lambda.fits(to) {
		return e.newDelegate(v.lambda, to)
	}
	if e.costOf(v, to) == impossible {
		panic(failf("%s cannot be converted to %s", spell(v.Type), spell(to)))
	}
	return e.cast(v, to)
}

// cast makes an explicit one.
func (e *Evaluator) cast(v Value, to *types.Type) Value {
	actual := e.Actual(v)
	switch {
	case v.Type == to:
		return v
	case v.isStandIn:
		return e.standIn(to)
	case v.IsNull() && (to.IsReference() || to.IsNullable()):
		return e.temporary(to)
	case v.IsNull():
		panic(failf("null cannot be converted to %s", spell(to)))
	case actual.Type == to:
		return actual
	case to.IsNullable():
		result := e.temporary(to)
		e.Thread.Objects.Unbox(to, result.At, e.Object(e.cast(actual, to.NullableValue())))
		return result
	case isNumericOrEnum(actual.Type) && isNumericOrEnum(to):
		return e.fromNumber(numberOf(actual), to)
	case to.IsReference() && actual.Type.CastsTo(to):
		result := e.temporary(to)
		result.At.StoreAddr(e.Object(v).Addr())
		return result.reachedFrom(v)
	case e.convertsAsTuple(actual, to):
		return e.construct(to, e.elementsOf(actual))
	}
	m := cmp.Or(e.conversion(actual, to, "op_Implicit"), e.conversion(actual, to, "op_Explicit"))
	if m == nil {
		panic(failf("%s cannot be converted to %s", spell(actual.Type), spell(to)))
	}
	return e.invoke(m, Value{}, actual)
}
