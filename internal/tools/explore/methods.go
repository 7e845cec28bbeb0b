package explore

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/typesys/lookup"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A listedMethod is an entry of the page's lists.
type listedMethod struct {
	Name string `json:"name"`
	// Params has the type parameters of its type, and then its own.
	Params []typeParam `json:"params"`
}

type typeParam struct {
	Name string `json:"name"`
	// Suggestion is an argument that its constraints admit, or "".
	Suggestion string `json:"suggestion"`
}

// A choice is a listed method, with a type as C# spells it for each of its Params.
type choice struct {
	Name string   `json:"name"`
	Args []string `json:"args"`
}

func methodsWithBodies(program *types.Assembly) (all []*types.Method) {
	for _, t := range lookup.Types(program) {
		for _, m := range t.Methods() {
			if m.HasBody() {
				all = append(all, m)
			}
		}
	}
	return all
}

// listMethods puts what the compiler made up last, but for top-level statements.
func listMethods(program *types.Assembly) []listedMethod {
	var written, made []listedMethod
	for _, m := range methodsWithBodies(program) {
		listed := listedMethod{Name: lookup.Title(m)}
		for _, param := range typeParamsOf(m) {
			listed.Params = append(listed.Params, typeParam{lookup.Spell(param), suggest(m, param)})
		}
		if m.IsConstructor() || strings.Contains(m.Owner().Name()+m.Name(), "<") && m.Name() != "<Main>$" {
			made = append(made, listed)
		} else {
			written = append(written, listed)
		}
	}
	return append(written, made...)
}

func typeParamsOf(m *types.Method) []*types.Type { return slices.Concat(m.Owner().Args(), m.Args()) }

func suggest(m *types.Method, param *types.Type) string {
	for _, name := range []string{"int", "string", "double", "object"} {
		isAdmitted, _ := types.Try(func() bool { // A constraint that cannot be loaded admits nothing.
			arg, _ := typeNamed(m.Assembly(), name) // It is a keyword.
			ofOwner := slices.Repeat([]*types.Type{arg}, len(m.Owner().Args()))
			own := slices.Repeat([]*types.Type{arg}, len(m.Args()))
			return param.Admits(arg, types.Generics{Type: ofOwner, Method: own})
		})
		if isAdmitted {
			return name
		}
	}
	return ""
}

// find takes a name from the list, or a pattern as the commands do.
func find(program *types.Assembly, name string) (*types.Method, error) {
	for _, t := range lookup.Types(program) {
		for _, m := range t.MethodsNamed(func(own string) bool { return strings.Contains(name, "::"+own) }) {
			if lookup.Title(m) == name {
				return m, nil
			}
		}
	}
	found, err := lookup.Finder{Program: program}.Methods(name)
	if err != nil {
		return nil, err
	}
	return found[0], nil
}

func typeNamed(program *types.Assembly, name string) (*types.Type, error) {
	found, err := lookup.Finder{Program: program}.TypesMatching(name)
	switch {
	case err != nil || len(found) == 0:
		return nil, cmp.Or(err, fmt.Errorf("there is no type %q in the program or CoreLib; name another assembly as [Assembly]Type", name))
	case found[0].IsOpen():
		return nil, fmt.Errorf("%s needs type arguments of its own", lookup.Spell(found[0]))
	}
	found[0].CheckConstraintsWithin()
	return found[0], nil
}

// instantiate gives a method, and its type, the arguments that the user named.
func instantiate(m *types.Method, names []string) (_ *types.Method, err error) {
	defer types.Catch(&err)
	if !m.IsOpen() {
		return m, nil
	}
	var args []*types.Type
	for i, param := range typeParamsOf(m) {
		if i >= len(names) || strings.TrimSpace(names[i]) == "" {
			return nil, fmt.Errorf("give a type for %s to see the code of %s", lookup.Spell(param), lookup.Title(m))
		}
		arg, err := typeNamed(m.Assembly(), strings.TrimSpace(names[i]))
		if err != nil {
			return nil, err
		}
		args = append(args, arg)
	}
	ofOwner := len(m.Owner().Args())
	if ofOwner > 0 {
		m = m.On(m.Owner().Instantiate(args[:ofOwner]...))
		m.Owner().CheckConstraints()
	}
	m = m.Instantiate(args[ofOwner:]...)
	m.CheckConstraints()
	return m, nil
}

// A methodIndex finds the program's methods by the names that a profile has for them.
type methodIndex struct {
	// choices has nil for a name that is known to be none of them.
	choices map[string]*choice
	// generic has the open methods, by their names without type arguments.
	generic map[string][]*types.Method
}

func indexMethods(program *types.Assembly) methodIndex {
	index := methodIndex{map[string]*choice{}, map[string][]*types.Method{}}
	for _, m := range methodsWithBodies(program) {
		title := lookup.Title(m)
		index.choices[title] = &choice{Name: title}
		if m.IsOpen() {
			bare, _ := splitTitle(title)
			index.generic[bare] = append(index.generic[bare], m)
		}
	}
	return index
}

// choiceOf gives the same pointer each time, or nil for a method that is not the program's.
func (index methodIndex) choiceOf(title string) *choice {
	found, isKnown := index.choices[title]
	if isKnown {
		return found
	}
	bare, args := splitTitle(title)
	for _, m := range index.generic[bare] {
		// An argument from another assembly cannot be found by its name alone. Then the first overload has to do.
		instance, err := instantiate(m, args)
		if found == nil || err == nil && lookup.Title(instance) == title {
			found = &choice{lookup.Title(m), args}
		}
	}
	index.choices[title] = found
	return found
}

// splitTitle makes "Box::Map" and [int, string] of "Box<int>::Map<string>(int)".
func splitTitle(title string) (bare string, args []string) {
	title, _, _ = strings.Cut(title, "(")
	owner, name, _ := strings.Cut(title, "::")
	owner, ofOwner := cutArguments(owner)
	name, own := cutArguments(name)
	return owner + "::" + name, append(ofOwner, own...)
}

// cutArguments reads from the end, since a name that the compiler made has angle brackets too.
func cutArguments(text string) (name string, args []string) {
	if !strings.HasSuffix(text, ">") {
		return text, nil
	}
	depth := 0
	end := len(text) - 1
	for i := end; i > 0; i-- {
		switch text[i] {
		case '>', ']':
			depth++
		case '<', '[':
			depth--
		}
		if depth == 0 || depth == 1 && text[i] == ',' {
			args = slices.Insert(args, 0, strings.TrimSpace(text[i+1:end]))
			end = i
		}
		if depth == 0 {
			return text[:i], args
		}
	}
	return text, nil
}
