package eval

import (
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A call is one that an expression has, apart from what it is made on.
type call struct {
	name string
	// typeArgs are those that were written.
	typeArgs []*types.Type
	args     []Value
}

func (x *evaluation) call(callee *node, operands []*node) Value {
	if callee.form != nameForm && callee.form != memberForm {
		delegate := x.value(callee)
		return x.callMember(delegate, call{name: "Invoke", args: x.arguments(operands, delegate)})
	}
	c := call{name: callee.token.name(), typeArgs: x.resolveAll(callee.class.args)}
	if callee.form == nameForm {
		c.args = x.arguments(operands, Value{})
		return x.callUnqualified(c)
	}
	owner := x.meaningOf(callee.operands[0])
	if owner.class == nil {
		this := owner.asValue()
		c.args = x.arguments(operands, this)
		return x.callMember(this, c)
	}
	c.args = x.arguments(operands, Value{})
	m := x.chooseFor(c, staticMethodsOf(owner.class, c.name))
	if m == nil {
		panic(noOverload(owner.class, c.name, c.args))
	}
	return x.invoke(m, Value{}, c.args...)
}

// arguments also takes what the call is made on, or null.
func (x *evaluation) arguments(operands []*node, this Value) (all []Value) {
	for _, n := range operands {
		switch n.form {
		case lambdaForm:
			around := *x
			around.origin = this
			all = append(all, Value{lambda: &lambda{around, n}})
		case outForm:
			x.declared[n.token.name()] = new(Value)
			all = append(all, Value{declared: x.declared[n.token.name()]})
		default:
			all = append(all, x.value(n))
		}
	}
	return all
}

// chooseFor returns nil if no candidate fits.
func (e *Evaluator) chooseFor(c call, candidates []*types.Method) *types.Method {
	if len(c.typeArgs) == 0 {
		return e.choose(candidates, c.args)
	}
	var instances []*types.Method
	for _, m := range candidates {
		if m.IsGenericDefinition() && len(m.Args()) == len(c.typeArgs) {
			// One whose constraints are not met is no candidate.
			_, _ = types.Try(func() struct{} {
				m = m.Instantiate(c.typeArgs...)
				m.CheckConstraints()
				instances = append(instances, m)
				return struct{}{}
			})
		}
	}
	return e.choose(instances, c.args)
}

func (x *evaluation) callUnqualified(c call) Value {
	if _, isVariable := x.variable(c.name); !isVariable {
		if result, ok := x.callLocalFunction(c); ok {
			return result
		}
		if this, _ := x.variable("this"); !this.IsNull() && len(methodsOf(x.Actual(this).Type, c.name)) > 0 {
			return x.callMember(this, c)
		}
		for _, class := range x.scope.staticOwners() {
			if m := x.chooseFor(c, staticMethodsOf(class, c.name)); m != nil {
				return x.invoke(m, Value{}, c.args...)
			}
		}
	}
	delegate, ok := x.lookUp(c.name)
	if !ok {
		panic(noOverload(x.scope.Class, c.name, c.args))
	}
	return x.callMember(delegate, call{name: "Invoke", args: c.args})
}

// callLocalFunction finds one wherever the compiler has put it: in the class, or in a closure that is an object.
func (x *evaluation) callLocalFunction(c call) (_ Value, ok bool) {
	this, _ := x.variable("this")
	homes := append([]Value{this}, x.scope.Closures...)
	// A home with no address is for static ones.
	for _, class := range x.scope.classes() {
		homes = append(homes, Value{Type: class})
	}
	for _, home := range homes {
		if home.Type == nil {
			continue
		}
		for _, m := range home.Type.MethodsNamed(func(name string) bool { return strings.Contains(name, ">g__"+c.name+"|") }) {
			whole := c
			whole.args = slices.Concat(c.args, x.closuresFor(m))
			if chosen := x.chooseFor(whole, []*types.Method{m}); chosen != nil && m.IsStatic() == (home.At == 0) {
				return x.invoke(chosen, home, whole.args...), true
			}
		}
	}
	return Value{}, false
}

// closuresFor returns those that a local function takes by reference, after its own parameters.
func (x *evaluation) closuresFor(m *types.Method) (all []Value) {
	for _, param := range m.Signature().Params {
		if i := slices.IndexFunc(x.scope.Closures, func(v Value) bool { return v.Type == referent(param) }); i >= 0 {
			all = append(all, x.scope.Closures[i])
		}
	}
	return all
}

// callMember calls a method of a value, or else an extension method on it.
func (x *evaluation) callMember(this Value, c call) Value {
	if this.Type != nil && this.Type.IsNullable() {
		if m := x.chooseFor(c, methodsOf(this.Type, c.name)); m != nil && m.Owner() == this.Type {
			return x.invoke(m, this, c.args...)
		}
	}
	this = x.Actual(this)
	if !this.IsNull() {
		candidates := methodsOf(this.Type, c.name)
		if m := x.chooseFor(c, candidates); m != nil {
			return x.invoke(m, this, c.args...)
		}
		if len(candidates) == 0 && hasDelegate(this.Type, c.name) {
			return x.callMember(x.Member(this, c.name), call{name: "Invoke", args: c.args})
		}
	}
	extended := c
	extended.args = append([]Value{this}, c.args...)
	if m := x.chooseFor(extended, x.extensions(c.name)); m != nil {
		return x.invoke(m, Value{}, extended.args...)
	}
	if this.IsNull() {
		panic(failf("%s cannot be used on null", c.name))
	}
	panic(noOverload(this.Type, c.name, c.args))
}

// hasDelegate reports whether a type has a field or a property of some name that can be called.
func hasDelegate(class *types.Type, name string) bool {
	isField := func(f *types.Field) bool { return FieldName(f) == name && f.Type().IsDelegate() }
	isProperty := func(p property) bool { return p.name == name && p.getter.Signature().Return.IsDelegate() }
	return slices.ContainsFunc(supertypes(class), func(owner *types.Type) bool {
		return slices.ContainsFunc(owner.Fields(), isField) || slices.ContainsFunc(propertiesOf(owner), isProperty)
	})
}

// extensions returns the extension methods of a name that the scope can see. LINQ's need no using directive.
func (x *evaluation) extensions(name string) (all []*types.Method) {
	isWanted := func(other string) bool { return other == name }
	if linq := x.enumerable(); linq != nil {
		all = linq.MethodsNamed(isWanted)
	}
	namespaces := x.scope.namespaces()
	for _, a := range x.assemblies() {
		for token := range a.Module().Rows(metadata.TableTypeDef).All() {
			if hasExtensions(a.Module(), token, namespaces) {
				// One that cannot be loaded has none.
				found, _ := types.Try(func() []*types.Method { return a.Type(token, types.Generics{}).MethodsNamed(isWanted) })
				all = append(all, found...)
			}
		}
	}
	return slices.DeleteFunc(all, func(m *types.Method) bool {
		return !m.HasAttribute(compilerServices, "ExtensionAttribute") || m.Assembly().IsFramework() && !m.IsPublic()
	})
}

func hasExtensions(module *metadata.Module, class metadata.Token, namespaces []string) bool {
	def := module.TypeDef(class)
	if !def.Flags.Has(metadata.TypeAbstract) || !def.Flags.Has(metadata.TypeSealed) || !slices.Contains(namespaces, def.Namespace) {
		return false
	}
	_, ok := module.FindAttribute(class, compilerServices, "ExtensionAttribute")
	return ok
}
