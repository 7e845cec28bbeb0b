package eval

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/lookup"
	"github.com/vitro/vitro/internal/typesys/types"
)

// invoke calls a method, or what overrides it. Parameters that have no argument get their defaults.
func (e *Evaluator) invoke(m *types.Method, this Value, args ...Value) Value {
	t := e.Thread
	var all []Value
	if !m.IsStatic() {
		m, this = e.dispatch(m, this)
		all = append(all, this)
	}
	for i, param := range m.Signature().Params {
		all = append(all, e.argument(m, i, param, args))
	}
	frame := t.NewFrame(m)
	next := frame
	for i, param := range m.AllParams() {
		if param.Kind() == types.ByRef {
			next.StoreAddr(all[i].At)
		} else {
			mem.Copy(next, all[i].At, param.Size())
		}
		next = next.After(calltarget.FrameSlot(param))
	}
	e.run(func() { t.CallFrame(m, frame) })
	result := m.Signature().Return
	if result.Kind() == types.ByRef {
		return Variable(result, frame)
	}
	return Value{Type: result, At: frame}
}

// dispatch returns the method to call, and its this: a struct where it lies, or else an object.
func (e *Evaluator) dispatch(m *types.Method, this Value) (*types.Method, Value) {
	if this.Type != m.Owner() || this.Type.IsReference() {
		this = e.Actual(this)
		if this.IsNull() {
			panic(failf("%s cannot be used on null", strings.TrimPrefix(m.Name(), "get_")))
		}
	}
	if m.IsVirtual() {
		m = this.Type.Dispatch(m)
	}
	if !m.Owner().IsValueType() && !this.Type.IsReference() {
		this = e.cast(this, e.core().Object)
	}
	return m, this
}

func (e *Evaluator) argument(m *types.Method, index int, param *types.Type, args []Value) Value {
	if param.Kind() == types.ByRef {
		param = param.Elem()
	}
	if index < len(args) {
		return e.convert(args[index], param)
	}
	return e.constant(m.Assembly().Module(), lookup.Params(m)[index].Token, param)
}

// choose returns the overload that fits some arguments best, or nil. Of equals it takes the first, which is the most derived.
func (e *Evaluator) choose(candidates []*types.Method, args []Value) (best *types.Method) {
	least := impossible
	for _, m := range candidates {
		// One that names an assembly which is missing fits nothing.
		total, err := types.Try(func() cost {
			m = e.infer(m, args)
			return e.fit(m, args)
		})
		if err == nil && total < least {
			best, least = m, total
		}
	}
	return best
}

func (e *Evaluator) fit(m *types.Method, args []Value) (total cost) {
	params := m.Signature().Params
	if m.IsOpen() || len(args) > len(params) {
		return impossible
	}
	for i, param := range params {
		switch {
		case i >= len(args) && lookup.Params(m)[i].Flags.Has(metadata.ParamOptional):
			total++
		case i >= len(args):
			return impossible
		case param.Kind() == types.ByRef:
			total += e.costOf(args[i], param.Elem()) + 1
		default:
			total += e.costOf(args[i], param)
		}
	}
	return total
}

// infer gives a generic method the type arguments that its arguments imply, if they imply all.
func (e *Evaluator) infer(m *types.Method, args []Value) *types.Method {
	params := m.Signature().Params
	if !m.IsGenericDefinition() || len(args) > len(params) {
		return m
	}
	found := make([]*types.Type, len(m.Args()))
	for i, arg := range args {
		unify(params[i], e.Actual(arg).Type, found)
	}
	if slices.Contains(found, nil) {
		return m
	}
	m = m.Instantiate(found...)
	m.CheckConstraints()
	return m
}

// unify notes which types the parameters of a method stand for in a pattern, if that is to match a type.
func unify(pattern, class *types.Type, found []*types.Type) {
	switch {
	case class == nil:
	case pattern.Kind() == types.MethodParam:
		found[pattern.ParamIndex()] = cmp.Or(found[pattern.ParamIndex()], class)
	case pattern.Kind() == types.ByRef:
		unify(pattern.Elem(), class, found)
	case pattern.IsArray(), len(pattern.Args()) == 1 && class.IsArray():
		unify(cmp.Or(pattern.Elem(), firstArgument(pattern)), class.Elem(), found)
	case pattern.IsGeneric():
		for _, like := range supertypes(class) {
			if like.IsGeneric() && like.Definition() == pattern.Definition() {
				for i, arg := range pattern.Args() {
					unify(arg, like.Args()[i], found)
				}
				return
			}
		}
	}
}

func firstArgument(class *types.Type) *types.Type {
	if !class.IsGeneric() {
		return nil
	}
	return class.Args()[0]
}

// callMember calls a method of a value, or else one of LINQ's on it.
func (e *Evaluator) callMember(this Value, name string, args []Value) Value {
	if this.Type != nil && this.Type.IsNullable() {
		if m := e.choose(methodsOf(this.Type, name), args); m != nil && m.Owner() == this.Type {
			return e.invoke(m, this, args...)
		}
	}
	this = e.Actual(this)
	if this.IsNull() {
		panic(failf("%s cannot be used on null", name))
	}
	candidates := methodsOf(this.Type, name)
	if m := e.choose(candidates, args); m != nil {
		return e.invoke(m, this, args...)
	}
	if member, ok := e.member(this, name, nil); ok && len(candidates) == 0 && member.Type != nil && member.Type.IsDelegate() {
		return e.callMember(member, "Invoke", args)
	}
	extended := append([]Value{this}, args...)
	if m := e.choose(methodsOf(e.enumerable(), name), extended); m != nil {
		return e.invoke(m, Value{}, extended...)
	}
	panic(noOverload(this.Type, name, args))
}

// enumerable returns nil if the program has been built without LINQ.
func (e *Evaluator) enumerable() *types.Type {
	linq, err := e.Thread.Types.Default.Load(types.AssemblyName{Name: "System.Linq"}, nil)
	if err != nil {
		return nil
	}
	return linq.FindType("System.Linq.Enumerable")
}

func (e *Evaluator) callStatic(class *types.Type, name string, args []Value) Value {
	m := e.choose(staticMethodsOf(class, name), args)
	if m == nil {
		panic(noOverload(class, name, args))
	}
	return e.invoke(m, Value{}, args...)
}

func (e *Evaluator) construct(class *types.Type, args []Value) Value {
	m := e.choose(class.MethodsNamed(func(name string) bool { return name == ".ctor" }), args)
	switch {
	case m == nil && class.IsValueType() && len(args) == 0:
		return e.temporary(class)
	case m == nil || class.IsAbstract() || class.IsDelegate() || class.IsArray():
		panic(noOverload(class, "constructor", args))
	case class == e.core().String:
		return e.invoke(calltarget.StringMaker(m), Value{}, args...)
	}
	result := e.temporary(class)
	if class.IsReference() {
		result.At.StoreAddr(e.Thread.Objects.New(class).Addr())
	}
	e.invoke(m, result, args...)
	return result
}

func noOverload(class *types.Type, name string, args []Value) failure {
	var spelled []string
	for _, arg := range args {
		spelled = append(spelled, spell(arg.Type))
	}
	return failf("%s has no %s that takes (%s)", spell(class), name, strings.Join(spelled, ", "))
}
