package eval

import (
	"slices"

	"github.com/vitro/vitro/internal/typesys/types"
)

// An evaluation is that of one expression.
type evaluation struct {
	*Evaluator
	scope *Scope
	// tested is what a ?. has found not to be null, or what a pattern is matched with.
	tested Value
	// declared has the variables of lambdas, patterns and "out var".
	declared map[string]*Value
	// origin is, in a lambda, what its method is called on.
	origin Value
}

// Evaluate returns the value of an expression.
func (e *Evaluator) Evaluate(expression Expression, scope *Scope) Value {
	x := evaluation{Evaluator: e, scope: scope, declared: map[string]*Value{}}
	return x.value(expression.root)
}

func (x *evaluation) value(n *node) Value {
	v := x.compute(n)
	if !x.isDry || v.Type == nil || v.isLiteral {
		return v
	}
	if v.Type.IsReference() {
		v = x.Actual(v)
	}
	return x.standIn(v.Type).reachedFrom(v)
}

func (x *evaluation) compute(n *node) Value {
	switch n.form {
	case literalForm:
		return x.literal(n.token)
	case callForm:
		return x.call(n.operands[0], n.operands[1:])
	case indexForm:
		return x.index(x.value(n.operands[0]), x.values(n.operands[1:]))
	case ifNotNullForm:
		return x.ifNotNull(x.value(n.operands[0]), n.operands[1])
	case matchForm:
		return x.testing(x.value(n.operands[0]), n.operands[1])
	case typePatternForm:
		return x.boolean(x.matchesType(n))
	case constantPatternForm:
		return x.boolean(x.matchesConstant(string(n.token), x.value(n.operands[0])))
	case testedForm:
		return x.tested
	case unaryForm:
		return x.unary(string(n.token), x.value(n.operands[0]))
	case binaryForm:
		return x.operate(string(n.token), n.operands[0], n.operands[1])
	case choiceForm:
		return x.choice(n.operands[0], n.operands[1], n.operands[2])
	case postfixForm:
		return x.postfix(string(n.token), x.value(n.operands[0]))
	case interpolationForm:
		return x.interpolate(n.token, x.values(n.operands))
	case tupleForm:
		return x.newTuple(x.values(n.operands))
	case rangeForm:
		return x.rangeOf(x.values(n.operands))
	case arrayForm:
		return x.array(n.class, x.values(n.operands))
	case lambdaForm, outForm:
		panic(unsupported("lambdas and out variables, except as a method's arguments"))
	case assignmentForm:
		return x.assignment(n)
	case castForm, asForm, typeofForm, defaultForm, newForm, sizedArrayForm:
		return x.withType(n, x.resolve(n.class))
	}
	return x.meaningOf(n).asValue()
}

func (x *evaluation) values(all []*node) (values []Value) {
	for _, n := range all {
		values = append(values, x.value(n))
	}
	return values
}

// testing evaluates a node in which testedForm stands for a value.
func (x *evaluation) testing(tested Value, n *node) Value {
	inner := *x
	inner.tested = tested
	return inner.value(n)
}

func (x *evaluation) ifNotNull(tested Value, rest *node) Value {
	if tested.IsNull() {
		return Value{}
	}
	return x.lifted(x.testing(tested, rest))
}

// lifted gives a stand-in a type that can hold null.
func (x *evaluation) lifted(v Value) Value {
	if !x.isDry || v.Type == nil || !v.Type.IsValueType() || v.Type.IsNullable() || v.Type.IsByRefLike() || v.Type.Kind() == types.Void {
		return v
	}
	return x.standIn(x.core().Nullable.Instantiate(v.Type))
}

func (x *evaluation) choice(condition, ifTrue, ifFalse *node) Value {
	if x.isDry {
		first := x.value(ifTrue)
		second := x.value(ifFalse)
		switch {
		case first.Type == nil:
			return x.lifted(second)
		case second.Type == nil:
			return x.lifted(first)
		}
		return x.standIn(x.commonType([]Value{first, second}))
	}
	if x.IsTrue(x.value(condition)) {
		return x.value(ifTrue)
	}
	return x.value(ifFalse)
}

// commonType returns the first type among some values that all convert to, or else object.
func (e *Evaluator) commonType(values []Value) *types.Type {
	for _, candidate := range values {
		isUnfit := func(v Value) bool {
			v.isLiteral = false
			return e.costOf(v, candidate.Type) == impossible
		}
		if candidate.Type != nil && !slices.ContainsFunc(values, isUnfit) {
			return candidate.Type
		}
	}
	return e.core().Object
}

// array takes a name that is empty if none was written.
func (x *evaluation) array(element typeName, values []Value) Value {
	if element.name == "" {
		return x.newArray(x.commonType(values), values)
	}
	return x.newArray(x.resolve(element), values)
}

func (x *evaluation) interpolate(format token, values []Value) Value {
	for i, v := range values {
		if v.Type != nil && v.Type.IsByRefLike() {
			values[i] = x.newString(x.toString(v))
		}
	}
	return x.callStatic(x.core().String, "Format", []Value{x.literal(format), x.newArray(x.core().Object, values)})
}

// matchesType takes a name that is no type's for a constant.
func (x *evaluation) matchesType(n *node) bool {
	if len(n.operands) > 0 && x.findType(n.class.name) == nil {
		return x.matchesConstant("==", x.value(n.operands[0]))
	}
	class := x.resolve(n.class)
	v := x.Actual(x.tested)
	is := x.isDry || !v.IsNull() && v.Type.CastsTo(class)
	if is && n.token != "" {
		x.declared[n.token.name()] = new(x.cast(v, class))
	}
	return is
}

// matchesConstant is false for a value of another type, where the operator would fail.
func (x *evaluation) matchesConstant(operator string, constant Value) bool {
	v := x.Actual(x.tested)
	isConverted := !constant.IsNull() && !v.IsNull() && !x.tested.Type.IsReference() && x.costOf(constant, v.Type) < impossible
	isComparable := constant.IsNull() || v.Type == constant.Type || isConverted
	return isComparable && x.IsTrue(x.binary(operator, v, constant))
}

func (x *evaluation) postfix(operator string, target Value) Value {
	before := x.copyOf(target)
	x.update(target, operator, x.int32(1))
	return before
}

// update is an assignment such as +=.
func (x *evaluation) update(target Value, operator string, v Value) Value {
	if target.Type != nil {
		v = x.cast(x.binary(operator, target, v), target.Type)
	}
	return x.Assign(target, v)
}

func (x *evaluation) operate(operator string, left, right *node) Value {
	first := x.copyOf(x.value(left))
	switch operator {
	case "&&":
		return x.boolean(x.IsTrue(first) && x.IsTrue(x.value(right)))
	case "||":
		return x.boolean(x.IsTrue(first) || x.IsTrue(x.value(right)))
	case "??":
		if first.IsNull() {
			return x.value(right)
		}
		return x.Actual(first)
	}
	second := x.value(right)
	result := x.binary(operator, first, second)
	if !isComparison(operator) && (isNullable(first) || isNullable(second)) {
		return x.lifted(result)
	}
	return result
}

func (x *evaluation) assignment(n *node) Value {
	target := x.value(n.operands[0])
	switch {
	case n.token == "??" && !target.IsNull():
		return target
	case n.token == "??" || n.token == "":
		return x.Assign(target, x.value(n.operands[1]))
	}
	return x.update(target, string(n.token), x.value(n.operands[1]))
}

func isNullable(v Value) bool { return v.Type != nil && v.Type.IsNullable() }

func (x *evaluation) withType(n *node, class *types.Type) Value {
	switch n.form {
	case typeofForm:
		return x.Reference(x.Thread.Handles.TypeObject(class))
	case newForm:
		return x.construct(class, x.arguments(n.operands, Value{}))
	case defaultForm:
		return x.temporary(class)
	case sizedArrayForm:
		element := x.Reference(x.Thread.Handles.TypeObject(class))
		return x.Actual(x.callStatic(x.systemType("Array"), "CreateInstance", append([]Value{element}, x.values(n.operands)...)))
	case castForm:
		return x.cast(x.value(n.operands[0]), class)
	}
	v := x.Actual(x.value(n.operands[0]))
	if x.isDry || !v.IsNull() && v.Type.CastsTo(class) {
		return x.cast(v, class)
	}
	return Value{}
}
