package bindgen

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/vitro/vitro/internal/embed/bridge"
	"github.com/vitro/vitro/internal/typesys/lookup"
	"github.com/vitro/vitro/internal/typesys/types"
)

// An implementation is the Go interface whose values can stand for a managed one.
type implementation struct {
	methods []callback
	// constructor names the function that makes a handle of such a value.
	name, constructor string
	// fitsHandle says that the wrapper is such a value too, so that a parameter can take both.
	fitsHandle bool
}

// A callback is a Go method that managed code calls.
type callback struct {
	goName string
	method *types.Method
}

// planInterface adds what an interface inherits, and how Go implements it.
func (g *generator) planInterface(w *wrapper) {
	// An interface comes before those that it extends, whose members it may hide.
	bases := slices.DeleteFunc(slices.Clone(w.managed.Interfaces()), func(t *types.Type) bool { return !isNameable(t) })
	slices.SortFunc(bases, func(a, b *types.Type) int {
		return cmp.Or(len(b.Interfaces())-len(a.Interfaces()), cmp.Compare(a.String(), b.String()))
	})
	isKnown := map[string]bool{}
	for _, m := range w.members {
		isKnown[m.identity] = true
	}
	for _, base := range bases {
		if g.libraryOf(base) >= 0 {
			g.wrapperOf(base)
		}
		for _, m := range base.Methods() {
			var found []*member
			if m.IsPublic() && !m.IsStatic() {
				g.attempt(titleOf(base, m.Name()), func() { found = g.methodMember(m, w) })
			}
			if len(found) > 0 && !isKnown[found[0].identity] {
				isKnown[found[0].identity] = true
				w.inherited = append(w.inherited, found[0])
			}
		}
	}
	sortMembers(w.inherited)
	g.attempt(lookup.Spell(w.managed.Definition())+", implemented in Go", func() { w.impl = g.implementationOf(w.managed) })
}

func (g *generator) findOriginals(w *wrapper) {
	for _, m := range w.inherited {
		if base := g.wrapped[m.owner]; base != nil {
			if index := slices.IndexFunc(base.members, func(other *member) bool { return other.method == m.method }); index >= 0 {
				m.original = base.members[index]
			}
		}
	}
}

func (g *generator) implementationOf(face *types.Type) *implementation {
	var abstract []*types.Method
	overloads := map[string]int{}
	for _, t := range append([]*types.Type{face}, face.Interfaces()...) {
		for _, m := range t.Methods() {
			if m.IsAbstract() {
				abstract = append(abstract, m)
				overloads[bridge.GoName(m)]++
			}
		}
	}
	made := &implementation{}
	for _, m := range abstract {
		name := bridge.GoName(m)
		if overloads[name] > 1 || slices.Contains(vetted, name) {
			name = bridge.GoOverloadName(m)
		}
		if m.IsGeneric() {
			m = bridge.WithObjects(m)
		}
		switch {
		case m == nil || m.IsStatic() || name != exported(name) || slices.Contains(vetted, name):
			skip("Go cannot have a method for its " + name)
		case m.Signature().Return.Kind() == types.ByRef || m.Signature().Return.IsByRefLike():
			skip("Go cannot return what its " + name + " does")
		}
		g.callbackSignature(m)
		twin := slices.IndexFunc(made.methods, func(other callback) bool { return other.goName == name })
		switch {
		case twin < 0:
			made.methods = append(made.methods, callback{name, m})
		case !made.methods[twin].method.Signature().Equal(m.Signature()):
			skip("two of its members would be the Go method " + name)
		}
	}
	slices.SortFunc(made.methods, func(a, b callback) int { return cmp.Compare(a.goName, b.goName) })
	return made
}

// callbackSignature spells what follows the name of a Go method that stands for a managed one.
func (g *generator) callbackSignature(m *types.Method) string {
	own := names{}
	params := []string{g.use("context", "ctx context.Context")}
	for i, p := range paramsOf(m) {
		spelled := g.goType(p.value(), toGo)
		if p.isPointer() {
			spelled = g.spellParam(p)
		}
		params = append(params, own.claim(strconv.Itoa(i), g.parameter(p.Name))+" "+spelled)
	}
	return "(" + strings.Join(params, ", ") + ") " + g.results(resultOf(m.Signature().Return), toManaged)
}

func (g *generator) nameImplementation(w *wrapper) {
	w.impl.name = g.names.claim("implements "+w.name, w.name+"Impl")
	w.impl.constructor = g.names.claim("new "+w.name, "New"+w.name)
	members := slices.Concat(w.members, w.inherited)
	w.impl.fitsHandle = len(w.impl.methods) > 0 && !slices.ContainsFunc(w.impl.methods, func(c callback) bool {
		return !slices.ContainsFunc(members, func(m *member) bool { return m.method == c.method && m.goName == c.goName && isSymmetric(m) })
	})
}

// isSymmetric reports whether a member surely has one Go signature, whichever side calls it.
func isSymmetric(m *member) bool {
	dependsOnWay := func(t *types.Type) bool { return isStream(t) || t.IsDelegate() }
	return !dependsOnWay(m.result) && !slices.ContainsFunc(m.params, func(p param) bool {
		t := p.value()
		isCopied := isAmong(t, sequences)
		return p.isOptional() || dependsOnWay(t) || t.IsInterface() && !isCopied
	})
}

func (g *generator) writeImplementation(w *wrapper) {
	impl := w.impl
	g.comment(impl.name+" is what a Go value needs to be a "+lookup.Spell(w.managed)+".", "")
	g.printf("type %s interface {\n", impl.name)
	for _, c := range impl.methods {
		g.printf("\t%s%s\n", c.goName, g.callbackSignature(c.method))
	}
	g.printf("}\n")
	g.comment(impl.constructor+" makes an object that calls a Go value's methods.", "")
	g.writeConversion(impl.constructor, w, ", impl "+impl.name, "impl")
}
