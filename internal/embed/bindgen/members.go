package bindgen

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/embed/bridge"
	"github.com/vitro/vitro/internal/embed/convert"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/lookup"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A member is one wrapper function.
type member struct {
	owner *types.Type
	// method is nil for a field.
	method *types.Method
	// target is what follows "::" in its name for vitro.NewMethod, and identity what it has in common with those that it overrides.
	target, identity string
	// name is what it has in common with its overloads.
	name, verb, doc string
	isStatic, isNew bool
	params          []param
	result          *types.Type
	// original is the same member in the wrapper of the interface that it is inherited from, or nil. They share their options.
	original *member

	// lazyName is that of the function which gives the result as an iterator, and optionsName that of a struct. Each may be "".
	goName, lazyName, optionsName string
	hasWrittenOptions             bool
}

type param struct {
	lookup.Param
	managed *types.Type
}

func (p param) nameWord() string { return exported(p.Name) }
func (p param) typeWord() string { return typeWord(p.managed) }

// isPointer reports whether something comes back through it.
func (p param) isPointer() bool { return p.managed.Kind() == types.ByRef && !p.IsIn() }

func (p param) isOptional() bool { return p.Flags.Has(metadata.ParamOptional) && !p.isPointer() }

// value returns the type of what it holds or refers to.
func (p param) value() *types.Type {
	if p.managed.Kind() == types.ByRef {
		return p.managed.Elem()
	}
	return p.managed
}

// paramsOf leaves out those that the context fills.
func paramsOf(m *types.Method) (all []param) {
	for i, described := range lookup.Params(m) {
		if t := m.Signature().Params[i]; !bridge.IsToken(t) {
			all = append(all, param{described, t})
		}
	}
	return all
}

func (m *member) title() string      { return lookup.Spell(m.owner) + "::" + m.target }
func (m *member) allParams() []param { return m.params }
func (m *member) required() []param {
	return slices.DeleteFunc(slices.Clone(m.params), param.isOptional)
}

// optionsType names the struct of its optional parameters, or is "".
func (m *member) optionsType() string { return cmp.Or(m.original, m).optionsName }

func (m *member) options() []param {
	return slices.DeleteFunc(slices.Clone(m.params), func(p param) bool { return !p.isOptional() })
}

// isSequence reports whether the result promises no more than to be enumerated, and so may be lazy.
func (m *member) isSequence() bool { return m.result.Is(contract.IEnumerable) }

// handles counts the parameters that are more than a number or text, which makes an overload the less usual one.
func (m *member) handles() (count int) {
	for _, p := range m.params {
		if convert.GoScalar(p.managed) == nil {
			count++
		}
	}
	return count
}

// titleOf names a member in the list of those that are skipped, where all instantiations share a line.
func titleOf(owner *types.Type, name string) string {
	return lookup.Spell(owner.Definition()) + "::" + name
}

func (g *generator) planMembers(w *wrapper) {
	t := w.managed
	for _, m := range t.Methods() {
		if m.IsPublic() {
			g.attempt(titleOf(t, m.Name()), func() { w.members = append(w.members, g.methodMember(m, w)...) })
		}
	}
	for _, f := range t.Fields() {
		if f.Flags().Access() == metadata.AccessPublic && !f.Flags().Has(metadata.FieldSpecialName) {
			g.attempt(titleOf(t, f.Name()), func() { g.planField(f, w) })
		}
	}
	sortMembers(w.members)
	// Type arguments can make two overloads the same, and then a call could not choose.
	counts := map[string]int{}
	for _, m := range w.members {
		counts[m.identity]++
	}
	w.members = slices.DeleteFunc(w.members, func(m *member) bool {
		return counts[m.identity] > 1 && !g.attempt(m.title(), func() { skip("another overload has the same parameters") })
	})
}

// sortMembers puts the overload with the fewest parameters first.
func sortMembers(all []*member) {
	slices.SortStableFunc(all, func(a, b *member) int {
		if a.name != b.name {
			return cmp.Compare(a.name, b.name)
		}
		return cmp.Or(len(a.params)-len(b.params), a.handles()-b.handles(), cmp.Compare(a.target, b.target))
	})
}

// methodMember returns nothing for what Go has in another form.
func (g *generator) methodMember(m *types.Method, w *wrapper) []*member {
	owner := m.Owner()
	sig := m.Signature()
	name := m.Name()
	made := &member{owner: owner, method: m, name: exported(name), verb: "calls", isStatic: m.IsStatic()}
	made.result = resultOf(sig.Return)
	_, made.target, _ = strings.Cut(lookup.SpellMethod(m), "::")
	made.identity = made.target
	made.doc = "M:" + docMethod(m)
	prefix, property, _ := strings.Cut(name, "_")
	switch isSpecial := m.Flags().Has(metadata.MethodSpecialName); {
	case m.IsGeneric():
		skip("it is generic; give its type arguments to vitro.Func")
	case m.IsStatic() && m.IsAbstract(), m.IsConstructor() && owner.IsAbstract():
		return nil
	case name == "GetEnumerator" && w.element != nil && (w.group.origin == instantiated || owner != w.managed):
		return nil
	case m.IsConstructor():
		made.name = ""
		made.verb = "makes an object with"
		made.isStatic = true
		made.isNew = true
		made.result = owner
	case !isSpecial:
	case !m.IsStatic() && slices.ContainsFunc(w.fields, func(f field) bool { return f.Name == property }):
		return nil
	case prefix == "remove":
		skip("each Go function becomes a new delegate, so none could be removed")
	case prefix == "get":
		made.name = exported(property)
		made.doc = "P:" + docOwner(owner) + "." + property
	case prefix == "set":
		made.name = "Set" + exported(property)
		made.doc = "P:" + docOwner(owner) + "." + property
	case property == "Implicit" || property == "Explicit":
		made.name = "To" + typeWord(sig.Return)
		if sig.Return == owner {
			made.name = "From" + typeWord(sig.Params[0])
		}
	default:
		made.name = exported(prefix + " " + property)
	}
	made.params = paramsOf(m)
	g.planSignature(made)
	return []*member{made}
}

// planSignature skips a member that Go has no types for, and otherwise adds the wrappers that it needs.
func (g *generator) planSignature(m *member) {
	for _, p := range m.params {
		g.spellParam(p)
	}
	g.results(m.result, toGo)
}

func (g *generator) planField(f *types.Field, w *wrapper) {
	owner := f.Owner()
	doc := "F:" + docOwner(owner) + "." + f.Name()
	switch {
	case f.Flags().Has(metadata.FieldLiteral):
		g.goType(f.Type(), eitherWay)
		value, _ := owner.Assembly().Module().ConstantOf(f.Token())
		made := &constant{field: f, title: lookup.Spell(owner) + "::" + f.Name(), doc: doc, value: spellConstant(value, f.Type())}
		w.constants = append(w.constants, made)
		return
	case !f.IsStatic() && w.fields != nil:
		return
	}
	getter := &member{owner: owner, target: f.Name(), identity: f.Name(), name: exported(f.Name()), verb: "reads", doc: doc}
	getter.isStatic = f.IsStatic()
	getter.result = f.Type()
	g.planSignature(getter)
	w.members = append(w.members, getter)
	if f.Flags().Has(metadata.FieldInitOnly) {
		return
	}
	setter := &member{owner: owner, target: f.Name(), identity: "set " + f.Name(), name: "Set" + getter.name, verb: "sets", doc: doc}
	setter.isStatic = f.IsStatic()
	setter.params = []param{{lookup.Param{Name: "value"}, f.Type()}}
	setter.result = f.Type().Universe().Core.Void
	w.members = append(w.members, setter)
}
