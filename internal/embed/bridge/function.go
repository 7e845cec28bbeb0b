//go:build linux

package bridge

import (
	"context"
	"fmt"
	"reflect"
	"syscall"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/embed/convert"
	"github.com/vitro/vitro/internal/embed/rawfunc"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/lookup"
	"github.com/vitro/vitro/internal/typesys/types"
)

var (
	contextType = reflect.TypeFor[context.Context]()
	errorType   = reflect.TypeFor[error]()
	errnoType   = reflect.TypeFor[syscall.Errno]()
)

// A shape is a Go function type without the context that it may begin with, and the error that it may end with.
type shape struct {
	goType       reflect.Type
	takesContext bool
	params       []reflect.Type
	// result and ending are nil if it has none.
	result, ending reflect.Type
}

func shapeOf(g reflect.Type) (s shape, err error) {
	s.goType = g
	if g.Kind() != reflect.Func {
		return s, fmt.Errorf("%v is not a function type", g)
	}
	for param := range g.Ins() {
		s.params = append(s.params, param)
	}
	s.takesContext = len(s.params) > 0 && s.params[0] == contextType
	if s.takesContext {
		s.params = s.params[1:]
	}
	results := g.NumOut()
	if results > 0 && (g.Out(results-1) == errorType || g.Out(results-1) == errnoType) {
		results--
		s.ending = g.Out(results)
	}
	switch {
	case results > 1:
		const advice = "use a struct for a tuple, and pointers for out parameters"
		return s, fmt.Errorf("%v has more than one result beside its error; %s", g, advice)
	case results == 1:
		s.result = g.Out(0)
	}
	return s, nil
}

// A function is a managed method in the shape of a Go function.
type function struct {
	shape   shape
	method  *method
	rt      *Runtime
	convert *convert.Conversion // of the result
	// scope is the one that a call must enter, or nil.
	scope *Scope
}

// fit holds a shape against a method's parameters, after those that are bound already.
func (rt *Runtime) fit(find convert.Find, s shape, m *method, bound int) (f *function, cost int, err error) {
	if !m.takes(len(s.params) + bound) {
		return nil, 0, m.countError(len(s.params) + bound)
	}
	for i, g := range s.params {
		way, err := m.params[bound+i].findPassing(find, g)
		if err != nil {
			return nil, 0, fmt.Errorf("%s: %w", m.params[bound+i].name, err)
		}
		cost += way.cost
	}
	f = &function{shape: s, method: m, rt: rt}
	if s.result == nil {
		return f, cost, nil
	}
	if m.result.variable.Kind() == types.Void {
		return nil, 0, fmt.Errorf("the result: it has none to convert to Go's %v", s.result)
	}
	f.convert, err = find(convert.Pair{Go: s.result, Managed: m.result.variable, Direction: convert.ToGo})
	if err != nil {
		return nil, 0, fmt.Errorf("the result: %w", err)
	}
	return f, cost + f.convert.Cost, nil
}

// Func returns a Go function of a type that calls a member given as "Type::Name".
func (a *Assembly) Func(name string, g reflect.Type) (made reflect.Value, err error) {
	err = a.withFunction(name, g, func(s *session, f *function) {
		if c := s.plainCallOf(f); c != nil {
			made = rawfunc.Make(g, c.call)
		}
		if !made.IsValid() {
			made = f.make(nil, nil)
		}
	})
	return made, err
}

// A Caller is the result of Func in a form that keeps the addresses of its arguments. Those lack the context.
// It sets the result, if there is one.
type Caller func(ctx context.Context, args []reflect.Value, result reflect.Value) error

// Caller is Func for a [Lender], which knows its values by their addresses. The second result is nil unless the function is plain.
func (a *Assembly) Caller(name string, g reflect.Type) (made Caller, plain PlainCaller, err error) {
	err = a.withFunction(name, g, func(s *session, f *function) {
		if c := s.plainCallOf(f); c != nil {
			plain = c.callForElsewhere
		}
		made = func(ctx context.Context, in []reflect.Value, result reflect.Value) error {
			var room [4]Value
			args := room[:0]
			for i, g := range in {
				arg := valueOf(g, f.method.params[i].kind)
				if arg.kind == KindAny {
					arg = Declared(g)
				}
				args = append(args, arg)
			}
			return f.rt.do(ctx, func(s *session) { f.run(s, args, result) })
		}
	})
	return made, plain, err
}

// CheckFunc says why Func can make no function of a type, whatever the method.
func CheckFunc(name string, g reflect.Type) error {
	s, err := shapeOf(g)
	if err == nil && s.ending != errorType {
		err = fmt.Errorf("%v must have error as its last result, since any call can fail", g)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func (a *Assembly) withFunction(name string, g reflect.Type, use func(*session, *function)) error {
	if err := CheckFunc(name, g); err != nil {
		return err
	}
	s, _ := shapeOf(g)
	return a.rt.do(context.Background(), func(session *session) {
		session.enter(a.scope)
		member := session.member(memberKey{assembly: a.assembly, name: name})
		session.thread.Loading(func() {
			m, err := member.choose(len(s.params), func(m *method) (cost int, err error) {
				_, cost, err = a.rt.fit(a.rt.table.Find, s, m, 0)
				return cost, err
			})
			if err != nil {
				refuse(err)
			}
			f, _, _ := a.rt.fit(a.rt.table.Find, s, m, 0)
			f.scope = a.scope
			use(session, f)
		})
	})
}

func (f *function) run(s *session, args []Value, result reflect.Value) {
	s.enter(f.scope)
	at := s.execute(f.method, args)
	if f.convert != nil {
		s.converting = &f.method.result
		f.convert.Run(s.thread, result, at, 0)
		s.converting = nil
	}
}

// make takes the delegate to invoke, if it is one, and the reentry of the thread that it came from, if it has one.
func (f *function) make(delegate any, from *reentry) reflect.Value {
	noError := reflect.Zero(errorType)
	return reflect.MakeFunc(f.shape.goType, func(in []reflect.Value) []reflect.Value {
		ctx := context.Background()
		if f.shape.takesContext {
			ctx, _ = reflect.TypeAssert[context.Context](in[0])
			in = in[1:]
		}
		var room [4]Value
		args := room[:0]
		if delegate != nil {
			args = append(args, Any(delegate))
		}
		for _, g := range in {
			args = append(args, valueOf(g, f.method.params[len(args)].kind))
		}
		out := make([]reflect.Value, 0, 2)
		var result reflect.Value
		if f.shape.result != nil {
			result = reflect.New(f.shape.result).Elem()
			out = append(out, result)
		}
		run := func(s *session) { f.run(s, args, result) }
		var err error
		switch {
		case ctx == nil:
			err = ErrNilContext
		case from == nil || !from.take():
			err = f.rt.do(ctx, run)
		case f.shape.takesContext:
			err = from.do(ctx, run)
		default:
			err = from.do(from.ctx, run)
		}
		switch {
		case err == nil && f.shape.ending == nil:
			return out
		case err == nil:
			return append(out, noError)
		case f.shape.ending == nil:
			panic(err)
		case f.convert != nil:
			out[0].SetZero()
		}
		return append(out, errorValue(err))
	})
}

func errorValue(err error) reflect.Value { return reflect.ValueOf(&err).Elem() }

// Function implements [convert.Env].
func (e env) Function(p convert.Pair, find convert.Find) (convert.Run, error) {
	s, err := shapeOf(p.Go)
	switch {
	case err != nil:
		return nil, err
	case p.Direction != convert.ToGo:
		return e.rt.toDelegate(find, s, p.Managed)
	case s.ending == errnoType, s.ending == nil && !p.IsNative:
		return nil, fmt.Errorf("%v must have error as its last result, since any call can fail", p.Go)
	case !p.Managed.IsDelegate():
		return e.fromPointer(s), nil
	}
	f, _, err := e.rt.fit(find, s, newMethod(calltarget.InvokeMethod(p.Managed)), 1)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", lookup.Spell(p.Managed), err)
	}
	return func(t *vm.Thread, g reflect.Value, at mem.Addr, _ int) {
		g.SetZero()
		if at.LoadAddr() != 0 {
			g.Set(f.make(e.Wrap(t, t.Objects.Load(at)).Interface(), reentryOf(t)))
		}
	}, nil
}

// fromPointer can check the signature only when it has the pointer.
func (e env) fromPointer(s shape) convert.Run {
	return func(t *vm.Thread, g reflect.Value, at mem.Addr, depth int) {
		g.SetZero()
		if at.LoadAddr() == 0 {
			return
		}
		if delegate := e.rt.host.Core.Marshaller.DelegateAt(t, at.LoadAddr()); delegate != 0 {
			slot := t.Stack.Scratch(mem.WordSize)
			slot.StoreAddr(delegate.Addr())
			pair := convert.Pair{Go: s.goType, Managed: t.Handles.TypeOf(delegate), Direction: convert.ToGo, IsNative: true}
			e.rt.table.Convert(t, pair, g, slot, depth)
			return
		}
		target := t.Runtime.MethodAt(at.LoadAddr())
		if target == nil || !target.IsStatic() {
			panic(vm.Failf(contract.ArgumentException, "%v is no pointer to a static method", at.LoadAddr()))
		}
		f, _, err := e.rt.fit(e.rt.table.Find, s, newMethod(target), 0)
		if err != nil {
			panic(vm.Failf(contract.InvalidCastException, "%s: %v", lookup.SpellMethod(target), err))
		}
		g.Set(f.make(nil, reentryOf(t)))
	}
}
