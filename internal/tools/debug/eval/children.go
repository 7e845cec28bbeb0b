package eval

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/vitro/vitro/internal/format/metadata"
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
	case item.view == elementsView && item.proxied.Type != nil:
		return throughProxy(item.proxied, e.elements(v, item.Path, item.first, item.count))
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
	return append(throughProxy(v, shown), group("Raw View", v, item.Path, rawView))
}

// throughProxy keeps a change to a row from going to a copy.
func throughProxy(collection Value, rows []Item) []Item {
	for i := range rows {
		rows[i].Value.assign = assignerThrough(collection, rows[i])
		rows[i].proxied = collection
	}
	return rows
}

// assignerThrough returns what changes an element of a list by its indexer, or nil for any other row of a proxy.
func assignerThrough(collection Value, row Item) func(*Evaluator, Value) {
	index, err := strconv.Atoi(strings.Trim(row.Name, "[]"))
	isList := func(t *types.Type) bool { return t.Name() == "IList`1" || t.Name() == "Span`1" }
	if err != nil || !slices.ContainsFunc(supertypes(collection.Type), isList) {
		return nil
	}
	return func(e *Evaluator, v Value) {
		at := e.fromNumber(number{kind: types.Int32, bits: uint64(index)}, e.core().Int32)
		e.Assign(e.index(collection, []Value{at}), v)
	}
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

// A member is a field or a property.
type member struct {
	name               string
	owner              *types.Type
	token              metadata.Token
	isPublic, isStatic bool
	get                func(e *Evaluator, this Value) Value
}

// isUsual is false for what is private to the class library.
func (m member) isUsual() bool { return m.isPublic || !m.owner.Assembly().IsFramework() }

// membersOf leaves out those that are hidden by another, and those that the compiler has made up.
func membersOf(class *types.Type) (all []member) {
	seen := map[string]bool{}
	add := func(m member) {
		if !seen[m.name] && !strings.ContainsAny(m.name, "<.") && m.name != "EqualityContract" {
			all = append(all, m)
		}
		seen[m.name] = true
	}
	for _, owner := range ancestors(class) {
		for _, p := range propertiesOf(owner) {
			if !p.isIndexer() {
				add(member{p.name, owner, p.token, p.getter.IsPublic(), p.getter.IsStatic(), p.get})
			}
		}
		for _, f := range owner.Fields() {
			token := f.Token()
			// The compiler marks the field of a primary constructor's parameter as never to be shown, under the name that it has made up.
			if FieldName(f) != f.Name() {
				token = 0
			}
			add(member{FieldName(f), owner, token, f.Flags().Access() == metadata.AccessPublic, f.IsStatic(), fieldGetter(f)})
		}
	}
	return all
}

func (p property) get(e *Evaluator, this Value) Value { return e.get(p, this) }

func fieldGetter(f *types.Field) func(*Evaluator, Value) Value {
	return func(e *Evaluator, this Value) Value {
		if f.IsStatic() {
			return e.staticField(f, nil)
		}
		return e.InstanceField(this, f)
	}
}

func (m member) viewOf() view {
	switch {
	case m.isStatic:
		return staticView
	case !m.isUsual():
		return nonPublicView
	}
	return usualView
}

func (e *Evaluator) members(v Value, path string, kind view) []Item {
	if kind == nonPublicView || kind == staticView {
		return e.rows(v, path, func(m member) bool { return m.viewOf() == kind })
	}
	items := e.rows(v, path, func(m member) bool { return m.viewOf() == usualView })
	all := membersOf(v.Type)
	if slices.ContainsFunc(all, func(m member) bool { return m.viewOf() == staticView }) {
		items = append(items, group("Static members", v, path, staticView))
	}
	if slices.ContainsFunc(all, func(m member) bool { return m.viewOf() == nonPublicView }) {
		items = append(items, group("Non-public members", v, path, nonPublicView))
	}
	return items
}

// rows describes some members of a value, as their DebuggerBrowsable attributes say.
func (e *Evaluator) rows(v Value, path string, isWanted func(member) bool) (all []Item) {
	const never, collapsed, rootHidden = 0, 2, 3
	for _, m := range membersOf(v.Type) {
		state := collapsed
		if attribute, ok := m.owner.Assembly().Module().FindAttribute(m.token, diagnostics, "DebuggerBrowsableAttribute"); ok {
			state = metadata.ParseArguments(attribute.Value, metadata.ElementEnum).Fixed[0].Number
		}
		if state == never || !isWanted(m) {
			continue
		}
		item := e.Describe(m.name, extend(path, "."+m.name), func() Value { return m.get(e, v) })
		if state == rootHidden && item.Value.Type != nil && e.depth == 0 {
			all = append(all, e.hiddenRootChildren(item)...)
		} else {
			all = append(all, item)
		}
	}
	return all
}

// hiddenRootChildren counts as a level, so that an object which holds itself so is not opened for ever.
func (e *Evaluator) hiddenRootChildren(item Item) []Item {
	e.depth++
	defer func() { e.depth-- }()
	return e.Children(item)
}

// IsAssignable reports whether [Evaluator.Assign] can change a value.
func (v Value) IsAssignable() bool { return v.assign != nil }
