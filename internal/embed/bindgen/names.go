package bindgen

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/embed/convert"
	"github.com/vitro/vitro/internal/typesys/lookup"
	"github.com/vitro/vitro/internal/typesys/types"
)

// Users' code depends on the names that are chosen here, and so on the order in which they are claimed.

// longestOverload bounds a name that lists parameters.
const longestOverload = 64

// vetted holds the names of methods for which "go vet" demands a signature of the standard library's.
var vetted = strings.Fields(`GobDecode GobEncode MarshalJSON MarshalXML ReadByte ReadRune UnmarshalJSON UnmarshalXML UnreadByte
	UnreadRune WriteByte`)

func (g *generator) nameAll() {
	for rest := g.wrappers; len(rest) > 0; {
		end := slices.IndexFunc(rest, func(w *wrapper) bool { return w.group != rest[0].group })
		if end < 0 {
			end = len(rest)
		}
		for _, w := range rest[:end] {
			g.nameType(w)
		}
		for _, w := range rest[:end] {
			g.nameMembers(w)
		}
		rest = rest[end:]
	}
	for _, w := range g.wrappers {
		for base := w.base; base != nil; base = base.base {
			w.yieldTo(base.name)
		}
	}
}

// bareName is a type's name after those of the types that it is nested in.
func bareName(t *types.Type) (name string) {
	for outer := t; outer != nil; outer = outer.Enclosing() {
		name = exported(strings.Split(outer.Name(), "`")[0]) + name
	}
	return name
}

func (g *generator) nameType(w *wrapper) {
	t := w.managed
	name := bareName(t)
	switch {
	case convert.IsTuple(t):
		name = "Tuple"
		for _, item := range w.fields {
			name += exported(strings.TrimPrefix(g.fieldType(item), "vitro."))
		}
	case w.group.origin == instantiated:
		name += "Of"
		for _, arg := range t.Args() {
			name += typeWord(arg)
		}
	}
	claimant := t.Assembly().Name().Name + " " + lookup.Qualify(t)
	w.name = g.names.claim(claimant, name, exported(lookup.Spell(t)))
}

// yieldTo renames a method that has the name of an embedded field. A base of a later group had no name when it was named.
func (w *wrapper) yieldTo(embedded string) {
	w.methods[embedded] = "a field"
	for _, m := range w.members {
		if !m.isStatic && m.goName == embedded {
			m.goName = w.methods.claim(m.identity, embedded)
		}
	}
}

// inheritedNames returns what a wrapper's methods must not be called, unless they override. They may hide those of a base in
// another group, so that their names do not depend on whether that is wrapped.
func (g *generator) inheritedNames(w *wrapper) names {
	taken := names{}
	if w.isHandle() {
		taken["Object"] = "a field"
	}
	for base := w.base; base != nil; base = base.base {
		if base.group == w.group {
			g.nameMembers(base)
			maps.Copy(taken, base.methods)
			taken[base.name] = "a field"
			break
		}
	}
	return taken
}

func (g *generator) nameMembers(w *wrapper) {
	if w.methods != nil {
		return
	}
	w.methods = g.inheritedNames(w)
	for i, f := range w.fields {
		w.fields[i].goName = w.methods.claim("field "+f.Name, exported(f.Name))
	}
	if w.isHandle() {
		w.as = g.names.claim("as "+w.name, "As"+w.name)
	}
	for _, c := range w.constants {
		c.goName = g.names.claim(w.name+" "+c.title, w.name+exported(c.field.Name()))
	}
	g.nameFunctions(w, w.members)
	g.nameFunctions(w, w.inherited)
	for _, m := range slices.Concat(w.members, w.inherited) {
		g.nameCompanions(w, m)
	}
	if w.isHandle() && w.managed.IsValueType() && convert.GoScalar(w.managed) == nil {
		w.zero = g.names.claim("zero "+w.name, "Zero"+w.name)
	}
	if w.distantBase != nil {
		w.upcast = w.methods.claim("its base", bareName(w.distantBase.managed))
	}
	if w.element != nil {
		w.all = w.methods.claim("its items", "All", "AllItems")
	}
	if w.impl != nil {
		g.nameImplementation(w)
	}
}

// scopeOf returns where a member's name lies, who claims it there, and what it is called if it has no overloads.
func (g *generator) scopeOf(w *wrapper, m *member) (scope names, claimant, plain string) {
	switch {
	case m.isNew:
		return g.names, w.name + " " + m.identity, "New" + w.name
	case m.isStatic:
		return g.names, w.name + " " + m.identity, w.name + m.name
	case slices.Contains(vetted, m.name):
		return w.methods, m.identity, m.name + "Value"
	}
	return w.methods, m.identity, m.name
}

// nameFunctions gives the plain name to the first of some overloads. The others list their parameters' names or else their
// types. Those that have options, or too much to list, come last and get what is left.
func (g *generator) nameFunctions(w *wrapper, all []*member) {
	overloads := map[string][]*member{}
	for _, m := range all {
		overloads[m.name] = append(overloads[m.name], m)
	}
	for _, m := range all {
		scope, claimant, plain := g.scopeOf(w, m)
		choices := []string{plain}
		if len(m.params) > 0 && len(m.options()) == 0 {
			choices = append(choices, listings(plain, m, overloads[m.name], (*member).allParams)...)
		}
		isLong := func(name string) bool { return name != plain && len(name) > longestOverload }
		free := slices.IndexFunc(choices, func(name string) bool { return scope[name] == "" || scope[name] == claimant })
		switch {
		case free >= 0 && !isLong(choices[free]):
			m.goName = scope.claim(claimant, choices[free])
		case free < 0 && len(m.options()) == 0 && !isLong(choices[len(choices)-1]):
			m.goName = scope.claim(claimant, choices...)
		}
	}
	for _, m := range all {
		if m.goName == "" {
			scope, claimant, plain := g.scopeOf(w, m)
			m.goName = scope.claim(claimant, briefNames(plain, m, overloads[m.name])...)
		}
	}
}

// listings returns a name with some parameters' names, unless another overload has the same, and one with their types.
func listings(plain string, m *member, overloads []*member, listed func(*member) []param) (choices []string) {
	byName := joined(listed(m), param.nameWord)
	hasTwin := slices.ContainsFunc(overloads, func(other *member) bool {
		return other != m && joined(listed(other), param.nameWord) == byName
	})
	if !hasTwin {
		choices = append(choices, plain+"With"+byName)
	}
	return append(choices, plain+"With"+joined(listed(m), param.typeWord))
}

func joined(params []param, word func(param) string) (all string) {
	for _, p := range params {
		all += word(p)
	}
	return all
}

// briefNames lists the required parameters if that is short. Otherwise it counts all, and adds what sets the member apart
// from the overloads that have as many.
func briefNames(plain string, m *member, overloads []*member) (choices []string) {
	if len(m.required()) == 0 {
		choices = []string{plain + "WithOptions"}
	} else if len(m.options()) > 0 {
		choices = listings(plain, m, overloads, (*member).required)
	}
	choices = slices.DeleteFunc(choices, func(name string) bool { return len(name) > longestOverload })
	counted := fmt.Sprint(plain, "With", len(m.params))
	isNoRival := func(other *member) bool { return other == m || len(other.params) != len(m.params) }
	rivals := slices.DeleteFunc(slices.Clone(overloads), isNoRival)
	for i, p := range m.params {
		// Each parameter that rules a rival out adds a word.
		left := slices.DeleteFunc(slices.Clone(rivals), func(other *member) bool { return other.params[i].managed != p.managed })
		isNameShared := slices.ContainsFunc(rivals, func(other *member) bool {
			return other.params[i].managed != p.managed && other.params[i].Name == p.Name
		})
		switch {
		case isNameShared:
			counted += p.typeWord()
		case len(left) < len(rivals):
			counted += p.nameWord()
		}
		rivals = left
	}
	return append(choices, counted)
}

// nameCompanions names a function's options, and its lazy form.
func (g *generator) nameCompanions(w *wrapper, m *member) {
	scope, claimant, _ := g.scopeOf(w, m)
	if m.isSequence() {
		m.lazyName = scope.claim("lazy "+claimant, m.goName+"Seq")
	}
	if len(m.options()) == 0 || m.original != nil {
		return
	}
	name := m.goName
	if !m.isStatic {
		name = w.name + name
	}
	name = strings.TrimSuffix(name, "WithOptions")
	m.optionsName = g.names.claim("options "+w.name+" "+m.identity, name+"Options", name+"Opts")
}
