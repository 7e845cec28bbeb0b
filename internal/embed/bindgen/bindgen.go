// Package bindgen writes typed Go wrappers for the public types of some assemblies.
//
// A class is a struct that embeds its base class, and at the root a handle. A struct of public data is a Go struct, and
// an enum a Go integer.
//
// It works in three steps. Planning lists each type's members, and spells their signatures to find the types that they need.
// Naming gives all of them their Go names. Writing spells them again, into the file.
package bindgen

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/typesys/lookup"
	"github.com/vitro/vitro/internal/typesys/types"
)

// Config says what to write.
type Config struct {
	// Of two types that would have one name, that of the earlier of the Libraries gets it.
	Libraries []Library
	Package   string
	// Types, if not empty, holds patterns for those to wrap. The types that they need come along.
	Types []string
	// Used, if not nil, holds the identifiers of some Go code. What that cannot be using is left out, and the rest keeps its names.
	Used map[string]bool
}

// A Library is an assembly to wrap.
type Library struct {
	Assembly *types.Assembly
	// Docs is the content of its XML documentation, or nil.
	Docs []byte
}

// Output is a Go file, and the members that it lacks.
type Output struct {
	Source []byte
	// Skipped has a line for each, with the reason.
	Skipped []string
	// Calls counts the members that it can call.
	Calls int
}

type generator struct {
	Config
	docs map[string]string
	// wrappers holds the values of wrapped, in the order in which they were found, and after planning in that of the file.
	wrappers []*wrapper
	wrapped  map[*types.Type]*wrapper
	// names holds the package's own.
	names   names
	skipped []string
	// inDelegate lists the delegates that are being spelled.
	inDelegate []*types.Type
	file       file
}

// Generate returns the wrappers.
func Generate(config Config) (out Output, err error) {
	defer types.Catch(&err)
	if config.Package != identifier(config.Package) || slices.Contains(reserved, config.Package) {
		return out, fmt.Errorf("%q cannot be the name of a Go package", config.Package)
	}
	g := &generator{Config: config, docs: map[string]string{}, wrapped: map[*types.Type]*wrapper{}, names: names{}}
	for _, library := range g.Libraries {
		if err := readDocs(g.docs, library.Docs); err != nil {
			return out, fmt.Errorf("the XML documentation of %s: %w", library.Assembly.Name().Name, err)
		}
	}
	if err := g.selectTypes(); err != nil {
		return out, err
	}
	g.plan()
	g.nameAll()
	g.writeAll()
	slices.Sort(g.skipped)
	g.skipped = slices.Compact(g.skipped)
	return Output{g.source(), g.skipped, len(g.file.methods)}, nil
}

// selectTypes adds the wrappers that were asked for.
func (g *generator) selectTypes() error {
	var all []*types.Type
	if len(g.Types) == 0 {
		for _, library := range g.Libraries {
			all = append(all, slices.DeleteFunc(lookup.Types(library.Assembly), func(t *types.Type) bool { return !isPublic(t) })...)
		}
	}
	for _, pattern := range g.Types {
		found, err := g.typesMatching(pattern)
		if err != nil {
			return err
		}
		all = append(all, found...)
	}
	for _, t := range all {
		g.attempt(lookup.Spell(t), func() {
			t.Load()
			switch {
			case t.IsDelegate(), g.wrapped[t] != nil:
			case t.IsOpen():
				skip("it is generic; the instantiations that the API uses have wrappers, and --type adds others")
			case t.IsByRefLike():
				skip("it is a ref struct")
			case !isNameable(t):
				skip("a wrapper cannot name its type arguments")
			default:
				g.add(t, group{selected, g.libraryOf(t)})
			}
		})
	}
	if len(g.wrappers) == 0 {
		return errors.New(strings.Join(append([]string{"it has no public type to wrap"}, g.skipped...), "\n"))
	}
	return nil
}

func (g *generator) typesMatching(pattern string) (all []*types.Type, failure error) {
	for _, library := range g.Libraries {
		found, err := lookup.Finder{Program: library.Assembly}.TypesMatching(pattern)
		failure = cmp.Or(failure, err)
		isOther := func(t *types.Type) bool { return t.Assembly() != library.Assembly || !isPublic(t) }
		all = append(all, slices.DeleteFunc(found, isOther)...)
	}
	if len(all) == 0 {
		return nil, cmp.Or(failure, fmt.Errorf("it has no public type %q", pattern))
	}
	return all, nil
}

// libraryOf returns the index of the library that defines a type, or -1.
func (g *generator) libraryOf(t *types.Type) int {
	return slices.IndexFunc(g.Libraries, func(library Library) bool { return library.Assembly == t.Assembly() })
}

// A reason is why a member has no wrapper.
type reason string

func skip(why string) { panic(reason(why)) }

// try returns why something could not be wrapped, or "".
func (g *generator) try(wrap func()) (why reason) {
	defer func() {
		g.inDelegate = nil
		failure := recover()
		why, _ = failure.(reason)
		if err := types.AsError(failure); err != nil {
			why = reason(err.Message)
		} else if failure != nil && why == "" {
			panic(failure)
		}
	}()
	wrap()
	return ""
}

// attempt reports whether something could be wrapped, and otherwise notes why not.
func (g *generator) attempt(what string, wrap func()) (ok bool) {
	why := g.try(wrap)
	if why != "" && g.mayBeMissed(what) {
		g.skipped = append(g.skipped, oneLine(what+": "+string(why)))
	}
	return why == ""
}
