package debug

import (
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/typesys/types"
)

// The C# compiler's names for the fields of a state machine or a closure.
const (
	builderField = "<>t__builder"
	promiseField = "<>v__promiseOfValueOrEnd"
	stateField   = "<>1__state"
	thisField    = "<>4__this"
)

// sourceName returns a method's name as its author knows it, such as Shop.Cart.Add, also for a state machine's MoveNext.
func sourceName(image *metadata.Module, method metadata.Token) string {
	const deepest = 64 // A damaged module may nest a type in itself.
	name := image.MethodName(method)
	owner := image.Owner(method)
	if _, class := image.TypeName(owner); name == "MoveNext" && strings.HasPrefix(class, "<") {
		name = class
	}
	var parts []string
	for depth := 0; !owner.IsNil() && depth < deepest; depth++ {
		namespace, class := image.TypeName(owner)
		class, _, _ = strings.Cut(class, "`")
		if !strings.HasPrefix(class, "<") {
			parts = append(parts, class, namespace)
		}
		owner = image.EnclosingType(owner)
	}
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" })
	name = plainName(name)
	if rest, isConstructor := strings.CutPrefix(name, ".ctor"); isConstructor && len(parts) > 0 {
		name = parts[0] + rest
	}
	slices.Reverse(parts)
	return strings.Clone(strings.Join(append(parts, name), "."))
}

// plainName undoes the compiler's names: <M>d__1 is M, <M>b__1 is a lambda in M, and <M>g__F|1 a local function.
func plainName(name string) string {
	end := strings.LastIndexByte(name, '>')
	if !strings.HasPrefix(name, "<") || end < 0 {
		return name
	}
	outer := plainName(name[1:end])
	if function, ok := strings.CutPrefix(name[end+1:], "g__"); ok {
		function, _, _ = strings.Cut(function, "|")
		return outer + "." + function
	}
	if strings.HasPrefix(name[end+1:], "b__") {
		return outer + ".lambda"
	}
	return outer
}

// methodName is sourceName for any method.
func methodName(m *types.Method) string {
	if m.IsDynamic() || m.Token().IsNil() {
		return strings.Clone(m.Name())
	}
	return sourceName(m.Assembly().Module(), m.Token())
}

// isNamed reports whether a pattern is the end of a routine's name. It may leave out the method around a local function.
func (r *routine) isNamed(pattern string) bool {
	pattern, _, _ = strings.Cut(pattern, "(")
	pattern = strings.ReplaceAll(strings.TrimSpace(pattern), "::", ".")
	return r.name == pattern || strings.HasSuffix(r.name, "."+pattern)
}
