package eval

import (
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/typesys/types"
)

// An evaluation is that of one expression.
type evaluation struct {
	*Evaluator
	scope *Scope
	// tested is what the last ?. has found not to be null.
	tested Value
}

// Evaluate returns the value of an expression.
func (e *Evaluator) Evaluate(expression Expression, scope *Scope) Value {
	x := evaluation{Evaluator: e, scope: scope}
	return x.value(expression.root)
}

func (x *evaluation) value(n *node) Value {
	switch n.form {
	case literalForm:
		return x.literal(n.token)
	case callForm:
		return x.call(n.operands[0], n.operands[1:])
	case indexForm:
		return x.index(x.value(n.operands[0]), x.values(n.operands[1:]))
	case ifNotNullForm:
		x.tested = x.value(n.operands[0])
		if x.tested.IsNull() {
			return Value{}
		}
		return x.value(n.operands[1])
	case testedForm:
		return x.tested
	case unaryForm:
		return x.unary(string(n.token), x.value(n.operands[0]))
	case binaryForm:
		return x.operate(string(n.token), n.operands[0], n.operands[1])
	case choiceForm:
		if x.IsTrue(x.value(n.operands[0])) {
			return x.value(n.operands[1])
		}
		return x.value(n.operands[2])
	case assignmentForm:
		return x.assignment(n)
	case castForm, isForm, asForm, typeofForm, newForm:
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
	return x.binary(operator, first, x.value(right))
}

func (x *evaluation) assignment(n *node) Value {
	target := x.value(n.operands[0])
	v := x.value(n.operands[1])
	if n.token != "" && target.Type != nil {
		v = x.cast(x.binary(string(n.token), target, v), target.Type)
	}
	return x.Assign(target, v)
}

func (x *evaluation) withType(n *node, class *types.Type) Value {
	switch n.form {
	case typeofForm:
		return x.Reference(x.Thread.Handles.TypeObject(class))
	case newForm:
		return x.construct(class, x.values(n.operands))
	case castForm:
		return x.cast(x.value(n.operands[0]), class)
	}
	v := x.Actual(x.value(n.operands[0]))
	is := !v.IsNull() && v.Type.CastsTo(class)
	switch {
	case n.form == isForm:
		return x.boolean(is)
	case is:
		return x.cast(v, class)
	}
	return Value{}
}

func (x *evaluation) call(callee *node, operands []*node) Value {
	name := callee.token.name()
	switch callee.form {
	case nameForm:
		return x.callUnqualified(name, x.values(operands))
	case memberForm:
		owner := x.meaningOf(callee.operands[0])
		if owner.class != nil {
			return x.callStatic(owner.class, name, x.values(operands))
		}
		return x.callMember(owner.asValue(), name, x.values(operands))
	}
	return x.callMember(x.value(callee), "Invoke", x.values(operands))
}

func (x *evaluation) callUnqualified(name string, args []Value) Value {
	if _, isVariable := x.scope.variable(name); !isVariable {
		if this, _ := x.scope.variable("this"); !this.IsNull() && len(methodsOf(x.Actual(this).Type, name)) > 0 {
			return x.callMember(this, name, args)
		}
		for _, class := range x.scope.classes() {
			if m := x.choose(append(staticMethodsOf(class, name), localFunctions(class, name)...), args); m != nil {
				return x.invoke(m, Value{}, args...)
			}
		}
	}
	delegate, ok := x.lookUp(name)
	if !ok {
		panic(noOverload(x.scope.Class, name, args))
	}
	return x.callMember(delegate, "Invoke", args)
}

// localFunctions returns the static ones of a name. One that captures variables has a parameter for them, and so fits no call.
func localFunctions(class *types.Type, name string) []*types.Method {
	found := class.MethodsNamed(func(other string) bool { return strings.Contains(other, ">g__"+name+"|") })
	return slices.DeleteFunc(found, func(m *types.Method) bool { return !m.IsStatic() })
}
