package bindgen

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/vitro/vitro/internal/embed/bridge"
	"github.com/vitro/vitro/internal/embed/convert"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/lookup"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A wrapper is the Go type for a managed one.
type wrapper struct {
	managed *types.Type
	group   group
	// base is the wrapper that it embeds, and distantBase one that a method gives in place of that. Both may be nil.
	base, distantBase *wrapper
	// fields is nil unless it is a struct of public data.
	fields []field
	// inherited holds what an interface has from others.
	members, inherited []*member
	constants          []*constant
	// element is what it is a sequence of, or nil.
	element *types.Type
	// impl is nil unless Go can implement it.
	impl *implementation

	name string
	// These name the functions that cast to it and to its distant base, give its zero value, and range over it, if it has them.
	as, upcast, zero, all string
	// methods maps the names in its method set to the members that they call. It is nil until they are named.
	methods names
}

type field struct {
	convert.Member
	goName string
}

// A group is the wrappers that are named together. Those of a later group take no name from an earlier one.
type group struct {
	origin  origin
	library int
}

// An origin says why a type is wrapped.
type origin uint8

const (
	selected origin = iota
	needed
	instantiated
)

func (w *wrapper) isHandle() bool {
	return w.fields == nil && !w.managed.IsEnum() && (!w.managed.IsAbstract() || !w.managed.IsSealed())
}

func (g *generator) add(t *types.Type, in group) *wrapper {
	w := &wrapper{managed: t, group: in}
	for _, m := range dataOf(t) {
		w.fields = append(w.fields, field{Member: m})
	}
	g.wrapped[t] = w
	g.wrappers = append(g.wrappers, w)
	return w
}

// wrapperOf returns the wrapper for a type that the API uses, or nil if it gets none.
func (g *generator) wrapperOf(t *types.Type) *wrapper {
	// A generic type may use ever larger instantiations of itself.
	const deepest = 4
	switch {
	case g.wrapped[t] != nil:
		return g.wrapped[t]
	case !t.IsNamed() || !isPublic(t) || t.IsOpen() || t.IsByRefLike() || t.IsDelegate():
		return nil
	case convert.IsTuple(t), t.IsGeneric() && depthOf(t) <= deepest && isNameable(t):
		t.Load()
		return g.add(t, group{origin: instantiated})
	case !t.IsGeneric() && g.libraryOf(t) >= 0:
		t.Load()
		return g.add(t, group{needed, g.libraryOf(t)})
	}
	return nil
}

func isPublic(t *types.Type) bool {
	if t.Enclosing() != nil {
		return t.Flags().Visibility() == metadata.TypeNestedPublic && isPublic(t.Enclosing())
	}
	return t.Flags().Visibility() == metadata.TypePublic
}

// depthOf counts how deeply type arguments and elements nest in a type.
func depthOf(t *types.Type) (depth int) {
	if t.Elem() != nil {
		return depthOf(t.Elem()) + 1
	}
	for _, arg := range t.Args() {
		depth = max(depth, depthOf(arg)+1)
	}
	return depth
}

// isNameable reports whether package lookup can find a type from its spelling, and whether all of it is public.
func isNameable(t *types.Type) bool {
	if t.Kind() == types.Vector {
		return isNameable(t.Elem())
	}
	return t.IsNamed() && isPublic(t) && !slices.ContainsFunc(t.Args(), func(arg *types.Type) bool { return !isNameable(arg) })
}

// dataOf returns the members of a struct that is nothing but public fields and automatic properties, or nil.
func dataOf(t *types.Type) []convert.Member {
	if t.Kind() != types.ValueType || t.IsEnum() || t.Flags().Layout() == metadata.TypeExplicitLayout {
		return nil
	}
	members, _ := types.Try(func() []convert.Member { return convert.Members(t) })
	if isPlainData(t) {
		return slices.DeleteFunc(members, func(m convert.Member) bool { return !m.IsPublic })
	}
	var data []convert.Member
	for _, m := range members {
		isBackedByField := func(p convert.Member) bool { return p.Setter != nil && m.Name == "<"+p.Name+">k__BackingField" }
		property := slices.IndexFunc(members, isBackedByField)
		switch {
		case m.Field == nil:
		case !convert.IsBoxable(m.Type) || m.Type.IsDelegate() || !m.IsPublic && property < 0:
			return nil
		case m.IsPublic:
			data = append(data, m)
		default:
			data = append(data, members[property])
		}
	}
	return data
}

// isPlainData reports whether a type is one of the class library's structs of which Go needs only the fields.
func isPlainData(t *types.Type) bool { return convert.IsTuple(t) || t.Is(contract.KeyValuePair) }

// plan finds what each wrapper has, and with that the further wrappers that those need. Then it puts them in an order which
// does not change with that of the source.
func (g *generator) plan() {
	for i := 0; i < len(g.wrappers); i++ {
		w := g.wrappers[i]
		for i := range w.fields {
			g.attempt(titleOf(w.managed, w.fields[i].Name), func() { g.goType(w.fields[i].Type, eitherWay) })
		}
		if w.isHandle() {
			g.planBase(w)
			g.attempt(titleOf(w.managed, "GetEnumerator"), func() { w.element = g.elementOf(w.managed) })
		}
		if !isPlainData(w.managed) {
			g.planMembers(w)
		}
		if w.managed.IsInterface() {
			g.planInterface(w)
		}
	}
	for _, w := range g.wrappers {
		g.findOriginals(w)
	}
	slices.SortFunc(g.wrappers, func(a, b *wrapper) int {
		order := cmp.Or(cmp.Compare(a.group.origin, b.group.origin), a.group.library-b.group.library)
		if order == 0 && a.group.origin == instantiated {
			order = depthOf(a.managed) - depthOf(b.managed) // A tuple is named after its items.
		}
		if order != 0 {
			return order
		}
		byName := cmp.Compare(a.managed.String(), b.managed.String())
		return cmp.Or(byName, cmp.Compare(lookup.Qualify(a.managed), lookup.Qualify(b.managed)))
	})
}

// planBase keeps a large family of classes from embedding a base in another assembly. Go compiles two functions for each method that
// a struct gets by embedding, which for Roslyn's syntax nodes would double the time of a build.
func (g *generator) planBase(w *wrapper) {
	const mostSubclasses = 100
	t := w.managed
	w.base = g.baseOf(t)
	if w.base == nil || w.base.managed.Assembly() == t.Assembly() || t.IsSealed() {
		return
	}
	subclasses := 0
	for _, other := range lookup.Types(t.Assembly()) {
		if is, _ := types.Try(func() bool { return isPublic(other) && other != t && other.DerivesFrom(t) }); is {
			subclasses++
		}
	}
	if subclasses > mostSubclasses {
		w.base, w.distantBase = nil, w.base
	}
}

// baseOf returns the wrapper of the nearest base class that has one, or nil. System.Object's would hide the handle's field.
func (g *generator) baseOf(t *types.Type) *wrapper {
	for base := t.Base(); base != nil && base.Base() != nil; base = base.Base() {
		if w := g.wrapperOf(base); w != nil {
			return w
		}
	}
	return nil
}

// elementOf returns what a type yields, or nil if it is no sequence.
func (g *generator) elementOf(t *types.Type) *types.Type {
	element := cmp.Or(bridge.AsyncElementOf(t), convert.ElementOf(t))
	if element == nil || convert.IsMemory(t) {
		return nil
	}
	g.iteratorOver(element)
	return element
}

func (g *generator) write(w *wrapper) {
	switch t := w.managed; {
	case t.IsEnum():
		g.comment(w.name+" is the enum "+lookup.Spell(t)+".", "T:"+docOwner(t))
		g.printf("type %s %s\n", w.name, convert.GoScalar(t))
	case w.fields != nil:
		g.writeData(w)
	case w.isHandle():
		g.writeHandle(w)
	}
	if w.impl != nil && (w.impl.fitsHandle || g.isAnyUsed(w.impl.name, w.impl.constructor)) {
		g.writeImplementation(w)
	}
	for _, c := range w.constants {
		if g.isAnyUsed(c.goName) {
			g.comment(c.goName+" is "+c.title+".", c.doc)
			g.printf("const %s %s = %s\n", c.goName, g.goType(c.field.Type(), eitherWay), c.value)
		}
	}
	for _, m := range slices.Concat(w.members, w.inherited) {
		if g.isAnyUsed(m.goName, m.lazyName, m.optionsName) {
			g.writeMember(m, w)
		}
	}
}

func (g *generator) writeHandle(w *wrapper) {
	t := w.managed
	embedded := g.use(vitroPath, "*vitro.Object")
	if w.base != nil {
		embedded = g.mention(w.base)
	}
	zero := "null"
	if t.IsValueType() {
		zero = "its default"
	}
	g.comment(w.name+" is a handle to a "+lookup.Spell(t)+". The zero value is "+zero+".", "T:"+docOwner(t))
	g.printf("type %s struct {\n\t%s\n}\n", w.name, embedded)
	g.comment(w.as+" takes a handle for one to a "+w.name+". Each call checks that it is.", "")
	g.printf("func %s(object *vitro.Object) (as %s) {\n\tas.Object = object\n\treturn as\n}\n", w.as, w.name)
	if base := w.distantBase; base != nil && g.isAnyUsed(w.upcast) {
		g.comment(w.upcast+" returns it as its base class.", "")
		g.printf("func (o %s) %s() %s {\n\treturn %s(o.Object)\n}\n", w.name, w.upcast, g.mention(base), base.as)
	}
	if w.zero != "" && g.isAnyUsed(w.zero) {
		g.comment(w.zero+" returns the zero value in a runtime, so that its methods can be called.", "")
		g.writeConversion(w.zero, w, "", "result")
	}
	if w.all != "" && g.isAnyUsed(w.all) {
		g.comment(w.all+" ranges over its items. An error is the last step. The zero value has no items.", "")
		g.printf("func (o %s) %s(ctx context.Context) %s {\n", w.name, w.all, g.iteratorOver(w.element))
		items := g.useHelper(itemsHelper) + "[" + g.goType(w.element, eitherWay) + "]"
		g.printf("\treturn %s(ctx, %s, o.Object)\n}\n", items, g.method(t, bridge.ConvertName))
	}
}

// writeConversion writes a function that makes a handle of a Go value.
func (g *generator) writeConversion(name string, w *wrapper, params, value string) {
	g.printf("func %s(ctx context.Context, rt *vitro.Runtime%s) (result %s, err error) {\n", name, params, w.name)
	g.printf("\terr = %s.CallInto(ctx, rt, &result, vitro.Any(%s))\n", g.method(w.managed, bridge.ConvertName), value)
	g.printf("\treturn result, err\n}\n")
}

// fieldType falls back on a handle, since a copy of a struct must have all its fields.
func (g *generator) fieldType(f field) (spelled string) {
	if why := g.try(func() { spelled = g.goType(f.Type, eitherWay) }); why != "" {
		return g.use(vitroPath, "*vitro.Object")
	}
	return spelled
}

func (g *generator) writeData(w *wrapper) {
	owner := docOwner(w.managed)
	var fields []string
	for _, f := range w.fields {
		spelled := g.fieldType(f)
		if !strings.EqualFold(f.goName, f.Name) {
			spelled += " " + strconv.Quote("vitro:"+strconv.Quote(f.Name))
		}
		doc := cmp.Or(g.docs["F:"+owner+"."+f.Name], g.docs["P:"+owner+"."+f.Name])
		fields = append(fields, wrap("\t// ", doc)+"\t"+f.goName+" "+spelled+"\n")
	}
	g.comment(w.name+" is a copy of the struct "+lookup.Spell(w.managed)+".", "T:"+owner)
	g.printf("type %s struct {\n%s}\n", w.name, strings.Join(fields, "\n"))
}
