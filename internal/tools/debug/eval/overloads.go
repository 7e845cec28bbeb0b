package eval

import (
	"cmp"
	"slices"

	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/lookup"
	"github.com/vitro/vitro/internal/typesys/types"
)

// choose returns the overload that fits some arguments best, or nil. Of equals it takes the first, which is the most derived.
func (e *Evaluator) choose(candidates []*types.Method, args []Value) (best *types.Method) {
	least := impossible
	for _, m := range candidates {
		// One that names an assembly which is missing fits nothing.
		total, err := types.Try(func() cost {
			m = e.infer(m, args)
			return e.fit(m, args)
		})
		if err == nil && total < least {
			best, least = m, total
		}
	}
	return best
}

func (e *Evaluator) fit(m *types.Method, args []Value) (total cost) {
	if m.IsOpen() {
		return impossible
	}
	params, isExpanded := e.parametersFor(m, args)
	if len(args) > len(params) {
		return impossible
	}
	if isExpanded {
		total += 2
	}
	for i, param := range params {
		switch {
		case i >= len(args) && lookup.Params(m)[i].Flags.Has(metadata.ParamOptional):
			total++
		case i >= len(args):
			return impossible
		case param.Kind() == types.ByRef && args[i].declared != nil:
		case param.Kind() == types.ByRef:
			total += e.costOf(args[i], param.Elem()) + 1
		default:
			total += e.costOf(args[i], param)
		}
	}
	return total
}

// parametersFor returns those of a method. If the last is "params" and is not given a collection, it stands for each further argument.
func (e *Evaluator) parametersFor(m *types.Method, args []Value) (params []*types.Type, isExpanded bool) {
	params = m.Signature().Params
	last := len(params) - 1
	if last < 0 || len(args) < last || !endsInParams(m) {
		return params, false
	}
	if len(args) == len(params) {
		given := args[last]
		if params[last].IsOpen() && given.Type != nil && given.Type.IsArray() ||
			!params[last].IsOpen() && e.costOf(given, params[last]) < impossible {
			return params, false
		}
	}
	return slices.Concat(params[:last], slices.Repeat([]*types.Type{elementOf(params[last])}, len(args)-last)), true
}

func endsInParams(m *types.Method) bool {
	last := len(m.Signature().Params) - 1
	if elementOf(m.Signature().Params[last]) == nil {
		return false
	}
	token := lookup.Params(m)[last].Token
	if token.IsNil() {
		return false
	}
	_, isArray := m.Assembly().Module().FindAttribute(token, "System", "ParamArrayAttribute")
	_, isOther := m.Assembly().Module().FindAttribute(token, compilerServices, "ParamCollectionAttribute")
	return isArray || isOther
}

// infer gives a generic method the type arguments that its arguments imply, if they imply all.
func (e *Evaluator) infer(m *types.Method, args []Value) *types.Method {
	if !m.IsGenericDefinition() {
		return m
	}
	params, _ := e.parametersFor(m, args)
	if len(args) > len(params) {
		return m
	}
	found := make([]*types.Type, len(m.Args()))
	for i, arg := range args {
		unify(params[i], e.Actual(arg).Type, found)
	}
	for i, arg := range args {
		if arg.lambda != nil && arg.lambda.fits(params[i]) {
			e.unifyResult(m, calltarget.InvokeMethod(params[i]).Signature(), arg.lambda, found)
		}
	}
	if slices.Contains(found, nil) {
		return m
	}
	m = m.Instantiate(found...)
	m.CheckConstraints()
	return m
}

// unifyResult takes a lambda's result for object if its type is not known.
func (e *Evaluator) unifyResult(m *types.Method, pattern *types.Signature, l *lambda, found []*types.Type) {
	var known types.Generics
	for i, arg := range found {
		known.Method = append(known.Method, cmp.Or(arg, m.Args()[i]))
	}
	sig := pattern.Substitute(known)
	if sig.Return.IsOpen() && !slices.ContainsFunc(sig.Params, (*types.Type).IsOpen) {
		result, _ := e.resultOf(l, sig.Params)
		if result.Type == nil || result.Type.Kind() != types.Void {
			unify(pattern.Return, e.typeOrObject(result), found)
		}
	}
}

func (e *Evaluator) typeOrObject(v Value) *types.Type { return cmp.Or(v.Type, e.core().Object) }

// unify notes which types the parameters of a method stand for in a pattern, if that is to match a type.
func unify(pattern, class *types.Type, found []*types.Type) {
	switch {
	case class == nil:
	case pattern.Kind() == types.MethodParam:
		found[pattern.ParamIndex()] = cmp.Or(found[pattern.ParamIndex()], class)
	case pattern.Kind() == types.ByRef:
		unify(pattern.Elem(), class, found)
	case pattern.IsArray(), len(pattern.Args()) == 1 && class.IsArray():
		unify(elementOf(pattern), class.Elem(), found)
	case pattern.IsGeneric():
		for _, like := range supertypes(class) {
			if like.IsGeneric() && like.Definition() == pattern.Definition() {
				for i, arg := range pattern.Args() {
					unify(arg, like.Args()[i], found)
				}
				return
			}
		}
	}
}

// elementOf returns that of an array or a generic collection, or nil.
func elementOf(class *types.Type) *types.Type {
	if !class.IsGeneric() {
		return class.Elem()
	}
	return class.Args()[0]
}

// referent returns what a ref refers to, and any other type as it is.
func referent(class *types.Type) *types.Type {
	if class.Kind() == types.ByRef {
		return class.Elem()
	}
	return class
}
