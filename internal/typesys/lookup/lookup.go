// Package lookup finds types and members by the names that users give them, and spells them that way.
//
// A type is written as in C#: List<int>, byte[], int?, Outer.Inner. Its namespace may be left out. A member is
// Type::Name, with optional type arguments, parameter list and result: Json::Parse<int>(string, out int): bool.
// A name may hold * as a wildcard. A type of another assembly follows that one's name: List<[System.Text.Json]JsonElement>.
//
// Like package types, it panics with a [*types.Error] when something cannot be loaded.
package lookup

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A Finder looks in a program, and then in CoreLib.
type Finder struct{ Program *types.Assembly }

// Types returns the types that an assembly defines.
func Types(a *types.Assembly) (all []*types.Type) {
	for row := range a.Module().Rows(metadata.TableTypeDef).All() {
		all = append(all, a.Type(row, types.Generics{}))
	}
	return all
}

// A Member is the part of a pattern that follows "::".
type Member struct {
	Name string
	Args []*types.Type
	// Params counts only if HasParams is set, and Result only if it is not empty.
	Params    []string
	HasParams bool
	Result    string
}

// Split returns the types that a pattern's first part matches, and its second part.
func (f Finder) Split(pattern string) (owners []*types.Type, member Member, err error) {
	typePattern, rest, ok := strings.Cut(pattern, "::")
	if !ok {
		return nil, member, fmt.Errorf("%q is not of the form Type::Name", pattern)
	}
	member, err = f.ParseMember(rest)
	if err == nil {
		owners, err = f.TypesMatching(typePattern)
	}
	return owners, member, err
}

// ParseMember reads "Name<Args>(Params): Result".
func (f Finder) ParseMember(text string) (m Member, err error) {
	var params string
	text, params, m.HasParams = strings.Cut(text, "(")
	if m.HasParams {
		params, result, _ := strings.Cut(params, ")")
		m.Params = splitList(params)
		m.Result = strings.TrimLeft(result, ": ")
	}
	m.Name, m.Args, err = f.resolveArguments(strings.TrimSpace(text))
	return m, err
}

// MethodsOf returns the methods that a type itself declares, and that fit.
func (p Member) MethodsOf(owner *types.Type) (found []*types.Method) {
	for _, m := range owner.MethodsNamed(func(name string) bool { return isNamed(p.Name, name) }) {
		if len(p.Args) > 0 && len(p.Args) != len(m.Args()) {
			continue
		}
		if len(p.Args) > 0 {
			m = m.Instantiate(p.Args...)
		}
		if !p.HasParams || p.fits(m) {
			found = append(found, m)
		}
	}
	return found
}

// fits takes a signature that cannot be loaded for that of another overload.
func (p Member) fits(m *types.Method) bool {
	sig, err := types.Try(m.Signature)
	return err == nil && slices.EqualFunc(p.Params, sig.Params, spells) && (p.Result == "" || spells(p.Result, sig.Return))
}

// Methods returns the methods that match a pattern.
func (f Finder) Methods(pattern string) (found []*types.Method, err error) {
	owners, member, err := f.Split(pattern)
	for _, owner := range owners {
		found = append(found, member.MethodsOf(owner)...)
	}
	if err == nil && len(found) == 0 {
		err = f.NoMatch(pattern, owners)
	}
	return found, err
}

// A Matcher tells whether methods that a run has made match a pattern.
type Matcher struct {
	owners []*types.Type
	member Member
	// ownerName is the pattern's first part, and program the assembly that it was looked for in.
	ownerName string
	program   *types.Assembly
	// isAnyType says that the pattern names no type in particular, so that a dynamic method may match.
	isAnyType bool
}

// Matcher returns a Matcher for a pattern. Its type and name may also stand for all instantiations.
func (f Finder) Matcher(pattern string) (m Matcher, err error) {
	m.isAnyType = strings.HasPrefix(pattern, "*::")
	if !strings.Contains(pattern, "::") {
		m.isAnyType, pattern = true, "*::"+pattern
	}
	m.program = f.Program
	m.ownerName, _, _ = strings.Cut(strings.ReplaceAll(pattern, "+", "."), "::")
	m.owners, m.member, err = f.Split(pattern)
	return m, err
}

// Matches reports whether a method matches the pattern.
func (m Matcher) Matches(method *types.Method) bool {
	isOwner := func(t *types.Type) bool { return t == method.Owner() || t == method.Owner().Definition() }
	hasOwner := method.IsDynamic() && m.isAnyType || !method.IsDynamic() && slices.ContainsFunc(m.owners, isOwner)
	return hasOwner && m.matchesMember(method)
}

// MatchesAnywhere is Matches that also takes the methods of other assemblies than the program's and CoreLib, by their types' names.
func (m Matcher) MatchesAnywhere(method *types.Method) bool {
	if method.IsDynamic() || method.Assembly() == m.program || method.Assembly().IsCoreLib() {
		return m.Matches(method)
	}
	return endsAs(m.ownerName, method.Owner().Definition()) && m.matchesMember(method)
}

func (m Matcher) matchesMember(method *types.Method) bool {
	hasArgs := m.member.Args == nil || slices.Equal(m.member.Args, method.Args())
	return isNamed(m.member.Name, method.Name()) && hasArgs && (!m.member.HasParams || m.member.fits(method))
}

// isNamed matches a name, with or without the number of its type parameters.
func isNamed(pattern, name string) bool {
	bare, _, _ := strings.Cut(name, "`")
	if !strings.Contains(pattern, "*") {
		return pattern == name || pattern == bare
	}
	literal := strings.NewReplacer(`\`, `\\`, "[", `\[`, "?", `\?`, "/", "|").Replace(pattern)
	isMatch := func(name string) bool {
		is, _ := path.Match(literal, strings.ReplaceAll(name, "/", "|"))
		return is
	}
	return isMatch(name) || isMatch(bare)
}

// splitArguments parts "Name<A, B>". A name that the compiler made, such as <Main>$, has none.
func splitArguments(text string) (name string, args []string) {
	open := strings.IndexByte(text, '<')
	if open <= 0 || !strings.HasSuffix(text, ">") {
		return text, nil
	}
	return text[:open], splitList(text[open+1 : len(text)-1])
}

func (f Finder) resolveArguments(text string) (name string, args []*types.Type, err error) {
	name, spelled := splitArguments(text)
	for _, argument := range spelled {
		matches, err := f.TypesMatching(argument)
		if err != nil || len(matches) == 0 {
			return "", nil, cmp.Or(err, fmt.Errorf("there is no type %q", argument))
		}
		args = append(args, matches[0])
	}
	return name, args, nil
}

// splitList splits at the commas that are outside brackets.
func splitList(text string) (items []string) {
	depth, start := 0, 0
	for i, r := range text + "," {
		depth += strings.Count("<[", string(r)) - strings.Count(">]", string(r))
		if r == ',' && depth == 0 {
			items = append(items, strings.TrimSpace(text[start:i]))
			start = i + 1
		}
	}
	return slices.DeleteFunc(items, func(item string) bool { return item == "" })
}

// TypesMatching returns the types that a pattern names.
func (f Finder) TypesMatching(pattern string) (found []*types.Type, err error) {
	u := f.Program.Context().Universe()
	for suffix, wrap := range map[string]func(*types.Type) *types.Type{
		"[]": (*types.Type).Vector, "?": func(t *types.Type) *types.Type { return u.Core.Nullable.Instantiate(t) },
	} {
		if element, ok := strings.CutSuffix(pattern, suffix); ok {
			found, err = f.TypesMatching(element)
			for i, t := range found {
				found[i] = wrap(t)
			}
			return found, err
		}
	}
	if assembly, rest, ok := strings.Cut(pattern, "]"); ok && strings.HasPrefix(assembly, "[") {
		a, err := f.Program.Context().Load(types.AssemblyName{Name: assembly[1:]}, f.Program)
		if err != nil {
			return nil, err
		}
		return Finder{a}.TypesMatching(rest)
	}
	if id, ok := keywords[pattern]; ok {
		return []*types.Type{u.CoreType(id)}, nil
	}
	name, args, err := f.resolveArguments(pattern)
	for _, a := range []*types.Assembly{f.Program, u.CoreLib} {
		for _, t := range definitions(a, name, len(args)) {
			if len(args) == 0 {
				found = append(found, t)
			} else if len(args) == len(t.Args()) {
				found = append(found, t.Instantiate(args...))
			}
		}
		if len(found) > 0 {
			break
		}
	}
	return found, err
}

// definitions returns the type of a full name or, if there is none, all whose names end that way.
func definitions(a *types.Assembly, name string, arity int) (found []*types.Type) {
	exact := name
	if arity > 0 {
		exact = fmt.Sprint(name, "`", arity)
	}
	if t := a.FindType(exact); t != nil {
		return []*types.Type{t}
	}
	name = strings.ReplaceAll(name, "+", ".")
	module := a.Module()
	last := name[strings.LastIndexByte(name, '.')+1:]
	for row := range module.Rows(metadata.TableTypeDef).All() {
		if _, simple := module.TypeName(row); !strings.Contains(last, "*") && !isNamed(last, simple) {
			continue
		}
		if t := a.Type(row, types.Generics{}); endsAs(name, t) {
			found = append(found, t)
		}
	}
	return found
}

// NoMatch returns the error for a pattern that matches no member of some types, which lists the nearest names.
func (f Finder) NoMatch(pattern string, owners []*types.Type) error {
	if len(owners) == 0 {
		owners = Types(f.Program)
	}
	var names []string
	for _, owner := range owners {
		for _, m := range owner.Methods() {
			name := owner.FullName() + "::" + m.Name()
			if strings.Contains(pattern, "::"+m.Name()+"(") {
				name, _ = types.Try(func() string { return SpellMethod(m) })
			}
			names = append(names, name)
		}
	}
	slices.Sort(names)
	names = slices.Compact(names)
	slices.SortStableFunc(names, func(a, b string) int { return likeness(pattern, b) - likeness(pattern, a) })
	return fmt.Errorf("no method matches %q; the nearest are:\n  %s", pattern, strings.Join(names[:min(len(names), 5)], "\n  "))
}

// likeness counts the pattern's pairs of letters that a name has too.
func likeness(pattern, name string) (count int) {
	pattern = strings.ToLower(pattern)
	name = strings.ToLower(name)
	for i := range len(pattern) - 1 {
		if strings.Contains(name, pattern[i:i+2]) {
			count++
		}
	}
	return count
}
