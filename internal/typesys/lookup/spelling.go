package lookup

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// keywords gives the types that C# has a word for.
var keywords = map[string]contract.Type{
	"bool": contract.Boolean, "byte": contract.Byte, "sbyte": contract.SByte, "char": contract.Char,
	"short": contract.Int16, "ushort": contract.UInt16, "int": contract.Int32, "uint": contract.UInt32,
	"long": contract.Int64, "ulong": contract.UInt64, "nint": contract.IntPtr, "nuint": contract.UIntPtr,
	"float": contract.Single, "double": contract.Double, "decimal": contract.Decimal, "string": contract.String,
	"object": contract.Object, "void": contract.Void,
}

func isKeyword(word string) bool {
	_, ok := keywords[word]
	return ok
}

func keywordOf(t *types.Type) string {
	for word, id := range keywords {
		if t.Is(id) {
			return word
		}
	}
	return ""
}

// dottedName is a definition's full name without its numbers of type parameters.
func dottedName(t *types.Type) string {
	name, _, _ := strings.Cut(t.Name(), "`")
	switch {
	case t.Enclosing() != nil:
		return dottedName(t.Enclosing()) + "." + name
	case t.Namespace() != "":
		return t.Namespace() + "." + name
	}
	return strings.Clone(name)
}

// Spell returns a type's full name as C# writes it.
func Spell(t *types.Type) string {
	switch word := keywordOf(t); {
	case word != "":
		return word
	case t.Kind() == types.ByRef:
		return "ref " + Spell(t.Elem())
	case t.Elem() != nil:
		return Spell(t.Elem()) + suffixOf(t)
	case !t.IsNamed():
		return t.String()
	case t.IsNullable():
		return Spell(t.NullableValue()) + "?"
	case t.IsGeneric():
		return dottedName(t) + "<" + spellAll(t.Args()) + ">"
	}
	return dottedName(t)
}

// Qualify is Spell for a type that is to be found in its own assembly. It says which assemblies its arguments are from.
func Qualify(t *types.Type) string {
	switch {
	case t.Elem() != nil && t.Kind() != types.ByRef:
		return Qualify(t.Elem()) + suffixOf(t)
	case !t.IsNamed() || !t.IsGeneric():
		return Spell(t)
	}
	var args []string
	for _, arg := range t.Args() {
		args = append(args, assemblyPrefix(arg)+Qualify(arg))
	}
	return dottedName(t) + "<" + strings.Join(args, ", ") + ">"
}

func assemblyPrefix(t *types.Type) string {
	switch {
	case t.Elem() != nil:
		return assemblyPrefix(t.Elem())
	case !t.IsNamed() || keywordOf(t) != "":
		return ""
	}
	return "[" + t.Assembly().Name().Name + "]"
}

func suffixOf(t *types.Type) string {
	if t.Kind() == types.Pointer {
		return "*"
	}
	return "[" + strings.Repeat(",", t.Rank()-1) + "]"
}

func spellAll(all []*types.Type) string {
	spelled := make([]string, len(all))
	for i, t := range all {
		spelled[i] = Spell(t)
	}
	return strings.Join(spelled, ", ")
}

// SpellMethod returns a pattern that tells a method from its overloads.
func SpellMethod(m *types.Method) string {
	name := Spell(m.Owner()) + "::" + m.Name()
	if m.IsGeneric() {
		name += "<" + spellAll(m.Args()) + ">"
	}
	name += "(" + spellAll(m.Signature().Params) + ")"
	if strings.HasPrefix(m.Name(), "op_") && strings.HasSuffix(m.Name(), "plicit") {
		name += ": " + Spell(m.Signature().Return)
	}
	return name
}

// endsAs reports whether a name, with dots only, is a definition's or the end of it.
func endsAs(name string, t *types.Type) bool {
	for _, full := range []string{dottedName(t), strings.ReplaceAll(t.FullName(), "+", ".")} {
		for ok := true; ok; _, full, ok = strings.Cut(full, ".") {
			if isNamed(name, full) {
				return true
			}
		}
	}
	return false
}

// spells reports whether some text names a type. It loads nothing.
func spells(text string, t *types.Type) bool {
	switch {
	case text == "*":
		return true
	case t.Kind() == types.ByRef:
		for _, modifier := range []string{"ref ", "out ", "in "} {
			if rest, ok := strings.CutPrefix(text, modifier); ok {
				return spells(rest, t.Elem())
			}
		}
		rest, ok := strings.CutSuffix(text, "&")
		return ok && spells(rest, t.Elem())
	case t.Elem() != nil:
		rest, ok := strings.CutSuffix(text, suffixOf(t))
		return ok && spells(rest, t.Elem())
	case !t.IsNamed():
		return text == t.String()
	case strings.HasSuffix(text, "?"):
		return t.IsNullable() && spells(text[:len(text)-1], t.NullableValue())
	case isKeyword(text):
		return text == keywordOf(t)
	case strings.HasSuffix(text, "*"):
		return false
	}
	name, args := splitArguments(text)
	return endsAs(strings.ReplaceAll(name, "+", "."), t) && (strings.Contains(name, "`") || slices.EqualFunc(args, t.Args(), spells))
}

// A Param is what metadata says of a parameter.
type Param struct {
	Name  string
	Flags metadata.ParamFlags
	Token metadata.Token
}

// Params describes a method's parameters, without its this. One that has no name is given its number.
func Params(m *types.Method) []Param {
	all := make([]Param, len(m.Signature().Params))
	for i := range all {
		all[i].Name = fmt.Sprint("p", i+1)
	}
	if m.Token().IsNil() {
		return all
	}
	module := m.Assembly().Module()
	for row := range module.Params(m.Token()).All() {
		if p := module.Param(row); p.Sequence > 0 && p.Sequence <= len(all) {
			all[p.Sequence-1].Flags, all[p.Sequence-1].Token = p.Flags, row
			if p.Name != "" {
				all[p.Sequence-1].Name = strings.Clone(p.Name)
			}
		}
	}
	return all
}

// IsOut reports whether a parameter that is a reference only gives a value back, and IsIn whether it only takes one.
func (p Param) IsOut() bool { return p.Flags.Has(metadata.ParamOut) && !p.Flags.Has(metadata.ParamIn) }

// IsIn is described at IsOut.
func (p Param) IsIn() bool { return p.Flags.Has(metadata.ParamIn) && !p.Flags.Has(metadata.ParamOut) }

// Title names a method for a listing, however little of it can be loaded.
func Title(m *types.Method) string {
	title, err := types.Try(func() string { return SpellMethod(m) })
	if err != nil {
		return m.String()
	}
	if m.IsDynamic() {
		return "dynamic " + title[strings.Index(title, "::")+len("::"):]
	}
	return title
}

// Name spells a type, a method or a field. Anything else spells itself.
func Name(entity fmt.Stringer) string {
	switch e := entity.(type) {
	case *types.Type:
		return Spell(e)
	case *types.Method:
		return Title(e)
	case *types.Field:
		return Spell(e.Owner()) + "::" + e.Name()
	}
	return entity.String()
}
