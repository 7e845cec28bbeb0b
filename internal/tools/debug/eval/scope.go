package eval

import (
	"slices"

	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A Scope gives names their meaning.
type Scope struct {
	// Variables has the outer ones first. One may be named "this".
	Variables []Named
	// Closures are where the compiler has put some of those. Local functions need them.
	Closures []Value
	// Class is the type whose members need no qualifier, or nil.
	Class *types.Type
	// Method gives type parameters their meaning. It may be nil.
	Method *types.Method
	// Imports are those of the method's assembly.
	Imports metadata.Imports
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

// namespaces returns those whose types need no qualifier.
func (s *Scope) namespaces() []string {
	all := []string{""}
	for _, class := range s.classes() {
		for namespace := class.Namespace(); namespace != ""; namespace, _ = types.SplitName(namespace) {
			all = append(all, namespace)
		}
	}
	return slices.Concat(all, s.Imports.Namespaces, []string{"System"})
}

// staticOwners returns the types whose static members need no qualifier.
func (s *Scope) staticOwners() []*types.Type {
	all := s.classes()
	for _, token := range s.Imports.Types {
		if class, err := types.Try(func() *types.Type { return s.Method.Assembly().Type(token, types.Generics{}) }); err == nil {
			all = append(all, class)
		}
	}
	return all
}
