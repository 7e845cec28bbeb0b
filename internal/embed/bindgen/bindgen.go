// Package bindgen writes typed Go wrappers for an assembly's public types.
//
// A class is a struct that embeds its base class, and at the root a handle. A struct of public data is a Go struct, and
// an enum a Go integer. Users' code depends on the names that are chosen here, so the rules for them must not change.
package bindgen

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/vitro/vitro/internal/embed/convert"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/typesys/lookup"
	"github.com/vitro/vitro/internal/typesys/types"
)

// Config says what to write.
type Config struct {
	Assembly *types.Assembly
	Package  string
	// Types, if not empty, holds patterns for those to wrap. Others are then plain handles.
	Types []string
	// Docs is the content of the assembly's XML documentation, or nil.
	Docs []byte
}

// Output is a Go file, and the members that it lacks.
type Output struct {
	Source []byte
	// Skipped has a line for each, with the reason.
	Skipped []string
}

type generator struct {
	Config
	docs    map[string]string
	wrapped map[*types.Type]*wrapper
	// names holds the package's own, and tuples the declarations that have been needed.
	names   names
	tuples  map[*types.Type]string
	text    strings.Builder
	methods []string
	skipped []string
	// The first two say which packages the types need. inDelegate lists the delegates that are being spelled.
	usesTime, usesVitro bool
	inDelegate          []*types.Type
}

// A wrapper is the Go type for a managed one.
type wrapper struct {
	name string
	// fields is nil unless it is a struct of public data.
	fields []convert.Member
	// methods maps the names in its method set to the members that they call. It is nil until it is written.
	methods names
}

// Generate returns the wrappers.
func Generate(config Config) (out Output, err error) {
	defer types.Catch(&err)
	if config.Package != identifier(config.Package) || slices.Contains(reserved, config.Package) {
		return out, fmt.Errorf("%q cannot be the name of a Go package", config.Package)
	}
	g := &generator{Config: config, wrapped: map[*types.Type]*wrapper{}, names: names{}, tuples: map[*types.Type]string{}}
	g.docs, err = readDocs(config.Docs)
	if err != nil {
		return out, fmt.Errorf("its XML documentation: %w", err)
	}
	all, err := g.selected()
	if err != nil {
		return out, err
	}
	for _, t := range all {
		g.declare(t)
	}
	for _, t := range all {
		g.write(t)
	}
	return Output{g.file(), g.skipped}, nil
}

func isPublic(t *types.Type) bool {
	if t.Enclosing() != nil {
		return t.Flags().Visibility() == metadata.TypeNestedPublic && isPublic(t.Enclosing())
	}
	return t.Flags().Visibility() == metadata.TypePublic
}

// selected returns the types in the order of their names, which does not change with that of the source.
func (g *generator) selected() (all []*types.Type, err error) {
	if len(g.Types) == 0 {
		all = lookup.Types(g.Assembly)
	}
	for _, pattern := range g.Types {
		found, err := lookup.Finder{Program: g.Assembly}.TypesMatching(pattern)
		found = slices.DeleteFunc(found, func(t *types.Type) bool { return t.Assembly() != g.Assembly || !isPublic(t) })
		if len(found) == 0 {
			return nil, cmp.Or(err, fmt.Errorf("it has no public type %q", pattern))
		}
		all = append(all, found...)
	}
	all = slices.DeleteFunc(all, func(t *types.Type) bool {
		return !isPublic(t) || !g.attempt(lookup.Spell(t), func() {
			t.Load()
			if t.IsOpen() {
				skip("it is generic; give its type arguments to vitro.Func")
			} else if t.IsByRefLike() {
				skip("it is a ref struct")
			}
		}) || t.IsDelegate()
	})
	if len(all) == 0 {
		return nil, errors.New("it has no public type to wrap")
	}
	slices.SortFunc(all, func(a, b *types.Type) int { return cmp.Compare(a.String(), b.String()) })
	return slices.Compact(all), nil
}

// A reason is why a member has no wrapper.
type reason string

func skip(why string) { panic(reason(why)) }

// attempt reports whether something could be wrapped, and otherwise notes why not.
func (g *generator) attempt(what string, wrap func()) (ok bool) {
	defer func() {
		failure := recover()
		why, isReason := failure.(reason)
		if err := types.AsError(failure); err != nil {
			why = reason(err.Message)
		} else if failure != nil && !isReason {
			panic(failure)
		}
		g.inDelegate = nil
		if !ok {
			g.skipped = append(g.skipped, oneLine(what+": "+string(why)))
		}
	}()
	wrap()
	return true
}

func (g *generator) declare(t *types.Type) {
	name := ""
	for outer := t; outer != nil; outer = outer.Enclosing() {
		name = exported(strings.Split(outer.Name(), "`")[0]) + name
	}
	g.wrapped[t] = &wrapper{name: g.names.claim(t.String(), name, exported(lookup.Spell(t))), fields: dataOf(t)}
}

// dataOf returns the members of a struct that is nothing but public fields and automatic properties, or nil.
func dataOf(t *types.Type) []convert.Member {
	if t.Kind() != types.ValueType || t.IsEnum() || t.Flags().Layout() == metadata.TypeExplicitLayout {
		return nil
	}
	members, _ := types.Try(func() []convert.Member { return convert.Members(t) })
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

func (g *generator) printf(format string, args ...any) { fmt.Fprintf(&g.text, format, args...) }

func (g *generator) write(t *types.Type) {
	w := g.wrapped[t]
	if w.methods != nil {
		return
	}
	w.methods = names{}
	switch base := g.baseOf(t); {
	case t.IsEnum():
		g.comment(w.name+" is the enum "+lookup.Spell(t)+".", "T:"+docName(t))
		g.printf("type %s %s\n", w.name, convert.GoScalar(t))
	case w.fields != nil:
		g.writeData(t, w)
	case t.IsAbstract() && t.IsSealed():
	case base != nil:
		g.write(base)
		w.methods = g.wrapped[base].methods.with(g.wrapped[base].name)
		g.writeHandle(t, w, g.wrapped[base].name)
	default:
		w.methods = w.methods.with("Object")
		g.writeHandle(t, w, "*vitro.Object")
	}
	g.writeMembers(t, w)
}

// baseOf returns the nearest base class that is wrapped, or nil. System.Object's wrapper would hide the handle's field.
func (g *generator) baseOf(t *types.Type) *types.Type {
	for base := t.Base(); base != nil; base = base.Base() {
		if g.wrapped[base] != nil && base.Base() != nil {
			return base
		}
	}
	return nil
}

func (g *generator) writeHandle(t *types.Type, w *wrapper, embedded string) {
	g.comment(w.name+" is a handle to a "+lookup.Spell(t)+". The zero value is null.", "T:"+docName(t))
	g.printf("type %s struct {\n\t%s\n}\n", w.name, embedded)
	g.usesVitro = true
	as := g.names.claim("as "+t.String(), "As"+w.name)
	g.comment(as+" takes a handle for one to a "+w.name+". Each call checks that it is.", "")
	g.printf("func %s(object *vitro.Object) (as %s) {\n\tas.Object = object\n\treturn as\n}\n", as, w.name)
}

func (g *generator) writeData(t *types.Type, w *wrapper) {
	var fields []string
	for _, m := range w.fields {
		name := w.methods.claim("field "+m.Name, exported(m.Name))
		spelled := "*vitro.Object"
		g.attempt(lookup.Spell(t)+"::"+m.Name, func() { spelled = g.goType(m.Type) })
		if !strings.EqualFold(name, m.Name) {
			spelled += " " + strconv.Quote("vitro:"+strconv.Quote(m.Name))
		}
		doc := cmp.Or(g.docs["F:"+docName(t)+"."+m.Name], g.docs["P:"+docName(t)+"."+m.Name])
		fields = append(fields, wrap("\t// ", doc)+"\t"+name+" "+spelled+"\n")
	}
	g.comment(w.name+" is a copy of the struct "+lookup.Spell(t)+".", "T:"+docName(t))
	g.printf("type %s struct {\n%s}\n", w.name, strings.Join(fields, "\n"))
}

func (g *generator) file() []byte {
	name := g.Assembly.Name().Name
	body := g.text.String()
	g.text.Reset()
	g.printf("// Code generated by vitro bind; DO NOT EDIT.\n")
	const condition = ", which must be loaded into the runtime that its functions are given."
	g.comment("Package "+g.Package+" calls the .NET assembly "+name+condition, "")
	g.printf("package %s\n", g.Package)
	imports := map[string]bool{"context": len(g.methods) > 0, "time": g.usesTime}
	var groups []string
	if used := slices.DeleteFunc([]string{"context", "time"}, func(path string) bool { return !imports[path] }); len(used) > 0 {
		groups = append(groups, "\t\""+strings.Join(used, "\"\n\t\"")+"\"\n")
	}
	if len(g.methods) > 0 || g.usesVitro {
		groups = append(groups, "\t\"github.com/vitro/vitro\"\n")
	}
	if len(groups) > 0 {
		g.printf("\nimport (\n%s)\n", strings.Join(groups, "\n"))
	}
	g.printf("%s", body)
	if len(g.methods) > 0 {
		g.printf("\nvar vitroMethods = [...]*vitro.Method{\n")
		for _, m := range g.methods {
			g.printf("\tvitro.NewMethod(%q, %q),\n", name, m)
		}
		g.printf("}\n")
	}
	if len(g.skipped) > 0 {
		g.printf("\n// These have no wrapper:\n//\n// %s\n", strings.Join(g.skipped, "\n// "))
	}
	return []byte(g.text.String())
}
