package bindgen

import (
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/embed/bridge"
	"github.com/vitro/vitro/internal/embed/convert"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/lookup"
	"github.com/vitro/vitro/internal/typesys/types"
)

// The class library's collections that are copied. Any other has a wrapper.
var (
	sequences = []contract.Type{
		contract.IEnumerable, contract.ICollection, contract.IReadOnlyCollection, contract.IList, contract.IReadOnlyList,
		contract.List, contract.ISet, contract.IReadOnlySet, contract.HashSet,
	}
	dictionaries = []contract.Type{contract.IDictionary, contract.IReadOnlyDictionary, contract.Dictionary}
)

func isAmong(t *types.Type, all []contract.Type) bool { return slices.ContainsFunc(all, t.Is) }

// A flow says which way a value goes. A stream has a Go type for each.
type flow int8

const (
	toManaged flow = iota - 1
	eitherWay
	toGo
)

func (f flow) opposite() flow { return -f }

// goType spells the Go type for a managed one.
func (g *generator) goType(t *types.Type, way flow) string {
	scalar := convert.GoScalar(t)
	switch {
	case t == t.Universe().Core.Object:
		return "any"
	case t.IsEnum() && g.wrapperOf(t) != nil:
		return g.mention(g.wrapperOf(t))
	case t.Kind() == types.Char:
		return "rune"
	case t.Kind() == types.UInt8:
		return "byte"
	case scalar != nil && scalar.PkgPath() != "":
		return g.use(scalar.PkgPath(), scalar.String())
	case scalar != nil:
		return scalar.String()
	case t.Is(contract.Decimal):
		return g.use(vitroPath, "vitro.Decimal")
	case way != eitherWay && isStream(t):
		return g.streamType(t, way)
	case t.IsNullable():
		return "*" + g.goType(t.NullableValue(), eitherWay)
	case t.Is(contract.ReadOnlySpan) && t.Args()[0].Kind() == types.Char:
		return "string"
	case t.Kind() == types.Vector, convert.IsSpan(t), convert.IsMemory(t), convert.IsImmutableArray(t), isAmong(t, sequences):
		return "[]" + g.goType(convert.ElementOf(t), eitherWay)
	case t.Is(contract.IAsyncEnumerable):
		return g.iteratorOver(t.Args()[0])
	case isAmong(t, dictionaries) && convert.GoScalar(t.Args()[0]) != nil:
		return "map[" + g.goType(t.Args()[0], eitherWay) + "]" + g.goType(t.Args()[1], eitherWay)
	case t.IsDelegate() && !slices.Contains(g.inDelegate, t):
		return g.funcType(t, way)
	case !convert.IsBoxable(t):
		skip("Go has no type for " + lookup.Spell(t))
	case g.wrapperOf(t) != nil:
		return g.mention(g.wrapperOf(t))
	}
	return g.use(vitroPath, "*vitro.Object")
}

// paramType is goType for an argument, which may be a Go value where an interface is wanted.
func (g *generator) paramType(t *types.Type) string {
	if t.IsInterface() && !t.IsGeneric() && g.wrapperOf(t) == nil {
		return "any"
	}
	spelled := g.goType(t, toManaged)
	if w := g.wrapped[t]; w != nil && spelled == w.name && w.impl != nil && w.impl.fitsHandle {
		return w.impl.name
	}
	return spelled
}

func isStream(t *types.Type) bool {
	return t.Is(contract.Stream) || t.Is(contract.TextReader) || t.Is(contract.TextWriter)
}

// streamType takes a way other than eitherWay. Nothing says whether a method will read or write a Stream.
func (g *generator) streamType(t *types.Type, way flow) string {
	switch {
	case t.Is(contract.TextReader):
		return g.use("io", "io.Reader")
	case t.Is(contract.TextWriter):
		return g.use("io", "io.Writer")
	case way == toGo:
		return g.use("io", "io.ReadWriteCloser")
	}
	return g.use(vitroPath, "vitro.Stream")
}

func (g *generator) iteratorOver(element *types.Type) string {
	return g.use("iter", "iter.Seq2["+g.goType(element, eitherWay)+", error]")
}

func (g *generator) funcType(delegate *types.Type, way flow) string {
	g.inDelegate = append(g.inDelegate, delegate)
	sig := calltarget.InvokeMethod(delegate).Signature()
	params := []string{g.use("context", "context.Context")}
	for _, param := range sig.Params {
		if param.Kind() == types.ByRef {
			params = append(params, "*"+g.goType(param.Elem(), eitherWay))
		} else if !bridge.IsToken(param) {
			params = append(params, g.goType(param, way.opposite()))
		}
	}
	results := g.results(resultOf(sig.Return), way)
	g.inDelegate = g.inDelegate[:len(g.inDelegate)-1]
	return "func(" + strings.Join(params, ", ") + ") " + results
}

// results spells those of a function that can fail.
func (g *generator) results(result *types.Type, way flow) string {
	if result.Kind() == types.Void {
		return "error"
	}
	return "(" + g.goType(result, way) + ", error)"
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
