package eval

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/typesys/types"
)

// tupleNames has the names of the elements of some tuple types. They belong to a declaration and to no type, so each value passes
// them on to those that are reached from it. It does not change.
type tupleNames map[*types.Type][]string

// directElements is how many a tuple holds itself. The others are in a further tuple.
const directElements = 7

func isTuple(class *types.Type) bool {
	return class != nil && class.IsNamed() && class.Assembly().IsCoreLib() && strings.HasPrefix(class.Name(), "ValueTuple`")
}

func lengthOf(tuple *types.Type) int {
	if args := tuple.Args(); len(args) > directElements {
		return directElements + lengthOf(args[directElements])
	}
	return len(tuple.Args())
}

// DeclaredBy gives a value the names that a field, a parameter or a property has for tuples. The token may be nil.
func (v Value) DeclaredBy(module *metadata.Module, token metadata.Token) Value {
	if token.IsNil() {
		return v
	}
	attribute, ok := module.FindAttribute(token, compilerServices, "TupleElementNamesAttribute")
	if !ok {
		return v
	}
	return v.WithTupleNames(attribute.TextsArgument())
}

// WithTupleNames takes the names of all elements in a value's type, those of the outer tuples first.
func (v Value) WithTupleNames(names []string) Value {
	if len(names) > 0 && v.Type != nil {
		own := tupleNames{}
		own.take(v.Type, names)
		v.tuples = own
	}
	return v
}

// take returns the names that a type leaves over.
func (n tupleNames) take(class *types.Type, names []string) []string {
	if class.Elem() != nil {
		return n.take(class.Elem(), names)
	}
	if isTuple(class) {
		count := min(lengthOf(class), len(names))
		n[class] = names[:count]
		names = names[count:]
	}
	if class.IsNamed() {
		for _, arg := range class.Args() {
			names = n.take(arg, names)
		}
	}
	return names
}

func (v Value) reachedFrom(origins ...Value) Value {
	for _, origin := range origins {
		if len(origin.tuples) > 0 {
			merged := maps.Clone(origin.tuples)
			maps.Copy(merged, v.tuples)
			v.tuples = merged
		}
	}
	return v
}

func itemName(index int) string { return fmt.Sprint("Item", index+1) }

// sourceNameOf returns what a member is called in the source.
func (v Value) sourceNameOf(member string) string {
	names := v.tuples[v.Type]
	number, err := strconv.Atoi(strings.TrimPrefix(member, "Item"))
	if err != nil || number > len(names) || names[number-1] == "" {
		return member
	}
	return names[number-1]
}

// tupleElement finds one by the name that it has in the source.
func (e *Evaluator) tupleElement(v Value, name string) (_ Value, ok bool) {
	index := slices.Index(v.tuples[v.Type], name)
	if index < 0 {
		return Value{}, false
	}
	return e.elementsOf(v)[index], true
}

func (e *Evaluator) elementsOf(tuple Value) (all []Value) {
	for i := range tuple.Type.Args() {
		if i == directElements {
			return append(all, e.elementsOf(e.Field(tuple, "Rest"))...)
		}
		all = append(all, e.Field(tuple, itemName(i)))
	}
	return all
}

func (e *Evaluator) tupleText(tuple Value) string {
	var texts []string
	for _, v := range e.elementsOf(tuple) {
		texts = append(texts, e.Text(v))
	}
	return "(" + strings.Join(texts, ", ") + ")"
}

func (e *Evaluator) newTuple(elements []Value) Value {
	if len(elements) > directElements {
		panic(unsupported("new tuples of more than seven elements"))
	}
	var args []*types.Type
	for _, v := range elements {
		args = append(args, e.typeOrObject(v))
	}
	return e.construct(e.systemType(fmt.Sprint("ValueTuple`", len(args))).Instantiate(args...), elements)
}

// convertsAsTuple reports whether each element of a value can become that of a tuple type.
func (e *Evaluator) convertsAsTuple(v Value, to *types.Type) bool {
	if !isTuple(v.Type) || !isTuple(to) || len(to.Args()) > directElements {
		return false
	}
	return slices.EqualFunc(e.elementsOf(v), to.Args(), func(v Value, to *types.Type) bool { return e.costOf(v, to) < impossible })
}
