package bindgen

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/vitro/vitro/internal/embed/bridge"
	"github.com/vitro/vitro/internal/embed/convert"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/typesys/lookup"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A member is one wrapper function.
type member struct {
	// target is its name for vitro.NewMethod, and identity what it has in common with those that it overrides.
	target, identity string
	name, verb, doc  string
	isStatic, isNew  bool
	// hasTwin says that another overload's parameters have the same names.
	hasTwin bool
	params  []param
	result  *types.Type
}

type param struct {
	lookup.Param
	managed *types.Type
}

func (g *generator) writeMembers(t *types.Type, w *wrapper) {
	var all []member
	for _, m := range t.Methods() {
		if m.IsPublic() {
			g.attempt(lookup.Spell(t)+"::"+m.Name(), func() { all = append(all, methodMember(m, w)...) })
		}
	}
	for _, f := range t.Fields() {
		if f.Flags().Access() == metadata.AccessPublic && !f.Flags().Has(metadata.FieldSpecialName) {
			g.attempt(lookup.Spell(t)+"::"+f.Name(), func() { all = append(all, g.fieldMembers(f, w)...) })
		}
	}
	// The overload with the fewest parameters has the plain name.
	slices.SortStableFunc(all, func(a, b member) int {
		return cmp.Or(cmp.Compare(a.name, b.name), len(a.params)-len(b.params), a.handles()-b.handles(), cmp.Compare(a.target, b.target))
	})
	spellings := map[string]int{}
	for _, m := range all {
		spellings[m.name+" "+m.paramNames()]++
	}
	for _, m := range all {
		m.hasTwin = spellings[m.name+" "+m.paramNames()] > 1
		usesTime, usesVitro := g.usesTime, g.usesVitro
		isWritten := g.attempt(m.target, func() { g.writeMember(m, w) })
		if !isWritten {
			g.usesTime, g.usesVitro = usesTime, usesVitro
		}
	}
}

func (m member) paramNames() (joined string) {
	for _, p := range m.params {
		joined += exported(p.Name)
	}
	return joined
}

// handles counts the parameters that are more than a number or text, which makes an overload the less usual one.
func (m member) handles() (count int) {
	for _, p := range m.params {
		if convert.GoScalar(p.managed) == nil {
			count++
		}
	}
	return count
}

// methodMember returns nothing for an accessor of what is a field in Go.
func methodMember(m *types.Method, w *wrapper) []member {
	owner := m.Owner()
	sig := m.Signature()
	name := m.Name()
	made := member{target: lookup.SpellMethod(m), name: exported(name), verb: "calls", isStatic: m.IsStatic()}
	made.result = resultOf(sig.Return)
	made.doc = "M:" + docMethod(m)
	_, made.identity, _ = strings.Cut(made.target, "::")
	prefix, property, _ := strings.Cut(name, "_")
	switch isSpecial := m.Flags().Has(metadata.MethodSpecialName); {
	case m.IsGeneric():
		skip("it is generic; give its type arguments to vitro.Func")
	case m.IsStatic() && m.IsAbstract(), m.IsConstructor() && owner.IsAbstract():
		return nil
	case m.IsConstructor():
		made.name = ""
		made.verb = "makes an object with"
		made.isStatic = true
		made.isNew = true
		made.result = owner
	case !isSpecial:
	case !m.IsStatic() && slices.ContainsFunc(w.fields, func(f convert.Member) bool { return f.Name == property }):
		return nil
	case prefix == "remove":
		skip("each Go function becomes a new delegate, so none could be removed")
	case prefix == "get":
		made.name = exported(property)
		made.doc = "P:" + docName(owner) + "." + property
	case prefix == "set":
		made.name = "Set" + exported(property)
		made.doc = "P:" + docName(owner) + "." + property
	case property == "Implicit" || property == "Explicit":
		made.name = "To" + typeWord(sig.Return)
		if sig.Return == owner {
			made.name = "From" + typeWord(sig.Params[0])
		}
	default:
		made.name = exported(prefix + " " + property)
	}
	for i, described := range lookup.Params(m) {
		if !bridge.IsToken(sig.Params[i]) {
			made.params = append(made.params, param{described, sig.Params[i]})
		}
	}
	return []member{made}
}

// typeWord is a type's name without its namespaces, for use in another name.
func typeWord(t *types.Type) (word string) {
	for _, part := range strings.FieldsFunc(lookup.Spell(t), func(r rune) bool { return strings.ContainsRune("<>, ", r) }) {
		word += exported(part[strings.LastIndexByte(part, '.')+1:])
	}
	return word
}

func (g *generator) fieldMembers(f *types.Field, w *wrapper) []member {
	target := lookup.Spell(f.Owner()) + "::" + f.Name()
	doc := "F:" + docName(f.Owner()) + "." + f.Name()
	switch {
	case f.Flags().Has(metadata.FieldLiteral):
		spelled := g.goType(f.Type())
		value := constantOf(f)
		name := g.names.claim(target, w.name+exported(f.Name()))
		g.comment(name+" is "+target+".", doc)
		g.printf("const %s %s = %s\n", name, spelled, value)
		return nil
	case !f.IsStatic() && w.fields != nil:
		return nil
	}
	getter := member{target: target, identity: f.Name(), name: exported(f.Name()), verb: "reads", doc: doc}
	getter.isStatic = f.IsStatic()
	getter.result = f.Type()
	if f.Flags().Has(metadata.FieldInitOnly) {
		return []member{getter}
	}
	setter := member{target: target, identity: "set " + f.Name(), name: "Set" + getter.name, verb: "sets", doc: doc}
	setter.isStatic = f.IsStatic()
	setter.params = []param{{lookup.Param{Name: "value"}, f.Type()}}
	setter.result = f.Type().Universe().Core.Void
	return []member{getter, setter}
}

func constantOf(f *types.Field) string {
	constant, _ := f.Owner().Assembly().Module().ConstantOf(f.Token())
	bits := binary.LittleEndian.Uint64(append(slices.Clip(constant.Value), make([]byte, 8)...))
	number := math.Float64frombits(bits)
	size := 64
	integer := convert.IntegerOf(f.Type())
	unused := 64 - 8*min(len(constant.Value), 8)
	switch {
	case constant.Type == metadata.ElementString:
		return strconv.Quote(metadata.UTF16(constant.Value).String())
	case f.Type().Kind() == types.Boolean:
		return strconv.FormatBool(bits != 0)
	case integer.IsSigned:
		return strconv.FormatInt(int64(bits)<<unused>>unused, 10)
	case integer.Size > 0:
		return strconv.FormatUint(bits, 10)
	case f.Type().Kind() == types.Float32:
		number = float64(math.Float32frombits(uint32(bits)))
		size = 32
	case f.Type().Kind() != types.Float64:
		number = math.NaN()
	}
	if math.IsNaN(number) || math.IsInf(number, 0) {
		skip("Go has no such constant")
	}
	return strconv.FormatFloat(number, 'g', -1, size)
}

// nameOf tells overloads apart by their parameters' names, and then by their types.
func (g *generator) nameOf(m member, w *wrapper) string {
	name := m.name
	scope := w.methods
	claimant := m.identity
	if m.isStatic {
		name = w.name + name
		if m.isNew {
			name = "New" + name
		}
		scope = g.names
		claimant = m.target + m.verb
	}
	byType := name + "With"
	for _, p := range m.params {
		byType += typeWord(p.managed)
	}
	switch {
	case len(m.params) == 0:
		return scope.claim(claimant, name)
	case m.hasTwin:
		return scope.claim(claimant, name, byType)
	}
	return scope.claim(claimant, name, name+"With"+m.paramNames(), byType)
}

func (g *generator) writeMember(m member, w *wrapper) {
	receiver := ""
	runtime := "rt"
	params := []string{"ctx context.Context", "rt *vitro.Runtime"}
	args := ""
	switch {
	case m.isStatic:
	case w.fields != nil:
		receiver, args = "(o *"+w.name+") ", ", vitro.Any(o)"
	default:
		receiver = "(o " + w.name + ") "
		runtime = "o.Object.Runtime()"
		params = params[:1]
		args = ", vitro.Any(o.Object)"
	}
	own := names{}
	for i, p := range m.params {
		name := own.claim(strconv.Itoa(i), g.parameter(p.Name))
		value := p.managed
		isPointer := value.Kind() == types.ByRef && !p.IsIn()
		if value.Kind() == types.ByRef {
			value = value.Elem()
		}
		spelled := g.goType(value)
		if isPointer {
			spelled = "*" + spelled
		}
		if kind, plain := plainKind(p.managed); kind != "" {
			args += fmt.Sprintf(", vitro.%s(%s)", kind, converted(name, spelled, plain))
		} else {
			args += ", vitro.Any(" + name + ")"
		}
		params = append(params, name+" "+spelled)
	}
	call := fmt.Sprintf("vitroMethods[%d]", len(g.methods))
	results := "error"
	body := ""
	switch kind, plain := plainKind(m.result); {
	case m.result.Kind() == types.Void:
		body = fmt.Sprintf("_, err := %s.Call(ctx, %s%s)\n\treturn err", call, runtime, args)
	case kind != "":
		results = "(" + g.goType(m.result) + ", error)"
		result := converted("result."+kind+"()", plain, g.goType(m.result))
		body = fmt.Sprintf("result, err := %s.Call(ctx, %s%s)\n\treturn %s, err", call, runtime, args, result)
	default:
		results = "(result " + g.goType(m.result) + ", err error)"
		body = fmt.Sprintf("err = %s.CallInto(ctx, %s, &result%s)\n\treturn result, err", call, runtime, args)
	}
	name := g.nameOf(m, w)
	g.methods = append(g.methods, m.target)
	g.comment(name+" "+m.verb+" "+m.target+".", m.doc)
	g.printf("func %s%s(%s) %s {\n\t%s\n}\n", receiver, name, strings.Join(params, ", "), results, body)
}
