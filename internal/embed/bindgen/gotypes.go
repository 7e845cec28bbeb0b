package bindgen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/embed/bridge"
	"github.com/vitro/vitro/internal/embed/convert"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/lookup"
	"github.com/vitro/vitro/internal/typesys/types"
)

// The class library's collections that are copied. Any other is a handle.
var (
	sequences = []contract.Type{
		contract.IEnumerable, contract.ICollection, contract.IReadOnlyCollection, contract.IList, contract.IReadOnlyList,
		contract.List, contract.ISet, contract.IReadOnlySet, contract.HashSet,
	}
	dictionaries = []contract.Type{contract.IDictionary, contract.IReadOnlyDictionary, contract.Dictionary}
)

func isAmong(t *types.Type, all []contract.Type) bool { return slices.ContainsFunc(all, t.Is) }

// goType spells the Go type for a managed one.
func (g *generator) goType(t *types.Type) string {
	switch scalar := convert.GoScalar(t); {
	case t == t.Universe().Core.Object:
		return "any"
	case g.wrapped[t] != nil && (scalar == nil || t.IsEnum()): // CoreLib's numbers have wrappers, for their methods only
		return g.wrapped[t].name
	case t.Kind() == types.Char:
		return "rune"
	case t.Kind() == types.UInt8:
		return "byte"
	case scalar != nil:
		g.usesTime = g.usesTime || scalar.PkgPath() == "time"
		return scalar.String()
	case t.IsNullable():
		return "*" + g.goType(t.NullableValue())
	case t.Is(contract.ReadOnlySpan) && t.Args()[0].Kind() == types.Char:
		return "string"
	case t.Kind() == types.Vector, convert.IsSpan(t), convert.IsMemory(t), isAmong(t, sequences):
		return "[]" + g.goType(convert.ElementOf(t))
	case isAmong(t, dictionaries) && convert.GoScalar(t.Args()[0]) != nil:
		return "map[" + g.goType(t.Args()[0]) + "]" + g.goType(t.Args()[1])
	case convert.IsTuple(t):
		return g.tuple(t)
	case t.IsDelegate() && !slices.Contains(g.inDelegate, t):
		return g.funcType(t)
	case !convert.IsBoxable(t):
		skip("Go has no type for " + lookup.Spell(t))
	}
	g.usesVitro = true
	if t.Is(contract.Decimal) {
		return "vitro.Decimal"
	}
	return "*vitro.Object"
}

func (g *generator) tuple(t *types.Type) string {
	if g.tuples[t] == "" {
		var name string
		var fields []string
		for i, item := range t.Args() {
			spelled := g.goType(item)
			name += exported(strings.TrimPrefix(spelled, "vitro."))
			fields = append(fields, fmt.Sprintf("\tItem%d %s\n", i+1, spelled))
		}
		g.tuples[t] = g.names.claim(t.String(), "Tuple"+name)
		g.comment(g.tuples[t]+" is a copy of a "+lookup.Spell(t)+".", "")
		g.printf("type %s struct {\n%s}\n", g.tuples[t], strings.Join(fields, ""))
	}
	return g.tuples[t]
}

func (g *generator) funcType(delegate *types.Type) string {
	g.inDelegate = append(g.inDelegate, delegate)
	sig := calltarget.InvokeMethod(delegate).Signature()
	params := []string{"context.Context"}
	for _, param := range sig.Params {
		if param.Kind() == types.ByRef {
			params = append(params, "*"+g.goType(param.Elem()))
		} else if !bridge.IsToken(param) {
			params = append(params, g.goType(param))
		}
	}
	results := "error"
	if result := resultOf(sig.Return); result.Kind() != types.Void {
		results = "(" + g.goType(result) + ", error)"
	}
	g.inDelegate = g.inDelegate[:len(g.inDelegate)-1]
	return "func(" + strings.Join(params, ", ") + ") " + results
}

// resultOf returns what a caller gets from a method that returns a type.
func resultOf(t *types.Type) *types.Type {
	if t.Kind() == types.ByRef {
		return t.Elem()
	}
	if awaited := bridge.Awaited(t); awaited != nil {
		return awaited
	}
	return t
}

// plainKind names the kind of Value that a type is passed in without reflection, and the Go type of that. Both are ""
// if there is none.
func plainKind(t *types.Type) (kind, goType string) {
	switch integer := convert.IntegerOf(t); {
	case integer.IsSigned || t.Kind() == types.Char:
		return "Int", "int64"
	case integer.Size > 0:
		return "Uint", "uint64"
	case t.Kind() == types.Float32 || t.Kind() == types.Float64:
		return "Float", "float64"
	case t.Kind() == types.Boolean:
		return "Bool", "bool"
	case t == t.Universe().Core.String:
		return "String", "string"
	}
	return "", ""
}

// converted spells a value of one Go type as another.
func converted(value, from, to string) string {
	if from == to {
		return value
	}
	return to + "(" + value + ")"
}
