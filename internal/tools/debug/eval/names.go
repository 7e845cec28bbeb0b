package eval

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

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

// assemblies returns the scope's own, which may be of another context, and those that are loaded.
func (x *evaluation) assemblies() []*types.Assembly {
	loaded := x.Thread.Types.Default.Assemblies()
	if x.scope.Class == nil {
		return loaded
	}
	return append([]*types.Assembly{x.scope.Class.Assembly()}, loaded...)
}

// findType returns nil if it knows no type of that name, which may have dots.
func (x *evaluation) findType(name string) *types.Type {
	if keyword, ok := keywords[name]; ok {
		return x.Thread.Types.CoreType(keyword)
	}
	if arg := x.scope.typeArgument(name); arg != nil {
		return arg
	}
	for _, class := range x.scope.classes() {
		if found := nested(class, name); found != nil {
			return found
		}
	}
	if token, ok := x.scope.Imports.Aliases[name]; ok {
		return x.scope.Method.Assembly().Type(token, types.Generics{})
	}
	assemblies := x.assemblies()
	for _, prefix := range x.scope.namespaces() {
		namespace, simple := types.SplitName(strings.TrimPrefix(prefix+"."+name, "."))
		for _, a := range assemblies {
			if token, ok := a.Module().FindType(namespace, simple); ok {
				return a.Type(token, types.Generics{})
			}
		}
	}
	if class := x.unloadedType(name); class != nil {
		return class
	}
	if outerName, simple := types.SplitName(name); outerName != "" {
		if outer := x.findType(outerName); outer != nil {
			return nested(outer, simple)
		}
	}
	return nil
}

// unloadedType finds LINQ, or a type that the scope's assembly uses in code which has not run yet. It may return nil.
func (x *evaluation) unloadedType(name string) *types.Type {
	if name == "Enumerable" || name == "System.Linq.Enumerable" {
		return x.enumerable()
	}
	if x.scope.Class == nil {
		return nil
	}
	own := x.scope.Class.Assembly()
	namespaces := x.scope.namespaces()
	for token := range own.Module().Rows(metadata.TableTypeRef).All() {
		namespace, simple := own.Module().TypeName(token)
		if namespace != "" && (simple == name && slices.Contains(namespaces, namespace) || namespace+"."+simple == name) {
			return own.Type(token, types.Generics{})
		}
	}
	return nil
}

func (x *evaluation) resolve(t typeName) *types.Type {
	name := t.name
	args := x.resolveAll(t.args)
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

func (x *evaluation) resolveAll(names []typeName) (all []*types.Type) {
	for _, name := range names {
		all = append(all, x.resolve(name))
	}
	return all
}

func (x *evaluation) variable(name string) (_ Value, ok bool) {
	if v := x.declared[name]; v != nil {
		return *v, true
	}
	return x.scope.variable(name)
}

// lookUp finds a variable, or a member that needs no qualifier.
func (x *evaluation) lookUp(name string) (_ Value, ok bool) {
	switch name {
	case "null":
		return Value{}, true
	case "true", "false":
		return x.boolean(name == "true"), true
	}
	if v, ok := x.variable(name); ok {
		return v, true
	}
	if this, _ := x.scope.variable("this"); !this.IsNull() {
		if v, ok := x.member(x.Actual(this), name, x.scope.Thread); ok {
			return v, true
		}
	}
	for _, class := range x.scope.staticOwners() {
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
	switch {
	case n.form == nameForm && len(n.class.args) > 0:
		return meaning{class: x.resolve(typeName{name: name, args: n.class.args})}
	case n.form == memberForm && len(n.class.args) > 0:
		return meaning{class: x.resolve(typeName{name: x.meaningOf(n.operands[0]).unknown + "." + name, args: n.class.args})}
	case n.form == nameForm:
		if v, ok := x.lookUp(name); ok {
			return meaning{value: v}
		}
		return x.typeOrUnknown(name)
	case n.form == memberForm:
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
