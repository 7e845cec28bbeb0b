package eval

import (
	"fmt"
	"slices"

	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// An Item is a row of a debugger's tree of variables.
type Item struct {
	Name, Text, TypeName string
	// Path is an expression that gives its value, or "".
	Path        string
	Value       Value
	HasChildren bool

	view view
	// first and count say which elements an item of elementsView stands for.
	first, count int
	// proxied is the collection that those elements are a copy of, or null.
	proxied Value
	// entry, unless it is null, is the value in a dictionary that the row stands for.
	entry Value
}

// Variable returns what is changed when the row is.
func (item Item) Variable() Value {
	if item.entry.Type != nil {
		return item.entry
	}
	return item.Value
}

// A view says which children of its value an item has.
type view uint8

const (
	usualView view = iota
	// rawView ignores the type's DebuggerTypeProxy.
	rawView
	nonPublicView
	staticView
	elementsView
	// resultsView runs a sequence that holds no elements, such as a query.
	resultsView
)

// Describe makes the item for what a function gives, or for why it fails.
func (e *Evaluator) Describe(name, path string, get func() Value) Item {
	item := Item{Name: name}
	err := e.Try(func() {
		item.Value = get()
		item.Path = path
		item.TypeName = e.typeText(item.Value)
		item.HasChildren = e.hasChildren(e.Actual(item.Value))
		item.Text = e.Text(item.Value)
	})
	if err != nil {
		item.Text = errorText(err)
	}
	return item
}

func (e *Evaluator) typeText(v Value) string {
	if actual := e.Actual(v); actual.Type != v.Type && !v.Type.IsNullable() {
		return spell(v.Type) + " {" + spell(actual.Type) + "}"
	}
	return spell(v.Type)
}

func (e *Evaluator) hasChildren(v Value) bool {
	switch class := v.Type; {
	case v.IsNull():
		return false
	case class.IsArray():
		return e.Object(v).Len() > 0
	case class.Kind() == types.Pointer:
		return v.At.LoadAddr() != 0 && class.Elem().Kind() != types.Void
	case class.Kind() != types.Class && class.Kind() != types.ValueType:
		return false
	}
	return !v.Type.IsEnum() && !v.Type.Is(contract.Decimal) && v.Type != e.core().String && v.Type != e.core().Object
}

// Children returns the elements or the members of an item.
func (e *Evaluator) Children(item Item) []Item {
	v := e.Actual(item.Value)
	switch {
	case !e.hasChildren(v):
		return nil
	case item.entry.Type != nil:
		return e.members(v, "", usualView)
	case item.view == resultsView:
		return e.results(v)
	case item.view == elementsView && item.proxied.Type != nil:
		return e.throughProxy(item.proxied, item.Path, e.elements(v, "", item.first, item.count))
	case item.view == elementsView:
		return e.elements(v, item.Path, item.first, item.count)
	case v.Type.IsArray():
		return e.elements(v, item.Path, 0, e.Object(v).Len())
	case v.Type.Kind() == types.Pointer:
		return []Item{e.Describe("*", "", func() Value { return e.unary("*", v) })}
	case item.view != usualView:
		return e.members(v, item.Path, item.view)
	}
	var proxy Value
	if err := e.Try(func() { proxy = e.proxyOf(v) }); err != nil || proxy.IsNull() {
		return e.members(v, item.Path, usualView)
	}
	shown := e.rows(proxy, "", func(m member) bool { return m.isPublic && !m.isStatic })
	return append(e.throughProxy(v, item.Path, shown), group("Raw View", v, item.Path, rawView))
}

func group(name string, v Value, path string, kind view) Item {
	v.assign = nil
	return Item{Name: name, Path: path, Value: v, HasChildren: true, view: kind}
}

// elements puts those of a long array in groups.
func (e *Evaluator) elements(array Value, path string, first, count int) (all []Item) {
	const most = 100
	size := 1
	for count > size*most {
		size *= most
	}
	for i := first; i < first+count; i += size {
		if size == 1 {
			all = append(all, e.elementItem(array, path, i))
			continue
		}
		length := min(size, first+count-i)
		item := group(fmt.Sprintf("[%d..%d]", i, i+length-1), array, path, elementsView)
		item.first, item.count = i, length
		all = append(all, item)
	}
	return all
}

func (e *Evaluator) elementItem(array Value, path string, place int) Item {
	lengths, lowest := e.bounds(array)
	indexes := make([]int32, len(lengths))
	rest := int32(place)
	for i, length := range slices.Backward(lengths) {
		indexes[i] = lowest[i] + rest%length
		rest /= length
	}
	name := indexText(indexes)
	item := e.Describe(name, extend(path, name), func() Value { return e.Element(array, place) })
	// An entry of a dictionary names itself by its key.
	if v := e.Actual(item.Value); !v.IsNull() {
		if display, _ := displayOf(v.Type); display.Named["Name"].Text != "" {
			item.Name = e.Expand(ParseTemplate(display.Named["Name"].Text), scopeOf(v))
		}
	}
	return item
}

func extend(path, suffix string) string {
	if path == "" {
		return ""
	}
	return path + suffix
}

// IsAssignable reports whether [Evaluator.Assign] can change a value.
func (v Value) IsAssignable() bool { return v.assign != nil }
