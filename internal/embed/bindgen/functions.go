package bindgen

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A call is the parts of a wrapper function that do not depend on its result.
type call struct {
	receiver string
	params   []string
	// prologue is statements, and args is what follows the runtime, each after a comma.
	prologue, runtime, args string
	method                  string
}

func (g *generator) spellParam(p param) string {
	if p.isPointer() {
		return "*" + g.goType(p.value(), eitherWay)
	}
	return g.paramType(p.value())
}

func (g *generator) callOf(m *member, w *wrapper) call {
	c := call{params: []string{"ctx context.Context", "rt *vitro.Runtime"}, runtime: "rt", method: g.method(m.owner, m.target)}
	switch {
	case m.isStatic:
	case w.fields != nil:
		c.receiver = "(o *" + w.name + ") "
		c.args = ", vitro.Any(o)"
	default:
		c.receiver = "(o " + w.name + ") "
		c.params = c.params[:1]
		c.runtime = "o.Object.Runtime()"
		c.args = ", vitro.Any(o.Object)"
	}
	own := names{}
	optionNames := fieldNamesOf(m.options())
	if m.optionsType() != "" {
		own["opts"] = "the options"
	}
	for i, p := range m.params {
		if p.isOptional() {
			c.args += fmt.Sprintf(", %s(&opts.%s)", g.useHelper(optionHelper), optionNames[p])
			continue
		}
		name := own.claim(strconv.Itoa(i), g.parameter(p.Name))
		spelled := g.spellParam(p)
		if kind, plain := plainKind(p.managed); kind != "" {
			c.args += fmt.Sprintf(", vitro.%s(%s)", kind, converted(name, spelled, plain))
		} else {
			c.args += ", vitro.Any(" + name + ")"
		}
		c.params = append(c.params, name+" "+spelled)
	}
	if options := m.optionsType(); options != "" {
		c.params = append(c.params, "opts *"+options)
		c.prologue = "\tif opts == nil {\n\t\topts = new(" + options + ")\n\t}\n"
	}
	return c
}

func (g *generator) writeMember(m *member, w *wrapper) {
	if first := cmp.Or(m.original, m); first.optionsName != "" && !first.hasWrittenOptions {
		first.hasWrittenOptions = true
		g.writeOptions(first)
	}
	c := g.callOf(m, w)
	g.comment(m.goName+" "+m.verb+" "+m.title()+".", m.doc)
	switch kind, plain := plainKind(m.result); {
	case m.result.Kind() == types.Void:
		g.writeFunction(m.goName, c, "error", "_, err := %s.Call(ctx, %s%s)", "err")
	case kind != "":
		result := converted("result."+kind+"()", plain, g.goType(m.result, toGo))
		g.writeFunction(m.goName, c, g.results(m.result, toGo), "result, err := %s.Call(ctx, %s%s)", result+", err")
	default:
		g.writeConverting(m.goName, c, g.goType(m.result, toGo))
	}
	if m.lazyName != "" && g.isAnyUsed(m.lazyName) {
		g.comment(m.lazyName+" is "+m.goName+" that gets each item only when it is wanted.", "")
		g.writeConverting(m.lazyName, c, g.iteratorOver(m.result.Args()[0]))
	}
}

func (g *generator) writeConverting(name string, c call, result string) {
	g.writeFunction(name, c, "(result "+result+", err error)", "err = %s.CallInto(ctx, %s, &result%s)", "result, err")
}

// writeFunction takes the format of its statement, which is given the method, the runtime and the arguments.
func (g *generator) writeFunction(name string, c call, results, statement, returned string) {
	g.printf("func %s%s(%s) %s {\n%s", c.receiver, name, strings.Join(c.params, ", "), results, c.prologue)
	g.printf("\t"+statement+"\n\treturn %s\n}\n", c.method, c.runtime, c.args, returned)
}

func fieldNamesOf(options []param) map[param]string {
	all := map[param]string{}
	taken := names{}
	for i, p := range options {
		all[p] = taken.claim(strconv.Itoa(i), p.nameWord())
	}
	return all
}

// writeOptions writes the struct of a member's optional parameters.
func (g *generator) writeOptions(m *member) {
	fieldNames := fieldNamesOf(m.options())
	var fields []string
	for _, p := range m.options() {
		value, hasValue := m.owner.Assembly().Module().ConstantOf(p.Token)
		spelled := g.spellParam(p)
		if !isZeroByDefault(p.value(), value, hasValue) {
			spelled = "*" + spelled
		}
		doc := ""
		if hasValue && value.Type != metadata.ElementClass && spelled[0] == '*' {
			g.try(func() { doc = wrap("\t// ", "The default is "+spellConstant(value, p.value())+".") })
		}
		fields = append(fields, doc+"\t"+fieldNames[p]+" "+spelled+"\n")
	}
	const defaults = ". Each takes its default if it is zero or the struct is nil."
	g.comment(m.optionsName+" holds the optional parameters of "+m.goName+defaults, "")
	g.printf("type %s struct {\n%s}\n", m.optionsName, strings.Join(fields, "\n"))
}

// isZeroByDefault reports whether a parameter's default is what Go's zero value would pass. If not, it takes a pointer to tell
// the two apart.
func isZeroByDefault(t *types.Type, value metadata.Constant, hasValue bool) bool {
	switch {
	case t == t.Universe().Core.String:
		return hasValue && value.Type == metadata.ElementString && len(value.Value) == 0
	case !hasValue:
		return !t.Is(contract.Decimal) && !t.Is(contract.DateTime) // Theirs are in attributes.
	case value.Type == metadata.ElementClass:
		return true
	}
	return t.IsValueType() && !t.IsNullable() && !slices.ContainsFunc(value.Value, func(b byte) bool { return b != 0 })
}
