package eval

import (
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A member is a field or a property.
type member struct {
	name               string
	owner              *types.Type
	token              metadata.Token
	isPublic, isStatic bool
	get                func(e *Evaluator, this Value) Value
}

// A browsing is a DebuggerBrowsableState.
type browsing int

const (
	never      browsing = 0
	collapsed  browsing = 2
	rootHidden browsing = 3
)

func (m member) browsing() browsing {
	attribute, ok := m.owner.Assembly().Module().FindAttribute(m.token, diagnostics, "DebuggerBrowsableAttribute")
	if !ok {
		return collapsed
	}
	return browsing(metadata.ParseArguments(attribute.Value, metadata.ElementEnum).Fixed[0].Number)
}

// isUsual is false for what is private to the class library, unless that stands for the whole.
func (m member) isUsual() bool {
	return m.isPublic || !m.owner.Assembly().IsFramework() || m.browsing() == rootHidden
}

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
	if kind == usualView && isSequence(v.Type) {
		items = append(items, group(ResultsName, v, "", resultsView))
	}
	return items
}

// rows describes some members of a value, as their DebuggerBrowsable attributes say.
func (e *Evaluator) rows(v Value, path string, isWanted func(member) bool) (all []Item) {
	for _, m := range membersOf(v.Type) {
		state := m.browsing()
		if state == never || !isWanted(m) {
			continue
		}
		name := v.sourceNameOf(m.name)
		item := e.Describe(name, extend(path, "."+name), func() Value { return m.get(e, v) })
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
