package eval

import (
	"slices"
	"strconv"
	"strings"

	"github.com/vitro/vitro/internal/typesys/types"
)

// proxyOf returns the object that a DebuggerTypeProxy attribute asks to be shown in place of a value, or null.
func (e *Evaluator) proxyOf(v Value) Value {
	owner, attribute := attributeOf(v.Type, "DebuggerTypeProxyAttribute")
	if owner == nil {
		return Value{}
	}
	name, assemblyName, isElsewhere := strings.Cut(attribute.TextArgument(), ", ")
	home := owner.Assembly()
	if isElsewhere {
		assemblyName, _, _ = strings.Cut(assemblyName, ",")
		home, _ = home.Context().Load(types.AssemblyName{Name: assemblyName}, home) // Without it, there is no proxy.
	}
	if home == nil || home.FindType(name) == nil {
		return Value{}
	}
	class := home.FindType(name)
	if class.IsGeneric() {
		if len(class.Args()) != len(owner.Args()) {
			return Value{}
		}
		class = class.Instantiate(owner.Args()...)
	}
	return e.construct(class, []Value{v})
}

// throughProxy makes the rows of a copy stand for the elements of the collection itself, where its indexer reaches them.
func (e *Evaluator) throughProxy(collection Value, path string, rows []Item) []Item {
	for i := range rows {
		row := &rows[i]
		row.Value.assign = nil
		row.proxied = collection
		index, err := strconv.Atoi(strings.Trim(row.Name, "[]"))
		switch {
		case row.view == elementsView:
			row.Path = path
		case row.Value.Type != nil && row.Value.Type.IsNamed() && row.Value.Type.Name() == "DebugViewDictionaryItem`2":
			e.linkEntry(row, path)
		case err == nil && isOneOf(collection.Type, "IList`1", "Span`1", "ReadOnlySpan`1"):
			row.Path = extend(path, row.Name)
			row.Value.assign = assignerAt(collection, e.int32(index))
		}
	}
	return rows
}

func (e *Evaluator) linkEntry(row *Item, path string) {
	key := e.Field(row.Value, "<Key>k__BackingField")
	row.entry = e.Field(row.Value, "<Value>k__BackingField")
	if row.entry.Type == nil {
		return
	}
	row.entry.assign = assignerAt(row.proxied, key)
	row.TypeName = e.typeText(row.entry)
	// The texts of other keys are no expressions.
	if key.Type == e.core().String || isNumeric(key.Type) && key.Type.Kind() != types.Char {
		row.Path = extend(path, row.Name)
	}
}

func assignerAt(collection, key Value) func(*Evaluator, Value) {
	return func(e *Evaluator, v Value) { e.Assign(e.index(collection, []Value{key}), v) }
}

func isOneOf(class *types.Type, names ...string) bool {
	return slices.ContainsFunc(supertypes(class), func(t *types.Type) bool { return slices.Contains(names, t.Name()) })
}

// isSequence is false for the collections that show their elements by a member.
func isSequence(class *types.Type) bool {
	showsElements := func(m member) bool { return m.browsing() == rootHidden }
	return isOneOf(class, "IEnumerable`1") && !slices.ContainsFunc(membersOf(class), showsElements)
}

// ResultsName is that of the row which runs a sequence when it is opened.
const ResultsName = "Results View"

// results stops after some elements, since a sequence may have no end.
func (e *Evaluator) results(sequence Value) []Item {
	const most = 1000
	linq := e.enumerable()
	if linq == nil {
		panic(failure("the program has been built without LINQ"))
	}
	first := e.callStatic(linq, "Take", []Value{sequence, e.int32(most + 1)})
	array := e.callStatic(linq, "ToArray", []Value{first})
	count := e.Object(array).Len()
	rows := e.throughProxy(first, "", e.elements(array, "", 0, min(count, most)))
	if count > most {
		return append(rows, Item{Name: "...", Text: "there are more"})
	}
	return rows
}

// enumerable returns nil if the program has been built without LINQ.
func (e *Evaluator) enumerable() *types.Type {
	linq, err := e.Thread.Types.Default.Load(types.AssemblyName{Name: "System.Linq"}, nil)
	if err != nil {
		return nil
	}
	return linq.FindType("System.Linq.Enumerable")
}
