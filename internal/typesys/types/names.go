package types

import (
	"fmt"
	"strings"
)

// A NameFormat says how much of a type's name to write. The values are those of CoreLib's TypeNameFormatFlags.
type NameFormat uint32

// The parts of a name. With none, a name is as Type.Name gives it.
const (
	FormatNamespace NameFormat = 1 << iota // the namespace, enclosing types and type arguments
	FormatFullInst                         // each type argument's assembly
	FormatAssembly                         // the type's own assembly

	// formatUnnested leaves out the types around the outermost, as the message of a failed cast does.
	formatUnnested NameFormat = 1 << 31
)

// maxNameLength cuts off names that double in length with each level of nesting.
const maxNameLength = 1 << 20

// Name returns t's simple name, such as List`1 or Int32[].
func (t *Type) Name() string {
	if t.def != nil {
		return t.def.name
	}
	return t.Format(0)
}

// Namespace returns the namespace that t's definition gives; a nested type normally has none.
func (t *Type) Namespace() string {
	if t.def == nil {
		return ""
	}
	return t.def.namespace
}

// FullName returns t's name with its namespace and enclosing types, but without type arguments.
func (t *Type) FullName() string {
	if t.def == nil {
		return t.String()
	}
	var w nameWriter
	w.qualified(t.def)
	return w.String()
}

// String returns t's name as Type.ToString gives it.
func (t *Type) String() string { return t.Format(FormatNamespace) }

// Format returns t's name in one of the forms that reflection uses.
func (t *Type) Format(f NameFormat) string {
	var w nameWriter
	w.name(t, f)
	return w.String()
}

// FormatArguments returns a list of type arguments in brackets, as it appears in a generic name.
func FormatArguments(args []*Type, f NameFormat) string {
	var w nameWriter
	w.arguments(args, f)
	return w.String()
}

type nameWriter struct{ strings.Builder }

func (w *nameWriter) name(t *Type, f NameFormat) {
	switch {
	case w.Len() > maxNameLength:
		return
	case t.elem != nil:
		w.name(t.elem, f&^FormatAssembly)
		w.WriteString(suffix(t))
	case t.param != nil:
		w.escaped(t.param.name)
		return
	case t.sig != nil:
		if f&FormatNamespace != 0 {
			w.name(t.sig.Return, f)
			w.parameters(t.sig.Params, f)
		}
		return
	default:
		w.named(t, f)
	}
	if f&FormatAssembly != 0 {
		w.WriteString(", " + t.Assembly().String())
	}
}

func (w *nameWriter) named(t *Type, f NameFormat) {
	switch {
	case f&formatUnnested != 0:
		w.WriteString(qualify(t.def.namespace, t.def.name))
	case f&FormatNamespace != 0:
		w.qualified(t.def)
	default:
		w.escaped(t.def.name)
	}
	bare := t.IsGenericDefinition() && f&FormatFullInst != 0
	if t.IsGeneric() && f&(FormatNamespace|FormatAssembly) != 0 && !bare {
		w.arguments(t.args, f)
	}
}

func (w *nameWriter) qualified(d *typeDef) {
	if d.enclosing != nil {
		w.qualified(d.enclosing)
		w.WriteByte('+')
	}
	if d.namespace != "" {
		w.escaped(d.namespace)
		w.WriteByte('.')
	}
	w.escaped(d.name)
}

func (w *nameWriter) arguments(args []*Type, f NameFormat) {
	w.WriteByte('[')
	for i, arg := range args {
		if i > 0 {
			w.WriteByte(',')
		}
		if f&FormatFullInst != 0 && !arg.IsParam() {
			w.WriteByte('[')
			w.name(arg, f|FormatNamespace|FormatAssembly)
			w.WriteByte(']')
		} else {
			w.name(arg, f&FormatNamespace)
		}
	}
	w.WriteByte(']')
}

func (w *nameWriter) parameters(params []*Type, f NameFormat) {
	w.WriteByte('(')
	for i, param := range params {
		if i > 0 {
			w.WriteString(", ")
		}
		w.name(param, f)
	}
	w.WriteByte(')')
}

// escaped protects the characters that mean something in a type name's grammar.
func (w *nameWriter) escaped(s string) {
	for {
		i := strings.IndexAny(s, `,[]&*+\`)
		if i < 0 {
			break
		}
		w.WriteString(s[:i] + `\` + s[i:i+1])
		s = s[i+1:]
	}
	w.WriteString(s)
}

// Unescape returns a name as metadata has it.
func Unescape(name string) string {
	var plain strings.Builder
	for i := 0; i < len(name); i++ {
		if name[i] == '\\' && i+1 < len(name) {
			i++
		}
		plain.WriteByte(name[i])
	}
	return plain.String()
}

func suffix(t *Type) string {
	switch {
	case t.kind == Pointer:
		return "*"
	case t.kind == ByRef:
		return "&"
	case t.kind == Array && t.rank == 1:
		return "[*]"
	}
	return "[" + strings.Repeat(",", t.Rank()-1) + "]"
}

// CastMessage returns the message of the InvalidCastException for casting a from to a to.
func CastMessage(from, to *Type) string {
	fromName := from.Format(FormatNamespace | formatUnnested)
	toName := to.Format(FormatNamespace | formatUnnested)
	if fromName != toName {
		return fmt.Sprintf("Unable to cast object of type '%s' to type '%s'.", fromName, toName)
	}
	return fmt.Sprintf("[A]%s cannot be cast to [B]%s. Type A %s. Type B %s.", fromName, toName, origin(from), origin(to))
}

func origin(t *Type) string {
	a := t.Assembly()
	place := "in a byte array"
	if path := a.ShownPath(); path != "" {
		place = fmt.Sprintf("at location '%s'", path)
	}
	return fmt.Sprintf("originates from '%s' in the context '%s' %s", a, a.context.name, place)
}

// String returns m's owner, name, type arguments and parameter types, or as much of that as can be loaded.
func (m *Method) String() string {
	var w nameWriter
	if m.owner != nil {
		w.name(m.owner, FormatNamespace)
		w.WriteString("::")
	}
	w.WriteString(m.def.name())
	if m.IsGeneric() {
		w.arguments(m.Args(), FormatNamespace)
	}
	if sig, err := Try(m.Signature); err == nil {
		w.parameters(sig.Params, FormatNamespace)
	}
	return w.String()
}

// String returns f's owner and name.
func (f *Field) String() string { return f.owner.String() + "::" + f.def.name() }

// String returns the return type and the parameter types.
func (s *Signature) String() string {
	var w nameWriter
	if s.HasThis() {
		w.WriteString("instance ")
	}
	w.name(s.Return, FormatNamespace)
	w.parameters(s.Params, FormatNamespace)
	return w.String()
}
