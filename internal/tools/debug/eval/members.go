package eval

import (
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/types"
)

// ancestors returns a type and its base classes. It takes nil too.
func ancestors(class *types.Type) (all []*types.Type) {
	for ; class != nil; class = class.Base() {
		if class.IsNamed() {
			all = append(all, class)
		}
	}
	return all
}

func supertypes(class *types.Type) []*types.Type {
	if class == nil || !class.IsNamed() && !class.IsArray() {
		return nil
	}
	return append(ancestors(class), class.Interfaces()...)
}

func methodsOf(class *types.Type, name string) (all []*types.Method) {
	for _, owner := range supertypes(class) {
		all = append(all, owner.MethodsNamed(func(other string) bool { return other == name })...)
	}
	return slices.DeleteFunc(all, func(m *types.Method) bool { return m.IsStatic() && m.Owner().IsInterface() && m.Owner() != class })
}

func staticMethodsOf(class *types.Type, name string) []*types.Method {
	return slices.DeleteFunc(methodsOf(class, name), func(m *types.Method) bool { return !m.IsStatic() })
}

// A property has a getter, and may have a setter.
type property struct {
	name           string
	token          metadata.Token
	getter, setter *types.Method
}

func (p property) isIndexer() bool { return len(p.getter.Signature().Params) > 0 }

// propertiesOf returns those that a type declares.
func propertiesOf(class *types.Type) (all []property) {
	module := class.Assembly().Module()
	methods := module.Methods(class.Token())
	for token := range module.Properties(class.Token()).All() {
		p := property{name: strings.Clone(module.Property(token).Name), token: token}
		for row := range module.Accessors(token).All() {
			accessor := module.MethodSemantics(row)
			switch accessor.Semantics {
			case metadata.SemanticsGetter:
				p.getter = class.MethodAt(methods.Index(accessor.Method))
			case metadata.SemanticsSetter:
				p.setter = class.MethodAt(methods.Index(accessor.Method))
			}
		}
		if p.getter != nil {
			all = append(all, p)
		}
	}
	return all
}

// get returns a property's value. Assigning to that calls the setter.
func (e *Evaluator) get(p property, this Value, args ...Value) Value {
	v := e.invoke(p.getter, this, args...)
	if p.setter != nil {
		v.assign = func(e *Evaluator, value Value) { e.invoke(p.setter, this, append(slices.Clip(args), value)...) }
	}
	return v
}

// FieldName returns the name that a field has in C#. That of a primary constructor's parameter is spelled otherwise in metadata.
func FieldName(f *types.Field) string {
	if name, ok := strings.CutSuffix(f.Name(), ">P"); ok {
		return strings.Clone(name[1:])
	}
	return strings.Clone(f.Name())
}

// member returns a field or a property of a value that is not null. The thread is the one whose thread statics are meant, or nil.
func (e *Evaluator) member(this Value, name string, thread *vm.Thread) (Value, bool) {
	if element, ok := e.tupleElement(this, name); ok {
		return element, true
	}
	return e.memberOf(this.Type, &this, name, thread)
}

// memberOf finds only static members if this is nil.
func (e *Evaluator) memberOf(class *types.Type, this *Value, name string, thread *vm.Thread) (_ Value, ok bool) {
	for _, owner := range supertypes(class) {
		for _, f := range owner.Fields() {
			switch {
			case FieldName(f) != name:
			case f.IsStatic():
				return e.staticField(f, thread), true
			case this != nil:
				return e.InstanceField(*this, f), true
			}
		}
		for _, p := range propertiesOf(owner) {
			switch {
			case p.name != name || p.isIndexer() || p.getter.IsStatic() && p.getter.IsVirtual():
			case p.getter.IsStatic():
				return e.get(p, Value{}), true
			case this != nil:
				return e.get(p, *this), true
			}
		}
	}
	return Value{}, false
}

// Member returns a field or a property of a value.
func (e *Evaluator) Member(v Value, name string) Value {
	isOfNullable := v.Type != nil && v.Type.IsNullable() && (name == "HasValue" || name == "Value")
	if !isOfNullable {
		v = e.Actual(v)
		if v.IsNull() {
			panic(failf("%s cannot be used on null", name))
		}
	}
	member, ok := e.member(v, name, nil)
	if !ok {
		panic(failf("%s has no member %s", spell(v.Type), name))
	}
	return member
}
