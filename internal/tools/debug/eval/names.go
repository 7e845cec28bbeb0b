package eval

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A Scope gives names their meaning.
type Scope struct {
	// Variables has the outer ones first. One may be named "this".
	Variables []Named
	// Class is the type whose members need no qualifier, or nil.
	Class *types.Type
	// Method gives type parameters their meaning. It may be nil.
	Method *types.Method
	// Namespaces are those whose types need none.
	Namespaces []string
	// Thread is the one whose thread statics are meant, or nil for the evaluator's.
	Thread *vm.Thread
}

// A Named is a variable.
type Named struct {
	Name  string
	Value Value
}

func (s *Scope) variable(name string) (_ Value, ok bool) {
	for _, v := range slices.Backward(s.Variables) {
		if v.Name == name {
			return v.Value, true
		}
	}
	return Value{}, false
}

// typeArgument returns what a type parameter of the method or of its type stands for, or nil.
func (s *Scope) typeArgument(name string) *types.Type {
	if s.Method == nil {
		return nil
	}
	typical := s.Method.Typical()
	params := slices.Concat(typical.Args(), typical.Owner().Args())
	if i := slices.IndexFunc(params, func(param *types.Type) bool { return param.Name() == name }); i >= 0 {
		return slices.Concat(s.Method.Args(), s.Method.Owner().Args())[i]
	}
	return nil
}

// classes returns the scope's, and those around it.
func (s *Scope) classes() (all []*types.Type) {
	for class := s.Class; class != nil; class = enclosing(class) {
		all = append(all, class)
	}
	return all
}

// enclosing returns nil for a type that is not nested. A nested type's first arguments are those of the type around it.
func enclosing(class *types.Type) *types.Type {
	outer := class.Enclosing()
	if outer != nil && outer.IsGeneric() && len(class.Args()) >= len(outer.Args()) {
		return outer.Instantiate(class.Args()[:len(outer.Args())]...)
	}
	return outer
}

// SourceClass returns the type that a method of some type was written in. The compiler moves lambdas and async methods to types of its own.
func SourceClass(class *types.Type) *types.Type {
	for strings.HasPrefix(class.Name(), "<") && class.Enclosing() != nil {
		class = enclosing(class)
	}
	return class
}

var keywords = map[string]contract.Type{
	"bool": contract.Boolean, "char": contract.Char, "string": contract.String, "object": contract.Object,
	"sbyte": contract.SByte, "short": contract.Int16, "int": contract.Int32, "long": contract.Int64, "nint": contract.IntPtr,
	"byte": contract.Byte, "ushort": contract.UInt16, "uint": contract.UInt32, "ulong": contract.UInt64, "nuint": contract.UIntPtr,
	"float": contract.Single, "double": contract.Double, "decimal": contract.Decimal,
}

func nested(outer *types.Type, name string) *types.Type {
	token, ok := outer.Assembly().Module().FindNestedType(outer.Token(), "", name)
	if !ok {
		return nil
	}
	class := outer.Assembly().Type(token, types.Generics{})
	if outer.IsGeneric() && len(class.Args()) == len(outer.Args()) {
		return class.Instantiate(outer.Args()...)
	}
	return class
}

// findType looks in the assemblies that are loaded. It returns nil if none has a type of that name, which may have dots.
func (x *evaluation) findType(name string) *types.Type {
	if keyword, ok := keywords[name]; ok {
		return x.Thread.Types.CoreType(keyword)
	}
	if arg := x.scope.typeArgument(name); arg != nil {
		return arg
	}
	prefixes := []string{""}
	assemblies := x.Thread.Types.Default.Assemblies()
	for _, class := range x.scope.classes() {
		if found := nested(class, name); found != nil {
			return found
		}
		for namespace := class.Namespace(); namespace != ""; namespace, _ = types.SplitName(namespace) {
			prefixes = append(prefixes, namespace+".")
		}
		assemblies = append([]*types.Assembly{class.Assembly()}, assemblies...)
	}
	for _, namespace := range append(slices.Clip(x.scope.Namespaces), "System") {
		prefixes = append(prefixes, namespace+".")
	}
	for _, prefix := range prefixes {
		namespace, simple := types.SplitName(prefix + name)
		for _, a := range assemblies {
			if token, ok := a.Module().FindType(namespace, simple); ok {
				return a.Type(token, types.Generics{})
			}
		}
	}
	if outerName, simple := types.SplitName(name); outerName != "" {
		if outer := x.findType(outerName); outer != nil {
			return nested(outer, simple)
		}
	}
	return nil
}

func (x *evaluation) resolve(t typeName) *types.Type {
	name := t.name
	var args []*types.Type
	for _, arg := range t.args {
		args = append(args, x.resolve(arg))
	}
	if len(args) > 0 {
		name += fmt.Sprint("`", len(args))
	}
	class := x.findType(name)
	if class != nil && len(args) > 0 && len(args) == len(class.Args()) {
		class = class.Instantiate(args...)
	}
	if class == nil || class.IsOpen() {
		panic(failf("no type %s is loaded", t.name))
	}
	for _, suffix := range t.suffixes {
		if suffix == '[' {
			class = class.Vector()
		} else if class.IsValueType() {
			class = x.core().Nullable.Instantiate(class)
		}
	}
	class.Load()
	return class
}

// lookUp finds a variable, or a member that needs no qualifier.
func (x *evaluation) lookUp(name string) (_ Value, ok bool) {
	switch name {
	case "null":
		return Value{}, true
	case "true", "false":
		return x.boolean(name == "true"), true
	}
	if v, ok := x.scope.variable(name); ok {
		return v, true
	}
	if this, _ := x.scope.variable("this"); !this.IsNull() {
		if v, ok := x.member(x.Actual(this), name, x.scope.Thread); ok {
			return v, true
		}
	}
	for _, class := range x.scope.classes() {
		if v, ok := x.memberOf(class, nil, name, x.scope.Thread); ok {
			return v, true
		}
	}
	return Value{}, false
}

// A meaning is that of a name with or without dots: a value, a type, or else what may be the start of a type's name.
type meaning struct {
	value   Value
	class   *types.Type
	unknown string
}

func (x *evaluation) meaningOf(n *node) meaning {
	name := n.token.name()
	switch n.form {
	case nameForm:
		if v, ok := x.lookUp(name); ok {
			return meaning{value: v}
		}
		return x.typeOrUnknown(name)
	case memberForm:
		return x.memberMeaning(x.meaningOf(n.operands[0]), name)
	}
	return meaning{value: x.value(n)}
}

func (x *evaluation) memberMeaning(owner meaning, name string) meaning {
	switch {
	case owner.unknown != "":
		return x.typeOrUnknown(owner.unknown + "." + name)
	case owner.class == nil:
		return meaning{value: x.Member(owner.value, name)}
	}
	if v, ok := x.memberOf(owner.class, nil, name, x.scope.Thread); ok {
		return meaning{value: v}
	}
	class := nested(owner.class, name)
	if class == nil {
		panic(failf("%s has no static member %s", spell(owner.class), name))
	}
	return meaning{class: class}
}

func (x *evaluation) typeOrUnknown(name string) meaning {
	if class := x.findType(name); class != nil {
		return meaning{class: class}
	}
	return meaning{unknown: name}
}

func (m meaning) asValue() Value {
	switch {
	case m.unknown != "":
		panic(failf("the name %s does not exist here", m.unknown))
	case m.class != nil:
		panic(failf("%s is a type", spell(m.class)))
	}
	return m.value
}
