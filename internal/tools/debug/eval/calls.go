package eval

import (
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/lookup"
	"github.com/vitro/vitro/internal/typesys/types"
)

// invoke calls a method, or what overrides it. Parameters that have no argument get their defaults.
func (e *Evaluator) invoke(m *types.Method, this Value, args ...Value) Value {
	if e.isDry {
		return e.standIn(referent(m.Signature().Return)).reachedFrom(this).reachedFrom(args...)
	}
	result := e.callWith(m, this, e.packed(m, args)).reachedFrom(this).reachedFrom(args...)
	if m.Token().IsNil() {
		return result
	}
	// The row that describes a result comes first.
	module := m.Assembly().Module()
	if rows := module.Params(m.Token()); rows.Len() > 0 && module.Param(rows.At(0)).Sequence == 0 {
		return result.DeclaredBy(module, rows.At(0))
	}
	return result
}

// packed puts the arguments for a "params" parameter in an array.
func (e *Evaluator) packed(m *types.Method, args []Value) []Value {
	if _, isExpanded := e.parametersFor(m, args); !isExpanded {
		return args
	}
	last := len(m.Signature().Params) - 1
	return append(slices.Clip(args[:last]), e.newArray(elementOf(m.Signature().Params[last]), args[last:]))
}

func (e *Evaluator) newArray(element *types.Type, values []Value) Value {
	if element.IsByRefLike() || element.Kind() == types.Void {
		panic(failf("there are no arrays of %s", spell(element)))
	}
	array := e.Reference(e.Thread.Objects.NewVector(element, len(values)))
	for i, v := range values {
		e.Assign(e.Element(array, i), v)
	}
	return array
}

func (e *Evaluator) callWith(m *types.Method, this Value, args []Value) Value {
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
	param = referent(param)
	switch {
	case index >= len(args):
		return e.constant(m.Assembly().Module(), lookup.Params(m)[index].Token, param)
	case args[index].declared != nil:
		*args[index].declared = Variable(param, e.temporary(param).At)
		return *args[index].declared
	}
	return e.convert(args[index], param)
}

func (e *Evaluator) callStatic(class *types.Type, name string, args []Value) Value {
	m := e.choose(staticMethodsOf(class, name), args)
	if m == nil {
		panic(noOverload(class, name, args))
	}
	return e.invoke(m, Value{}, args...)
}

func (e *Evaluator) callInstance(this Value, name string, args ...Value) Value {
	m := e.choose(methodsOf(this.Type, name), args)
	if m == nil {
		panic(noOverload(this.Type, name, args))
	}
	return e.invoke(m, this, args...)
}

func (e *Evaluator) construct(class *types.Type, args []Value) Value {
	m := e.choose(class.MethodsNamed(func(name string) bool { return name == ".ctor" }), args)
	switch {
	case m == nil && class.IsValueType() && len(args) == 0:
		return e.temporary(class)
	case m == nil || class.IsAbstract() || class.IsDelegate() || class.IsArray():
		panic(noOverload(class, "constructor", args))
	case e.isDry:
		return e.standIn(class)
	case class == e.core().String:
		return e.invoke(calltarget.StringMaker(m), Value{}, args...)
	}
	result := e.temporary(class)
	if class.IsReference() {
		result.At.StoreAddr(e.Thread.Objects.New(class).Addr())
	}
	e.invoke(m, result, args...)
	return result.reachedFrom(args...)
}

func noOverload(class *types.Type, name string, args []Value) failure {
	var spelled []string
	for _, arg := range args {
		switch {
		case arg.lambda != nil:
			spelled = append(spelled, "that lambda")
		case arg.declared != nil:
			spelled = append(spelled, "out")
		default:
			spelled = append(spelled, spell(arg.Type))
		}
	}
	return failf("%s has no %s that takes (%s)", spell(class), name, strings.Join(spelled, ", "))
}
